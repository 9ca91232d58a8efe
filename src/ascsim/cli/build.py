"""`ascsim build`."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import click

from ascsim.cli import options
from ascsim.diagnose.output import replace_file
from ascsim.run.sources import build_sources


@click.command()
@click.argument("sources", nargs=-1, required=True, type=Path, metavar="SOURCE...")
@click.option("-o", "--output", required=True, type=Path, metavar="OUT", help="The file to write.")
@click.option("--shared", is_flag=True, help="Build a shared library.")
@options.building
@options.reporting
def command(sources: Sequence[Path], output: Path, **given: Any) -> None:
    """Build a program that checks itself, or a shared library."""
    reporting = options.Reporting.of(given, sources)
    options.check_output(output, sources)
    program, result = build_sources(sources, options.build_options(given))
    if program is not None:
        try:
            replace_file(output, program.read_bytes(), 0o777)
        except OSError as error:
            result.build_error = f"cannot write {output}: {error.strerror}"
    reporting.finish(result)
