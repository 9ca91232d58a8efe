"""Asks a copy of the process to run its latest launches again. native/replay/messages.h has the requests."""

from __future__ import annotations

import json
import socket
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from enum import IntEnum
from typing import Any, NamedTuple

import numpy as np

from ascsim.debug.numbers import Array
from ascsim.debug.steps import Operand, Step
from ascsim.diagnose.model import Location
from ascsim.spec.layouts import GlobalAccess, LoggedLink, LoggedOperand, LoggedStep, ReplayRequest

ALL_BLOCKS = -1
Code = tuple[str, int]  # A file, and a return address in it.
Locate = Callable[[Sequence[Code]], Sequence[Location]]
_ACCESS, _STEP, _OPERAND, _LINK = map(np.dtype, (GlobalAccess, LoggedStep, LoggedOperand, LoggedLink))


class NoStoryError(ValueError):
    """A value cannot be explained. The message says why, for the user."""


class UnrepeatableError(NoStoryError):
    """The launch has gone another way when it was run again."""


class _Action(IntEnum):
    DESCRIBE, OUTLINE, LOG, DETAIL, VISIT_STEPS, VISIT_SITES, TRY, READ, WRITE, GO_ON = range(10)


class Argument(NamedTuple):
    """Memory that a launch is given. A constant, such as tiling data, is no input."""

    name: str
    start: int
    size: int
    shape: tuple[int, ...] | None = None
    is_constant: bool = False


class Allocation(NamedTuple):
    start: int
    size: int
    is_written: bool
    was_blank: bool
    is_tiling: bool
    allocated: Code


@dataclass(eq=False)
class Launch:
    place: int  # Among those that are kept.
    number: int  # Among all of the process.
    kernel: str
    blocks: int
    cubes: int
    vectors: int
    allocations: list[Allocation]
    arguments: list[Argument]
    words: list[int]  # Of its parameters.
    later_host_writes: list[tuple[int, int]]
    is_loaded: bool

    def allocation_at(self, address: int) -> Allocation | None:
        return next((each for each in self.allocations if 0 <= address - each.start < each.size), None)

    def argument_at(self, address: int) -> Argument | None:
        return next((each for each in self.arguments if 0 <= address - each.start < each.size), None)

    def block_of(self, core: Any) -> Any:
        return core // (self.cubes + self.vectors)

    def core_name(self, core: int) -> str:
        block, rank = divmod(core, self.cubes + self.vectors)
        return f"aic{block}" if rank < self.cubes else f"aiv{block * self.vectors + rank - self.cubes}"


class Tables(NamedTuple):
    """Some steps of a run, from the one at `first` on."""

    first: int
    steps: Array
    operands: Array
    runs: Array
    links: Array
    values: Array


