"""The steps of those blocks of a launch that some bytes may have come from."""

from __future__ import annotations

from collections.abc import Iterator

import numpy as np

from ascsim.debug.numbers import Array
from ascsim.debug.replays import ALL_BLOCKS, Launch, Replays, Tables, UnrepeatableError
from ascsim.debug.spans import Span, merged, without
from ascsim.debug.steps import JUNK, Step

MOST_STEPS_BYTES = 1 << 26  # Of the values that are fetched at once.
_FIRST_BYTES = 1 << 21
ON_CHIP = 1 << 58  # native/replay/places.cpp puts all that is not global memory above this bit.


def overlapping(accesses: Array, spans: list[Span]) -> Array:
    """True for each of an outline's accesses that meets one of the spans."""
    begins, ends = np.array(spans).T
    following = np.searchsorted(ends, accesses["begin"] * 8, side="right")
    found: Array = np.append(begins, np.iinfo(np.int64).max)[following] < accesses["end"] * 8
    return found


def _blocks_behind(launch: Launch, outline: Array, spans: list[Span]) -> list[int]:
    """Those that write the spans, or anything that one of them reads."""
    writes, reads = outline[outline["writes"] != 0], outline[outline["writes"] == 0]
    blocks: set[int] = set()
    while spans and (more := {*launch.block_of(writes["core"][overlapping(writes, spans)]).tolist()} - blocks):
        blocks |= more
        theirs = reads[np.isin(launch.block_of(reads["core"]), list(more))]
        spans = merged(zip((theirs["begin"] * 8).tolist(), (theirs["end"] * 8).tolist()))
    return sorted(blocks)


class Log:
    """Only the last that was made of a `Replays` can be asked for more."""

    def __init__(self, replays: Replays, launch: Launch, spans: list[Span], *, may_run_alone: bool = True) -> None:
        self.replays, self.launch = replays, launch
        outline = replays.outline(launch)
        self.blocks = _blocks_behind(launch, outline, spans)
        self.block = self.blocks[0] if len(self.blocks) == 1 and may_run_alone else ALL_BLOCKS
        self.tables = replays.log(launch, self.block, self.blocks)
        operands = self.tables.operands
        # A result may lie on top of its own step's scratch space.
        written = np.flatnonzero(operands["writes"])
        self._written = written[np.lexsort((operands["content"][written] != JUNK, operands["step"][written]))]
        self._lows, self._highs, self._steps = (operands[name][self._written] for name in ("low", "high", "step"))
        self._details: Tables | None = None
        self._bytes_at_once = _FIRST_BYTES
        sizes = np.where(operands["content"] == JUNK, 0, operands["high"] - operands["low"])
        sizes = np.where(operands["first_run"] < 0, np.minimum(sizes, operands["bytes"] * operands["count"]), sizes)
        self.bytes_before = np.r_[0, np.cumsum(np.bincount(operands["step"], sizes + 64, len(self)))]

    def __len__(self) -> int:
        return len(self.tables.steps)

    def plain(self, index: int) -> Step:
        """With no values and no links."""
        return self.replays.step(self.tables, index)

    def step(self, index: int) -> Step:
        """It is cheapest to ask for later steps first."""
        details = self._details
        if details is None or not 0 <= index - details.first < len(details.steps):
            first = min(int(np.searchsorted(self.bytes_before, self.bytes_before[index] - self._bytes_at_once)), index)
            details = self._details = self.replays.details(self.launch, self.block, first, index + 1)
            logged = self.tables.operands["start"][self.tables.steps["first_operand"][first] :]
            is_same = np.array_equal(details.operands["start"], logged[: len(details.operands)])
            if not is_same or len(details.steps) != index + 1 - first:
                raise UnrepeatableError(f"the kernel {self.launch.kernel} takes other steps each time that it runs")
            self._bytes_at_once = min(8 * self._bytes_at_once, MOST_STEPS_BYTES)
        return self.replays.step(details, index)

    def writes_near(self, low: int, high: int, before: int) -> Iterator[int]:
        """The operands that earlier steps write, and whose extent meets these bits. The latest comes first."""
        end, width = int(self._steps.searchsorted(before)), 32
        while end > 0:
            first = max(end - width, 0)
            meets = (self._lows[first:end] < (high + 7) // 8) & (self._highs[first:end] > low // 8)
            yield from self._written[first:end][meets][::-1].tolist()
            end, width = first, width * 16

    def writers(self, spans: list[Span], before: int) -> Iterator[tuple[int, int, list[Span]]]:
        """A step, one of its operands and the part of the spans that it was the last to write, for each such part."""
        if spans[0][0] < ON_CHIP:
            allocation = self.launch.allocation_at(spans[0][0] // 8)
            if allocation and not allocation.is_written and spans[-1][1] // 8 <= allocation.start + allocation.size:
                return
        for at in self.writes_near(spans[0][0], spans[-1][1], before):
            operand = self.replays.operand(self.tables, at)
            if part := merged(span for _, span in operand.pieces(spans)):
                index = int(self.tables.operands["step"][at])
                yield index, at - int(self.tables.steps["first_operand"][index]), part
                if not (spans := without(spans, part)):
                    return
