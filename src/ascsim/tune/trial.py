"""Builds and runs one variant, out of the user's sight."""

import os
import signal
import subprocess
import tempfile
import threading
import time
from collections.abc import Collection, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path

from msgspec import Struct

from ascsim.diagnose.handover import take_over
from ascsim.diagnose.model import Result, Status
from ascsim.diagnose.record import RecordError, read_record
from ascsim.diagnose.suppress import suppress as suppress_findings
from ascsim.profile.times import launch_times
from ascsim.run.profiling import Profiling
from ascsim.run.program import GRACE_SECONDS, RunOptions, describe_exit
from ascsim.tune import folders, work
from ascsim.tune.parameters import Parameter, Value, Values
from ascsim.tune.target import Built, Target
from ascsim.tune.work import Work

NO_LAUNCH = "no-launch"
LONGEST_QUOTE = 160


class Trial(Struct, kw_only=True):
    """A variant's outcome. Only one whose status is "ok" has a time."""

    params: dict[str, Value]
    status: str
    reason: str | None = None
    time_us: float | None = None
    work: Work | None = None
    program: str = ""  # Equal for variants that built the same program.
    seconds: float = 0  # How long it ran here.
    repeatable: bool = True  # False after a time-out, or a failure of the machine.
    cached: bool = False


@dataclass
class Runner:
    """Runs trials, from any thread."""

    target: Target
    options: RunOptions
    check: str | None = None  # A shell command that judges a run.
    kernels: Sequence[str] = ()  # The starts of the names of those that count.
    ignored: Sequence[str] = ()
    _written: Collection[Path] | None = None  # The files that the program writes, once a run has shown them.
    _learning: threading.Lock = field(default_factory=threading.Lock)
    _running: set[subprocess.Popen[bytes]] = field(default_factory=set)
    _stopped: threading.Event = field(default_factory=threading.Event)

    def baseline(self) -> tuple[Trial, Result]:
        return self._judge({}, self.target.build((), {}))

    def trial(self, parameters: Sequence[Parameter], values: Values) -> Trial:
        return self._judge(values, self.target.build(parameters, values))[0]

    def stop(self) -> None:
        """Ends the programs that are running. What their trials then return means nothing."""
        self._stopped.set()
        for process in list(self._running):
            _kill(process)

    def _judge(self, values: Values, built: Built) -> tuple[Trial, Result]:
        started = time.monotonic()
        trial = Trial(params=dict(values), status="ok", program=built.identity)
        result = built.result
        if built.command:
            with tempfile.TemporaryDirectory(prefix="ascsim-", ignore_cleanup_errors=True) as scratch:
                try:
                    result, trial.work = self._run(built, Path(scratch))
                except (OSError, RecordError) as error:
                    result = Result(build_error=f"cannot run the program: {error}")
        trial.seconds = time.monotonic() - started
        if result.status != Status.OK:
            trial.status, trial.reason = result.status.value, _reason(result)
            timed_out = any(each.rule == "timeout" for each in result.findings) or result.exit_code is None
            trial.repeatable = bool(result.compile_errors) or not (timed_out or result.exit_code == -signal.SIGKILL)
        elif times := [us for name, us in launch_times(result) if name.startswith(tuple(self.kernels) or "")]:
            trial.time_us = round(sum(times), 3)
        else:
            named = f" whose name starts with {' or '.join(self.kernels)}" if self.kernels else ""
            trial.status, trial.reason = NO_LAUNCH, f"it launches no kernel{named}"
        return trial, result

    def _run(self, built: Built, scratch: Path) -> tuple[Result, Work]:
        here = Path.cwd()
        with self._learning:
            if self._written is None:
                before = folders.snapshot(here)
                result, done = self._run_in(here, built, scratch)
                if result.exit_code == 0:
                    after = folders.snapshot(here)
                    self._written = {path for path in after if before.get(path) != after[path]}
                return result, done
        folder = folders.mirror(here, self._written, scratch / "root") if self._written else here
        return self._run_in(folder, built, scratch)

    def _run_in(self, folder: Path, built: Built, scratch: Path) -> tuple[Result, Work]:
        record = scratch / "record"
        record.mkdir()
        environment = {**self.options.environment, **built.environment, **work.VARIABLES, "PWD": str(folder)}
        variables = replace(self.options, environment=environment, profiling=Profiling(details=False)).variables(record)
        code, said = self._wait([*built.command, *self.options.arguments], folder, variables)
        result = read_record(record, self.target.names)
        take_over(result, record, self.target.names)
        result.findings[:0] = built.result.findings
        suppress_findings(result, self.ignored)
        done = work.read_work(record)
        result.exit_code = code
        if code != 0:
            result.failure = self._failure("the program", code, said)
        elif self.check and result.status == Status.OK:
            result.exit_code, said = self._wait(["sh", "-c", self.check], folder, {**os.environ, **environment})
            result.failure = None if result.exit_code == 0 else self._failure("the check", result.exit_code, said)
        return result, done

    def _failure(self, who: str, code: int | None, said: str) -> str:
        if code is None:
            return f"{who} did not end within {self.options.timeout:g} s"
        ending = (describe_exit(code) or "").replace("the program", who).partition(";")[0]
        return f"{ending}: {said}" if said else ending

    def _wait(self, command: Sequence[str], folder: Path, variables: Mapping[str, str]) -> tuple[int | None, str]:
        """The exit code, or None after a time-out, and the last line of output."""
        with tempfile.TemporaryFile() as output:
            process = subprocess.Popen(
                command,
                cwd=folder,
                env=variables,
                stdin=subprocess.DEVNULL,
                stdout=output,
                stderr=output,
                start_new_session=True,
            )
            self._running.add(process)
            code = None
            with suppress(subprocess.TimeoutExpired):
                limit = self.options.timeout and self.options.timeout + GRACE_SECONDS
                code = process.wait(0 if self._stopped.is_set() else limit)
            _kill(process)
            process.wait()
            self._running.discard(process)
            output.seek(max(0, output.seek(0, os.SEEK_END) - 4096))
            lines = output.read().decode(errors="replace").strip().splitlines()
        return code, lines[-1][:LONGEST_QUOTE] if lines else ""


def _kill(process: subprocess.Popen[bytes]) -> None:
    with suppress(OSError):
        os.killpg(process.pid, signal.SIGKILL)


def _reason(result: Result) -> str:
    for error in result.compile_errors:
        return f"{error.location}: {error.message}" if error.location else error.message
    if result.build_error:
        return result.build_error.partition("\n")[0]
    for finding in result.findings:
        if finding.severity == "error":
            return f"{finding.rule} at {finding.location}: {finding.message}"
    return f"ascsim does not implement {result.unsupported[0].name}" if result.unsupported else result.failure or ""
