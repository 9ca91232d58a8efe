"""`ascsim build`."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import click

from ascsim.cli import options
from ascsim.diagnose import destination
from ascsim.diagnose.model import Result
from ascsim.diagnose.output import replace_file
from ascsim.diagnose.sources import Names
from ascsim.diagnose.suppress import suppress
from ascsim.run.built_errors import source_reporting
from ascsim.run.sources import build_sources, failed_build, refused
from ascsim.source.errors import BuildError


@click.command()
@click.argument("sources", nargs=-1, required=True, type=Path, metavar="SOURCE... | OPERATOR_DIR...")
@click.option(
    "-o", "--output", type=Path, metavar="OUT", help="The file to write, or the folder to install operators in."
)
@click.option("--shared", is_flag=True, help="Build a shared library.")
@click.option("--all-variants", is_flag=True, help="Compile an operator's kernel for each type and tiling key now.")
@options.building
@options.reporting
def command(sources: Sequence[Path], output: Path | None, **given: Any) -> None:
    """Build a program that checks itself or a shared library, or build and install operator projects."""
    reporting = options.Reporting.of(given, [*sources, *filter(None, [output])])
    if all(source.is_dir() for source in sources):
        if given["shared"]:
            raise click.UsageError("operators are installed in a folder, with their shared library; leave out --shared")
        try:
            reporting.finish(_install_operators(sources, output, given))
        except BuildError as error:
            reporting.finish(failed_build(error, Names()))
    if output is None:
        absent = next((source for source in sources if not source.exists()), None)
        raise click.UsageError(f"{absent}: no such file or folder" if absent else "Missing option '-o' / '--output'.")
    if given["all_variants"]:
        raise click.UsageError("--all-variants is for operator projects alone")
    libraries = [Path(folder, f"lib{name}.so") for folder in given["library_dirs"] for name in given["libraries"]]
    destination.claim(output, destination.PROGRAM, [*sources, *libraries])
    program, result = build_sources(sources, options.build_options(given))
    suppress(result, reporting.ignored)
    if errors := [each for each in result.findings if each.severity == "error"]:
        program, again = build_sources([*sources, source_reporting(errors)], options.build_options(given))
        result = result if program else again
    if program is not None:
        try:
            replace_file(output, program.read_bytes(), 0o777)
        except OSError as error:
            result.build_error = f"cannot write {output}: {error.strerror}"
    reporting.finish(result)


def _withdraw(folders: Sequence[Path], prefix: Path) -> None:
    """After a failed build, the earlier one must not pass for it."""
    from ascsim.diagnose.text import printable
    from ascsim.operators.install import withdraw

    try:
        notes = [f"note: the earlier build of {name} is no longer installed" for name in withdraw(folders, prefix)]
    except BuildError as error:
        notes = [f"warning: an earlier build may still be installed: {error}"]
    for note in notes:
        click.echo(printable(note), err=True)


def _install_operators(folders: Sequence[Path], prefix: Path | None, given: dict[str, Any]) -> Result:
    from ascsim.diagnose.text import printable
    from ascsim.operators.aclnn import headers_of
    from ascsim.operators.folders import project_of
    from ascsim.operators.install import files_of, install
    from ascsim.operators.package import build_package
    from ascsim.toolkit.layout import obtain_toolkit

    chosen = options.build_options(given)
    prefix = prefix or obtain_toolkit() / "opp"
    try:
        project = project_of(folders, chosen.chip, chosen.include_dirs)
        choices = {"names_chip": bool(given["chip"]), "all_variants": given["all_variants"]}
        package = build_package(project, chosen, **choices, lasts=True, meanwhile=files_of)
        files = files_of(package)
    except BuildError:
        # A folder that is no project may have many under it, and those were not being built.
        _withdraw([each for each in folders if (each / "op_host").is_dir()], prefix)
        raise
    folder = install(files, package.vendor, prefix)
    headers = {path.name for path in package.include_dir.iterdir()}
    own = {name: [*filter(headers.__contains__, headers_of(each))] for name, each in package.operators.items()}
    lines = [f"{name}: {', '.join(each) or 'no aclnn function'}" for name, each in own.items()]
    if others := sorted(headers.difference(*own.values())):
        lines.append(f"hand-written: {', '.join(others)}")
    lines.append(f"installed in {folder}, for {package.chip.name}")
    click.echo(printable("\n".join(lines)), err=True)
    return Result(findings=refused(package.refusals, Names()))
