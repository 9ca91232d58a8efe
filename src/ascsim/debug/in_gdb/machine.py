"""The simulated machine, read from the stopped program's memory. native/api/debug/inspection.cpp supplies the types."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import NamedTuple

import gdb

_MACHINE = "ascsim::machine::"
_DEQUE_NODE_BYTES = 512
_NO_THREAD = 2**32 - 1


def name_of(enumerator: gdb.Value) -> str:
    return str(enumerator).rpartition("::")[2]


def read(address: int, count: int) -> bytes:
    return bytes(gdb.selected_inferior().read_memory(address, count))


def _words(container: gdb.Value, count: int) -> list[int]:
    assert container.address is not None
    data = read(int(container.address), 8 * count)
    return [int.from_bytes(data[at : at + 8], "little") for at in range(0, len(data), 8)]


def _at(address: int, type_: gdb.Type) -> gdb.Value:
    return gdb.Value(address).cast(type_.pointer()).dereference()


def _held_type(container: gdb.Value) -> gdb.Type:
    return container.type.strip_typedefs().template_argument(0)


def _owned(pointer: gdb.Value) -> gdb.Value:
    """What a std::unique_ptr points to."""
    return _at(_words(pointer, 1)[0], _held_type(pointer))


def items(vector: gdb.Value) -> list[gdb.Value]:
    """Of a std::vector."""
    held, (begin, end) = _held_type(vector), _words(vector, 2)
    return [_at(address, held) for address in range(begin, end, held.sizeof)]


def _queued(deque: gdb.Value) -> Iterator[gdb.Value]:
    """Of a std::deque of pointers, as libstdc++ lays it out."""
    _, _, at, _, node_end, node, end = _words(deque, 7)
    while at != end:
        yield _at(at, _held_type(deque))
        at += 8
        if at == node_end:
            node += 8
            at = int.from_bytes(read(node, 8), "little")
            node_end = at + _DEQUE_NODE_BYTES


def _global(name: str, type_name: str) -> gdb.Value:
    return _at(int(gdb.parse_and_eval(f"(unsigned long) &'{name}'")), gdb.lookup_type(type_name))


def _pointed_to(name: str, type_name: str) -> gdb.Value | None:
    try:
        address = int(_global(_MACHINE + name, "unsigned long"))
        return _at(address, gdb.lookup_type(_MACHINE + type_name)) if address else None
    except gdb.error:
        return None  # The library is not loaded yet.


class Identity(NamedTuple):
    block: int
    name: str


class Thread(NamedTuple):
    """A thread of the 950. Its number counts along x first."""

    number: int
    place: tuple[int, int, int]
    name: str


class Core:
    def __init__(self, value: gdb.Value) -> None:
        self.value = value
        self.name = f"{'aic' if value['isCube'] else 'aiv'}{int(value['blockIndex'])}"
        self.launch = value["worker"]["launch"].dereference()

    @property
    def kernel(self) -> str:
        return self.launch["plan"]["kernel"]["name"].string(errors="replace")

    def entries(self, table: str) -> list[gdb.Value]:
        """Its `buffers`, `queues` or `pools`. The entry with the id 1 comes first."""
        held = self.value["buffers"][table]
        usual, used = held["usual"].type.range()[1] + 1, int(held["used"])
        more = _at(_words(held["more"], 1)[0], held["usual"][0].type.pointer()).address
        assert more is not None
        return [held["usual"][at] if at < usual else more[at - usual].dereference() for at in range(used)]

    def entry(self, table: str, number: int) -> gdb.Value | None:
        held = self.entries(table)
        return held[number - 1] if 0 < number <= len(held) else None

    @property
    def threads(self) -> gdb.Value | None:
        """The 950's threads, while they run."""
        task = self.value["task"]
        # The task's own class is known by its table of virtual functions.
        if not task or "simt::Threads" not in str(_at(int(task), gdb.lookup_type("void").pointer())):
            return None
        return _at(int(task), gdb.lookup_type("ascsim::simt::Threads"))

    def thread_numbered(self, number: int) -> Thread:
        assert self.threads is not None
        across, down, deep = (int(self.threads["place"]["threads"][axis]) for axis in "xyz")
        place = (number % across, number // across % down, number // across // down)
        return Thread(number, place, str(number if down == deep == 1 else place))

    @property
    def thread(self) -> Thread | None:
        threads = self.threads
        is_in_thread = threads is not None and int(threads["current"]) != _NO_THREAD
        return self.thread_numbered(int(threads["current"])) if threads is not None and is_in_thread else None

    def identities(self) -> list[Identity]:
        """Of all the cores of its launch, by their indices."""
        shape = self.launch["task"]["shape"]
        counts = {"aic": int(shape["cubesPerBlock"]), "aiv": int(shape["vectorsPerBlock"])}
        return [
            Identity(block, f"{kind}{block * count + at}")
            for block in range(int(shape["blocks"]))
            for kind, count in counts.items()
            for at in range(count)
        ]

    def resident_fibers(self) -> list[gdb.Value]:
        """The cores of its launch that have started and not ended, with what each waits for."""
        scheduler = self.value["worker"]["scheduler"]
        blocks = [scheduler["runningBlock"].dereference(), *map(_owned, _queued(scheduler["waiting"]))]
        return [_owned(fiber) for block in blocks for fiber in items(block["cores"])]

    def ended(self) -> set[int]:
        groups = items(self.value["worker"]["scheduler"]["ended"])
        return {int(index) for group in groups for index in items(group["second"])}


def running_core() -> Core | None:
    value = _pointed_to("runningCore", "Core")
    return None if value is None else Core(value)


def thread_place() -> gdb.Value:
    return _global("ascsim_thread", "ascsim::ThreadPlace")


class Region:
    """An on-chip memory, or an allocation in global memory."""

    def __init__(self, value: gdb.Value, size: int, is_checked: bool) -> None:
        self.start = int(value["start"])
        self.end = self.start + size
        self._bits = _words(value["written"]["storage"], 1)[0] if is_checked else 0

    def unwritten(self, address: int, count: int) -> Iterator[tuple[int, int]]:
        """The stretches of these bytes that hold no value, as offsets from the first."""
        if not self._bits or not count:
            return
        first, shift = divmod(address - self.start, 8)
        data = read(self._bits + first, (shift + count + 7) // 8)
        # Whole bytes of bits are passed over at once, since a tensor may have millions.
        for found in re.finditer(rb"\x00+|[^\xff]", data):
            base = 8 * found.start() - shift
            mixed = [(base + bit, base + bit + 1) for bit in range(8) if not found[0][0] >> bit & 1]
            for begin, end in mixed if found[0][0] else [(base, 8 * found.end() - shift)]:
                if max(begin, 0) < min(end, count):
                    yield max(begin, 0), min(end, count)


def on_chip_region(core: Core, address: int) -> Region | None:
    memories = core.value["memories"]
    for each in (memories[at] for at in range(memories.type.range()[1] + 1)):
        if int(each["start"]) and 0 <= address - int(each["start"]) < int(each["paddedBytes"]):
            return Region(each, int(each["paddedBytes"]), bool(core.value["worker"]["checks"]))
    return None


def allocation_region(address: int, hint: int = 0) -> Region | None:
    """The live allocation that holds an address. `hint` is its likely id."""
    core = running_core()
    machine = _pointed_to("processMachine", "Machine")
    if machine is None or not 0 <= address - int(machine["memory"]["arenaStart"]) < int(
        machine["memory"]["arenaBytes"]
    ):
        return None
    memory = machine["memory"]
    count = _words(memory["idCount"], 1)[0] & 0xFFFFFFFF
    for number in (*([hint] if hint < count else []), *reversed(range(count))):
        each = memory["byId"][number]
        if each and each["live"] and 0 <= address - int(each["start"]) < int(each["bytes"]):
            return Region(each.dereference(), int(each["bytes"]), core is None or bool(core.value["worker"]["checks"]))
    return None


def place_of(site: gdb.Value) -> str:
    """The line of a return address."""
    found = gdb.find_pc_line(int(site) - 1) if int(site) else None
    return f"{found.symtab.filename.rpartition('/')[2]}:{found.line}" if found and found.symtab else ""


def call_text(call: gdb.Value) -> str:
    return f"{call['api'].string(errors='replace')} at {place_of(call['site'])}" if place_of(call["site"]) else ""
