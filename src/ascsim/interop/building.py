"""Builds kernel files into libraries in this process, and finds their kernels."""

import ctypes
import os
import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

from ascsim.build import cache, errors
from ascsim.build.compiler import find_compiler
from ascsim.build.driver import Program, build
from ascsim.build.options import BuildOptions
from ascsim.diagnose.model import Finding, Result
from ascsim.diagnose.sources import Names
from ascsim.diagnose.suppress import suppress
from ascsim.interop.errors import BuildError, error_of
from ascsim.interop.native import lib
from ascsim.interop.session import session
from ascsim.interop.signatures import Field, signatures
from ascsim.run.sources import failed_build, refusals_of

__tracebackhide__ = True

_CHOSEN = "chosen"
_INSTANCE = f"""\
#include "ascsim/entry_points.h"
#line 1 "<kernel>"
__attribute__((used)) static const auto ascsim_typed_{_CHOSEN} = KERNEL;
extern "C" __attribute__((visibility("default"))) void ascsim_entry_{_CHOSEN}() {{
    ::ascsim::callWithZeros(ascsim_typed_{_CHOSEN});
}}
"""


@dataclass(frozen=True)
class Entry:
    """A kernel that can be launched. Its arguments travel as one struct of `size` bytes."""

    address: int
    parameters: tuple[Field, ...]
    size: int


class Build:
    """The sources, built for one chip."""

    def __init__(self, sources: Sequence[Path], options: BuildOptions) -> None:
        self._given = list(sources)
        self._sources = [source.absolute() for source in sources]
        self._options = options
        self._entries: dict[str, Entry] = {}
        self._program, self.warnings = self._build(self._sources)
        units = self._program.units
        self._exports = {each["name"]: each for unit in units for each in unit.facts.get("exports", ())}
        self._text = "".join(unit.text for unit in units)
        plain = {name: each["parameters"] for name, each in self._exports.items() if not each["template"]}
        self._entries = _open(self._program, plain)

    @property
    def names(self) -> list[str]:
        return list(self._exports)

    @cached_property
    def fingerprint(self) -> str:
        """Of the code that was built, wherever its files lie."""
        return cache.digest([line for line in self._text.split("\n") if line and not line.startswith("# ")])

    def is_template(self, name: str) -> bool:
        return name in self._exports and name not in self._entries

    def mentions(self, name: str) -> bool:
        return re.search(rf"__global__[^;{{}}]*\b{re.escape(name)}\s*[(<]", self._text) is not None

    def entry(self, spelling: str) -> Entry:
        """`spelling` is a kernel's name, or any C++ that names one."""
        if spelling not in self._entries:
            self._entries[spelling] = self._instantiate(spelling)
        return self._entries[spelling]

    def _instantiate(self, spelling: str) -> Entry:
        """Builds again, with the kernel's file inside one that names the kernel."""
        name = bare_name(spelling)
        export = self._exports.get(name, {})
        if export.get("namespace") and spelling.partition("<")[0].strip() == name:
            spelling = f"{export['namespace']}::{spelling}"
        pattern = re.compile(rf"__global__[^;{{}}]*\b{re.escape(name)}\s*\([^;{{}}]*\{{")
        holders = (self._source_of(unit.text) for unit in self._program.units if pattern.search(unit.text))
        source = next(holders, self._sources[0])
        included = f"<{source}>" if '"' in str(source) else f'"{source}"'
        text = os.fsencode(f"#include {included}\n{_INSTANCE.replace('KERNEL', spelling)}")

        def fill(folder: Path) -> None:
            (folder / f"{source.stem}.asc").write_bytes(text)

        wrapper = cache.obtain("instance", cache.digest(text), fill) / f"{source.stem}.asc"
        program, _ = self._build([wrapper if each == source else each for each in self._sources])
        return _open(program, {_CHOSEN: export.get("parameters", [])})[_CHOSEN]

    def _source_of(self, text: str) -> Path:
        first_line = text[: text.find("\n")].encode("latin-1")
        return next((each for each in self._sources if os.fsencode(each) + b'"' in first_line), self._sources[0])

    def _build(self, sources: Sequence[Path]) -> tuple[Program, list[Finding]]:
        names = Names(self._given)
        try:
            # Hidden, so that a kernel's name cannot stand for a function of the C library or of another module.
            flags = [
                "-fvisibility=hidden",
                *(["-fstandalone-debug"] if find_compiler(self._options.compiler).is_clang else []),
            ]
            program = build(sources, replace(self._options, shared=True, exports=True, debug=True, flags=tuple(flags)))
            result = Result(findings=refusals_of(program.units, names))
        except errors.BuildError as error:
            result = failed_build(error, names)
        accept(result)
        return program, result.findings


def accept(built: Result) -> None:
    """Raises unless the build's result has at most warnings."""
    suppress(built)
    if (failure := error_of(built)) is not None:
        raise failure
    session.warn_of(built.findings)


def bare_name(spelling: str) -> str:
    """`scale` for `ns::scale<half, 8>`."""
    before = spelling.rpartition(")")[2] if spelling.startswith("(") else spelling
    return before.partition("<")[0].rpartition("::")[2].strip()


def _open(program: Program, kernels: dict[str, Sequence[str]]) -> dict[str, Entry]:
    """`kernels` has the names of each one's parameters, if they are known."""
    try:
        library = ctypes.CDLL(str(program.path))
    except OSError as error:
        raise BuildError(f"the kernels cannot be loaded: {str(error).removeprefix(f'{program.path}: ')}") from None
    entries = {}
    for name, types in signatures(program.path, kernels).items():
        address = ctypes.cast(library[f"ascsim_entry_{name}"], ctypes.c_void_p).value or 0
        offsets = (ctypes.c_size_t * len(types))()
        size = lib.ascsim_describe_entry(address, offsets, len(types))
        given = kernels[name] if len(kernels[name]) == len(types) else ["ascsim_unnamed"] * len(types)
        labels = [f"#{n}" if each.startswith("ascsim_unnamed") else each for n, each in enumerate(given, 1)]
        entries[name] = Entry(address, tuple(map(Field, labels, offsets, types)), size)
    return entries
