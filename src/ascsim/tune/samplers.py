"""The order in which variants are tried. A point gives, for each parameter, the index of its value."""

import itertools
import math
import random
from collections.abc import Sequence
from typing import Any, Protocol

from ascsim.tune.definitions import TuneError
from ascsim.tune.parameters import Parameter

Point = tuple[int, ...]
REPEATS = 8  # How often Optuna may propose what has been tried, before a neighbour of the best is taken.


class Sampler(Protocol):
    def ask(self, running: int) -> list[Point]:
        """Points not yet proposed. None may come until those that are running have been told."""

    def tell(self, point: Point, time_us: float | None) -> None: ...


def size_of(parameters: Sequence[Parameter]) -> int:
    return math.prod(len(parameter.values) for parameter in parameters)


class Grid:
    """Every point, in order."""

    def __init__(self, parameters: Sequence[Parameter], jobs: int) -> None:
        self._points = itertools.product(*(range(len(parameter.values)) for parameter in parameters))
        self._jobs = jobs

    def ask(self, running: int) -> list[Point]:
        return list(itertools.islice(self._points, self._jobs - running))

    def tell(self, point: Point, time_us: float | None) -> None:
        pass


class Guided:
    """Optuna's TPE sampler. It is asked in rounds, so that the search does not depend on which trial ends first."""

    def __init__(self, parameters: Sequence[Parameter], jobs: int, seed: int) -> None:
        try:
            import optuna
        except ImportError:
            raise TuneError(
                f"searching {size_of(parameters)} variants needs Optuna: `pip install optuna`. "
                "Or list fewer values, or try them all with `--search grid`"
            ) from None
        optuna.logging.set_verbosity(optuna.logging.ERROR)
        self._study = optuna.create_study(sampler=optuna.samplers.TPESampler(seed=seed))
        self._failed = optuna.trial.TrialState.FAIL
        self._parameters, self._jobs = parameters, jobs
        self._random = random.Random(seed)
        self._round: dict[Point, Any] = {}
        self._scores: dict[Point, float] = {}
        # Start from the baseline, which is likely to work.
        self._enqueue([each.values.index(each.current) if each.current in each.values else 0 for each in parameters])

    def ask(self, running: int) -> list[Point]:
        if running:
            return []
        for point, trial in self._round.items():
            self._study.tell(trial, self._scores[point])
        self._round = {}
        for _ in range(min(self._jobs, size_of(self._parameters) - len(self._scores))):
            for attempt in itertools.count():
                if attempt >= REPEATS:
                    self._enqueue(self._untried())
                trial = self._study.ask()
                point = tuple(self._suggest(trial, each) for each in self._parameters)
                if self._is_new(point):
                    self._round[point] = trial
                    break
                # Failed, so that it does not count twice.
                self._study.tell(trial, state=self._failed)
        return list(self._round)

    def tell(self, point: Point, time_us: float | None) -> None:
        self._scores[point] = math.inf if time_us is None else time_us

    def _is_new(self, point: Point) -> bool:
        return point not in self._scores and point not in self._round

    def _enqueue(self, point: Sequence[int]) -> None:
        self._study.enqueue_trial({each.name: index for each, index in zip(self._parameters, point, strict=True)})

    @staticmethod
    def _suggest(trial: Any, parameter: Parameter) -> int:
        if all(isinstance(value, int) for value in parameter.values):
            return int(trial.suggest_int(parameter.name, 0, len(parameter.values) - 1))
        return int(trial.suggest_categorical(parameter.name, range(len(parameter.values))))

    def _untried(self) -> Point:
        """A step from the best point that still has an untried neighbour."""
        sizes = [len(parameter.values) for parameter in self._parameters]
        for point in [*sorted(sorted(self._scores), key=self._scores.__getitem__), *self._round]:
            steps = [(axis, point[axis] + step) for axis in range(len(sizes)) for step in (-1, 1)]
            near = [(*point[:axis], index, *point[axis + 1 :]) for axis, index in steps if 0 <= index < sizes[axis]]
            if untried := list(filter(self._is_new, near)):
                return self._random.choice(untried)
        raise AssertionError("a space that is not exhausted has an untried point beside a tried one")
