"""Plays a trace on the library's model of the chip."""

import ctypes
from array import array
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cache

from ascsim.build.installation import native_dir
from ascsim.profile.recorded import Price
from ascsim.spec.chips import Chip
from ascsim.spec.layouts import GivenCore, GivenLaunch, TraceEntry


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
    warm: Sequence[Sequence[int]] = (),
) -> float:
    """The launch's predicted nanoseconds. Each core stands for `weight` that are alike; `warm` is in L2 already."""
    machine = array("d", [*costs.values(), chip.megahertz, chip.l2_bytes])
    given = [
        GivenCore(
            each.steps.buffer_info()[0],
            each.payloads.buffer_info()[0],
            len(each.steps),
            len(each.payloads),
            each.is_cube,
        )
        for each in cores
    ]
    entries = (TraceEntry * len(prices))(*(TraceEntry(*price) for price in prices))
    traces = (GivenCore * len(given))(*given)
    ranges = array("Q", [address for each in warm for address in each])
    launch = GivenLaunch(
        machine.buffer_info()[0],
        ctypes.addressof(entries),
        ctypes.addressof(traces),
        ranges.buffer_info()[0],
        len(prices),
        len(given),
        len(warm),
        cores_per_block,
        resident_blocks or len(given),
        weight,
    )
    return float(_library().ascsim_replay(ctypes.byref(launch)))
