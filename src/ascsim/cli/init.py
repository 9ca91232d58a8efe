"""`ascsim init`."""

import os
import sys
from pathlib import Path
from typing import Any

import click

from ascsim.cli import options
from ascsim.diagnose.output import deliver
from ascsim.diagnose.sources import Names
from ascsim.diagnose.text import printable
from ascsim.run.sources import failed_build
from ascsim.source.errors import BuildError


@click.command()
@click.argument("folder", default=".", type=Path)
@click.option(
    "--operator", metavar="NAME", help="Also write a working operator project of this name, such as AddCustom."
)
@options.preprocessing
def command(folder: Path, operator: str | None, **given: Any) -> None:
    """Set a folder up for clangd, VS Code, `ascsim test` and CI. No file of yours is replaced."""
    from ascsim.editor.folder import OWN, set_up

    try:
        report = set_up(folder, options.build_options(given), operator=operator, names_chip=bool(given["chip"]))
    except BuildError as error:
        sys.exit(deliver(failed_build(error, Names())))
    lines = [f"wrote {os.path.normpath(folder / name)}" for name in report.written]
    for name in report.kept:
        ours = folder / OWN / "suggested" / Path(name).name
        lines.append(f"kept {os.path.normpath(folder / name)}" + (f"; ours is {ours}" if ours.exists() else ""))
    lines += [f"renewed {folder / OWN}, which has this machine's paths", *(f"note: {each}" for each in report.notes)]
    click.echo(printable("\n".join(lines)))
