"""Tells PyTorch of the device."""

import operator
import sys
from multiprocessing.reduction import ForkingPickler
from typing import Any

import torch
from torch.multiprocessing.reductions import reduce_storage
from torch.utils.backend_registration import _setup_privateuseone_for_python_backend

from ascsim.interop.npu import autocast, device, guard, layouts, operators
from ascsim.interop.npu.fallback import fallback
from ascsim.interop.npu.tensors import allocate, index_of, resize_storage

# What a library has registered goes when it does.
_libraries: list[Any] = []


def register() -> None:
    library = guard.build_guard()
    _setup_privateuseone_for_python_backend("npu", backend_module=device, device_guard=guard.PythonGuard())
    guard.register_guard(library)
    sys.modules["torch.npu.amp"] = autocast
    aten, every = torch.library.Library("aten", "IMPL"), torch.library.Library("_", "IMPL")
    _libraries.extend((aten, every))
    for key, kernels in (
        ("PrivateUse1", operators.ON_DEVICE.items()),
        ("PrivateUse1", list(layouts.structured_operators())),
        ("AutogradPrivateUse1", operators.COMPOSITE.items()),
        ("PrivateUse1", operators.COMPOSITE.items()),
        ("AutocastPrivateUse1", autocast.kernels()),
        ("CPU", operators.ON_HOST.items()),
    ):
        for name, kernel in kernels:
            aten.impl(name, kernel, key)
    # These resolve a lazy sign by copying, which would lead back here for ever.
    for key in ("Conjugate", "Negative"):
        aten.impl("_copy_from", torch.library.fallthrough_kernel, key)
    every.fallback(fallback, "PrivateUse1")
    every.fallback(torch.library.fallthrough_kernel, "AutocastPrivateUse1")
    _patch_storage()
    ForkingPickler.register(torch.UntypedStorage, _send_storage)
    _patch_accelerator()


def _is_npu(where: Any) -> bool:
    return isinstance(where, (str, torch.device)) and torch.device(where).type == "npu"


def _patch_storage() -> None:
    """A device in Python has no allocator, and PyTorch would follow the null pointer."""
    storage = torch.UntypedStorage
    new, resize, share = storage.__new__, storage.resize_, storage.share_memory_

    def new_storage(cls: Any, *values: Any, **named: Any) -> Any:
        if not _is_npu(named.get("device")):
            return new(cls, *values, **named)
        if values and not isinstance(values[0], int):
            return torch.tensor(values[0], dtype=torch.uint8, device=named["device"]).untyped_storage()
        return allocate(values[0] if values else 0, index_of(named["device"])).untyped_storage()

    def share_memory(self: Any) -> Any:
        if self.device.type == "npu":
            raise NotImplementedError("ascsim's npu device has no memory that processes share")
        return share(self)

    storage.__new__, storage.share_memory_ = new_storage, share_memory
    storage.resize_ = lambda self, size: (resize_storage if self.device.type == "npu" else resize)(self, size)
    storage.new = lambda self: storage(device=self.device)


def _send_storage(storage: Any) -> Any:
    """Each process has a device of its own, so multiprocessing sends a copy where it would share the CPU's memory."""
    if storage.device.type != "npu":
        return reduce_storage(storage)
    return operator.methodcaller("to", device=storage.device), (storage.cpu(),)


def _patch_accelerator() -> None:
    """These would ask the allocator. torch.accelerator's functions are made of them."""

    def statistics(index: int) -> dict[str, Any]:
        held = {"all": {"current": device.memory_allocated(index), "peak": device.max_memory_allocated(index)}}
        return {"allocated_bytes": held, "reserved_bytes": held}

    def unsupported(name: str) -> Any:
        def refuse(*_: Any) -> None:
            raise NotImplementedError(f"ascsim does not implement torch.accelerator.{name}")

        return refuse

    for name, function in {
        "isAllocatorInitialized": lambda: True,
        "emptyCache": device.empty_cache,
        "getDeviceStats": statistics,
        "resetPeakStats": device.reset_peak_memory_stats,
        "getMemoryInfo": device.mem_get_info,
        "resetAccumulatedStats": unsupported("reset_accumulated_memory_stats"),
        "emptyHostCache": unsupported("empty_host_cache"),
    }.items():
        setattr(torch._C, f"_accelerator_{name}", function)
