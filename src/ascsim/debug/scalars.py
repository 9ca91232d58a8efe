"""Follows values through a kernel's own C++, by changing what its loads give and seeing which steps change."""

from __future__ import annotations

from collections import deque

import numpy as np

from ascsim.debug.log import Log
from ascsim.debug.numbers import Array
from ascsim.debug.replays import ALL_BLOCKS
from ascsim.debug.steps import Step

_NOT_REACHED, _SAME, _DIFFERENT = range(3)
# The work that one core's trials may take, in steps. It is not timed, so a story is the same on any machine.
_LEAST_WORK, _WORK_FOR_EACH_STEP, _WORK_OF_A_TRIAL = 10_000_000, 100, 1000
_LATEST = 4  # Most steps depend only on the last few loads, so those are split off first.


class ScalarFlow:
    """Of one core. Loads are tested in groups, and a group that changes a step is halved."""

    def __init__(self, log: Log, core: int) -> None:
        self._log, self._core, self._block = log, core, log.launch.block_of(core)
        steps, operands = log.tables.steps, log.tables.operands
        indices = np.flatnonzero(
            (steps["core"] == core) & (steps["operation"] == log.replays.operations.index("ScalarLoad"))
        )
        loaded = operands[steps["first_operand"][indices]]
        constants = [(each.start, each.size) for each in log.launch.allocations if each.is_tiling]
        constants += [(each.start, each.size) for each in log.launch.arguments if each.is_constant]
        is_data = np.ones(indices.size, bool)
        for start, size in constants:
            is_data &= (loaded["start"] < start) | (loaded["start"] >= start + size)
        self._indices, loads = indices[is_data], steps[indices[is_data]]
        self._numbers = loads["number"].astype(np.int64)
        self._flips = _flips(loads["site"], loads["scalar"], loaded["bytes"][is_data]) if loads.size else []
        self._trials: dict[tuple[int, int, int], Array] = {}
        self._work_left = self._count = 0
        self.is_exact = True  # False once loads had to be taken for sources with no proof.

    def sources(self, step: Step) -> list[int]:
        """The loads that its scalar, its addresses or its being there depend on. Ask for later steps first."""
        count = int(self._numbers.searchsorted(step.number))
        if count == 0 or step.is_load:
            return []
        if self._count == 0:
            self._begin(step, count)
        found: list[int] = []
        groups = deque([(0, self._count)])
        while groups:
            first, end = groups.popleft()
            changes = first < count and self._changes(first, end, step.number)
            if changes is None:
                self.is_exact = False
            if changes is None or (changes and end - first == 1):
                found += self._indices[first : min(end, count)].tolist()
            elif changes:
                is_root = end - first == self._count > 2 * _LATEST
                middle = end - _LATEST if is_root else (first + end) // 2
                groups += [(first, middle), (middle, end)]
        return found

    def scalar_given(self, step: Step, loaded: dict[int, int]) -> int | None:
        """The step's scalar, if the loads at these indices gave these words."""
        steps = self._log.tables.steps
        flips = [(steps["number"][at], int(steps["scalar"][at]) ^ word) for at, word in sorted(loaded.items())]
        fates, _, scalar = self._try(step.number, np.array(flips, np.uint64).view(np.int64))
        return None if fates[-1] == _NOT_REACHED else scalar

    def _try(self, last: int, flips: Array) -> tuple[Array, bool, int]:
        return self._log.replays.trial(self._log.launch, self._block, self._core, last, flips)

    def _begin(self, step: Step, count: int) -> None:
        """A block mostly runs without the others, since its loads need no data. A trial with no change tells."""
        self._count = count
        for block in [self._block, ALL_BLOCKS][: self._log.launch.blocks]:
            self._block = block
            if (self._try(step.number, np.empty(0, np.int64))[0] == _SAME).all():
                self._work_left = max(_LEAST_WORK, _WORK_FOR_EACH_STEP * step.number)
                return

    def _changes(self, first: int, end: int, number: int) -> bool | None:
        """None if there is no more time to find out."""
        is_seen = False
        for kind, flips in enumerate(self._flips):
            if (first, end, kind) not in self._trials:
                if self._work_left <= 0:
                    return None
                pairs = np.stack([self._numbers[first:end], flips[first:end].view(np.int64)], axis=1)
                fates, is_whole, _ = self._try(number, pairs)
                if is_whole:
                    fates[fates == _NOT_REACHED] = _DIFFERENT
                self._trials[first, end, kind] = fates
                self._work_left -= (number + _WORK_OF_A_TRIAL) * (self._log.launch.blocks if self._block < 0 else 1)
            fate = self._trials[first, end, kind][number]
            if fate == _DIFFERENT:
                return True
            is_seen |= fate == _SAME
        # A fault has come first each time. It may be only one load's.
        return not is_seen and end - first > 1


def _flips(sites: Array, words: Array, widths: Array) -> list[Array]:
    """Three other values for each load, as the bits to flip: a large one, a large negative one, and a near one.

    A load has no type. One whose line gives only small integers may be an index, and gets values near theirs.
    """
    generator = np.random.default_rng(0)
    unused = (64 - 8 * np.minimum(widths, 8)).astype(np.uint64)
    signed = (words << unused).view(np.int64) >> unused.astype(np.int64)
    # As a half, a bfloat16 or a float, each pair or four of these bytes is a large finite number.
    units = generator.integers(0x5800, 0x5FFF, (words.size, 4)).astype(np.uint16)
    units[:, 1::2] -= 0x1200
    large, negative = units.view(np.uint64).ravel(), (units | 0x8000).view(np.uint64).ravel()
    for site in np.unique(sites):
        own = sites == site
        values, limit = signed[own], 1 << (10 if widths[own][0] == 2 else 20)
        if -limit < values.min() and values.max() < limit and (values.any() or widths[own][0] == 1):
            more = generator.integers(1, 4, values.size)
            large[own], negative[own] = (values.max() + more).view(np.uint64), (values.min() - more).view(np.uint64)
    return [large ^ words, negative ^ words, np.ones_like(words)]
