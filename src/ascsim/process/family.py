"""Finds and ends the processes under this one."""

import os
import signal
import time
from collections.abc import Callable, Iterable
from contextlib import suppress
from functools import cache

_PR_SET_CHILD_SUBREAPER = 36
# A process that waits for a disk dies only when the disk answers.
_PATIENCE_SECONDS = 5

# The command itself and the shell that waits beside it, which are never ended with the rest.
spared: set[int] = set()


def adopt_orphans() -> None:
    """From now on, a descendant whose parent ends becomes this process's child, and so can still be found."""
    import ctypes

    ctypes.CDLL(None).prctl(_PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0)


def read(process: int | str, name: str) -> bytes:
    """One of a process's files in /proc: empty, if it has ended or is someone else's."""
    try:
        with open(f"/proc/{process}/{name}", "rb", buffering=0) as file:
            return file.readall()
    except OSError:
        return b""


def status(process: int | str) -> list[bytes]:
    """A process's fields after its name: its state, its parent, and so on."""
    return read(process, "stat").rpartition(b")")[2].split()


def everyone() -> list[int]:
    return [int(name) for name in os.listdir("/proc") if name.isdecimal()]


@cache
def _kernel_lists_children() -> bool:
    return os.path.exists("/proc/thread-self/children")


def _listed_children(process: int) -> list[int]:
    with suppress(OSError):
        threads = os.listdir(f"/proc/{process}/task")
        return [int(child) for thread in threads for child in read(process, f"task/{thread}/children").split()]
    return []


def _children_finder() -> Callable[[int], list[int]]:
    if _kernel_lists_children():
        return _listed_children
    children: dict[int, list[int]] = {}
    for process in everyone():
        if fields := status(process):
            children.setdefault(int(fields[1]), []).append(process)
    return lambda process: children.pop(process, [])


def _is_running(process: int) -> bool:
    fields = status(process)
    # A process whose first thread has ended looks dead while its others run.
    return bool(fields) and (fields[0] != b"Z" or int(fields[17]) > 1)


def families(heads: Iterable[int]) -> list[int]:
    """These processes and all under them, that still run."""
    children_of = _children_finder()
    found = list(heads)
    for process in found:
        found += children_of(process)
    return [process for process in dict.fromkeys(found) if _is_running(process)]


def descendants() -> list[int]:
    return [process for process in families([os.getpid()]) if process != os.getpid() and process not in spared]


def is_descendant(process: int) -> bool:
    while fields := status(process):
        if (process := int(fields[1])) == os.getpid():
            return True
    return False


def send(number: int, processes: Iterable[int]) -> None:
    for process in processes:
        with suppress(OSError):
            os.kill(process, number)


def end(find: Callable[[], list[int]] = descendants) -> None:
    """Kills what `find` gives, until it gives nothing."""
    deadline = time.monotonic() + _PATIENCE_SECONDS
    while (found := find()) and time.monotonic() < deadline:
        # Once stopped they start no more, and none is orphaned before it is found.
        send(signal.SIGSTOP, found)
        send(signal.SIGKILL, {*found, *find()})
        time.sleep(0.002)


def resident_bytes(process: int) -> int:
    """Its memory that no file backs, swapped out or not."""
    kinds = (b"RssAnon:", b"RssShmem:", b"VmSwap:")
    return sum(int(line.split()[1]) << 10 for line in read(process, "status").splitlines() if line.startswith(kinds))
