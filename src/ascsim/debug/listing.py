"""Which elements of a result are wrong, as text."""

from __future__ import annotations

from typing import Any

import numpy as np

from ascsim.debug.numbers import Array

MOST_LISTED = 8
# Relative and absolute. Any other type is compared exactly.
_TOLERANCES = {
    "float16": (1e-3, 1e-3),
    "bfloat16": (1.6e-2, 8e-3),
    **dict.fromkeys(("float32", "complex64"), (1e-4, 1e-5)),
    **dict.fromkeys(("float64", "complex128"), (1e-7, 1e-7)),
}


def usual_tolerances(dtype: str) -> tuple[float, float]:
    return _TOLERANCES.get(dtype, (0, 0))


def differing(actual: Array, expected: Array, rtol: float, atol: Any) -> Array:
    """NaN equals NaN."""
    with np.errstate(all="ignore"):
        if rtol == 0 and not np.any(atol):
            return np.asarray((actual != expected) & ((actual == actual) | (expected == expected)))
        return np.asarray(~np.isclose(actual, expected, rtol, atol, equal_nan=True))


def allowed_errors(expected: Array, rtol: float, atol: Any) -> Array:
    return np.asarray(atol + rtol * abs(np.nan_to_num(expected.astype(np.float64), posinf=0, neginf=0)))


def listing(wrong: Array, actual: Array, expected: Array) -> list[str]:
    """The runs of these flat indices, and then a line for each of the first elements."""
    digits = ".8g" if actual.dtype.kind in "fc" else ""
    elements = (
        f"  {spelled_index(at, actual.shape)} is {actual.flat[at]:{digits}}, not {expected.flat[at]:{digits}}"
        for at in wrong[:MOST_LISTED]
    )
    return [_runs(wrong, actual.shape), *elements]


def spelled_index(at: Any, shape: tuple[int, ...]) -> str:
    return f"[{', '.join(map(str, np.unravel_index(at, shape)))}]"


def _runs(wrong: Array, shape: tuple[int, ...]) -> str:
    breaks = np.flatnonzero(np.diff(wrong) != 1)
    firsts, lasts = wrong[np.r_[0, breaks + 1]], wrong[np.r_[breaks, -1]]
    runs = [
        spelled_index(first, shape) + ("" if first == last else f" to {spelled_index(last, shape)}")
        for first, last in zip(firsts[:MOST_LISTED], lasts)
    ]
    return ", ".join(runs) + (f" and {len(firsts) - len(runs)} more runs" if len(firsts) > len(runs) else "")
