"""However a command is ended, it leaves no process and no temporary file, and loses nothing that was stored."""

import os
import resource
import shutil
import signal
import subprocess
import sys
from pathlib import Path

import pytest
from conftest import TESTS
from leftovers import Scene, wait_until

from ascsim.diagnose.model import Result
from ascsim.diagnose.output import write_json
from ascsim.process import owner
from ascsim.run import program
from ascsim.toolkit.layout import obtain_toolkit

PROFILE = '{"schema":1,"chip":"Ascend910B3","machine":{}}'

# It ignores what it can, and has a child that has left its session and its environment.
STUBBORN = """
#include <signal.h>
#include <unistd.h>
#ifndef N
#define N 1
#endif
int main() {
    signal(SIGINT, SIG_IGN), signal(SIGTERM, SIG_IGN);
    char* none[] = {0};
    if (fork() == 0) setsid(), execle("/bin/sleep", "sleep", "86399", (char*)0, none);
    for (;;) sleep(N);
}
"""
RUNNING = {
    "run": ["run", "stubborn.c", "--json", "out.json"],
    "prof": ["prof", "stubborn.c", "--output", "."],
    "exec": ["exec", "--", "sh", "-c", "cc stubborn.c -o stubborn && ./stubborn & wait"],
    "tune": ["tune", "stubborn.c", "--param", "N=1,2", "--json", "out.json"],
    "batch": ["batch", "stubborn.c", "--output", "out.jsonl", "--junit", "out.json"],
}
BUILDING = {
    "build": ["build", "stuck.asc", "-o", "out.json"],
    "lint": ["lint", "stuck.asc", "--json", "out.json"],
    "batch": ["batch", "stuck.asc", "--output", "out.jsonl"],
}
ENDINGS = {
    "ctrl-c": lambda process: os.killpg(process.pid, signal.SIGINT),
    "terminate": lambda process: process.terminate(),
    "kill": lambda process: process.kill(),
    "kill-group": lambda process: os.killpg(process.pid, signal.SIGKILL),
}


@pytest.fixture
def scene(tmp_path):
    with Scene(tmp_path) as scene:
        (scene.folder / "stubborn.c").write_text(STUBBORN)
        (scene.folder / "stuck.asc").write_text('#include "pipe"\n')
        os.mkfifo(scene.folder / "pipe")
        (scene.folder / "profile.json").write_text(PROFILE)
        yield scene


def leave_earlier(scene, words):
    """Puts a good outcome of an earlier run where the command writes its own, if it does."""
    if "out.json" not in words:
        return None
    path, option = scene.folder / "out.json", words[words.index("out.json") - 1]
    if option == "-o":
        (scene.folder / "fine.c").write_text("int main() {}")
        assert scene.run("build", "fine.c", "-o", path).returncode == 0
    elif option == "--junit":
        path.write_text('<?xml version="1.0"?>\n<testsuites>\n<testsuite name="ascsim" failures="0"/></testsuites>')
    else:
        write_json(path, Result().to_json())
    return path


def end(scene, process, ending):
    ENDINGS[ending](process)
    assert "Traceback" not in process.communicate(timeout=60)[1]
    assert process.returncode != 0
    scene.assert_clean_soon()
    assert (scene.folder / "profile.json").read_text() == PROFILE
    assert not [*scene.folder.glob(".*")]


@pytest.mark.parametrize(
    ("name", "ending"),
    [
        *((name, "kill") for name in RUNNING),
        *((name, "kill-group") for name in ("run", "tune", "batch")),
        *[("run", "terminate"), ("exec", "ctrl-c"), ("tune", "ctrl-c"), ("batch", "terminate")],
    ],
)
def test_while_a_program_runs(scene, name, ending):
    earlier = leave_earlier(scene, RUNNING[name])
    process = scene.start(*RUNNING[name])
    wait_until(lambda: scene.named("sleep"))
    end(scene, process, ending)
    assert not ending.startswith("kill") or not (earlier and earlier.exists())
    assert not (earlier and earlier.exists()) or '"status": "ok"' not in earlier.read_text()


