"""Sees that a command leaves no process and no temporary file behind, however it ends.

The command keeps its temporary files in one folder, whose name is in the environment of all that it starts. A shell
waits beside it. If the command dies without a word, as after `kill -9`, the shell has this module sweep up.
"""

import hashlib
import os
import resource
import shutil
import signal
import sys
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import NoReturn

from ascsim import _hold_signals
from ascsim.build.cache import remove_abandoned
from ascsim.process import family

VARIABLE = "ASCSIM_OWNER"
_HELD = (signal.SIGINT, signal.SIGTERM, signal.SIGHUP)
_RLIMIT_LOCKS = 10
_RECORD_LINKS = Path("/tmp")
_WAIT_THEN_SWEEP = 'trap "" INT TERM HUP; read -r _ || exec "$@"'


def stop_signals() -> list[signal.Signals]:
    """Under nohup, a closed terminal stops nothing."""
    hang_up = [] if signal.getsignal(signal.SIGHUP) == signal.SIG_IGN else [signal.SIGHUP]
    return [signal.SIGINT, signal.SIGTERM, *hang_up]


def python_calling(module: str, function: str) -> list[str]:
    """A command that calls a function of this installation, whatever the folder and the environment hold."""
    packages = str(Path(__file__).parents[2])
    start = f"import sys; {packages!a} in sys.path or sys.path.insert(0, {packages!a}); "
    return [sys.executable, "-P", "-c", f"{start}from {module} import {function}; {function}(*sys.argv[1:])"]


class Stopped(SystemExit):
    """A signal has ended the command."""


@contextmanager
def heeding_signals() -> Iterator[None]:
    """A signal raises Stopped, and so does one that has been held. Afterwards they are held again."""
    for number in stop_signals():
        signal.signal(number, _stop)
    sys.unraisablehook = _stop_again
    try:
        signal.pthread_sigmask(signal.SIG_UNBLOCK, _HELD)
        yield
    except Stopped:
        _hold_signals()
        end_owned()  # A thread may have started more since the signal.
        remove_abandoned()
        raise
    finally:
        # What is left is short, and must not be cut in two.
        _hold_signals()


@contextmanager
def owning() -> Iterator[None]:
    """For a whole command. After a normal end, what it has left in the background on purpose goes on."""
    with ExitStack() as stack:
        # Only a command that needs temporary files should fail for the lack of them.
        with suppress(OSError):
            stack.enter_context(_owned_folder())
        with heeding_signals():
            yield


@contextmanager
def _owned_folder() -> Iterator[None]:
    outer = os.environ.get(VARIABLE, "")
    folder = tempfile.mkdtemp(prefix="ascsim-", dir=outer if os.access(outer, os.W_OK) else None)
    sweeper, lifeline = _start_sweeper(folder)
    os.environ[VARIABLE] = tempfile.tempdir = folder
    family.spared.update((sweeper, os.getpid()))
    # A second mark, for a process that clears its environment: a limit that is inherited, and that Linux ignores.
    with suppress(OSError, ValueError):
        resource.setrlimit(_RLIMIT_LOCKS, (_token(folder), resource.getrlimit(_RLIMIT_LOCKS)[1]))
    try:
        yield
    finally:
        shutil.rmtree(folder, ignore_errors=True)
        with suppress(OSError):
            os.write(lifeline, b"\n")
            os.waitpid(sweeper, 0)


def _start_sweeper(folder: str) -> tuple[int, int]:
    """Its process, and the pipe whose closing wakes it."""
    waiting, lifeline = os.pipe()
    streams = [(os.POSIX_SPAWN_DUP2, waiting, 0), (os.POSIX_SPAWN_OPEN, 1, os.devnull, os.O_WRONLY, 0)]
    words = ["sh", "-c", _WAIT_THEN_SWEEP, "ascsim-sweeper", *python_calling(__name__, "sweep"), folder]
    sweeper = os.posix_spawn(
        "/bin/sh", words, os.environ, file_actions=[*streams, (os.POSIX_SPAWN_DUP2, 1, 2)], setsid=True
    )
    os.close(waiting)
    return sweeper, lifeline


def _stop(number: int, _: object) -> NoReturn:
    end_owned()
    raise Stopped(128 + number)


def _stop_again(lost: "sys.UnraisableHookArgs") -> None:
    """Python drops what is raised while a finaliser runs, as one does after each import."""
    if isinstance(lost.exc_value, Stopped) and isinstance(code := lost.exc_value.code, int):
        import threading

        threading.Timer(0.01, os.kill, (os.getpid(), code - 128)).start()
    else:
        sys.__unraisablehook__(lost)


def _token(folder: str) -> int:
    return int.from_bytes(hashlib.sha256(os.fsencode(folder)).digest()[:7])


def _owned(folder: str) -> list[int]:
    names = [os.fsencode(f"\0{VARIABLE}={folder}{end}") for end in "\0/"]
    token = b" %d " % _token(folder)

    def is_marked(process: int) -> bool:
        environment = b"\0" + family.read(process, "environ")
        return any(name in environment for name in names) or token in family.read(process, "limits")

    spared = {os.getpid(), *family.spared}
    marked = (process for process in family.everyone() if process not in spared and is_marked(process))
    # While a command is still dying, the process that sweeps up is its child.
    return [process for process in family.families(marked) if process not in spared]


def end_owned() -> None:
    """Kills all that this command has started, wherever it has got to."""
    folder = os.environ.get(VARIABLE) if family.spared else None
    family.end(lambda: [*family.descendants(), *(_owned(folder) if folder else ())])


@contextmanager
def record_link(record: Path) -> Iterator[None]:
    """A link, named for this process, by which a descendant whose environment was cleared still finds the record."""
    link = _RECORD_LINKS / f"ascsim-exec-{os.getpid()}-{int(family.status('self')[19])}"
    with suppress(OSError):
        link.symlink_to(record)
    try:
        yield
    finally:
        with suppress(OSError):
            link.unlink()


def remove_dead_record_links() -> None:
    for link in _RECORD_LINKS.glob("ascsim-exec-*"):
        with suppress(OSError):
            if link.is_symlink() and not link.exists():
                link.unlink()


def sweep(folder: str) -> None:
    """Clears up after a command that was killed."""
    family.end(lambda: _owned(folder))
    remove_folder(Path(folder))
    remove_dead_record_links()
    remove_abandoned()


def remove_folder(folder: Path) -> None:
    """Also if a program has taken its own rights away, or nested folders deeper than Python's stack."""
    with suppress(OSError, RecursionError):
        shutil.rmtree(folder)
    if os.path.lexists(folder):
        import subprocess

        subprocess.run(["sh", "-c", 'chmod -R u+rwX "$0"; rm -rf "$0"', folder], capture_output=True)
