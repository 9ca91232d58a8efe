"""The compiler's command line."""

import os
import sys

import pytest

from ascsim.build.arguments import parse
from ascsim.source.errors import BuildError, UnsupportedError

KERNEL = """#include "kernel_operator.h"
#include "my value.h"
__global__ __vector__ void show(int n) { AscendC::printf("%d\\n", n + VALUE); }
extern "C" void Show(int n) { show<<<1, nullptr, nullptr>>>(n); }
"""
MAIN = """#include <stdio.h>
#include "acl/acl.h"
void Show(int);
int main(void) {
    aclInit(0); aclrtSetDevice(0); Show(1); aclrtSynchronizeDevice(); puts(aclrtGetSocName());
    return aclrtResetDevice(0) | aclFinalize();
}
"""


@pytest.fixture
def sources(tmp_path):
    (tmp_path / "k.asc").write_text(KERNEL)
    (tmp_path / "main.c").write_text(MAIN)
    (tmp_path / "my value.h").write_text("#define VALUE (BASE + 40)\n")
    return tmp_path


def test_objects_and_libraries_link_with_any_driver_and_keep_their_chip(toolkit, sources):
    (sources / "flags").write_bytes(b'\xef\xbb\xbf--npu-soc=Ascend910B1\r\n"-DBASE=(0 + 1)" -Wall -Werror -fPIC\r\n')
    script = """
        H=$ASCEND_HOME_PATH
        bisheng @flags -I"$H/include" -c k.asc
        bisheng @flags -lib k.asc -o libstatic.a
        ccec @flags -shared -xcce k.asc -o libshared.so -Wl,-soname,libshared.so
        bisheng -std=c11 -c main.c -o main.o
        g++ main.o k.o -L"$H/lib64" -lascendcl -o one
        bisheng main.o -L. -lstatic -lruntime -o two
        bisheng main.c libshared.so -Wl,-rpath,"$PWD" -o three
        ./one; env -i ./two; env -i ./three
    """
    done = toolkit.shell(script, sources)
    assert (done.stdout, done.stderr) == ("42\nAscend910B1\n" * 3, "")


def test_dependencies_and_preprocessing(toolkit, sources):
    script = "bisheng -DBASE=1 -c k.asc -MMD -MP -o 'o ut.o'; bisheng -DBASE=5 -UBASE -DBASE=7 -E -P k.asc | tail -2"
    done = toolkit.shell(script, sources)
    assert "n + (7 + 40)" in done.stdout
    assert "show<<<1" in done.stdout
    rules = (sources / "o ut.d").read_text()
    assert rules.startswith(f"o\\ ut.o: \\\n  {sources}/k.asc \\\n  {sources}/my\\ value.h")
    assert f"\n{sources}/my\\ value.h:\n" in rules
    assert "/v1/" not in rules, "the cache's files may be evicted"


@pytest.mark.parametrize(
    ("body", "said", "status"),
    [
        ("nothing(x);", "bad.asc:3:3: error: ", "build-error"),
        ("AscendC::Hccl<> hccl;", "error: unsupported: ascsim does not implement Hccl", "unsupported"),
        ("x[0] = x[1] * x[2];", "[not-on-device]", "findings"),
    ],
)
def test_errors_look_like_a_compilers_and_reach_exec(toolkit, tmp_path, body, said, status):
    source = f'#include "kernel_operator.h"\n__global__ __vector__ void k(__gm__ half* x) {{\n  {body}\n}}\n'
    (tmp_path / "bad.asc").write_text(source)
    done = toolkit.exec("sh", "-c", "mkdir build; cd build; bisheng -c ../bad.asc || echo failed", cwd=tmp_path)
    assert said in done.stderr
    assert (done.stdout, done.result["status"], os.listdir(tmp_path / "build")) == ("failed\n", status, [])
    for each in done.result["findings"] + done.result["compile_errors"]:
        assert each["location"] == {"file": "bad.asc", "line": 3}
    if status == "findings":
        done = toolkit.exec("bisheng", "-c", "bad.asc", options=["--ignore", "not-on-device"], cwd=tmp_path)
        assert (done.returncode, done.result["suppressed"], (tmp_path / "bad.o").exists()) == (0, 1, True)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("", "no input files"),
        ("gone.asc", "gone.asc: no such file"),
        ("k.asc -o main.c", "would overwrite"),
        ("-c k.asc main.c -o both.o", "multiple output files"),
        ("-DBASE=1 -std=c++14 -c k.asc", "needs C++17"),
    ],
)
def test_a_wrong_command_is_refused(toolkit, sources, arguments, message):
    done = toolkit.shell(f"bisheng {arguments}", sources)
    assert done.returncode == 1
    assert done.stderr.startswith("bisheng: error: ")
    assert message in done.stderr
    assert (sources / "main.c").read_text() == MAIN


