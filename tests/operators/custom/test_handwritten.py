"""Hand-written aclnn functions, on opdev and the level-0 operators."""

import shutil

import numpy as np
import pytest
from operators import harness
from operators.custom.calling import EXAMPLE, PROJECTS, call, place, place_of

X = np.random.default_rng(4).integers(-99, 99, (6, 40)).astype(np.float32)


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    folder = shutil.copytree(EXAMPLE, tmp_path_factory.mktemp("handwritten") / "axpy")
    return shutil.copytree(PROJECTS / "handwritten", folder, dirs_exist_ok=True)


@pytest.fixture(scope="module")
def library(package, project):
    return package(project).library()


def test_views_of_other_types_go_through_the_kernel(library):
    x = harness.Tensor(X.astype(np.float16).flatten(), (40, 6), (1, 40))
    y = harness.Tensor(X.astype(np.float64).flatten(), (40, 6), (0, 2), offset=3)
    z = harness.Tensor(np.full(481, 7, np.float16), (40, 6), (12, 2), offset=1)
    called = call(library, "AxpyCustom", x, y, harness.Float(2.5), z)
    assert called.is_clean, called
    assert np.array_equal(called.output, 2.5 * x.array + y.array)
    assert (called.arguments[-1].storage[::2] == 7).all()
    assert called.tiling["values"]["alpha"] == 2.5


def test_a_failed_check_gives_its_reason_at_its_line(library, project):
    called = call(library, "AxpyCustom", X.astype(np.int32), X, harness.Float(1), X)
    assert called.code == 161002
    assert "`x` is DT_INT32, and must be one of [DT_FLOAT16, DT_FLOAT, DT_DOUBLE]" in called.message
    assert [*map(place_of, called.result.findings)] == [place(project / "op_api/aclnn_axpy_custom.cpp", "types")]


def test_a_launcher_whose_failure_is_dropped_does_not_seem_to_work(library):
    called = call(library, "AxpyCustom", X, X[:2], harness.Float(1), X)
    assert called.code != 0
    assert "the tiling function of AxpyCustom fails" in called.message


@pytest.mark.parametrize(
    ("name", "numbers", "expected"),
    [
        ("Transpose", (1, 0), X.T),
        ("Reshape", (-1, 8), X.reshape(-1, 8)),
        ("Slice", (3, -1), X[1:4, 1:]),
        ("BroadcastTo", (2, 6, 40), np.stack([X, X])),
        ("Squeeze", (-1, 0), X[..., None]),
        ("Concat", (-1,), np.hstack([X, X])),
        ("Sum", (0,), X.sum(0)),
        ("Affine", (), 3 * X + 1),
        ("Fill", (3, 5), np.full((3, 5), 2.5, np.float32)),
    ],
)
def test_level0_operators(library, name, numbers, expected):
    called = call(library, "Level0", name, X, numbers, np.zeros(expected.shape, np.float32))
    assert called.is_clean, called
    assert np.array_equal(called.output, expected)


def test_inner_functions_are_generated_for_a_wrapper(library):
    called = call(library, "Minus", X, X[::-1], X)
    assert called.is_clean, called
    assert np.array_equal(called.output, X - X[::-1])


def test_a_program_gets_the_handwritten_header(shell, project):
    done = shell(f"ascsim run '{project}' '{project}/main.cpp'")
    assert "300300 of 300300 results are right" in done.stdout


def test_a_level0_operator_that_nothing_defines_is_unsupported_when_it_is_reached(shell, project):
    (shell.home / "lacks.cpp").write_text(
        'extern "C" int aclnnMinusGetWorkspaceSize(void*, void*, void*, void*, void*);\n'
        "int main() { return aclnnMinusGetWorkspaceSize(0, 0, 0, 0, 0); }\n"
    )
    done = shell(f"ascsim run '{project}' lacks.cpp", check=False)
    assert done.returncode == 3
    assert "l0op::Renorm" in done.stderr


@pytest.mark.parametrize(("name", "lacked"), [("Random", "the DSA operator Uniform"), ("Sort", "Sort")])
def test_a_launcher_for_another_processor_is_unsupported(shell, library, name, lacked):
    (shell.home / "launch.py").write_text(
        "import ctypes, sys\nlibrary, out = ctypes.CDLL(sys.argv[1]), ctypes.byref(ctypes.c_uint64())\n"
        "library.aclCreateTensor.restype = ctypes.c_void_p\n"
        "x = ctypes.c_void_p(library.aclCreateTensor(None, 0, 0, None, 0, 2, None, 0, None))\n"
        "library.aclnnLevel0GetWorkspaceSize(sys.argv[2].encode(), x, None, x, out, out)\n"
    )
    done = shell(f"ascsim exec -- python3 launch.py '{library}' {name}", check=False)
    assert (done.returncode, lacked in done.stderr) == (3, True), done.stderr
