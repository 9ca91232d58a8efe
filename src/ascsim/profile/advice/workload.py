"""What one core does, as a short trace that can be changed and timed."""

import math
from array import array
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cache, cached_property
from typing import Any, NamedTuple

from ascsim.profile.recorded import WITH_PAYLOAD, Entry
from ascsim.profile.replay import CoreTrace, replay
from ascsim.spec.chips import Chip

# More cores than this are played as this many, each standing for several.
MOST_CORES_PLAYED = 10


class Step(NamedTuple):
    entry: Entry
    address: int = 0


def repriced(entry: Entry, **changes: Any) -> Entry:
    return replace(entry, price=entry.price._replace(**changes))


@dataclass(frozen=True)
class Workload:
    """The steps may be only the first turns of each loop: then they stand for `stretch` times as many."""

    steps: Sequence[Step]
    counts: Mapping[int, float]  # How many steps each call has in all.
    stretch: float
    is_cube: bool
    cores: float  # That do this at once,
    waves: int  # and how many times.
    cold_bytes: float  # Of code and tiling data, which are no steps here, since a loop does not repeat them.

    @cached_property
    def kept(self) -> Counter[int]:
        return Counter(step.entry.call for step in self.steps)

    def with_steps(self, steps: Sequence[Step]) -> "Workload":
        return replace(self, steps=steps)

    def with_entries(self, change: Callable[[Entry], Entry]) -> "Workload":
        changed = cache(change)
        return self.with_steps([Step(changed(entry), address) for entry, address in self.steps])

    def with_counts(self, changed: Mapping[int, float]) -> "Workload":
        """The same loops, with other numbers of turns."""
        counts = {call: changed.get(call, self.counts[call]) for call in self.kept}
        thinning = max([1.0, *(count / self.kept[call] for call, count in counts.items())])
        room = {call: math.ceil(count / thinning - 1e-6) for call, count in counts.items()}
        steps = []
        for step in self.steps:
            if room[step.entry.call] > 0:
                room[step.entry.call] -= 1
                steps.append(step)
        stretch = sum(counts.values()) / len(steps) if thinning > 1 else 1
        return replace(self, steps=steps, counts=counts, stretch=stretch)

    def nanoseconds(self, chip: Chip, costs: Mapping[str, float]) -> float:
        indices: dict[Entry, int] = {}
        steps = array("I", [indices.setdefault(step.entry, len(indices)) for step in self.steps])
        payloads = array("Q", [address for entry, address in self.steps if entry.price.action in WITH_PAYLOAD])
        played = max(min(round(self.cores), MOST_CORES_PLAYED), 1)
        weight = max(self.cores / played, 1)
        traces = [CoreTrace(steps, payloads, self.is_cube)] * played
        # What is played stands for a longer run, in which the cores' staggered start counts for less.
        stagger = costs["core_start_ns"] / self.stretch / self.waves
        bare = {**costs, "dispatch_ns": 0, "core_set_up_ns": 0, "core_start_ns": stagger}
        body = replay([entry.price for entry in indices], traces, chip, bare, weight=weight) * self.stretch
        cold = self.cold_bytes * (costs["cold_byte_ns"] + self.cores * costs["shared_byte_ns"])
        return costs["dispatch_ns"] + self.waves * (costs["core_set_up_ns"] + cold + body)
