"""The timing model, against the documented costs and the published timings."""

import csv
from itertools import pairwise, permutations
from pathlib import Path
from statistics import median

import pytest
from profiled import profiled

from ascsim.profile.times import launch_times
from ascsim.run.profiling import Profiling
from ascsim.spec.chips import all_chips, all_families, default_chip
from ascsim.spec.costs import all_costs, costs_of

PUBLISHED = Path(__file__).parents[2] / "benchmarks/published"
MIB = 1 << 20
# The 910B3 has 1800 MHz, and its clock ticks at 50.
CYCLES_PER_TICK, TURNS = 36, 900
# It is fitted, since the reference gives only the rate.
REDUCTION_START = costs_of(default_chip())["reduction_start_cycles"]
# A Duplicate of 128 repeats, TURNS times.
BUSY_US = TURNS * (22 + 128) / 1800


@pytest.fixture(scope="module")
def timed(build):
    return build(Path(__file__).with_name("timed.asc"))


@pytest.fixture(scope="module")
def cycles(timed):
    lines = [line.split() for kind in ("vector", "cube") for line in profiled(timed, kind).stdout.splitlines()]
    return {name: int(ticks) * CYCLES_PER_TICK / TURNS for name, ticks in lines}


@pytest.mark.parametrize(
    ("name", "documented"),
    [
        ("add", 22 + 64),
        ("add-one-repeat", 22 + 1),
        ("add-in-one-group", 22 + 2 * 64),
        ("exp", 32 + 2 * 64),
        ("exp-half", 32 + 4 * 64),
        ("cast", 22 + 64),
        ("whole-reduce", REDUCTION_START + 7 * 64),
        ("stride-16", 22 + 8 * 32),
        ("stride-8", 22 + 4 * 32),
        ("scalar", 34),
        ("to-l0a", 28 + 32768 / 256),
        ("to-l0b", 28 + 32768 / 128),
        ("mmad", 10 + 4 * 4 * 4),
        ("mmad-float", 10 + 4 * 4 * 16),
    ],
)
def test_get_system_cycle_gives_the_documented_cycles(cycles, name, documented):
    assert cycles[name] == pytest.approx(documented, rel=0.01)


def test_cores_share_the_memory(timed):
    def gigabytes_per_second(cores, chip):
        return cores * 4 * MIB / profiled(timed, "read", cores, 4 * MIB, 1, 65536, chip=chip).launch.time_us / 1000

    assert gigabytes_per_second(4, "910B1") == pytest.approx(4 * gigabytes_per_second(1, "910B1"), rel=0.05)
    assert gigabytes_per_second(48, "910B1") == pytest.approx(1400, rel=0.08)
    assert 0.7 * 800 < gigabytes_per_second(40, "910B4") < 800


def test_l2_keeps_only_what_fits(timed):
    # The 910B4 has 96 MiB.
    fits, too_large = (profiled(timed, "read", 40, size * MIB, 2, 65536, chip="910B4").launch for size in (2, 3))
    assert (fits.l2_hit_rate, fits.memory_bytes) == (0.5, 80 * MIB)
    assert (too_large.l2_hit_rate, too_large.memory_bytes) == (0, 240 * MIB)


def test_a_warm_l2_keeps_what_an_earlier_launch_has_read(timed):
    def hit_rates(mebibytes, **costs):
        launches = profiled(timed, "reread", 4, mebibytes * MIB, 1, 65536, chip="910B4", costs=costs).profile.launches
        return [each.l2_hit_rate for each in launches]

    assert hit_rates(1) == [0, 0, 0]
    assert hit_rates(1, kept_l2_share=1) == [0, 1, 1]
    assert hit_rates(30, kept_l2_share=1) == [0, 0, 0]


def test_more_cores_wait_longer_for_their_code(timed):
    one, all_ = (profiled(timed, "busy", blocks, 1).launch.pipes["scalar"] for blocks in (1, 40))
    assert all_ > 2 * one


def test_a_prediction_has_a_range_only_where_kernels_were_timed(timed):
    launch = profiled(timed, "busy", 2, TURNS).launch
    assert launch.range_us[0] < launch.time_us < launch.range_us[1]
    assert (launch.best_limit, launch.best_us) == ("vector", pytest.approx(1.5 + 2 * BUSY_US / 40, rel=0.01))
    assert profiled(timed, "busy", 1, 1, chip="310P3").launch.range_us is None


def test_a_loop_that_copies_the_same_bytes_is_charged_for_each_turn(timed):
    short, long = (profiled(timed, "read", 1, 64, turns, 32).launch for turns in (100, 2000))
    assert long.instructions == 4000
    assert long.time_us - long.start_up_us == pytest.approx(20 * (short.time_us - short.start_up_us), rel=0.05)


@pytest.mark.parametrize(("means", "turns"), [(0, 1), (1, 2), (2, 2)], ids=["no wait", "SyncAll", "polling"])
def test_a_core_waits_for_another(timed, means, turns):
    launch = profiled(timed, "relay", means).launch
    assert launch.time_us - launch.start_up_us == pytest.approx(turns * BUSY_US, rel=0.02)
    causes = {span.cause for span in launch.timelines[0].spans["vector"]}
    assert ("core" in causes) == (turns == 2)


@pytest.mark.parametrize(("blocks", "waves"), [(40, 1), (41, 2), (120, 3)])
def test_blocks_beyond_the_chips_cores_take_turns(timed, blocks, waves):
    launch = profiled(timed, "busy", blocks, TURNS).launch
    assert launch.time_us == pytest.approx(waves * BUSY_US, abs=7)
    assert launch.balance == pytest.approx(blocks / 40 / waves, abs=0.01)
    assert launch.pipes["vector"] == pytest.approx(BUSY_US)


