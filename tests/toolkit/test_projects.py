"""A project of each shape, built by its own files."""

import os
import subprocess
import time

import numpy as np
import pytest

MULTIPLIES = "if (block_num > 2) Mmad(LocalTensor<float>(), LocalTensor<half>(), LocalTensor<half>(), {});"


def edit(path, old, new):
    assert old in path.read_text()
    time.sleep(0.02)
    path.write_text(path.read_text().replace(old, new))


@pytest.fixture(scope="module")
def language(toolkit):
    project = toolkit.project("language")
    done = toolkit.shell("cmake -B build && cmake --build build", project)
    assert done.returncode == 0, done.stderr
    return project


def test_the_asc_language_links_both_sides_across_units(toolkit, language):
    done = toolkit.shell("build/demo; build/plain", language)
    assert (done.stdout, done.stderr) == ("Ascend910B3 1100 1200 1201\nAscend910B3 100 200 201\n", "")


def test_a_direct_run_prints_a_fault_once_at_the_failed_synchronisation(toolkit, language, tmp_path):
    variables = {"TMPDIR": str(tmp_path)}
    done = subprocess.run(
        [language / "build/plain", "1048576"], cwd=language, env=variables, capture_output=True, text=True
    )
    before, _, after = done.stderr.partition("the synchronisation returned 507015")
    assert f"--> mixed.asc:{toolkit.line_of(language / 'mixed.asc')}" in before
    assert "error[out-of-bounds]" in before
    assert "error[" not in after
    assert "ascsim: 1 error" in after
    assert (done.returncode, os.listdir(tmp_path)) == (9, [])


def test_ninja_in_cpu_mode_rebuilds_what_a_header_changes(toolkit):
    project = toolkit.project("language", " ninja")
    options = "-DCMAKE_ASC_RUN_MODE=cpu -DCMAKE_ASC_ARCHITECTURES=dav-2201"
    done = toolkit.shell(f"cmake -B build -GNinja {options} && ninja -j2 -C build demo && ninja -C build demo", project)
    assert "no work to do" in done.stdout, done.stdout + done.stderr
    edit(project / "sides.h", "CUBE_MARK 100", "CUBE_MARK 300")
    assert (
        toolkit.shell("ninja -j2 -C build demo >&2; build/demo", project).stdout == "cpu Ascend910B3 1300 1200 1201\n"
    )


@pytest.fixture(scope="module")
def launch(toolkit):
    return toolkit.project("launch")


@pytest.mark.parametrize(
    ("mode", "soc", "generator"),
    [
        ("npu", "Ascend910B4", "Unix Makefiles"),
        ("sim", "ascend910b1", "Ninja"),
        ("cpu", "Ascend910B4", "Unix Makefiles"),
    ],
)
def test_a_kernel_launch_project_runs_and_is_checked(toolkit, launch, mode, soc, generator):
    done = toolkit.exec("bash", "run.sh", mode, soc, cwd=launch, env={"CMAKE_GENERATOR": generator})
    assert (done.returncode, done.places) == (0, []), done.stderr
    expected = (np.arange(128) * -2 + 0.5) * 2
    expected[[1, 2, 3, 32, 48]] = 7, 9, 9, 100, 201
    if mode != "cpu":
        expected[0] = 16  # The MiB of the system's workspace.
    assert list(map(float, done.stdout.split())) == expected.tolist()
    assert [each["kernel"] for each in done.result["launches"]][:3] == ["scale", "scale", "store_float"]

    done = toolkit.exec("bash", "run.sh", mode, soc, "128", cwd=launch)
    assert done.returncode == 1
    assert ("out-of-bounds", "kernels.cpp", toolkit.line_of(launch / "kernels.cpp")) in done.places


