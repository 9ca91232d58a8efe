"""Builds and runs one variant, out of the user's sight."""

import os
import tempfile
import threading
import time
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from msgspec import Struct, structs

from ascsim.diagnose.handover import take_over
from ascsim.diagnose.model import Result, Status
from ascsim.diagnose.record import RecordError, read_record
from ascsim.diagnose.suppress import NO_COMMENTS
from ascsim.diagnose.suppress import suppress as suppress_findings
from ascsim.profile.times import launch_times
from ascsim.reuse import strain
from ascsim.reuse.observer import Observer
from ascsim.run.driving import loaded_in
from ascsim.run.profiling import Profiling
from ascsim.run.program import RunOptions, describe_exit
from ascsim.source.errors import MachineError
from ascsim.tune import folders, work
from ascsim.tune.answers import Answer, Answers
from ascsim.tune.launcher import Launcher
from ascsim.tune.memory import Memory
from ascsim.tune.parameters import Parameter, Value, Values
from ascsim.tune.target import Built, Target
from ascsim.tune.work import Work

NO_LAUNCH = "no-launch"
NO_VERDICT = "no-verdict"
_MIRROR = "root"


class Trial(Struct, kw_only=True):
    """A variant's outcome. Only one whose status is "ok" has a time."""

    params: dict[str, Value]
    status: str
    reason: str | None = None
    time_us: float | None = None
    work: Work | None = None
    answer: Answer | None = None
    program: str = ""  # Equal for variants that built the same program.
    seconds: float = 0  # How long it ran here.
    cached: bool = False


@dataclass
class _Run:
    """One run of a variant, and of the check."""

    built: Built
    scratch: Path
    timeout: float | None
    observer: Observer | None
    load: strain.Strain = field(default_factory=strain.Strain)

    @property
    def record(self) -> Path:
        return self.scratch / "record"


