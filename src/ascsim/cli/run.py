"""`ascsim run`."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import click

from ascsim.cli import options
from ascsim.diagnose.sources import Names
from ascsim.run.program import RunOptions, run_program
from ascsim.run.sources import is_program, run_sources

TRACE_LENGTH = 16
LONGEST_TRACE = 10_000
LONGEST_TIMEOUT = 10**6


def _seconds(text: str) -> float:
    if not 0 < float(text) <= LONGEST_TIMEOUT:
        raise ValueError(f"expected more than 0 and at most {LONGEST_TIMEOUT} seconds, not {text}")
    return float(text)


@click.command()
@click.argument("sources", nargs=-1, required=True, type=Path, metavar="SOURCE... [-- ARGS]")
@options.building
@options.reporting
@click.option("--timeout", type=_seconds, metavar="SECONDS", help="Stop the program after this long.")
@click.option("--trace", is_flag=True, help="Show the instructions that led to each fault.")
@click.option(
    "--trace-length", type=click.IntRange(1, LONGEST_TRACE), metavar="N", help=f"Show N of them, not {TRACE_LENGTH}."
)
@click.option("--memory", is_flag=True, help="Draw on-chip memory, and list each buffer's events.")
@click.option("--gdb", is_flag=True, help="Run in gdb, and stop in the faulting kernel.")
@click.pass_obj
def command(arguments: Sequence[str], /, sources: Sequence[Path], **given: Any) -> None:
    """Build (cached) and run with every check on. Also takes a built program."""
    reporting = options.Reporting.of(given, sources)
    run_options = RunOptions(
        arguments=arguments,
        chip=given["chip"] and given["chip"].name,
        timeout=given["timeout"],
        trace=given["trace_length"] or (TRACE_LENGTH if given["trace"] else 0),
        memory=given["memory"],
        gdb=given["gdb"],
    )
    if not is_program(sources[0]):
        build_options = options.build_options(given | {"debug": given["debug"] or given["gdb"]})
        reporting.finish(run_sources(sources, build_options, run_options))
    if len(sources) > 1:
        raise click.UsageError(f"{sources[0]} is a built program; put its arguments after --")
    if given["defines"] or given["include_dirs"] or given["libraries"] or given["auto_sync"] is not None:
        raise click.UsageError(f"{sources[0]} is already built, so -D, -I, -l and --cce-auto-sync cannot apply")
    reporting.finish(run_program(sources[0], run_options, Names()))
