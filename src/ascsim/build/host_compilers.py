"""Learns whether a project's own g++ or Clang stopped at real API that ascsim lacks.

Both are watched through variables, so it does not matter by which path a build starts them, and they see no header
that is not really there.
"""

import os
import re
import sys
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from ascsim.source.errors import Complaint, UnsupportedError

# CMake and Autoconf ask whether things compile, and take no for an answer.
PROBE = re.compile(r"/CMakeFiles/(?:CMakeTmp|CMakeScratch|[\d.]+/CompilerId)|\bconftest\.c")

_GCC_PROGRAMS = str(Path(__file__).with_name("gcc"))
_CLANG_LOG = "clang.log"


def watched(variables: Mapping[str, str], record: Path) -> dict[str, str]:
    """The environment in which compilers leave their errors in the record's folder, and g++ has precompiled headers."""
    programs = os.pathsep.join(filter(None, [variables.get("COMPILER_PATH"), _GCC_PROGRAMS]))
    log = {"CC_LOG_DIAGNOSTICS": "1", "CC_LOG_DIAGNOSTICS_FILE": str(record / _CLANG_LOG)}
    return {**variables, "COMPILER_PATH": programs, "ASCSIM_GCC_PYTHON": sys.executable, **log}


def unwatched(variables: Mapping[str, str]) -> dict[str, str]:
    """The environment for ascsim's own compiles, whose errors it reads itself."""
    kept = {name: value for name, value in variables.items() if not name.startswith("CC_LOG_DIAGNOSTICS")}
    programs = [each for each in kept.pop("COMPILER_PATH", "").split(os.pathsep) if each not in ("", _GCC_PROGRAMS)]
    return kept | ({"COMPILER_PATH": os.pathsep.join(programs)} if programs else {})


def lacked_api(record: Path) -> list[UnsupportedError]:
    """What the first error of each failed compile asked for, if that is real and ascsim lacks it."""
    complaints = [*_of_gcc(record), *_of_clang(record)]
    if not complaints:
        return []
    from ascsim.build.failures import lacked_on_host

    names = {each: lacked_on_host(each) for each in complaints if not PROBE.search(each.file)}
    return [
        UnsupportedError(name, each.file if os.path.isabs(each.file) else "", each.line)
        for each, name in names.items()
        if name
    ]


def _of_gcc(record: Path) -> Iterator[Complaint]:
    for path in sorted(record.glob("*.gcc")):
        from ascsim.build.failures import compile_complaints

        folder, _, text = os.fsdecode(path.read_bytes()).partition("\n")
        for first in compile_complaints(text)[:1]:
            if not PROBE.search(folder):
                yield replace(first, file=os.path.join(folder, first.file))


def _of_clang(record: Path) -> Iterator[Complaint]:
    """Each compile appends one dictionary of a property list, which does not say in which folder it ran."""
    log = record / _CLANG_LOG
    if not log.exists():
        return
    import plistlib
    from xml.parsers.expat import ExpatError

    from ascsim.build.failures import compile_complaints

    for entry in log.read_bytes().split(b"\n</dict>\n")[:-1]:
        # A message may quote source that is not UTF-8.
        with suppress(ExpatError, ValueError):
            said = plistlib.loads(b"<plist>" + entry + b"</dict></plist>")["diagnostics"]
            errors = [each for each in said if each["level"].endswith("error") and "line" in each]
            for each in errors[:1]:
                yield from compile_complaints(f"{each['filename']}:{each['line']}: error: {each['message']}")
