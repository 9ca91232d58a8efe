"""`ascsim lint`."""

import sys
from pathlib import Path
from typing import Annotated

import typer

from ascsim.cli import options


def command(
    paths: Annotated[list[Path], typer.Argument(metavar="PATH...", help="Sources, headers and folders.")],
    buffers: Annotated[bool, typer.Option("--buffers", help="Print each kernel's checklist of buffers.")] = False,
    defines: options.Defines = None,
    include_dirs: options.IncludeDirs = None,
    chip: options.ChipName = None,
    compiler: options.CompilerName = None,
    json_path: options.JsonPath = None,
    sarif_path: options.SarifPath = None,
    ignore: options.Ignore = None,
) -> None:
    """Find faults without running."""
    from ascsim.lint.checklist import checklist
    from ascsim.lint.kernels import lint_paths

    reporting = options.Reporting(json_path, sarif_path, ignore)
    with reporting.checking(paths):
        build_options = options.build_options(
            chip=chip,
            compiler=compiler,
            defines=defines,
            include_dirs=include_dirs,
            library_dirs=None,
            libraries=None,
            optimisation="0",
            standard="c++17",
            auto_sync="on",
            debug=False,
        )
    linted = lint_paths(paths, build_options)
    if buffers:
        # Standard output stays valid JSON if that is where the result goes.
        stream = sys.stderr if "-" in (str(json_path), str(sarif_path)) else sys.stdout
        stream.write("\n".join(dict.fromkeys(map(checklist, linted.kernels))))
    for note in dict.fromkeys(linted.notes):
        typer.echo(f"note: {note}", err=True)
    if not linted.kernels and linted.result.build_error is None:
        typer.echo("note: no kernel was found", err=True)
    reporting.finish(linted.result)
