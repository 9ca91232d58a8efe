"""What the scalar unit is charged for a kernel's own code."""

from pathlib import Path

import pytest
from profiled import profiled

SOURCE = Path(__file__).with_name("scalar.asc")
LOOPS = ["powers", "folded", "invariant", "repeated", "twice", "quotients", "halves", "inlined", "skipped"]
TURNS = 20_000


def cycles_of_each_turn(program):
    launches = {name: profiled(program, index, TURNS).launch for index, name in enumerate(LOOPS)}
    return {name: (each.time_us - each.start_up_us) * 1800 / TURNS for name, each in launches.items()}


@pytest.fixture(scope="module")
def program(build):
    return build(SOURCE)


@pytest.fixture(scope="module")
def cycles(program):
    return cycles_of_each_turn(program)


def test_dependent_multiply_adds_take_a_cycle_each_and_are_at_their_loop(program):
    launch = profiled(program, 0, 1_000_000).launch
    assert launch.time_us > 2 * 1_000_000 / 1800
    assert launch.lines[0].line == program.line_of("<- powers") and launch.lines[0].time_us > 0.99 * launch.time_us


def test_a_wait_for_code_does_not_take_in_the_work_after_it(program):
    launch = profiled(program, 0, 1_000_000).launch
    cold = [span for span in launch.timelines[0].spans["scalar"] if "first use" in launch.sites[span.site].detail]
    assert 0 < sum(span.end - span.start for span in cold) / 1000 < 0.01 * launch.time_us


def test_what_a_compiler_removes_is_free(cycles):
    assert cycles["invariant"] == pytest.approx(cycles["folded"], rel=0.02)
    assert cycles["inlined"] == pytest.approx(cycles["halves"], rel=0.02)
    assert cycles["repeated"] < 0.7 * cycles["twice"]


def test_a_division_is_dear_only_where_it_runs_and_its_divisor_is_unknown(cycles):
    assert cycles["quotients"] > 2 * max(cycles["halves"], cycles["skipped"])


@pytest.mark.parametrize("optimisation", ["0", "2"])
def test_neither_the_compiler_nor_its_optimisation_matters(build, compiler, cycles, optimisation):
    assert cycles_of_each_turn(build(SOURCE, compiler=compiler, optimisation=optimisation)) == cycles
