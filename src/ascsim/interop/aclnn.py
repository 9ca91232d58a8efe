"""Python's values as the handles that aclnn takes."""

from __future__ import annotations

import ctypes
import numbers
import os
import struct
from collections.abc import Sequence
from contextlib import ExitStack
from ctypes import c_bool, c_double, c_float, c_int64, c_uint64, c_void_p
from functools import cache
from typing import Any

import numpy as np

from ascsim.interop.arguments import described
from ascsim.interop.memory import Staging, dtype_name, is_tensor
from ascsim.interop.native import lib
from ascsim.interop.own_python import tables
from ascsim.interop.session import ARGUMENT
from ascsim.operators.definition import ND, Attribute, Port

__tracebackhide__ = True

_SPELLINGS = {"FLOAT": "float32", "DOUBLE": "float64", "BF16": "bfloat16"}
# For each name in aclCreate...Array, what Python gives and what C holds.
_ITEMS: dict[str, tuple[type, Any]] = {
    "Int": (numbers.Integral, c_int64),
    "Float": (numbers.Real, c_float),
    "Bool": (numbers.Integral, c_bool),
}
_FORMS = {"Integers": "Int", "Floats": "Float", "Bools": "Bool"}


@cache
def dtype_of(number: int) -> str:
    """NumPy's and PyTorch's name for one of ACL's types."""
    name = tables.element_type_name(number)
    return _SPELLINGS.get(name, name.lower())


@cache
def _number_of(dtype: str) -> int | None:
    return tables.element_type_number(dtype)


class Strided(np.ndarray):
    """`view.view(ascsim.Strided)` reaches an operator with its strides. Any other view is packed."""

    __module__ = "ascsim"


def storage_of(view: Any) -> Any:
    """From its first element to its last."""
    if min(view.strides, default=0) < 0 or any(stride % view.itemsize for stride in view.strides):
        raise ValueError(f"a Strided array's strides are whole elements forwards, and not {view.strides} bytes")
    count = 1 + sum((length - 1) * stride for length, stride in zip(view.shape, view.strides)) // view.itemsize
    # Its own function for this goes by a type's name, and so loses bfloat16.
    opaque = np.asarray(view).view(f"V{view.itemsize}")
    return np.lib.stride_tricks.as_strided(opaque, (count if view.size else 0,), (view.itemsize,)).view(view.dtype)


