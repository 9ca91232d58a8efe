"""The timing model's quantities, from the chip table."""

import os
from collections.abc import Mapping
from dataclasses import dataclass
from difflib import get_close_matches
from functools import cache
from typing import Literal

from ascsim.spec.chips import Chip, chip_table

# The library reads pairs from it: a quantity's place in the table, and its value.
VARIABLE = "ASCSIM_COSTS"
LEAST_COST, GREATEST_COST = 0.001, 10**9
WARM_L2 = {"kept_l2_share": 1.0}


@dataclass(frozen=True)
class Cost:
    """One quantity. `exceptions` are by family or chip."""

    name: str
    about: str
    value: float
    exceptions: Mapping[str, float]
    source: str

    def on(self, chip: Chip) -> float:
        return float(self.exceptions.get(chip.name, self.exceptions.get(chip.family, self.value)))


@cache
def all_costs() -> tuple[Cost, ...]:
    """In the order of the library's spec::Costs."""
    return tuple(
        Cost(name, row["about"], row["value"], row.get("except", {}), row["source"])
        for name, row in chip_table()["costs"].items()
    )


def costs_of(chip: Chip) -> dict[str, float]:
    return {cost.name: cost.on(chip) for cost in all_costs()}


def calibration_of(chip: Chip) -> Literal["measured", "scaled", "none"]:
    """Whether the model was fitted to timings of this chip, of one with the same cores, or of neither."""
    table = chip_table()["calibration"]
    return "measured" if chip.name in table["measured"] else "scaled" if chip.family in table["scaled"] else "none"


def checked_cost(name: str, value: float) -> float:
    """Raises ValueError for a quantity that the model lacks, or a value that it cannot take."""
    names = [cost.name for cost in all_costs()]
    if name not in names:
        close = get_close_matches(name, names, n=1)
        raise ValueError(f"the model has no quantity {name!r}" + (f"; did you mean {close[0]}?" if close else ""))
    least = 16 if name == "line_bytes" else LEAST_COST
    if not least <= value <= GREATEST_COST:
        raise ValueError(f"expected {name}=NUMBER, from {least} to {GREATEST_COST:.0e}")
    return value


def as_variable(changed: Mapping[str, float]) -> str:
    places = {cost.name: index for index, cost in enumerate(all_costs())}
    return " ".join(f"{places[name]} {value!r}" for name, value in changed.items())


def inherited_costs() -> dict[str, float]:
    """Those of the calibrated chip that this command, or the one that started it, was given."""
    words = os.environ.get(VARIABLE, "").split()
    return {all_costs()[int(place)].name: float(value) for place, value in zip(words[::2], words[1::2], strict=True)}


def error_range(chip: Chip, kind: Literal["vector", "cube"]) -> tuple[float, float] | None:
    """What a device's time over the predicted one mostly was, for kernels outside the fit. None if none was timed."""
    ranges = chip_table()["calibration"]["ranges"].get(chip.family, {})
    return (ranges[kind][0], ranges[kind][1]) if kind in ranges else None
