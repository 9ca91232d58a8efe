"""How a compiler, or another `ascsim`, hands its result to the `ascsim` above it: a file beside the record."""

import json
import os
import time
from contextlib import suppress
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any

from ascsim.diagnose.model import CompileError, Finding, Location, Operand, Related, Result, Step, Unsupported
from ascsim.diagnose.sources import Names

_KINDS: dict[str, type] = {
    "findings": Finding,
    "suppressed": Finding,
    "related": Related,
    "trace": Step,
    "operands": Operand,
    "compile_errors": CompileError,
    "unsupported": Unsupported,
}


def hand_over(result: Result) -> None:
    """Does nothing unless someone has asked for a record."""
    if folder := os.environ.get("ASCSIM_RECORD_DIR"):
        with suppress(OSError):
            document = {"folder": os.getcwd(), **asdict(replace(result, timings=[]))}
            Path(folder, f"{time.time_ns()}-{os.getpid()}.result").write_text(json.dumps(document), "ascii")


def take_over(result: Result, folder: Path, names: Names) -> None:
    """Adds all that was handed over, with each thing once. How each program exited is left to the command."""
    built = _handed_over(folder, names)
    result.findings[:0] = built.findings
    result.unsupported[:0] = built.unsupported
    result.launches += built.launches
    result.build_error, result.compile_errors = built.build_error, built.compile_errors
    result.suppressed += built.suppressed


def _handed_over(folder: Path, names: Names) -> Result:
    result = Result()
    for path in sorted(folder.glob("*.result")):
        # The writer may have been killed.
        with suppress(ValueError):
            _add(result, json.loads(path.read_bytes()), names)
    return result


def _add(result: Result, document: dict[str, Any], names: Names) -> None:
    def restore(value: Any, name: str) -> Any:
        if isinstance(value, list):
            return tuple(restore(each, name) for each in value)
        if not isinstance(value, dict):
            return value
        if name in ("location", "stack"):
            file = os.path.join(document["folder"], value["file"])
            return names.location(file, value["line"]) if value["line"] else Location(**value)
        return _KINDS[name](**{key: restore(each, key) for key, each in value.items()})

    for name in ("findings", "suppressed", "compile_errors", "unsupported"):
        known = getattr(result, name)
        known += [each for each in restore(document.get(name, []), name) if each not in known]
    result.launches += document.get("launches", ())
    result.build_error = result.build_error or document.get("build_error")
