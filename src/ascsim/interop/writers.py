"""Remembers where on the device the latest results came from, and which kernel lines wrote them."""

from __future__ import annotations

import json
import weakref
from collections import deque
from dataclasses import dataclass
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np

from ascsim.diagnose.model import Location
from ascsim.interop.native import lib
from ascsim.interop.session import session

Array = np.ndarray[Any, np.dtype[Any]]
# The offsets of a first and an end byte, and the place in the code.
Ranges = list[tuple[int, int, tuple[int, int]]]


class Original(NamedTuple):
    """A contiguous array on the device. The ranges are those of its bytes that kernels wrote."""

    address: int
    dtype: Any
    itemsize: int
    ranges: Ranges


class Place(NamedTuple):
    """Of some elements on the device."""

    addresses: Array
    dtype: str
    itemsize: int
    original: Original | None  # None if the array itself is on the device.


class Call(NamedTuple):
    """The numbers of a call's launches, and the fields of a `debug.replays.Argument` for each of its arrays."""

    launches: range
    arguments: list[tuple[str, int, int, tuple[int, ...], bool]]


@dataclass(frozen=True)
class _Copy:
    """An array, by its layout alone."""

    owner: weakref.ref[Any]
    address: int
    shape: tuple[int, ...]
    strides: tuple[int, ...]
    itemsize: int
    is_contiguous: bool
    original: Original
    is_converted: bool  # To another type than the original's.

    def indices_of(self, addresses: Array) -> Array | None:
        """The flat indices of the elements that these bytes lie in, if all do."""
        size = int(np.prod(self.shape))
        if self.is_contiguous:
            indices = (addresses - self.address) // self.itemsize
            return indices if indices.min() >= 0 and indices.max() < size else None
        own = addresses_of(self.address, self.shape, self.strides, np.arange(size))
        order = np.argsort(own)
        indices = order[np.searchsorted(own, addresses, side="right", sorter=order) - 1]
        inside = addresses - own[indices]
        return indices if inside.min() >= 0 and inside.max() < self.itemsize else None


calls: deque[Call] = deque(maxlen=32)
_copies: deque[_Copy] = deque(maxlen=64)
session.caches.append(_copies.clear)


def of_device_memory(address: int, size: int) -> Ranges:
    with session.lock:
        ranges: Ranges = json.loads(lib.ascsim_writers(address, size))
    return ranges


def _owner(value: Any) -> Any:
    if not isinstance(value, np.ndarray):
        return value.untyped_storage()
    while isinstance(value.base, np.ndarray):
        value = value.base
    return value


def note(value: Any, array: Any, original: Original, *, is_converted: bool = False) -> None:
    """`array` views the memory of `value`."""
    layout = array.ctypes.data, array.shape, array.strides, array.itemsize, array.flags.c_contiguous
    _copies.appendleft(_Copy(weakref.ref(_owner(value)), *layout, original, is_converted))


def addresses_of(start: int, shape: tuple[int, ...], strides: tuple[int, ...], flat: Array) -> Array:
    indices = np.unravel_index(flat, shape) if shape else ()
    return sum((index * stride for index, stride in zip(indices, strides)), np.full(flat.shape, start))


def on_device(array: Any, flat: Array) -> Place | None:
    """Where these elements of an array or a tensor are, or were copied from. None if that is not known."""
    if isinstance(array, np.ndarray):
        start, strides = array.ctypes.data, array.strides
    else:
        start, strides = array.data_ptr(), tuple(stride * array.itemsize for stride in array.stride())
    addresses = addresses_of(start, tuple(array.shape), strides, flat)
    if lib.ascsim_device_of(start) >= 0:
        return Place(addresses, name_of(array.dtype), array.itemsize, None)
    for copy in list(_copies):
        if copy.owner() is not None and (indices := copy.indices_of(addresses)) is not None:
            original = copy.original
            if copy.is_converted:
                starts = original.address + indices * original.itemsize
                return Place(starts, name_of(original.dtype), original.itemsize, original)
            # It may be viewed as another type, as a kernel's bytes often are.
            inside = addresses - addresses_of(copy.address, copy.shape, copy.strides, indices)
            starts = original.address + indices * copy.itemsize + inside
            return Place(starts, name_of(array.dtype), array.itemsize, original)
    return None


@lru_cache(maxsize=64)  # NumPy works a name out in Python each time.
def name_of(dtype: Any) -> str:
    return str(dtype.name if isinstance(dtype, np.dtype) else dtype).removeprefix("torch.")


def writer_of_element(array: Any, flat: Any) -> Location | bool:
    """The line that last wrote this element. False if no kernel did, and True if that is not known."""
    if (place := on_device(array, np.array([flat]))) is None:
        return True
    address = int(place.addresses[0])
    if place.original is None:
        ranges, offset = of_device_memory(address, place.itemsize), 0
    else:
        ranges, offset = place.original.ranges, address - place.original.address
    found = (at for begin, end, at in ranges if begin < offset + place.itemsize and offset < end)
    return next(map(session.locate, found), False)
