"""Runs a command that may build and start any number of programs, and gathers what they all report."""

import ctypes
import os
import signal
import subprocess
import tempfile
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path

from ascsim.diagnose.handover import handed_over
from ascsim.diagnose.model import Result
from ascsim.diagnose.record import RecordError, read_record
from ascsim.diagnose.sources import Names
from ascsim.run.lacked_headers import LackedHeaders
from ascsim.run.program import GRACE_SECONDS, RunOptions, forwarding_signals

_PR_SET_CHILD_SUBREAPER = 36


def run_command(words: Sequence[str], options: RunOptions) -> Result:
    """Runs it on this process's own standard streams."""
    with tempfile.TemporaryDirectory(prefix="ascsim-", ignore_cleanup_errors=True) as folder:
        record = Path(folder)
        # A script may delete or rebuild a program after running it.
        (record / "modules").mkdir()
        lacked = LackedHeaders(record / "include")
        try:
            with _signpost(record):
                code = _wait(words, lacked.added_to(options.variables(record)), options.timeout)
            result = read_record(record, Names())
            result.unsupported += lacked.wanted() if code != 0 else ()
        except OSError as error:
            return Result(build_error=f"cannot run {words[0] or repr('')}: {error.strerror}")
        except RecordError as error:
            return Result(build_error=str(error))
        built = handed_over(record, Names())
    result.findings[:0] = built.findings
    result.unsupported[:0] = built.unsupported
    result.launches += built.launches
    result.build_error, result.compile_errors = built.build_error, built.compile_errors
    result.suppressed, result.exit_code = built.suppressed, code
    if code is None:
        result.failure = f"the command did not end within {options.timeout:g} s"
    elif code < 0:
        result.failure = f"the command was ended by signal {-code} ({signal.strsignal(-code)})"
    elif code > 0:
        result.failure = f"the command exited with status {code}"
    return result


def _status(process: int | str) -> list[str]:
    """A process's fields after its name: its state, its parent, and so on."""
    return Path(f"/proc/{process}/stat").read_text(encoding="latin-1").rpartition(")")[2].split()


@contextmanager
def _signpost(record: Path) -> Iterator[None]:
    """A link, named for this process, by which a descendant whose environment was cleared still finds the record."""
    link = None
    with suppress(OSError):
        path = Path(f"/tmp/ascsim-exec-{os.getpid()}-{_status('self')[19]}")
        path.symlink_to(record)
        link = path
    try:
        yield
    finally:
        if link:
            link.unlink(missing_ok=True)


def _wait(words: Sequence[str], variables: dict[str, str], timeout: float | None) -> int | None:
    """The exit code, or None after a time-out."""
    # The command stays in the terminal's process group, so its descendants are found by ancestry, orphans too.
    ctypes.CDLL(None).prctl(_PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0)
    with subprocess.Popen(words, env=variables, close_fds=False) as process, forwarding_signals(_signal_descendants):
        deadline = timeout and time.monotonic() + timeout + GRACE_SECONDS
        while not deadline or time.monotonic() < deadline:
            # Orphans are collected too, or a script that waits for one to vanish would wait for ever.
            ended, status = os.waitpid(-1, os.WNOHANG if deadline else 0)
            if ended == process.pid:
                process.returncode = os.waitstatus_to_exitcode(status)
                return process.returncode
            time.sleep(0 if ended else 0.01)
        while _signal_descendants(signal.SIGKILL) and time.monotonic() < deadline + GRACE_SECONDS:
            time.sleep(0.01)
        return None


def _signal_descendants(number: int) -> bool:
    """Returns whether there were any."""
    children: dict[int, list[int]] = {}
    for name in filter(str.isdecimal, os.listdir("/proc")):
        with suppress(OSError, ValueError):
            state, parent, *_ = _status(name)
            if state != "Z":
                children.setdefault(int(parent), []).append(int(name))
    descendants = children.pop(os.getpid(), [])
    for process in descendants:
        descendants += children.pop(process, [])
        with suppress(OSError):
            os.kill(process, number)
    return bool(descendants)
