"""Whether the kernel has taken two of its inputs for each other."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import combinations

from ascsim.debug.evidence import Sign, Weight
from ascsim.debug.repairs import Judge
from ascsim.debug.slices import Node, Slice
from ascsim.debug.spans import within
from ascsim.debug.story import inputs_of

MOST_BYTES = 1 << 22


def exchanges(history: Slice, judge: Judge) -> Iterator[Sign]:
    replays, arguments = history.replays, [each.argument for each in inputs_of(history).values()]
    for one, other in combinations(arguments, 2):
        if one.size != other.size or one.size > MOST_BYTES:
            continue
        replays.undo()
        first, second = (replays.read(each.start, each.size) for each in (one, other))
        if first is None or second is None:
            continue
        replays.write(one.start, second.tobytes())
        replays.write(other.start, first.tobytes())
        is_right = judge.is_all_right()
        replays.write(one.start, first.tobytes())
        replays.write(other.start, second.tobytes())
        if is_right:
            spans = [(each.start * 8, (each.start + each.size) * 8) for each in (one, other)]
            readers = [node for node, read in history.origins if any(within(read, *each) for each in spans)]
            users = sorted({_first_to_compute(each) for each in readers}, key=lambda each: each.index)
            reason = f"{judge.scope} is right if `{one.name}` and `{other.name}` change places"
            reader = min(readers, key=lambda each: each.index)
            yield Sign(Weight.PROVED, users[0].step.site, f"{reason}; this call is the first to compute on either")
            yield Sign(Weight.PROVED, reader.step.site, f"{reason}; this call is the first to read either")
            yield from (Sign(Weight.PROVED, each.step.site, f"{reason}; it computes on one") for each in users[1:])


def _first_to_compute(node: Node) -> Node:
    while node.consumers and (node.step.only_moves or node.step.formula == "Cast"):
        node = node.consumers[-1]
    return node
