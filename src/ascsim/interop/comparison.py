"""`ascsim.assert_close`."""

from __future__ import annotations

from typing import Any

import numpy as np

from ascsim.debug.listing import allowed_errors, differing, listing, spelled_index, usual_tolerances
from ascsim.debug.patterns import pattern_of
from ascsim.diagnose.model import Location
from ascsim.diagnose.sources import source_line
from ascsim.diagnose.text import printable, suspect_lines
from ascsim.interop import writers
from ascsim.interop.memory import Array, dtype_name, is_tensor
from ascsim.interop.session import session

__tracebackhide__ = True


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
    differs = differing(got, wanted, rtol, atol)
    wrong = np.flatnonzero(differs)
    if wrong.size == 0:
        return
    runs, *elements = listing(wrong, got, wanted)
    shown = np.broadcast_to(atol, got.shape).flat[wrong[0]]
    first = f"{wrong.size} of {got.size} elements differ (rtol={rtol:g}, atol={shown:g}): {runs}"
    lines = [first, *elements, *_blame(actual, wrong[0])]
    if got.dtype.kind != "c" and wanted.dtype.kind != "c":
        from ascsim.interop.why import diagnosed

        allowed = allowed_errors(wanted, rtol, atol)
        if (found := diagnosed("", actual, (got, wanted, allowed), differs)) is not None:
            lines += filter(None, [pattern_of(differs, actual.itemsize), found.pattern])
            lines += suspect_lines(found.suspects)
    raise AssertionError("\n".join(lines))


def values_of(value: Any) -> Array:
    if is_tensor(value):
        tensor = value.detach().cpu().resolve_conj().resolve_neg()
        value = (tensor.double() if tensor.is_floating_point() else tensor).numpy()
    array = np.asarray(value)
    return array if array.dtype.kind in "biuc" else array.astype(np.float64)


def _blame(actual: Any, at: Any) -> list[str]:
    writer, shape = writers.writer_of_element(actual, at), tuple(actual.shape)
    if not isinstance(writer, Location):
        return [] if writer else [f"no kernel wrote {spelled_index(at, shape)}"]
    quoted = printable((source_line(writer) or "").strip())
    return [f"{spelled_index(at, shape)} was last written at {writer}", *([f"    {quoted}"] if quoted else [])]