@pytest.mark.parametrize(
    "flags",
    [
        "-fsanitize=address",
        "-funsigned-char",
        "-fpack-struct=1",
        "-static",
        "-S",
        "-x aicpu",
        "--cce-auto-sync-log=log",
        "-mllvm -cce-aicore-dcci-insert-for-scalar=true",
        "-mllvm -cce-prec-div=true",
        "-Xaicore-start -DSIDE=1 -Xaicore-end",
    ],
)
def test_a_flag_that_cannot_be_honoured_is_unsupported(flags):
    with pytest.raises(UnsupportedError):
        parse([*flags.split(), "k.asc"])


@pytest.mark.parametrize("hint", ["-cce-aicore-hoist-movemask=false", "-cce-aicore-dcci-before-kernel-end=true"])
def test_a_hint_for_the_back_end_changes_nothing(hint):
    assert parse(["-mllvm", hint, "k.asc"]) == parse(["k.asc"])


@pytest.mark.parametrize(
    "flags", ["--wat", "-fwat", "-o", "-D1", "--npu-arch=dav-1", "--run-mode=gpu", "@gone", "@loop"]
)
def test_a_wrong_flag_is_an_error(flags, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "loop").write_text("@loop")
    with pytest.raises(BuildError) as raised:
        parse(["k.asc", flags])
    assert not isinstance(raised.value, UnsupportedError)


@pytest.mark.parametrize(
    ("flags", "name", "value"),
    [
        ("--cce-auto-sync=off", "auto_sync", False),
        ("--cce-auto-sync=off --cce-auto-sync", "auto_sync", True),
        ("-O0 -O3", "optimisation", "3"),
        ("-D A=1 -DB -UA", "defines", ("B",)),
        ("-Wp,-DA", "defines", ("A",)),
        ("--cce-aicore-arch=dav-c220-cube", "default_kind", "Cube"),
        ("-fvisibility=hidden -fstack-protector-all", "flags", ("-fvisibility=hidden",)),
    ],
)
def test_a_flag_reaches_the_build(flags, name, value):
    assert getattr(parse(flags.split()).options, name) == value


@pytest.mark.parametrize(
    ("flags", "variable", "chip"),
    [
        ("--npu-arch=dav-2201", "910B1", "Ascend910B1"),
        ("--npu-arch dav-2002", "910B1", "Ascend310P3"),
        ("--npu-soc=Ascend910B4", "910B1", "Ascend910B4"),
        ("--npu-soc=Ascend910B4 --npu-arch=dav-2002", "", "Ascend310P3"),
    ],
)
def test_the_chip_is_the_most_exact_one_that_has_the_architecture(flags, variable, chip, monkeypatch):
    monkeypatch.setenv("ASCSIM_CHIP", variable)
    assert parse(flags.split()).options.chip.name == chip


def test_exec_takes_over_the_result_of_an_ascsim_under_it(toolkit, tmp_path):
    (tmp_path / "spin.asc").write_text(
        '#include "acl/acl.h"\n#include "kernel_operator.h"\n'
        "__global__ __vector__ void spin() { for (;;) {} }\n"
        "int main() { aclInit(0); aclrtSetDevice(0); spin<<<1, nullptr, nullptr>>>(); aclrtSynchronizeDevice(); }\n"
    )
    script = 'mkdir in; cd in; "$0" -m ascsim run --timeout 0.3 ../spin.asc; true'
    done = toolkit.exec("sh", "-c", script, sys.executable, options=["--timeout", "100"], cwd=tmp_path)
    assert (done.returncode, done.places[0]) == (1, ("timeout", "spin.asc", 3))
    assert [each["kernel"] for each in done.result["launches"]] == ["spin"]
