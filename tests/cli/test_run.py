"""Exit statuses, options and bad input of run, build and doctor."""

import os
import signal
import subprocess
import sys

import pytest

HOST = """#include <csignal>
#include <unistd.h>
#include "case.h"
#include "kernel_operator.h"
__global__ __vector__ void spin() { for (;;) {} }
int main(int count, char** words) {
    const std::string what = count > 1 ? words[1] : "";
    Case test;
    if (what == "echo") for (int i = 2; i < count; ++i) std::printf("[%s]", words[i]);
    if (what == "input") std::putchar(std::getchar());
    if (what == "chip") std::puts(aclrtGetSocName());
    if (what == "crash") std::raise(SIGSEGV);
    if (what == "sleep") std::printf("%d\\n", getpid()), std::fflush(stdout), sleep(100);
    if (what == "spin") spin<<<1>>>();
    if (what == "lacking") ascsim_unsupported({nullptr, "Mmad"}, "Mmad");
    aclrtSynchronizeDevice();
    return what == "fail" ? 7 : 0;
}
"""


@pytest.fixture(scope="module")
def host(build):
    return build(HOST)


def test_arguments_and_streams_pass_through(cli, host):
    done = cli("run", host.path, "--", "echo", "--json", "a b", "--", "-O")
    assert (done.returncode, done.stdout, done.stderr) == (0, "[--json][a b][--][-O]", "")
    assert cli("run", host.path, "--", "input", stdin="z").stdout == "z"


@pytest.mark.parametrize(
    ("what", "code", "status", "said"),
    [
        ("fail", 4, "program-failed", "exited with status 7"),
        ("crash", 4, "program-failed", "Segmentation fault"),
        ("sleep", 4, "program-failed", "did not end within 0.3 s"),
        ("spin", 1, "findings", "error[timeout]"),
        ("lacking", 3, "unsupported", "unsupported: ascsim does not implement Mmad"),
    ],
)
def test_exit_status(cli, host, what, code, status, said):
    limit = ["--timeout", 0.3] if what in ("sleep", "spin") else []
    done = cli("run", host.path, *limit, "--", what, result=True)
    assert (done.returncode, done.result["status"]) == (code, status)
    assert said in done.stderr


def test_the_program_does_not_outlive_ascsim(host):
    command = [sys.executable, "-m", "ascsim", "run", host.path, "--", "sleep"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as process:
        child = int(process.stdout.readline())
        process.send_signal(signal.SIGTERM)
        assert process.wait(30) == 4
    with pytest.raises(ProcessLookupError):
        os.kill(child, 0)


def test_a_program_runs_on_the_chip_that_it_was_built_for(cli, host, build):
    assert cli("run", host.path, "--", "chip").stdout == "Ascend910B3\n"
    assert cli("run", host.path, "--chip", "910b1", "--", "chip").stdout == "Ascend910B1\n"
    assert build(HOST, chip="910b4").run("chip").stdout == "Ascend910B4\n"


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["missing.asc"], "missing.asc: no such file"),
        (["."], "not an operator project"),
        (["notes.txt"], "not a source file"),
        (["wide.asc"], "UTF-16"),
        (["ok.asc", "--chip", "910B9"], "unknown chip '910B9'"),
        (["ok.asc", "--compiler", "no-such-compiler"], "no-such-compiler was not found"),
        (["ok.asc", "--compiler", "false"], "not a working C++ compiler"),
        (["ok.asc", "--cce-auto-sync=maybe"], "maybe"),
        (["ok.asc", "--timeout", "nan"], "more than 0"),
        (["ok.asc", "--timeout", "soon"], "--timeout"),
        (["ok.asc", "--ignore", "pipe-rice"], "unknown rule 'pipe-rice'"),
        (["ok.asc", "--frobnicate"], "--frobnicate"),
        (["ok.asc", "-D1x"], "NAME=VALUE"),
    ],
)
def test_bad_input_gets_a_short_message_and_a_result(cli, tmp_path, arguments, cause):
    (tmp_path / "ok.asc").write_text("int main() {}")
    (tmp_path / "notes.txt").write_text("int main() {}")
    (tmp_path / "wide.asc").write_text("int main() {}", encoding="utf-16")
    done = cli("run", *arguments, result=True)
    assert (done.returncode, done.result["status"], done.stdout) == (2, "build-error", "")
    assert cause in done.stderr and cause in done.result["message"] and done.stderr.count("\n") <= 2


def test_no_compiler(cli, tmp_path):
    (tmp_path / "ok.asc").write_text("int main() {}")
    done = cli("run", "ok.asc", env={"PATH": str(tmp_path), "ASCSIM_CXX": ""})
    assert done.returncode == 2 and "no C++ compiler" in done.stderr


def test_a_failed_build_quotes_the_source(cli, tmp_path):
    (tmp_path / "bad.asc").write_text("int main() {\n    return nowhere;\n}\n")
    done = cli("build", "bad.asc", "-o", "demo", result=True)
    assert done.returncode == 2 and "--> bad.asc:2\n" in done.stderr and "2 |     return nowhere;" in done.stderr
    assert done.result["compile_errors"][0]["location"] == {"file": "bad.asc", "line": 2}
    assert not (tmp_path / "demo").exists()
    for arguments in (["build", "bad.asc", "-o", "./bad.asc"], ["run", "--json", "bad.asc"]):
        assert cli(*arguments).returncode == 2
        assert (tmp_path / "bad.asc").read_text().startswith("int main")


def test_auto_sync_reaches_the_race_check(cli, request):
    case = request.config.rootpath / "tests/cases/scalar_access_relies_on_auto_sync.asc"
    assert cli("run", case, "--cce-auto-sync").returncode == 0
    done = cli("run", case, "--cce-auto-sync=off", result=True)
    assert done.returncode == 1 and done.result["findings"][0]["rule"] == "pipe-race"


def test_doctor(cli):
    done = cli("doctor")
    assert done.returncode == 0 and "sums are right" in done.stdout and done.stdout.split()[-2:] == ["kernel:", "ok"]
    assert cli("doctor", "--compiler", "no-such-compiler").returncode == 2


def test_streams_that_cannot_be_written(tmp_path):
    with open("/dev/full", "w") as full:
        ascsim = [sys.executable, "-m", "ascsim"]
        done = subprocess.run([*ascsim, "explain", "507035"], stdout=full, stderr=subprocess.PIPE, text=True)
        assert (done.returncode, done.stderr) == (2, "error: No space left on device\n")
        subprocess.run([*ascsim, "run", "missing.asc", "--json", "r.json"], stderr=full, cwd=tmp_path)
        assert "build-error" in (tmp_path / "r.json").read_text()