class Handles(ExitStack):
    """Makes one call's handles, and destroys them at its end. Its errors name the argument."""

    def __init__(self, operator: str, staging: Staging) -> None:
        super().__init__()
        self._operator, self._staging = operator, staging
        self._addresses: dict[int, bytearray] = {}  # By the id of an array.
        self._without_values: dict[int, tuple[str, int]] = {}

    def _wrong(self, name: str, wanted: str, value: object) -> TypeError:
        return TypeError(f"{self._operator}: argument `{name}` takes {wanted}, not {described(value)}")

    def stage(self, port: Port, value: Any, *, is_blank: bool = False, has_values: bool = True) -> None:
        """Gives its arrays to the staging, which must copy them in before their handles are made."""
        if value is None or port.form != "Tensor":
            return
        if port.presence == "Dynamic" and not isinstance(value, (list, tuple)):
            raise self._wrong(port.name, "a list of arrays", value)
        for number, array in enumerate(value if port.presence == "Dynamic" else [value]):
            is_array = isinstance(array, np.ndarray) or is_tensor(array)
            if not is_array or _number_of(dtype_name(array)) not in port.types:
                raise self._wrong(
                    port.name, f"an array of {' or '.join(dict.fromkeys(map(dtype_of, port.types)))}", array
                )
            slot = self._addresses.setdefault(id(array), bytearray(8))
            name = f"{port.name}[{number}]" if port.presence == "Dynamic" else port.name
            if has_values:
                staged = storage_of(array) if isinstance(array, Strided) else array
                self._staging.add(name, staged, slot, 0, is_blank=is_blank)
            else:
                self._without_values[id(array)] = name, array.nbytes

    def give_zeros(self) -> None:
        """Gives memory to the arrays that were staged with no values. It lasts while a launch runs only its ends."""
        for key, (name, size) in self._without_values.items():
            if size:
                address = self._staging.allocate(f"{ARGUMENT}`{name}`", size)
                lib.ascsim_hold_zeros(address)
                struct.pack_into("Q", self._addresses[key], 0, address)

    def _create(self, kind: str, *arguments: Any, is_member: bool = False) -> c_void_p:
        create = getattr(lib, f"aclCreate{kind}")
        create.restype = c_void_p
        handle = c_void_p(create(*arguments))
        if not is_member:
            self.callback(getattr(lib, f"aclDestroy{kind}"), handle)
        return handle

    def _list(self, kind: str, c_type: Any, items: Sequence[Any]) -> c_void_p:
        return self._create(kind, (c_type * len(items))(*items), c_uint64(len(items)))

    def _tensor(self, port: Port, array: Any, *, is_member: bool = False) -> c_void_p:
        number, rank = _number_of(dtype_name(array)), c_uint64(array.ndim)
        shape, address = (c_int64 * array.ndim)(*array.shape), c_void_p.from_buffer(self._addresses[id(array)])
        formats = [each for type_, each in zip(port.types, port.formats) if type_ == number]
        layout = ND if ND in formats else formats[0]
        stored = array.shape
        if is_tensor(array) and array.device.type == "npu" and address:
            from ascsim.interop.npu import storage

            if storage.is_nz(array):
                layout, stored = storage.NZ, storage.description_of(array).stored_shape
        strides = None
        if isinstance(array, Strided):
            strides = (c_int64 * array.ndim)(*(stride // array.itemsize for stride in array.strides))
            stored = storage_of(array).shape
        in_storage = (c_int64 * len(stored))(*stored), c_uint64(len(stored))
        return self._create(
            "Tensor", shape, rank, number, strides, c_int64(0), layout, *in_storage, address, is_member=is_member
        )

    def _scalar(self, port: Port, value: Any, *, is_member: bool = False) -> c_void_p:
        name = port.name
        if not isinstance(value, (numbers.Real, np.bool_)):
            raise self._wrong(name, "a number", value)
        if isinstance(value, (bool, np.bool_)):
            held: tuple[Any, str] = c_bool(value), "bool"
        elif isinstance(value, numbers.Integral):
            held = c_int64(self._item(name, "Int", value)), "int64"
        elif port.converted_to < 0 and port.type_of < 0 and _number_of("float64") not in port.types:
            held = c_float(float(value)), "float32"  # Nothing would convert it, and Python has no other real.
        else:
            held = c_double(float(value)), "float64"
        return self._create("Scalar", ctypes.byref(held[0]), _number_of(held[1]), is_member=is_member)

    def _item(self, name: str, kind: str, value: Any) -> Any:
        value = value.item() if isinstance(value, np.generic) else value
        if not isinstance(value, _ITEMS[kind][0]):
            raise self._wrong(name, {"Int": "an integer", "Float": "a real number", "Bool": "a bool"}[kind], value)
        number: Any = value
        if kind != "Float" and _ITEMS[kind][1](number).value != number:
            raise ValueError(f"{self._operator}: argument `{name}` cannot hold {value}")
        return float(number) if kind == "Float" else int(number)

    def _items(self, name: str, value: Any) -> list[Any]:
        items = value.tolist() if hasattr(value, "tolist") else value
        if not isinstance(items, (list, tuple)):
            raise self._wrong(name, "a list", value)
        return list(items)

    def _array(self, name: str, kind: str, value: Any) -> c_void_p:
        return self._list(
            f"{kind}Array", _ITEMS[kind][1], [self._item(name, kind, each) for each in self._items(name, value)]
        )

    def port(self, port: Port, value: Any) -> c_void_p:
        if port.form in _FORMS:
            return self._array(port.name, _FORMS[port.form], value)
        if port.form == "Scalar":
            return self._scalar(port, value)
        if port.form == "Scalars":
            scalars = [self._scalar(port, each, is_member=True) for each in self._items(port.name, value)]
            return self._list("ScalarList", c_void_p, scalars)
        if port.presence == "Dynamic":
            return self._list("TensorList", c_void_p, [self._tensor(port, each, is_member=True) for each in value])
        return self._tensor(port, value)

    def attribute(self, attribute: Attribute, value: Any) -> Any:
        """A handle, an int or a float."""
        name, kind = attribute.name, attribute.kind
        if kind in _ITEMS:
            return self._item(name, kind, value)
        if kind.removeprefix("List") in _ITEMS:
            return self._array(name, kind.removeprefix("List"), value)
        if kind != "String":
            raise NotImplementedError(f"{self._operator}: aclnn cannot pass `{name}`, which is a {kind}")
        if not isinstance(value, str):
            raise self._wrong(name, "a string", value)
        text = ctypes.create_string_buffer(os.fsencode(value))
        self.callback(lambda: text)  # It must last as long as the call.
        return c_void_p(ctypes.addressof(text))
