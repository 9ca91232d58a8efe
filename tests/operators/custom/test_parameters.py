"""Each kind of input, output and attribute, in an older project that `ascsim build` reads without CMake."""

import shutil

import numpy as np
import pytest
from operators.custom.calling import EXAMPLE, PROJECTS, call, tensor
from operators.harness import Tensor

import ascsim

A, B, C = np.random.default_rng(7).integers(-99, 99, (3, 6), "i4")


@pytest.fixture(scope="module")
def library(package):
    return package(PROJECTS / "ports").library()


@pytest.mark.parametrize(
    ("members", "bias", "weights", "expected"),
    [
        ([A], None, None, A),
        ([A, B, C], None, None, A + B + C),
        ([A, B], C, (2, -3), 2 * A - 3 * B + C),
        ([A], Tensor(np.repeat(C, 2), (6,), (2,)), (4,), 4 * A + C),
    ],
    ids=["one", "three", "bias", "strided-bias"],
)
def test_a_list_an_optional_input_and_a_default(library, members, bias, weights, expected):
    called = call(library, "Blend", [*map(tensor, members)], bias, weights, np.zeros_like(A))
    assert called.is_clean, called
    np.testing.assert_array_equal(called.output, expected)


def test_the_tiling_has_nested_values_and_the_chips_figures(library):
    called = call(library, "Blend", [tensor(A)], None, (7, 8), np.zeros_like(A), env={"ASCSIM_CHIP": "910B1"})
    expected = {"count": 6, "tensors": 1, "hasBias": 0, "inner.weights": [7, 8, 0, 0], "inner.cores": 48}
    assert called.tiling["values"] == expected


def test_values_on_the_host_and_a_scalar(library):
    called = call(library, "Pick", A, (5, 0, 2), np.float32(3), np.zeros(3, "i4"))
    assert called.is_clean, called
    np.testing.assert_array_equal(called.output, 3 * A[[5, 0, 2]])


def test_a_real_of_python_suits_a_scalar_of_single_precision():
    x = A.astype("f4")
    np.testing.assert_array_equal(ascsim.load(PROJECTS / "ports").Shift(x, 0.5), x + 0.5)


def test_in_place_with_the_file_and_the_macro_that_cmake_names(library):
    called = call(library, "Step", A)
    assert called.is_clean, called
    np.testing.assert_array_equal(called.output, A + 5)


def test_a_key_with_its_own_struct_may_read_the_default_one_too(library):
    called = call(library, "Step", A[:1])
    assert called.is_clean, called
    assert (called.output[0], called.tiling["values"]) == (50, {"step": 0.5})
    (finding,) = call(library, "Step", A[:2]).result.findings
    assert "reads `count` (uint32_t, at byte 0), and the host wrote `step` (float, at byte 0)" in finding.message


def test_an_empty_output_launches_nothing(library):
    called = call(library, "Step", np.zeros(0, "i4"))
    assert (called.is_clean, called.result.launches) == (True, [])


def test_an_operator_with_the_name_of_a_built_in_one(shell):
    project = shutil.copytree(EXAMPLE, shell.home / "op")
    for path in [*project.rglob("*.cpp"), *project.rglob("*.h")]:
        path.write_text(path.read_text().replace("AxpyCustom", "Sub").replace("axpy_custom", "sub"))
        path.rename(path.with_name(path.name.replace("axpy_custom", "sub")))
    script = """
        ascsim build op; api=$ASCEND_OPP_PATH/vendors/customize/op_api
        g++ op/main.cpp -I"$ASCEND_HOME_PATH/include" -I"$api/include" -L"$ASCEND_HOME_PATH/lib64" -L"$api/lib" \\
            -Wl,--as-needed -lascendcl -lcust_opapi
        LD_LIBRARY_PATH=$api/lib:$LD_LIBRARY_PATH ./a.out
    """
    assert shell(script).stdout == "300300 of 300300 results are right\n"


def test_a_chip_that_it_is_not_built_for(library):
    called = call(library, "Step", A, env={"ASCSIM_CHIP": "310P3"})
    assert called.code == 561003
    assert "Step is built for the chips a2, and this is Ascend310P3" in called.message
