"""Says whether a result is as near to the reference's as its type allows."""

import math
import warnings
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Literal

import numpy as np

from ascsim.debug.dependence import Reference
from ascsim.debug.listing import usual_tolerances
from ascsim.interop.memory import Array, dtype_name
from ascsim.testing.cases import is_real, limits_of
from ascsim.testing.space import ReferenceFailedError

# "contest", or a relative and an absolute error. None follows the type and the reference's sensitivity.
Tolerance = Literal["contest"] | tuple[float, float] | None

_TRIALS = 6
_ROUNDINGS = 4
_CONTEST_LOSSES = {"float16": 1e-3, "bfloat16": 4e-3}
_OTHER_CONTEST_LOSS = 1e-4


@dataclass(frozen=True)
class Mismatch:
    """`allowed` is the error that each element may have, and is infinite where the reference gives no verdict."""

    actual: Array
    expected: Array
    allowed: Array
    wrong: Array


def _changed(arguments: Mapping[str, Any], change: Callable[[Array], Array]) -> dict[str, Any]:
    def of(value: Any) -> Any:
        return change(value) if isinstance(value, np.ndarray) else value

    return {name: [*map(of, each)] if isinstance(each, list) else of(each) for name, each in arguments.items()}


def _widened(array: Array) -> Array:
    return array.astype(np.float64 if is_real(array.dtype) else array.dtype)


def copied(arguments: Mapping[str, Any]) -> dict[str, Any]:
    return _changed(arguments, np.ndarray.copy)


def arrays_in(arguments: Mapping[str, Any]) -> list[Array]:
    values = (item for each in arguments.values() for item in (each if isinstance(each, list) else [each]))
    return [each for each in values if isinstance(each, np.ndarray)]


def listed(outputs: Any) -> list[Any]:
    return list(outputs) if isinstance(outputs, (tuple, list)) else [outputs]


class Expectation:
    """The reference's outputs for one case. It gets reals as float64, so that it adds no error of its own."""

    def __init__(self, reference: Callable[..., Any], arguments: Mapping[str, Any]) -> None:
        self._reference, self._arguments = reference, arguments
        self.outputs = self._run(_widened)

    def _run(self, change: Callable[[Array], Array]) -> list[Array | None]:
        try:
            with warnings.catch_warnings(action="ignore"):
                outputs = listed(self._reference(**_changed(self._arguments, change)))
            return [None if each is None else np.asarray(each) for each in outputs]
        except Exception as error:
            raise ReferenceFailedError from error

    def reference_of(self, number: int) -> Reference:
        """Of one output. The members of a list are named as in `x[1]`."""
        named = {
            f"{name}[{at}]" if isinstance(each, list) else name: item
            for name, each in self._arguments.items()
            for at, item in enumerate(each if isinstance(each, list) else [each])
            if isinstance(item, np.ndarray)
        }

        def output(name: str, changed: Array) -> Array | None:
            try:
                value = self._run(lambda array: changed if array is named[name] else _widened(array))[number]
            except ReferenceFailedError:
                return None
            return None if value is None else value.astype(np.float64).ravel()

        return Reference(named, output)

    @cached_property
    def _spreads(self) -> list[Any]:
        """How far each output moves when every input moves by up to one rounding, as in a long sum or near a jump."""
        generator = np.random.default_rng(0)

        def shaken(array: Array) -> Array:
            if not is_real(array.dtype):
                return array.copy()
            rounding = float(limits_of(array.dtype).eps) / 2
            return np.asarray(array.astype(np.float64) * (1 + generator.uniform(-rounding, rounding, array.shape)))

        spreads: list[Any] = [0.0] * len(self.outputs)
        for _ in range(_TRIALS):
            try:
                moved = self._run(shaken)
            except ReferenceFailedError:
                continue
            for number, (own, other) in enumerate(zip(self.outputs, moved, strict=False)):
                if own is not None and other is not None and own.shape == other.shape:
                    distance = abs(other.astype(np.float64) - own.astype(np.float64))
                    spreads[number] = np.maximum(spreads[number], np.nan_to_num(distance, nan=np.inf, posinf=np.inf))
        return spreads

    def mismatch(self, number: int, actual: Array, tolerance: Tolerance) -> Mismatch | None:
        """`actual` has the shape of that output."""
        expected = self.outputs[number]
        assert expected is not None
        with np.errstate(all="ignore"):
            if not is_real(actual.dtype):
                return self._of_integers(number, actual, expected.astype(actual.dtype), tolerance)
            return self._of_reals(number, actual, expected.astype(np.float64, copy=False), tolerance)

    def _of_integers(self, number: int, actual: Array, expected: Array, tolerance: Tolerance) -> Mismatch | None:
        wrong, allowed = actual != expected, np.zeros(actual.shape)
        # A real that is rounded may land on either side. A comparison has no such excuse.
        if wrong.any() and tolerance is None and actual.dtype.kind != "b":
            allowed = allowed + self._spreads[number]
            wrong &= (allowed == 0) | (abs(actual.astype(np.float64) - expected) > allowed)
        return Mismatch(actual, expected, allowed, wrong) if wrong.any() else None

    def _of_reals(self, number: int, actual: Array, expected: Array, tolerance: Tolerance) -> Mismatch | None:
        got, name = actual.astype(np.float64), dtype_name(actual)
        loss = _CONTEST_LOSSES.get(name, _OTHER_CONTEST_LOSS)
        if tolerance == "contest":
            allowed = loss * np.maximum(abs(expected), 1)
        else:
            relative, absolute = tolerance or usual_tolerances(name)
            allowed = absolute + relative * abs(expected)
        if (abs(got - expected) < allowed).all():
            return None
        inputs = arrays_in(self._arguments)
        if tolerance is None:
            terms = max((each.size for each in inputs), default=0) / actual.size
            allowed = allowed + (_ROUNDINGS + math.log2(max(terms, 1))) * self._spreads[number]
        # Outside the function's domain, or the type's range, a device may give an infinity or saturate.
        is_finite = abs(expected) <= float(limits_of(actual.dtype).max)
        follows_input = not all(np.isfinite(each).all() for each in inputs)
        is_judged = np.where(is_finite, np.isfinite(allowed), follows_input & ~np.isfinite(expected))
        allowed = np.where(is_judged, np.where(is_finite, allowed, 0), np.inf)
        wrong = is_judged & ~np.isclose(got, expected, 0, np.where(is_judged, allowed, 0), equal_nan=True)
        is_excused = wrong.sum() <= (loss * wrong.size if tolerance == "contest" else 0)
        return None if is_excused else Mismatch(actual, expected, allowed, np.asarray(wrong))


def check_tolerance(given: Any) -> Tolerance:
    """Raises ValueError."""
    if given is None or (isinstance(given, str) and given == "contest"):
        return "contest" if given else None
    is_pair = isinstance(given, Sequence) and len(given) == 2
    if is_pair and all(isinstance(each, (int, float)) and each >= 0 for each in given):
        return float(given[0]), float(given[1])
    raise ValueError(f'the tolerance is "contest" or a pair (rtol, atol), not {given!r}')
