"""Advice on the vector unit."""

from collections.abc import Iterator

from ascsim.language import english
from ascsim.profile.advice.study import Study, lines_of
from ascsim.profile.advice.workload import repriced
from ascsim.profile.model import Advice
from ascsim.profile.recorded import Action, Unit

LOW_UTILIZATION = 0.8
BLOCK_BYTES = 32


def advise(study: Study) -> Iterator[Advice]:
    yield from _bank_conflicts(study)
    yield from _low_utilization(study)


def _bank_conflicts(study: Study) -> Iterator[Advice]:
    indices = sorted(study.own_calls(lambda call: call.conflict), key=lambda index: -study.calls[index].conflict)
    if not indices:
        return
    calls = [study.calls[index] for index in indices]
    round_bytes = int(study.costs["bank_groups"]) * BLOCK_BYTES
    entry = max(
        (step.entry for step in study.workload.steps if step.entry.call == indices[0]),
        key=lambda each: each.price.conflict,
    )
    sources = sorted({extent.begin for extent in entry.extents if extent.reads})
    if entry.price.conflict > 1.5 * entry.price.busy:
        how = english(
            "Use a block stride that is odd: blocks {bytes} B apart are in one group of banks.", bytes=round_bytes
        )
    elif sources[1:] and (sources[1] - sources[0]) % round_bytes != round_bytes // 2:
        how = english(
            "Place the sources, now at {first} and {second} in UB, an odd multiple of {bytes} B "
            "apart, by padding the buffers before them.",
            first=sources[0],
            second=sources[1],
            bytes=round_bytes // 2,
        )
    else:
        how = english(
            "Place the result a multiple of {bytes} B from its source, or in another 64 KiB of UB.", bytes=round_bytes
        )
    lost = sum(call.conflict for call in calls)
    yield from study.advice(
        "bank-conflict",
        calls[0].place,
        how,
        english(
            "Operands meet in UB's banks at {lines}, which is {share:.0%} of those calls' time.",
            lines=lines_of(calls),
            share=lost / sum(call.busy for call in calls),
        ),
        study.time_with(study.workload.with_entries(lambda each: repriced(each, conflict=0))),
    )


def _low_utilization(study: Study) -> Iterator[Advice]:
    launch = study.launch
    work = study.own_calls(lambda call: call.pipe == Unit.V and call.action == Action.WORK)
    if launch.bound != "vector" or not work or (launch.vector_utilization or 0) >= LOW_UTILIZATION:
        return
    busy = (launch.vector_utilization or 0) * launch.time_us
    yield from study.advice(
        "low-vector-utilization",
        study.calls[work[0]].place,
        english("Keep the vector unit fed: overlap copies with arithmetic, and give every core the same work."),
        english(
            "The vector unit is the busiest pipe, but works for only {share:.0%} of the time, "
            "below {low:.0%}. The launch's start-up is {start_up:.0%}.",
            share=launch.vector_utilization,
            low=LOW_UTILIZATION,
            start_up=launch.start_up_us / launch.time_us,
        ),
        min(busy + launch.start_up_us, launch.time_us),
        least_gain=1,
    )
