"""The results file: a JSON line for each job, appended as the job ends."""

import fcntl
import json
import os
from collections.abc import Callable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any, BinaryIO, Self

import msgspec

from ascsim.batch.job import BatchError, Line
from ascsim.diagnose.baseline import Entry
from ascsim.diagnose.model import SCHEMA, Status
from ascsim.reuse.evidence import Evidence
from ascsim.source.text import without_bom

LONGEST_LINE_BYTES = 256 << 20
_START = b'{"schema"'


class _Place(msgspec.Struct):
    file: str
    line: int


class _Finding(msgspec.Struct):
    rule: str
    severity: str
    message: str
    location: _Place


class _Complaint(msgspec.Struct):
    message: str
    location: _Place | None


class Verdict(msgspec.Struct):
    """What a summary needs of a line."""

    job: str
    fingerprint: str
    source: str
    status: Status
    message: str | None
    findings: list[_Finding]
    compile_errors: list[_Complaint]
    unsupported: list[str]
    chip: str | None = None
    name: str | None = None
    seconds: float = 0
    time_us: float | None = None
    stdout: str = ""
    stderr: str = ""
    suppressed: int = 0
    suppressed_findings: list[_Finding] = []
    known_findings: list[_Finding] = []
    baseline_entries: list[Entry] = []
    inputs: Evidence | str = "an earlier ascsim has judged it"  # Text says why they are not known.

    @property
    def is_wrong(self) -> bool:
        return self.status not in (Status.OK, Status.UNSUPPORTED)


def verdict_of(line: Line) -> Verdict:
    # msgspec's own JSON has no room for a file name that is not UTF-8.
    return msgspec.convert(line, Verdict)


class Results:
    """While it is open, no other batch can write the file. A pipe or a device is only written."""

    def __init__(self, path: Path) -> None:
        self._path = Path("/dev/stdout" if str(path) == "-" else path)
        self.is_file = str(path) != "-" and (path.is_file() or not path.exists())
        self.damaged = 0
        if self.is_file:
            self._path = Path(os.path.realpath(path))
            self._path.parent.mkdir(parents=True, exist_ok=True)
        self._file = self._open(self._path) if str(path) != "-" else open(1, "ab", buffering=0, closefd=False)  # noqa: SIM115

    def _open(self, path: Path) -> BinaryIO:
        file = path.open("ab", buffering=0)
        if self.is_file:
            try:
                fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
                if not os.path.samestat(path.stat(), os.fstat(file.fileno())):
                    raise BlockingIOError
            except BlockingIOError:
                file.close()
                raise BatchError(f"another batch is writing {self._path}") from None
        return file

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._file.close()

    def _stored(self) -> Iterator[tuple[bytes, Verdict | None]]:
        """Each line, with None for one that a kill or a full disk has cut short."""
        with self._path.open("rb") as file:
            for number, text in enumerate(iter(lambda: file.readline(LONGEST_LINE_BYTES), b""), 1):
                # A crash of the machine can leave zeros where the last lines were.
                if text := without_bom(text).strip(b" \t\r\n\0"):
                    yield text + b"\n", self._read(text, f"{self._path}:{number}")

    def _read(self, text: bytes, place: str) -> Verdict | None:
        refusal = BatchError(f"{place} is no result of a batch, so the file is left alone; choose another --output")
        try:
            line: Any = json.loads(text)
        except (ValueError, RecursionError):
            if text.startswith(_START) or _START.startswith(text):
                return None
            raise refusal from None
        if isinstance(line, dict) and isinstance(line.get("schema"), int) and line["schema"] > SCHEMA:
            raise BatchError(
                f"{place} has format version {line['schema']}, and this ascsim reads up to {SCHEMA}; "
                "install a newer ascsim"
            )
        try:
            return verdict_of(line)
        except (msgspec.MsgspecError, ValueError):
            raise refusal from None

    def keep_only(self, keeps: Callable[[Verdict], bool]) -> None:
        """Asks once about each stored result, in order. The file is replaced whole, and only if something goes."""
        if not self.is_file:
            return
        kept, size = bytearray(), 0
        for text, verdict in self._stored():
            self.damaged += verdict is None
            kept.append(verdict is not None and keeps(verdict))
            size += len(text) * kept[-1]
        if size == self._path.stat().st_size:
            return
        draft = self._path.with_name(f".{self._path.name[:200]}.tmp")
        draft.unlink(missing_ok=True)
        file = self._open(draft)
        try:
            for (text, _), is_kept in zip(self._stored(), kept, strict=True):
                _write(file, text * is_kept)
            os.fchmod(file.fileno(), self._path.stat().st_mode)
            os.fsync(file.fileno())
            draft.replace(self._path)
            file, self._file = self._file, file
        finally:
            file.close()
            draft.unlink(missing_ok=True)

    def append(self, line: Line) -> None:
        """Whole or not at all."""
        end = os.fstat(self._file.fileno()).st_size
        try:
            _write(self._file, json.dumps({"schema": SCHEMA} | line).encode() + b"\n")
        except OSError as error:
            if self.is_file:
                with suppress(OSError):
                    self._file.truncate(end)
            raise BatchError(f"cannot write {self._path}: {error.strerror}") from None


def _write(file: BinaryIO, data: bytes) -> None:
    while data:
        data = data[file.write(data) :]
