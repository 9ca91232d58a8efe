"""The generated reference page, against the compiler's own verdicts."""

import re
from pathlib import Path

import pytest

from ascsim.spec import api

ROOT = Path(__file__).parents[1]
PAGE = ROOT / "docs/reference.md"


def names(status, family):
    groups = re.findall(r"<summary>(.*?) \(\d+\)</summary>\s+```(.*?)```", PAGE.read_text(), re.DOTALL)
    return {
        name
        for summary, listed in groups
        for families in re.findall(rf"\b{status} on ([^;]+)", summary.lower())
        if families == "every family" or family in families.split(", ")
        for name in listed.split()
    }


def test_support_follows_the_headers_the_library_and_the_chip():
    assert {
        "TQue",
        "Mmad",
        "Matmul",
        "IterateAll",
        "MultiCoreMatmulTiling",
        "REGIST_MATMUL_OBJ",
        "SoftMax",
        "asc_float2int32_rn_sync",
        "mad",
        "aclrtMalloc",
        "aclnnAdd",
    } <= names("supported", "a2")
    assert {"Hccl", "GetCoreMemBw", "asc_copy_l12l0c"} <= names("unsupported", "a2")
    assert {"Mmad", "Matmul", "RegTensor", "asc_add"} <= names("supported", "950")
    assert "RegTensor" not in names("supported", "a2") | names("unsupported", "a2")


def test_what_only_an_operators_build_supplies_is_supported():
    assert {"GET_TILING_DATA", "TILING_KEY_IS", "ASCENDC_TPL_ARGS_SEL"} <= names("supported", "a2")


def test_hccl_is_all_unsupported():
    lacked = {name for name in api.all_names() if name.lower().startswith("hccl")}
    # An OpDef may name this one. Its operator is then unsupported.
    lacked.remove("HcclServerType")
    assert len(lacked) > 5 and lacked <= names("unsupported", "950")


@pytest.mark.parametrize(
    ("chip", "header", "statement", "name"),
    [
        ("910B2", "kernel_operator.h", "AscendC::Hccl<> hccl;", "Hccl"),
        ("910B2", "c_api/asc_simd.h", "asc_copy_gm2l1_pad1(x, x, 32);", "asc_copy_gm2l1_pad1"),
        ("950", "kernel_operator.h", "AscendC::Hccl<> hccl;", "Hccl"),
        ("950", "simt_api/cpp/kernel_simt_bessel_intf.h", "", "simt_api/cpp/kernel_simt_bessel_intf.h"),
    ],
)
def test_what_is_lacking_stops_by_name(cli, tmp_path, chip, header, statement, name):
    source = (
        f'#include "{header}"\n__global__ __vector__ void Kernel(__gm__ float* x) {{ {statement} }}\nint main() {{}}\n'
    )
    (tmp_path / "kernel.asc").write_text(source)
    done = cli("run", "--chip", chip, "kernel.asc")
    assert done.returncode == 3 and f"does not implement {name}" in done.stderr, done.stderr