class Replays:
    """Everything here raises NoStoryError if the copy has ended."""

    def __init__(self, connection: socket.socket, locate: Locate) -> None:
        self._connection, self._locate = connection, locate
        self._sites: dict[int, tuple[str, Code]] = {}
        self._locations: dict[Code, Location] = {}
        self._outlines: dict[Launch, Array] = {}
        self._operand_names: list[str] = []
        described, _ = self._ask(_Action.DESCRIBE)
        self._is_shared = described["is_shared"]
        self.launches = [_launch(place, each) for place, each in enumerate(described["launches"])]
        self.operations: list[str] = described["operations"]
        self._formulas = described["vector_operations"]
        self.dtypes = [{"double": "float64"}.get(name, name) for name, _ in described["types"]]

    def _send(
        self, action: _Action, launch: Launch | None = None, words: Any = (), block: int = ALL_BLOCKS, **fields: int
    ) -> None:
        listed = np.asarray(words, np.int64)
        place = launch.place if launch else 0
        request = ReplayRequest(action=action, launch=place, block=block, word_count=listed.size, **fields)
        try:
            self._connection.sendall(bytes(request) + listed.tobytes(), socket.MSG_NOSIGNAL)
        except OSError:
            raise NoStoryError(_ENDED) from None

    def _bytes(self, count: int) -> Array:
        data = np.empty(count, np.uint8)
        view = data.data
        try:
            while len(view) and (got := self._connection.recv_into(view)):
                view = view[got:]
        except OSError:
            raise NoStoryError(_ENDED) from None
        if len(view):
            raise NoStoryError(_ENDED)
        return data

    def _answer(self) -> tuple[dict[str, Any], list[Array]]:
        sizes = self._bytes(8 * int(self._bytes(8).view(np.int64)[0])).view(np.int64).tolist()
        text, *parts = map(self._bytes, sizes)
        answer = json.loads(text.tobytes().decode(errors="surrogateescape"), strict=False)
        for site in answer.get("sites", ()):
            self._sites[site["id"]] = site["api"], (site["module"], site["offset"])
        self._operand_names = answer.get("names", self._operand_names)
        return answer, parts

    def _ask(self, *arguments: Any, **fields: Any) -> tuple[dict[str, Any], list[Array]]:
        self._send(*arguments, **fields)
        return self._answer()

    def last_writer_of(self, address: int) -> Launch | None:
        """The last launch that writes anything to that allocation."""
        found = ((launch, launch.allocation_at(address)) for launch in reversed(self.launches))
        return next((launch for launch, allocation in found if allocation and allocation.is_written), None)

    def api(self, site: int) -> str:
        return self._sites[site][0]

    def location(self, site: int) -> Location:
        return self.location_of(self._sites[site][1])

    def location_of(self, code: Code) -> Location:
        if code not in self._locations:
            # One look-up serves them all, and most of its time goes to starting.
            unknown = list({code, *(each for _, each in self._sites.values())} - self._locations.keys())
            self._locations.update(zip(unknown, self._locate(unknown)))
        return self._locations[code]

    def outline(self, launch: Launch) -> Array:
        """Its accesses to the allocations that it writes, in order."""
        if self._is_shared:
            raise NoStoryError("this process shares device memory with others, so its launches cannot be run again")
        if not launch.is_loaded:
            raise NoStoryError(f"the code of the kernel {launch.kernel} has been unloaded")
        if launch not in self._outlines:
            self._outlines[launch] = self._ask(_Action.OUTLINE, launch)[1][0].view(_ACCESS)
        return self._outlines[launch]

    def log(self, launch: Launch, block: int, logged: Iterable[int]) -> Tables:
        """The steps of these blocks. Details, visits and trials go by the last log."""
        return _tables(0, self._ask(_Action.LOG, launch, list(logged), block)[1])

    def details(self, launch: Launch, block: int, first: int, end: int) -> Tables:
        return _tables(first, self._ask(_Action.DETAIL, launch, (), block, first=first, end=end)[1])

    def visit(
        self, launch: Launch, block: int, chosen: Iterable[int], end: int | None, visitor: Callable[[Step], None]
    ) -> None:
        """Stops after the chosen steps before `end`, or with no end after each step at the chosen sites."""
        action = _Action.VISIT_SITES if end is None else _Action.VISIT_STEPS
        answer, parts = self._ask(action, launch, list(chosen), block, end=end or 0)
        while answer["is_at_stop"]:
            visitor(self.step(_tables(answer["index"], parts), answer["index"]))
            answer, parts = self._ask(_Action.GO_ON)

    def trial(self, launch: Launch, block: int, core: int, last: int, flips: Array) -> tuple[Array, bool, int]:
        """The fates of the core's steps up to that one, whether it went on without a fault, and that step's scalar."""
        answer, (fates,) = self._ask(_Action.TRY, launch, flips, block, core=core, end=last)
        return fates, bool(answer["is_whole"]), answer["scalar"]

    def read(self, address: int, size: int) -> Array | None:
        """At a stop, or after a run. None for bytes that lie in no memory."""
        data = self._ask(_Action.READ, first=address, end=address + size)[1][0]
        return data if data.size == size else None

    def undo(self) -> None:
        """Puts memory back as the last run found it. So does any write, except at a stop."""
        self.write(0, b"")

    def write(self, address: int, data: bytes) -> None:
        words = np.frombuffer(data + bytes(-len(data) % 8), np.int64)
        self._send(_Action.WRITE, None, words, first=address, end=address + len(data))

    def step(self, tables: Tables, index: int) -> Step:
        row = tables.steps[index - tables.first].tolist()
        scalar, site, core, number, first, first_link, links, operation, dtype, source_dtype, count, variant = row
        name = self.operations[operation]
        return Step(
            *(index, site, core, number, name, variant, self._formulas[variant] if name == "Elementwise" else ""),
            *(self.dtypes[dtype], self.dtypes[source_dtype], scalar),
            operands=[self.operand(tables, at) for at in range(first, first + count)],
            links=tables.links[first_link : first_link + links] if links >= 0 else None,
        )

    def operand(self, tables: Tables, at: int) -> Operand:
        start, low, high, size, count, stride, first, before, after, grain, _, name, *kind = tables.operands[
            at
        ].tolist()
        if first >= 0:
            listed = tables.runs[first : first + count].tolist()
            runs = [((start + offset) * 8, (start + offset + length) * 8) for offset, length in listed]
            total = sum(length for _, length in listed)
        else:
            runs = [((start + run * stride) * 8, (start + run * stride + size) * 8) for run in range(count)]
            total = count * size
        values = [tables.values[each : each + total] if each >= 0 else None for each in (before, after)]
        reads, writes, content = kind
        return Operand(
            self._operand_names[name], runs, low * 8, high * 8, bool(reads), bool(writes), content, grain, *values
        )


_ENDED = "the kernel has crashed the process in which it was run again"


def _tables(first: int, parts: list[Array]) -> Tables:
    steps, operands, runs, links, values = parts
    pairs = runs.view(np.int64).reshape(-1, 2)
    return Tables(first, steps.view(_STEP), operands.view(_OPERAND), pairs, links.view(_LINK), values)


def _launch(place: int, given: dict[str, Any]) -> Launch:
    allocations = [
        Allocation(
            *(each["start"], each["bytes"], bool(each["writes"]), bool(each["was_blank"]), bool(each["is_tiling"])),
            allocated=(each["allocated"]["module"], each["allocated"]["offset"]),
        )
        for each in given["allocations"]
    ]
    arguments = [Argument(name, start, size, tuple(shape)) for name, start, size, shape in given["arguments"]]
    return Launch(
        *(place, given["number"], given["kernel"], given["blocks"], given["cubes"], given["vectors"]),
        allocations=allocations,
        arguments=arguments,
        words=given["words"],
        later_host_writes=[(start, start + size) for start, size in given["later_host_writes"]],
        is_loaded=bool(given["is_loaded"]),
    )
