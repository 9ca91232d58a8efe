"""`ascsim lint`."""

import sys
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import click

from ascsim.cli import options
from ascsim.lint.checklist import checklist
from ascsim.lint.kernels import lint_paths


@click.command()
@click.argument("paths", nargs=-1, required=True, type=Path, metavar="PATH...")
@click.option("--buffers", is_flag=True, help="Print each kernel's checklist of buffers.")
@options.preprocessing
@options.reporting
def command(paths: Sequence[Path], buffers: bool, **given: Any) -> None:
    """Find faults without running."""
    reporting = options.Reporting.of(given, paths)
    linted = lint_paths(paths, options.build_options(given), names_chip=bool(given["chip"]))
    if buffers:
        # Standard output stays valid JSON if that is where the result goes.
        stream = sys.stderr if "-" in (str(reporting.json_path), str(reporting.sarif_path)) else sys.stdout
        stream.write("\n".join(dict.fromkeys(map(checklist, linted.kernels))))
    for note in dict.fromkeys(linted.notes):
        click.echo(f"note: {note}", err=True)
    if not linted.kernels and linted.result.build_error is None:
        click.echo("note: no kernel was found", err=True)
    reporting.finish(linted.result)