@dataclass
class Runner:
    """Runs trials, from any thread."""

    target: Target
    options: RunOptions
    check: str | None = None  # A shell command that judges a run.
    kernels: Sequence[str] = ()  # The starts of the names of those that count.
    ignored: Sequence[str] = ()
    answers: Answers | None = None  # With none, results are not compared as numbers.
    memory: Memory[Trial] | None = None
    _written: Collection[Path] | None = None  # The files that the program writes, once a run has shown them.
    _learning: threading.Lock = field(default_factory=threading.Lock)
    _launcher: Launcher = field(default_factory=Launcher)

    def baseline(self) -> tuple[Trial, Result]:
        """Raises MachineError, as `trial` does."""
        return self._judge({}, self.target.build((), {}))

    def remember(self, baseline: Trial) -> None:
        """From now on a variant is run only if something has changed since an earlier search."""
        answers, options = self.answers, self.options
        settings = (
            # Their comments may suppress findings.
            [(file.path, file.text) for file in self.target.files],
            (baseline.status, answers and (answers.tolerance, answers.baseline and answers.baseline.digest())),
            (options.arguments, options.chip, options.timeout, self.check, self.kernels, self.ignored, os.getcwd()),
            options.blocks,
            [os.environ.get(name) for name in ("ASCSIM_IGNORE", NO_COMMENTS)],
        )
        self.memory = Memory(Trial, settings)

    def trial(self, parameters: Sequence[Parameter], values: Values) -> Trial:
        built = self.target.build(parameters, values)
        if built.command and self.memory and (known := self.memory.recall((values, built.identity))):
            return structs.replace(known, cached=True)
        return self._judge(values, built)[0]

    def stop(self) -> None:
        """Ends the programs that are running. What their trials then return means nothing."""
        self._launcher.stop()

    def _judge(self, values: Values, built: Built) -> tuple[Trial, Result]:
        if not built.command:
            return self._trial_of(values, built, built.result), built.result
        timeout = self.options.timeout
        for _ in range(strain.MOST_RUNS):
            with tempfile.TemporaryDirectory(prefix="ascsim-", ignore_cleanup_errors=True) as folder:
                scratch, started = Path(folder), time.monotonic()
                run = _Run(
                    built, scratch, timeout, Observer(scratch, unmirror=_unmirror(scratch)) if self.memory else None
                )
                try:
                    result = self._run(run)
                    trial = self._trial_of(values, built, result)
                    trial.seconds, trial.work = time.monotonic() - started, work.read_work(run.record)
                    if built.installed is not None:
                        trial.program = built.installed + loaded_in(run.record)
                    if self.answers and trial.status == "ok":
                        trial.answer = self.answers.place(run.record, trial.work.read, is_baseline=not values)
                except RecordError as error:
                    result = Result(build_error=f"cannot run the program: {error}")
                    return self._trial_of(values, built, result), result
                except OSError as error:
                    raise MachineError(f"cannot run the program: {error}") from error
                if result.exit_code is None or any(each.rule == "timeout" for each in result.findings):
                    longer = timeout and run.load.stretch(self.options.timeout or timeout)
                    if not (timeout and longer) or self._launcher.stopped.is_set():
                        return trial, result
                    fault: str | None = "the machine was too busy to give it its time"
                    timeout = round(max(longer * (self.options.timeout or timeout), 2 * timeout), 1)
                elif self._launcher.stopped.is_set() or not (fault := _fault(run, result)):
                    self._keep(trial, result, run)
                    return trial, result
        return Trial(params=dict(values), status=NO_VERDICT, reason=fault), result

    def _keep(self, trial: Trial, result: Result, run: _Run) -> None:
        if not (self.memory and run.observer) or self._launcher.stopped.is_set():
            return
        # With no baseline, results are compared among the variants, so each must give its own again.
        if trial.answer and self.answers and not self.answers.baseline:
            return
        if trial.status != "ok" and (run.observer.has_missed_calls or strain.speaks_of_full_disk(trial.reason or "")):
            return
        for finding in (*result.findings, *result.suppressed):
            run.observer.look(os.path.abspath(finding.location.file))
        self.memory.keep((trial.params, run.built.identity), trial, run.observer)

    def _trial_of(self, values: Values, built: Built, result: Result) -> Trial:
        if result.machine_fault and not self._launcher.stopped.is_set():
            raise MachineError(result.machine_fault)
        trial = Trial(params=dict(values), status="ok", program=built.identity)
        if result.status != Status.OK:
            trial.status, trial.reason = result.status.value, _reason(result)
        elif times := [us for name, us in launch_times(result) if name.startswith(tuple(self.kernels) or "")]:
            trial.time_us = round(sum(times), 3)
        else:
            named = f" whose name starts with {' or '.join(self.kernels)}" if self.kernels else ""
            trial.status, trial.reason = NO_LAUNCH, f"it launches no kernel{named}"
        return trial

    def _run(self, run: _Run) -> Result:
        here = Path.cwd()
        with self._learning:
            if self._written is None:
                before = folders.snapshot(here)
                result = self._run_in(here, run)
                if result.exit_code == 0:
                    after = folders.snapshot(here)
                    self._written = {path for path in after if before.get(path) != after[path]}
                return result
        return self._run_in(folders.mirror(here, self._written, run.scratch / _MIRROR) if self._written else here, run)

    def _run_in(self, folder: Path, run: _Run) -> Result:
        def wait(who: str, command: Sequence[str], variables: dict[str, str]) -> tuple[int | None, str | None]:
            code, said = self._launcher.run(command, folder, variables, run.timeout, run.load, run.observer)
            return code, None if code == 0 else self._failure(who, code, said)

        built = run.built
        run.record.mkdir()
        environment = {**self.options.environment, **built.environment, **work.VARIABLES, "PWD": str(folder)}
        options = replace(
            self.options, environment=environment, timeout=run.timeout, profiling=Profiling(details=False)
        )
        ending = wait("the program", [*built.command, *options.arguments], options.variables(run.record))
        result = read_record(run.record, self.target.names)
        take_over(result, run.record, self.target.names)
        result.findings[:0] = built.result.findings
        # A variant must not win by a fault that the baseline excuses.
        suppress_findings(result, self.ignored, heeds_baseline=False)
        result.exit_code, result.failure = ending
        if self.check and result.status == Status.OK:
            result.exit_code, result.failure = wait("the check", ["sh", "-c", self.check], os.environ | environment)
        return result

    def _failure(self, who: str, code: int | None, said: str) -> str:
        if code is None:
            return f"{who} did not end within {self.options.timeout or 0:g} s"
        ending = (describe_exit(code) or "").replace("the program", who).partition(";")[0]
        return f"{ending}: {said}" if said else ending


def _unmirror(scratch: Path) -> Callable[[str], str]:
    root = os.path.realpath(scratch / _MIRROR)
    return lambda path: path.removeprefix(root) if path.startswith(f"{root}/") else path


def _fault(run: _Run, result: Result) -> str | None:
    """What the machine has done to a run, other than slow it."""
    if result.status == Status.OK:
        return None
    if any(map(strain.is_full, [run.scratch])):
        return "a disk is full"
    return run.load.fault(result.exit_code, has_killed=bool(run.observer and run.observer.has_killed))


def _reason(result: Result) -> str:
    for error in result.compile_errors:
        return f"{error.location}: {error.message}" if error.location else error.message
    if result.build_error:
        return result.build_error.partition("\n")[0]
    for finding in result.findings:
        if finding.severity == "error":
            return f"{finding.rule} at {finding.location}: {finding.message}"
    return f"ascsim does not implement {result.unsupported[0].name}" if result.unsupported else result.failure or ""