def test_events_give_the_predicted_time_between_them(timed):
    ran = profiled(timed, "events", 50, 5)
    assert float(ran.stdout) * 1000 == pytest.approx(sum(each.time_us for each in ran.profile.launches[1:]), rel=1e-4)
    assert (len(ran.profile.launches), len(ran.profile.distinct)) == (51, 6)
    assert [region.name for region in ran.profile.launches[1].regions] == ["timed"]


def test_times_alone_are_those_of_a_profile(timed):
    times = launch_times(timed.run("events", 3, 3, profiling=Profiling(details=False)).result)
    assert times == [
        ("busy", pytest.approx(each.time_us, abs=1e-4)) for each in profiled(timed, "events", 3, 3).profile.launches
    ]


def test_a_timeline_accounts_for_each_pipes_time(timed):
    launch = profiled(timed, "regions", 0, cores=["aiv1"]).launch
    (timeline,) = launch.timelines
    for pipe, spans in timeline.spans.items():
        assert sum(span.end - span.start for span in spans) / 1000 == pytest.approx(
            launch.cores[1].pipes[pipe], abs=1e-3
        )
        assert all((b.start > a.end) == (b.cause is not None) for a, b in pairwise(spans))
    first = timeline.spans["vector"][0]
    assert (first.cause, launch.sites[first.waited_at].call) == ("mte2", "PipeBarrier")


def test_a_long_timeline_is_cut_and_says_where(timed):
    launch = profiled(timed, "busy", 1, TURNS, spans=100).launch
    (timeline,) = launch.timelines
    assert sum(map(len, timeline.spans.values())) < 150
    assert timeline.spans_end_us < launch.time_us / 4
    assert sum(timeline.load["vector"]) / 100 * timeline.bin_us == pytest.approx(BUSY_US, rel=0.01)


def test_a_region_is_charged_for_what_is_issued_in_it(timed):
    launch = profiled(timed, "regions", 0).launch
    outer, load, compute = launch.regions
    assert [(each.name, each.parent, each.count) for each in launch.regions] == [
        ("outer", None, 1),
        ("load <b>", 0, 4),
        ("计算", 0, 4),
    ]
    assert (load.location.line, compute.location.line) == (timed.line_of("<- load"), timed.line_of("<- compute"))
    assert load.pipes["mte2"] == launch.pipes["mte2"]
    assert compute.pipes["vector"] == pytest.approx(40 * (22 + 128) / 1800, rel=1e-3)
    assert outer.time_us == pytest.approx(outer.self_us + load.time_us + compute.time_us, rel=1e-3)


@pytest.mark.parametrize(
    ("fault", "words"),
    [
        (1, "`load <b>` is started again"),
        (2, "`outer` is ended while `计算`"),
        (3, "`outre` is ended, but is not open"),
        (4, "`outer` is started and never ended"),
    ],
)
def test_an_unpaired_region_is_named(timed, fault, words):
    ran = profiled(timed, "regions", fault)
    assert (ran.status, set(ran.rules)) == ("ok", {"unpaired-region"})
    assert any(words in finding.message for finding in ran.findings)
    assert {region.name for region in ran.launch.regions} == {"outer", "load <b>", "计算"}


def test_a_launch_that_a_fault_stops_has_no_time(timed):
    ran = profiled(timed, "faulty")
    assert (ran.profile.status, [launch.kernel for launch in ran.profile.launches]) == ("findings", ["busy"])


@pytest.mark.parametrize(("chip", "calibration"), [("910B1", "measured"), ("910B4", "scaled"), ("310P3", "none")])
def test_a_profile_says_how_its_chip_is_calibrated(timed, chip, calibration):
    machine = profiled(timed, "busy", 1, 1, chip=chip).profile.machine
    assert (machine.calibration, "predicted" in machine.note) == (calibration, True)
    assert ("no calibration" in machine.note) == (calibration == "none")


def test_every_quantity_has_a_source_and_names_real_chips():
    names = {*all_families(), *(chip.name for chip in all_chips())}
    for cost in all_costs():
        assert cost.source.partition(":")[0] in ("published", "derived", "fitted", "assumed"), cost.name
        assert cost.exceptions.keys() <= names, cost.name


def test_the_published_timings_are_predicted(build):
    """To the limits of benchmarks/accuracy.py, which also has the two products and the 950. They take too long for a test."""
    with (PUBLISHED / "timings.csv").open() as file:
        rows = [row for row in csv.DictReader(file) if row["group"] != "Mmad" and "910" in row["chip"]]
    instances = " ".join(f"ROW({row['kernel']})" for row in rows)
    program = build(PUBLISHED / "kernels.asc", chip="910B1", optimisation="2", defines=(f"ROWS={instances}",))

    def predicted(row):
        ran = program.run(
            row["kernel"], row["blocks"], chip=row["chip"], checks=False, profiling=Profiling(details=False)
        )
        # The loops were timed inside their kernel, by a clock that ticks at 50 MHz.
        return int(ran.stdout) / 50 if row["group"] == "banks" else launch_times(ran.result)[0][1]

    times = {(row["group"], row["case"]): (float(row["published_us"]), predicted(row)) for row in rows}
    errors = {case: abs(ours / theirs - 1) for case, (theirs, ours) in times.items()}
    assert len(errors) >= 30 and max(errors.values()) <= 0.25 and median(errors.values()) <= 0.08, errors
    for faster, slower in permutations(times, 2):
        if faster[0] == slower[0] and times[faster][0] * 1.03 < times[slower][0]:
            assert times[faster][1] < times[slower][1], (faster, slower)
