"""Reads users' source lines, however they were saved."""

import os
import re
from collections.abc import Iterable
from functools import lru_cache
from pathlib import Path

from ascsim.diagnose.model import Location

_NAME = r"[A-Za-z_]\w*"
_EXPRESSION = rf"{_NAME}(?:(?:\.|->){_NAME}|\[[^\]]*\])*"
# How a line names the buffer that it sets up or declares, most telling first.
_BUFFER_NAMES = (
    rf"\bInitBuf(?:fer|Pool)\s*(?:<[^;]*?>)?\s*\(\s*[*&]?({_EXPRESSION})",
    rf"\b__(?:ubuf|cbuf|ca|cb|cc)__\b[^;\[]*?({_NAME})\s*\[",
    rf"\b(?:TBuf|TQue|TQueBind|TBufPool|TSCM|LocalTensor|GlobalTensor)\s*(?:<[^;=]*?>)?\s+({_NAME})\s*(?:\[[^\]]*\]\s*)*[;({{=]",
    rf"\baclrtMalloc\w*\s*\([^,]*?&\s*\(?({_EXPRESSION})",
    rf"({_EXPRESSION})\s*=[^=;][^;]*?(?:Alloc|LocalTensor|Malloc)",
)


@lru_cache(maxsize=64)
def _lines(path: str, _modified: int) -> list[str]:
    data = Path(path).read_bytes().removeprefix(b"\xef\xbb\xbf")
    return [_decode(line) for line in data.splitlines()]


def _decode(line: bytes) -> str:
    try:
        return line.decode("utf-8")
    except UnicodeDecodeError:
        return line.decode("gb18030", errors="replace")


def source_line(location: Location) -> str | None:
    """The text of a line, if it can still be read."""
    try:
        lines = _lines(location.file, os.stat(location.file).st_mtime_ns) if os.path.isfile(location.file) else []
    except OSError:
        return None
    return lines[location.line - 1] if 0 < location.line <= len(lines) else None


def statement_at(location: Location) -> str:
    """A line's code with the few lines that complete its statement, without comments."""
    text = ""
    for line in range(location.line, location.line + 4):
        text += (source_line(Location(location.file, line)) or "").partition("//")[0] + " "
        if ";" in text:
            break
    return text


def buffer_name(location: Location) -> str | None:
    """The variable that this line sets up, allocates or declares, if it names exactly one."""
    text = statement_at(location)
    for pattern in _BUFFER_NAMES:
        if names := set(re.findall(pattern, text)):
            return str(names.pop()).removeprefix("this->") if len(names) == 1 else None
    return None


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
