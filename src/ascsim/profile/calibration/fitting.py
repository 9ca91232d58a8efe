"""Times recorded launches again with other quantities, and finds those that suit measured times."""

from array import array
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from ascsim.diagnose.model import Result
from ascsim.profile.calibration.measured import Measured, MeasurementError
from ascsim.profile.recorded import Price, entries_of
from ascsim.profile.replay import CoreTrace, replay
from ascsim.spec.chips import Chip

# What differs between two cards with the same cores: their memory, and how their launches start.
OF_A_CARD = (
    "core_set_up_ns",
    "core_start_ns",
    "arithmetic_cycles",
    "memory_latency_ns",
    "store_latency_ns",
    "memory_efficiency",
    "write_back_efficiency",
    "l2_efficiency",
)
# In logarithms: the step for a slope, the longest move, and the error beyond which a launch counts for less.
_STEP, _LONGEST_MOVE, _OUTLIER = 0.04, 0.5, 0.15
# A quantity that no launch depends on stays where it starts.
_PULL = 0.02
_ROUNDS = 8


@dataclass(frozen=True)
class Replayable:
    """A launch of a run that kept its traces."""

    kernel: str
    blocks: int
    chip: Chip
    prices: Sequence[Price]
    cores: Sequence[CoreTrace]
    cores_per_block: int
    resident_blocks: int
    warm: Sequence[Sequence[int]]

    @classmethod
    def of(cls, timing: Mapping[str, Any], chip: Chip) -> "Replayable":
        cores = [
            CoreTrace(array("I", each["steps"]), array("Q", each["payloads"]), core["is_cube"])
            for each, core in zip(timing.get("excerpts", ()), timing["cores"], strict=False)
        ]
        prices = [entry.price for entry in entries_of(dict(timing))]
        shape = timing["cores_per_block"], timing["resident_blocks"]
        return cls(timing["kernel"], timing["blocks"], chip, prices, cores, *shape, timing.get("warm", ()))

    def time_us(self, costs: Mapping[str, float]) -> float:
        shape = {"cores_per_block": self.cores_per_block, "resident_blocks": self.resident_blocks}
        return replay(self.prices, self.cores, self.chip, costs, warm=self.warm, **shape) / 1000


def launches_of(result: Result, chip: Chip) -> list[Replayable]:
    """In their order. Launches that are alike are one object."""
    launches = []
    for process in result.timings:
        distinct = [Replayable.of(each, chip) for each in process["launches"] if "cores" in each]
        launches += [distinct[each["number"]] for each in process["launches"]]
    return launches


def paired(measured: Sequence[Measured], launches: Sequence[Replayable]) -> list[tuple[Replayable, Measured]]:
    """A kernel's first measurement is of its first launch, and so on. Kernels that did not run here are left out."""
    waiting: dict[str, list[Replayable]] = defaultdict(list)
    for launch in reversed(launches):
        waiting[launch.kernel].append(launch)
    pairs = []
    for each in measured:
        kernels = [kernel for kernel, left in waiting.items() if left and each.is_of(kernel)]
        if not kernels:
            continue
        # Of `add` and `add_relu`, the name `add_relu` has both.
        launch = waiting[max(kernels, key=lambda kernel: len(kernel.partition("<")[0]))].pop()
        if launch.blocks != each.blocks:
            raise MeasurementError(
                f"{launch.kernel} had {each.blocks} blocks on the device, and has {launch.blocks} here; "
                "give the same chip and arguments as there"
            )
        pairs.append((launch, each))
    return pairs


def fit(
    times: Sequence[tuple[Replayable, float]], costs: Mapping[str, float], names: Sequence[str]
) -> dict[str, float]:
    """The values of `names`, by Gauss-Newton on the logarithms of the quantities and of the times."""
    first = np.log([costs[name] for name in names])
    wanted = np.log([time_us for _, time_us in times])

    def errors(point: Any) -> Any:
        tried = {**costs, **dict(zip(names, np.exp(point), strict=True))}
        distinct = {id(launch): launch for launch, _ in times}
        predicted = {key: launch.time_us(tried) for key, launch in distinct.items()}
        return np.log([predicted[id(launch)] for launch, _ in times]) - wanted

    point, steps = first, _STEP * np.eye(len(names))
    for _ in range(_ROUNDS):
        here = errors(point)
        weights = 1 / np.hypot(1, here / _OUTLIER) ** 0.5
        slopes = np.array([(errors(point + step) - here) / _STEP * weights for step in steps]).T
        matrix = np.vstack([slopes, _PULL * np.eye(len(names))])
        move = np.linalg.lstsq(matrix, -np.concatenate([here * weights, _PULL * (point - first)]), rcond=None)[0]
        point = point + np.clip(move, -_LONGEST_MOVE, _LONGEST_MOVE)
        if np.abs(move).max() < _STEP / 8:
            break
    return {name: float(f"{value:.4g}") for name, value in zip(names, np.exp(point), strict=True)}
