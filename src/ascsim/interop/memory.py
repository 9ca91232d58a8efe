"""Gives a launch's arrays and tensors their places in device memory, and takes the results back."""

from __future__ import annotations

import ctypes
import struct
import sys
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from ascsim.interop import writers
from ascsim.interop.native import HOST_TO_DEVICE, call_as, lib, recent_error
from ascsim.interop.session import ARGUMENT, session

__tracebackhide__ = True

Array = np.ndarray[Any, np.dtype[Any]]


def is_tensor(value: object) -> bool:
    """Without importing PyTorch."""
    torch = sys.modules.get("torch")
    return torch is not None and isinstance(value, torch.Tensor)


def dtype_name(value: Any) -> str:
    return writers.name_of(value.dtype)


def _at(address: int, size: int) -> Array:
    return np.frombuffer(memoryview((ctypes.c_uint8 * size).from_address(address)), np.uint8)


def elements_of(tensor: Any) -> Array:
    """A tensor's memory, on either device, as an array of opaque elements. It lasts only as long as the tensor."""
    size, shape = tensor.itemsize, tuple(tensor.shape)
    strides = tuple(stride * size for stride in tensor.stride())
    if tensor.numel() == 0:
        return np.empty(shape, f"V{size}")
    extent = size + sum((length - 1) * stride for length, stride in zip(shape, strides))
    return np.ndarray(shape, f"V{size}", _at(tensor.data_ptr(), extent), strides=strides)


def announce(name: str, device: int, words: list[int]) -> None:
    """Tells the checks of an operator that the host computes. ascsim/embedding.h describes the words."""
    call_as(name)
    session.check(lib.ascsim_host_operator(device, struct.pack(f"{len(words)}q", *words), len(words)))


def words_of(tensor: Any, *, writes: bool) -> list[int]:
    if tensor.numel() == 0:
        return []
    return [writes, tensor.data_ptr(), tensor.itemsize, tensor.dim(), *tensor.shape, *tensor.stride()]


@dataclass
class _Copied:
    """An argument that is copied in, and back if it is written."""

    name: str
    value: Any
    array: Array
    is_writable: bool
    slots: list[tuple[bytearray, int]]
    is_blank: bool  # It has nothing to copy in.
    address: int = 0
    written: writers.Ranges = field(default_factory=list)

    @property
    def is_packed(self) -> bool:
        """Whether the device has it in another layout than the host."""
        return not (self.array.flags.c_contiguous and self.array.dtype.isnative)

    @property
    def is_constant(self) -> bool:
        """Whether it was given as a struct or as bytes, and not as an array."""
        return isinstance(self.value.base, memoryview) and not isinstance(self.value.base.obj, np.ndarray)

    @property
    def is_struct(self) -> bool:
        """Whether it holds settings, such as tiling data, and no elements."""
        return isinstance(self.value, np.ndarray) and (self.is_constant or self.value.dtype.names is not None)

    @property
    def is_on_device(self) -> bool:
        return is_tensor(self.value) and not self.value.is_cpu

    @property
    def on_device(self) -> Array:
        dtype = self.array.dtype if self.array.dtype.isnative else self.array.dtype.newbyteorder("=")
        return np.ndarray(self.array.shape, dtype, _at(self.address, self.array.nbytes))


def _groups(arguments: list[_Copied]) -> list[list[_Copied]]:
    """Contiguous arrays that overlap on the host share an allocation, and so overlap on the device."""
    groups = [[each] for each in arguments if each.is_packed]
    end = 0
    for each in sorted((each for each in arguments if not each.is_packed), key=lambda each: each.array.ctypes.data):
        if each.array.ctypes.data >= end:
            groups.append([])
        groups[-1].append(each)
        end = max(end, each.array.ctypes.data + each.array.nbytes)
    return groups


