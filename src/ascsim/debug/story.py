"""What `ascsim.why` returns: a slice, as names, lines and numbers."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ascsim.debug.log import ON_CHIP
from ascsim.debug.numbers import Array, bits_of, from_word, spelled
from ascsim.debug.replays import Argument
from ascsim.debug.slices import Node, Origin, Slice
from ascsim.debug.spans import Span, length, merged, within, without
from ascsim.diagnose.model import Location, Related
from ascsim.diagnose.text import TextRenderer, plural

MOST_VALUES, MOST_RUNS, MOST_CORES = 4, 4, 4


@dataclass(frozen=True)
class Input:
    """The elements of one argument that a value was made from, as runs of flat indices."""

    argument: Argument
    width: int
    runs: list[Span]

    @property
    def indices(self) -> Array:
        begins, ends = np.array(self.runs).T
        lengths = ends - begins
        return np.asarray(np.repeat(ends - np.cumsum(lengths), lengths) + np.arange(lengths.sum()))

    def spelled(self) -> str:
        name = self.argument.name
        runs = [
            element_name(name, begin, self.argument.shape)
            + (f" to {element_name(name, end - 1, self.argument.shape)}" if end - begin > 1 else "")
            for begin, end in self.runs[:MOST_RUNS]
        ]
        more = len(self.runs) - len(runs)
        return ", ".join(runs) + (f", and {length(self.runs[MOST_RUNS:]):,} more" if more else "")


def element_name(name: str, index: int, shape: Sequence[int] | None) -> str:
    indices = np.unravel_index(index, shape) if shape is not None else [index]
    return f"{name}[{', '.join(map(str, indices))}]"


def arguments_read(origin: Origin) -> Iterator[tuple[Argument | None, list[Span]]]:
    """The origin's parts, each with the argument that it lies in. Memory that held no data is in none."""
    launch, spans = origin.node.launch, origin.spans
    arguments = list(launch.arguments)
    for each in launch.allocations if not arguments else ():
        starts = sorted((word, place) for place, word in enumerate(launch.words) if 0 <= word - each.start < each.size)
        ends = [*(start for start, _ in starts[1:]), each.start + each.size]
        arguments += [Argument(f"argument {at}", start, end - start) for (start, at), end in zip(starts, ends)]
    for argument in arguments:
        allocation = launch.allocation_at(argument.start)
        part = within(spans, argument.start * 8, (argument.start + argument.size) * 8)
        if part and not (allocation and allocation.was_blank):
            spans = without(spans, part)
            yield argument, part
    if spans:
        yield None, spans


