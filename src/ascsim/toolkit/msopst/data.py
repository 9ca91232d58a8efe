"""A case's inputs, the outputs that it should give, and the comparison with those that it gives."""

import math
import runpy
import sys
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any, cast

import ml_dtypes
import numpy as np
from numpy.typing import NDArray

from ascsim.source.errors import UnsupportedError
from ascsim.toolkit.msopst.cases import Case, Tensor, file_of

Array = NDArray[Any]


class ExpectationError(Exception):
    """The user's function has not given the outputs. The message says why."""


def dtype_of(tensor: Tensor) -> np.dtype[Any]:
    """Raises BuildError."""
    name: str = tensor.to_json()["type"]
    if name == "bfloat16":
        return cast(np.dtype[Any], np.dtype(ml_dtypes.bfloat16))
    with suppress(TypeError):
        if np.dtype(name).kind in "biufc":
            return np.dtype(name)
    raise UnsupportedError(f"msopst with the type {name}")


def input_of(tensor: Tensor, random: np.random.Generator) -> Array:
    """Raises BuildError."""
    dtype, given, count = dtype_of(tensor), tensor.value, math.prod(tensor.shape)
    if given.value is None:
        values = _drawn(tensor, random, count)
        if dtype.kind == "c":
            values = values + 1j * _drawn(tensor, random, count)
        with np.errstate(all="ignore"):
            return (np.rint(values) if dtype.kind == "b" else values).astype(dtype).reshape(tensor.shape)
    try:
        if isinstance(given.value, str):
            return np.frombuffer(file_of(given).read_bytes(), dtype).reshape(tensor.shape).copy()
        return np.array(given.value, dtype).reshape(tensor.shape)
    except (ValueError, TypeError, OverflowError):
        raise given.expected(f"{count} values of {dtype}, or a file of them") from None


def _drawn(tensor: Tensor, random: np.random.Generator, count: int) -> Array:
    low, high = tensor.range
    shares: dict[str, Callable[[], Array]] = {
        "normal": lambda: random.normal(0.5, 1 / 6, count),
        "beta": lambda: random.beta(2, 2, count),
        "laplace": lambda: random.laplace(0.5, 1 / 12, count),
        "triangular": lambda: random.triangular(0, 0.5, 1, count),
    }
    values = low + (high - low) * shares.get(tensor.distribution, lambda: random.random(count))().clip(0, 1)
    activations: dict[str, Callable[[], Array]] = {
        "relu": lambda: np.maximum(values, 0),
        "sigmoid": lambda: (1 + np.tanh(values / 2)) / 2,
        "softmax": lambda: np.exp(values - np.logaddexp.reduce(values)),
        "tanh": lambda: np.tanh(values),
    }
    return activations.get(tensor.distribution, lambda: values)()


@cache
def _names_in(path: Path) -> dict[str, Any]:
    sys.path.insert(0, str(path.parent))
    return runpy.run_path(str(path))


def expected_of(case: Case, path: Path, function: str, inputs: Sequence[Array | None]) -> list[Array]:
    """Calls the user's function. Raises ExpectationError."""

    def described(tensor: Tensor) -> dict[str, Any]:
        return tensor.to_json() | {"dtype": tensor.to_json()["type"]}

    given = [
        None if value is None else described(each) | {"value": value}
        for each, value in zip(case.inputs, inputs, strict=True)
    ]
    given += map(described, case.outputs)
    names = [each.name for each in (*case.inputs, *case.outputs)]
    keywords = {each.name: each.written for each in case.attributes}
    # An output that is also an input has its name, and must not hide its value.
    keywords |= dict(zip(names[::-1], given[::-1], strict=True)) if all(names) else {}
    try:
        if function not in _names_in(path):
            raise LookupError("the file has no such function")
        made = _names_in(path)[function](*([] if all(names) else given), **keywords)
        arrays = [np.asarray(each) for each in (made if isinstance(made, list | tuple) else [made])]
        if [each.size for each in arrays] != (sizes := [math.prod(each.shape) for each in case.outputs]):
            raise ValueError(f"it gives outputs of {[each.size for each in arrays]} elements, and not of {sizes}")
        with np.errstate(all="ignore"):
            return [each.astype(dtype_of(tensor)).ravel() for each, tensor in zip(arrays, case.outputs, strict=True)]
    except (Exception, SystemExit) as error:
        raise ExpectationError(f"{function} of {path} fails: {type(error).__name__}: {error}") from None


def wrong_places(actual: Array, expected: Array, threshold: float) -> Array:
    """Where the error is above the threshold both in itself, and as a share of the larger of the two values."""
    wide: Any = (
        np.complex128 if actual.dtype.kind == "c" else np.longdouble if actual.dtype.kind in "iu" else np.float64
    )
    one, other = actual.astype(wide), expected.astype(wide)
    with np.errstate(all="ignore"):
        error = np.abs(one - other)
        is_near = np.isfinite(error) & (error <= threshold * np.maximum(np.maximum(np.abs(one), np.abs(other)), 1))
    return np.flatnonzero(~(is_near | (one == other) | (np.isnan(one) & np.isnan(other))))
