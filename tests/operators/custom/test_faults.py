"""Each fault of a call is named, with its cause, at its line."""

import json
import shutil

import numpy as np
import pytest
from operators.custom.calling import EXAMPLE, PROJECTS, call, place, place_of, tensor

HOST, KERNEL = (PROJECTS / "faults" / part / "faulty.cpp" for part in ("op_host", "op_kernel"))
X = np.arange(64, dtype="f4")
SYSTEM_WORKSPACE, FRACTAL_NZ = 16 << 20, 29


@pytest.fixture(scope="module")
def faulty(package):
    library = package(PROJECTS / "faults").library()
    return lambda fault, x=X, y=X * 0, env=None: call(library, "Faulty", x, fault, 4, y, env=env)


def test_with_no_fault_it_is_right(faulty):
    called = faulty("")
    assert called.is_clean, called
    np.testing.assert_array_equal(called.output, X)


@pytest.mark.parametrize(
    ("x", "cause"),
    [
        (X.astype("f2"), "`x` has the type DT_FLOAT16, and the definition of Faulty has only DT_FLOAT, DT_INT32"),
        (X.astype("i4"), "lacks the combination `x` DT_INT32, `y` DT_FLOAT; it has (DT_FLOAT, DT_FLOAT), (DT_INT32,"),
        (tensor(X, format=FRACTAL_NZ), "`x` has the format FRACTAL_NZ, and the definition of Faulty has only ND"),
    ],
    ids=["type", "combination", "format"],
)
def test_what_the_definition_lacks(faulty, x, cause):
    called = faulty("", x)
    (finding,) = called.result.findings
    assert (called.code, finding.rule, finding.severity) == (161002, "invalid-argument", "warning")
    assert cause in finding.message and cause in called.message


@pytest.mark.parametrize(
    ("fault", "cause", "marker"),
    [
        ("returns", "it returns GRAPH_FAILED", "returns"),
        ("throws", 'it throws "no such layout"', "returns"),
        ("logs", "the rank must be 3", "logs"),
    ],
)
def test_a_tiling_function_that_fails(faulty, fault, cause, marker):
    called = faulty(fault)
    (finding,) = called.result.findings
    assert (called.code, called.result.launches) == (561002, [])
    assert f"the tiling function of Faulty fails: {cause}" in finding.message
    assert [*map(place_of, finding.related)] == [place(HOST, marker)]


@pytest.mark.parametrize(
    ("fault", "code", "rule", "cause", "marker"),
    [
        ("null", 561002, "kernel-crash", "uses a null pointer", "null"),
        ("data", 561002, "not-on-device", "reads the data of a tensor that is on the device", "data"),
        ("overflow", 561002, "out-of-bounds", "needs 400000 bytes of tiling data", "overflow"),
        ("memset", 561002, "out-of-bounds", "writes 40000 bytes of tiling data", "written"),
        ("blocks", 561002, "invalid-argument", "chooses 0 blocks", "blocks"),
        ("key", 561003, "invalid-argument", "the key 7, which no kernel handles: TILING_KEY_IS tests for 1, 3", "key"),
        ("array", 0, "out-of-bounds", "element 4 of an array of 4", "array"),
        ("attribute", 0, "invalid-argument", "`number`, as a float, and it is defined as Int", "attribute"),
    ],
)
def test_a_fault_in_the_tiling_function(faulty, fault, code, rule, cause, marker):
    called = faulty(fault)
    (finding,) = called.result.findings
    assert (called.code, finding.rule, finding.severity, place_of(finding)) == (
        code,
        rule,
        "error",
        place(HOST, marker),
    )
    assert cause in finding.message


def test_an_integer_that_wraps_in_the_tiling_function(faulty):
    (finding,) = faulty("wrap").result.findings
    assert (finding.rule, finding.severity, place_of(finding)) == ("integer-wrap", "warning", place(HOST, "wrap"))
    assert "65536 * 65536 does not fit uint32_t, and wraps to 0" in finding.message


@pytest.mark.parametrize(
    ("fault", "cause"),
    [
        ("swapped", "reads `count` (uint32_t, at byte 0), and the host wrote `count` (uint32_t, at byte 4)"),
        ("short", "reads `offset` (uint32_t, at byte 4), and the host wrote only 4 bytes"),
    ],
)
def test_host_and_kernel_disagree_on_the_struct(faulty, fault, cause):
    (finding,) = faulty(fault).result.findings
    assert (finding.rule, finding.severity, place_of(finding)) == ("invalid-argument", "error", place(KERNEL, "read"))
    assert cause in finding.message
    assert place_of(finding.related[0]) == place(HOST, fault)


