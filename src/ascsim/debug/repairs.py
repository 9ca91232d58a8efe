"""Looks for one small change to one call that makes the output right."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from functools import partial
from itertools import chain, takewhile

import numpy as np

from ascsim.debug import edits
from ascsim.debug.edits import Edit, Stop
from ascsim.debug.evidence import Output, Sign, Weight
from ascsim.debug.log import ON_CHIP
from ascsim.debug.numbers import REALS, UNARY, Array, decoded
from ascsim.debug.replays import ALL_BLOCKS
from ascsim.debug.slices import Node, Slice
from ascsim.debug.spans import merged
from ascsim.debug.steps import Step

# Work is counted in steps, and not timed, so that the suspects are the same on any machine.
_MOST_WORK, _WORK_OF_A_RUN, _WORK_OF_A_STOP, _BYTES_FOR_A_STEP = 6_000_000, 600, 300, 1024
_MOST_WORK_OF_A_WHOLE_RUN = 100_000
# With fewer, one of a thousand changes would fit by chance.
_LEAST_REPAIRED = 3
_FITTING_ROUNDS = 12
_Run = Callable[..., "Array | None"]


def repairs(history: Slice, judge: Judge, index: int, shifts: Sequence[int]) -> Iterator[Sign]:
    return _Search(history, judge, index).run(shifts)


class Judge:
    """Of a run of the whole launch, or of one block if that would take long."""

    def __init__(self, history: Slice, output: Output) -> None:
        self.output, self._log, self._replays = output, history.log, history.replays
        log = self._log
        whole = self.work_until(len(log)) * log.launch.blocks // len(log.blocks)
        self.block = ALL_BLOCKS if whole <= _MOST_WORK_OF_A_WHOLE_RUN else log.block
        self.work = whole if self.block == ALL_BLOCKS else self.work_until(len(log))
        self.scope = "every result" if self.block == ALL_BLOCKS else f"every result of block {self.block}"
        writes = self._replays.outline(log.launch)
        writes = writes[
            (writes["writes"] != 0) & ((log.launch.block_of(writes["core"]) == self.block) | (self.block < 0))
        ]
        self.elements = self.elements_in(zip((writes["begin"] * 8).tolist(), (writes["end"] * 8).tolist()))

    def work_until(self, end: int) -> int:
        return end + int(self._log.bytes_before[end]) // _BYTES_FOR_A_STEP

    def elements_in(self, spans: Iterable[tuple[int, int]]) -> Array:
        bounds = np.array(merged(spans)).ravel()
        return np.flatnonzero(np.searchsorted(bounds, self.output.addresses * 8, side="right") % 2)

    def values(self, elements: Array) -> Array | None:
        """After a run."""
        addresses, size = self.output.addresses[elements], self.output.itemsize
        low = int(addresses.min())
        data = self._replays.read(low, int(addresses.max()) + size - low)
        return None if data is None else decoded(data, self.output.dtype)[(addresses - low) // size].astype(np.float64)

    def is_all_right(self) -> bool:
        """With the inputs as they are now."""
        self._replays.visit(self._log.launch, self.block, [], None, lambda _: None)
        values = self.values(self.elements)
        is_telling = self.output.wrong[self.elements].sum() >= _LEAST_REPAIRED
        return values is not None and bool(is_telling and self.output.is_right(self.elements, values).all())


class _Search:
    """A change is first tried on the calls behind one element, and then on all of its line."""

    def __init__(self, history: Slice, judge: Judge, index: int) -> None:
        self._output, self._index, self._log, self._replays = judge.output, index, history.log, history.replays
        self._whole, self._store = judge, history.nodes[-1]
        self._by_site: dict[int, list[Node]] = defaultdict(list)
        for node in history.nodes:
            if node.launch is self._log.launch and edits.may_edit(node):
                self._by_site[node.step.site].append(node)
        self._work_left = _MOST_WORK
        self._all, self._near = judge.elements, judge.elements_in(self._store.step.result.runs)

    def run(self, shifts: Sequence[int]) -> Iterator[Sign]:
        log, nodes = self._log, [each[0] for each in self._by_site.values()]
        reals = [each for each in nodes if each.dtype in REALS and each.step.operation != "Compare"]
        is_read = [each for each in reals if each.consumers and each.step.result.low >= ON_CHIP]
        changes = chain(
            chain.from_iterable(map(edits.changes_of_operation, nodes)),
            chain.from_iterable(edits.changes_of_source(log, each) for each in nodes),
            chain.from_iterable(edits.changes_of_place(each, shifts) for each in nodes),
            chain.from_iterable(map(edits.changes_of_scalar, nodes)),
        )
        for tried in (changes, chain.from_iterable(edits.insertions(log, each) for each in reversed(is_read))):
            with np.errstate(all="ignore"):
                signs = [sign for edit in takewhile(lambda _: self._work_left > 0, tried) for sign in self._judge(edit)]
            yield from signs
            if any(each.weight == Weight.PROVED for each in signs):
                return

    def _values(self, edit: Edit, everywhere: bool, *number: float) -> Array | None:
        """Of the elements that such a run writes."""
        log, nodes, fits = self._log, self._by_site[edit.node.step.site], True

        def visit(step: Step) -> None:
            nonlocal fits
            self._work_left -= _WORK_OF_A_STOP
            try:
                stop = Stop(self._replays, step, edit.node.dtype)
                stop.put(edit.result(stop, *number))
            except (ValueError, IndexError, TypeError):
                fits = False

        if everywhere:
            self._work_left -= _WORK_OF_A_RUN + self._whole.work
            self._replays.visit(log.launch, self._whole.block, [edit.node.step.site], None, visit)
        else:
            self._work_left -= _WORK_OF_A_RUN + self._whole.work_until(self._store.index)
            self._replays.visit(log.launch, log.block, [each.index for each in nodes], self._store.index + 1, visit)
        return self._whole.values(self._all if everywhere else self._near) if fits else None

    def _fitted(self, run: _Run, elements: Array, start: float) -> tuple[float, Array | None]:
        """By least squares, with the slope between the last two tries. A step that loses a value is shortened."""
        expected, allowed = self._output.expected[elements], self._output.allowed[elements] + 1e-30
        number, before, now = start, None, run(start)
        change = start / 4 or 0.25
        for _ in range(_FITTING_ROUNDS):
            if now is None or (tried := run(number + change)) is None:
                break
            if np.isfinite(tried).sum() < np.isfinite(now).sum():
                change /= 2
                continue
            number, before, now = number + change, now, tried
            if self._output.is_right(elements, now)[now != before].all():
                break
            slopes, misses = (now - before) / change / allowed, (expected - now) / allowed
            counts = np.isfinite(slopes) & np.isfinite(misses)
            # A start such as 0 before a logarithm gives no slope, so the next try goes as far again.
            if np.isfinite(before[now != before]).any():
                change = (slopes[counts] @ misses[counts]) / (slopes[counts] @ slopes[counts])
            if not np.isfinite(change) or abs(change) <= 1e-7 * abs(number):
                break
        return number, now

    def _judge(self, edit: Edit) -> Iterator[Sign]:
        output, number = self._output, list[float]()
        if edit.start is None:
            near = self._values(edit, False)
        else:
            fitted, near = self._fitted(partial(self._values, edit, False), self._near, edit.start)
            number = [fitted]
        if near is None:
            return
        is_right, actual = output.is_right(self._near, near), output.actual[self._near]
        has_changed = (near != actual) & ~(np.isnan(near) & np.isnan(actual))
        if edit.is_for_one:
            if is_right[self._near == self._index].all():
                yield from self._signs(edit, edit.weight, f"{output.element(self._index)} is right", number)
            return
        if not is_right[has_changed | (self._near == self._index)].all():
            return
        everywhere = self._values(edit, True, *number)
        # One element cannot fix a number as closely as all need it.
        if number and everywhere is not None and 0.5 < output.is_right(self._all, everywhere).mean() < 1:
            fitted, everywhere = self._fitted(partial(self._values, edit, True), self._all, number[0])
            number = [fitted]
        repaired = int((is_right & output.wrong[self._near]).sum())
        if everywhere is not None and output.is_right(self._all, everywhere).all():
            is_sure = output.wrong[self._all].sum() >= _LEAST_REPAIRED + len(number)
            yield from self._signs(
                edit, edit.weight if is_sure else Weight.POSSIBLE, f"{self._whole.scope} is right", number
            )
        elif repaired >= _LEAST_REPAIRED + len(number):
            # A scalar that is the same in every call is seldom wrong in only some.
            is_constant = bool(number and not edit.node.loads and edit.node.sources)
            weight = Weight.POSSIBLE if edit.is_inserted or is_constant else Weight.LIKELY
            yield from self._signs(
                edit, weight, f"{output.element(self._index)} and {repaired - 1:,} more are right", number
            )

    def _signs(self, edit: Edit, weight: Weight, outcome: str, number: list[float]) -> Iterator[Sign]:
        change, site = edit.change.format(*number), edit.node.step.site
        if not edit.is_inserted:
            yield Sign(weight, site, f"{outcome} if {change}")
            for load in edit.node.loads[-2:] if number else ():
                line = self._replays.location(site).line
                yield Sign(
                    Weight.LIKELY, load.step.site, f"the scalar of line {line} is computed from what this call loads"
                )
            return
        if edit.node.step.is_load:
            yield Sign(weight, site, f"{outcome} if the value that it loads {change}")
        with suppress(StopIteration):
            reader = next(each for each in reversed(edit.node.consumers) if each.step.site != site)
            line = self._replays.location(site).line
            yield Sign(weight, reader.step.site, f"{outcome} if what it reads from line {line} {change}")
        if edit.node.step.formula in UNARY:
            yield Sign(weight, site, f"{outcome} if its result {change}")
