"""Builds and runs the verification package on ascsim, and judges it."""

import json
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple

SUCCESS = "Sample run successfully"
LONGEST_SECONDS = 600
_SCRIPT = 'cmake -S . -B build "$@" >&2 && cmake --build build >&2 && build/verify'


class Outcome(NamedTuple):
    """`failure` is empty for a pass."""

    failure: str
    output: list[str]


def run_package(files: Mapping[str, str]) -> Outcome:
    """In a scratch folder, with its own CMake file. Where CMake is not installed, `ascsim run` builds the sources."""
    with tempfile.TemporaryDirectory(prefix="ascsim-audit-") as folder:
        for name, text in files.items():
            Path(folder, name).write_text(text, encoding="utf-8")
        options = ["--lang", "en", "--json", "result.json", "--timeout", str(LONGEST_SECONDS)]
        if shutil.which("cmake") and (shutil.which("make") or shutil.which("ninja")):
            words = ["exec", *options, "--", "sh", "-c", _SCRIPT, "sh", *([] if shutil.which("make") else ["-GNinja"])]
        else:
            words = ["run", *options, *(name for name in files if name.endswith(".cpp"))]
        done = subprocess.run(
            [sys.executable, "-m", "ascsim", *words],
            cwd=folder,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            encoding="utf-8",
            errors="replace",
        )
        # Two audits must give the same files, so no scratch path may reach them.
        output, errors = (each.replace(folder, "verify").splitlines() for each in (done.stdout, done.stderr))
        record = Path(folder, "result.json")
        result = json.loads(record.read_text(encoding="utf-8")) if record.exists() else {}
    if result.get("status") == "ok" and SUCCESS in output:
        return Outcome("", output)
    reasons = [
        f"{each['rule']}: {each['message']}" for each in result.get("findings", ()) if each["severity"] == "error"
    ]
    reasons += [f"unsupported: {each}" for each in result.get("unsupported", ())]
    reasons += [line for line in output if "MISMATCH" in line or "failed with" in line]
    reasons += [line.strip() for line in errors if "error" in line.lower() or "cannot find" in line]
    return Outcome(next(iter(reasons), result.get("message") or f"it did not print {SUCCESS!r}"), output)
