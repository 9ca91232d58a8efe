"""`ascsim tune`."""

import sys
import tempfile
import time
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import click

from ascsim.build.processors import usable_processors
from ascsim.cli import options
from ascsim.diagnose.model import Result, Status
from ascsim.diagnose.output import deliver, print_result, write_json
from ascsim.diagnose.text import plural, printable
from ascsim.run.driving import is_driver
from ascsim.run.program import RunOptions, forwarding_signals
from ascsim.run.sources import is_program
from ascsim.source.errors import BuildError
from ascsim.toolkit.commands import command_variables
from ascsim.tune import summary
from ascsim.tune.answers import Answers
from ascsim.tune.definitions import TuneError
from ascsim.tune.drivers import Driver
from ascsim.tune.numbers import Tolerance
from ascsim.tune.operators import Operators
from ascsim.tune.parameters import gather
from ascsim.tune.samplers import Grid, Guided, size_of
from ascsim.tune.search import Budget, Search, explore
from ascsim.tune.target import Sources, Target
from ascsim.tune.trial import NO_LAUNCH, NO_VERDICT, Runner, Trial

LARGEST_GRID = 100
GUIDED_TRIALS = 60
MOST_JOBS = 256
_NOTHING_TO_TUNE = """there is nothing to tune. Name a macro or a constant with its values:
    ascsim tune add.asc --param TILE=1024,2048,4096
or mark its line in the source:
    constexpr uint32_t TILE = 256;  // tunable"""


def _tolerance(text: str) -> float:
    if not 0 <= float(text) < float("inf"):
        raise ValueError(f"expected a number that is 0 or more, not {text}")
    return float(text)


@click.command()
@click.argument("sources", nargs=-1, required=True, type=Path, metavar="SOURCE... [-- ARGS]")
@click.option("--param", "wanted", multiple=True, metavar="NAME=A,B,C", help="Values to try. Also 1..8 or 64..4096:x2.")
@click.option("--trials", type=click.IntRange(1), metavar="N", help="Try at most this many variants.")
@click.option("--seconds", type=options.seconds, metavar="SECONDS", help="Stop the search after this long.")
@click.option("-j", "--jobs", type=click.IntRange(1, MOST_JOBS), metavar="N", help="Trials at once. One a processor.")
@click.option("--search", "method", type=click.Choice(["grid", "optuna"]), help="The default goes by the space's size.")
@click.option("--seed", type=click.IntRange(0, 2**32 - 1), default=0, metavar="N", help="Optuna's. The default is 0.")
@click.option("--check", metavar="COMMAND", help="A shell command that must succeed after each run.")
@click.option(
    "--compare",
    type=click.Choice(["numbers", "results", "work", "nothing"]),
    default="numbers",
    help="What a variant must share with the baseline. The default is numbers.",
)
@click.option(
    "--rtol", type=_tolerance, metavar="X", help="The relative tolerance of floats. The default goes by type."
)
@click.option("--atol", type=_tolerance, default=0.0, metavar="X", help="An absolute tolerance to add to it.")
@click.option("--kernel", "kernels", multiple=True, metavar="NAME", help="Time only kernels whose names start so.")
@click.option("--no-cache", is_flag=True, help="Run each trial again.")
@options.timeout
@options.threads
@options.blocks
@options.building
@options.json_output
@options.ignore
@click.pass_obj
def command(arguments: Sequence[str], /, sources: Sequence[Path], **given: Any) -> None:
    """Search macros and `// tunable` lines for the fastest correct variant."""
    reporting = options.Reporting.of(given, sources)
    if is_program(sources[0]) and not is_driver(sources[0]):
        raise click.UsageError(f"{sources[0]} is already built, and tuning needs its source")
    if given["blocks"] and given["compare"] != "nothing":
        raise click.UsageError("--blocks gives each variant only a part of its results; add --compare nothing")
    try:
        with tempfile.TemporaryDirectory(prefix="ascsim-", ignore_cleanup_errors=True) as folder:
            answers = Answers(Path(folder), Tolerance(given["rtol"], given["atol"]))
            status = _tune(sources, arguments, reporting, given, answers)
    except (TuneError, BuildError) as error:
        status = deliver(Result(build_error=str(error)), json_path=reporting.json_path)
    sys.exit(status)


