"""Takes a wrong element's steps again in float64, to see whether rounding or range is at fault, and where."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

import numpy as np

from ascsim.debug.evidence import Output, Sign, Weight
from ascsim.debug.numbers import FORMULAS, REALS, REDUCTIONS, Array, bits_of, decoded, encoded, from_word, spelled
from ascsim.debug.slices import Node, Slice
from ascsim.debug.spans import Span
from ascsim.debug.steps import CHOSEN, MIXED, PAIRED, Operand, Term

MOST_ELEMENTS = 50_000
_ROUNDINGS = {"float16": 2.0**-11, "bfloat16": 2.0**-8, "float32": 2.0**-24, "float64": 2.0**-53}


class _Loss(NamedTuple):
    """One result, beside what its own sources make exactly."""

    error: float  # Relative.
    node: Node
    actual: float
    exact: float


def losses(history: Slice, output: Output, index: int) -> Iterator[Sign]:
    replay = _Replay(history)
    with np.errstate(all="ignore"):
        is_whole = replay.run()
    value = replay.exact.get(history.address * 8) if is_whole else None
    # An element that only just fails may be just right in float64, whatever is wrong with it.
    expected, actual = output.expected[index], output.actual[index]
    is_cured = (
        value is not None
        and bool(output.is_right(index, value))
        and not abs(value - expected) * 4 > abs(actual - expected)
    )
    # Rounding once to the output's type is not a fault.
    last = next((node for node in reversed(history.nodes) if not node.step.only_moves), None)
    by_site: dict[int, list[_Loss]] = defaultdict(list)
    for loss in replay.losses:
        if loss.node is not last or loss.error > 2 * _ROUNDINGS.get(output.dtype, 1):
            by_site[loss.node.step.site].append(loss)
    totals = {
        site: sum({each.node: each.error for each in sorted(own, key=_error)}.values()) for site, own in by_site.items()
    }
    for site in sorted(totals, key=totals.__getitem__, reverse=True):
        worst = max(by_site[site], key=_error)
        what = f"it gives {spelled(worst.actual)} in {worst.node.dtype}, where {spelled(worst.exact)} is exact"
        if is_cured and totals[site] * 4 >= max(totals.values()):
            kind = "range" if worst.error >= 0.5 else "precision"
            yield Sign(
                Weight.PROVED, site, f"{kind} is lost here: {what}. In float64, the same steps give the expected value"
            )
        elif not np.isfinite(worst.actual) and (replay.is_cut or not is_whole):
            yield Sign(Weight.LIKELY, site, f"range is lost here: {what}")


def _error(loss: _Loss) -> float:
    return loss.error


class _Replay:
    def __init__(self, history: Slice) -> None:
        self._history = history
        self.exact: dict[int, float] = {}  # By address, for what has been computed. Anything else is exact as it is.
        self.losses: list[_Loss] = []
        self.is_cut = False  # Some step could not take the exact value of its source.
        self._loaded: dict[Node, int] = {}
        self._elements_left = MOST_ELEMENTS

    def run(self) -> bool:
        """False if there are too many elements."""
        computed: set[Node] = set()
        for node in self._history.nodes:
            if node.step.only_moves and not any(each.producer in computed for each in node.sources):
                self._forget(node)
                continue
            computed.add(node)
            self._load(node) if node.step.is_load else self._compute(node)
            if self._elements_left < 0:
                return False
        return True

    def _elements(self, node: Node) -> Iterator[tuple[Operand, Span]]:
        width = bits_of(node.dtype)
        for operand, spans in node.results:
            for begin, end in spans:
                yield from ((operand, (address, address + width)) for address in range(begin, end, width))

    def _forget(self, node: Node) -> None:
        for _, (address, _) in self._elements(node) if self.exact and not node.step.is_load else ():
            self.exact.pop(address, None)

    def _load(self, node: Node) -> None:
        exact = self.exact.get(node.step.operands[0].low)
        if exact is not None and node.dtype in REALS:
            word = int.from_bytes(encoded(exact, node.dtype), "little")
            self.is_cut |= bool(np.isfinite(exact) and not np.isfinite(from_word(word, node.dtype)))
            if word != node.step.scalar:
                self._loaded[node] = word

    def _scalar(self, node: Node) -> int:
        """What the kernel's own code makes of the exact values, as far as its types hold them."""
        loaded = {each.index: self._loaded[each] for each in node.loads if each in self._loaded}
        if not loaded or node.launch is not self._history.log.launch:
            return node.step.scalar
        self._elements_left -= 100
        scalar = self._history.flows[node.step.core].scalar_given(node.step, loaded)
        return node.step.scalar if scalar is None else scalar

    def _compute(self, node: Node) -> None:
        step, results = node.step, {}
        formula = _formula_of(node) if node.dtype in REALS and not node.is_junk else None
        if step.operation == "ScalarStore" and node.dtype in REALS and step.result.bits == bits_of(node.dtype):
            self.exact[step.result.low] = float(from_word(self._scalar(node), node.dtype))
            return
        if formula is None:
            self.is_cut |= bool(node.sources)
            self._forget(node)
            return
        scalars = [
            [float(from_word(each, step.source_dtype))]
            for each in (step.scalar, self._scalar(node))
            if step.takes_scalar
        ]
        for operand, span in self._elements(node):
            terms = [each for each in step.terms(operand, [span]) if each.how != CHOSEN]
            actual = float(decoded(operand.after[operand.pieces([span])[-1][0] // 8 :][:8], node.dtype)[0])
            given = [self._values(node, each) for each in terms]
            self._elements_left -= 1 + sum(len(each[0]) for each in given) // 16
            try:
                local, exact = (formula(terms, [each[at] for each in given], scalars[at : at + 1]) for at in (0, 1))
            except (IndexError, TypeError, ValueError):
                # Its form is not one that the formula knows.
                local = exact = actual
            error = 0 if local == actual or not np.isfinite(local) else min(abs(actual - local) / abs(local or 1), 1.0)
            if step.operation == "Fixpipe" and error > 2 * _ROUNDINGS[node.dtype]:
                error, exact = 0, actual  # It also scales, or clips.
            if error and not step.only_moves:
                self.losses.append(_Loss(1.0 if error != error else error, node, actual, local))
            results[span[0]] = exact
            if self._elements_left < 0:
                break
        self.exact.update(results)

    def _values(self, node: Node, term: Term) -> tuple[Array, Array]:
        """As they were, and as they should have been."""
        step = node.step
        is_sum = step.operation == "Multiply" and (term.how == PAIRED or _is_bias(node, term))
        is_own = is_sum or step.only_moves or (term.operand is not None and term.operand.writes)
        dtype = node.dtype if is_own else step.source_dtype or node.dtype
        found = step.source_values(term.span, dtype)
        actual = np.empty(0) if found is None else found.astype(np.float64)
        addresses = range(*term.span, bits_of(dtype))
        return actual, np.array([self.exact.get(address, value) for address, value in zip(addresses, actual.tolist())])


_Formula = Callable[[list[Term], list[Array], list[list[float]]], float]


def _is_bias(node: Node, term: Term) -> bool:
    return any(each.name == "bias" and each.pieces([term.span]) for each in node.step.operands)


def _formula_of(node: Node) -> _Formula | None:
    step = node.step

    def moved(_: Any, values: list[Array], __: Any) -> float:
        return float(values[0].item())

    def elementwise(terms: list[Term], values: list[Array], scalar: list[list[float]]) -> float:
        old = [each for term, each in zip(terms, values) if term.operand and term.operand.writes]
        sources = [each for term, each in zip(terms, values) if not (term.operand and term.operand.writes)]
        return float(FORMULAS[step.formula](*sources, *map(np.array, scalar), *old).item())

    def reduced(_: Any, values: list[Array], __: Any) -> float:
        return float(list(REDUCTIONS.values())[step.variant](np.concatenate(values)))

    def product(terms: list[Term], values: list[Array], _: Any) -> float:
        is_factor = [each.how == MIXED and not _is_bias(node, each) for each in terms]
        left, right = np.split(np.concatenate([each for each, counts in zip(values, is_factor) if counts]), 2)
        return float(left @ right + sum(each.sum() for each, counts in zip(values, is_factor) if not counts))

    if step.only_moves or step.operation == "Fixpipe":
        return moved
    if step.operation.startswith("Reduce") and step.result.grain in (8, bits_of(node.dtype)):
        return reduced
    return elementwise if step.formula in FORMULAS else product if step.operation == "Multiply" else None
