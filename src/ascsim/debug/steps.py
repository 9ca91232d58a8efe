"""A step, which is an instruction, a scalar access or a read of a register, and what its results are made of."""

from __future__ import annotations

from bisect import bisect_right
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import accumulate, product
from typing import Any, NamedTuple

import numpy as np

from ascsim.debug.numbers import Array, decoded
from ascsim.debug.spans import Span, merged, within

# As in native/machine/instruction.h and native/replay/messages.h.
DATA, CONSTANT, JUNK = range(3)
PAIRED, MIXED, CHOSEN = range(3)


@dataclass(eq=False)
class Operand:
    """Its runs in the order of its elements. A position counts the bits of those runs."""

    name: str
    runs: list[Span]
    low: int
    high: int
    reads: bool
    writes: bool
    content: int
    grain: int
    before: Any = None  # The runs' bytes, if the step's details were asked for.
    after: Any = None

    @cached_property
    def positions(self) -> list[int]:
        """Where each run starts, and where the last ends."""
        return [0, *accumulate(end - begin for begin, end in self.runs)]

    @cached_property
    def covered(self) -> list[Span]:
        return merged(self.runs)

    @property
    def bits(self) -> int:
        return self.positions[-1]

    @property
    def feeds(self) -> bool:
        return self.reads and self.content == DATA

    def pieces(self, spans: list[Span]) -> list[tuple[int, Span]]:
        """The position of each part of these spans that a run has."""
        if len(self.runs) == 1:
            return [(part[0] - self.runs[0][0], part) for part in within(spans, *self.runs[0])]
        if len(spans) < len(self.runs) and self._is_ascending:
            found = (
                range(max(bisect_right(self.runs, (begin,)) - 1, 0), bisect_right(self.runs, (end,)))
                for begin, end in spans
            )
            numbers: Any = dict.fromkeys(number for each in found for number in each)
        else:
            numbers = range(len(self.runs))
        return [
            (self.positions[number] + part[0] - self.runs[number][0], part)
            for number in numbers
            for part in within(spans, *self.runs[number])
        ]

    @cached_property
    def _is_ascending(self) -> bool:
        return all(one[1] <= other[0] for one, other in zip(self.runs, self.runs[1:]))

    def spans(self, first: int, end: int) -> Iterator[Span]:
        """Of these positions."""
        number, end = bisect_right(self.positions, first) - 1, min(end, self.bits)
        while first < end:
            stop, shift = min(end, self.positions[number + 1]), self.runs[number][0] - self.positions[number]
            yield first + shift, stop + shift
            first, number = stop, number + 1


class Term(NamedTuple):
    """A part of a step's sources. `how` says whether it pairs with the results, mixes into them or only picks them."""

    span: Span
    how: int
    operand: Operand | None = None  # Links do not say.