def inputs_of(history: Slice) -> dict[str, Input]:
    found: dict[Argument, list[Span]] = defaultdict(list)
    widths: dict[Argument, int] = {}
    for origin in history.origins:
        for argument, spans in arguments_read(origin):
            if argument is not None and not argument.is_constant:
                count = argument.shape is not None and int(np.prod(argument.shape))
                width = widths.setdefault(argument, argument.size * 8 // count if count else bits_of(origin.node.dtype))
                start = argument.start * 8
                found[argument] += [((begin - start) // width, -((start - end) // width)) for begin, end in spans]
    ordered = sorted(found, key=[*history.nodes[-1].launch.arguments, *sorted(found)].index) if found else []
    return {each.name: Input(each, widths[each], merged(found[each])) for each in ordered}


def unwritten_bits(history: Slice) -> dict[Node, int]:
    """How much each node reads that held no data."""
    found = {
        node: sum(length(each.spans) for each in node.sources if not each.producer and each.spans[0][0] >= ON_CHIP)
        for node in history.nodes
    }
    for origin in history.origins:
        for argument, spans in arguments_read(origin):
            allocation = origin.node.launch.allocation_at(spans[0][0] // 8)
            if argument is None and allocation is not None and allocation.was_blank:
                found[origin.node] += length(spans)
    return {node: bits for node, bits in found.items() if bits}


class StoryStep:
    """One call. `values` are those of its results that the element was made from."""

    def __init__(self, history: Slice, node: Node) -> None:
        self._replays, self._node = history.replays, node
        self.api = history.replays.api(node.step.site)

    @property
    def location(self) -> Location:
        return self._replays.location(self._node.step.site)

    @property
    def core(self) -> str:
        return self._node.launch.core_name(self._node.step.core)

    @cached_property
    def values(self) -> Array:
        return self._node.values

    def __repr__(self) -> str:
        return f"<{self.api} at {self.location}: {_summary(self.values)}>"


class Story:
    """`inputs` has the flat indices of each input that the element was made from, and `steps` the calls, oldest first.

    If `is_exact` is false, the kernel's own C++ had too many loads to tell apart, and some of them may not belong.
    """

    def __init__(self, history: Slice, name: str, value: str) -> None:
        self._slice, self._name, self._value = history, name, value
        self._inputs = inputs_of(history)
        self.steps = [StoryStep(history, node) for node in history.nodes]
        self.is_exact = history.is_exact

    @cached_property
    def inputs(self) -> dict[str, list[int]]:
        return {name: each.indices.tolist() for name, each in self._inputs.items()}

    def __repr__(self) -> str:
        return str(self)

    def __str__(self) -> str:
        if not self.steps:
            return TextRenderer().account("why", f"{self._name} is {self._value}, and no kernel wrote it", [], [])
        counts = [f"{length(each.runs):,} of {name}" for name, each in self._inputs.items()]
        total = sum(length(each.runs) for each in self._inputs.values())
        made = f"{total:,} input element{'s' * (total != 1)}" if total else "no input element"
        heading = f"{self._name} is {self._value}, made from {made}" + f" ({', '.join(counts)})" * (len(counts) > 1)
        by_line: dict[tuple[Location, str], list[tuple[Node, StoryStep]]] = defaultdict(list)
        for node, step in zip(self._slice.nodes, self.steps):
            by_line[step.location, step.api].append((node, step))
        unwritten = unwritten_bits(self._slice)
        marks = [Related(place, _label(steps, unwritten), api) for (place, api), steps in by_line.items()]
        notes = [("from", each.spelled()) for each in self._inputs.values()]
        cores = list(dict.fromkeys(each.core for each in reversed(self.steps)))
        kernels = ", ".join(dict.fromkeys(f"`{node.launch.kernel}`" for node in self._slice.nodes))
        where = f"core {cores[0]}" + f" and {plural(len(cores) - 1, 'other')}" * (len(cores) > 1)
        notes += [("seen", f"in kernel {kernels}, on {where}")]
        notes += [("note", _INEXACT)] * (not self.is_exact)
        return TextRenderer().account("why", heading, marks, notes)


_INEXACT = "the kernel's own code makes too many loads to tell them all apart, so some of these may not belong"


def _label(steps: list[tuple[Node, StoryStep]], unwritten: dict[Node, int]) -> str:
    last = steps[-1][0]
    if last.is_junk:
        return "uses these bytes as scratch space, and leaves no value in them"
    values = np.concatenate([each.values for _, each in steps])
    label = f"{len(steps):,} calls give " if len(steps) > 1 else "gives "
    label += _summary(values)
    if len(steps) > 1 and values.size > MOST_VALUES and steps[-1][1].values.size == 1:
        label += f", and last {spelled(values[-1])}"
    if last.step.takes_scalar and last.step.sources and len({node.step.scalar for node, _ in steps}) == 1:
        label += f", with the scalar {spelled(from_word(last.step.scalar, last.step.source_dtype))}"
    if bits := sum(unwritten.get(node, 0) for node, _ in steps):
        label += f", from {plural(-(-bits // 8), 'byte')} that nothing wrote"
    return label


def _summary(values: Array) -> str:
    if values.size <= MOST_VALUES:
        return ", ".join(map(spelled, values)) or "no value"
    numbers = values[values == values]
    reach = f" from {spelled(numbers.min())} to {spelled(numbers.max())}" if numbers.size else ""
    missing = f", {values.size - numbers.size:,} of them NaN" if numbers.size < values.size else ""
    return f"{values.size:,} values{reach}{missing}"
