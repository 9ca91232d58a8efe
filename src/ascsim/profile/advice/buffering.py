"""`no-double-buffering`: a loop's copies always use the same buffer, so they take turns with its arithmetic."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import replace

from ascsim.language import english
from ascsim.profile.advice.ordering import Use, reordered, uses_of
from ascsim.profile.advice.study import Study, lines_of, size
from ascsim.profile.advice.workload import Step, Workload, repriced
from ascsim.profile.model import Advice
from ascsim.profile.recorded import ALLOCATION_SHIFT, COPIES, GM, MEMORIES, Action, Entry, Extent, Unit

SECOND_BUFFER = 1 << 30
# Flags that give a buffer back to the pipe that fills it.
_BACKWARD = {
    (Unit.V, Unit.MTE2),
    (Unit.MTE3, Unit.V),
    (Unit.MTE3, Unit.MTE2),
    (Unit.MTE1, Unit.MTE2),
    (Unit.M, Unit.MTE1),
    (Unit.FIX, Unit.M),
}


def advise(study: Study) -> Iterator[Advice]:
    single = single_buffers(study)
    if not single:
        return
    memory = max(single.values(), key=lambda extent: extent.end - extent.begin).memory
    extra = covered((x.buffer_begin, x.buffer_end) for x in single.values() if x.memory == memory)
    free = capacity(study, memory) - covered(buffers_in(study, memory))
    time_us = study.time_with(doubled(study.workload, single))
    how = english(
        "It takes {extra} more of {memory}, and {free} is free.",
        extra=size(extra),
        memory=MEMORIES[memory],
        free=size(free),
    )
    if extra > free:
        halved = doubled(study.workload.with_entries(_halved), single)
        time_us = study.time_with(replace(halved, stretch=2 * halved.stretch))
        how = english(
            "Halve the tile to make room: {memory} has only {free} free.", memory=MEMORIES[memory], free=size(free)
        )
    calls = [study.calls[index] for index in study.own_calls(lambda call: True) if index in single]
    bound = study.launch.bound
    yield from study.advice(
        "no-double-buffering",
        calls[0].place,
        english(
            "Give each queue two buffers, as in InitBuffer(queue, 2, bytes), or alternate between two tensors, "
            "so that one tile is copied while another is computed."
        )
        + f" {how}",
        english(
            "The copies at {lines} use the same buffer for every tile. "
            "The busiest pipe, {pipe}, works for {share:.0%} of the time.",
            lines=lines_of(calls),
            pipe=bound,
            share=study.launch.pipes[bound] / study.launch.time_us,
        ),
        time_us,
        extra_bytes=extra,
        free_bytes=free,
    )


def _halved(entry: Entry) -> Entry:
    price = entry.price
    shape = {"bursts": price.bursts // 2} if price.bursts > 1 else {"burst_bytes": -(-price.burst_bytes // 2)}
    return repriced(entry, busy=price.busy / 2, conflict=price.conflict / 2, **shape)


def covered(ranges: Iterable[tuple[int, int]]) -> int:
    """The bytes in any of the ranges."""
    total = reached = 0
    for begin, end in sorted(ranges):
        total += max(end - max(begin, reached), 0)
        reached = max(reached, end)
    return total


def capacity(study: Study, memory: int) -> int:
    return list(study.chip.memory_bytes.values())[memory]


def buffers_in(study: Study, memory: int) -> set[tuple[int, int]]:
    mapped = study.launch.memory["buffers"] if study.launch.memory else ()
    entries = {step.entry for step in study.workload.steps}
    return {(x.buffer_begin, x.buffer_end) for entry in entries for x in entry.extents if x.memory == memory} | {
        (each["offset"], each["offset"] + each["bytes"]) for each in mapped if each["memory"] == MEMORIES[memory]
    }


def single_buffers(study: Study) -> dict[int, Extent]:
    """By call, the places that a loop's copies use for every tile of their allocation."""
    rounds: dict[tuple[int, int], list[set[int]]] = defaultdict(list)
    calls: dict[tuple[int, int], dict[int, Extent]] = defaultdict(dict)
    computes = any(step.entry.price.action == Action.WORK for step in study.workload.steps)
    current: set[tuple[int, int]] = set()
    for entry, address in study.workload.steps:
        price = entry.price
        if price.action in COPIES and entry.extents and not study.is_in_matmul(study.calls[entry.call]):
            stream = (price.action, address >> ALLOCATION_SHIFT)
            # A kernel that only copies has its tiles between the copies the other way.
            current = current if computes else {each for each in current if each[0] == price.action}
            if stream not in current:
                current.add(stream)
                rounds[stream].append(set())
            extent = max(entry.extents, key=lambda each: each.end - each.begin)
            rounds[stream][-1].add(extent.begin)
            calls[stream].setdefault(entry.call, extent)
        elif price.action == Action.WORK:
            current = set()
    streams = [stream for stream, places in rounds.items() if places[1:] and all(x <= places[0] for x in places)]
    return {call: extent for stream in streams for call, extent in calls[stream].items()}


def doubled(workload: Workload, single: dict[int, Extent], also_dropped: Collection[int] = ()) -> Workload:
    """Each turn of the loop uses the other of two buffers."""
    # A buffer changes sides when it is next filled, or has been emptied, by the first of the calls that copy it.
    places = {(extent.memory, extent.buffer_begin, extent.buffer_end): 0 for extent in single.values()}
    last_use: dict[tuple[int, int, int], int] = {}
    loaded = {(x.memory, x.buffer_begin, x.buffer_end) for step in workload.steps for x in _loads(step, single)}

    def uses(step: Step) -> Sequence[Use]:
        result = []
        for use in uses_of(step):
            for place in places:
                if use.memory == GM or use.memory != place[0] or use.begin >= place[2] or use.end <= place[1]:
                    continue
                action = step.entry.price.action
                before = last_use.get(place, action)
                if action != before and (action == Action.READ if place in loaded else before == Action.WRITE):
                    places[place] ^= SECOND_BUFFER
                last_use[place] = action
                use = use._replace(begin=use.begin + places[place], end=use.end + places[place])
            result.append(use)
        return result

    backward = {
        step.entry.price.slot
        for step in workload.steps
        if step.entry.price.action == Action.WAIT and (step.entry.setter, step.entry.price.pipe) in _BACKWARD
    }

    def is_dropped(entry: Entry) -> bool:
        is_flag = entry.price.action in (Action.SET, Action.WAIT)
        return (is_flag and entry.price.slot in backward) or entry.call in also_dropped

    return workload.with_steps(reordered(workload.steps, is_dropped, uses)[0])


def _loads(step: Step, single: dict[int, Extent]) -> Sequence[Extent]:
    return step.entry.extents if step.entry.price.action == Action.READ and step.entry.call in single else ()