class Staging:
    """One launch's memory. A contiguous `npu` tensor is used where it is; anything else is copied."""

    def __init__(self, kernel: str, *, takes_workspace: bool) -> None:
        self._takes_workspace = takes_workspace  # An operator's is not among its arguments.
        self.has_addresses = False  # Whether it is also given device memory by address.
        self._kernel = kernel
        self._copied: dict[object, _Copied] = {}
        self._resident: list[tuple[str, Any]] = []
        self._tensor_devices: dict[Any, str] = {}
        self._allocations: list[int] = []

    @property
    def device(self) -> int | None:
        """The one that its tensors are on."""
        return next((device.index for device in self._tensor_devices if device.type == "npu"), None)

    @property
    def is_in_place(self) -> bool:
        """Whether the kernel could overwrite something of the caller's."""
        return bool(self._resident) or self.has_addresses

    def add(self, name: str, value: Any, into: bytearray, offset: int, *, is_blank: bool = False) -> None:
        """The pointer is written at that offset, now or by `copy_in`."""
        if isinstance(value, np.ndarray):
            array, is_writable = np.asarray(value), value.flags.writeable
        else:
            self._check_tensor(name, value)
            is_writable = not (value.is_conj() or value.is_neg())
            value = value if is_writable else value.resolve_conj().resolve_neg()
            if not value.is_cpu and value.is_contiguous():
                self._resident.append((name, value))
                return struct.pack_into("Q", into, offset, value.data_ptr())
            array = elements_of(value)
        if array.size != 0:
            repeats = any(length > 1 and stride == 0 for length, stride in zip(array.shape, array.strides))
            key = (array.ctypes.data, array.shape, array.strides, array.dtype.str)
            copied = self._copied.setdefault(key, _Copied(name, value, array, False, [], is_blank))
            if is_writable and not repeats:
                copied.value, copied.array, copied.is_writable = value, array, True
            copied.slots.append((into, offset))
        return None

    def _check_tensor(self, name: str, tensor: Any) -> None:
        device = tensor.device
        if device.type not in ("cpu", "npu") or tensor.layout != sys.modules["torch"].strided:
            found = f"a {str(tensor.layout).removeprefix('torch.')} tensor on {device}"
            raise TypeError(f"{self._kernel}: argument `{name}` takes a strided tensor on cpu or npu, not {found}")
        self._tensor_devices.setdefault(device, name)
        if len(self._tensor_devices) > 1:
            places = " and ".join(f"`{name}` is on {device}" for device, name in self._tensor_devices.items())
            raise RuntimeError(f"{self._kernel}: Expected all tensors to be on the same device, but {places}")

    def copy_in(self, device: int) -> None:
        """For those that have been added since the last call."""
        fresh = [each for each in self._copied.values() if not each.address]
        for group in _groups(fresh):
            low = min(each.array.ctypes.data for each in group)
            name = ARGUMENT + " and ".join(f"`{each.name}`" for each in group)
            start = self.allocate(name, max(each.array.ctypes.data + each.array.nbytes for each in group) - low)
            for each in group:
                each.address = start + each.array.ctypes.data - low
                for into, offset in each.slots:
                    struct.pack_into("Q", into, offset, each.address)
        # Only now, because a struct among them may hold the address of another.
        for each in (each for each in fresh if not each.is_blank):
            if each.is_on_device:
                announce(self._kernel, device, [True, each.address, each.array.nbytes, 0])
                each.on_device[...] = each.array
            else:
                source = np.ascontiguousarray(each.array, each.on_device.dtype)
                call_as(None)
                size = source.nbytes
                session.check(lib.aclrtMemcpy(each.address, size, source.ctypes.data, size, HOST_TO_DEVICE))

    def allocate(self, name: str, size: int) -> int:
        """Memory that lasts as long as the launch."""
        address = ctypes.c_void_p()
        call_as(name)
        if lib.aclrtMalloc(ctypes.byref(address), size, 0) != 0:
            raise MemoryError(f"{self._kernel}: {name} does not fit: {recent_error()}")
        self._allocations.append(address.value or 0)
        return self._allocations[-1]

    def require_replayable(self) -> None:
        """A graph cannot copy an array in and out each time that it runs. Bytes and structs are constants."""
        for each in self._copied.values():
            if is_tensor(each.value) or (each.is_writable and not each.is_constant):
                raise RuntimeError(
                    f"{self._kernel}: in a graph, argument `{each.name}` must be a contiguous npu tensor"
                )

    def inspect(self, device: int) -> None:
        """Has the checks look at the results."""
        words: list[int] = []
        for each in self._copied.values():
            each.written = writers.of_device_memory(each.address, each.array.nbytes)
            if (each.written or each.is_blank) and not each.is_on_device:
                signs = self._signs_of_workspace(each)
                if all(signs):
                    continue
                if any(signs):
                    lib.ascsim_take_as_scratch(each.address)
                words += [False, each.address, each.array.nbytes, 0]
        if words:
            call_as(f"the copy back from {self._kernel}")
            lib.ascsim_host_operator(device, struct.pack(f"{len(words)}q", *words), len(words))

    def _signs_of_workspace(self, argument: _Copied) -> list[bool]:
        """A program would not copy a workspace back, so that may well hold bytes with no value.

        A kernel shows one by reading what it has written there. One that is left for the next kernel looks just like
        an output, so the name that the vendor's signatures give it counts too. One sign alone leaves a warning.
        """
        return (
            [lib.ascsim_is_reread(argument.address), argument.name == "workspace"] if self._takes_workspace else [False]
        )

    def outputs(self) -> dict[str, Any]:
        """Copies on the host of the arguments that hold what a kernel has written, before any is put back."""
        places = [(each.name, each.value, each.on_device) for each in self._copied.values() if each.address]
        resident = (
            each for each in self._resident if each[1].numel() and lib.ascsim_is_overwritten(each[1].data_ptr())
        )
        places += [(name, tensor, elements_of(tensor)) for name, tensor in resident]
        outputs = {}
        for name, value, memory in places:
            if written := writers.of_device_memory(memory.ctypes.data, memory.nbytes):
                if is_tensor(value):
                    copy = sys.modules["torch"].empty(value.shape, dtype=value.dtype, device="cpu")
                    array = elements_of(copy)
                else:
                    copy = array = np.empty(value.shape, value.dtype)
                array[...] = memory
                writers.note(copy, array, writers.Original(memory.ctypes.data, value.dtype, memory.itemsize, written))
                outputs[name] = copy
        return outputs

    def note_call(self, launches: range) -> None:
        """Gives a story its names."""
        arguments = [
            (each.name, each.address, each.array.nbytes, each.array.shape, each.is_struct)
            for each in self._copied.values()
        ]
        arguments += [(name, each.data_ptr(), each.nbytes, tuple(each.shape), False) for name, each in self._resident]
        writers.calls.appendleft(writers.Call(launches, arguments))

    def check_writes(self) -> None:
        """Raises ValueError if a result cannot be taken back."""
        copied = list(self._copied.values())
        for each in (each for each in copied if each.written):
            # The bytes that it shares with a writable argument are that one's.
            shared = [(o.address, o.address + o.array.nbytes) for o in copied if o.is_writable]
            for begin, end, place in each.written if not each.is_writable else ():
                if not any(low <= each.address + begin and each.address + end <= high for low, high in shared):
                    where = session.locate(place)
                    raise ValueError(f"{self._kernel}: argument `{each.name}` is read-only, and {where} writes to it")
            others = [(o.name, o.array) for o in copied if o is not each and (o.is_packed or each.is_packed)]
            others += [(name, elements_of(tensor)) for name, tensor in self._resident]
            for name, array in others:
                if np.shares_memory(each.array, array):
                    raise ValueError(
                        f"{self._kernel}: argument `{each.name}` is written and overlaps `{name}`, "
                        "which works only if both are contiguous; pass a copy"
                    )

    def copy_back(self, device: int) -> None:
        for each in self._copied.values():
            if (each.written or each.is_blank) and each.is_writable:
                if each.is_on_device:
                    announce(self._kernel, device, words_of(each.value, writes=True))
                each.array[...] = each.on_device
                if is_tensor(each.value) and not each.value.is_inference():
                    sys.modules["torch"].autograd.graph.increment_version(each.value)
            original = writers.Original(each.address, each.value.dtype, each.array.itemsize, each.written)
            writers.note(each.value, each.array, original)

    def free(self, device: int) -> None:
        if self._allocations or self.has_addresses:
            lib.aclrtSynchronizeStream(lib.ascsim_current_stream(device))
        self.release()

    def release(self) -> None:
        while self._allocations:
            call_as("the end of the launch")
            lib.aclrtFree(self._allocations.pop())
