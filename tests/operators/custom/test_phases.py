"""A custom operator among streams, models and executors."""

from pathlib import Path

import pytest
from operators.custom.calling import PROJECTS

from ascsim.operators.install import files_of, install


@pytest.fixture(scope="module")
def scenario(package, build, tmp_path_factory):
    vendor = install(files_of(package(PROJECTS / "ports")), "customize", tmp_path_factory.mktemp("installed"))
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("ASCEND_CUSTOM_OPP_PATH", str(vendor))
        program = build(Path(__file__).with_name("phases.cpp"))
    return lambda name: program.run(name, vendor / "op_impl/ai_core/tbe/op_tiling/liboptiling.so")


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        *((name, set()) for name in ("outputs", "repeated", "captured", "apart", "inferred", "tiling_alone")),
        ("racing", {("stream-race", "error")}),
        ("small_workspace", {("invalid-argument", "warning")}),
        ("small_allocation", {("out-of-bounds", "error")}),
    ],
)
def test_scenario(scenario, name, expected):
    ran = scenario(name)
    assert ran.stdout == "passed\n", ran
    assert {(each.rule, each.severity) for each in ran.findings if each.rule != "leak"} == expected, ran
