"""Walks back from some bytes to every step that they were made by."""

from __future__ import annotations

import heapq
from collections import defaultdict
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from ascsim.debug.log import ON_CHIP, Log, overlapping
from ascsim.debug.numbers import Array, bits_of, decoded
from ascsim.debug.replays import ALL_BLOCKS, Launch, Replays, UnrepeatableError
from ascsim.debug.scalars import ScalarFlow
from ascsim.debug.spans import Span, merged, within, without
from ascsim.debug.steps import JUNK, Operand, Step


class Source(NamedTuple):
    """Bits that a node reads. With no producer, they were there before the launch, or were never written."""

    spans: list[Span]
    producer: Node | None


@dataclass(eq=False)
class Node:
    """A step, and the part of its results that the value was made from."""

    launch: Launch
    index: int
    step: Step = field(init=False)
    wanted: dict[int, list[Span]] = field(default_factory=lambda: defaultdict(list))  # By the operand's number.
    sources: list[Source] = field(default_factory=list)
    loads: list[Node] = field(default_factory=list)  # Those that reach it through the kernel's own code.
    consumers: list[Node] = field(default_factory=list)  # The latest comes first.
    dtype: str = ""  # Of its results. Where the step names none, that of its neighbours.

    @property
    def results(self) -> list[tuple[Operand, list[Span]]]:
        if self.step.is_load:
            return [(self.step.operands[0], self.step.operands[0].runs)]
        return [(self.step.operands[number], spans) for number, spans in sorted(self.wanted.items())]

    @property
    def is_junk(self) -> bool:
        return any(operand.content == JUNK for operand, _ in self.results)

    @property
    def values(self) -> Array:
        """Those results. A comparison's are truth values."""
        parts = []
        for operand, spans in self.results:
            data = operand.before if self.step.is_load else operand.after
            # The last repeat's stay.
            pieces = {span: position for position, span in operand.pieces(spans)} if data is not None else {}
            for (begin, end), position in pieces.items():
                width = 1 if operand.grain == 1 else bits_of(self.dtype)
                if width == 1:
                    elements = np.unpackbits(data, bitorder="little").astype(bool)
                else:
                    elements = decoded(data, self.dtype)
                count = 1 if operand.name == "register" and width > 1 else max((end - begin) // width, 1)
                parts.append(elements[position // width : position // width + count])
        return np.concatenate(parts) if parts else np.empty(0)


class Origin(NamedTuple):
    """Global memory that the node has read, and that no step of the slice wrote."""

    node: Node
    spans: list[Span]


class Slice:
    """Of an element of global memory. `content` is its bytes now, if they are known. Raises NoStoryError.

    It goes back as far as the launch with the number `earliest`, or with None stays in the element's own. `nodes` is
    empty if no launch wrote it. Otherwise the last of them did, and `log` is that launch's.
    """

    def __init__(self, replays: Replays, address: int, dtype: str, content: bytes | None, earliest: int | None) -> None:
        self.replays, self.address = replays, address
        self.nodes: list[Node] = []  # Oldest first.
        self.origins: list[Origin] = []
        self.is_exact = True
        self.flows: dict[int, ScalarFlow] = {}
        self._logs: list[Log] = []
        size = len(content) if content else bits_of(dtype) // 8
        spans = [(address * 8, (address + size) * 8)]
        launch = self._last_writer(spans, len(replays.launches), 0)
        if launch is None:
            return
        for may_run_alone in (True, False):
            log = Log(replays, launch, spans, may_run_alone=may_run_alone)
            if content is None or ((got := replays.read(address, size)) is not None and got.tobytes() == content):
                break
            if log.block == ALL_BLOCKS or launch.blocks == 1:
                raise UnrepeatableError(f"the element has changed since the kernel {launch.kernel} wrote it")
        self._walk(log, [(None, spans)])
        self._go_further_back(launch, launch.number if earliest is None else earliest)
        _infer_types(self.nodes, dtype)

    @property
    def log(self) -> Log:
        """The last launch's, ready to be asked for more."""
        if len(self._logs) > 1:
            first = self._logs[0]
            self.replays.log(first.launch, first.block, first.blocks)
            self._logs = [first]
        return self._logs[0]

    def _last_writer(self, spans: list[Span], before: int, earliest: int) -> Launch | None:
        for launch in reversed(self.replays.launches[:before]):
            spans = without(spans, merged((begin * 8, end * 8) for begin, end in launch.later_host_writes))
            if launch.number < earliest or not spans:
                break
            if any(
                each.is_written and within(spans, each.start * 8, (each.start + each.size) * 8)
                for each in launch.allocations
            ):
                outline = self.replays.outline(launch)
                if overlapping(outline[outline["writes"] != 0], spans).any():
                    return launch
        return None

    def _go_further_back(self, launch: Launch, earliest: int) -> None:
        settled: list[Origin] = []
        while self.origins:
            spans = merged(span for each in self.origins for span in each.spans)
            if (earlier := self._last_writer(spans, launch.place, earliest)) is None:
                break
            between = self.replays.launches[earlier.place : launch.place]
            by_host = merged((begin * 8, end * 8) for each in between for begin, end in each.later_host_writes)
            asked = [(each.node, without(each.spans, by_host)) for each in self.origins]
            settled += [Origin(node, without(each.spans, rest)) for each, (node, rest) in zip(self.origins, asked)]
            self.origins, launch = [], earlier
            self._walk(Log(self.replays, launch, without(spans, by_host)), [each for each in asked if each[1]])
        self.origins += [each for each in settled if each.spans]

    def _walk(self, log: Log, asked: list[tuple[Node | None, list[Span]]]) -> None:
        nodes: dict[int, Node] = {}
        waiting: list[int] = []
        flows: dict[int, ScalarFlow] = {}

        def node_at(index: int, consumer: Node | None) -> Node:
            if index not in nodes:
                nodes[index] = Node(log.launch, index)
                heapq.heappush(waiting, -index)
            if consumer is not None and consumer not in nodes[index].consumers[-1:]:
                nodes[index].consumers.append(consumer)
            return nodes[index]

        def find_producers(reader: Node | None, spans: list[Span], before: int) -> None:
            found = []
            for index, number, part in log.writers(spans, before):
                found.append(Source(part, node_at(index, reader)))
                nodes[index].wanted[number] += part
            rest = without(spans, merged(span for each in found for span in each.spans))
            if reader is not None:
                reader.sources += found + [Source(rest, None)] * bool(rest)
                self.origins += [Origin(reader, rest)] * bool(rest and rest[0][0] < ON_CHIP)

        for reader, spans in asked:
            if reader is not None:
                reader.sources = [each for each in reader.sources if each.producer or each.spans[0][0] >= ON_CHIP]
            find_producers(reader, spans, len(log))
        while waiting:
            node = nodes[-heapq.heappop(waiting)]
            step = node.step = log.step(node.index)
            node.wanted = {number: merged(spans) for number, spans in node.wanted.items()}
            read = [term.span for operand, spans in node.results for term in step.terms(operand, spans)]
            for spans in _by_memory(merged(step.operands[0].runs if step.is_load else read)):
                find_producers(node, spans, node.index)
            if step.core not in flows:
                flows[step.core] = ScalarFlow(log, step.core)
            node.loads = [node_at(index, node) for index in flows[step.core].sources(step)]
        self.nodes[:0] = [nodes[index] for index in sorted(nodes)]
        self.is_exact &= all(each.is_exact for each in flows.values())
        self.flows = self.flows or flows
        self._logs.append(log)


def _by_memory(spans: list[Span]) -> list[list[Span]]:
    """A search for writers goes by an extent, which should not reach over other memories."""
    groups: list[list[Span]] = []
    for span in spans:
        if not groups or span[0] - groups[-1][-1][1] > 1 << 23:
            groups.append([])
        groups[-1].append(span)
    return groups


def _infer_types(nodes: list[Node], last_dtype: str) -> None:
    for node in nodes:
        step, operand = node.step, node.results[0][0]
        fits = bool(step.dtype) and (not step.operation.startswith("HighLevel") or operand.grain == bits_of(step.dtype))
        made = (each.producer.dtype for each in node.sources if each.producer and step.only_moves)
        node.dtype = step.dtype if fits else next(filter(None, made), "")
        if step.is_scalar and node.dtype and bits_of(node.dtype) != operand.bits and operand.name != "register":
            node.dtype = ""
    for node in reversed(nodes):
        operand = node.results[0][0]
        width = operand.bits if node.step.is_scalar else operand.grain if operand.grain > 8 else 0
        used = [each.step.source_dtype or each.dtype for each in node.consumers] or [last_dtype]
        fitting = (each for each in [*used, last_dtype] if each and width in (0, bits_of(each)))
        node.dtype = node.dtype or next(fitting, f"int{width}" if width in (16, 32, 64) else "uint8")
