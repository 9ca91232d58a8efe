"""Reads users' source lines, however they were saved."""

from __future__ import annotations

import os
from collections.abc import Iterable
from functools import lru_cache
from pathlib import Path

from ascsim.diagnose.model import Location
from ascsim.source.text import decode


@lru_cache(maxsize=64)
def _lines(path: str, _modified: int) -> list[str]:
    return [decode(line) for line in Path(path).read_bytes().splitlines()]


def readable(name: str) -> str:
    """A name from a path or a record, in which bytes that are not UTF-8 were kept as they were."""
    return name if name.isascii() else decode(name.encode("utf-8", "surrogateescape"))


def source_lines(file: str) -> list[str]:
    """A file's lines, or none if it can no longer be read."""
    try:
        return _lines(file, os.stat(file).st_mtime_ns) if os.path.isfile(file) else []
    except OSError:
        return []


def source_line(location: Location) -> str | None:
    lines = source_lines(location.file)
    return lines[location.line - 1] if 0 < location.line <= len(lines) else None


class Names:
    """Spells a file as the user did on the command line, else from the current folder if it is under it."""

    def __init__(self, given: Iterable[Path] = ()) -> None:
        self._given = {os.path.realpath(path): str(path) for path in given}

    def location(self, file: str, line: int) -> Location:
        real = os.path.realpath(file)
        if real in self._given:
            return Location(self._given[real], line)
        relative = os.path.relpath(real)
        return Location(real if relative.startswith(os.pardir + os.sep) else relative, line)
