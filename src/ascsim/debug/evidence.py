"""What the ways of finding a suspect share: a wrong output, and how much each kind of sign counts."""

from __future__ import annotations

from dataclasses import dataclass
from enum import IntEnum, auto
from typing import NamedTuple

import numpy as np

from ascsim.debug.numbers import Array, bits_of
from ascsim.debug.story import element_name


class Weight(IntEnum):
    """The strongest comes first."""

    PROVED = auto()  # With one change at the call, every result is right.
    GAP = auto()
    DEPENDENCE = auto()
    INSERTED = auto()  # Likewise with one more call, which could as well stand elsewhere.
    FITTED = auto()  # The same with a number, which can make up for many a mistake.
    LIKELY = auto()
    POSSIBLE = auto()
    ON_THE_WAY = auto()


class Sign(NamedTuple):
    weight: Weight
    site: int
    reason: str


@dataclass(frozen=True)
class Output:
    """Its arrays are flat. `dtype` and `addresses` are those on the device, and so are the bytes in `contents`."""

    name: str
    shape: tuple[int, ...]
    dtype: str
    addresses: Array
    contents: Array | None
    actual: Array
    expected: Array
    allowed: Array
    wrong: Array

    @property
    def itemsize(self) -> int:
        return bits_of(self.dtype) // 8

    def element(self, index: int) -> str:
        return element_name(self.name, index, self.shape)

    def is_right(self, indices: Array | int, values: Array | float) -> Array:
        expected, allowed = self.expected[indices], self.allowed[indices]
        with np.errstate(all="ignore"):
            is_near = (abs(values - expected) <= allowed) | (values == expected) | np.isinf(allowed)
        return np.asarray(is_near | (np.isnan(values) & np.isnan(expected)))
