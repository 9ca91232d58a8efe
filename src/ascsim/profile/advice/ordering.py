"""Adds the flags and barriers that a changed trace needs, from what each instruction reads and writes."""

import itertools
from collections import defaultdict
from collections.abc import Callable, Sequence
from typing import NamedTuple

from ascsim.profile.advice.workload import Step
from ascsim.profile.recorded import COPIES, GM, INSTRUCTIONS, Action, Entry, Price, Unit

FLAG_CYCLES = 1
# Beyond the library's own slots.
FIRST_SLOT = 1024
# How far back to look for a conflict. A copy is rare enough to look past a whole tile's arithmetic.
COPY_REACH, REACH = 1000, 24
# A scalar access ends before anything later is issued, and the cube orders its own work. A pipe comes last in its own
# list, as waiting for another pipe often orders it after its earlier work.
_QUEUED = (Unit.V, Unit.M, Unit.MTE1, Unit.MTE2, Unit.MTE3, Unit.FIX)
_RIVALS = [
    [other for other in _QUEUED if other != unit] + ([unit] if unit in _QUEUED and unit != Unit.M else [])
    for unit in Unit
]


class Use(NamedTuple):
    memory: int
    begin: int
    end: int
    writes: bool


class Need(NamedTuple):
    """An order that had to be added, and the call of the last step that was dropped before it."""

    first: Unit
    second: Unit
    dropped: int


class _Issued(NamedTuple):
    place: int  # In the new trace.
    uses: Sequence[Use]
    buffers: Sequence[Use]
    known: list[int]


def uses_of(step: Step) -> list[Use]:
    price = step.entry.price
    uses = [Use(each.memory, each.begin, each.end, bool(each.writes)) for each in step.entry.extents]
    if price.action in COPIES:
        reach = (price.bursts - 1) * price.stride
        begin, end = step.address + min(reach, 0), step.address + max(reach, 0) + price.burst_bytes
        # The rows of one tile lie between those of the next, so only the first stands for them.
        end = step.address + price.burst_bytes if abs(price.stride) > price.burst_bytes else end
        uses.append(Use(GM, min(begin, end), end, price.action == Action.WRITE))
    return uses


def _conflict(ours: Sequence[Use], theirs: Sequence[Use]) -> bool:
    return any(
        a.begin < b.end and b.begin < a.end and a.memory == b.memory and (a.writes or b.writes)
        for a in ours
        for b in theirs
    )


def flag(action: Action, unit: int, slot: int = 0) -> Step:
    return Step(Entry(Price(issue=FLAG_CYCLES, action=action, pipe=unit, slot=slot)))


def reordered(
    steps: Sequence[Step], is_dropped: Callable[[Entry], bool], uses: Callable[[Step], Sequence[Use]] = uses_of
) -> tuple[list[Step], set[Need]]:
    """The steps without those that are dropped, and with no more order than their data needs in their place."""
    groups: list[list[Step]] = []
    needs: set[Need] = set()
    issued: list[list[_Issued]] = [[] for _ in Unit]
    # For each pipe, how many instructions of each pipe have ended before its next.
    known = [[0] * len(Unit) for _ in Unit]
    raised: dict[int, list[int]] = defaultdict(lambda: [0] * len(Unit))
    slots = itertools.count(FIRST_SLOT)
    dropped = -1

    def ended(unit: int) -> list[int]:
        return [len(issued[unit]) if other == unit else count for other, count in enumerate(known[unit])]

    def acquire(unit: int, news: Sequence[int]) -> None:
        # The scalar unit issues everything, so all pipes learn what it does.
        for row in known if unit == Unit.S else [known[unit]]:
            row[:] = map(max, row, news)

    for step in steps:
        price, unit = step.entry.price, step.entry.price.pipe
        if is_dropped(step.entry):
            dropped = step.entry.call
            # The flag goes, and the queue's call that made it stays.
            if price.action in (Action.SET, Action.WAIT) and price.issue > FLAG_CYCLES:
                groups.append([Step(Entry(Price(issue=price.issue - FLAG_CYCLES), dropped))])
            continue
        group = []
        if price.action == Action.SET:
            raised[price.slot] = ended(unit)
        elif price.action in (Action.WAIT, Action.TRAIL):
            acquire(unit, raised[price.slot])
        elif price.action == Action.BARRIER:
            acquire(*((Unit.S, [*map(len, issued)]) if unit == Unit.ALL else (unit, ended(unit))))
        elif price.action in INSTRUCTIONS:
            own = uses(step)
            # The compiler tells a vector call's operands apart only by their buffers.
            buffers = [Use(x.memory, x.buffer_begin, x.buffer_end, bool(x.writes)) for x in step.entry.extents]
            reach = COPY_REACH if price.action in COPIES else REACH
            for other in _RIVALS[unit]:
                earlier = issued[other]
                for number in range(len(earlier), max(known[unit][other], len(earlier) - reach), -1):
                    past = earlier[number - 1]
                    if not (_conflict(buffers, past.buffers) if unit == other == Unit.V else _conflict(own, past.uses)):
                        continue
                    needs.add(Need(Unit(other), Unit(unit), dropped))
                    if other == unit:
                        group.append(flag(Action.BARRIER, unit))
                        acquire(unit, ended(unit))
                    else:
                        slot = next(slots)
                        groups[past.place].append(flag(Action.SET, other, slot))
                        group.append(flag(Action.WAIT, unit, slot))
                        acquire(unit, past.known)
                    break
            issued[unit].append(_Issued(len(groups), own, buffers, known[unit].copy()))
            issued[unit][-1].known[unit] = len(issued[unit])
        groups.append([*group, step])
    return [step for group in groups for step in group], needs
