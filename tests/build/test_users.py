"""Builds with no home to write in, and by two users with one cache."""

import os
import stat
import subprocess
import sys
import tempfile
from pathlib import Path

import pytest

ALICE, BOB = 54321, 54322  # Neither is in the machine's list of users.
as_root = pytest.mark.skipif(os.geteuid() != 0, reason="only root can be two users")
# Python may lie where only root can read it, so all that a build needs is loaded first, by a build.
AS_USER = """
import os, subprocess, sys, tempfile
from pathlib import Path
import platformdirs, pwd
from ascsim.build import cache
from ascsim.build.driver import build
from ascsim.source.errors import MachineError
from ascsim.build.options import BuildOptions
from ascsim.toolkit.layout import obtain_toolkit

wanted = dict(os.environ)
with tempfile.TemporaryDirectory() as folder:
    os.environ["ASCSIM_CACHE_DIR"] = folder
    build([Path("a.c")], BuildOptions())
os.environ.clear(), os.environ.update(wanted)
os.setgroups([]), os.setgid(int(sys.argv[1])), os.setuid(int(sys.argv[1]))
try:
    program = build([Path("a.c")], BuildOptions()).path
    print(program, obtain_toolkit(), subprocess.call(program))
except MachineError as error:
    sys.exit(str(error))
"""


def without_home(**more):
    kept = {name: value for name, value in os.environ.items() if not name.startswith(("HOME", "XDG_", "ASCSIM_CACHE"))}
    return kept | {name: str(value) for name, value in more.items()}


def is_private(folder, user):
    return (folder.stat().st_uid, stat.S_IMODE(folder.stat().st_mode)) == (user, 0o700)


def test_a_home_that_cannot_be_written(tmp_path):
    (tmp_path / "a.c").write_text("int main() {}")
    (tmp_path / "file").touch()
    command = [sys.executable, "-m", "ascsim", "exec", "--", "sh", "-c", "bisheng a.c && ./a.out"]
    subprocess.run(command, cwd=tmp_path, env=without_home(HOME=tmp_path / "file", TMPDIR=tmp_path), check=True)
    (fallback,) = tmp_path.glob("ascsim*")
    assert is_private(fallback, os.geteuid()) and [*fallback.glob("toolkit-*/latest/bin/bisheng")]


@pytest.fixture
def shared():
    with tempfile.TemporaryDirectory(dir="/tmp") as folder:
        os.chmod(folder, 0o1777)
        Path(folder, "a.c").write_text("int main() { return 7; }")
        yield Path(folder)


def build_as(user, folder, **variables):
    command = [sys.executable, "-c", AS_USER, str(user)]
    return subprocess.run(
        command, cwd=folder, env=without_home(TMPDIR=folder, **variables), capture_output=True, text=True
    )


def places(done):
    assert done.returncode == 0, done.stderr
    program, toolkit, status = done.stdout.split()
    assert status == "7"
    return Path(program).parents[1], Path(toolkit).parent


@as_root
def test_no_home_and_a_fallback_that_another_user_has_taken(shared):
    taken = shared / f"ascsim.{ALICE}"
    taken.mkdir()
    taken.chmod(0o777)
    os.chown(taken, BOB, BOB)
    entries, toolkit = places(build_as(ALICE, shared))
    assert entries.parent == toolkit.parent and is_private(entries.parent, ALICE)
    assert not [*taken.iterdir()] and not (shared / "~").exists()
    assert places(build_as(ALICE, shared)) == (entries, toolkit)


@as_root
def test_users_who_share_a_cache_share_no_program(shared):
    for user in (0, ALICE, BOB, ALICE):
        for folder in places(build_as(user, shared, ASCSIM_CACHE_DIR=shared, HOME=shared / "a.c")):
            assert folder.parent == shared and is_private(folder, user)
    assert len([*shared.glob("v*")]) == 3


@as_root
def test_a_home_where_root_has_built(shared):
    os.chown(shared, ALICE, ALICE)
    places(build_as(0, shared, HOME=shared))
    assert all(is_private(each, ALICE) for each in places(build_as(ALICE, shared, HOME=shared)))


@as_root
def test_a_chosen_cache_that_cannot_be_written(shared):
    (shared / "roots").mkdir()
    assert "cannot write to the cache" in build_as(ALICE, shared, ASCSIM_CACHE_DIR=shared / "roots").stderr
