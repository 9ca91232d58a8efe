"""How `print` and an editor's list of variables show tensors, registers, queues and the device's element types."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from typing import Any

import gdb

from . import machine
from .elements import Element
from .listings import queue_text
from .tensors import LEFT_OVER, UNWRITTEN, Child, Contents, Tensor, mask_text, register_contents

_LONGEST_MARK = 64


class _Text:
    def __init__(self, text: gdb.Value | str) -> None:
        self._text = text

    def to_string(self) -> gdb.Value | str:
        return self._text


class _Elements(_Text):
    def __init__(self, title: str, contents: Contents) -> None:
        super().__init__(title + contents.summary())
        self._contents = contents

    def children(self) -> Iterator[Child]:
        return self._contents.children()

    def display_hint(self) -> str:
        return "array"


def _tensor(value: gdb.Value) -> _Text:
    tensor = Tensor(value)
    title = f"{tensor.title} {tensor.where}"
    return _Elements(title, tensor.contents) if tensor.contents else _Text(title)


def _register_tensor(value: gdb.Value) -> _Text:
    held = value["reg"]
    return _registers([held[at] for at in range(held.type.strip_typedefs().range()[1] + 1)])


def _registers(registers: list[gdb.Value]) -> _Text:
    contents = register_contents(Element(registers[0].type.strip_typedefs().template_argument(0)), registers)
    return _Elements(f"RegTensor<{contents.element.name}> of {contents.count}", contents)


def _queue(value: gdb.Value) -> _Text:
    core, handle = machine.running_core(), value["handle"]
    queue = core.entry("queues", int(handle["id"])) if core else None
    # Before its constructor has run, an object holds any bits.
    if core is None or queue is None or int(queue["declared"]) != int(handle["declared"]):
        return _Text("not set up")
    return _Text(queue_text(core, queue))


def _narrow(value: gdb.Value) -> _Text:
    element = Element(value.type)
    (field,) = element.type.fields()
    data = (int(value[field]) % 256**element.type.sizeof).to_bytes(element.type.sizeof, "little")
    return _Text(element.at(data, 0))


def _byte_pointer(value: gdb.Value) -> _Text | None:
    """gdb would show a GM_ADDR as a string."""
    region = machine.allocation_region(int(value))
    if region is None:
        return None
    return _Text(f"{int(value):#x} (GM+{int(value) - region.start} of {region.end - region.start} bytes)")


def _mark(letters: gdb.Value) -> _Text | None:
    """One that stands among a tensor's elements. An editor would open it as an array."""
    with suppress(gdb.error):
        text = letters.string("latin-1").rstrip("\0")
        if re.fullmatch(rf"<(\d+ )?({UNWRITTEN}|{LEFT_OVER}|bits \w+)>", text):
            return _Text(text)
    return None


_PRINTERS: dict[str, Callable[[gdb.Value], _Text | None]] = {
    r"AscendC::(Local|Global)Tensor<.*>": _tensor,
    r"AscendC::Reg::RegTensor<.*>": _register_tensor,
    r"ascsim::RegisterOf<.*>": lambda value: _registers([value]),
    r"ascsim::MaskRegister": lambda value: _Text(mask_text(value)),
    r"AscendC::(TQue|TQueBind|TBuf)<.*>": _queue,
    r"bfloat16_t|AscendC::int4b_t|ascsim::SmallReal<.*>": _narrow,
    r"(const )?unsigned char \*": _byte_pointer,
}


def printer_of(value: gdb.Value) -> Any:
    if value.type.strip_typedefs().code in (gdb.TYPE_CODE_REF, gdb.TYPE_CODE_RVALUE_REF):
        value = value.referenced_value()
    type_ = value.type.strip_typedefs().unqualified()
    if type_.code == gdb.TYPE_CODE_ARRAY:
        return _mark(value) if type_.target().name == "char" and type_.sizeof < _LONGEST_MARK else None
    is_pointer = type_.code == gdb.TYPE_CODE_PTR
    name = f"{type_.target().strip_typedefs()} *" if is_pointer else type_.tag or ""
    for pattern, printer in _PRINTERS.items():
        if re.fullmatch(pattern, name):
            # A variable that is optimised away, or not yet made, is left to gdb.
            with suppress(gdb.error):
                return printer(value)
    return None
