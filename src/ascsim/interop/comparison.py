"""`ascsim.assert_close`."""

from __future__ import annotations

from typing import Any

import numpy as np

from ascsim.debug.patterns import pattern_of
from ascsim.diagnose.model import Location
from ascsim.diagnose.sources import source_line
from ascsim.diagnose.text import printable, suspect_lines
from ascsim.interop import writers
from ascsim.interop.memory import Array, dtype_name, is_tensor
from ascsim.interop.session import session

__tracebackhide__ = True

MOST_LISTED = 8
# Relative and absolute. Any other type is compared exactly.
_TOLERANCES = {
    "float16": (1e-3, 1e-3),
    "bfloat16": (1.6e-2, 8e-3),
    **dict.fromkeys(("float32", "complex64"), (1e-4, 1e-5)),
    **dict.fromkeys(("float64", "complex128"), (1e-7, 1e-7)),
}


def assert_close(actual: Any, expected: Any, *, rtol: float | None = None, atol: Any = None) -> None:
    """Raises AssertionError unless `|actual - expected| <= atol + rtol * |expected|` throughout. NaN equals NaN.

    The message says which elements differ, and which lines of a kernel may be at fault. The tolerances' defaults
    depend on the type of `actual`. `atol` may be an array.
    """
    session.check()
    actual = actual if is_tensor(actual) else np.asarray(actual)
    got, wanted = values_of(actual), values_of(expected)
    if got.shape != wanted.shape and wanted.ndim != 0:
        raise AssertionError(f"the shape is {got.shape}, and {wanted.shape} is expected")
    wanted = np.broadcast_to(wanted, got.shape)
    relative, absolute = usual_tolerances(dtype_name(actual))
    rtol, atol = relative if rtol is None else rtol, absolute if atol is None else atol
    with np.errstate(all="ignore"):
        if rtol == 0 and not np.any(atol):
            differs = (got != wanted) & ((got == got) | (wanted == wanted))
        else:
            differs = ~np.isclose(got, wanted, rtol, atol, equal_nan=True)
    wrong = np.flatnonzero(differs)
    if wrong.size == 0:
        return
    runs, *elements = listing(wrong, got, wanted)
    shown = np.broadcast_to(atol, got.shape).flat[wrong[0]]
    first = f"{wrong.size} of {got.size} elements differ (rtol={rtol:g}, atol={shown:g}): {runs}"
    lines = [first, *elements, *_blame(actual, wrong[0])]
    if got.dtype.kind != "c" and wanted.dtype.kind != "c":
        from ascsim.interop.why import diagnosed

        allowed = atol + rtol * abs(np.nan_to_num(wanted.astype(np.float64), posinf=0, neginf=0))
        if (found := diagnosed("", actual, (got, wanted, allowed), np.asarray(differs))) is not None:
            lines += filter(None, [pattern_of(np.asarray(differs), actual.itemsize), found.pattern])
            lines += suspect_lines(found.suspects)
    raise AssertionError("\n".join(lines))


def usual_tolerances(dtype: str) -> tuple[float, float]:
    return _TOLERANCES.get(dtype, (0, 0))


def listing(wrong: Array, actual: Any, expected: Any) -> list[str]:
    """The runs of these flat indices, and then a line for each of the first elements."""
    got, wanted = values_of(actual), values_of(expected)
    digits = ".8g" if got.dtype.kind in "fc" else ""
    elements = (
        f"  {_index(at, got.shape)} is {got.flat[at]:{digits}}, not {wanted.flat[at]:{digits}}"
        for at in wrong[:MOST_LISTED]
    )
    return [_runs(wrong, got.shape), *elements]


def values_of(value: Any) -> Array:
    if is_tensor(value):
        tensor = value.detach().cpu().resolve_conj().resolve_neg()
        value = (tensor.double() if tensor.is_floating_point() else tensor).numpy()
    array = np.asarray(value)
    return array if array.dtype.kind in "biuc" else array.astype(np.float64)


def _index(at: Any, shape: tuple[int, ...]) -> str:
    return f"[{', '.join(map(str, np.unravel_index(at, shape)))}]"


def _runs(wrong: Array, shape: tuple[int, ...]) -> str:
    breaks = np.flatnonzero(np.diff(wrong) != 1)
    firsts, lasts = wrong[np.r_[0, breaks + 1]], wrong[np.r_[breaks, -1]]
    runs = [
        _index(first, shape) + ("" if first == last else f" to {_index(last, shape)}")
        for first, last in zip(firsts[:MOST_LISTED], lasts)
    ]
    return ", ".join(runs) + (f" and {len(firsts) - len(runs)} more runs" if len(firsts) > len(runs) else "")


def _blame(actual: Any, at: Any) -> list[str]:
    writer, shape = writers.writer_of_element(actual, at), tuple(actual.shape)
    if not isinstance(writer, Location):
        return [] if writer else [f"no kernel wrote {_index(at, shape)}"]
    quoted = printable((source_line(writer) or "").strip())
    return [f"{_index(at, shape)} was last written at {writer}", *([f"    {quoted}"] if quoted else [])]
