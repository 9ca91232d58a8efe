"""Small changes to what one call does. Each is tried by stopping a run after the call, and rewriting its result."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import product
from typing import Any

import numpy as np

from ascsim.debug.evidence import Weight
from ascsim.debug.log import ON_CHIP, Log
from ascsim.debug.numbers import (
    FORMULAS,
    REALS,
    REDUCTIONS,
    RELATIONS,
    UNARY,
    Array,
    bits_of,
    decoded,
    encoded,
    from_word,
)
from ascsim.debug.replays import Replays
from ascsim.debug.slices import Node
from ascsim.debug.steps import DATA, Operand, Step
from ascsim.diagnose.text import plural

MOST_OTHER_BUFFERS = 6
_OF_TWO = ("Add", "Sub", "Mul", "Div", "Max", "Min")
_CHOICES = ("Compare", "Select")
# What people write in place of a number.
_MIX_UPS: tuple[Callable[[Any], Any], ...] = (np.negative, np.reciprocal, np.sqrt, np.square, lambda x: 1 - x)
_ROUNDINGS: dict[str, Callable[..., Any]] = {
    "to the nearest": np.rint,
    "down": np.floor,
    "up": np.ceil,
    "towards zero": np.trunc,
}
_CORE_BITS = 39  # The part of an on-chip address, in bits, that is the same on every core.
_BLOCK_BITS = 256


class Stop:
    """A run that has stopped after a step. Values are float64. Everything raises ValueError if it does not fit."""

    def __init__(self, replays: Replays, step: Step, dtype: str) -> None:
        self._replays, self.step, self._dtype = replays, step, dtype
        self._source_dtype = step.source_dtype or dtype

    @property
    def result(self) -> Array:
        operand = self.step.result
        if self.step.operation == "Compare":
            return np.unpackbits(operand.after, bitorder="little").astype(bool)
        return decoded(operand.before if self.step.is_load else operand.after, self._dtype).astype(np.float64)

    @property
    def sources(self) -> list[Any]:
        """With the scalar, in the order of its formula."""
        step = self.step
        tensors = [decoded(each.before, self._source_dtype).astype(np.float64) for each in step.numbers]
        scalar = [np.float64(from_word(step.scalar, self._source_dtype))] if step.takes_scalar else []
        old = (
            [decoded(step.result.before, self._dtype).astype(np.float64)] if step.formula and step.result.reads else []
        )
        return [*tensors, *scalar, *old]

    def computed(self, sources: Sequence[Any]) -> Any:
        if self.step.operation == "ReduceAll":
            return list(REDUCTIONS.values())[self.step.variant](sources[0])
        if self.step.operation == "Select":
            result, first = self.result, self.sources[0]
            return np.where((result == first) | (np.isnan(result) & np.isnan(first)), *sources)
        if self.step.operation == "Compare":
            own = [each for each in RELATIONS.values() if np.array_equal(each(*self.sources), self.result)]
            return own[0](*sources)
        return FORMULAS[self.step.formula or "Move"](*sources)

    def _bytes(self, begin: int, end: int) -> Array:
        """As they were before the step, as far as it has read them."""
        data = self._replays.read(begin // 8, (end - begin) // 8)
        if data is None:
            raise ValueError("the bytes lie in no memory")
        for operand in (each for each in self.step.operands if each.before is not None):
            for position, (low, high) in operand.pieces([(begin, end)]):
                data[(low - begin) // 8 : (high - begin) // 8] = operand.before[position // 8 :][: (high - low) // 8]
        return data

    def like(self, operand: Operand, shift: int) -> Array:
        """The elements so many bits beside the operand's."""
        data, low = self._bytes(operand.low + shift, operand.high + shift), operand.low
        runs = [data[(begin - low) // 8 : (end - low) // 8] for begin, end in operand.runs]
        dtype = self._dtype if operand.writes else self._source_dtype
        return decoded(np.concatenate(runs), dtype).astype(np.float64)

    def resized(self, operand: Operand, bits: int) -> Array:
        return decoded(self._bytes(operand.low, operand.low + bits), self._source_dtype).astype(np.float64)

    def put(self, values: Any) -> None:
        operand = self.step.result
        if self.step.operation == "Compare":
            data = np.packbits(np.broadcast_to(values, operand.bits), bitorder="little").tobytes()
        else:
            data = encoded(np.broadcast_to(values, operand.bits // bits_of(self._dtype)), self._dtype)
        for (begin, end), position in zip(operand.runs, operand.positions):
            self._replays.write(begin // 8, data[position // 8 : (position + end - begin) // 8])


@dataclass(frozen=True)
class Edit:
    """`result` gives the call's new one. With a `start`, it also takes a number to be fitted, which `change` shows."""

    node: Node
    change: str  # What follows "if".
    result: Callable[..., Any]
    weight: Weight = Weight.PROVED
    start: float | None = None
    is_inserted: bool = False  # It stands for a call after this one.
    is_for_one: bool = False  # It is enough that the element in question comes right.


def may_edit(node: Node) -> bool:
    step = node.step
    is_plain = (
        step.result.content == DATA
        and (step.result.grain > 1 or step.operation == "Compare")
        and step.result.name != "register"
    )
    fits = is_plain and node.dtype not in ("int4", "bool") and step.source_dtype != "int4"
    return fits and step.result.bits % bits_of(node.dtype) == 0 and len(step.result.runs) <= 256


def changes_of_operation(node: Node) -> Iterator[Edit]:
    step = node.step
    if step.formula in _OF_TWO and step.numbers:
        for name in _OF_TWO:
            if name != step.formula:
                call = name + "s" * step.takes_scalar
                change = f"this call is {call}" if call not in ("Subs", "Divs") else _WITH_SCALAR[call]
                yield Edit(node, change, partial(lambda stop, name: FORMULAS[name](*stop.sources), name=name))
        if step.formula in ("Sub", "Div"):
            yield Edit(node, "its sources change places", lambda stop: stop.computed(stop.sources[::-1]))
    if step.formula in UNARY:
        for name in (each for each in UNARY if each != step.formula):
            yield Edit(
                node, f"this call is {name}", partial(lambda stop, name: FORMULAS[name](*stop.sources), name=name)
            )
    if step.operation == "Select":
        yield Edit(node, "its sources change places", lambda stop: stop.computed(stop.sources[::-1]))
    if step.operation == "Compare":
        for name, relation in RELATIONS.items():
            yield Edit(node, f"its mode is {name}", partial(lambda stop, by: by(*stop.sources), by=relation))
        change = "this comparison comes out the other way for it"
        yield Edit(node, change, lambda stop: ~stop.result, Weight.DEPENDENCE, is_for_one=True)
    if step.formula in (*_OF_TWO, *UNARY) and step.numbers:
        yield Edit(node, "this call passes its first source on unchanged", lambda stop: stop.sources[0])
    if step.formula == "Cast" and step.source_dtype in REALS:
        for how, function in _ROUNDINGS.items():
            yield Edit(node, f"it rounds {how}", partial(lambda stop, by: by(stop.sources[0]), by=function))
    if step.formula == "Cast" and step.source_dtype in REALS and step.dtype in REALS:
        yield Edit(node, "it does not round to whole numbers", lambda stop: stop.sources[0])
    if step.operation == "ReduceAll" and step.result.bits == bits_of(node.dtype):
        for number, (kind, function) in enumerate(REDUCTIONS.items()):
            if number != step.variant:
                yield Edit(node, f"it takes {kind}", partial(lambda stop, by: by(stop.sources[0]), by=function))


_WITH_SCALAR = {"Subs": "its scalar is subtracted", "Divs": "it divides by its scalar"}


def _is_recomputable(step: Step) -> bool:
    is_reduction = step.operation == "ReduceAll" and step.result.bits == bits_of(step.dtype)
    is_copy = step.operation == "Copy" and step.only_moves and len(step.numbers) == 1
    return step.formula in FORMULAS or step.operation in _CHOICES or is_reduction or is_copy or step.is_load


def _with_source(stop: Stop, number: int, shift: int) -> Any:
    sources = stop.sources
    sources[number] = stop.like(stop.step.numbers[number], shift)
    return stop.computed(sources)


def changes_of_place(node: Node, shifts: Sequence[int]) -> Iterator[Edit]:
    """`shifts` are in elements. A few usual ones are added."""
    step = node.step
    for number, source in enumerate(step.numbers if _is_recomputable(step) else ()):
        width = bits_of(step.source_dtype or node.dtype)
        # On the chip, only the scalar unit reaches between blocks.
        unit = width if source.low < ON_CHIP or step.is_load else _BLOCK_BITS
        usual = (sign * each for each in (unit, _BLOCK_BITS, source.bits) for sign in (1, -1))
        for shift in dict.fromkeys(each for each in (*(each * width for each in shifts), *usual) if each % unit == 0):
            change = (
                f"`{source.name}` lies {plural(abs(shift) // width, 'element')} {'later' if shift > 0 else 'earlier'}"
            )
            yield Edit(node, change, partial(_with_source, number=number, shift=shift))
        makers = {each.producer.step.result for each in node.sources if each.producer and step.operation == "ReduceAll"}
        for bits in {each.high - source.low for each in makers} - {source.bits}:
            change = f"it takes {plural(bits // width, 'element')}, and not {source.bits // width:,}"
            yield Edit(
                node, change, partial(lambda stop, n: stop.computed([stop.resized(stop.step.numbers[0], n)]), n=bits)
            )


def _other_buffers(log: Log, node: Node, like: Operand, dtype: str) -> Iterator[tuple[int, int]]:
    """Where the latest results of that type lie that are no shorter, and the line that made each."""
    found: dict[int, int] = {}
    core = like.low >> _CORE_BITS << _CORE_BITS
    for at in log.writes_near(core, core + (1 << _CORE_BITS), node.index) if like.low >= ON_CHIP else ():
        row = log.tables.operands[at]
        maker = log.tables.steps[row["step"]]
        is_alike = log.replays.dtypes[maker["type"]] == dtype and (row["high"] - row["low"]) * 8 >= like.bits
        if is_alike and row["content"] == DATA and row["low"] * 8 != like.low:
            found.setdefault(int(row["low"]) * 8, int(maker["site"]))
        if len(found) == MOST_OTHER_BUFFERS or node.index - row["step"] > 100_000:
            break
    return ((start, log.replays.location(site).line) for start, site in found.items())


def _shift_to(start: int, operand: Operand) -> int:
    return start % (1 << _CORE_BITS) - operand.low % (1 << _CORE_BITS)


def changes_of_source(log: Log, node: Node) -> Iterator[Edit]:
    step = node.step

    def result(stop: Stop, number: int, start: int) -> Any:
        return _with_source(stop, number, _shift_to(start, stop.step.numbers[number]))

    def in_place(stop: Stop, number: int) -> Any:
        return result(stop, number, stop.step.result.low)

    for number, source in enumerate(step.numbers if _is_recomputable(step) else ()):
        for start, line in _other_buffers(log, node, source, step.source_dtype or node.dtype):
            change = f"`{source.name}` is what line {line} has written"
            yield Edit(node, change, partial(result, number=number, start=start))
        if step.formula and step.result.low != source.low and step.result.bits == source.bits:
            yield Edit(node, f"`{source.name}` is the destination", partial(in_place, number=number))


def changes_of_scalar(node: Node) -> Iterator[Edit]:
    step = node.step
    dtype = step.source_dtype or step.dtype
    if not step.takes_scalar or not _is_recomputable(step) or dtype not in REALS:
        return

    def result(stop: Stop, number: float, scales: bool) -> Any:
        sources, at = stop.sources, len(stop.step.numbers)
        sources[at] = sources[at] * number if scales else number
        return stop.computed(sources)

    own = float(from_word(step.scalar, dtype))
    start = own if np.isfinite(own) else 1
    # A fit finds no slope where the scalar is a threshold.
    if step.operation == "Compare" or step.formula in ("Max", "Min"):
        for number in {float(each(np.float64(own))) for each in _MIX_UPS} - {own}:
            change = f"its scalar is {number:.4g}, and not {own:.4g}"
            yield Edit(node, change, partial(result, number=number, scales=False))
    if step.operation == "Compare":
        return
    yield Edit(node, f"its scalar is {{:.4g}}, and not {own:.4g}", partial(result, scales=False), start=start)
    yield Edit(node, "its scalar is {:.4g} times what it is", partial(result, scales=True), start=1)


def insertions(log: Log, node: Node) -> Iterator[Edit]:
    """A call that may be missing after this one."""
    edit = partial(Edit, node, weight=Weight.INSERTED, is_inserted=True)
    for name in UNARY:
        yield edit(f"first goes through {name}", partial(lambda stop, name: FORMULAS[name](stop.result), name=name))
    yield edit("is first squared", lambda stop: stop.result**2)
    yield edit(
        "is first multiplied by {:.4g}", lambda stop, number: stop.result * number, start=1, weight=Weight.FITTED
    )
    yield edit("first has {:.4g} added", lambda stop, number: stop.result + number, start=0, weight=Weight.FITTED)

    def combined(stop: Stop, name: str, start: int) -> Any:
        return FORMULAS[name](stop.result, stop.like(stop.step.result, _shift_to(start, stop.step.result)))

    others = list(_other_buffers(log, node, node.step.result, node.dtype)) if not node.step.is_scalar else []
    for (start, line), name in product(others, _OF_TWO[:4]):
        yield edit(
            f"first goes through {name} with what line {line} has written", partial(combined, name=name, start=start)
        )
