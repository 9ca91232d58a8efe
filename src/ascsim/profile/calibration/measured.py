"""Reads the launches that the vendor's profiler has timed."""

import csv
import io
import math
import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from ascsim.source.text import decode

LARGEST_FILE_BYTES = 1 << 30
_OF_ONE_OPERATOR, _OF_A_PROGRAM = "OpBasicInfo*.csv", "op_summary*.csv"
_NAME, _TIME, _BLOCKS = "Op Name", "Task Duration(us)", "Block Dim"


class MeasurementError(Exception):
    pass


@dataclass(frozen=True)
class Measured:
    """`names` are what the profiler calls the kernel. `msprof op` empties L2 first, and plain `msprof` does not."""

    names: tuple[str, ...]
    blocks: int
    time_us: float
    megahertz: float | None
    is_warm: bool

    def is_of(self, kernel: str) -> bool:
        """The profiler mangles a name, or adds a tiling key to it, and spells an operator's in another case."""
        return any(_letters(kernel.partition("<")[0].rpartition("::")[2]) in _letters(name) for name in self.names)


def _letters(name: str) -> str:
    return name.replace("_", "").lower()


def read_measured(path: Path) -> list[Measured]:
    """From one CSV file, or from all under a folder, in the order of their launches."""
    files = sorted([*path.rglob(_OF_ONE_OPERATOR), *path.rglob(_OF_A_PROGRAM)], key=_numbered) or [path]
    if files[0].is_dir():
        raise MeasurementError(f"{path} has no {_OF_ONE_OPERATOR} and no {_OF_A_PROGRAM}, which msprof writes")
    found: list[Measured] = []
    for file in files:
        try:
            if file.stat().st_size > LARGEST_FILE_BYTES:
                raise MeasurementError(f"{file} is larger than {LARGEST_FILE_BYTES >> 30} GiB")
            found += _rows(file, decode(file.read_bytes()))
        except OSError as error:
            raise MeasurementError(f"cannot read {file}: {error.strerror}") from error
        except csv.Error as error:
            raise MeasurementError(f"{file} is not a CSV file: {error}") from error
    if not found:
        raise MeasurementError(f"{path} has no launch on an AI Core")
    return found


def _numbered(file: Path) -> list[str]:
    """So that launch 10 comes after launch 9."""
    return [part.zfill(20) if part.isdigit() else part for part in re.split(r"(\d+)", str(file))]


def _rows(file: Path, text: str) -> Iterator[Measured]:
    reader = csv.DictReader(io.StringIO(text, newline=""), restval="")
    # Later versions of the profiler say "Block Num".
    reader.fieldnames = [name.strip().replace("Block Num", _BLOCKS) for name in reader.fieldnames or ()]
    if lacking := [name for name in (_NAME, _TIME, _BLOCKS) if name not in reader.fieldnames]:
        raise MeasurementError(f"{file} has no column `{lacking[0]}`, so it is not one of msprof's lists of launches")
    for row in reader:
        if row.get("Task Type", "").strip() in ("AI_CPU", "DVPP", "HCCL", "COMMUNICATION", "DSA_SQE"):
            continue
        place = f"{file}:{reader.line_num}"
        clock = row.get("Current Freq", "").strip()
        yield Measured(
            names=(row[_NAME], row.get("OP Type", "")),
            blocks=round(_positive(row[_BLOCKS], _BLOCKS, place)),
            time_us=_positive(row[_TIME], _TIME, place),
            megahertz=float(clock) if clock.isdecimal() and int(clock) else None,
            is_warm="Task Type" in row,
        )


def _positive(text: str, column: str, place: str) -> float:
    try:
        number = float(text)
    except ValueError:
        number = math.nan
    if not 0 < number < math.inf:
        raise MeasurementError(f"{place}: `{column}` is {text.strip()[:40]!r}, and not a number above 0")
    return number
