"""Builds sources into a cached program or shared library."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import chain
from pathlib import Path

from ascsim.build import cache, dependencies
from ascsim.build.compiler import Compiler, find_compiler
from ascsim.build.link import (
    TOOLKIT_LIBRARIES,
    fast_linker,
    library_rivals,
    link,
    runtime_flags,
    search_at_run_time,
    stamp,
)
from ascsim.build.options import BuildOptions
from ascsim.build.processors import usable_processors
from ascsim.build.unit import Unit, compile_source
from ascsim.source.errors import BuildError

SOURCE_SUFFIXES = (".asc", ".cpp", ".cc", ".cxx", ".cce", ".c")
LINKED_SUFFIXES = (".o", ".a", ".so")
LARGEST_SOURCE_BYTES = 16 << 20
_CONTROL = re.compile(rb"[\x00-\x08\x0e-\x19\x1c-\x1f]")


@dataclass(frozen=True)
class Program:
    """A program or shared library in the cache."""

    path: Path
    units: tuple[Unit, ...]


def build(sources: Sequence[Path], options: BuildOptions) -> Program:
    """Builds what is not cached yet. Raises BuildError."""
    for source in sources:
        check_source(source)
    compiler = find_compiler(options.compiler)
    paths = list(dict.fromkeys(source.absolute() for source in sources))
    options = replace(options, relocatable=len(paths) > 1)
    units = _compile_all([path for path in paths if path.suffix not in LINKED_SUFFIXES], compiler, options)
    linked = [path for path in paths if path.suffix in LINKED_SUFFIXES]
    return Program(_link(paths[0].stem, units, linked, compiler, options), units)


def check_source(source: Path, *, any_name: bool = False) -> None:
    """Raises BuildError for a file that cannot be built."""
    try:
        if not source.is_file():
            raise BuildError(f"{source}: {'not a regular file' if source.exists() else 'no such file'}")
        with source.open("rb") as file:
            start = file.read(512)
    except OSError as error:
        raise BuildError(f"cannot read {source}: {error.strerror}") from error
    if source.suffix in LINKED_SUFFIXES:
        return
    if source.suffix.lower() not in SOURCE_SUFFIXES and not any_name:
        raise BuildError(f"{source} is not a source file: its name must end in one of {', '.join(SOURCE_SUFFIXES)}")
    if source.stat().st_size > LARGEST_SOURCE_BYTES:
        raise BuildError(f"{source} is larger than the {LARGEST_SOURCE_BYTES >> 20} MiB that a source may be")
    if start.startswith((b"\xff\xfe", b"\xfe\xff")):
        raise BuildError(f"{source} is saved as UTF-16, which compilers do not read; save it as UTF-8")
    if len(_CONTROL.findall(start)) > max(1, len(start) // 16):
        raise BuildError(f"{source} is not a text file")


def _compile_all(sources: list[Path], compiler: Compiler, options: BuildOptions) -> tuple[Unit, ...]:
    if len(sources) < 2:
        return tuple(unit for source in sources for unit in compile_source(source, compiler, options))
    from concurrent.futures import ThreadPoolExecutor

    with ThreadPoolExecutor(usable_processors()) as pool:
        return tuple(chain(*pool.map(lambda source: compile_source(source, compiler, options), sources)))


def _link(name: str, units: Sequence[Unit], linked: list[Path], compiler: Compiler, options: BuildOptions) -> Path:
    folders = [Path(folder).absolute() for folder in options.library_dirs]
    libraries = [each for each in options.libraries if each not in TOOLKIT_LIBRARIES]
    arguments: list[str | Path] = [*(unit.object for unit in units), *linked]
    arguments += [*(f"-L{folder}" for folder in folders), *(f"-l{each}" for each in libraries)]
    arguments += [*runtime_flags(), *(["-shared"] if options.shared else [])]
    for folder in (*folders, *(path.parent for path in linked if path.suffix == ".so")):
        arguments += search_at_run_time(folder)
    assembly = stamp(units, options.chip)

    def fill(folder: Path) -> list[str]:
        return link(compiler, options.chip, [*fast_linker(), *arguments, "-xassembler", "-"], folder / name, assembly)

    key = cache.digest(name, compiler.identity, arguments, assembly)
    return dependencies.obtain("program", key, fill, library_rivals(arguments)) / name
