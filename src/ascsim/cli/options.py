"""The options that several commands share."""

import os
import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, NoReturn

import typer

from ascsim.build.options import BuildOptions
from ascsim.diagnose.model import Result
from ascsim.diagnose.output import deliver
from ascsim.diagnose.suppress import split_rules, suppress
from ascsim.spec.chips import Chip, UnknownChipError, default_chip, find_chip

Defines = Annotated[list[str] | None, typer.Option("-D", metavar="NAME[=VALUE]", help="Define a macro.")]
IncludeDirs = Annotated[list[str] | None, typer.Option("-I", metavar="DIR", help="Look for headers here too.")]
LibraryDirs = Annotated[list[str] | None, typer.Option("-L", metavar="DIR", help="Look for libraries here too.")]
Libraries = Annotated[list[str] | None, typer.Option("-l", metavar="NAME", help="Link a library.")]
Optimisation = Annotated[str, typer.Option("-O", metavar="LEVEL", help="Optimise: 0, 1, 2, 3, s or g.")]
Standard = Annotated[str, typer.Option("--std", metavar="NAME", help="The C++ standard: c++17 or c++20.")]
AutoSync = Annotated[
    str, typer.Option("--cce-auto-sync", metavar="on|off", help="The device compiler's automatic synchronisation.")
]
ChipName = Annotated[
    str | None,
    typer.Option("--chip", "--npu-arch", metavar="NAME", help="The chip, such as Ascend910B3, a2 or dav-2201."),
]
CompilerName = Annotated[
    str | None, typer.Option("--compiler", metavar="NAME", help="clang, gcc or a path. Also ASCSIM_CXX.")
]
Ignore = Annotated[list[str] | None, typer.Option("--ignore", metavar="RULE", help="Suppress a rule.")]
JsonPath = Annotated[Path | None, typer.Option("--json", metavar="FILE", help="Write the result as JSON.")]
SarifPath = Annotated[Path | None, typer.Option("--sarif", metavar="FILE", help="Write the findings as SARIF.")]


class CommandLineError(Exception):
    """An option has a value that cannot be used."""


@dataclass(frozen=True)
class Reporting:
    """Where a command's result goes."""

    json_path: Path | None = None
    sarif_path: Path | None = None
    ignore: Sequence[str] | None = None

    @property
    def rules(self) -> list[str]:
        return split_rules(" ".join(self.ignore or ()))

    @contextmanager
    def checking(self, inputs: Sequence[Path]) -> Iterator[None]:
        """Checks these options, and ends the command on a CommandLineError from them or from the block."""
        try:
            for path in filter(None, (self.json_path, self.sarif_path)):
                check_output(path, inputs)
        except CommandLineError as error:
            Reporting().finish(Result(build_error=str(error)))
        try:
            self._check_rules()
            yield
        except CommandLineError as error:
            self.finish(Result(build_error=str(error)))

    def _check_rules(self) -> None:
        if self.rules:
            from ascsim.diagnose.wording import all_rules

            for rule in set(self.rules) - all_rules():
                raise CommandLineError(f"unknown rule {rule!r}; the rules are {', '.join(sorted(all_rules()))}")

    def finish(self, result: Result) -> NoReturn:
        """Suppresses, prints and writes the findings, and exits with the result's status."""
        suppress(result, self.rules)
        raise typer.Exit(deliver(result, json_path=self.json_path, sarif_path=self.sarif_path))


def check_output(path: Path, inputs: Sequence[Path]) -> None:
    """Refuses to write over a source, as `--json add.asc` or `-o add.asc` would."""
    is_input = any(os.path.realpath(path) == os.path.realpath(each) for each in inputs)
    if is_input or (
        path.suffix in (".asc", ".cpp", ".cc", ".cxx", ".cce", ".c", ".h", ".hpp") and os.path.exists(path)
    ):
        raise CommandLineError(f"the output {path} would overwrite an input or a source file")
    if os.path.isdir(path):
        raise CommandLineError(f"the output {path} is a folder")


def choose_chip(name: str | None) -> Chip:
    """The chip of --chip, else of ASCSIM_CHIP, else the default."""
    name = os.environ.get("ASCSIM_CHIP") or None if name is None else name
    try:
        return default_chip() if name is None else find_chip(name)
    except UnknownChipError as error:
        raise CommandLineError(str(error)) from error


def _require(option: str, value: str, pattern: str, expected: str) -> str:
    if not re.fullmatch(pattern, value, re.DOTALL):
        raise CommandLineError(f"{option} takes {expected}, not {value!r}")
    return value


def build_options(
    *,
    chip: str | None,
    compiler: str | None,
    defines: list[str] | None,
    include_dirs: list[str] | None,
    library_dirs: list[str] | None,
    libraries: list[str] | None,
    optimisation: str,
    standard: str,
    auto_sync: str,
    debug: bool,
    shared: bool = False,
) -> BuildOptions:
    """Checks the options of a build."""
    macro = r"[A-Za-z_]\w*(\(.*\))?(=.*)?"
    return BuildOptions(
        chip=choose_chip(chip),
        compiler=compiler,
        defines=tuple(_require("-D", each, macro, "NAME or NAME=VALUE") for each in defines or ()),
        include_dirs=tuple(include_dirs or ()),
        library_dirs=tuple(library_dirs or ()),
        libraries=tuple(libraries or ()),
        optimisation=_require("-O", optimisation, "[0-3sg]", "0, 1, 2, 3, s or g"),
        standard=_require("--std", standard, r"(c|gnu)\+\+(17|20)", "c++17 or c++20"),
        auto_sync=_require("--cce-auto-sync", auto_sync, "on|off", "on or off") == "on",
        debug=debug,
        shared=shared,
    )
