"""Tensors in the device's memory, each storage an allocation of its own, and the CPU tensors that alias them."""

import ctypes
from collections.abc import Sequence
from functools import cache
from typing import Any

import torch

from ascsim.interop.native import DEVICE_TO_DEVICE, call_as, lib, recent_error
from ascsim.interop.npu.spelling import TYPES

__tracebackhide__ = True

Tensor = Any
aten = torch.ops.aten
CPU = torch.device("cpu")
# Operators that touch only a tensor's layout work for any device.
CPU_KEYS = torch._C.DispatchKeySet(torch._C.DispatchKey.CPU)

_capsule = ctypes.PYFUNCTYPE(ctypes.py_object, ctypes.c_void_p, ctypes.c_char_p, ctypes.c_void_p)(
    ("PyCapsule_New", ctypes.pythonapi)
)
_CAPSULE_NAME = b"dltensor"
_as_strided = aten.as_strided.default.redispatch
_view_as_type = aten.view.dtype.redispatch
_set = aten.set_.source_Storage_storage_offset.redispatch


@cache
def device_count() -> int:
    count = ctypes.c_uint32()
    lib.aclrtGetDeviceCount(ctypes.byref(count))
    return count.value


def index_of(device: Any) -> int:
    """The number of a device, however PyTorch lets it be spelt. None is the current one."""
    if isinstance(device, str):
        device = torch.device(device)
    if isinstance(device, torch.device):
        if device.type not in TYPES:
            raise ValueError(f"Expected an npu device, but got: {device}")
        device = device.index
    if device is None:
        return int(lib.ascsim_current_device())
    if not isinstance(device, int) or not 0 <= device < device_count():
        raise RuntimeError(f"there is no device npu:{device}; there are {device_count()}, from 0")
    return device


def allocate(size: int, index: int) -> Tensor:
    """Bytes that nothing has written."""
    call_as("empty")
    managed = lib.ascsim_storage_allocate(index, size)
    if managed is None:
        recent_error()
        raise torch.OutOfMemoryError(f"NPU out of memory. Tried to allocate {size} bytes on npu:{index}.")
    return torch._C._from_dlpack(_capsule(managed, _CAPSULE_NAME, None))


def like(model: Tensor, index: int) -> Tensor:
    """A new tensor with another's type and layout."""
    shape, strides = model.shape, model.stride()
    span = 1 + sum((length - 1) * stride for length, stride in zip(shape, strides, strict=True)) if model.numel() else 0
    typed = _view_as_type(CPU_KEYS, allocate(span * model.itemsize, index), model.dtype)
    return _as_strided(CPU_KEYS, typed, shape, strides, 0)


def alias(tensor: Tensor) -> Tensor:
    """The same memory as a CPU tensor, which does not keep it alive."""
    storage = tensor.untyped_storage()
    memory = torch._C._construct_storage_from_data_pointer(storage.data_ptr(), CPU, storage.nbytes())
    result = torch.empty(0, dtype=tensor.dtype, device=CPU)
    _set(CPU_KEYS, result, memory, tensor.storage_offset(), tensor.shape, tensor.stride())
    if tensor.is_conj() or tensor.is_neg():
        torch._C._set_conj(result, tensor.is_conj())
        torch._C._set_neg(result, tensor.is_neg())
    return result


def resize_storage(storage: Any, size: int) -> Any:
    """In place, so that views follow."""
    fresh = allocate(size, storage.device.index).untyped_storage()
    if kept := min(size, storage.nbytes()):
        stream = lib.ascsim_current_stream(storage.device.index)
        previous = lib.ascsim_exchange_device(storage.device.index)
        call_as("resize_")
        lib.aclrtMemcpyAsync(fresh.data_ptr(), kept, storage.data_ptr(), kept, DEVICE_TO_DEVICE, stream)
        lib.ascsim_exchange_device(previous)
    # Storages swap only with one of the same size, or with an empty one.
    allocate(0, storage.device.index).untyped_storage()._swap_data_ptr_(storage)
    storage._swap_data_ptr_(fresh)
    return storage


def place(tensor: Tensor, storage: Any, offset: int, shape: Sequence[int], strides: Sequence[int] = ()) -> Tensor:
    """`set_`, which grows the storage if it is too small."""
    strides = strides or torch.empty(shape, device="meta").stride()
    span = 1 + sum((length - 1) * stride for length, stride in zip(shape, strides, strict=True))
    if (
        0 not in shape
        and (needed := (offset + span) * tensor.itemsize) > storage.nbytes()
        and storage.device.type == "npu"
    ):
        resize_storage(storage, needed)
    _set(CPU_KEYS, tensor, storage, offset, shape, strides)
    return tensor


def resize(tensor: Tensor, shape: Sequence[int], *, memory_format: Any = None) -> Tensor:
    if memory_format is None and tuple(shape) == tensor.shape:
        return tensor
    strides = torch.empty(shape, device="meta", memory_format=memory_format).stride()
    return place(tensor, tensor.untyped_storage(), tensor.storage_offset(), shape, strides)
