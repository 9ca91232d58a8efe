"""Sorts trials by their results."""

import shutil
import tempfile
import threading
from pathlib import Path
from typing import NamedTuple

from ascsim.tune.numbers import Tolerance, difference
from ascsim.tune.outputs import Outputs, read_outputs

MOST_KEPT = 16


class Answer(NamedTuple):
    group: int  # The same for runs whose results agree. The baseline's is 0.
    difference: str | None = None  # From the baseline's.


class Answers:
    """Keeps the baseline's outputs. If that failed, it keeps one run's for each result that variants give."""

    def __init__(self, folder: Path, tolerance: Tolerance) -> None:
        self.tolerance = tolerance
        self.baseline: Outputs | None = None
        self._folder = folder
        self._kept: list[Outputs] = []
        self._groups = 0
        self._lock = threading.Lock()

    def place(self, record: Path, input_bytes: int, *, is_baseline: bool) -> Answer:
        """For a run that has passed every other test. Raises OSError."""
        folder = Path(tempfile.mkdtemp(dir=self._folder))
        outputs = read_outputs(record, folder)
        if is_baseline:
            self.baseline = outputs
            return Answer(0)
        if self.baseline:
            reason = difference(self.baseline, outputs, self.tolerance, input_bytes)
            answer = Answer(int(reason is not None), reason)
        else:
            with self._lock:
                agree = (not difference(each, outputs, self.tolerance, input_bytes) for each in self._kept)
                answer = Answer(next((group for group, agrees in enumerate(agree) if agrees), self._groups))
                self._groups += answer.group == self._groups
                if answer.group == len(self._kept) < MOST_KEPT:
                    self._kept.append(outputs)
                    return answer
        shutil.rmtree(folder)
        return answer
