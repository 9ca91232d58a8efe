"""--order starts the cores in another order, so that a race can be seen to change a result."""

import json
import subprocess
import sys

import pytest

SOURCE = """
#include "../checks/scenarios/scenario.h"
SCENARIO(says, 100) { printf("%d\\n", static_cast<int>(GetBlockIdx())); }
SCENARIO(last_one_wins, 8) {
    Duplicate(Local(0, 64), static_cast<float>(GetBlockIdx()), 64);
    Order<HardEvent::V_MTE3>();
    DataCopy(Global(y), Local(0, 64), 64);
}
SCENARIO(waits_for_the_first, 8) {
    if (GetBlockIdx() == 0) Global(y).SetValue(0, 1), Flush(Global(y));
    while (Global(y).GetValue(0) != 1) Flush(Global(y));
}
__global__ __mix__(1, 2) void Mixed() { printf("%d\\n", g_coreType == AIC ? 2 : static_cast<int>(GetSubBlockIdx())); }
HOST_SCENARIO(mixed) { Mixed<<<1, nullptr, test.stream>>>(); }
"""


@pytest.fixture(scope="module")
def program(build):
    return build(SOURCE)


def numbers(ran):
    return tuple(int(line) for line in ran.stdout.splitlines()[:-2])


def test_a_seed_shuffles_each_round_of_the_chip_in_its_own_way(program):
    first, again, other = (numbers(program.run("says", order=seed, chip="910B3")) for seed in (1, 1, 2))
    assert first == again != other
    for start in (0, 40, 80):
        blocks = range(start, min(start + 40, 100))
        assert sorted(first[start : start + 40]) == [*blocks] != [*first[start : start + 40]]


def test_each_core_of_a_block_can_be_the_first(program):
    assert {numbers(program.run("mixed", order=seed))[0] for seed in range(1, 13)} == {0, 1, 2}


def test_a_race_is_reported_in_every_order_and_changes_the_result(program):
    runs = [program.run("last_one_wins", order=seed) for seed in range(1, 6)]
    assert {tuple(ran.rules) for ran in runs} == {("core-race",)}
    assert len({ran.stdout for ran in runs}) > 1


@pytest.mark.parametrize("seed", range(1, 6))
def test_a_poll_is_right_in_every_order(program, seed):
    assert not program.run("waits_for_the_first", order=seed).errors


def test_the_command_takes_the_seed(program, tmp_path):
    command = [sys.executable, "-m", "ascsim", "run", program.path, "--json", tmp_path / "result.json", "--order"]
    said = subprocess.run([*command, "2", "--", "says"], capture_output=True, text=True, check=True).stdout
    assert said == program.run("says", order=2).stdout
    assert json.loads((tmp_path / "result.json").read_bytes())["launches"][0]["host_threads"] == 1
    assert subprocess.run([*command, "0"], capture_output=True).returncode == 2
