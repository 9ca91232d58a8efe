"""Compiles a file for a project's own g++ on precompiled headers, when that cannot change what the file means.

It is given the command line of cc1plus, which is g++'s compiler proper. If anything fails here, the script
gcc/cc1plus runs that command as it stands, so every error that a user sees is the plain compiler's own.
"""

import filecmp
import os
import re
import subprocess
import sys
from collections.abc import Iterator, Sequence
from pathlib import Path

from ascsim.build import cache
from ascsim.build.dependencies import stamp_of
from ascsim.build.installation import is_our_header
from ascsim.build.umbrellas import including, macros_met_by, umbrellas_among, words_in
from ascsim.source.errors import BuildError
from ascsim.source.text import verbatim
from ascsim.source.tokens import files_entered

_FOLDERS = ("-I", "-isystem", "-iquote", "-idirafter")
_MACROS = ("-D", "-U")
_OF_DEPENDENCIES = ("-MD", "-MMD", "-MF", "-MT", "-MQ", "-MP")
_OF_THIS_FILE = ("-o", "-include", "-imacros", "-dumpdir", "-dumpbase", "-dumpbase-ext", "-auxbase-strip")
_FROM_DRIVER = ("-imultiarch", "-imultilib", "-iprefix", "-quiet")
_WITH_VALUE = {*_FOLDERS, *_MACROS, *_OF_DEPENDENCIES[:-1], *_OF_THIS_FILE, *_FROM_DRIVER[:-1], "-isysroot", "--param"}
# These change only what is said, or how the file's own names are written.
_IDLE = re.compile(r"-[Ww]|-f(diagnostics-|message-length|max-errors|random-seed|\w+-prefix-map)")
_OPTIMISES = re.compile(r"-O([1-9sz]?|fast)")

_Option = tuple[str, ...]


def compile_quickly(cc1plus: str, arguments: Sequence[str]) -> bool:
    """Whether it has written all that the command would have."""
    try:
        done = _compile(cc1plus, list(_options(arguments)))
    except (OSError, BuildError, subprocess.CalledProcessError):
        return False
    if done:
        sys.stdout.buffer.write(done.stdout)
        sys.stderr.buffer.write(done.stderr)
    return done is not None


def _options(arguments: Sequence[str]) -> Iterator[_Option]:
    rest = iter(arguments)
    for word in rest:
        if word in _WITH_VALUE:
            yield word, next(rest, "")
        else:
            yield (word[:2], word[2:]) if word.startswith(("-I", *_MACROS)) else (word,)


def _run(program: str, options: Sequence[_Option], *more: str | Path) -> subprocess.CompletedProcess[bytes]:
    return subprocess.run(
        [program, *(word for each in options for word in each), *more], capture_output=True, check=True
    )


def _compile(cc1plus: str, options: list[_Option]) -> subprocess.CompletedProcess[bytes] | None:
    sources = [each for each in options if not each[0].startswith("-")]
    if len(sources) != 1 or not os.path.isfile(sources[0][0]):
        return None
    # This also writes the list of dependencies, which would otherwise lack all that is precompiled.
    reading = [each for each in options if each[0] != "-o"]
    text = verbatim(_run(cc1plus, reading, "-E", "-fdirectives-only", "-w").stdout)
    files = _real(files_entered(text))
    if not (umbrellas := umbrellas_among(files)):
        return None
    options = [each for each in options if each[0] not in _OF_DEPENDENCIES]
    if any(is_our_header(path) for path in (*files, *(each[1] for each in options if each[0] in _FOLDERS))):
        options = _for_a_quick_build(options)
    shared = [each for each in options if each not in sources and each[0] not in (*_OF_THIS_FILE, *_FROM_DRIVER)]
    header = _precompiled(cc1plus, umbrellas, [each for each in shared if not _IDLE.match(each[0])], files, text)
    return _run(cc1plus, [("-include", str(header)), *options]) if header else None


def _real(files: set[str]) -> set[str]:
    return {os.path.realpath(each) for each in files if os.path.isfile(each)}


def _has_twin(header: str, files: set[str]) -> bool:
    """Of two headers with the same text and `#pragma once`, g++ reads whichever it meets first."""
    return any(filecmp.cmp(header, each) for each in files)


def _for_a_quick_build(options: list[_Option]) -> list[_Option]:
    """A binding or a tiling function runs for microseconds beside a simulated kernel, and takes seconds to optimise.

    Some optimisation stays, because code may count on it to drop a call or a constant that has no definition.
    A build for debugging stays as it is.
    """
    levels = [each[0] for each in options if each[0].startswith("-O")]
    if not levels or not _OPTIMISES.fullmatch(levels[-1]) or levels[-1] == "-Ofast":
        return options
    return [*(each for each in options if not each[0].startswith(("-O", "-g"))), ("-O1",), ("-g1",)]


def _precompiled(cc1plus: str, umbrellas: list[str], options: list[_Option], files: set[str], text: str) -> Path | None:
    """The header to include first. None if the unit would see the library otherwise than it does."""
    driver, source = os.environ.get("COLLECT_GCC", "g++"), including(umbrellas)

    def write(folder: Path) -> None:
        (folder / "umbrellas.h").write_bytes(source)
        (folder / "unit.h").write_bytes(b'#include "umbrellas.h"\n')

    first = cache.obtain("umbrellas", cache.digest(source), write) / "unit.h"
    listed = verbatim(_run(driver, options, "-w", "-E", "-fdirectives-only", "-xc++", first).stdout)
    library = {each for each in _real(files_entered(listed)) if not each.startswith(os.path.realpath(first.parent))}
    words, version = words_in(library)
    if not all(_has_twin(each, files) for each in library - files) or not words.isdisjoint(
        macros_met_by(library, text)
    ):
        return None
    options = [each for each in options if each[0] not in _MACROS or re.split("[=(]", each[1])[0] in words]

    def fill(folder: Path) -> None:
        write(folder)
        _run(driver, options, "-w", "-xc++-header", first, "-o", folder / "unit.h.gch")

    key = cache.digest(
        cc1plus, stamp_of(cc1plus), source, version, [each for each in options if each[0] not in _FOLDERS]
    )
    return cache.obtain("precompiled", key, fill) / "unit.h"