def _say(text: str) -> None:
    click.echo(printable(text), err=True)


def _tune(
    sources: Sequence[Path],
    arguments: Sequence[str],
    reporting: options.Reporting,
    given: dict[str, Any],
    answers: Answers,
) -> int:
    deadline = given["seconds"] and time.monotonic() + given["seconds"]
    build = options.build_options(given)
    if any(map(is_driver, sources)):
        target: Target = Driver(sources, build, command_variables(reporting.ignored, given["compiler"]))
    else:
        target = (Operators if any(each.is_dir() for each in sources) else Sources)(sources, build)
    parameters = gather(given["wanted"], target.files, build.defines, build.chip)
    if not parameters:
        raise TuneError(_NOTHING_TO_TUNE)
    size = size_of(parameters)
    jobs = given["jobs"] or usable_processors()
    is_grid = given["method"] == "grid" or (given["method"] is None and size <= (given["trials"] or LARGEST_GRID))
    sampler = Grid(parameters, jobs) if is_grid else Guided(parameters, jobs, given["seed"])
    budget = Budget(min(size, given["trials"] or (size if is_grid else GUIDED_TRIALS)), deadline, jobs)
    for parameter in parameters:
        _say(summary.introduction(parameter))
    _say(f"{plural(size, 'variant')}; {'the grid' if is_grid else 'Optuna'} tries {budget.trials}, {jobs} at a time")

    threads = given["threads"] or max(1, usable_processors() // jobs)
    run = RunOptions(arguments, build.chip.name, given["timeout"], threads=threads, blocks=given["blocks"])
    runner = Runner(target, run, given["check"], given["kernels"], reporting.ignored)
    runner.answers = answers if given["compare"] in ("numbers", "results") else None
    search = Search(parameters, Trial(params={}, status="not-run"), build.chip.name, given["compare"])
    search.blocks = given["blocks"]
    signals = []

    def interrupt(number: int) -> None:
        signals.append(number)
        search.ended = "interrupted"
        runner.stop()

    def progress(trial: Trial) -> None:
        count = f"[{len(search.outcomes):>{len(str(budget.trials))}}/{budget.trials}]"
        _say(f"{count} {summary.spelt(trial)}: {summary.outcome(trial)}{' (cached)' if trial.cached else ''}")

    with forwarding_signals(interrupt):
        search.baseline, result = runner.baseline()
        if signals:
            return 128 + signals[0]
        if search.baseline.status == NO_VERDICT:
            raise TuneError(f"the baseline gets no verdict, because {search.baseline.reason}")
        # A source that needs its parameters from -D cannot build without them.
        is_complete = all(each.is_flag or each.definitions for each in parameters)
        if result.status == Status.UNSUPPORTED or (result.status == Status.BUILD_ERROR and is_complete):
            return deliver(result, json_path=reporting.json_path)
        if result.status == Status.FINDINGS:
            print_result(result)
        _say(f"baseline: {summary.outcome(search.baseline)}")
        if not given["no_cache"]:
            runner.remember(search.baseline)
        explore(search, runner, sampler, budget, progress)
        if runner.memory and runner.memory.doubt:
            _say(f"note: a trial was not cached, because {runner.memory.doubt}")
        if len(search.outcomes) == size:
            search.ended = "complete"
        elif search.ended == "complete":
            search.ended = "trials"
        status = _conclude(search, reporting.json_path)
    return 128 + signals[0] if signals else status


def _conclude(search: Search, json_path: Path | None) -> int:
    statuses = [each.status for each in search.trials]
    failures = [each for each in Status if each.value in statuses and each != Status.OK]
    status = Status.OK if "ok" in statuses else next(iter(failures), Status.PROGRAM_FAILED)
    message = None if status == Status.OK else "no variant was accepted"
    if statuses and set(statuses) == {NO_LAUNCH}:
        message = "the program launches no kernel to time"
    for parameter in search.parameters:
        if search.inert(parameter, lambda trial: trial.program):
            status = Status.BUILD_ERROR
            message = f"every value of {parameter.name} gives the same program: the code that is compiled never uses it"
    if json_path:
        write_json(json_path, search.to_json() | {"status": status.value, "message": message})
    if str(json_path) != "-":
        _say("")
        click.echo(summary.summary(search))
    if message:
        _say(f"error: {message}")
    return status.exit_status
