"""What a run is asked to record for a profile."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from ascsim.spec.costs import all_costs

DEFAULT_SPANS = 4000


@dataclass(frozen=True)
class Profiling:
    """Without `details` a run records only each launch's time, which is all that tuning needs."""

    details: bool = True
    cores: Sequence[str] = ()  # Those that get a timeline. By default, the first and the busiest of each kind.
    spans: int = DEFAULT_SPANS  # For each of them.
    costs: Mapping[str, float] = field(default_factory=dict)  # In place of the chip table's.

    def variables(self) -> dict[str, str]:
        places = {cost.name: index for index, cost in enumerate(all_costs())}
        return {
            "ASCSIM_COSTS": " ".join(f"{places[name]} {value!r}" for name, value in self.costs.items()),
            "ASCSIM_PROFILE": "details" if self.details else "times",
            "ASCSIM_PROFILE_CORES": ",".join(self.cores),
            "ASCSIM_PROFILE_SPANS": str(self.spans),
        }
