"""`needless-barrier`: a barrier that orders nothing, or stops every pipe where a flag between two would do."""

from collections.abc import Iterator

from ascsim.language import english
from ascsim.profile.advice.buffering import doubled, single_buffers
from ascsim.profile.advice.ordering import reordered
from ascsim.profile.advice.study import LEAST_GAIN, Study, lines_of
from ascsim.profile.model import Advice
from ascsim.profile.recorded import INSTRUCTIONS, Action, Unit

_BARRIERS = ("PipeBarrier", "pipe_barrier", "DataSyncBarrier", "asc_sync")


def advise(study: Study) -> Iterator[Advice]:
    workload = study.workload
    barriers = _candidates(study)
    if not barriers:
        return
    steps, needs = reordered(workload.steps, lambda entry: entry.call in barriers)
    replaced = {need.dropped for need in needs}
    # A barrier on one pipe that orders something is as light as it can be.
    kept = {index for index in replaced & barriers if study.calls[index].pipe != Unit.ALL}
    if kept:
        barriers -= kept
        steps, needs = reordered(workload.steps, lambda entry: entry.call in barriers)
    needs = {need for need in needs if need.dropped in barriers}
    if not barriers:
        return

    time_us, together = study.time_with(workload.with_steps(steps)), ""
    if study.launch.time_us / time_us < LEAST_GAIN and (single := single_buffers(study)):
        # Each may hide the other's gain.
        both = study.time_with(doubled(workload, single, barriers))
        if study.time_with(doubled(workload, single)) / both >= LEAST_GAIN:
            time_us, together = both, " " + english("The gain needs two buffers for each queue as well.")
    removed = [study.calls[index] for index in barriers - {need.dropped for need in needs}]
    lightened = [study.calls[index] for index in {need.dropped for need in needs}]
    flags = sorted({f"{need.first.name}_{need.second.name}" for need in needs if need.first != need.second})
    ways = [english("SetFlag and WaitFlag for {flags}", flags=", ".join(flags))] * bool(flags)
    ways += sorted({f"PipeBarrier<PIPE_{need.first.name}>" for need in needs if need.first == need.second})
    advised = []
    if removed:
        advised.append(
            english("Remove the barrier at {lines}: nothing needs the order that it adds.", lines=lines_of(removed))
        )
    if lightened:
        advised.append(
            english(
                "In place of the barrier on all pipes at {lines}, use {ways}.",
                lines=lines_of(lightened),
                ways=" and ".join(ways),
            )
        )
    worst = max(barriers, key=lambda index: (study.calls[index].wait, study.calls[index].count))
    waited = sum(study.calls[index].wait for index in barriers) / len(study.shares) / 1000
    passes = sum(workload.counts[index] for index in barriers)
    yield from study.advice(
        "needless-barrier",
        study.calls[worst].place,
        " ".join(advised) + together,
        english(
            "A core passes these barriers {passes:.0f} times, and waits {waited:.3g} us.", passes=passes, waited=waited
        )
        if waited
        else english("A core passes these barriers {passes:.0f} times.", passes=passes),
        time_us,
        barriers=round(passes),
    )


def _candidates(study: Study) -> set[int]:
    """The user's barriers, but for those that a clock or another core may rely on."""
    barriers = set(study.own_calls(lambda call: call.action == Action.BARRIER and call.api.startswith(_BARRIERS)))
    since: set[int] = set()
    stored = False
    for entry, _ in study.workload.steps:
        price = entry.price
        if entry.call in barriers:
            since.add(entry.call)
            barriers -= since if stored and study.waits_for_others else set()
        elif study.calls[entry.call].role == "clock" or (price.action == Action.SIGNAL and price.pipe == Unit.S):
            barriers -= since
        elif price.action in INSTRUCTIONS:
            since, stored = set(), price.action == Action.WRITE
    return barriers
