"""A baseline: the findings that a project already has, so that only new ones fail it.

An entry holds no line number. It names its line by the text, and tells equal lines apart by those around them.
"""

import fcntl
import filecmp
import json
import os
import re
import zlib
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Literal

import msgspec
from msgspec.structs import replace

from ascsim.diagnose import destination
from ascsim.diagnose.model import Finding
from ascsim.diagnose.output import OutputError, is_stream, replace_file
from ascsim.diagnose.sources import source_line, source_lines

SCHEMA = 1
LARGEST_BYTES = 256 << 20
_NEIGHBOURS = 4
_ELSEWHERE = "<elsewhere>/"
_COMMENT = re.compile(r"//.*|/\*.*?\*/")


class BaselineError(OutputError):
    """A baseline is missing, damaged or too new. The message says which."""


class Entry(msgspec.Struct, frozen=True, order=True):
    """A known finding. In a stored one, `file` counts from the baseline's folder."""

    file: str
    rule: str
    severity: Literal["error", "warning"]
    code: str  # Its line, or nothing if the source could not be read.
    occurrence: int  # How many equal lines come before it.
    around: str  # A short digest of each line near it.
    related: tuple[str, ...]  # The other lines that it involves.
    message: str  # In English, for readers. Only an entry without code is matched by it.


class _Header(msgspec.Struct):
    schema: int


class _Stored(_Header):
    baseline: list[Entry]


def _code(line: str | None) -> str:
    return " ".join(_COMMENT.sub(" ", line or "").split())


def _bare(code: str) -> str:
    return code.replace(" ", "")


class _Source:
    """A file's lines of code, whatever their spacing and comments."""

    def __init__(self, file: str) -> None:
        self._lines = {at: bare for at, line in enumerate(source_lines(file), 1) if (bare := _bare(_code(line)))}
        self._numbers = list(self._lines)

    def equal_to(self, code: str) -> list[int]:
        bare = _bare(code)
        return [number for number, line in self._lines.items() if line == bare]

    def _neighbours(self, number: int) -> Iterator[tuple[str, int]]:
        """The digest of each line near it, with the side that it is on, and its distance."""
        at = self._numbers.index(number)
        for step in range(-_NEIGHBOURS, _NEIGHBOURS + 1):
            if step and 0 <= at + step < len(self._numbers):
                digest = zlib.crc32(self._lines[self._numbers[at + step]].encode())
                yield f"{'+' if step > 0 else '-'}{digest & 0xFFFF:04x}", abs(step)

    def line_of(self, entry: Entry) -> int | None:
        """Where the entry's line is now."""
        known = set(entry.around.split())

        def likeness(number: int) -> float:
            return sum(1 / distance for digest, distance in self._neighbours(number) if digest in known)

        ranked = (
            (-likeness(number), abs(occurrence - entry.occurrence), number)
            for occurrence, number in enumerate(self.equal_to(entry.code))
        )
        return min(ranked, default=(0, 0, None))[2]

    def anchored(self, entry: Entry, number: int) -> Entry:
        around = " ".join(digest for digest, _ in self._neighbours(number))
        return replace(entry, occurrence=self.equal_to(entry.code).index(number), around=around)


def entry_of(finding: Finding) -> Entry:
    """Its file is absolute. The source is read now, since a copy of it may not last."""
    place = finding.location
    related = sorted({_bare(_code(source_line(each.location))) for each in finding.related} - {""})
    code = _code(source_line(place))
    message = finding.english or finding.message
    entry = Entry(os.path.realpath(place.file), finding.rule, finding.severity, code, 0, "", (*related,), message)
    return _Source(place.file).anchored(entry, place.line) if code else entry


