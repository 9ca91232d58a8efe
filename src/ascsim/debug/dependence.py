"""Compares the inputs that a wrong element was made from with those that the reference's element depends on."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from ascsim.debug.evidence import Output, Sign, Weight
from ascsim.debug.log import MOST_STEPS_BYTES
from ascsim.debug.numbers import Array, encoded
from ascsim.debug.replays import Argument, Tables
from ascsim.debug.slices import Node, Slice
from ascsim.debug.spans import Span, merged, within
from ascsim.debug.story import element_name, inputs_of

# The elements that the reference may be given in all, for one wrong element.
_MOST_WORK = 100_000_000
_MOST_ENDS = 16


@dataclass(frozen=True)
class Reference:
    """`output` computes the flat output with one of the inputs replaced. It gives None if the reference raises."""

    inputs: Mapping[str, Array]
    output: Callable[[str, Array], Array | None]


@dataclass
class Differences:
    signs: list[Sign] = field(default_factory=list)
    shifts: list[int] = field(default_factory=list)  # From an element that is used to the one that should be.


def compare(history: Slice, output: Output, index: int, reference: Reference) -> Differences:
    return _Comparison(history, output, index, reference).run()


def _other_values(array: Array, indices: Array) -> Iterator[Array]:
    """A maximum heeds only large ones, and an index must stay in its range."""
    generator = np.random.default_rng(0)
    if array.dtype.kind == "b":
        yield ~array.flat[indices]
    elif array.dtype.kind in "iu":
        low, high, own = array.min(), array.max(), array.flat[indices]
        yield from (np.where(own == high, low, own + 1), np.where(own == low, high, low), own ^ 1)
    else:
        values = array.astype(np.float64)
        reach = 1 + float(abs(values[np.isfinite(values)]).max(initial=0))
        for sign in (1, -1):
            yield sign * reach * generator.uniform(1.25, 2, indices.size)


def _past_calls_in_place(node: Node) -> Node:
    """A call that updates some elements of a buffer leaves the rest for whatever reads the buffer next."""
    while node.consumers and node.step.formula:
        result = node.step.result
        if not any(each.reads and each.low == result.low for each in node.step.operands):
            break
        made = [each.producer.step.result for each in node.sources if each.producer]
        if not any(each.low == result.low and each.bits > result.bits for each in made):
            break
        node = node.consumers[-1]
    return node


class _Comparison:
    def __init__(self, history: Slice, output: Output, index: int, reference: Reference) -> None:
        self._history, self._output, self._index, self._reference = history, output, index, reference
        self._log, self._replays = history.log, history.replays
        self._nodes = [each for each in history.nodes if each.launch is self._log.launch]
        self._calls_left = _MOST_WORK // (sum(each.size for each in reference.inputs.values()) + 10_000)

    def run(self) -> Differences:
        found, used = Differences(), inputs_of(self._history)
        for argument, name in self._named_arguments():
            own = used.get(argument.name)
            dropped = self._ends_of_dropped(name, own.indices if own else np.empty(0, np.int64))
            ends = sorted({end for run in (own.runs if own else [])[:_MOST_ENDS] for end in (run[0], run[1] - 1)})
            verdicts = {end: self._depends(name, np.array([end])) for end in ends}
            added = [end for end in ends if verdicts[end] is False and self._reaches_result(argument, name, end)]
            proper = [end for end in ends if verdicts[end]]
            found.shifts += [one - other for one in dropped for other in (*added[:1], *added[-1:])]
            is_shifted = bool(dropped and added)
            for element in dropped:
                found.signs += self._where_dropped(argument, name, element, added)
            if added:
                found.signs += self._where_added(argument, name, added[0], [] if is_shifted else proper, dropped)
        return found

    def _named_arguments(self) -> Iterator[tuple[Argument, str]]:
        """Each with the reference's name for it, which a function around a kernel may have changed."""
        self._replays.undo()
        for argument in dict.fromkeys(each for each in self._log.launch.arguments if not each.is_constant):
            inputs = self._reference.inputs
            names = [name for name, each in inputs.items() if each.nbytes == argument.size > 0]
            # What the launch never read has not been kept.
            is_kept = bool(names) and self._log.launch.allocation_at(argument.start) is not None
            content = self._replays.read(argument.start, argument.size) if is_kept else None
            same = [name for name in names if content is None or inputs[name].tobytes() == content.tobytes()]
            if argument.name in same or (same and content is not None):
                yield argument, argument.name if argument.name in same else same[0]

    def _depends(self, name: str, indices: Array) -> bool | None:
        """None if that cannot be told."""
        array, usual, verdict = self._reference.inputs[name], self._output.expected[self._index], None
        for values in _other_values(array, indices):
            self._calls_left -= 1
            if self._calls_left < 0:
                return None
            changed = array.astype(array.dtype if array.dtype.kind in "biu" else np.float64)
            changed.flat[indices] = values
            if (output := self._reference.output(name, changed)) is not None and output.size == self._output.wrong.size:
                if not np.isclose(output[self._index], usual, 1e-9, 0, equal_nan=True):
                    return True
                verdict = False
        return verdict

    def _ends_of_dropped(self, name: str, used: Array) -> list[int]:
        """The first and the last element that the reference depends on, and the kernel does not use."""
        is_other = np.ones(self._reference.inputs[name].size, bool)
        is_other[used] = False
        ends, others = list[int](), np.flatnonzero(is_other)
        for group in (others, others[::-1]) if others.size and self._depends(name, others) else ():
            while group.size > 1:
                first, second = np.split(group, [group.size // 2])
                group = first if self._depends(name, first) else second
            ends += group.tolist() if self._depends(name, group) else []
        return list(dict.fromkeys(ends))

    @cached_property
    def _window(self) -> tuple[int, int]:
        end, sizes = self._nodes[-1].index + 1, self._log.bytes_before
        return int(np.searchsorted(sizes, sizes[end] - MOST_STEPS_BYTES)), end

    def _details(self) -> Tables:
        return self._replays.details(self._log.launch, self._log.block, *self._window)

    @cached_property
    def _usual(self) -> Tables:
        return self._details()

    def _reach(self, argument: Argument, name: str, element: int) -> dict[int, list[Span]]:
        """The results that change with one input element, by their step."""
        usual, array = self._usual, self._reference.inputs[name]
        address = argument.start + element * array.itemsize
        self._replays.write(address, encoded(next(_other_values(array, np.array([element]))), array.dtype.name))
        changed = self._details()
        self._replays.write(address, array.flat[element : element + 1].tobytes())
        if not np.array_equal(changed.operands["after"], usual.operands["after"]):
            return {}
        differs, operands = changed.values != usual.values, usual.operands
        is_load = usual.steps["operation"][operands["step"]] == self._replays.operations.index("ScalarLoad")
        starts = np.where(is_load, operands["before"], operands["after"])
        every_start = np.unique(np.r_[operands["before"], operands["after"], differs.size])
        touched = every_start[np.unique(np.searchsorted(every_start, np.flatnonzero(differs), side="right") - 1)]
        reach: dict[int, list[Span]] = {}
        for at in np.flatnonzero(np.isin(starts, touched)).tolist():
            operand, start = self._replays.operand(usual, at), int(starts[at])
            bytes_ = np.flatnonzero(differs[start : start + operand.bits // 8])
            runs = np.split(bytes_, np.flatnonzero(np.diff(bytes_) > 4) + 1)
            spans = [span for run in runs for span in operand.spans(int(run[0]) * 8, int(run[-1]) * 8 + 8)]
            index = usual.first + int(operands["step"][at])
            reach[index] = merged([*reach.get(index, ()), *spans])
        return reach

    @staticmethod
    def _reached(node: Node, reach: dict[int, list[Span]]) -> list[Span]:
        """The part of the node's share in the wrong element."""
        changed = reach.get(node.index, [])
        return merged(part for _, spans in node.results for span in spans for part in within(changed, *span))

    def _reaches_result(self, argument: Argument, name: str, element: int) -> bool:
        return bool(self._reached(self._nodes[-1], self._reach(argument, name, element)))

    def _name(self, argument: Argument, element: int) -> str:
        return element_name(argument.name, element, argument.shape)

    def _readers(self, argument: Argument, element: int, itemsize: int) -> list[Node]:
        """The nodes that read the argument, the nearest to that element first."""
        bit, low, high = (
            (argument.start + element * itemsize) * 8,
            argument.start * 8,
            (argument.start + argument.size) * 8,
        )
        parts = [(node, within(spans, low, high)) for node, spans in self._history.origins]
        distances = {
            node: min(max(begin - bit, bit - end, 0) for begin, end in spans) for node, spans in parts if spans
        }
        return sorted(distances, key=distances.__getitem__)

    def _where_dropped(self, argument: Argument, name: str, element: int, added: list[int]) -> Iterator[Sign]:
        reach, wrong = self._reach(argument, name, element), self._output.element(self._index)
        dropped = self._name(argument, element)
        fact = f"{wrong} should depend on {dropped}" + (
            f" and not on {self._name(argument, added[0])}" if added else ""
        )
        passed_by = [
            node
            for node in self._nodes
            if node.index not in reach and any(each.producer and each.producer.index in reach for each in node.sources)
        ]
        for node in dict.fromkeys(map(_past_calls_in_place, passed_by)):
            yield Sign(
                Weight.DEPENDENCE, node.step.site, f"{fact}. That gets as far as this call, which does not read it"
            )
        on_the_way = {node.index for node in self._nodes}
        if reach and not passed_by and (last := max(reach)) not in on_the_way:
            line = self._replays.location(self._log.plain(last).site).line
            for node in self._nodes:
                if node.index > last and any(each.writes and each.pieces(reach[last]) for each in node.step.operands):
                    reason = f"{fact}. This call overwrites what line {line} has made of it"
                    yield Sign(Weight.DEPENDENCE, node.step.site, reason)
                    break
            yield Sign(Weight.LIKELY, self._log.plain(last).site, f"{fact}. That gets no further than this call")
        if not reach and not self._history.origins:
            for node in [each for each in self._nodes if each.sources][:1]:
                yield Sign(Weight.DEPENDENCE, node.step.site, f"{fact}, but no input has got as far as this call")
        if self._log.launch.allocation_at(argument.start) is None:
            yield from self._rereaders(argument, f"{fact}, but nothing reads `{argument.name}`")
        for node in self._readers(argument, element, self._reference.inputs[name].itemsize)[:1]:
            if node.index not in reach:
                yield Sign(Weight.DEPENDENCE, node.step.site, f"{fact}, which this call does not read")

    def _rereaders(self, unread: Argument, fact: str) -> Iterator[Sign]:
        """Those that read another argument of its size a second time."""
        for other in (each for each in self._log.launch.arguments if each.size == unread.size):
            seen: list[Span] = []
            for node, spans in sorted(self._history.origins, key=lambda each: each.node.index):
                own = within(spans, other.start * 8, (other.start + other.size) * 8)
                if any(within(seen, *span) for span in own):
                    yield Sign(Weight.DEPENDENCE, node.step.site, f"{fact}, and this call reads `{other.name}` again")
                seen = merged([*seen, *own])

    def _where_added(
        self, argument: Argument, name: str, element: int, proper: list[int], dropped: list[int]
    ) -> Iterator[Sign]:
        reach, added = self._reach(argument, name, element), self._name(argument, element)
        fact = f"{self._output.element(self._index)} should not depend on {added}"
        fact += f" but on {self._name(argument, dropped[0])}" if dropped else ""
        path = [node for node in self._nodes if self._reached(node, reach)]
        if proper:
            rightful = self._reach(argument, name, min(proper, key=lambda each: abs(each - element)))
            for node in path:
                if any(within(self._reached(node, rightful), *span) for span in self._reached(node, reach)):
                    yield Sign(Weight.DEPENDENCE, node.step.site, f"{fact}, which this call mixes in")
                    break
        for node in path[:1]:
            yield Sign(Weight.LIKELY, node.step.site, f"{fact}, which this call reads")