@pytest.mark.parametrize("ending", ["ctrl-c", "terminate", "kill"])
@pytest.mark.parametrize("name", BUILDING)
def test_while_a_compiler_runs(scene, name, ending):
    earlier = leave_earlier(scene, BUILDING[name])
    process = scene.start(*BUILDING[name])

    def opened_pipe():
        try:
            return open(os.open(scene.folder / "pipe", os.O_WRONLY | os.O_NONBLOCK), "wb")
        except OSError:
            return None

    with wait_until(opened_pipe):
        end(scene, process, ending)
    assert not (earlier and earlier.exists())


def test_a_time_limit_ends_the_programs_children_too(scene):
    assert scene.run("run", "stubborn.c", "--timeout", 0.1).returncode == 4
    assert not scene.leftovers()


WRITING = {
    "run": ["run", "add.asc", "--json", "out.json"],
    "build": ["build", "add.asc", "-o", "out.json"],
    "prof": ["prof", "add.asc", "--output", "."],
}


@pytest.mark.parametrize("name", WRITING)
@pytest.mark.parametrize("room", [0, 100])
def test_a_full_disk(scene, name, room):
    shutil.copy(TESTS.parent / "examples/add.asc", scene.folder)
    assert scene.run("run", "add.asc").returncode == 0
    earlier = leave_earlier(scene, WRITING[name])
    done = scene.run(*WRITING[name], preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (room, room)))
    assert done.returncode != 0 and "error" in done.stderr
    assert (scene.folder / "profile.json").read_text() == PROFILE and not (earlier and earlier.exists())
    assert not scene.leftovers() and not [*scene.folder.glob(".*")]
    assert scene.run("run", "add.asc").returncode == 0


def test_the_sweeper_spares_itself_while_its_parent_lives(scene):
    folder = scene.temporary / "owned"
    folder.mkdir()
    sweeper = ["env", "-u", owner.VARIABLE, *owner.python_calling("ascsim.process.owner", "sweep"), folder]
    variables = scene.env | {owner.VARIABLE: str(folder)}
    parent = subprocess.Popen(["sh", "-c", '"$@"; sleep 600', "sh", *sweeper], env=variables)
    assert parent.wait(60) == -signal.SIGKILL
    scene.assert_clean_soon()


def test_a_signal_as_the_program_starts_reaches_it():
    def start():
        process = subprocess.Popen(["sleep", "600"])
        signal.raise_signal(signal.SIGINT)
        return process

    with program.supervising(start, subprocess.Popen.send_signal, insists=False) as process:
        assert process.wait(60) == -signal.SIGINT


# It presses Ctrl-C as the first of ascsim's slow imports begins.
IMPATIENT = """
import os, signal, sys
def press(event, details):
    if event == "import" and details[0] in ("click", "ascsim.source.errors"):
        os.kill(os.getpid(), signal.SIGINT)
sys.addaudithook(press)
"""


@pytest.mark.parametrize(
    "words",
    [
        "ascsim run stubborn.c --json out.json",
        "python -m ascsim exec --json out.json -- sleep 600",
        "asc-prof stubborn.c --json out.json",
        "asc-report -i .",
        "bisheng stuck.asc",
        "msprof op sleep 600",
        "npu-smi info",
    ],
)
def test_ctrl_c_at_the_start(scene, words):
    (scene.root / "sitecustomize.py").write_text(IMPATIENT)
    earlier = leave_earlier(scene, words.split())
    path = f"{Path(sys.executable).parent}:{obtain_toolkit()}/bin:{os.environ['PATH']}"
    variables = scene.env | {"PYTHONPATH": str(scene.root), "PATH": path}
    done = subprocess.run(words.split(), env=variables, cwd=scene.folder, capture_output=True, timeout=60)
    assert (done.returncode, done.stderr) == (130, b"")
    assert not scene.leftovers() and not (earlier and earlier.exists())