class Baseline:
    def __init__(self, path: Path, entries: Iterable[Entry]) -> None:
        self._folder = os.path.dirname(os.path.realpath(path))
        self._entries: dict[tuple[str, str], list[Entry]] = defaultdict(list)
        for entry in entries:
            self._entries[entry.rule, os.path.basename(entry.file)].append(entry)

    def holds(self, finding: Finding) -> bool:
        seen, place = entry_of(finding), finding.location
        for entry in self._entries[finding.rule, os.path.basename(seen.file)]:
            # A warning that has become an error is new.
            if entry.severity not in ("error", seen.severity) or not self._is_of(entry, place.file):
                continue
            if not entry.code and entry.message == seen.message:
                return True
            if entry.code and entry.related == seen.related and _Source(place.file).line_of(entry) == place.line:
                return True
        return False

    def _is_of(self, entry: Entry, file: str) -> bool:
        """Builds compile copies of their sources, and files move."""
        recorded = os.path.join(self._folder, entry.file)
        return not os.path.isfile(recorded) or (os.path.isfile(file) and filecmp.cmp(recorded, file, shallow=False))


def load(path: Path) -> Baseline:
    """Raises BaselineError."""
    return Baseline(path, _read(path))


def _read(path: Path) -> list[Entry]:
    if not path.is_file():
        raise BaselineError(f"there is no baseline {path}; add --update-baseline to make it")
    try:
        if path.stat().st_size > LARGEST_BYTES:
            raise BaselineError(f"{path} is larger than the {LARGEST_BYTES >> 20} MiB that a baseline may be")
        document = json.loads(path.read_bytes())
        if (version := msgspec.convert(document, _Header).schema) > SCHEMA:
            raise BaselineError(
                f"{path} has format version {version}, and this ascsim reads up to {SCHEMA}; install a newer ascsim"
            )
        return msgspec.convert(document, _Stored).baseline
    except BaselineError:
        raise
    except OSError as error:
        raise BaselineError(f"cannot read {path}: {error.strerror}") from None
    except (msgspec.MsgspecError, ValueError, RecursionError) as error:
        raise BaselineError(f"{path} is damaged, or is no baseline ({error})") from None


def check(path: Path, others: Iterable[Path], *, updates: bool) -> None:
    """Call it before any work. `others` are the command's inputs and outputs. Raises OutputError."""
    if updates:
        if is_stream(path):
            raise BaselineError(f"the baseline {path} is not a plain file")
        destination.check(path, destination.BASELINE, others)
    if not updates or _has_content(path):
        _read(path)


def _has_content(path: Path) -> bool:
    return path.exists() and path.stat().st_size > 0


def update(path: Path, seen: Sequence[Entry]) -> str:
    """Adds the entries, drops those whose line is gone, and says so in a sentence. Raises OSError.

    One command sees only a part of a project, so an entry that it has not met stays.
    """
    folder = Path(os.path.realpath(path)).parent
    folder.mkdir(parents=True, exist_ok=True)
    # Tests that run side by side add to one file.
    lock = os.open(folder, os.O_RDONLY)
    try:
        fcntl.flock(lock, fcntl.LOCK_EX)
        stored = _read(path) if _has_content(path) else []
        kept = {_identity(each): each for entry in stored if (each := _refreshed(entry, folder))}
        top = next((each for each in (folder, *folder.parents) if (each / ".git").exists()), folder)
        portable = (replace(entry, file=_portable(entry.file, folder, top)) for entry in seen)
        entries = sorted(({_identity(entry): entry for entry in portable} | kept).values())
        text = json.dumps(msgspec.to_builtins(_Stored(SCHEMA, entries)), indent=1, ensure_ascii=False)
        replace_file(path, f"{text}\n".encode(errors="backslashreplace"))
    finally:
        os.close(lock)
    return (
        f"the baseline {path} holds {len(entries)}: {len(entries) - len(kept)} added, {len(stored) - len(kept)} dropped"
    )


def _identity(entry: Entry) -> Entry:
    return replace(entry, code=_bare(entry.code), message="") if entry.code else entry


def _refreshed(entry: Entry, folder: Path) -> Entry | None:
    """A file that is not there may be one that a build makes."""
    if not (entry.code and os.path.isfile(folder / entry.file)):
        return entry
    source = _Source(str(folder / entry.file))
    number = source.line_of(entry)
    return source.anchored(entry, number) if number else None


def _portable(file: str, folder: Path, top: Path) -> str:
    """Of a file outside the project, only the name is the same on another machine."""
    real = Path(os.path.realpath(file))
    return os.path.relpath(real, folder) if real.is_relative_to(top) else _ELSEWHERE + real.name
