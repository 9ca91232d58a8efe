"""A launch that waits for another stream or for the host is suspended, and the rest of the program goes on."""

from pathlib import Path

import pytest

from ascsim.run.profiling import Profiling


@pytest.fixture(scope="module")
def meetings(build):
    return build(Path(__file__).with_name("meetings.asc"))


@pytest.mark.parametrize(
    "options", [{}, {"profiling": Profiling()}, {"trace": 4, "memory": True}], ids=["run", "prof", "trace"]
)
@pytest.mark.parametrize(
    ("scenario", "first"),
    [
        ("listener_first", 7),
        ("ringer_first", 7),
        ("host_rings", 7),
        ("two_kernels_count", 50),
        ("a_long_loop_rings_at_last", 7),
    ],
)
def test_kernels_meet(meetings, scenario, first, options):
    ran = meetings.run(scenario, **options)
    assert (ran.rules, ran.stdout) == ([], f"sync: 0\ny[0]: {first}\n"), ran


@pytest.mark.parametrize(
    ("scenario", "rule", "marker"),
    [
        ("a_third_stream_races", "stream-race", "// <- reads"),
        ("the_ring_is_behind_the_listener", "deadlock", "// <- listens"),
        ("the_program_ends_first", "deadlock", "// <- listens"),
        ("the_flag_is_freed", "use-after-free", "// <- listens"),
    ],
)
def test_a_suspended_kernel_is_still_checked(meetings, scenario, rule, marker):
    ran = meetings.run(scenario)
    assert [(each.rule, each.location.line) for each in ran.errors] == [(rule, meetings.line_of(marker))], ran
