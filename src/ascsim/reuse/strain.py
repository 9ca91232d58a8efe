"""Tells a program's own failure from one that a busy or full machine has caused."""

import errno
import os
import signal
import time
from collections.abc import Iterable
from contextlib import suppress

from ascsim.build.processors import usable_processors
from ascsim.process import family

LEAST_FREE_BYTES = 1 << 20
FAIR_SHARE = 0.9  # Of its time limit, that a program must have had for a time-out to be its own.
MOST_RUNS = 3
MOST_STRETCH = 50


class Strain:
    """Make it as a run starts, and show it the run's processes several times a second."""

    def __init__(self) -> None:
        self._kills = _memory_kills()
        self.restart()

    def restart(self) -> None:
        self._started = self._looked = time.monotonic()
        self._ran = self._waited = 0.0
        self._threads: dict[str, tuple[int, int]] = {}

    def look(self, running: Iterable[int]) -> None:
        """Linux counts how long each thread has run, and how long it has waited for a processor."""
        before, self._threads = self._threads, {}
        for process in running:
            with suppress(OSError, ValueError):
                for thread in os.listdir(f"/proc/{process}/task"):
                    ran, waited, _ = map(int, family.read(process, f"task/{thread}/schedstat").split())
                    self._threads[thread] = (ran, waited)
                    self._ran += (ran - before.get(thread, (0, 0))[0]) / 1e9
                    self._waited += (waited - before.get(thread, (0, 0))[1]) / 1e9
        self._looked = time.monotonic() if self._threads else self._looked

    def stretch(self, limit: float) -> float | None:
        """After a time-out: by how much to lengthen the limit, or None if the run has had its time."""
        elapsed = max(self._looked - self._started, 1e-3)
        # Threads that wait for each other's processors would do so on an idle machine too.
        wanted = min(max(1, (self._ran + self._waited) / elapsed), usable_processors())
        share = min(1, max(1 - self._waited / elapsed, self._ran / wanted / elapsed, 1 / MOST_STRETCH))
        had = share * max(elapsed, limit)
        return None if had >= FAIR_SHARE * limit else 1.5 / share

    def fault(self, exit_code: int | None, *, has_killed: bool) -> str | None:
        """After a failure that no limit explains: what the machine has done to the run, if anything."""
        if _memory_kills() != self._kills:
            return "the machine ran out of memory"
        # A shell passes on the signal that ended its last command.
        is_killed = exit_code in (-signal.SIGKILL, 128 + signal.SIGKILL)
        return "it was killed from outside, as when memory runs out" if is_killed and not has_killed else None


def _memory_kills() -> list[bytes]:
    return [line for line in family.read(".", "vmstat").splitlines() if line.startswith(b"oom_kill ")]


def is_full(path: str | os.PathLike[str]) -> bool:
    """Whether the disk that holds a folder is."""
    with suppress(OSError):
        disk = os.statvfs(path)
        return disk.f_blocks > 0 and (
            disk.f_bavail * disk.f_frsize < LEAST_FREE_BYTES or disk.f_favail < 2 < disk.f_files
        )
    return False


def speaks_of_full_disk(output: str) -> bool:
    """A tool that fails for lack of room removes what it wrote, so its words are all the sign that is left."""
    return any(os.strerror(each) in output for each in (errno.ENOSPC, errno.EDQUOT))
