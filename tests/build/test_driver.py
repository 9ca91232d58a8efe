import subprocess
import sys

import pytest

from ascsim.build.driver import build
from ascsim.build.options import BuildOptions
from ascsim.source.errors import BuildError
from ascsim.spec.rules import rule_pages

KERNELS = """#include "kernel_operator.h"
#include "value.h"
extern "C" __global__ __vector__ void store(__gm__ int* out) { *out = VALUE; }
"""
LAUNCHER = """#include "acl/acl.h"
extern "C" __global__ __vector__ void store(__gm__ int* out);
extern "C" int stored() {
    int *device, value;
    aclInit(nullptr);
    aclrtSetDevice(0);
    aclrtMalloc((void**)&device, 4, ACL_MEM_MALLOC_HUGE_FIRST);
    store<<<1>>>(device);
    aclrtSynchronizeDevice();
    aclrtMemcpy(&value, 4, device, 4, ACL_MEMCPY_DEVICE_TO_HOST);
    return value;
}
"""
# Host code alone does not see the kernel's names.
MAIN = '#include "acl/acl.h"\nstruct half {};\nextern "C" int stored();\nint main() { return stored(); }\n'


def write(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(exist_ok=True)
        (folder / name).write_text(text)
    return [folder / name for name in files if not name.endswith(".h")]


def test_several_units_are_rebuilt_only_when_their_content_changes(tmp_path, compiler):
    files = {"kernels.cpp": KERNELS, "launcher.cpp": LAUNCHER, "main.cpp": MAIN, "far/value.h": "#define VALUE 5"}
    sources = write(tmp_path, files)
    options = BuildOptions(compiler=compiler, include_dirs=(str(tmp_path / "far"),), libraries=("ascendcl", "m"))
    first = build(sources, options)
    assert subprocess.run([first.path]).returncode == 5
    made = first.path.stat().st_mtime_ns
    write(tmp_path, {"far/value.h": "#define VALUE 5  // A comment changes nothing."})
    assert build(sources, options).path.stat().st_mtime_ns == made

    write(tmp_path, {"value.h": "#define VALUE 6  // This header now hides the other."})
    second = build(sources, options)
    assert subprocess.run([second.path]).returncode == 6
    assert second.units[1:] == first.units[1:]

    second.units[0].object.write_bytes(b"damaged")
    second.path.write_bytes(b"damaged")
    assert subprocess.run([build(sources, options).path]).returncode == 6


def test_a_shared_library_serves_python_and_a_program(tmp_path, cli):
    write(tmp_path, {"kernels.asc": KERNELS, "launcher.asc": LAUNCHER, "value.h": "", "main.cpp": MAIN})
    done = cli("build", "--shared", "kernels.asc", "launcher.asc", "-DVALUE=9", "-o", "lib/libstore.so")
    assert (done.returncode, done.stderr) == (0, "")
    script = "import ctypes; raise SystemExit(ctypes.CDLL('lib/libstore.so').stored())"
    assert subprocess.run([sys.executable, "-c", script], cwd=tmp_path).returncode == 9
    assert cli("run", "main.cpp", "-Llib", "-lstore", result=True).result["exit_code"] == 9


def test_a_programs_own_std_string_is_not_the_librarys(build, compiler):
    """Under C++20 a program has its own copy of each member that it uses."""
    uses = 'std::string s(40, 0); s += std::to_string(5) + s; s.replace(1, 2, "abc"); s.insert(0, s.substr(9));'
    faulty = rule_pages()["pipe-race"].program(fixed=False).replace("int main() {", f"int main() {{ {uses}")
    assert build(f"#include <string>\n{faulty}", standard="c++20", compiler=compiler).run().rules == ["pipe-race"]


def test_a_program_is_linked_again_when_anything_that_the_linker_finds_changes(tmp_path, monkeypatch):
    def make(command, value):
        write(tmp_path, {"value.c": f"int value(void) {{ return {value}; }}"})
        subprocess.run(
            f"mkdir -p 'a b' far near; cc -fPIC -c value.c && {command}", shell=True, cwd=tmp_path, check=True
        )

    sources = write(tmp_path, {"main.c": "int value(void);\nint main() { return value(); }"})
    options = BuildOptions(libraries=("value",), library_dirs=(str(tmp_path / "near"),))
    monkeypatch.setenv("LIBRARY_PATH", f"{tmp_path}/a b:{tmp_path}/far")
    steps = [
        "ar rcs far/libvalue.a value.o",
        "ar rcs far/libvalue.a value.o",
        'cp value.o far/part.o && echo "INPUT($PWD/far/part.o)" > far/libvalue.so',
        "cp value.o far/part.o",
        "cp value.o thin.o && ar rcsT 'a b/libvalue.a' thin.o",
        "cp value.o thin.o",
        "cc -shared value.o -o near/libvalue.so",
    ]
    for value, command in enumerate(steps):
        make(command, value)
        assert subprocess.run([build(sources, options).path]).returncode == value, command
    assert build(sources, options).path == build(sources, options).path

    make("cc -shared -Dvalue=other value.c -o near/libvalue.so", 0)
    with pytest.raises(BuildError):
        build(sources, options)


def test_the_precompiled_header_follows_a_header_that_hides_the_systems(tmp_path, monkeypatch):
    sources = write(tmp_path, {"main.asc": "#include <cstddef>\nint main() { return STATUS; }"})
    monkeypatch.setenv("CPATH", str(tmp_path / "own"))
    for status in (3, 4):
        write(tmp_path / "own", {"cstddef": f"#include_next <cstddef>\n#define STATUS {status}\n"})
        assert subprocess.run([build(sources, BuildOptions()).path]).returncode == status
