"""How a compiler that runs under `ascsim exec` hands over its result: a JSON file in the record's folder."""

import json
import os
import time
from contextlib import suppress
from dataclasses import asdict
from pathlib import Path
from typing import Any

from ascsim.diagnose.model import CompileError, Finding, Result, Unsupported
from ascsim.diagnose.sources import Names


def write_build_record(result: Result) -> None:
    """Does nothing unless someone has asked for a record."""
    if folder := os.environ.get("ASCSIM_RECORD_DIR"):
        with suppress(OSError):
            Path(folder, f"{time.time_ns()}-{os.getpid()}.build").write_text(json.dumps(asdict(result)), "ascii")


def read_build_records(folder: Path, names: Names) -> Result:
    """What all compilers said, each thing once."""

    def placed(entry: dict[str, Any]) -> dict[str, Any]:
        fields = {name: tuple(value) if isinstance(value, list) else value for name, value in entry.items()}
        return fields | {"location": entry.get("location") and names.location(**entry["location"])}

    result = Result()
    for path in sorted(folder.glob("*.build")):
        try:
            written = json.loads(path.read_bytes())
        except ValueError:
            continue  # The compiler was killed as it wrote.
        findings = [Finding(**placed(each)) for each in written.get("findings", ())]
        result.findings += [each for each in findings if each not in result.findings]
        errors = [CompileError(**placed(each)) for each in written.get("compile_errors", ())]
        result.compile_errors += [each for each in errors if each not in result.compile_errors]
        result.unsupported += [Unsupported(**placed(each)) for each in written.get("unsupported", ())]
        result.suppressed += written.get("suppressed", 0)
        result.build_error = result.build_error or written.get("build_error")
    return result
