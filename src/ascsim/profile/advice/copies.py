"""Advice on how copies use global memory."""

from collections.abc import Iterator
from functools import cache

from ascsim.language import english
from ascsim.profile.advice.study import Study, lines_of, size
from ascsim.profile.advice.workload import Step, repriced
from ascsim.profile.model import Advice
from ascsim.profile.recorded import COPIES, Action, Entry

LOW_EFFICIENCY = 0.6
# The model's own error cancels out of these gains, and the changes are small.
LEAST_GAIN = 1.02


def advise(study: Study) -> Iterator[Advice]:
    yield from _misaligned(study)
    yield from _shared_addresses(study)
    yield from _l2_bypass(study)
    yield from _low_efficiency(study)


def _misaligned(study: Study) -> Iterator[Advice]:
    line = int(study.costs["line_bytes"])
    indices = study.own_calls(lambda call: call.is_dma and call.off_grid)
    if not indices:
        return
    calls = sorted((study.calls[index] for index in indices), key=lambda call: -call.off_grid)

    @cache
    def aligned(entry: Entry) -> Entry:
        return repriced(entry, stride=-(-entry.price.stride // line) * line)

    steps = [
        Step(aligned(entry), address // line * line) if entry.call in indices else Step(entry, address)
        for entry, address in study.workload.steps
    ]
    yield from study.advice(
        "misaligned-copy",
        calls[0].place,
        english(
            "Start each copy, and each row of one, at a multiple of {line} B in global memory: "
            "round each core's share, the tile and the row pitch up to {line} B.",
            line=line,
        ),
        english(
            "{share:.0%} of the bursts at {lines} start inside a line of L2 and cross its end.",
            share=sum(call.off_grid for call in calls) / sum(call.bursts for call in calls),
            lines=lines_of(calls),
        ),
        study.time_with(study.workload.with_steps(steps)),
        least_gain=LEAST_GAIN,
        alignment_bytes=line,
    )


def _shared_addresses(study: Study) -> Iterator[Advice]:
    sharers = {entry.call: entry.price.sharers for entry, _ in study.workload.steps if entry.price.sharers >= 4}
    calls = [study.calls[index] for index in study.own_calls(lambda call: call.is_dma) if index in sharers]
    if calls:
        yield from study.advice(
            "shared-addresses",
            calls[0].place,
            english("Have each core start at another part of the shared data, by GetBlockIdx(), and wrap round."),
            english(
                "{cores:.0f} cores read the same addresses in the same order at {lines}, "
                "and requests for one line are served in turn.",
                cores=max(sharers.values()),
                lines=lines_of(calls),
            ),
            study.time_with(study.workload.with_entries(lambda entry: repriced(entry, sharers=1))),
        )


def _l2_bypass(study: Study) -> Iterator[Advice]:
    line = study.costs["line_bytes"]
    written_back = sum(call.write_backs for call in study.calls) * line
    once = study.own_calls(lambda call: call.is_dma and call.action == Action.READ and call.hits < call.misses / 20)
    if not written_back or not once:
        return
    filled = sum(call.misses for index, call in enumerate(study.calls) if index not in once) * line
    left = min(max(filled - study.chip.l2_bytes, 0) / written_back, 1)
    changed = study.workload.with_entries(
        lambda entry: repriced(entry, write_back_share=entry.price.write_back_share * left)
    )
    yield from study.advice(
        "l2-bypass",
        study.calls[once[0]].place,
        english(
            "Call SetL2CacheHint(CacheMode::CACHE_MODE_DISABLE) on the inputs that are read once, "
            "so that L2 keeps the output."
        ),
        english(
            "The reads at {lines} never hit L2, and drive {megabytes:.0f} MB of results out to memory.",
            lines=lines_of(study.calls[index] for index in once),
            megabytes=written_back / 1e6,
        ),
        study.time_with(changed),
    )


def _low_efficiency(study: Study) -> Iterator[Advice]:
    efficiency = study.launch.dma_efficiency
    copies = study.own_calls(lambda call: call.is_dma)
    if efficiency is None or efficiency >= LOW_EFFICIENCY or not copies:
        return
    worst = max((study.calls[index] for index in copies), key=lambda call: call.busy - call.least_own)
    cores = study.workload.cores

    def at_full_speed(entry: Entry) -> Entry:
        if entry.price.action not in COPIES or entry.call not in copies:
            return entry
        call = study.calls[entry.call]
        least = max(call.least_own, call.least_memory * cores) * entry.moved / max(call.moved, 1)
        return repriced(entry, action=Action.WORK, latency=0, fixed=0, busy=least * study.chip.megahertz / 1000)

    burst = worst.moved / worst.bursts
    in_rows = worst.bursts > worst.count and burst < study.costs["line_bytes"]
    each = size(round(worst.moved / worst.count))
    how = english("Copy 16 KiB or more at a time, and issue the next copy before waiting for this one.")
    moved = english("This line moves {size} a copy.", size=each)
    if in_rows:
        how = english(
            "Copy rows of at least {line:.0f} B, and issue the next copy before waiting for this one.",
            line=study.costs["line_bytes"],
        )
        moved = english("This line moves {size} a copy, in rows of {row}.", size=each, row=size(round(burst)))
    if study.is_in_matmul(worst):
        how = english("Have Matmul load more at a time: use CFG_MDL, with larger blocks or a larger stepKa and stepKb.")
    elif worst.count <= len(study.shares) and not in_rows:
        return  # The core has no more to copy.
    yield from study.advice(
        "low-dma-efficiency",
        worst.place,
        how,
        english("DMA efficiency is {share:.0%}, below {low:.0%}.", share=efficiency, low=LOW_EFFICIENCY) + f" {moved}",
        study.time_with(study.workload.with_entries(at_full_speed)),
        least_gain=LEAST_GAIN,
    )
