"""--no-checks, --blocks and the line of progress: what a launch of a real size needs."""

import json
import os
import pty
import subprocess
from pathlib import Path

import pytest

from ascsim.run.program import RunOptions

EXAMPLES = Path(__file__).parents[2] / "examples"
SOURCE = """
#include "../checks/scenarios/scenario.h"
#ifndef TILE
#define TILE 64
#endif
__aicore__ inline void Number(GM_ADDR to) {
    Duplicate(Local(0, TILE), 1.0f + GetBlockIdx(), TILE);
    Order<HardEvent::V_MTE3>();
    for (uint32_t done = 0; done < 256; done += TILE)
        DataCopy(Global(to)[GetBlockIdx() * 256 + done], Local(0, TILE), TILE);
    PipeBarrier<PIPE_ALL>();
}
SCENARIO(numbers, 16) { Number(y); }
SCENARIO(says, 16) { printf("%d of %d\\n", GetBlockIdx(), GetBlockNum()); }
SCENARIO(meets, 16) {
    Number(y);
    SyncAll();
}
SCENARIO(waits_for_the_next, 4) {
    while (GetBlockIdx() == 0 && ReadGmByPassDCache((__gm__ int32_t*)y + 16) == 0) continue;
    WriteGmByPassDCache((__gm__ int32_t*)y + 16 * GetBlockIdx(), 1);
}
__global__ __vector__ void Produce(GM_ADDR to) { Number(to); }
__global__ __vector__ void Consume(GM_ADDR from, GM_ADDR y) { Global(y).SetValue(0, Global(from).GetValue(N - 1) + 5); }
HOST_SCENARIO(chain) {
    Produce<<<16, nullptr, test.stream>>>(fresh);
    Consume<<<1, nullptr, test.stream>>>(fresh, y);
}
SCENARIO(races, 2) {
    Duplicate(Local(0, 8), 1.0f + GetBlockIdx(), 8);
    DataCopy(Global(y), Local(0, 8), 8);
}
SCENARIO(hangs, 1) { WaitFlag<HardEvent::MTE2_V>(1); }
SCENARIO(sums, 4) {
    float sum = 0;
    for (uint32_t i = 0; i < N; ++i) sum += Global(x).GetValue(i);
    for (uint32_t i = 0; i < 256; ++i) Global(y).SetValue(GetBlockIdx() * 256 + i, sum + i);
}
SCENARIO(counts_again_and_again, 2) {
    LocalTensor<float> count = Local(0, 8);
    count.SetValue(0, 0);
    for (uint32_t i = 0; i < 500 * N; ++i) count.SetValue(0, count.GetValue(0) + (Global(x).GetValue(i % N) == 7));
    Global(y).SetValue(64 * GetBlockIdx(), count.GetValue(0));
}
SCENARIO(drops_padding_and_runs_on, 1) {
    Global(x).GetValue(N);  // <- padding
    for (uint64_t left = N; left != 0; left -= 96) Duplicate(Local(0, 64), 1.0f, 64);
}
SCENARIO(takes_long, 2) {
    for (uint64_t left = N; left != 0 && GetBlockIdx() == 1; left -= 96) Number(y);
}
"""


@pytest.fixture(scope="module")
def program(build):
    return build(SOURCE)


@pytest.mark.parametrize("example", sorted(EXAMPLES.glob("*.asc")), ids=lambda path: path.stem)
def test_no_checks_gives_the_values_and_says_so(build, example):
    ran = build(example).run(checks=False)
    assert ran.exit_code == 0, ran  # Each compares its own results.
    assert {(each.rule, each.message) for each in ran.findings} == {
        ("unchecked", "nothing was checked, because of --no-checks")
    }


@pytest.mark.parametrize("threads", [1, 3])
def test_no_checks_keeps_scalar_loops_and_polls(program, threads):
    assert f"y[0]: {sum(range(4096)):g}\n" in program.run("sums", checks=False, threads=threads).stdout
    assert "y[0]: 500\n" in program.run("counts_again_and_again", checks=False, threads=threads).stdout
    assert "sync: 0\n" in program.run("waits_for_the_next", checks=False, threads=threads).stdout


def test_a_time_limit_does_not_make_a_dropped_value_count_as_used(program):
    errors = program.run("drops_padding_and_runs_on", timeout=0.5).errors
    assert {error.rule for error in errors} == {"timeout"}
    assert program.line_of("// <- padding") in [error.location.line for error in errors]


def test_no_checks_reports_only_what_stops_a_kernel(program):
    assert {"core-race", "pipe-race"} <= {*program.run("races").rules}
    assert program.run("races", checks=False).rules == ["unchecked"]
    assert [each.rule for each in program.run("hangs", checks=False).errors] == ["deadlock"]


