"""Advice. Each kind changes a core's trace as its advice would change the kernel, and replays it for the gain."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any

from ascsim.profile.advice import barriers, buffering, copies, cores, scalar_loops, tiles, vector
from ascsim.profile.advice.study import Study, studies_of
from ascsim.profile.model import Advice, Launch
from ascsim.profile.recorded import Call, Entry
from ascsim.spec.chips import Chip

_ADVISERS: tuple[Callable[[Study], Iterable[Advice]], ...] = (
    scalar_loops.advise,
    tiles.advise,
    buffering.advise,
    barriers.advise,
    cores.advise,
    copies.advise,
    vector.advise,
)
# These say that something is low. They come after the changes that would raise it.
_SYMPTOMS = ("low-dma-efficiency", "low-vector-utilization")


def advise(
    launch: Launch,
    timing: Mapping[str, Any],
    calls: Sequence[Call],
    entries: Sequence[Entry],
    chip: Chip,
    costs: Mapping[str, float],
) -> list[Advice]:
    studies = studies_of(launch, timing, calls, entries, chip, costs)
    found = [advice for study in studies for adviser in _ADVISERS for advice in adviser(study)]
    best: dict[str, Advice] = {}
    for advice in sorted(found, key=lambda advice: (advice.id in _SYMPTOMS, -advice.gain)):
        best.setdefault(advice.id, advice)
    return list(best.values())
