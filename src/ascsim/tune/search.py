"""Runs a search within its budget, and judges each trial against the baseline."""

import time
from collections.abc import Callable, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from dataclasses import dataclass, field, replace
from typing import Any

import msgspec

from ascsim.spec.chips import find_chip
from ascsim.spec.costs import error_range
from ascsim.tune.parameters import Parameter, Value
from ascsim.tune.samplers import Point, Sampler
from ascsim.tune.trial import Runner, Trial
from ascsim.tune.work import Work

SCHEMA = 1
LESS_WORK = "less-work"
DIFFERENT_RESULTS = "different-results"
# Without --timeout, a variant may run this much longer than the baseline did.
PATIENCE, SHORTEST_TIMEOUT = 30, 20


@dataclass
class Search:
    """A search, and what it has found so far."""

    parameters: Sequence[Parameter]
    baseline: Trial
    chip: str
    compare: str = "numbers"  # What a variant must share with the baseline. Or "work", "results" or "nothing".
    ended: str = "complete"  # Or "trials", "seconds" or "interrupted".
    blocks: str | None = None  # If only these ran, and the times are extrapolated.
    outcomes: dict[Point, Trial] = field(default_factory=dict)

    def values_at(self, point: Point) -> dict[str, Value]:
        return {each.name: each.values[index] for each, index in zip(self.parameters, point, strict=True)}

    @property
    def reference(self) -> Work | None:
        """The work that a variant must do: the baseline's, or if that failed, the most that any has done."""
        if self.baseline.status == "ok":
            return self.baseline.work
        done = (each.work for _, each in sorted(self.outcomes.items()) if each.status == "ok" and each.work)
        return max(done, key=lambda work: work.read + work.written, default=None)

    def judged(self, trial: Trial) -> Trial:
        return self._judge()(trial)

    def _judge(self) -> Callable[[Trial], Trial]:
        full = self.reference

        def shortfall(trial: Trial) -> str | None:
            if not (full and trial.work):
                return None
            # The same numbers from the same input leave no output out, however few bytes hold them.
            is_same = trial.answer and self.baseline.answer and not trial.answer.difference
            return None if is_same and trial.work.read >= full.read else trial.work.shortfall(full)

        others = () if self.baseline.answer else self.outcomes.values()
        groups = {each.answer.group for each in others if each.answer and not shortfall(each)}

        def judge(trial: Trial) -> Trial:
            if trial.status != "ok" or not (full and trial.work) or self.compare == "nothing":
                return trial
            status, reason = LESS_WORK, shortfall(trial)
            if not reason:
                status, reason = DIFFERENT_RESULTS, trial.answer.difference if trial.answer else None
            if not reason and len(groups) > 1:
                reason = "the variants disagree, and the baseline has no result to show which is right"
            if not reason and self.compare == "results" and trial.work.results != full.results:
                reason = "the host gets back other bytes than from the baseline"
            return msgspec.structs.replace(trial, status=status, reason=reason, time_us=None) if reason else trial

        return judge

    @property
    def trials(self) -> list[Trial]:
        return [*map(self._judge(), (trial for _, trial in sorted(self.outcomes.items())))]

    @property
    def ranked(self) -> list[Trial]:
        """The accepted trials, the fastest first. Of equals, the one that changes least."""

        def rank(trial: Trial) -> tuple[float | None, int]:
            return trial.time_us, sum(trial.params[each.name] != each.current for each in self.parameters)

        return sorted((trial for trial in self.trials if trial.status == "ok"), key=rank)

    def gain(self, trial: Trial) -> float | None:
        return self.baseline.time_us / trial.time_us if self.baseline.time_us and trial.time_us else None

    def ties(self) -> list[Trial]:
        """The other variants that a device may find as fast as the best, since they lie inside its range."""
        ranked, factors = self.ranked, error_range(find_chip(self.chip), "vector")
        if not ranked or factors is None:
            return []
        return [each for each in ranked[1:] if (each.time_us or 0) <= (ranked[0].time_us or 0) * factors[1]]

    def inert(self, parameter: Parameter, outcome: Callable[[Trial], object]) -> bool:
        """Whether trials differed in this parameter alone, and never in their outcome, where they had one."""
        groups: dict[object, list[object]] = {}
        for trial in self.outcomes.values():
            others = tuple(value for name, value in trial.params.items() if name != parameter.name)
            groups.setdefault(others, []).append(outcome(trial))
        compared = [group for group in groups.values() if len(group) > 1 and any(group)]
        return bool(compared) and all(len(set(group)) == 1 for group in compared)

    def to_json(self) -> dict[str, Any]:
        def described(trial: Trial) -> dict[str, Any]:
            return {name: getattr(trial, name) for name in ("params", "status", "time_us", "reason", "cached")}

        best = next(iter(self.ranked), None)
        given = {each.name: each.current for each in self.parameters}
        return {
            "schema": SCHEMA,
            "chip": self.chip,
            "ended": self.ended,
            **({"extrapolated_from_blocks": self.blocks} if self.blocks else {}),
            "baseline": described(self.baseline) | {"params": given},
            "best": best and {"params": best.params, "time_us": best.time_us, "gain": self.gain(best)},
            "ties": [trial.params for trial in self.ties()],
            "trials": [described(trial) for trial in self.trials],
        }


@dataclass(frozen=True)
class Budget:
    trials: int
    deadline: float | None  # On the monotonic clock.
    jobs: int


def explore(search: Search, runner: Runner, sampler: Sampler, budget: Budget, tell: Callable[[Trial], None]) -> None:
    """Fills the search. It ends early when `search.ended` is changed, as by a signal's handler."""
    if runner.options.timeout is None:
        runner.options = replace(runner.options, timeout=round(SHORTEST_TIMEOUT + PATIENCE * search.baseline.seconds))
    running: dict[Future[Trial], Point] = {}

    def note(point: Point, trial: Trial) -> None:
        search.outcomes[point] = trial
        judged = search.judged(trial)
        sampler.tell(point, judged.time_us)
        tell(judged)

    with ThreadPoolExecutor(budget.jobs) as pool:
        try:
            while search.ended == "complete":
                room = budget.trials - len(search.outcomes) - len(running)
                points = sampler.ask(len(running))[:room] if room else []
                for point in points:
                    running[pool.submit(runner.trial, search.parameters, search.values_at(point))] = point
                if not (points or running):
                    break
                for future in wait(running, 0 if points else 0.05, FIRST_COMPLETED).done:
                    # Ctrl-C reaches compilers too, and their trials then seem to have failed.
                    if search.ended == "complete":
                        note(running.pop(future), future.result())
                if budget.deadline and time.monotonic() > budget.deadline and search.ended == "complete":
                    search.ended = "seconds"
        finally:
            runner.stop()
