"""What a kernel's printf, dumps, assertions and watchpoints write and report."""

import re
from pathlib import Path

import numpy as np
import pytest

SOURCE = Path(__file__).with_name("debugging.asc")


@pytest.fixture(scope="module")
def program(build):
    return build(SOURCE)


def test_printf_knows_its_arguments_types(build, compiler):
    ran = build(SOURCE, compiler=compiler).run("formats")
    lines = [f"-3 {-(2**63)} 1 200 ffffffff {2**64 - 1} 100%", "0.500000 -2.000000 0.33 [   42] [ab  ] z"]
    assert ran.stdout.splitlines() == [*lines, "block 0 of 2", *lines, "block 1 of 2", "sync: 0"]
    assert ran.findings == []


def test_a_format_that_does_not_fit_is_a_warning(program):
    ran = program.run("misfits")
    assert (ran.status, ran.stdout) == ("ok", "1 %d\n%s\nsync: 0\n")
    assert [each.location.line for each in ran.warnings] == [
        program.line_of("<- too few"),
        program.line_of("<- no string"),
    ]


def test_dumps_have_the_documented_layout(program):
    ran = program.run("dumps")
    shaped = "DumpTensor: desc=3, addr=0x100, data_type=int32, position=UB, dump_size="
    assert re.sub(r"0x\w{9,}", "GM", ran.stdout).splitlines() == [
        "DumpTensor: desc=1, addr=0x100, data_type=int32, position=UB, dump_size=4",
        "[-2, -1, 0, 1]",
        "DumpTensor: desc=2, addr=GM, data_type=float16, position=GM, dump_size=3",
        "[0.000000, 0.250000, 0.500000]",
        *(f"{shaped}6", "[[-2,-1,0],", "[1,2,3]]"),
        *(f"{shaped}4", "shape is [2, 3], dumpSize is 4, data is not enough.", "[[-2,-1,0],", "[1,-,-]]"),
        *(
            f"{shaped}8",
            "shape is [2, 3], dumpSize is 8, dumpSize is greater than shapeSize.",
            "[[-2,-1,0],",
            "[1,2,3]]",
        ),
        *("DumpTensor: desc=4, addr=0x120, data_type=int32, position=UB, dump_size=2", "[6, 7]"),
        *("DumpTensor: desc=5, addr=0x100, data_type=int32, position=UB, dump_size=1", "[-2]"),
        *("DumpTensor: desc=6, addr=GM, data_type=float16, position=GM, dump_size=1", "[0.250000]"),
        "sync: 0",
    ]
    assert ran.findings == []


def test_a_tensor_prints_and_saves_itself(program, tmp_path):
    ran = program.run("saves", cwd=tmp_path)
    assert ran.stdout == "0000: -2 -1 0 1 2 3 4 5\n0008: 6 7\n0 1\nsync: 0\n"
    assert np.array_equal(np.fromfile(tmp_path / "numbers.bin", np.int32), np.arange(64) - 2)


def test_an_assertion_prints_its_message_and_stops_the_kernel(program):
    ran, line = program.run("asserts"), program.line_of("<- assert")
    assert (
        ran.stdout
        == f"[ASSERT] {SOURCE}:{line}: Assertion `GetBlockIdx() > 0' failed. block 0 is too low\nsync: 507035\n"
    )
    assert [(each.rule, each.location.line) for each in ran.findings] == [("assertion", line)]


def test_turning_dumps_off_silences_the_kernel_but_not_the_host(build):
    silent = build(SOURCE, defines=["ASCENDC_DUMP=0"])
    assert [silent.run(name).stdout for name in ("formats", "dumps", "asserts")] == ["sync: 0\n"] * 3


def test_trap_stops_the_kernel(program):
    ran = program.run("traps")
    assert (ran.stdout, ran.rules) == ("sync: 507035\n", ["assertion"])
    assert ran.errors[0].location.line == program.line_of("<- trap")


def test_a_watchpoint_stops_only_the_chosen_accesses(program):
    ran = program.run("watches")
    (finding,) = ran.findings
    assert (ran.stdout, finding.location.line) == ("sync: 507035\n", program.line_of("<- watched"))
    assert "byte 320" in finding.message
