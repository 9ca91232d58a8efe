"""Calls a custom operator, each time in a new process, and gathers what the run found."""

import multiprocessing
import os
import tempfile
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from operators import harness

from ascsim.diagnose.handover import take_over
from ascsim.diagnose.model import Result
from ascsim.diagnose.record import read_record
from ascsim.diagnose.sources import Names

PROJECTS = Path(__file__).with_name("projects")
EXAMPLE = Path(__file__).parents[3] / "examples/operator"
_PROCESSES = multiprocessing.get_context("forkserver")
_PROCESSES.set_forkserver_preload(["numpy", "ml_dtypes"])


@dataclass
class Called:
    code: int
    message: str
    arguments: tuple
    result: Result

    output = property(lambda self: self.arguments[-1].array)
    tiling = property(lambda self: self.result.launches[-1]["tiling"])
    is_clean = property(lambda self: (self.code, self.result.findings, self.result.unsupported) == (0, [], []))


def tensor(array, **options):
    strides = tuple(stride // array.itemsize for stride in np.ascontiguousarray(array).strides)
    return harness.Tensor(array.flatten(), array.shape, strides, **options)


def _call(variables, name, arguments):
    os.environ.update(variables)
    return harness.call(name, *arguments)


def call(library, name, *arguments, env=None):
    """The arguments are as for harness.call, and an array is a contiguous tensor."""
    arguments = [tensor(each) if isinstance(each, np.ndarray) else each for each in arguments]
    with tempfile.TemporaryDirectory() as record, ProcessPoolExecutor(1, _PROCESSES) as worker:
        variables = {"ASCSIM_RECORD_DIR": record, "TESTED_PACKAGE": str(library), **(env or {})}
        answer = worker.submit(_call, variables, name, arguments).result(timeout=200)
        result = read_record(Path(record), Names())
        take_over(result, Path(record), Names())
        return Called(*answer, result)


def place(path, marker):
    """The name of a file, and its one line that is marked `// <- marker`."""
    (line,) = [number for number, text in enumerate(path.read_text().splitlines(), 1) if text.endswith(f"<- {marker}")]
    return path.name, line


def place_of(thing):
    return Path(thing.location.file).name, thing.location.line
