"""The one rule for every output: ascsim replaces only a file of the kind that it is about to write there.

A kind is known by how its files start, so those of earlier releases count. An empty file or a device may be written.
"""

import mmap
import os
import re
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from ascsim.diagnose.output import OutputError, is_stream
from ascsim.source.text import without_bom

_OPENING_BYTES = 1 << 16


class Kind(NamedTuple):
    """`opening` is a pattern for the start of such a file, and `mark` one for something anywhere in it."""

    name: str
    opening: str
    mark: str = ""


def _json(*openings: str) -> str:
    return rf'\{{\s+"schema": \d+,\s+(?:{"|".join(openings)})'


# What --json writes: a result, a search of `tune`, or a tiling.
RESULT = Kind(
    "a JSON result",
    _json(
        r'"status": "[a-z-]+",\s+"message": .*,\s+"exit_code":',
        r'"chip": "[\w-]+",(?s:.*)"ended": (?s:.*)"baseline":',
        r'"ok": \w+,(?s:.*)"largest_tile":',
    ),
)
SARIF = Kind("a SARIF log", r'\{\s+"\$schema": ".*sarif.*",(?s:.{,200})"driver": \{\s+"name": "ascsim"')
JUNIT = Kind("a JUnit report", r'<\?xml .*\?>\s+<testsuites>\s+<testsuite name="ascsim" ')
PROGRAM = Kind("a program or library", r"\x7fELF(?s:.{12})[\x02\x03]", r"ascsim_python\x00|/ascsim/_native/lib[:\x00]")
PROFILE = Kind("a profile", r'\{\s*"schema": ?\d+,\s*"chip": ?"[\w-]+",\s*"machine":')
REPORT = Kind(
    "a report",
    "|".join(
        [
            r"(?:Profile|Tile analysis|DMA profile) of .* on .*: .* predicted\r?\n",
            r"(?:性能分析|Tile 分析|DMA 分析)：.*，预测耗时 .*\r?\n",
            r"基线：.* 预测 .*\s+当前：",
            r"Baseline: .* predicted\s+Current: ",
            r"<!DOCTYPE html>(?s:.{,999})<title>.*(?:: predicted profile|：性能预测)</title>",
            _json(r'"chip": "[\w-]+",\s+"times": "predicted"'),
            r'\{"displayTimeUnit":"ns","otherData":\{"times":"predicted"',
        ]
    ),
)
BASELINE = Kind("a baseline", r'\{\s*"schema": ?\d+,\s*"baseline": ?\[')
CARD = Kind("a calibrated chip", _json(r'"calibrated_chip":'))
MODEL = Kind("a model", r"ascsim single-operator model \d")
LISTING = Kind("a listing", r"; Written by ascsim's msopdump\.")
AUDIT = Kind("an audit", _json(r'"repository": .*,\s+"path": .*,\s+"operator":'))
AUDIT_REPORT = Kind("an audit's report", r"# (?:Documentation audit of .*|.* 文档审计报告\r?)\n(?s:.*)\n\| --- \|")
AUDIT_TASKS = Kind("an audit's list of tasks", r"# (?:To do for .*|.* 待办事项)\s+## (?:Tasks|任务)\r?\n")
AUDIT_SOURCE = Kind("an audit's source", r"(?:#|//) Written by ascsim audit-docs\.")
# A compiler's output may be anyone's.
COMPILED = Kind("compiled code", r"\x7fELF|!<arch>\n")


def check(path: Path, kind: Kind, others: Iterable[Path] = ()) -> None:
    """Call it before any work. `others` are the command's inputs and its other outputs. Raises OutputError."""
    if os.path.isdir(path):
        raise OutputError(f"the output {path} is a folder")
    if is_stream(path):
        return
    check_apart(path, others)
    try:
        is_foreign = path.stat().st_size > 0 and not holds(path, kind)
    except FileNotFoundError:
        return
    except OSError as error:
        raise OutputError(f"cannot write {path}: {error.strerror}") from None
    if is_foreign:
        raise OutputError(
            f"the output {path} would overwrite a file that is not {kind.name} from ascsim; "
            "choose another name, or remove the file"
        )


def check_apart(path: Path, others: Iterable[Path | str]) -> None:
    """Raises OutputError if it is one of the others, by any name."""
    if not is_stream(path) and os.path.realpath(path) in map(os.path.realpath, others):
        raise OutputError(f"the output {path} would overwrite an input or another output")


def claim(path: Path, kind: Kind, others: Iterable[Path] = ()) -> None:
    """Checks, and removes the earlier file, which would pass for the new one if the command failed or was killed."""
    check(path, kind, others)
    withdraw(path, kind)


def withdraw(path: Path, kind: Kind) -> None:
    """Removes the file if it is of that kind. A link to it stays. Raises OutputError."""
    try:
        if holds(path, kind):
            Path(os.path.realpath(path)).unlink(missing_ok=True)
    except OSError as error:
        raise OutputError(f"cannot write {path}: {error.strerror}") from None


def holds(path: Path, kind: Kind) -> bool:
    """Whether there is a file of that kind. Raises OSError if there is one that cannot be read."""
    if is_stream(path) or not os.path.isfile(path):
        return False
    with path.open("rb") as file:
        if not re.match(kind.opening.encode(), without_bom(file.read(_OPENING_BYTES))):
            return False
        with mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as whole:
            return re.search(kind.mark.encode(), whole) is not None