@pytest.mark.parametrize("generator", ["Unix Makefiles", "Ninja"])
def test_the_launch_headers_follow_the_kernels(toolkit, generator):
    project = toolkit.project("launch", generator)
    (project / "CMakeLists.txt").write_text(
        "cmake_minimum_required(VERSION 3.16)\nproject(small CXX)\n"
        "include($ENV{ASCEND_HOME_PATH}/compiler/tikcpp/ascendc_kernel_cmake/ascendc.cmake)\n"
        "add_executable(demo main.cpp)\ntarget_link_libraries(demo kernels)\nascendc_library(kernels kernels.cpp)\n"
    )
    (project / "include/type.h").write_text("using Number = int;\n#define OTHER first\n")
    (project / "kernels.cpp").write_text(
        '#include "kernel_operator.h"\n#include "include/type.h"\n'
        '__global__ __aicore__ void show(Number n) { AscendC::printf("%d\\n", (int)(n * 2)); }\n'
        "__global__ __aicore__ void OTHER() {}\n"
    )
    (project / "main.cpp").write_text(
        '#include "acl/acl.h"\n#include "aclrtlaunch_show.h"\nint main() { aclInit(nullptr); aclrtSetDevice(0);\n'
        "aclrtlaunch_show(1, nullptr, 1.5); return aclrtSynchronizeDevice(); }\n"
    )
    again = "cmake --build build >&2; ls build/include/kernels; build/demo"
    done = toolkit.shell(f"cmake -B build -G '{generator}' >&2; {again}", project)
    assert done.stdout.split() == ["aclrtlaunch_first.h", "aclrtlaunch_show.h", "kernels_launches.h", "2"], done.stderr
    edit(project / "include/type.h", "int;\n#define OTHER first", "float;\n#define OTHER second")
    done = toolkit.shell(again, project)
    assert done.stdout.split() == ["aclrtlaunch_second.h", "aclrtlaunch_show.h", "kernels_launches.h", "3"], done.stderr


def test_a_fatbin_is_installed_with_an_entry_for_each_kernel(toolkit, launch):
    options = '-DRUN_MODE=npu -DASCEND_CANN_PACKAGE_PATH="$ASCEND_HOME_PATH" -DCMAKE_BUILD_TYPE=Debug'
    script = f"cmake -B build-npu {options}; cmake --build build-npu; cmake --install build-npu --prefix kept"
    assert toolkit.shell(script, launch).returncode == 0
    assert (launch / "kept/include/kernels/aclrtlaunch_scale.h").is_file()
    assert "ascsim_entry_reserved" in toolkit.shell("nm -D kept/fatbin/binary/binary.o", launch).stdout
    host = 'g++ by_handle.cpp -I"$ASCEND_HOME_PATH/include" -L"$ASCEND_HOME_PATH/lib64" -lascendcl -o by_handle'
    done = toolkit.shell(f"{host}; ./by_handle kept/fatbin/binary/binary.o", launch)
    assert (done.returncode, done.stdout, done.stderr) == (0, "7\n", "")


def test_a_tool_that_is_lacked_is_unsupported_by_name(toolkit):
    done = toolkit.exec("msdebug", "demo")
    assert (done.returncode, done.result["unsupported"]) == (3, ["msdebug"])


@pytest.mark.parametrize(
    ("test", "expected"),
    [("", "0 1 key"), ("if ASCEND_IS_AIC { return; }", "0 1 2 3 key"), (MULTIPLIES, "0 0 1 1 2 3 key")],
    ids=["vector", "mixed", "cube"],
)
def test_cpu_mode_with_no_kernel_mode_takes_its_cores_from_the_code(toolkit, tmp_path, test, expected):
    (tmp_path / "k.cpp").write_text(
        '#include "kernel_operator.h"\n#include "tikicpulib.h"\nusing namespace AscendC;\n'
        f'__global__ __aicore__ void k() {{ {test} AscendC::printf("%ld\\n", AscendC::GetBlockIdx()); }}\n'
        '__global__ __aicore__ void keyed() { if (TILING_KEY_IS(7)) AscendC::printf("key\\n"); }\n'
        "int main() { ICPU_RUN_KF(k, 2); AscendC::SetKernelMode(KernelMode::AIV_MODE);\n"
        "ICPU_RUN_KF(keyed, 1); ICPU_SET_TILING_KEY(7); ICPU_RUN_KF([] { keyed(); }, 1); }\n"
    )
    script = 'H=$ASCEND_HOME_PATH; g++ -std=c++17 -I"$H/include" k.cpp -L"$H/lib64" -lcpudebug; ./a.out'
    done = toolkit.shell(script, tmp_path)
    assert (sorted(done.stdout.split()), done.stderr) == (expected.split(), "")
