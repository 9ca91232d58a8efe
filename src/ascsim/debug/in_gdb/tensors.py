"""What a tensor or a register holds, and which of its elements hold no value."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator

import gdb

from . import machine
from .elements import Element

UNWRITTEN, LEFT_OVER = "unwritten", "left from an earlier tile"
REGISTER_BYTES = 256
_UNSIZED = 1  # The lease of a GlobalTensor that was given no length.
_SOUND, _BLANK = 0, 1  # The origins of a register.
_CHUNK = 4096

Child = tuple[str, "gdb.Value | str"]


class Contents:
    """`gaps` has the stretches of elements that hold no value of their own: each one's start, end and reason."""

    def __init__(self, element: Element, count: int, read: Callable[[int, int], bytes]) -> None:
        self.element, self.count, self._read = element, count, read
        self.gaps: list[tuple[int, int, str]] = []

    def add_gaps(self, stretches: Iterable[tuple[int, int]], reason: str) -> None:
        """The stretches are of bytes, in rising order. An element lacks a value if any of its bytes does."""
        for first, last in stretches:
            begin, end = first * 8 // self.element.bits, min(-(-last * 8 // self.element.bits), self.count)
            if self.gaps and begin <= self.gaps[-1][1] and self.gaps[-1][2] == reason:
                begin = self.gaps.pop()[0]
            begin = max(begin, self.gaps[-1][1]) if self.gaps else begin
            self.gaps += [(begin, end, reason)] if begin < end else []

    def summary(self) -> str:
        counts = {
            reason: sum(end - begin for begin, end, own in self.gaps if own == reason) for *_, reason in self.gaps
        }
        return "".join(f", {count} {reason}" for reason, count in counts.items())

    def _values(self, begin: int, end: int) -> Iterator[Child]:
        bits = self.element.bits
        for first in range(begin - begin % 2, end, _CHUNK):
            last = min(first + _CHUNK, end)
            data = self._read(first * bits // 8, ((last - first) * bits + 7) // 8)
            yield from ((f"[{at}]", self.element.at(data, at - first)) for at in range(max(first, begin), last))

    def children(self) -> Iterator[Child]:
        done = 0
        for begin, end, reason in self.gaps:
            yield from self._values(done, begin)
            is_one = end - begin == 1
            yield (f"[{begin}]", f"<{reason}>") if is_one else (f"[{begin}..{end - 1}]", f"<{end - begin} {reason}>")
            done = end
        yield from self._values(done, self.count)

    def value(self, index: int) -> gdb.Value:
        """What the kernel would get, whether or not it was written."""
        if not 0 <= index < self.count:
            raise gdb.GdbError(f"the tensor has {self.count} elements, so none has the index {index}")
        ((_, value),) = self._values(index, index + 1)
        return gdb.Value(value)

    def reason_at(self, index: int) -> str | None:
        return next((reason for begin, end, reason in self.gaps if begin <= index < end), None)


class Tensor:
    """A LocalTensor or a GlobalTensor. One that is not set up yet holds any bits, and then has no `contents`."""

    def __init__(self, value: gdb.Value) -> None:
        type_ = value.type.strip_typedefs()
        self.element = Element(type_.template_argument(0))
        self.is_global = "GlobalTensor<" in str(type_).partition(">")[0][:32]
        self.title = f"{'Global' if self.is_global else 'Local'}Tensor<{self.element.name}>"
        self._view = value["view"]
        self._address = int(self._view["address"])
        self.contents: Contents | None = None
        self.where = "not set up"
        self._look_global() if self.is_global else self._look_local()

    def _look_global(self) -> None:
        region = machine.allocation_region(self._address, int(self._view["buffer"]))
        if region is not None:
            is_unsized = int(self._view["lease"]) == _UNSIZED
            self._open(region, "GM", region.end - self._address if is_unsized else int(self._view["bytes"]))
        elif self._address:
            self.where = f"at {self._address:#x}, which is in no allocation"

    def _look_local(self) -> None:
        core = machine.running_core()
        region = machine.on_chip_region(core, self._address) if core else None
        if core is None or region is None:
            return
        size = int(self._view["bytes"])
        buffer = core.entry("buffers", int(self._view["buffer"]))
        own = min(size, region.end - self._address)
        # The scalar unit's latest stores have not moved that mark yet.
        if buffer is not None and int(buffer["lease"]) > 1 and not core.value["hasOpenWindows"]:
            own = max(min(own, int(buffer["start"]) + int(buffer["keptFrom"]) - self._address), 0)
        self._open(region, machine.name_of(self._view["memory"]), size, own)
        if buffer is not None and machine.name_of(buffer["kind"]) == "Queue":
            is_free = machine.name_of(buffer["state"]) == "Free"
            self.where += ", freed" if is_free or int(buffer["lease"]) != int(self._view["lease"]) else ""

    def _open(self, region: machine.Region, memory: str, size: int, own: int | None = None) -> None:
        """Past its `own` bytes, it holds what its buffer was last used for."""
        inside = min(size, region.end - self._address)
        own = inside if own is None else own
        count = inside * 8 // self.element.bits
        self.contents = Contents(self.element, count, lambda at, length: machine.read(self._address + at, length))
        self.contents.add_gaps(region.unwritten(self._address, own), UNWRITTEN)
        self.contents.add_gaps([(own, inside)], LEFT_OVER)
        self.where = f"of {size * 8 // self.element.bits} at {memory}+{self._address - region.start}"
        self.where += f", of which only {count} lie inside" if inside < size else ""


def register_contents(element: Element, registers: list[gdb.Value]) -> Contents:
    """Two registers hold the low and the high halves of their elements."""

    def joined(parts: list[bytes]) -> bytes:
        width = max(element.bits // 8 // len(registers), 1)
        return b"".join(each[at : at + width] for at in range(0, REGISTER_BYTES, width) for each in parts)

    def bytes_of(array: gdb.Value) -> bytes:
        assert array.address is not None
        return machine.read(int(array.address), REGISTER_BYTES)

    def doubts(register: gdb.Value) -> bytes:
        origin = int(register["origin"])
        return bytes([origin]) * REGISTER_BYTES if origin in (_SOUND, _BLANK) else bytes_of(register["doubted"])

    data = joined([bytes_of(each["bytes"]) for each in registers])
    contents = Contents(element, len(data) * 8 // element.bits, lambda at, length: data[at : at + length])
    doubted = joined([doubts(each) for each in registers])
    contents.add_gaps(((at, at + 1) for at, flag in enumerate(doubted) if flag), UNWRITTEN)
    return contents


def mask_text(register: gdb.Value) -> str:
    """A mask has a bit for each byte of a register, and a lane is on if the bit of its first byte is."""
    if int(register["origin"]) == _BLANK:
        return f"MaskReg <{UNWRITTEN}>"
    flags = [int(register["bytes"][at]) for at in range(REGISTER_BYTES)]
    if max(flags) > 1:
        return "MaskReg not set up"
    bits = [at for at, flag in enumerate(flags) if flag]
    if not bits:
        return "MaskReg with every lane off"
    width = next(each for each in (4, 2, 1) if all(bit % each == 0 for bit in bits))
    return f"MaskReg with lanes {ranges([bit // width for bit in bits])} on, if a lane has {8 * width} bits"


def ranges(numbers: list[int]) -> str:
    """Rising numbers, as in `0..7, 9`."""
    known = set(numbers)
    pairs = zip(
        (each for each in numbers if each - 1 not in known), (each for each in numbers if each + 1 not in known)
    )
    return ", ".join(str(first) if first == last else f"{first}..{last}" for first, last in pairs)
