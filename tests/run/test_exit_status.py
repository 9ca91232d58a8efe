"""An error finding fails a program that is started directly, and reaches `exec` whatever stands in its way."""

import os
import shutil
import socket
import subprocess
import sys
import tempfile
from pathlib import Path

import pytest

from ascsim.build.link import library
from ascsim.diagnose.handover import relay_address
from ascsim.run.relay import Relay

SOURCE = """
#include <sys/wait.h>
#include <unistd.h>
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include "acl/acl.h"
#include "kernel_operator.h"
using namespace AscendC;

__global__ __vector__ void racy(GM_ADDR out) {
    TPipe pipe;
    TBuf<TPosition::VECCALC> space;
    pipe.InitBuffer(space, 256);
    GlobalTensor<float> result;
    result.SetGlobalBuffer((__gm__ float*)out, 64);
    Duplicate(space.Get<float>(), 7.0f, 64);
    DataCopy(result, space.Get<float>(), 64);
}

extern "C" void race() {
    void* out;
    aclrtMalloc(&out, 256, ACL_MEM_MALLOC_HUGE_FIRST);
    racy<<<1, nullptr, nullptr>>>((uint8_t*)out);
    aclrtSynchronizeDevice();
    aclrtFree(out);
}

extern "C" void start() { aclInit(nullptr), aclrtSetDevice(0); }

// Each word is a step, and a number is the status for those that follow.
int main(int count, char** words) {
    int status = 0;
    start();
    for (int i = 1; i < count; ++i) {
        auto is = [&](const char* word) { return strcmp(words[i], word) == 0; };
        void* lost;
        if (is("race")) race();
        else if (is("leak")) aclrtMalloc(&lost, 256, ACL_MEM_MALLOC_HUGE_FIRST);
        else if (is("say")) printf("said\\n");
        else if (is("_exit")) _exit(status);
        else if (is("_Exit")) _Exit(status);
        else if (is("quick_exit")) quick_exit(status);
        else if (is("childless")) signal(SIGCHLD, SIG_IGN);
        else if (is("shell")) status = system(words[++i]);
        else if (is("fork")) {
            int ended;
            if (fork() == 0) continue;
            wait(&ended);
            printf("child %d\\n", WEXITSTATUS(ended));
            return 0;
        } else status = atoi(words[i]);
    }
    return status;
}
"""
STRANGER = 54321
as_root = pytest.mark.skipif(os.geteuid() != 0, reason="only root can be two users")


@pytest.fixture(scope="module")
def program(build):
    return build(SOURCE)


def start(*words, **variables):
    return subprocess.run(words, env=os.environ | variables, capture_output=True, text=True, timeout=120)


@pytest.mark.parametrize(
    ("steps", "status", "output"),
    [
        ("say", 0, "said\n"),
        ("leak", 0, ""),
        ("leak _exit", 0, ""),
        ("race say", 1, "said\n"),
        ("race 7", 7, ""),
        ("race 256", 1, ""),
        ("race say _exit", 1, ""),
        ("race _Exit", 1, ""),
        ("race 7 _exit", 7, ""),
        ("race quick_exit", 1, ""),
        ("race 7 quick_exit", 7, ""),
        ("race childless", 1, ""),
        ("race fork _exit", 1, "child 0\n"),
        ("race fork race", 1, "child 1\n"),
        ("fork race _exit", 0, "child 1\n"),
    ],
)
def test_a_program_started_directly(program, tmp_path, steps, status, output):
    done = start(program.path, *steps.split(), TMPDIR=str(tmp_path))
    assert (done.returncode, done.stdout) == (status, output)
    assert done.stderr.count("error[pipe-race]") == steps.count("race")


@pytest.mark.parametrize("steps", ["race", "race _exit", "race childless"])
def test_a_suppressed_error_does_not_fail_it(program, tmp_path, steps):
    assert start(program.path, *steps.split(), ASCSIM_IGNORE="pipe-race", TMPDIR=str(tmp_path)).returncode == 0
    assert not [*tmp_path.iterdir()]


@pytest.mark.parametrize(
    ("ending", "status"), [("", 1), ("raise SystemExit(7)", 7), ("os._exit(0)", 1), ("os._exit(7)", 7)]
)
def test_a_library_that_is_opened_later(build, ending, status):
    script = f"import ctypes, os, sys; library = ctypes.CDLL(sys.argv[1]); library.start(); library.race(); {ending}"
    done = start(sys.executable, "-c", script, build(SOURCE, shared=True).path)
    assert done.returncode == status and "error[pipe-race]" in done.stderr


OPENER = """#include <dlfcn.h>
#include <stdlib.h>
int main(int count, char** words) {
    void* library = dlopen(words[1], RTLD_NOW);
    ((void (*)(void))dlsym(library, "start"))(), ((void (*)(void))dlsym(library, "race"))();
    dlclose(library);
    LEAVE;
}
"""


