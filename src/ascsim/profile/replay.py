"""Plays a trace on the library's model of the chip."""

import ctypes
from array import array
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from struct import Struct

from ascsim.build.installation import native_dir
from ascsim.profile.recorded import Price
from ascsim.spec.chips import Chip

# The layouts are those of native/timing/trace.h and what_if.cpp.
_PRICE = Struct("5d3q3d2H4B")


class _Core(ctypes.Structure):
    _fields_ = (
        ("steps", ctypes.c_void_p),
        ("payloads", ctypes.c_void_p),
        ("step_count", ctypes.c_uint64),
        ("payload_count", ctypes.c_uint64),
        ("is_cube", ctypes.c_bool),
    )


class _Launch(ctypes.Structure):
    _fields_ = (
        ("machine", ctypes.c_void_p),
        ("entries", ctypes.c_char_p),
        ("cores", ctypes.POINTER(_Core)),
        *((name, ctypes.c_uint32) for name in ("entry_count", "core_count", "cores_per_block", "resident_blocks")),
        ("weight", ctypes.c_double),
    )


@dataclass(frozen=True)
class CoreTrace:
    """`steps` are indices of prices, as an array of "I", and `payloads` is an array of "Q"."""

    steps: "array[int]"
    payloads: "array[int]"
    is_cube: bool


@cache
def _library() -> ctypes.CDLL:
    library = ctypes.CDLL(str(native_dir() / "lib/libascsim.so"))
    library.ascsim_replay.restype = ctypes.c_double
    return library


def replay(
    prices: Sequence[Price],
    cores: Sequence[CoreTrace],
    chip: Chip,
    costs: Mapping[str, float],
    *,
    cores_per_block: int = 1,
    resident_blocks: int | None = None,
    weight: float = 1,
) -> float:
    """The launch's predicted nanoseconds. Each core stands for `weight` that are alike."""
    machine = array("d", [*costs.values(), chip.megahertz, chip.l2_bytes])
    given = [
        _Core(
            each.steps.buffer_info()[0],
            each.payloads.buffer_info()[0],
            len(each.steps),
            len(each.payloads),
            each.is_cube,
        )
        for each in cores
    ]
    launch = _Launch(
        machine.buffer_info()[0],
        b"".join(_PRICE.pack(*price) for price in prices),
        (_Core * len(given))(*given),
        len(prices),
        len(given),
        cores_per_block,
        resident_blocks or len(given),
        weight,
    )
    return float(_library().ascsim_replay(ctypes.byref(launch)))
