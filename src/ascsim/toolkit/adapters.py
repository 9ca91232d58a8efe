"""Runs an adapter: the Python that a project generates for each operator, to name its kernel's file and options."""

import json
import os
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ascsim.operators.definition import unit_of
from ascsim.source.errors import BuildError, Complaint, SourceError, UnsupportedError
from ascsim.spec.chips import Chip

_RUNNER = Path(__file__).with_name("adapter_runner.py")


@dataclass(frozen=True)
class Compilation:
    """What an adapter has asked compile_op for."""

    source: Path
    kernel: str
    options: list[str]
    has_computed_shapes: bool


def run_adapter(path: Path, function: str, values: Sequence[Any], chip: Chip, **named: str) -> Compilation:
    """`values` are the inputs, the outputs and the attributes. Raises BuildError."""
    series = f"Ascend{unit_of(chip).removeprefix('ascend').upper()}" if chip.name.startswith("Ascend") else chip.name
    names = {"SOC_VERSION": chip.name, "FULL_SOC_VERSION": chip.name, "SHORT_SOC_VERSION": series}
    request = {"path": str(path), "function": function, "values": values, "named": named, "chip": names}
    # Projects name their Python in this variable.
    python = shutil.which(os.environ.get("HI_PYTHON") or "python3") or sys.executable
    with tempfile.TemporaryDirectory(prefix="ascsim-") as folder:
        exchange = Path(folder, "exchange.json")
        exchange.write_text(json.dumps(request), encoding="ascii")
        status = subprocess.call([python, _RUNNER, exchange])
        answer = json.loads(exchange.read_bytes())
    if "compilation" in answer:
        source, *rest = answer["compilation"]
        return Compilation(Path(source), *rest)
    if "unsupported" in answer:
        raise UnsupportedError(answer["unsupported"], str(path), 1)
    if "error" in answer:
        raise SourceError(Complaint(answer["error"], str(path), answer["line"]))
    raise BuildError(f"{path} ends {python} with status {status}, before it has named a kernel")