@pytest.mark.parametrize(
    ("ending", "status"), [("return 0", 1), ("_Exit(0)", 1), ("quick_exit(0)", 1), ("quick_exit(7)", 7)]
)
def test_a_hardened_program_that_opens_it(build, tmp_path, ending, status):
    flags = ["-xc", "-", f"-DLEAVE={ending}", "-fno-plt", "-Wl,-z,relro,-z,now", "-ldl", "-o", tmp_path / "opener"]
    subprocess.run(["cc", *flags], input=OPENER, text=True, check=True)
    assert start(tmp_path / "opener", build(SOURCE, shared=True).path).returncode == status


@pytest.fixture(scope="module")
def public(program):
    """A copy of the program and the library that any user can run."""
    with tempfile.TemporaryDirectory() as folder:
        os.chmod(folder, 0o755)
        shutil.copy(library(), folder)
        yield Path(shutil.copy(program.path, f"{folder}/demo"))


@pytest.mark.parametrize(("step", "status"), [("race", 1), ("leak", 0)])
def test_with_no_python_that_works(public, tmp_path, step, status):
    shutil.copy(library(), tmp_path)
    (tmp_path / "ascsim-python").symlink_to(shutil.which("true"))
    assert start(public, step, LD_LIBRARY_PATH=str(tmp_path)).returncode == status


REFUSED = """#include "kernel_operator.h"
__global__ __vector__ void kernel(double x, GM_ADDR out) { *(__gm__ float*)out = x * x; }
int main() {}
"""


def test_what_the_devices_compiler_would_refuse(cli, tmp_path):
    (tmp_path / "refused.asc").write_text(REFUSED)
    assert cli("build", "refused.asc", "-o", "demo").returncode == 1
    done = start(tmp_path / "demo")
    assert done.returncode == 1 and "error[not-on-device]" in done.stderr and "refused.asc:2" in done.stderr
    assert cli("run", "demo", result=True).result["status"] == "findings"
    assert start(tmp_path / "demo", ASCSIM_IGNORE="not-on-device").returncode == 0
    assert cli("build", "refused.asc", "-o", "demo", "--ignore", "not-on-device").returncode == 0
    assert start(tmp_path / "demo").returncode == 0


def found(done):
    return done.returncode, [each["rule"] for each in done.result["findings"]]


@as_root
@pytest.mark.parametrize("clearing", ["", "-i"])
@pytest.mark.parametrize("command", ["exec", "run"])
def test_another_user(cli, public, tmp_path, clearing, command):
    become = f"setpriv --reuid={STRANGER} --regid={STRANGER} --clear-groups"
    (tmp_path / "script").write_text(
        f'#!/bin/sh\n{become} ls "$ASCSIM_RECORD_DIR" 2>&1\n'
        f"{become} env {clearing} LD_LIBRARY_PATH={public.parent} {public} $1 || true\n"
    )
    (tmp_path / "script").chmod(0o755)
    words = ["--", "./script"] if command == "exec" else ["./script", "--"]
    done = cli(command, *words, "race", result=True, env={"LC_ALL": "C"})
    assert found(done) == (1, ["pipe-race"]) and "Permission denied" in done.stdout
    assert done.result["findings"][0]["location"]["line"] > 0
    assert found(cli(command, *words, "say", result=True)) == (0, [])


@pytest.mark.parametrize("blocks", [0, 1])
def test_a_limit_on_the_size_of_files(cli, program, blocks):
    done = cli("exec", "--", "sh", "-c", f'ulimit -f {blocks}; "$0" race || true', program.path, result=True)
    assert found(done) == (1, ["pipe-race"])


@pytest.mark.parametrize(
    "script", ['{fill}; "$0" race', """"$0" shell '{fill}' race""", "{fill}; {ascsim} lint bad.asc"]
)
def test_a_full_temporary_folder(program, tmp_path, script):
    (tmp_path / "small").mkdir()
    mounting = ["unshare", "-rm", "sh", "-c", 'mount -t tmpfs -o size=1m none "$TMPDIR" && exec "$@"', "sh"]
    if start(*mounting, "true", TMPDIR=f"{tmp_path}/small").returncode:
        pytest.skip("no small disk can be mounted here")
    script = script.format(fill='cat /dev/zero > "$TMPDIR/fill"', ascsim=f"{sys.executable} -m ascsim")
    words = [sys.executable, "-m", "ascsim", "exec", "--", "sh", "-c", f"{script}; true", program.path]
    done = start(*mounting, *words, TMPDIR=f"{tmp_path}/small")
    assert done.returncode == (1 if "race" in script else 2), done.stderr


def test_a_result_that_cannot_be_written_is_handed_over(cli):
    script = f'ulimit -f 0; "{sys.executable}" -m ascsim run absent.asc; true'
    assert "absent.asc: no such file" in cli("exec", "--", "sh", "-c", script, result=True).result["message"]


def test_the_relay_serves_only_the_commands_own_processes(tmp_path):
    record = tmp_path / f"record-{os.getpid()}"
    with Relay(record) as relay, socket.socket(socket.AF_UNIX) as outsider:
        outsider.connect(relay_address(record))
        assert outsider.recv(1) == b""
    assert not relay.records and not relay.results and relay.failure is None
