"""`ascsim run`."""

from pathlib import Path
from typing import Annotated

import typer

from ascsim.cli import options
from ascsim.cli.options import CommandLineError
from ascsim.diagnose.sources import Names
from ascsim.run.program import RunOptions, run_program
from ascsim.run.sources import is_program, run_sources

TRACE_LENGTH = 16
LONGEST_TRACE = 10_000
LONGEST_TIMEOUT = 10**6


def command(
    context: typer.Context,
    sources: Annotated[list[Path], typer.Argument(metavar="SOURCE... [-- ARGS]", help="Sources, or a built program.")],
    defines: options.Defines = None,
    include_dirs: options.IncludeDirs = None,
    library_dirs: options.LibraryDirs = None,
    libraries: options.Libraries = None,
    optimisation: options.Optimisation = "0",
    standard: options.Standard = "c++17",
    auto_sync: options.AutoSync = "on",
    chip: options.ChipName = None,
    compiler: options.CompilerName = None,
    timeout: Annotated[float | None, typer.Option(metavar="SECONDS", help="Stop the program after this long.")] = None,
    json_path: options.JsonPath = None,
    sarif_path: options.SarifPath = None,
    ignore: options.Ignore = None,
    trace: Annotated[bool, typer.Option("--trace", help="Show the instructions that led to each fault.")] = False,
    trace_length: Annotated[int | None, typer.Option(metavar="N", help="Show N of them, not 16.")] = None,
    memory: Annotated[bool, typer.Option("--memory", help="Draw on-chip memory and list buffers' events.")] = False,
    gdb: Annotated[bool, typer.Option("--gdb", help="Run in gdb, and stop in the faulting kernel.")] = False,
) -> None:
    """Build (cached) and run with every check on."""
    reporting = options.Reporting(json_path, sarif_path, ignore)
    with reporting.checking(sources):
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
            debug=gdb,
        )
        if timeout is not None and not 0 < timeout <= LONGEST_TIMEOUT:
            raise CommandLineError(
                f"--timeout takes more than 0 and at most {LONGEST_TIMEOUT} seconds, not {timeout:g}"
            )
        if trace_length is not None and not 0 < trace_length <= LONGEST_TRACE:
            raise CommandLineError(f"--trace-length takes 1 to {LONGEST_TRACE}, not {trace_length}")
        is_built = is_program(sources[0])
        if is_built and len(sources) > 1:
            raise CommandLineError(f"{sources[0]} is a built program; put its arguments after --")
        if is_built and (defines or include_dirs or libraries or auto_sync != "on"):
            raise CommandLineError(f"{sources[0]} is already built, so -D, -I, -l and --cce-auto-sync cannot apply")
    run_options = RunOptions(
        arguments=context.obj or (),
        chip=None if chip is None else build_options.chip.name,
        timeout=timeout,
        trace=trace_length or (TRACE_LENGTH if trace else 0),
        memory=memory,
        gdb=gdb,
    )
    if is_built:
        reporting.finish(run_program(sources[0], run_options, Names()))
    reporting.finish(run_sources(sources, build_options, run_options))
