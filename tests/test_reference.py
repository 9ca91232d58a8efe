"""The generated reference page, against the compiler's own verdicts."""

import re
import subprocess
from pathlib import Path

import pytest

from ascsim.build.installation import native_dir
from ascsim.spec.chips import find_chip

ROOT = Path(__file__).parents[1]
PAGE = ROOT / "docs/reference.md"
SECTIONS = ("Basic API", "High-level API", "C API", "Raw intrinsics")


def names(status, family, section=None):
    text = PAGE.read_text()
    text = text.partition(f"\n## {section}\n")[2].partition("\n## ")[0] if section else text
    groups = re.findall(r"<summary>(.*?) \(\d+\)</summary>\s+```(.*?)```", text, re.DOTALL)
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


def found_by_the_compiler(asked, chip, folder):
    """Those that are macros, or that C++ finds in the global namespace or in the vendor's."""
    headers = ["kernel_operator.h", "c_api/asc_simd.h", *(["simt_api/asc_simt.h"] if chip == "950" else [])]
    lines = [f'#include "{each}"' for each in headers]
    lines += ["using namespace AscendC; using namespace ascsim::builtins;"]
    lines += [
        f'#ifndef {name}\n#line 1 "{name}"\nnamespace probe_{name} {{ using ::{name}; }}\n#endif' for name in asked
    ]
    (folder / "probe.cpp").write_text("namespace ascsim::builtins {}\n" + "\n".join(lines) + "\n")
    flags = [f"-D{name}={value}" for name, value in find_chip(chip).vector_macros.items()]
    flags += ["-std=gnu++17", "-fsyntax-only", "-w", "-DASCSIM_PRELUDE", f"-I{native_dir() / 'include'}"]
    done = subprocess.run(["g++", *flags, folder / "probe.cpp"], capture_output=True, text=True)
    lacked = {*re.findall(r"(?m)^(\S+?):\d+:\d+: (?:fatal )?error", done.stderr)}
    assert lacked <= asked, done.stderr[:2000]
    return asked - lacked


@pytest.mark.parametrize("chip", ["a2", "950"])
def test_the_compiler_agrees_with_the_page(chip, tmp_path):
    # The other sections have members too, which the page lists without their classes.
    functions = names("supported", chip, "C API") | names("supported", chip, "Raw intrinsics")
    lacking = {name for section in SECTIONS for name in names("unsupported", chip, section)}
    assert len(functions) > 500 and len(lacking) > 100 and "Hccl" in lacking
    found = found_by_the_compiler(functions | lacking, chip, tmp_path)
    assert functions - found == set()
    assert lacking & found == set()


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
