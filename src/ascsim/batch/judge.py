"""Builds and runs one job, inside the job's own process."""

import os
import tempfile
from collections.abc import Callable
from dataclasses import fields
from pathlib import Path
from typing import Any

from msgspec import to_builtins
from msgspec.structs import asdict

from ascsim import language
from ascsim.batch import inputs
from ascsim.batch.job import Job, Line, Order
from ascsim.build.options import BuildOptions
from ascsim.diagnose.baseline import entry_of
from ascsim.diagnose.model import Result
from ascsim.diagnose.sources import Names
from ascsim.diagnose.suppress import BASELINE, NO_COMMENTS, UPDATING, suppress
from ascsim.profile.times import launch_times
from ascsim.run.command import run_command
from ascsim.run.profiling import Profiling
from ascsim.run.program import THREADS, RunOptions, run_program
from ascsim.run.sources import build_program, failed_build, is_program, refused
from ascsim.source.errors import BuildError, MachineError
from ascsim.spec.chips import find_chip
from ascsim.toolkit.commands import command_variables

MOST_LAUNCHES = 1000


def judge(order: Order, folder: Path, begin: Callable[[], object], announce_run: Callable[[], object]) -> Line:
    """The job's result. It calls `begin` before it reads any of the job's inputs.

    Raises MachineError or OSError if the machine is at fault.
    """
    job, work = order.job, folder / "work"
    # For each place that the job's files are read from, the place that the user knows.
    origins: dict[str, str] = {}
    if order.inputs is not None:
        sent = os.path.realpath(inputs.unpack(order.inputs))
        job = job.moved(lambda path: sent + path)
        origins[sent] = ""
    for each in (work, folder / "tmp"):
        each.mkdir()
    environment = command_variables(job.flags.ignore, job.flags.compiler) if job.command else {}
    begin()
    copies = [*([(".", job.folder)] if job.folder else []), *job.files]
    known = [*filter(None, [order.job.folder]), *(path for _, path in order.job.files)]
    for (place, path), origin in zip(copies, known, strict=True):
        inputs.copy(path, work / place, order.left_out)
        origins[str(work / place)] = origin
    os.chdir(work)
    tempfile.tempdir = str(folder)
    os.environ |= {"TMPDIR": str(folder / "tmp"), "PWD": str(work), language.VARIABLE: order.language}
    os.environ.setdefault(THREADS, "1")  # A cluster has given the job one processor.
    os.environ |= {NO_COMMENTS: "1"} if job.flags.no_suppression_comments else {}
    os.environ |= {UPDATING: "1"} if job.updates_baseline else {BASELINE: job.baseline} if job.baseline else {}
    try:
        result = _run(job, environment, announce_run)
    except BuildError as error:
        result = failed_build(error, Names(map(Path, job.sources)))
    if result.machine_fault:
        raise MachineError(result.machine_fault)
    os.chdir(work if work.is_dir() else folder)
    suppress(result, job.flags.ignore)
    times = launch_times(result)
    launch_count = len(result.launches)
    del result.launches[MOST_LAUNCHES:]
    spelling = _Spelling(order, origins)
    line: Line = spelling.of(result.to_json()) | {"launch_count": launch_count}
    if job.updates_baseline:
        entries = [to_builtins(entry_of(each)) for each in result.known]
        line["baseline_entries"] = [each | spelling.of({"file": each["file"]}) for each in entries]
    if line["message"]:
        line["message"] = line["message"].removesuffix("; --gdb shows where")
    if (result.exit_code is None and result.failure) or any(each.rule == "timeout" for each in result.findings):
        line["limit"] = "time"
    if job.predicts:
        line["time_us"] = round(sum(us for _, us in times), 3) if times else None
    return line


def _run(job: Job, environment: dict[str, str], announce_run: Callable[[], object]) -> Result:
    sources = [Path(each) for each in job.sources]
    profiling = Profiling(details=False) if job.predicts else None
    options = RunOptions(job.arguments, job.flags.chip, job.timeout, profiling=profiling, environment=environment)
    if job.command:
        announce_run()
        # In a shell's command, the arguments are "$@".
        name = ["sh"] if job.command[:2] == ("sh", "-c") and len(job.command) == 3 else []
        return run_command([*job.command, *name, *job.arguments], options)
    if all(each.is_dir() for each in sources):
        return _build_operators(sources, _build_options(job))
    is_built = len(sources) == 1 and is_program(sources[0])
    program, built = (sources[0], Result()) if is_built else build_program(sources, _build_options(job))
    announce_run()
    result = run_program(program, options, Names(sources))
    result.findings[:0] = built.findings
    return result


def _build_options(job: Job) -> BuildOptions:
    given: dict[str, Any] = asdict(job.flags) | {"chip": job.flags.chip and find_chip(job.flags.chip)}
    return BuildOptions(
        **{each.name: given[each.name] for each in fields(BuildOptions) if given.get(each.name) is not None}
    )


def _build_operators(folders: list[Path], options: BuildOptions) -> Result:
    """With no program to call them, all that can be judged is whether each variant compiles."""
    from ascsim.operators.folders import project_of
    from ascsim.operators.package import build_package

    package = build_package(project_of(folders, options.chip, options.include_dirs), options, all_variants=True)
    return Result(findings=refused(package.refusals, Names()))


class _Spelling:
    """Names each file of a result as the user knows it, wherever the job has read it."""

    def __init__(self, order: Order, origins: dict[str, str]) -> None:
        self._home = order.home
        self._origins = sorted(origins.items(), reverse=True)
        job = order.job
        self._given = dict.fromkeys(job.sources[:1], job.source)

    def of(self, value: Any, key: str = "") -> Any:
        if isinstance(value, list):
            return [self.of(each, key) for each in value]
        if isinstance(value, dict):
            return {name: self.of(each, name) for name, each in value.items()}
        if key == "file" and not value.startswith("<"):
            return self._file(os.path.abspath(value))
        return self._text(value) if key in ("message", "help") and value else value

    def _file(self, path: str) -> str:
        for copy, origin in self._origins:
            if f"{path}/".startswith(f"{copy}/"):
                path = origin + path.removeprefix(copy)
                break
        return self._given.get(path) or path.removeprefix(os.path.join(self._home, ""))

    def _text(self, text: str) -> str:
        for old, new in (*self._origins, *self._given.items()):
            text = text.replace(old, new)
        return text
