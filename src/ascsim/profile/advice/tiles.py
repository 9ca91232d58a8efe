"""`small-tiles`: each copy and vector call pays a start-up, which a larger tile spreads over more data."""

import math
from collections.abc import Collection, Iterator
from dataclasses import replace
from functools import cache

from ascsim.language import english
from ascsim.profile.advice.buffering import buffers_in, capacity, covered, doubled, single_buffers
from ascsim.profile.advice.study import LEAST_GAIN, Study, size
from ascsim.profile.advice.workload import Step, Workload, repriced
from ascsim.profile.model import Advice
from ascsim.profile.recorded import ALLOCATION_SHIFT, COPIES, UB, Action, Entry, Unit

REPEAT_BYTES = 256
# The programming guide asks for copies of this size. A tile that has it needs a larger gain to be called small.
ADVISED_BYTES, GAIN_WHEN_LARGE = 16 * 1024, 1.15
# Select keeps its own data at the end of UB.
SELECT_BYTES = 8 * 1024
NEARLY = 1.02


def advise(study: Study) -> Iterator[Advice]:
    workload = study.workload
    copies = [index for index in study.own_calls(lambda call: call.is_dma) if workload.counts[index] >= 2]
    copies = [index for index in copies if not study.is_in_matmul(study.calls[index])]
    copies.sort(key=lambda index: study.calls[index].action != Action.READ)
    if workload.is_cube or not copies:
        return
    first = next(step.entry for step in workload.steps if step.entry.call == copies[0])
    tiles = int(workload.counts[copies[0]])
    looped = {call for call in workload.kept if workload.counts[call] >= max(tiles // 2, 2)}
    single = single_buffers(study)
    room = capacity(study, UB) - SELECT_BYTES * any(call.api.startswith("Select") for call in study.calls)
    second_buffers = covered((x.buffer_begin, x.end) for x in single.values() if x.memory == UB)

    factors = [1 << shift for shift in range(1, tiles.bit_length())]
    factors = [factor for factor in factors if _bytes_needed(study, looped, factor) <= room]
    if not factors:
        return
    # Time changes smoothly with the size, so the last few that fit hold the best.
    times = {factor: study.time_with(enlarged(workload, looped, factor)) for factor in factors[-5:]}
    good = [each for each in times if times[each] <= min(times.values()) * NEARLY]
    factor = next((each for each in good if first.moved * each >= ADVISED_BYTES), min(good, key=times.__getitem__))
    leaves_room = [each for each in times if _bytes_needed(study, looped, each) + second_buffers * each <= room]
    if second_buffers and leaves_room and factor > leaves_room[-1]:
        both = study.time_with(doubled(enlarged(workload, looped, leaves_room[-1]), single))
        factor = leaves_room[-1] if both < times[factor] else factor

    tile = first.moved
    width = (first.bits or 8) / 8
    needed = _bytes_needed(study, looped, factor)
    larger = size(tile * factor)
    if first.bits:
        larger = english("{count:.0f} elements ({size})", count=tile * factor / width, size=larger)
    evidence = english("A core makes this copy {count} times, of {size} each.", count=tiles, size=size(tile))
    if efficiency := study.launch.dma_efficiency:
        evidence = english(
            "A core makes this copy {count} times, of {size} each; DMA efficiency is {share:.0%}.",
            count=tiles,
            size=size(tile),
            share=efficiency,
        )
    yield from study.advice(
        "small-tiles",
        study.calls[copies[0]].place,
        english(
            "Make the tile {factor} times as large: {size} for this copy. "
            "The buffers then take {needed} of UB's {room}.",
            factor=factor,
            size=larger,
            needed=size(needed),
            room=size(capacity(study, UB)),
        ),
        evidence,
        times[factor],
        least_gain=GAIN_WHEN_LARGE if tile >= ADVISED_BYTES else LEAST_GAIN,
        tile_bytes=tile,
        tile_elements=round(tile / width),
        recommended_bytes=tile * factor,
        recommended_elements=round(tile * factor / width),
        factor=factor,
        ub_bytes=needed,
    )


def _bytes_needed(study: Study, looped: Collection[int], factor: int) -> int:
    """What the loop uses of each buffer grows with the tile. The other buffers stay as they are."""
    used: dict[tuple[int, int], int] = {}
    for entry in {step.entry for step in study.workload.steps if step.entry.call in looped}:
        for x in entry.extents:
            if x.memory == UB:
                used[x.buffer_begin, x.buffer_end] = max(used.get((x.buffer_begin, x.buffer_end), 0), x.end)
    touched = covered((begin, end) for (begin, _), end in used.items())
    return max(touched * factor, covered(used)) + covered(buffers_in(study, UB)) - covered(used)


def enlarged(workload: Workload, looped: Collection[int], factor: float) -> Workload:
    """The same work in tiles that are `factor` times as large, which may be less than 1."""
    counts = {call: max(math.ceil(workload.counts[call] / factor), 1) for call in looped}
    most_copies = max(
        (workload.counts[entry.call] for entry, _ in workload.steps if entry.price.action in COPIES), default=math.inf
    )
    thinned = workload.with_counts(counts)
    scales = {call: workload.counts[call] / count for call, count in counts.items()}
    # An inner loop gets more turns, not longer ones.
    inner = {call for call in looped if workload.counts[call] >= 3 * most_copies}
    resize = cache(lambda entry: (_repeated if entry.call in inner else resized)(entry, scales[entry.call]))
    starts: dict[int, int] = {}
    steps = []
    for entry, address in thinned.steps:
        if entry.call in scales:
            start = starts.setdefault(entry.call, address)
            is_near = address >> ALLOCATION_SHIFT == start >> ALLOCATION_SHIFT
            entry, address = resize(entry), start + (address - start) * int(factor) if is_near else address
        steps.append(Step(entry, max(address, 0)))
    return replace(thinned, steps=steps)


def resized(entry: Entry, scale: float) -> Entry:
    price = entry.price
    if price.action in COPIES and price.bursts > 1:
        return repriced(entry, bursts=max(round(price.bursts * scale), 1), busy=price.busy * scale)
    if price.action in COPIES:
        length = max(round(price.burst_bytes * scale / 32), 1) * 32
        return repriced(entry, burst_bytes=length, busy=price.busy * scale)
    if price.action == Action.ISSUE:
        return repriced(entry, arithmetic=price.arithmetic * scale)
    longest = max((extent.end - extent.begin for extent in entry.extents), default=REPEAT_BYTES)
    if price.pipe == Unit.V:
        # A repeat that was not full takes no longer when it is.
        scale = math.ceil(longest * scale / REPEAT_BYTES) / math.ceil(longest / REPEAT_BYTES)
    return repriced(entry, busy=price.busy * scale, conflict=price.conflict * scale)


def _repeated(entry: Entry, times: float) -> Entry:
    price = entry.price
    fixed = (price.fixed + price.latency) * times - price.latency if price.action == Action.WORK else price.fixed
    scaled = {name: getattr(price, name) * times for name in ("issue", "arithmetic", "busy", "conflict")}
    return repriced(entry, fixed=fixed, **scaled)
