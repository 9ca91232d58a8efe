"""A tensor's methods in gdb's expressions. The real ones may not be compiled, and would count as the kernel's own."""

from __future__ import annotations

import re
from collections.abc import Callable
from typing import Any

import gdb
import gdb.xmethod

from . import machine
from .tensors import Contents, Tensor


def _contents(value: gdb.Value) -> Contents:
    tensor = Tensor(value)
    if tensor.contents is None:
        raise gdb.GdbError(f"the tensor is {tensor.where}")
    return tensor.contents


def _element(value: gdb.Value, index: int) -> gdb.Value:
    return _contents(value).value(index)


def _from_offset(value: gdb.Value, offset: int) -> gdb.Value:
    assert value.address is not None and value["view"].address is not None
    data = bytearray(machine.read(int(value.address), value.type.sizeof))
    view, step = value["view"], offset * Tensor(value).element.bits // 8
    for name, number in (("address", int(view["address"]) + step), ("bytes", max(int(view["bytes"]) - step, 0))):
        at = int(view[name].address or 0) - int(value.address)
        data[at : at + 8] = (number % 2**64).to_bytes(8, "little")
    return gdb.Value(bytes(data), value.type)


def _size(value: gdb.Value) -> gdb.Value:
    return gdb.Value(int(value["view"]["bytes"]) * 8 // Tensor(value).element.bits)


def _print(value: gdb.Value, count: int | None = None) -> None:
    """A line for each 32 bytes, as the real call has."""
    contents = _contents(value)
    count = contents.count if count is None else min(count, contents.count)
    in_line = max(256 // contents.element.bits, 1)
    for first in range(0, count, in_line):
        indices = range(first, min(first + in_line, count))
        shown = (f"<{reason}>" if (reason := contents.reason_at(at)) else str(contents.value(at)) for at in indices)
        gdb.write(f"{first:04}: {' '.join(shown)}\n")


# Each form of a method, by how many numbers it takes.
_METHODS: dict[str, dict[int, Callable[..., gdb.Value | None]]] = {
    "GetValue": {1: _element},
    "operator()": {1: _element},
    "operator[]": {1: _from_offset},
    "GetSize": {0: _size},
    "Print": {0: _print, 1: _print},
}


class _Worker(gdb.xmethod.XMethodWorker):
    def __init__(self, numbers: int, method: Callable[..., gdb.Value | None]) -> None:
        self._numbers, self._method = numbers, method

    def get_arg_types(self) -> Any:
        return [gdb.lookup_type("int")] * self._numbers

    def __call__(self, *given: gdb.Value) -> Any:
        tensor, *numbers = given
        return self._method(tensor.dereference(), *map(int, numbers))


class TensorMethods(gdb.xmethod.XMethodMatcher):
    def __init__(self) -> None:
        super().__init__("ascsim")

    def match(self, class_type: gdb.Type, method_name: str) -> Any:
        if not re.fullmatch(r"AscendC::(Local|Global)Tensor<.*>", class_type.unqualified().tag or ""):
            return None
        return [_Worker(*form) for form in _METHODS.get(method_name, {}).items()]
