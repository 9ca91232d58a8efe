"""Builds sources, with the outcome as a result."""

import os
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

from ascsim.build.driver import LINKED_SUFFIXES, SOURCE_SUFFIXES, build
from ascsim.build.options import BuildOptions
from ascsim.build.unit import Unit
from ascsim.diagnose.model import CompileError, Finding, Result, Unsupported
from ascsim.diagnose.sources import Names
from ascsim.diagnose.wording import Wording
from ascsim.run.program import RunOptions, run_program
from ascsim.source.errors import BuildError, Complaint, MachineError, SourceError, UnsupportedError

_OPERATOR_PARTS = ("op_host", "op_kernel")


def build_sources(sources: Sequence[Path], options: BuildOptions) -> tuple[Path | None, Result]:
    """The cached program, unless the build failed, and what the build found."""
    try:
        return build_program(sources, options)
    except BuildError as error:
        return None, failed_build(error, Names(sources))


def build_program(sources: Sequence[Path], options: BuildOptions) -> tuple[Path, Result]:
    """The same, but it raises BuildError."""
    names = Names(sources)
    if not any(map(os.path.isdir, sources)):
        try:
            program = build(sources, options)
            return program.path, Result(findings=refusals_of(program.units, names))
        except (SourceError, UnsupportedError) as error:
            # It may want the header of a custom operator that is installed.
            if not any("aclnn_" in each.message for each in error.complaints):
                _refuse_part_of_project(sources, error)
                raise
    from ascsim.operators.programs import build_with_operators

    program, refusals = build_with_operators(sources, options)
    return program.path, Result(findings=refusals_of(program.units, names) + refused(refusals, names))


def _refuse_part_of_project(sources: Sequence[Path], error: BuildError) -> None:
    """An operator's files need what its build generates, so their own errors would mislead."""
    for source in sources:
        folder = Path(os.path.abspath(source)).parent
        if folder.name in _OPERATOR_PARTS and all(folder.with_name(each).is_dir() for each in _OPERATOR_PARTS):
            project = os.path.relpath(folder.parent)
            advice = f"name its folder: `ascsim build {project}`, or with a caller `ascsim run {project} main.cpp`"
            whole = Complaint(f"{source} is part of an operator project, and does not build alone", help=advice)
            raise SourceError(whole, *error.complaints[:1]) from error


def failed_build(error: BuildError, names: Names) -> Result:
    """The result of a build that raised this."""
    if isinstance(error, UnsupportedError):
        location = names.location(error.file, error.line) if error.file else None
        return Result(unsupported=[Unsupported(error.name, location)])
    if isinstance(error, MachineError):
        return Result(build_error=str(error), machine_fault=str(error))
    errors = [
        CompileError(
            each.message, names.location(each.file, each.line) if each.file else None, each.word, each.help, each.notes
        )
        for each in error.complaints
    ]
    return Result(build_error=str(error), compile_errors=errors)


def refusals_of(units: Sequence[Unit], names: Names) -> list[Finding]:
    """What the device's compiler would refuse in these units."""
    return refused([refusal for unit in units for refusal in unit.facts.get("refusals", ())], names)


def refused(refusals: Iterable[Mapping[str, Any]], names: Names) -> list[Finding]:
    """The findings for refusals as a unit's facts have them."""
    findings = [_refused(names, **refusal) for refusal in refusals]
    return list({(finding.location, finding.message): finding for finding in findings}.values())


def _refused(names: Names, *, name: str, file: str, line: int, word: str, what: str, is_error: bool) -> Finding:
    wording = Wording(name, {"what": what})
    return Finding(
        rule=name.partition("/")[0],
        severity="error" if is_error else "warning",
        message=wording.message,
        location=names.location(file, line),
        help=wording.help,
        label=wording.label,
        word=word,
        on_device="harmless",
        english=wording.english,
    )


def is_program(path: Path) -> bool:
    """Whether a file is a built program or a script, and so is run as it is."""
    if path.suffix in SOURCE_SUFFIXES + LINKED_SUFFIXES:
        return False
    try:
        if not path.is_file():
            return False
        with path.open("rb") as file:
            return file.read(4).startswith((b"\x7fELF", b"#!"))
    except OSError:
        return False


def is_script(program: Path) -> bool:
    with program.open("rb") as file:
        return file.read(2) == b"#!"


def run_sources(sources: Sequence[Path], build_options: BuildOptions, run_options: RunOptions) -> Result:
    """Builds and runs."""
    program, built = build_sources(sources, build_options)
    if program is None:
        return built
    result = run_program(program, run_options, Names(sources))
    result.findings[:0] = [each for each in built.findings if each not in result.findings]
    return result
