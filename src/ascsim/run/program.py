"""Runs a built program and reads its record."""

import os
import signal
import subprocess
import tempfile
import threading
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path

from ascsim.build.processors import usable_processors
from ascsim.diagnose.handover import take_over
from ascsim.diagnose.model import Result
from ascsim.diagnose.record import DamagedRecordError, RecordError, read_record
from ascsim.diagnose.sources import Names
from ascsim.process import family, owner
from ascsim.run.debugger import NoDebuggerError, under_gdb
from ascsim.run.profiling import Profiling

# The library stops a kernel at the time limit and names its line. It is given this long to do so.
GRACE_SECONDS = 2
OBEYING_SECONDS = 3
THREADS = "ASCSIM_THREADS"
_LEFT_GDB = 255  # What gdb exits with when it has no status of the program's to pass on.


@dataclass(frozen=True)
class RunOptions:
    """How to run a program. Without a chip, it runs on the one that it was built for."""

    arguments: Sequence[str] = ()
    chip: str | None = None
    timeout: float | None = None
    trace: int = 0
    memory: bool = False
    threads: int | None = None
    blocks: str | None = None  # Those that run, as --blocks lists them.
    order: int | None = None  # A seed for the order in which cores start.
    checks: bool = True
    gdb: bool = False
    stops_at_launch: bool = False  # In gdb.
    profiling: Profiling | None = None
    environment: Mapping[str, str] = field(default_factory=dict)

    def variables(self, record: Path) -> dict[str, str]:
        """The program's environment."""
        settings = {
            "ASCSIM_RECORD_DIR": record,
            "ASCSIM_CHIP": self.chip,
            "ASCSIM_TIMEOUT": None if self.gdb else self.timeout,
            "ASCSIM_STARTED": self.timeout and time.monotonic(),
            "ASCSIM_TRACE": self.trace,
            "ASCSIM_MEMORY": int(self.memory),
            # The library cannot see a container's quota. In a debugger, a breakpoint must be met once and in order.
            THREADS: 1 if self.gdb else self.threads or os.environ.get(THREADS) or usable_processors(),
            "ASCSIM_BLOCKS": self.blocks,
            "ASCSIM_ORDER": self.order,
            "ASCSIM_NO_CHECKS": int(not self.checks),
            "ASCSIM_BREAK": int(self.gdb),
            **(self.profiling.variables() if self.profiling else {}),
        }
        return {**os.environ, **self.environment, **{name: str(value) for name, value in settings.items() if value}}


def run_program(program: Path, options: RunOptions, names: Names) -> Result:
    """Runs it on this process's own standard streams."""
    with tempfile.TemporaryDirectory(prefix="ascsim-", ignore_cleanup_errors=True) as folder:
        record = Path(folder)
        command = [str(program.absolute()), *options.arguments]
        try:
            command = under_gdb(command, record, stops_at_launch=options.stops_at_launch) if options.gdb else command
            code = _wait(command, options.variables(record), options)
            result = read_record(record, names)
            take_over(result, record, names)
        except OSError as error:
            return Result(build_error=f"cannot run {program}: {error.strerror}")
        except DamagedRecordError as error:
            return Result(failure=str(error), exit_code=code)
        except (RecordError, NoDebuggerError) as error:
            return Result(build_error=str(error))
    result.exit_code = code
    result.failure = f"the program did not end within {options.timeout:g} s" if code is None else describe_exit(code)
    if options.gdb and code == _LEFT_GDB:
        result.failure = "gdb was left before the program had ended"
    return result


def describe_exit(code: int) -> str | None:
    """How a program failed, if it did."""
    if code >= 0:
        return f"the program exited with status {code}" if code else None
    return f"the program was ended by signal {-code} ({signal.strsignal(-code)}); --gdb shows where"


def _wait(command: list[str], variables: dict[str, str], options: RunOptions) -> int | None:
    """The exit code, or None after a time-out."""
    timeout = None if options.gdb else options.timeout
    with supervising(
        lambda: subprocess.Popen(command, env=variables), subprocess.Popen.send_signal, insists=not options.gdb
    ) as process:
        # Popen's own time limit polls, which would add to every short run.
        alarm = threading.Timer(timeout + GRACE_SECONDS, lambda: _end(process)) if timeout else None
        if alarm:
            alarm.daemon = True
            alarm.start()
        started = time.monotonic()
        code = process.wait()
        if alarm:
            alarm.cancel()
            alarm.join()
    return None if timeout and code == -signal.SIGKILL and time.monotonic() - started >= timeout else code


def _end(process: subprocess.Popen[bytes]) -> None:
    family.end(lambda: family.families([process.pid] if process.returncode is None else []))


@contextmanager
def supervising(
    start: Callable[[], subprocess.Popen[bytes]],
    send: Callable[[subprocess.Popen[bytes], int], object],
    *,
    insists: bool = True,
) -> Iterator[subprocess.Popen[bytes]]:
    """Takes over signals first, and then starts a process. A signal that comes in between is passed on late."""
    started: list[subprocess.Popen[bytes]] = []
    early: list[int] = []

    def forward(number: int) -> None:
        if started:
            send(started[0], number)
        else:
            early.append(number)

    with forwarding_signals(forward, insists=insists), start() as process:
        started.append(process)
        for number in early:
            send(process, number)
        yield process


@contextmanager
def forwarding_signals(send: Callable[[int], object], *, insists: bool = True) -> Iterator[None]:
    """An interrupted program must not outlive ascsim, and what it found so far is still worth printing.

    If it `insists`, what has not ended a few seconds after a signal is killed.
    """
    insistence = threading.Timer(OBEYING_SECONDS, owner.end_owned)
    insistence.daemon = True
    once = threading.Lock()

    def forward(number: int, _: object) -> None:
        send(number)
        # A second signal may come while the first is starting it.
        if insists and once.acquire(blocking=False):
            insistence.start()

    numbers = owner.stop_signals()
    before = [signal.signal(each, forward) for each in numbers]
    try:
        yield
    finally:
        for number, handler in zip(numbers, before, strict=True):
            signal.signal(number, handler)
        if insistence.ident is not None:
            insistence.cancel()
            owner.end_owned()
