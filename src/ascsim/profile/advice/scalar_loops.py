"""`scalar-loop`: a loop of GetValue and SetValue does one element at a time what a vector call does for a tile."""

import math
import re
from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from itertools import pairwise

from ascsim.diagnose.model import Location
from ascsim.diagnose.sources import source_line
from ascsim.language import english
from ascsim.profile.advice.ordering import reordered
from ascsim.profile.advice.study import Study, lines_of
from ascsim.profile.advice.workload import Step
from ascsim.profile.model import Advice
from ascsim.profile.recorded import ALLOCATION_SHIFT, GM, INSTRUCTIONS, UB, Action, Call, Entry, Extent, Price, Unit

# Fewer accesses than these are no loop over data: they may be the copy of a tiling.
LEAST_ACCESSES = 128
REPEAT_BYTES, TILE_BYTES, USUAL_WIDTH = 256, 16 * 1024, 4
# Where data that the loop took from global memory would lie.
STAGING = 1 << 24
_CHOICE = re.compile(r"\bif\b|\?|\bmax\b|\bmin\b")


def advise(study: Study) -> Iterator[Advice]:
    workload = study.workload
    tiles = max((workload.counts[index] for index in study.own_calls(lambda call: call.is_dma)), default=1)
    cores = len(study.shares)
    loops = study.own_calls(lambda call: call.accesses / cores >= max(2 * tiles, LEAST_ACCESSES))
    if workload.is_cube or not loops:
        return
    calls = [study.calls[index] for index in loops]
    places = {(call.location, call.api) for call in calls}
    own = set(study.own_calls(lambda call: (call.location, call.api) in places))

    # The loop's own arithmetic comes before the accesses that it goes with.
    work = [step.entry.call for step in workload.steps if step.entry.price.action not in (Action.SET, Action.WAIT)]
    for call, following in reversed([*pairwise(work)]):
        own |= {call} if following in own and study.calls[call].role == "arithmetic" else set()

    def is_dropped(entry: Entry) -> bool:
        price = entry.price
        return price.action in (Action.SET, Action.WAIT) and (Unit.S in (entry.setter, price.pipe) or entry.call in own)

    steps, _ = reordered(_vectorised(workload.steps, own, study.costs), is_dropped)
    accesses = sum(call.accesses for call in calls) / cores
    busy = sum(study.calls[index].busy + study.calls[index].issue for index in own) / cores / 1000
    how = english("vector calls, such as Add, Muls or ReduceSum")
    if _chooses(calls):
        how = english("vector calls: Compare and Select do a choice for each element")
    advised = english("Replace the loop over elements with {calls}.", calls=how)
    if any(not step.entry.extents for step in workload.steps if step.entry.call in loops):
        advised = english("Copy tiles to UB with DataCopy, and replace the loop over elements with {calls}.", calls=how)
    yield from study.advice(
        "scalar-loop",
        calls[0].place,
        f"{advised} " + english("The gain assumes that about one call does for each access in the loop."),
        english(
            "A core makes {count:.0f} scalar accesses at {lines}, which take {busy:.3g} us.",
            count=accesses,
            lines=lines_of(calls),
            busy=busy,
        ),
        study.time_with(workload.with_steps(steps)),
        accesses=round(accesses),
    )


def _chooses(calls: Sequence[Call]) -> bool:
    """Whether the loop's text has a condition. The trace does not show the scalar unit's own branches."""
    file = calls[0].location.file
    numbers = [call.location.line for call in calls if call.location.file == file]
    lines = (source_line(Location(file, number)) or "" for number in range(min(numbers), max(numbers) + 1))
    return any(_CHOICE.search(line.partition("//")[0]) for line in lines)


def _vectorised(steps: Sequence[Step], own: Collection[int], costs: Mapping[str, float]) -> list[Step]:
    result: list[Step] = []
    loop: dict[int, list[Entry]] = defaultdict(list)
    for step in steps:
        if step.entry.call in own:
            loop[step.entry.call] += [step.entry] if step.entry.price.action in INSTRUCTIONS else []
            continue
        result += _as_vector_calls([entries for entries in loop.values() if entries], costs)
        loop.clear()
        result.append(step)
    return result + _as_vector_calls([entries for entries in loop.values() if entries], costs)


def _as_vector_calls(loop: Sequence[Sequence[Entry]], costs: Mapping[str, float]) -> list[Step]:
    """For the accesses of each call in one run of a loop."""
    accesses = [entries for entries in loop if entries[0].accesses]
    if not accesses:
        return []
    extents = [extent for entries in accesses for entry in entries for extent in entry.extents]
    width = min((extent.end - extent.begin for extent in extents), default=USUAL_WIDTH)
    most = max(sum(entry.accesses for entry in entries) for entries in accesses) * min(width, 8)
    missed = [entries for entries in loop if not entries[0].accesses]
    totals = [sum(each.price.bursts * each.price.burst_bytes for each in entries) for entries in missed]
    tiles = max(round(max(totals, default=0) / TILE_BYTES), 1)
    arithmetic = Price(
        issue=costs["issue_cycles"],
        latency=costs["vector_start_cycles"],
        busy=math.ceil(most / tiles / REPEAT_BYTES),
        action=Action.WORK,
        pipe=Unit.V,
    )
    steps = []
    for tile in range(tiles):
        copies = [
            _copy(index, tile, total // tiles, stores=entries[0].source != GM)
            for index, (entries, total) in enumerate(zip(missed, totals, strict=True))
        ]
        staged = [copy.entry.extents[0] for copy in copies]
        steps += [copy for copy in copies if copy.entry.price.action == Action.READ]
        steps += [Step(Entry(arithmetic, extents=(*_merged(extents), *staged)))] * max(len(accesses) - 1, 1)
        steps += [copy for copy in copies if copy.entry.price.action == Action.WRITE]
    return steps


def _copy(array: int, tile: int, length: int, *, stores: bool) -> Step:
    """Of a tile of an array that the loop used in global memory, through two buffers."""
    begin = STAGING + 2 * array + tile % 2
    action, pipe = (Action.WRITE, Unit.MTE3) if stores else (Action.READ, Unit.MTE2)
    price = Price(bursts=1, burst_bytes=max(length, 1), miss_share=1, action=action, pipe=pipe)
    extent = Extent(UB, 1, 1, begin, begin + 1, begin, begin + 1)
    return Step(Entry(price, extents=(extent,)), (array + 1 << ALLOCATION_SHIFT) + tile * 2 * TILE_BYTES)


def _merged(extents: Sequence[Extent]) -> list[Extent]:
    """One for each buffer."""
    by_buffer: dict[tuple[int, int], Extent] = {}
    for x in extents:
        known = by_buffer.get((x.buffer_begin, x.writes), x)
        by_buffer[x.buffer_begin, x.writes] = x._replace(begin=min(x.begin, known.begin), end=max(x.end, known.end))
    return list(by_buffer.values())
