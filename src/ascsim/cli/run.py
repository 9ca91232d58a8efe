"""`ascsim run`."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import click

from ascsim.build.options import BuildOptions
from ascsim.cli import options
from ascsim.diagnose.model import Result
from ascsim.diagnose.sources import Names
from ascsim.run.program import RunOptions, run_program
from ascsim.run.sources import is_program, is_script, run_sources
from ascsim.source.errors import BuildError


@click.command()
@click.argument("sources", nargs=-1, required=True, type=Path, metavar="SOURCE... [-- ARGS]")
@options.building
@options.reporting
@options.running
@options.expect
@click.option("--gdb", is_flag=True, help="Run in gdb, and stop in the faulting kernel.")
@click.option("--stop-at-launch", is_flag=True, help="Run in gdb, and stop before the first kernel's first line.")
@click.pass_obj
def command(arguments: Sequence[str], /, sources: Sequence[Path], **given: Any) -> None:
    """Build (cached) and run with every check on. Also takes a built program, or a Python script."""
    reporting = options.Reporting.of(given, [*sources, *given["expect"]])
    run = partial(run_sources_or_program, sources, given, options.run_options(given, arguments))
    reporting.finish(options.expecting(given["expect"], sources, run))


def run_sources_or_program(sources: Sequence[Path], given: dict[str, Any], run_options: RunOptions) -> Result:
    """Builds the sources with the options of `building`, unless they are a built program."""
    build_options = options.build_options(given | {"debug": given["debug"] or run_options.gdb})
    if any(each.suffix == ".py" for each in sources):
        return _run_python(sources, build_options, run_options, given["ignore"])
    if not is_program(sources[0]):
        return run_sources(sources, replace(build_options, watches_integers=run_options.checks), run_options)
    if len(sources) > 1:
        raise click.UsageError(f"{sources[0]} is a built program; put its arguments after --")
    if given["defines"] or given["include_dirs"] or given["libraries"] or given["auto_sync"] is not None:
        raise click.UsageError(f"{sources[0]} is already built, so -D, -I, -l and --cce-auto-sync cannot apply")
    if is_script(sources[0]) and not run_options.gdb:
        from ascsim.run.command import run_command

        # It may start any number of programs, and hide how they end.
        return run_command([str(sources[0].absolute()), *run_options.arguments], run_options, noun="program")
    return run_program(sources[0], run_options, Names())


def _run_python(
    sources: Sequence[Path], build_options: BuildOptions, run_options: RunOptions, ignored: Sequence[str]
) -> Result:
    from ascsim.run.drivers import run_driver
    from ascsim.toolkit.commands import command_variables

    try:
        environment = command_variables(ignored, build_options.compiler)
    except BuildError as error:
        return Result(build_error=str(error))
    return run_driver(sources, build_options, replace(run_options, environment=environment))
