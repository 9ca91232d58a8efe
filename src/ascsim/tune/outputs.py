"""The outputs of a run, as native/observers/work.cpp saves them. They stay on disk, and are read a chunk at a time."""

import hashlib
import json
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from enum import IntEnum
from pathlib import Path
from typing import NamedTuple

CHUNK_BYTES = 1 << 20


class Held(IntEnum):
    """What a byte holds. The type of a scalar store is not known, only its width."""

    NOTHING = 0
    FROM_HOST = 1
    EXACT = 2
    HALF = 3
    BFLOAT = 4
    FLOAT = 5
    DOUBLE = 6
    INTEGER_4 = 7
    INTEGER_8 = 8
    SCALAR_4 = 9
    SCALAR_8 = 10
    MAYBE_HALF = 11
    MAYBE_BFLOAT = 12


class Piece(NamedTuple):
    """One copy to the host, or what was left in an allocation. A Held for each byte follows the bytes."""

    file: Path
    at: int
    size: int
    blocks: int  # Of the launch that wrote it.


Output = Sequence[Piece]


@dataclass
class Outputs:
    """Each by its allocation, in the order of their making."""

    seen: list[Output] = field(default_factory=list)  # Copied back, or in memory that the host can read.
    left: list[Output] = field(default_factory=list)  # Written, and then read by nobody.
    scratch: list[Output] = field(default_factory=list)  # Read again by kernels.

    def digest(self) -> str:
        hasher = hashlib.sha256()
        for output in (*self.seen, *self.left, *self.scratch):
            for values, held in chunks(output):
                hasher.update(values + held)
        return hasher.hexdigest()


def read_outputs(record: Path, destination: Path) -> Outputs:
    """Moves their files out of the record. Raises OSError if the run could not write them."""
    outputs = Outputs()
    roles = {"returned": outputs.seen, "mapped": outputs.seen, "left": outputs.left, "scratch": outputs.scratch}
    for path in sorted(record.glob("*.jsonl"), key=lambda path: (len(path.name), path.name)):
        found: dict[tuple[int, str], list[Piece]] = {}
        with path.open("rb") as file:
            for each in (json.loads(line) for line in file if line.startswith(b'{"type":"output"') and b"}" in line):
                if each["at"] < 0:
                    raise OSError(f"there is no room for its outputs in {record}")
                piece = Piece(destination / each["file"], each["at"], each["bytes"], each["blocks"])
                found.setdefault((each["allocation"], each["role"]), []).append(piece)
        for (_, role), pieces in sorted(found.items()):
            roles[role].append(pieces)
    for path in record.glob("*.values"):
        path.rename(destination / path.name)
    return outputs


def size_of(output: Output) -> int:
    return sum(piece.size for piece in output)


def chunks(output: Output) -> Iterator[tuple[bytes, bytes]]:
    """The values and what they hold, with the pieces joined. Only the last is short."""
    values, held = bytearray(), bytearray()
    for piece in output:
        with piece.file.open("rb") as file:
            done = 0
            while count := min(piece.size - done, CHUNK_BYTES - len(values)):
                for part, start in ((values, piece.at), (held, piece.at + piece.size)):
                    file.seek(start + done)
                    part.extend(file.read(count))
                done += count
                if len(values) == CHUNK_BYTES:
                    yield bytes(values), bytes(held)
                    values, held = bytearray(), bytearray()
    if values:
        yield bytes(values), bytes(held)
