"""Each kind of advice fires on a kernel with its fault, and not once it is followed, and the gain is as predicted."""

from pathlib import Path

import pytest
from profiled import profiled

# The advice; the knobs of the slow kernel; the marker of its line; and the knobs that follow the advice.
CASES = [
    ("small-tiles", "tile=128", "<- load", "tile={recommended_elements}"),
    ("small-tiles", "tile=64 buffers=1 blocks=2 total=262144", "<- load", "tile={recommended_elements}"),
    ("no-double-buffering", "buffers=1 blocks=8 tile=2048", "<- load", "buffers=2"),
    ("no-double-buffering", "buffers=1 blocks=8 tile=16384 passes=4", "<- load", "buffers=2 tile=8192"),
    ("scalar-loop", "scalar=1 total=655360", "<- loop", "scalar=0"),
    ("scalar-loop", "scalar=3 total=1310720", "<- global loop", "scalar=0"),
    ("needless-barrier", "barriers=1 passes=6 padding=256", "<- barrier", "barriers=0"),
    ("needless-barrier", "barriers=2 passes=100", "<- light", "barriers=3"),
    ("idle-cores", "blocks=4", "<- launch", "blocks={recommended_blocks}"),
    ("unbalanced-cores", "skew=25", "<- launch", "skew=1"),
    ("unbalanced-cores", "blocks=64 passes=20 padding=256", "<- launch", "blocks={recommended_blocks}"),
    ("misaligned-copy", "shift=8 tile=1024", "DataCopy(", "shift=0"),
    ("bank-conflict", "passes=30", "<- add", "padding=256"),
    ("shared-addresses", "shared=1", "<- load", "rotated=1"),
    ("l2-bypass", "total=20971520", "<- load", "bypass=1"),
]


@pytest.fixture(scope="module")
def stream(build):
    return build(Path(__file__).with_name("stream.asc"))


def launch_with(stream, knobs, **options):
    ran = profiled(stream, *knobs.split(), **options)
    assert ran.status == "ok", ran
    return ran.launch


def advice_of(launch):
    return {advice.id: advice for advice in launch.advice}


@pytest.mark.parametrize(("name", "slow", "marker", "fix"), CASES)
def test_following_advice_gives_its_gain(stream, name, slow, marker, fix):
    before = launch_with(stream, slow)
    advice = advice_of(before)[name]
    after = launch_with(stream, f"{slow} {fix.format(**advice.facts)}")
    assert advice.location.line in stream.lines_of(marker)
    assert advice.evidence
    assert advice.gain == pytest.approx(before.time_us / after.time_us, rel=0.2)
    assert after.time_us < before.time_us
    assert name not in advice_of(after)


@pytest.mark.parametrize("knobs", ["", "tile=8192", "passes=40 padding=256 total=10485760", "blocks=32"])
def test_a_well_tuned_kernel_gets_none(stream, knobs):
    assert launch_with(stream, knobs).advice == []


@pytest.mark.parametrize("chip", ["910B3", "KirinX90"])
def test_the_recommended_tile_fits_the_chip(stream, chip):
    knobs = "blocks=1 total=1048576 buffers=2"
    advice = advice_of(launch_with(stream, f"{knobs} tile=256", chip=chip))["small-tiles"]
    ub_bytes = {"910B3": 192, "KirinX90": 128}[chip] * 1024
    assert 6 * advice.facts["recommended_bytes"] == advice.facts["ub_bytes"] <= ub_bytes


def test_a_loop_with_a_condition_is_told_of_select(stream):
    assert "Select" in advice_of(launch_with(stream, "scalar=2 total=163840"))["scalar-loop"].message
    assert "Select" not in advice_of(launch_with(stream, "scalar=1 total=163840"))["scalar-loop"].message


def test_a_barrier_that_orders_something_is_not_called_needless(stream):
    advice = advice_of(launch_with(stream, "barriers=2 passes=100"))["needless-barrier"]
    assert f"line {stream.line_of('<- light')}:" in advice.message


def test_low_dma_efficiency_is_flagged(stream):
    low, high = launch_with(stream, "tile=1024 buffers=1"), launch_with(stream, "")
    assert low.dma_efficiency < 0.6 < high.dma_efficiency
    assert advice_of(low)["low-dma-efficiency"].gain > 1


def test_low_vector_utilization_is_flagged_only_where_compute_is_the_limit(stream):
    starved = launch_with(stream, "passes=20 padding=256 buffers=1")
    assert (starved.bound, starved.vector_utilization < 0.8) == ("vector", True)
    assert 1.1 < advice_of(starved)["low-vector-utilization"].gain < 1 / starved.vector_utilization
    copying = launch_with(stream, "")
    assert (copying.bound, copying.vector_utilization < 0.8, copying.advice) == ("mte2", True, [])


@pytest.mark.parametrize(
    "knobs", ["tile=512 buffers=1", "blocks=2 tile=256", "blocks=2 passes=20 buffers=1", "shift=8 tile=1024"]
)
def test_advice_is_sorted_and_promises_only_what_its_change_allows(stream, knobs):
    launch = launch_with(stream, knobs)
    gains = [each.gain for each in launch.advice]
    assert len(gains) > 1 and gains == sorted(gains, reverse=True)
    assert not launch.advice[0].id.startswith("low-")
    for each in launch.advice:
        assert each.time_us >= launch.best_us
        if each.id == "idle-cores":
            assert each.gain <= each.facts["recommended_blocks"] / launch.blocks
        if each.id == "no-double-buffering":
            assert each.time_us > 0.95 * max(launch.pipes.values())
