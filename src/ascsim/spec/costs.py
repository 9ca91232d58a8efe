"""The timing model's quantities, from the chip table."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache
from typing import Literal

from ascsim.spec.chips import Chip, chip_table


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
