"""`ascsim prof`."""

import math
import sys
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import click

from ascsim.cli import options
from ascsim.cli.run import run_sources_or_program
from ascsim.diagnose import destination
from ascsim.diagnose.model import Result, Status
from ascsim.diagnose.suppress import suppress
from ascsim.profile.assemble import profile_of
from ascsim.profile.reports.text import render
from ascsim.profile.store import FILE_NAME, save
from ascsim.run.profiling import DEFAULT_SPANS, Profiling
from ascsim.spec.costs import WARM_L2, checked_cost

MOST_SPANS = 1_000_000


def _cost(text: str) -> tuple[str, float]:
    name, _, value = text.partition("=")
    try:
        number = float(value)
    except ValueError:
        number = math.nan
    return name, checked_cost(name, number)


@click.command()
@click.argument("sources", nargs=-1, required=True, type=Path, metavar="SOURCE... [-- ARGS]")
@click.option("-o", "--output", type=Path, metavar="DIR", help="Keep the profile here, for `ascsim report`.")
@click.option(
    "--core",
    "cores",
    multiple=True,
    type=options.matching(r"ai[cv]\d+(,ai[cv]\d+)*", "a core such as aiv3 or aic0"),
    metavar="NAME",
    help="Keep this core's timeline, in place of the first and the busiest.",
)
@click.option(
    "--spans",
    type=click.IntRange(1, MOST_SPANS),
    default=DEFAULT_SPANS,
    metavar="N",
    help=f"Keep N spans of each timeline, not {DEFAULT_SPANS}.",
)
@click.option("--set", "costs", multiple=True, type=_cost, metavar="NAME=VALUE", help="Change a quantity of the model.")
@click.option("--warm-l2", is_flag=True, help="Let each launch find in L2 what the earlier ones left there.")
@options.building
@options.reporting
@options.running
@click.pass_obj
def command(arguments: Sequence[str], /, sources: Sequence[Path], output: Path | None, **given: Any) -> None:
    """Run with every check on, predict each launch's time, and say how to shorten it."""
    reporting = options.Reporting.of(given, [*sources, *([output, output / FILE_NAME] if output else [])])
    if output is not None and output.exists() and not output.is_dir():
        raise click.UsageError(f"the output {output} is a file; a profile is a folder")
    if output is not None:
        destination.check(output / FILE_NAME, destination.PROFILE)
    costs = (WARM_L2 if given["warm_l2"] else {}) | dict(given["costs"])
    profiling = Profiling(cores=given["cores"], spans=given["spans"], costs=costs)
    run_options = replace(options.run_options(given, arguments), profiling=profiling)
    result = run_sources_or_program(sources, given, run_options)
    suppress(result, reporting.ignored)
    if result.timings:
        _deliver(result, str(sources[0]), profiling, output, prints=str(reporting.json_path) != "-")
    elif result.status != Status.BUILD_ERROR or (output and (output / FILE_NAME).exists()):
        kept = f"; the profile in {output} is an earlier one" if output and (output / FILE_NAME).exists() else ""
        click.echo(f"ascsim: no kernel ran to its end, so there is nothing to profile{kept}", err=True)
    reporting.finish(result)


def _deliver(result: Result, program: str, profiling: Profiling, output: Path | None, *, prints: bool) -> None:
    profile = profile_of(result, program, profiling.costs)
    if output is not None:
        try:
            save(profile, output)
        except OSError as error:
            result.build_error = f"cannot write {output / FILE_NAME}: {error.strerror or error}"
    click.echo(render(profile).rstrip("\n"), file=sys.stdout if prints else sys.stderr)
    known = {core.name for launch in profile.distinct for core in launch.cores}
    for name in sorted({name for names in profiling.cores for name in names.split(",")} - known):
        click.echo(f"ascsim: no launch has a core {name}", err=True)
