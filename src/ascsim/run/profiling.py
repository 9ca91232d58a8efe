"""What a run is asked to record for a profile."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from ascsim.spec.costs import VARIABLE, as_variable, inherited_costs

DEFAULT_SPANS = 4000


@dataclass(frozen=True)
class Profiling:
    """Without `details` a run records only each launch's time, which is all that tuning needs."""

    details: bool = True
    cores: Sequence[str] = ()  # Those that get a timeline. By default, the first and the busiest of each kind.
    spans: int = DEFAULT_SPANS  # For each of them.
    costs: Mapping[str, float] = field(default_factory=dict)  # In place of the chip table's.
    keeps_traces: bool = False  # Every step of every core, so that a launch can be timed again with other costs.

    def variables(self) -> dict[str, str]:
        return {
            VARIABLE: as_variable({**inherited_costs(), **self.costs}),
            "ASCSIM_PROFILE": "trace" if self.keeps_traces else "details" if self.details else "times",
            "ASCSIM_PROFILE_CORES": ",".join(self.cores),
            "ASCSIM_PROFILE_SPANS": str(self.spans),
        }
