"""Host code that the machine's own g++ builds against the toolkit directory."""

import re
import subprocess

import pytest

from ascsim.build.installation import native_dir


@pytest.fixture(scope="module")
def host(toolkit):
    project = toolkit.project("host")
    libraries = '"$H/lib64/libacl_rt.so" "$H/lib64/libtiling_api.a" -L"$H/lib64" -lascendcl -lnnopbase -lc_sec -ldl'
    script = f'H=$ASCEND_HOME_PATH; g++ -g -I"$H/include" main.cpp {libraries} -Wl,-rpath,"$H/lib64" -o demo'
    done = toolkit.shell(script, project)
    assert done.returncode == 0, done.stderr
    return project


def test_every_link_name_is_one_loaded_library(toolkit, host):
    done = toolkit.exec("./demo", "open", options=["--chip", "910b1"], cwd=host)
    assert (done.returncode, done.stdout, done.stderr) == (0, "111Ascend910B1\n", "")


@pytest.mark.parametrize(("mode", "status"), [("fault", 1), ("abort", -6)])
def test_findings_are_printed_with_an_empty_environment(toolkit, host, mode, status):
    done = subprocess.run([host / "demo", mode], cwd=host, env={}, capture_output=True, text=True, timeout=60)
    assert done.returncode == status
    assert done.stderr.count(f"--> main.cpp:{toolkit.line_of(host / 'main.cpp')}\n") == 1, done.stderr


def test_exec_collects_from_every_process_whatever_its_environment(toolkit, host):
    done = toolkit.exec("sh", "-c", './demo fault & (cd /; env -i "$OLDPWD/demo" fault); ./demo abort; wait', cwd=host)
    assert done.places == [("out-of-bounds", "main.cpp", toolkit.line_of(host / "main.cpp"))]
    assert (done.returncode, done.result["findings"][0]["count"], done.stderr.count("error[")) == (1, 3, 1)


def test_exec_ignores_rules_and_writes_sarif(toolkit, host):
    done = toolkit.exec("./demo", "fault", options=["--ignore", "out-of-bounds", "--sarif", "out.sarif"], cwd=host)
    assert (done.returncode, done.result["suppressed"]) == (0, 1)
    assert '"version": "2.1.0"' in (host / "out.sarif").read_text()


@pytest.mark.parametrize("abi", [0, 1])
@pytest.mark.parametrize("mode", ["host", "2201", "3510"])
def test_every_header_is_quiet_under_plain_gcc(tmp_path, abi, mode):
    include = native_dir() / "include"
    names = sorted(str(path.relative_to(include)) for path in include.rglob("*.h") if path.parent.name != "ascsim")
    names = [name for name in names if not name.startswith(("torch_npu", "aclnn_kernels", "level0"))]
    # The parts of the 950's headers come through its public ones, and on that chip alone.
    names = [
        name for name in names if not re.search(r"950|^ascsim/(reg|simt|layouts)/|dimensions|mutex|small_types", name)
    ]
    names = [name for name in names if mode == "3510" or not name.startswith("simt_api")]
    # Hand-written aclnn code never meets a kernel's headers. Its own tests compile these.
    names = [name for name in names if "opdev/" not in name or name.endswith(("16_t.h", "16.h", "platform.h"))]
    for_host = [
        name
        for name in names
        if name.startswith(("acl", "tiling", "securec", "register", "graph")) and "opdev" not in name
    ]
    names = [*for_host, "ascsim/launch_arguments.h"] if mode == "host" else names
    assert "acl/acl.h" in names
    source = tmp_path / "all.cpp"
    fills = "void fill(optiling::SoftMaxTiling& tiling) { AscendC::SoftMaxTilingFunc(ge::Shape(), 2, 0, tiling); }\n"
    source.write_text("".join(f'#include "{name}"\n' for name in names) + fills)
    flags = ["-std=c++11"] if mode == "host" else ["-std=c++17", "-DASCENDC_CPU_DEBUG", f"-D__NPU_ARCH__={mode}"]
    flags += ["-Wall", "-Wextra", "-Werror", f"-D_GLIBCXX_USE_CXX11_ABI={abi}", f"-I{include}", "-fsyntax-only"]
    done = subprocess.run(["g++", *flags, source], capture_output=True, text=True)
    assert done.returncode == 0 and not done.stderr, done.stderr


def test_the_library_exports_no_cpp_name():
    listing = subprocess.check_output(["nm", "-D", "--defined-only", native_dir() / "lib/libascsim.so"], text=True)
    assert " aclInit" in listing
    # Projects declare these themselves, and none has a type that differs between the standard library's ABIs.
    assert not re.search(" _Z(?!N4l0op|N12tuningtiling|N3Ops4Base)", listing)
    assert not any("cxx11" in line or "Ss" in line for line in listing.splitlines() if " _Z" in line)


def test_an_error_in_cpu_mode_fails_the_program(toolkit, tmp_path):
    (tmp_path / "k.cpp").write_text(
        '#include "kernel_operator.h"\n#include "tikicpulib.h"\nusing namespace AscendC;\n'
        "__global__ __aicore__ void k(GM_ADDR x) { GlobalTensor<int> all; all.SetGlobalBuffer((int*)x); "
        "all.SetValue(4096, 1); }\n"
        "int main() { SetKernelMode(KernelMode::AIV_MODE); auto* x = (uint8_t*)GmAlloc(32); "
        "ICPU_RUN_KF(k, 1, x); GmFree(x); }\n"
    )
    script = 'H=$ASCEND_HOME_PATH; g++ -std=c++17 -I"$H/include" k.cpp -L"$H/lib64" -lcpudebug; ./a.out'
    done = toolkit.shell(script, tmp_path)
    assert done.returncode == 1 and "error[out-of-bounds]" in done.stderr


def test_a_library_for_another_architecture_does_not_pass_on_this_one(toolkit, tmp_path):
    (tmp_path / "k.asc").write_text(
        '#include "acl/acl.h"\n#include "kernel_operator.h"\n__global__ __aicore__ void Idle() {}\n'
        'extern "C" void start() { aclInit(nullptr); aclrtSetDevice(0); Idle<<<1, nullptr, nullptr>>>(); }\n'
    )
    assert toolkit.shell("bisheng --npu-arch=dav-3002 -shared k.asc -o k.so", tmp_path).returncode == 0
    script = "import ctypes; ctypes.CDLL('libascendcl.so').aclrtGetSocName(); ctypes.CDLL('./k.so').start()"
    done = toolkit.exec("python3", "-c", script, cwd=tmp_path)
    assert done.result["status"] == "findings"
    assert "it is built for Ascend310B1, and this is Ascend910B3; set ASCSIM_CHIP=Ascend310B1" in done.stderr
    assert toolkit.exec("python3", "-c", script, options=["--chip=310B"], cwd=tmp_path).result["status"] == "ok"
