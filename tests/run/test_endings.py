"""However a command is ended, it leaves no process and no temporary file, and loses nothing that was stored."""

import os
import resource
import shutil
import signal
import subprocess

import pytest
from conftest import TESTS
from leftovers import Scene, wait_until

from ascsim.run import owner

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
    "run": ["run", "stubborn.c", "--json", "kept.json"],
    "prof": ["prof", "stubborn.c", "--output", "."],
    "exec": ["exec", "--", "sh", "-c", "cc stubborn.c -o stubborn && ./stubborn & wait"],
    "tune": ["tune", "stubborn.c", "--param", "N=1,2", "--json", "kept.json"],
    "batch": ["batch", "stubborn.c", "--output", "out.jsonl", "--junit", "kept.json"],
}
BUILDING = {
    "build": ["build", "stuck.asc", "-o", "kept.json"],
    "lint": ["lint", "stuck.asc", "--json", "kept.json"],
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
        for name in ("kept.json", "profile.json"):
            (scene.folder / name).write_text("{}")
        yield scene


def end(scene, process, ending):
    ENDINGS[ending](process)
    assert "Traceback" not in process.communicate(timeout=60)[1]
    assert process.returncode != 0
    scene.assert_clean_soon()
    assert (scene.folder / "profile.json").read_text() == "{}"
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
    process = scene.start(*RUNNING[name])
    wait_until(lambda: scene.named("sleep"))
    end(scene, process, ending)
    assert not ending.startswith("kill") or (scene.folder / "kept.json").read_text() == "{}"


@pytest.mark.parametrize("ending", ["ctrl-c", "terminate", "kill"])
@pytest.mark.parametrize("name", BUILDING)
def test_while_a_compiler_runs(scene, name, ending):
    process = scene.start(*BUILDING[name])

    def opened_pipe():
        try:
            return open(os.open(scene.folder / "pipe", os.O_WRONLY | os.O_NONBLOCK), "wb")
        except OSError:
            return None

    with wait_until(opened_pipe):
        end(scene, process, ending)
    assert (scene.folder / "kept.json").read_text() == "{}"


def test_a_time_limit_ends_the_programs_children_too(scene):
    assert scene.run("run", "stubborn.c", "--timeout", 0.1).returncode == 4
    assert not scene.leftovers()


WRITING = {
    "run": ["run", "add.asc", "--json", "kept.json"],
    "build": ["build", "add.asc", "-o", "kept.json"],
    "prof": ["prof", "add.asc", "--output", "."],
}


@pytest.mark.parametrize("name", WRITING)
@pytest.mark.parametrize("room", [0, 100])
def test_a_full_disk(scene, name, room):
    shutil.copy(TESTS.parent / "examples/add.asc", scene.folder)
    assert scene.run("run", "add.asc").returncode == 0
    done = scene.run(*WRITING[name], preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (room, room)))
    assert done.returncode != 0 and "error" in done.stderr
    assert {(scene.folder / name).read_text() for name in ("kept.json", "profile.json")} == {"{}"}
    assert not scene.leftovers() and not [*scene.folder.glob(".*")]
    assert scene.run("run", "add.asc").returncode == 0


def test_the_sweeper_spares_itself_while_its_parent_lives(scene):
    folder = scene.temporary / "owned"
    folder.mkdir()
    sweeper = ["env", "-u", owner.VARIABLE, *owner.python_calling("ascsim.run.owner", "sweep"), folder]
    variables = scene.env | {owner.VARIABLE: str(folder)}
    parent = subprocess.Popen(["sh", "-c", '"$@"; sleep 600', "sh", *sweeper], env=variables)
    assert parent.wait(60) == -signal.SIGKILL
    scene.assert_clean_soon()
