"""The library's words for a timed launch, as native/timing/summary.cpp writes them."""

from dataclasses import dataclass
from enum import IntEnum
from typing import Any, NamedTuple

from ascsim.diagnose.model import Location
from ascsim.diagnose.sources import readable
from ascsim.profile.model import Cause, Pipe, Place


class Unit(IntEnum):
    """ascsim::Pipe."""

    S, V, M, MTE1, MTE2, MTE3, ALL, FIX = range(8)

    @property
    def pipe(self) -> Pipe:
        return _PIPES[self]


class Action(IntEnum):
    """timing::Action."""

    ISSUE, WORK, READ, WRITE, SET, WAIT, TRAIL, BARRIER, SIGNAL, AWAIT = range(10)


_PIPES: tuple[Pipe, ...] = ("scalar", "vector", "cube", "mte1", "mte2", "mte3", "scalar", "fixpipe")
CAUSES: tuple[Cause | None, ...] = (*_PIPES, "core", "launch", None)
MEMORIES = ("GM", "UB", "L1", "L0A", "L0B", "L0C", "the bias buffer", "the fixpipe buffer")
GM, UB = 0, 1
# An address in a trace has the number of its allocation above this bit.
ALLOCATION_SHIFT = 40
COPIES = (Action.READ, Action.WRITE)
INSTRUCTIONS = (Action.WORK, *COPIES)
WITH_PAYLOAD = (*COPIES, Action.AWAIT)


@dataclass(frozen=True)
class Call:
    """What one place in the code did on one pipe, summed over the cores. Times are in nanoseconds."""

    location: Location
    api: str
    region: int
    role: str
    action: int
    pipe: int
    count: int
    moved: int
    bursts: int
    accesses: int
    operations: int
    issue: float
    conflict: float
    busy: float
    wait: float
    hits: float
    misses: float
    write_backs: float
    memory_bytes: float
    off_grid: float
    least_own: float
    least_memory: float

    @property
    def place(self) -> Place:
        return place_of(self.location)

    @property
    def is_cold(self) -> bool:
        """Whether it is a wait for code or tiling data, which a core has once."""
        return self.role in ("code", "tiling")

    @property
    def is_dma(self) -> bool:
        return self.action in COPIES and self.pipe != Unit.S


class Price(NamedTuple):
    """timing::Entry."""

    issue: float = 0
    arithmetic: float = 0
    cold_bytes: float = 0
    latency: float = 0
    fixed: float = 0
    busy: float = 0
    conflict: float = 0
    bursts: int = 0
    burst_bytes: int = 0
    stride: int = 0
    miss_share: float = -1
    write_back_share: float = 0
    sharers: float = 1
    slot: int = 0
    region: int = 0
    action: int = Action.ISSUE
    pipe: int = Unit.S
    bypasses_l2: int = 0
    continues: int = 0


class Extent(NamedTuple):
    """The part of an on-chip memory that an operand covers, and the buffer that it lies in."""

    memory: int
    reads: int
    writes: int
    begin: int
    end: int
    buffer_begin: int
    buffer_end: int


@dataclass(frozen=True, eq=False)
class Entry:
    """One shape of one call. Entries are told apart by identity, which is quick."""

    price: Price
    call: int = -1  # An index in the launch's calls. Below 0 for what advice has added.
    type: str = "none"
    bits: int = 0
    setter: int = Unit.S
    source: int = GM
    target: int = GM
    moved: int = 0
    accesses: int = 0
    extents: tuple[Extent, ...] = ()


def place_of(location: Location) -> Place:
    return Place(readable(location.file), location.line)


def calls_of(timing: dict[str, Any]) -> list[Call]:
    return [Call(**each) for each in timing["calls"]]


def entries_of(timing: dict[str, Any]) -> list[Entry]:
    entries = []
    for price, call, name, bits, setter, source, target, moved, accesses, extents in timing.get("entries", ()):
        covered = tuple(map(Extent._make, extents))
        entries.append(Entry(Price._make(price), call, name, bits, setter, source, target, moved, accesses, covered))
    return entries
