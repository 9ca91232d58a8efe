"""`ascsim batch`."""

import os
import shutil
import sqlite3
import sys
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import lru_cache
from pathlib import Path
from typing import Any

import click
from msgspec.structs import replace

from ascsim.batch.coordinator import Batch, Plan
from ascsim.batch.job import COMMAND_SECONDS, PROGRAM_SECONDS, BatchError, Flags, Job, Limits
from ascsim.batch.listing import jobs_in
from ascsim.batch.manifest import size
from ascsim.batch.results import Verdict
from ascsim.batch.summary import one_line
from ascsim.batch.watch import spell_size
from ascsim.cli import _respell, options
from ascsim.diagnose import destination
from ascsim.diagnose.model import Result, Status
from ascsim.diagnose.output import deliver
from ascsim.diagnose.suppress import NO_COMMENTS, split_rules
from ascsim.diagnose.text import printable

MOST_WORKERS = 512
_USUAL = Limits()


def _limit(name: str, what: str) -> Callable[[options.Command], options.Command]:
    usual = spell_size(getattr(_USUAL, f"max_{name}"))
    return click.option(f"--max-{name}", type=size, metavar="SIZE", help=f"{what} The default is {usual}.")


@click.command()
@click.argument("paths", nargs=-1, type=Path, metavar="PATH... [-- ARGS]")
@click.option("-o", "--output", required=True, type=Path, metavar="FILE", help="Write a JSON line for each job.")
@click.option(
    "--manifest", "manifests", multiple=True, type=Path, metavar="FILE", help="The same as naming it as a PATH."
)
@click.option("--junit", type=Path, metavar="FILE", help="Write JUnit XML too.")
@click.option("--predict", is_flag=True, help="Add each job's predicted time.")
@click.option("--fresh", is_flag=True, help="Judge every job again, whatever the output holds.")
@click.option(
    "-j",
    "--jobs",
    "--workers",
    "workers",
    type=click.IntRange(1, MOST_WORKERS),
    metavar="N",
    help="Run N at a time. The default is one for each core.",
)
@click.option("--scheduler", metavar="ADDRESS", help="Run the jobs on this Dask cluster.")
@click.option(
    "--timeout",
    type=options.seconds,
    metavar="SECONDS",
    help=f"Stop a program after this long. The default is {PROGRAM_SECONDS}, and {COMMAND_SECONDS} for a command.",
)
@click.option(
    "--build-timeout",
    type=options.seconds,
    metavar="SECONDS",
    help=f"Stop a build after this long. The default is {_USUAL.build_timeout:g}.",
)
@_limit("memory", "A job's memory, such as 512M.")
@_limit("output", "What a job may print.")
@_limit("disk", "What a job's folder may hold.")
@options.building
@options.ignore
@options.no_suppression_comments
@options.baseline
@click.pass_obj
def command(arguments: Sequence[str], /, paths: Sequence[Path], output: Path, **given: Any) -> None:
    """Judge many programs, each in its own process and folder. Started again, it does only what is left or changed.

    A PATH is a program, a folder of them, or a manifest (.toml, .json or .jsonl).

    ascsim is no sandbox: each job runs native code with your rights. Judge strangers' code in a container.
    """
    paths = [*paths, *given["manifests"]]
    if not paths:
        raise click.UsageError("no program, folder or manifest was given")
    destination.check_apart(output, paths)
    if given["junit"]:
        destination.claim(given["junit"], destination.JUNIT, [*paths, output])
    baseline = options.baseline_of(given, [*paths, output, *filter(None, [given["junit"]])])
    updated, heeded = (baseline, None) if given["update_baseline"] else (None, baseline and os.path.abspath(baseline))
    limits = Limits(**{name: given[name] for name in Limits.__struct_fields__ if given[name] is not None})
    given["no_suppression_comments"] = bool(os.environ.get(NO_COMMENTS))
    flags = _flags(given, Path()).then(Flags(ignore=tuple(split_rules(os.environ.get("ASCSIM_IGNORE", "")))))
    common = Job("", arguments=tuple(arguments), flags=flags, limits=limits, predicts=given["predict"])
    common = replace(common, baseline=heeded, updates_baseline=bool(updated))
    plan = Plan(output, given["junit"], given["workers"], given["scheduler"], given["fresh"], updated)
    progress = _Progress()
    try:
        _run(Batch(jobs_in(paths, common, _read_flags), plan, progress.say), progress, output)
    except BatchError as error:
        sys.exit(deliver(Result(build_error=str(error))))
    except sqlite3.Error as error:
        sys.exit(deliver(Result(build_error=f"cannot keep the list of jobs: {error}; TMPDIR moves it")))


def _run(batch: Batch, progress: "_Progress", output: Path) -> None:
    tally = batch.tally
    try:
        batch.run(lambda verdict: progress.show(verdict, tally.statuses.total(), batch.total))
    finally:
        if tally.statuses:
            progress.say("")
            click.echo(tally.text(batch.total), err=str(output) == "-")
            if tally.statuses.total() < batch.total:
                progress.say("\nThe batch is not finished. The same command goes on from here.")
    sys.exit(1 if tally.wrong else 0)


def _flags(given: dict[str, Any], base: Path) -> Flags:
    chosen = {name: given[name] for name in Flags.__struct_fields__}
    for name in ("include_dirs", "library_dirs"):
        chosen[name] = tuple(os.path.abspath(base / each) for each in given[name])
    chosen["chip"] = given["chip"] and given["chip"].name
    chosen["ignore"] = tuple(rule for rules in given["ignore"] for rule in rules)
    return Flags(**chosen)


@click.command(add_help_option=False)
@options.building
@options.ignore
@click.option("--no-suppression-comments", is_flag=True)  # The shared one would set it for every job.
def _flags_of_a_job(**_: Any) -> None:
    """Only its parser is used."""


@lru_cache(maxsize=64)
def _read_flags(words: tuple[str, ...], base: Path) -> Flags:
    try:
        context = _flags_of_a_job.make_context("flags", [_respell(word) for word in words])
    except click.ClickException as error:
        raise ValueError(f"in `flags`: {error.format_message()}") from None
    # ASCSIM_CHIP has counted already, below the command line's --chip.
    is_typed = context.get_parameter_source("chip") == click.core.ParameterSource.COMMANDLINE
    return _flags(context.params | ({} if is_typed else {"chip": None}), base)


class _Progress:
    """A line for each job. On a terminal, that of a right one gives way to the next."""

    def __init__(self) -> None:
        self._erase = ""

    def say(self, text: str, end: str = "\n") -> None:
        # The results matter more than a reader that has gone.
        with suppress(OSError):
            click.echo(self._erase + printable(text) + end, err=True, nl=False, color=True)
        self._erase = ""

    def show(self, verdict: Verdict, done: int, total: int) -> None:
        line = f"[{done:>{len(str(total))}}/{total}] {one_line(verdict)}"
        if verdict.status == Status.OK and sys.stderr.isatty():
            self.say(line[: shutil.get_terminal_size().columns - 1], end="")
            self._erase = "\r\x1b[K"
        else:
            self.say(line)