@pytest.mark.parametrize(
    ("blocks", "expected"), [("0", [0]), ("-1,2..4", [2, 3, 4, 15]), ("-2..-1,14", [14, 15]), ("99", [15])]
)
def test_chosen_blocks_run_with_the_real_tiling(program, blocks, expected):
    ran = program.run("says", blocks=blocks)
    assert ran.stdout.splitlines()[:-2] == [f"{block} of 16" for block in expected]
    assert [each.message for each in ran.findings] == [
        f"only {len(expected)} of the 16 blocks of says ran, because of --blocks"
    ]


def test_choosing_all_blocks_leaves_nothing_unchecked(program):
    assert program.run("numbers", blocks="0..-1").rules == []


@pytest.mark.parametrize(("scenario", "first"), [("numbers", 1), ("meets", 1), ("chain", 5)])
def test_the_blocks_left_out_cause_no_finding(program, scenario, first):
    ran = program.run(scenario, blocks="0,3")
    assert (ran.rules, ran.stdout) == (["unchecked"], f"sync: 0\ny[0]: {first}\n"), ran


def test_a_wait_for_a_block_left_out_is_not_blamed_on_the_kernel(program):
    ran = program.run("waits_for_the_next", blocks="0")
    assert (ran.errors, ran.unsupported) == ([], ["--blocks with a kernel that waits for a block left out"])


@pytest.mark.parametrize("scenario", ["numbers", "meets"])
def test_a_profile_of_chosen_blocks_is_extrapolated(cli, program, tmp_path, scenario):
    def profile(*flags):
        done = cli("prof", program.path, "-o", "profile", *flags, "--", scenario)
        return done.stdout, json.loads((tmp_path / "profile/profile.json").read_bytes())["distinct"][0]

    (plain, whole), (text, part) = profile(), profile("--blocks", "0,-1")
    assert part["time_us"] == pytest.approx(whole["time_us"], rel=0.05)
    assert (part["blocks_run"], part["instructions"], whole["blocks_run"]) == (2, whole["instructions"], None)
    assert "These figures are extrapolated from 2 of its 16 blocks." in text
    assert "extrapolated" not in plain


def test_tuning_by_chosen_blocks_says_what_it_has_not_compared(cli, program):
    words = [
        "tune",
        program.source,
        "-I",
        Path(__file__).parents[1] / "cases",
        "--param",
        "TILE=8,256",
        "--blocks",
        "0",
    ]
    assert "add --compare nothing" in cli(*words, "--", "numbers").stderr
    done = cli(*words, "--compare", "nothing", "--", "numbers", result=True)
    assert (done.result["best"]["params"], done.result["extrapolated_from_blocks"]) == ({"TILE": 256}, "0")
    assert "The times are extrapolated from blocks 0." in done.stdout


@pytest.mark.parametrize("option", [["--blocks", "1-3"], ["--blocks", ""], ["--threads", "0"]])
def test_a_wrong_choice_is_refused(cli, program, option):
    done = cli("run", program.path, *option)
    assert (done.returncode, option[0] in done.stderr) == (2, True)


def test_a_long_launch_shows_progress_on_a_terminal_alone(program, tmp_path):
    terminal, device = pty.openpty()
    variables = RunOptions(timeout=2.4).variables(tmp_path)
    with subprocess.Popen(
        [program.path, "takes_long"], env=variables, stderr=subprocess.PIPE, stdout=subprocess.DEVNULL
    ) as piped:
        subprocess.run([program.path, "takes_long"], env=variables, stderr=device, stdout=subprocess.DEVNULL)
        assert piped.stderr.read() == b""
    shown = os.read(terminal, 4096)
    assert b"ascsim: takes_long: 1 of 2 blocks done, 2 s" in shown
    assert shown.endswith(b"\r\x1b[K")


def test_a_run_with_no_checks_leaves_no_unchecked_build_behind(cli, tmp_path):
    (tmp_path / "wraps.asc").write_text("""#include "kernel_operator.h"
#include "acl/acl.h"
__global__ __vector__ void Wraps(GM_ADDR to, uint32_t side) { ((__gm__ float*)to)[side * side] = 1; }
int main() {
    uint8_t* memory;
    aclInit(nullptr), aclrtSetDevice(0), aclrtMalloc((void**)&memory, 64, ACL_MEM_MALLOC_HUGE_FIRST);
    Wraps<<<1, nullptr, nullptr>>>(memory, 65536);
    aclrtSynchronizeDevice(), aclrtFree(memory), aclrtResetDevice(0), aclFinalize();
}""")
    for flags, rule in ((["--no-checks"], "unchecked"), ([], "integer-wrap")):
        assert [each["rule"] for each in cli("run", "wraps.asc", *flags, result=True).result["findings"]] == [rule]
