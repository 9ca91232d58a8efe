"""A kernel's elements as NumPy's numbers, and the vector unit's operations as NumPy's functions."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import numpy as np

Array = np.ndarray[Any, np.dtype[Any]]
REALS = ("float16", "bfloat16", "float32", "float64")

# By their names in spec/vector.toml. The third source is the destination's old value.
FORMULAS: dict[str, Callable[..., Any]] = {
    "Move": np.positive,
    "Cast": np.positive,
    "Abs": np.abs,
    "Exp": np.exp,
    "Ln": np.log,
    "Log2": np.log2,
    "Log10": np.log10,
    "Neg": np.negative,
    "AbsSub": lambda a, b: np.abs(a - b),
    "Reciprocal": np.reciprocal,
    "Relu": lambda a: np.maximum(a, 0),
    "Rsqrt": lambda a: 1 / np.sqrt(a),
    "Sqrt": np.sqrt,
    "Add": np.add,
    "Sub": np.subtract,
    "Mul": np.multiply,
    "Div": np.divide,
    "Max": np.maximum,
    "Min": np.minimum,
    "LeakyRelu": lambda a, b: np.where(a < 0, a * b, a),
    "AddRelu": lambda a, b: np.maximum(a + b, 0),
    "SubRelu": lambda a, b: np.maximum(a - b, 0),
    "MulAddDst": lambda a, b, old: a * b + old,
    "FusedMulAdd": lambda a, b, old: a * old + b,
    "MulAddRelu": lambda a, b, old: np.maximum(a * old + b, 0),
}
UNARY = ("Abs", "Exp", "Ln", "Reciprocal", "Relu", "Rsqrt", "Sqrt")
RELATIONS: dict[str, Callable[..., Any]] = {
    "LT": np.less,
    "GT": np.greater,
    "EQ": np.equal,
    "LE": np.less_equal,
    "GE": np.greater_equal,
    "NE": np.not_equal,
}
# In the order of AscendC::ReduceType.
REDUCTIONS: dict[str, Callable[..., Any]] = {"a sum": np.sum, "a maximum": np.max, "a minimum": np.min}


def bits_of(dtype: str) -> int:
    return {"bfloat16": 16, "int4": 4}.get(dtype) or np.dtype(dtype).itemsize * 8


def decoded(data: Any, dtype: str) -> Array:
    """NumPy lacks two of the types, which come as float32 and int8."""
    raw = np.frombuffer(data, np.uint8)
    if dtype == "int4":
        return (np.stack([raw << 4, raw], axis=1).view(np.int8) >> 4).ravel()
    raw = raw[: raw.size - raw.size % (bits_of(dtype) // 8)]
    return (raw.view(np.uint16).astype(np.uint32) << 16).view(np.float32) if dtype == "bfloat16" else raw.view(dtype)


def encoded(values: Any, dtype: str) -> bytes:
    """Each is rounded to the nearest that the type has."""
    with np.errstate(all="ignore"):
        if dtype == "bfloat16":
            bits = np.asarray(values, np.float32).view(np.uint32)
            return bytes(((bits + 0x7FFF + (bits >> 16 & 1)) >> 16).astype(np.uint16).tobytes())
        if np.dtype(dtype).kind in "iu":
            values = np.clip(np.rint(values), np.iinfo(dtype).min, np.iinfo(dtype).max)
        return np.asarray(values).astype(dtype).tobytes()


def from_word(word: int, dtype: str) -> Any:
    return decoded(word.to_bytes(8, "little"), dtype)[0]


def spelled(value: Any) -> str:
    return f"{value:.6g}" if isinstance(value, (float, np.floating)) else str(int(value))
