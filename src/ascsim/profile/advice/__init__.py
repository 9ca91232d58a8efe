"""Advice. Each kind changes a core's trace as its advice would change the kernel, and replays it for the gain."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any

from msgspec.structs import replace

from ascsim.language import english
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
# These say that something is low, and name no change.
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
    changes = [advice for advice in found if advice.id not in _SYMPTOMS]
    symptoms = [_bounded(advice, changes) for advice in found if advice.id in _SYMPTOMS]
    best: dict[str, Advice] = {}
    for advice in sorted([*changes, *symptoms], key=lambda advice: -advice.gain):
        best.setdefault(advice.id, advice)
    return list(best.values())


def _bounded(symptom: Advice, changes: Sequence[Advice]) -> Advice:
    """Where changes are known, it promises no more than the best of them."""
    change = max(changes, key=lambda advice: advice.gain, default=None)
    if change is None or change.gain >= symptom.gain:
        return replace(symptom, message=f"{symptom.message} " + english("The gain is the most that this could give."))
    how = english("Start with `{advice}`, whose gain this is.", advice=change.id)
    return replace(symptom, message=f"{symptom.message} {how}", gain=change.gain, time_us=change.time_us)
