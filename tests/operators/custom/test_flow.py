"""Template keys and a fused Matmul, from op.json through build.sh and the installer to their results."""

import shutil

import numpy as np
import pytest
from operators.custom.calling import PROJECTS, call, place, place_of


@pytest.fixture(scope="module")
def library(shell):
    for name in ("keys", "matmul"):
        shutil.copytree(PROJECTS / name, shell.home / name)
    (shell.home / "flow.sh").write_text("""
        msopgen gen -i keys/op.json -c ai_core-Ascend910B3 -lan cpp -out Op
        msopgen gen -i matmul/op.json -c ai_core-ascend910b -m 1 -out Op
        cp -r keys/op_* matmul/op_* Op
        cd Op && ./build.sh
        build_out/custom_opp_*.run --install-path="$PWD/../here"
    """)
    shell("ascsim exec -- bash -e flow.sh", toolkit=False)
    return shell.home / "here/vendors/customize/op_api/lib/libcust_opapi.so"


def test_the_package_has_its_usual_files(library):
    vendor = library.parents[2]
    headers = sorted(path.name for path in (vendor / "op_api/include").iterdir())
    assert headers == ["aclnn_double_custom.h", "aclnn_matmul_relu_custom.h"]
    assert (vendor / "bin/set_env.bash").is_file()


@pytest.mark.parametrize(
    ("dtype", "count", "negates", "key", "arguments"),
    [("f2", 1024, True, 1 | 2 << 8 | 1 << 10, ["half", "256", "1"]), ("i4", 80, False, 3, ["int32_t", "16", "0"])],
)
def test_a_template_key_picks_the_instance(library, rng, dtype, count, negates, key, arguments):
    x = rng.integers(-500, 500, count).astype(dtype)
    called = call(library, "DoubleCustom", x, negates, np.zeros_like(x))
    assert called.is_clean, called
    assert (called.tiling["key"], [*called.tiling["template_arguments"].values()]) == (key, arguments)
    np.testing.assert_array_equal(called.output, x * (-2 if negates else 2))


@pytest.mark.parametrize(
    ("count", "negates", "code", "cause"),
    [
        (256, True, 561003, "T = int32_t, TILE = 256, NEGATES = 1, and no ASCENDC_TPL_ARGS_SEL has that"),
        (5, False, 561002, "gives `TILE` the value 1, which its declaration lacks"),
    ],
)
def test_a_template_key_that_no_kernel_handles(library, count, negates, code, cause):
    x = np.zeros(count, "i4")
    called = call(library, "DoubleCustom", x, negates, x)
    (finding,) = called.result.findings
    assert (called.code, finding.severity) == (code, "error")
    assert cause in finding.message
    assert place_of(finding) == place(PROJECTS / "keys/op_host/double_custom.cpp", "key")


@pytest.mark.parametrize("forgets_workspace", [False, True])
def test_a_fused_matmul(library, rng, forgets_workspace):
    a, b = rng.uniform(-1, 1, (128, 72)).astype("f2"), rng.uniform(-1, 1, (72, 96)).astype("f2")
    called = call(library, "MatmulReluCustom", a, b, forgets_workspace, np.zeros((128, 96), "f4"))
    product = a.astype("f8") @ b.astype("f8")
    np.testing.assert_allclose(called.output, np.maximum(product, product / 4), atol=1e-4)
    assert [called.tiling["values"][f"cube.{name}"] for name in ("M", "N", "Ka")] == [128, 96, 72]
    expected = [("out-of-bounds", place(PROJECTS / "matmul/op_host/matmul_relu_custom.cpp", "workspace"))]
    assert [(each.rule, place_of(each)) for each in called.result.findings] == expected * forgets_workspace


def test_a_package_outlives_its_sources(shell, library, rng):
    shutil.copytree(shell.home / "Op/op_kernel", shell.home / "kept")
    (shell.home / "Op/op_kernel/double_custom.cpp").write_text("broken")
    try:
        x = rng.integers(-500, 500, 32).astype("f2")
        np.testing.assert_array_equal(call(library, "DoubleCustom", x, False, np.zeros_like(x)).output, 2 * x)
        assert [*shell.home.glob("Op/build_out/*.run")]
        shell("! cmake --build Op/build_out --target binary package")
        assert not [*shell.home.glob("Op/build_out/*.run")]
        done = shell("ascsim exec -- Op/build.sh", toolkit=False, check=False)
        assert (done.returncode, [*shell.home.glob("Op/build_out/*.run")]) == (2, [])
        assert "double_custom.cpp:1" in done.stderr
    finally:
        shutil.copytree(shell.home / "kept", shell.home / "Op/op_kernel", dirs_exist_ok=True)
