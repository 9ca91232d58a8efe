"""A core's own variables, tensors placed by hand, and the control register."""

from pathlib import Path

import pytest

SOURCE = Path(__file__).with_name("state.asc")


@pytest.mark.parametrize("name", ["locals", "placed", "control"])
def test_result_is_right(build, compiler, name):
    ran = build(SOURCE, compiler=compiler, optimisation="2").run(name)
    assert (ran.status, ran.findings) == ("ok", []), ran


@pytest.mark.parametrize(
    ("name", "rule", "marker"), [("racing", "pipe-race", "<- add"), ("outside", "out-of-bounds", "<- load")]
)
def test_a_tensor_placed_by_hand_is_checked(build, name, rule, marker):
    program = build(SOURCE, optimisation="2")
    first = program.run(name).errors[0]
    assert (first.rule, first.location.line) == (rule, program.line_of(marker))


def test_a_control_bit_with_no_model_is_unsupported(build):
    assert build(SOURCE, optimisation="2").run("unknown bit").unsupported == ["CTRL bit 53"]


@pytest.mark.parametrize(
    "declaration", ["struct S { __BLOCK_LOCAL__ static int x; };", "template <typename T> __BLOCK_LOCAL__ T x;"]
)
def test_block_local_members_and_templates_are_unsupported(cli, tmp_path, declaration):
    (tmp_path / "local.asc").write_text(f'#include "kernel_operator.h"\n{declaration}\nint main() {{}}\n')
    done = cli("run", "local.asc")
    assert done.returncode == 3
    assert "__BLOCK_LOCAL__" in done.stderr