@dataclass(eq=False)
class Step:
    index: int  # In its log.
    site: int
    core: int
    number: int  # Among its core's steps.
    operation: str
    variant: int
    formula: str  # Its name, for an element-wise operation.
    dtype: str  # Empty where the instruction names none.
    source_dtype: str
    scalar: int
    operands: list[Operand]
    links: Array | None

    @property
    def is_load(self) -> bool:
        return self.operation == "ScalarLoad"

    @property
    def is_scalar(self) -> bool:
        return self.operation in ("ScalarLoad", "ScalarStore")

    @property
    def only_moves(self) -> bool:
        """Whether its results are its sources' own bits."""
        is_atomic = any(each.reads and each.writes for each in self.operands)
        moves = self.operation in _MOVES or (self.formula == "Move" and bool(self.sources))
        return moves and not is_atomic

    @property
    def sources(self) -> list[Operand]:
        return [each for each in self.operands if each.feeds and not each.writes]

    @property
    def numbers(self) -> list[Operand]:
        """Its sources, without the mask that Select goes by."""
        return [each for each in self.sources if self.operation != "Select" or each.name in ("src0", "src1")]

    @property
    def result(self) -> Operand:
        """The first. A load's is what it reads."""
        results = (each for each in self.operands if each.writes and each.content == DATA)
        return next(results, self.operands[0])

    @property
    def takes_scalar(self) -> bool:
        """Whether a number stands in for its last source, as in Muls and Duplicate."""
        if self.operation in ("Compare", "Select"):
            return all(each.name != "src1" for each in self.operands)
        wanted = 1 if self.formula in _OF_ONE_SOURCE else 2
        return bool(self.formula) and sum(each.reads and not each.writes for each in self.operands) < wanted

    def terms(self, result: Operand, spans: list[Span]) -> list[Term]:
        """What these bits of a result are made of."""
        if result.content != DATA:
            return []
        feeding = [each for each in self.operands if each.feeds]
        if result.grain == 0:
            return [Term(span, MIXED, each) for each in feeding for span in each.covered]
        if self.links is not None:
            return list(self._linked(spans))
        pieces = result.pieces(spans)
        # Where repeats write to one place the last stays, unless each adds to what the one before has left.
        is_rewritten = sum(end - begin for _, (begin, end) in pieces) > sum(end - begin for begin, end in spans)
        if is_rewritten and not any(each.low == result.low for each in feeding):
            pieces = list({span: (position, span) for position, span in pieces}.values())
        terms, how = [], MIXED if self.operation == "ReduceAll" else PAIRED
        for (position, (begin, end)), each in product(pieces, feeding):
            first, stop = position, position + end - begin
            # A copy keeps each bit of a mask apart.
            if not (each.grain == result.grain == 8 and self.only_moves):
                first, stop = first // result.grain * each.grain, -(-stop // result.grain) * each.grain
            terms += [Term(span, how, each) for span in each.spans(first, stop)]
        return terms

    def _linked(self, spans: list[Span]) -> Iterator[Term]:
        links = self.links
        assert links is not None
        ends = links["to"] + (links["count"] - 1) * links["to_step"] + links["to_bits"]
        near = links[(links["to"] < spans[-1][1]) & (ends > spans[0][0])]
        yield from (Term(span, PAIRED) for span in _paired_sources(near[near["how"] == PAIRED], spans))
        others = near[near["how"] != PAIRED]
        for how, count, to, bits, step, source, source_bits, source_step, runs, stride in others.tolist():
            done = -1
            for begin, end in within(spans, to, to + (count - 1) * step + bits):
                first = max((begin - to - bits) // step + 1, 0) if step else 0
                for number in range(first, min((end - 1 - to) // step + 1, count) if step else 1):
                    start = source + number * source_step
                    if number > done and (source_step or done < 0):
                        done = number
                        yield from (
                            Term((start + run * stride, start + run * stride + source_bits), how) for run in range(runs)
                        )

    def source_values(self, span: Span, dtype: str) -> Array | None:
        """As they were before the step."""
        for operand in self.operands:
            if operand.before is not None and operand.low <= span[0] and span[1] <= operand.high:
                for position, part in operand.pieces([span]):
                    if part == span:
                        return decoded(operand.before[position // 8 : (position + span[1] - span[0] + 7) // 8], dtype)
        return None


def _counting(counts: Array) -> tuple[Array, Array]:
    """For each item, as many times as its count: its index, and 0, 1, 2 and so on."""
    owners = np.repeat(np.arange(counts.size), counts)
    return owners, np.arange(owners.size) - (np.cumsum(counts) - counts)[owners]


def _paired_sources(links: Array, spans: list[Span]) -> Iterator[Span]:
    """What these links make the spans of. A fractal has hundreds, so they are taken all at once."""
    owners, numbers = _counting(links["count"].astype(np.int64))
    links = links[owners]
    own, start = links["to"] + numbers * links["to_step"], links["source"] + numbers * links["source_step"]
    begins, ends = np.array(spans).T
    first = np.searchsorted(ends, own, side="right")
    rows, numbers = _counting(np.searchsorted(begins, own + links["to_bits"]) - first)
    met, own, start = first[rows] + numbers, own[rows], start[rows]
    bits, source_bits = links["to_bits"][rows], links["source_bits"][rows]
    low, high = np.maximum(begins[met] - own, 0), np.minimum(ends[met] - own, bits)
    return zip((start + low * source_bits // bits).tolist(), (start - (-high * source_bits // bits)).tolist())


_OF_ONE_SOURCE = (
    *("Move", "Abs", "Exp", "Ln", "Log2", "Log10", "Neg", "Not"),
    *("Reciprocal", "Relu", "Rsqrt", "Sqrt", "Cast", "CastDeq"),
)
_MOVES = (
    *("Copy", "CopyToNz", "MoveRows", "SpreadToBlocks", "Select", "MoveMask", "MoveProposals", "Gather"),
    *("GatherBlocks", "GatherByMask", "Transpose", "Sort", "Merge", "LoadMatrix", "LoadWindows", "HighLevelGather"),
    "ScalarLoad",
)
