"""`ascsim build`."""

from pathlib import Path
from typing import Annotated

import typer

from ascsim.cli import options
from ascsim.diagnose.output import replace_file
from ascsim.run.sources import build_sources


def command(
    sources: Annotated[list[Path], typer.Argument(metavar="SOURCE...", help="Sources, objects and libraries.")],
    output: Annotated[Path, typer.Option("-o", "--output", metavar="OUT", help="The file to write.")],
    shared: Annotated[bool, typer.Option("--shared", help="Build a shared library.")] = False,
    defines: options.Defines = None,
    include_dirs: options.IncludeDirs = None,
    library_dirs: options.LibraryDirs = None,
    libraries: options.Libraries = None,
    optimisation: options.Optimisation = "0",
    debug: Annotated[bool, typer.Option("-g", help="Keep variables for a debugger. Lines are always kept.")] = False,
    standard: options.Standard = "c++17",
    auto_sync: options.AutoSync = "on",
    chip: options.ChipName = None,
    compiler: options.CompilerName = None,
    json_path: options.JsonPath = None,
    sarif_path: options.SarifPath = None,
    ignore: options.Ignore = None,
) -> None:
    """Build a program that checks itself when it runs, or a shared library."""
    reporting = options.Reporting(json_path, sarif_path, ignore)
    with reporting.checking(sources):
        options.check_output(output, sources)
        build_options = options.build_options(
            chip=chip,
            compiler=compiler,
            defines=defines,
            include_dirs=include_dirs,
            library_dirs=library_dirs,
            libraries=libraries,
            optimisation=optimisation,
            standard=standard,
            auto_sync=auto_sync,
            debug=debug,
            shared=shared,
        )
    program, result = build_sources(sources, build_options)
    if program is not None:
        try:
            replace_file(output, program.read_bytes(), 0o777)
        except OSError as error:
            result.build_error = f"cannot write {output}: {error.strerror}"
    reporting.finish(result)
