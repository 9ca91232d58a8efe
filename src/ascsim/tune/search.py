"""Runs a search within its budget, and judges each trial against the baseline."""

import os
import time
from collections.abc import Callable, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import msgspec

import ascsim
from ascsim.build import cache
from ascsim.build.link import library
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
    compare: str = "work"  # What a variant must share with the baseline: "work", "results" or "nothing".
    ended: str = "complete"  # Or "trials", "seconds" or "interrupted".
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
        full = self.reference
        if trial.status != "ok" or not (full and trial.work) or self.compare == "nothing":
            return trial
        if shortfall := trial.work.shortfall(full):
            return msgspec.structs.replace(trial, status=LESS_WORK, reason=shortfall, time_us=None)
        if self.compare == "results" and trial.work.results != full.results:
            reason = "the host gets back other bytes than from the baseline"
            return msgspec.structs.replace(trial, status=DIFFERENT_RESULTS, reason=reason, time_us=None)
        return trial

    @property
    def trials(self) -> list[Trial]:
        return [self.judged(trial) for _, trial in sorted(self.outcomes.items())]

    @property
    def ranked(self) -> list[Trial]:
        """The accepted trials, the fastest first. Of equals, the one that changes least."""

        def rank(trial: Trial) -> tuple[float | None, int]:
            return trial.time_us, sum(trial.params[each.name] != each.current for each in self.parameters)

        return sorted((trial for trial in self.trials if trial.status == "ok"), key=rank)

    def gain(self, trial: Trial) -> float | None:
        return self.baseline.time_us / trial.time_us if self.baseline.time_us and trial.time_us else None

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
            "baseline": described(self.baseline) | {"params": given},
            "best": best and {"params": best.params, "time_us": best.time_us, "gain": self.gain(best)},
            "trials": [described(trial) for trial in self.trials],
        }


class Memory:
    """Trials that have been run before. The baseline always runs, so a change to its input files changes the key."""

    def __init__(self, search: Search, runner: Runner, settings: object) -> None:
        package = Path(ascsim.__file__).parent
        code = [library(), *package.glob("spec/*.toml"), *package.glob("profile/*.py"), *package.glob("tune/*.py")]
        self._key = cache.digest(
            [(path.name, path.stat().st_size, path.stat().st_mtime_ns) for path in sorted(code)],
            [(file.path, file.text) for file in runner.target.files],
            [(each.name, each.is_flag, each.definitions and each.definitions[0].start) for each in search.parameters],
            msgspec.structs.replace(search.baseline, seconds=0),
            (runner.options.arguments, runner.options.chip, runner.check, runner.kernels, runner.ignored),
            (settings, os.getcwd(), os.environ.get("ASCSIM_IGNORE")),
        )

    def recall(self, values: dict[str, Value]) -> Trial | None:
        with suppress(OSError, msgspec.MsgspecError):
            entry = cache.cache_dir() / cache.FORMAT / f"trial-{cache.digest(self._key, values)}"
            return msgspec.structs.replace(msgspec.json.decode((entry / "trial").read_bytes(), type=Trial), cached=True)
        return None

    def keep(self, trial: Trial) -> None:
        def fill(folder: Path) -> None:
            (folder / "trial").write_bytes(msgspec.json.encode(trial))

        if trial.repeatable:
            cache.obtain("trial", cache.digest(self._key, trial.params), fill)


@dataclass(frozen=True)
class Budget:
    trials: int
    deadline: float | None  # On the monotonic clock.
    jobs: int


def explore(
    search: Search,
    runner: Runner,
    sampler: Sampler,
    budget: Budget,
    memory: Memory | None,
    tell: Callable[[Trial], None],
) -> None:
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
                    if known := memory and memory.recall(search.values_at(point)):
                        note(point, known)
                    else:
                        running[pool.submit(runner.trial, search.parameters, search.values_at(point))] = point
                if not (points or running):
                    break
                for future in wait(running, 0 if points else 0.05, FIRST_COMPLETED).done:
                    # Ctrl-C reaches compilers too, and their trials then seem to have failed.
                    if search.ended == "complete":
                        note(running.pop(future), future.result())
                        if memory:
                            memory.keep(future.result())
                if budget.deadline and time.monotonic() > budget.deadline and search.ended == "complete":
                    search.ended = "seconds"
        finally:
            runner.stop()
