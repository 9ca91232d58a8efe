"""What a run is asked to record for a profile."""

from collections.abc import Sequence
from dataclasses import dataclass

DEFAULT_SPANS = 4000


@dataclass(frozen=True)
class Profiling:
    """Without `details` a run records only each launch's time, which is all that tuning needs."""

    details: bool = True
    cores: Sequence[str] = ()  # Those that get a timeline. By default, the first and the busiest of each kind.
    spans: int = DEFAULT_SPANS  # For each of them.

    def variables(self) -> dict[str, str]:
        return {
            "ASCSIM_PROFILE": "details" if self.details else "times",
            "ASCSIM_PROFILE_CORES": ",".join(self.cores),
            "ASCSIM_PROFILE_SPANS": str(self.spans),
        }