@pytest.mark.parametrize(("fault", "asked"), [("workspace", SYSTEM_WORKSPACE + 128), ("no-reserve", 256)])
def test_a_workspace_that_is_too_small(faulty, fault, asked):
    finding = faulty(fault).result.findings[0]
    assert (finding.rule, finding.severity, place_of(finding)) == ("out-of-bounds", "error", place(KERNEL, "workspace"))
    assert f"{SYSTEM_WORKSPACE + 256}) of the workspace, and the tiling function asked for {asked}" in finding.message
    assert place_of(finding.related[0]) == place(HOST, "workspace")


def test_a_fault_in_the_kernel_shows_the_tiling(faulty):
    (finding,) = faulty("kernel").result.findings
    assert (finding.rule, place_of(finding)) == ("out-of-bounds", place(KERNEL, "input"))
    assert place_of(finding.related[-1]) == place(HOST, "written")
    assert "count=64, offset=4096" in finding.related[-1].label


def test_a_variant_that_does_not_compile(faulty, cli):
    called = faulty("compile")
    assert (called.code, called.result.status) == (561003, "build-error")
    assert [*map(place_of, called.result.compile_errors)] == [place(KERNEL, "compile")]
    done = cli("build", PROJECTS / "faults", "--all-variants", "-o", "out", result=True)
    assert (done.returncode, done.result["compile_errors"][0]["location"]["line"]) == (2, place(KERNEL, "compile")[1])


def test_an_example_may_name_its_operators_header_as_a_built_in_one(cli, tmp_path):
    source = (EXAMPLE / "main.cpp").read_text().replace('"aclnn_axpy_custom.h"', '"aclnnop/aclnn_axpy_custom.h"')
    (tmp_path / "main.cpp").write_text(source)
    done = cli("run", EXAMPLE, "main.cpp", result=True)
    assert (done.returncode, len(done.result["launches"]) > 0) == (0, True), done.stderr


def test_a_header_of_an_operator_that_is_not_installed(shell):
    done = shell(f"ASCEND_CUSTOM_OPP_PATH=/no/such ascsim run --json - '{EXAMPLE}/main.cpp'", check=False)
    (error,) = json.loads(done.stdout)["compile_errors"]
    assert "no operator with the header aclnn_axpy_custom.h is installed" in error["message"]
    assert "/no/such" in error["message"] and "/opp/vendors" in error["message"]


@pytest.mark.parametrize(
    ("file", "old", "new", "cause"),
    [
        ("op_kernel/axpy_custom.cpp", "void axpy_custom", "void axpy", "lacks the kernel `axpy_custom`"),
        ("op_kernel/axpy_custom.cpp", "GM_ADDR workspace,", "", "has 4 parameters, and AxpyCustom passes 5"),
        ("op_host/axpy_custom.cpp", ".SetTiling(optiling::Tile)", "", "AxpyCustom has no tiling function"),
        ("op_host/axpy_custom.cpp", "FORMAT_ND, ge::FORMAT_ND", "FORMAT_ND", "lists 2 types for `x` and 1 formats"),
    ],
    ids=["name", "parameters", "tiling", "lists"],
)
def test_a_project_that_does_not_fit_together(cli, tmp_path, file, old, new, cause):
    path = shutil.copytree(EXAMPLE, tmp_path / "op") / file
    path.write_text(path.read_text().replace(old, new))
    done = cli("build", "op", "-o", "out", result=True)
    (error,) = done.result["compile_errors"]
    assert (done.returncode, error["location"]["file"], (tmp_path / "out").exists()) == (2, f"op/{file}", False)
    assert cause in error["message"]


def test_a_kernel_that_is_run_without_its_project(cli, tmp_path):
    shutil.copytree(EXAMPLE, tmp_path / "op")
    done = cli("run", "op/op_kernel/axpy_custom.cpp")
    assert done.returncode == 2
    assert "is part of an operator project" in done.stderr and "`ascsim build op`" in done.stderr


def test_a_310b_shares_its_memory_with_the_tiling_function(faulty):
    # It returns whether the first number is positive.
    (finding,) = faulty("data", X + 1, env={"ASCSIM_CHIP": "310B1"}).result.findings
    assert "fails: it returns 1" in finding.message
