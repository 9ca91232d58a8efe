"""What `ascend-profiler` has recorded. It holds no sentence, so it can be reported in any language."""

import json
from pathlib import Path
from typing import Any, Literal

import msgspec

from ascsim.diagnose.model import Finding
from ascsim.diagnose.output import write_json
from ascsim.diagnose.record import RecordError, read_record
from ascsim.diagnose.sources import Names, readable
from ascsim.source.errors import BuildError

PREFIX = "MEMORY_"
RECORDS = "records"  # The programs' own files, until the profiler is stopped.
_FILE = "memory.json"


class Fault(msgspec.Struct):
    """An error in a kernel. `buffer` is the name of the buffer, queue or pool that it is about, if that is known."""

    rule: str
    kernel: str
    call: str
    place: str
    buffer: str | None


class Recording(msgspec.Struct):
    schema: Literal[1]
    maps: list[dict[str, Any]]  # As in the JSON of `ascsim run --memory`.
    faults: list[Fault]

    @property
    def kernels(self) -> list[str]:
        return list(dict.fromkeys([*(each["kernel"] for each in self.maps), *(each.kernel for each in self.faults)]))


def gather(records: Path) -> Recording:
    """Raises BuildError."""
    try:
        result = read_record(records, Names())
    except RecordError as error:
        raise BuildError(str(error)) from None
    return Recording(1, result.memory, [*map(_fault, result.findings)])


def _fault(finding: Finding) -> Fault:
    buffer = next((each.word for each in finding.related if each.role == "declared" and each.word), None)
    return Fault(finding.rule, finding.kernel or "", finding.word, readable(str(finding.location)), buffer)


def save(recording: Recording, folder: Path) -> None:
    write_json(folder / _FILE, msgspec.to_builtins(recording))


def latest(given: Path) -> Path:
    """The folder of one recording: this one, or the newest in it. Raises BuildError."""
    found = [
        each for each in (given, *given.glob(f"{PREFIX}*")) if (each / _FILE).is_file() or (each / RECORDS).is_dir()
    ]
    found = [each for each in found if each.absolute().name.startswith(PREFIX)]
    if not found:
        raise BuildError(f"{given} holds no recording; make one with `ascend-profiler --start --output DIR`")
    return max(found, key=lambda each: each.stat().st_mtime_ns)


def load(folder: Path) -> Recording:
    """One that is still under way is read as far as it has come. Raises BuildError."""
    if not (folder / _FILE).exists():
        return gather(folder / RECORDS)
    try:
        return msgspec.convert(json.loads((folder / _FILE).read_bytes()), Recording)
    except (ValueError, RecursionError) as error:
        raise BuildError(f"{folder / _FILE} is damaged: {error}") from None
