"""What every kind of advice starts from: a launch, and the workload of its busiest core of one kind."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from statistics import fmean
from typing import Any

from ascsim.language import english
from ascsim.profile.advice.workload import Step, Workload
from ascsim.profile.model import Advice, Launch, Place
from ascsim.profile.recorded import WITH_PAYLOAD, Action, Call, Entry, place_of
from ascsim.spec.chips import Chip

# Smaller gains are within the model's error.
LEAST_GAIN = 1.05


@dataclass(frozen=True)
class Study:
    launch: Launch
    calls: Sequence[Call]
    chip: Chip
    costs: Mapping[str, float]
    workload: Workload
    shares: Sequence[float]  # Of each core of this kind: its work, over that of the workload's core.
    resident_blocks: int
    waits_for_others: bool
    blocks_set_at: Place  # The launch, or for an operator its SetBlockDim.

    @cached_property
    def baseline(self) -> float:
        return self.workload.nanoseconds(self.chip, self.costs)

    def own_calls(self, is_wanted: Callable[[Call], object]) -> list[int]:
        """The indices of this core's calls, the busiest first."""
        indices = (index for index in self.workload.kept if is_wanted(self.calls[index]))
        return sorted(indices, key=lambda index: -self.calls[index].busy)

    def is_in_matmul(self, call: Call) -> bool:
        return (call.location, call.api) in self._matmul_calls

    @cached_property
    def _matmul_calls(self) -> set[object]:
        return {(call.location, call.api) for call in self.calls if call.role == "matmul"}

    def time_with(self, changed: Workload) -> float:
        """The launch's predicted microseconds, if every core like this one did that."""
        after = changed.nanoseconds(self.chip, self.costs)
        if not self.waits_for_others:
            return self.launch.time_us * after / self.baseline
        # Only this core's own part shrinks, and the other kind of core still has its work.
        kind = "cube" if self.workload.is_cube else "vector"
        others = [max(core.pipes.values()) for core in self.launch.cores if core.kind != kind]
        least = min(self.launch.start_up_us + max(others, default=0), self.launch.time_us)
        return max(self.launch.time_us - (self.baseline - after) / 1000, least)

    def advice(
        self,
        name: str,
        place: Place,
        message: str,
        evidence: str,
        time_us: float,
        *,
        least_gain: float = LEAST_GAIN,
        **facts: int | float | str,
    ) -> Iterator[Advice]:
        """Nothing, unless the gain is worth having."""
        gain = self.launch.time_us / time_us
        if gain >= least_gain:
            yield Advice(name, message, place, evidence, round(gain, 3), round(time_us, 3), facts)


def studies_of(
    launch: Launch,
    timing: Mapping[str, Any],
    calls: Sequence[Call],
    entries: Sequence[Entry],
    chip: Chip,
    costs: Mapping[str, float],
) -> Iterator[Study]:
    blocks_set_at = place_of(timing.get("blocks_set_at", timing["location"]))
    for excerpt in timing["excerpts"]:
        own = timing["cores"][excerpt["core"]]
        payloads = iter(excerpt["payloads"])
        chosen = (entries[index] for index in excerpt["steps"])
        steps = [Step(entry, next(payloads) if entry.price.action in WITH_PAYLOAD else 0) for entry in chosen]
        cold = {index for index, call in enumerate(calls) if call.is_cold}
        cold_bytes = sum(step.entry.price.cold_bytes for step in steps)
        steps = [step for step in steps if step.entry.call not in cold]
        counts = {call: 0 if call in cold else count for call, count in enumerate(excerpt["counts"])}
        if not own["work"]:
            continue
        shares = [core["work"] / own["work"] for core in timing["cores"] if core["is_cube"] == own["is_cube"]]
        at_once = len(shares) * min(timing["resident_blocks"] / launch.blocks, 1)
        workload = Workload(
            steps=[step for step in steps if step.entry.price.action != Action.AWAIT],
            counts=counts,
            stretch=sum(counts.values()) / len(steps),
            is_cube=bool(own["is_cube"]),
            cores=max(at_once * fmean(shares), 1),
            waves=-(-launch.blocks // timing["resident_blocks"]),
            cold_bytes=cold_bytes,
        )
        waits = timing["cores_per_block"] > 1 or len(workload.steps) < len(steps)
        yield Study(launch, calls, chip, costs, workload, shares, timing["resident_blocks"], waits, blocks_set_at)


def size(count: float) -> str:
    return f"{count / 1024:g} KiB" if count >= 1024 and count % 256 == 0 else f"{count:.0f} B"


def lines_of(calls: Iterable[Call]) -> str:
    """Such as "lines 12, 14 and 20"."""
    numbers = [str(line) for line in sorted({call.location.line for call in calls})]
    if len(numbers) > 8:
        return english("lines {numbers} and {count} more", numbers=", ".join(numbers[:7]), count=len(numbers) - 7)
    if numbers[1:]:
        return english("lines {numbers} and {last}", numbers=", ".join(numbers[:-1]), last=numbers[-1])
    return english("line {number}", number=numbers[0])
