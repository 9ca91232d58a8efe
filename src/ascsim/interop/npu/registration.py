"""Tells PyTorch of the device."""

import operator
import sys
from multiprocessing.reduction import ForkingPickler
from typing import Any

import torch
from torch.multiprocessing.reductions import reduce_storage

from ascsim.interop.npu import autocast, compiled, device, formats, layouts, operators
from ascsim.interop.npu.fallback import fallback
from ascsim.interop.npu.lacked import lacked

# What a library has registered goes when it does.
_libraries: list[Any] = []


def register() -> None:
    path = compiled.build()
    torch.utils.rename_privateuse1_backend("npu")
    torch._register_device_module("npu", device)
    torch.utils.generate_methods_for_privateuse1_backend(for_storage=True)
    _define_own_operators()
    compiled.register(path)
    sys.modules["torch.npu.amp"] = autocast
    aten, every = torch.library.Library("aten", "IMPL"), torch.library.Library("_", "IMPL")
    _libraries.extend((aten, every))
    for key, kernels in (
        ("PrivateUse1", operators.ON_DEVICE.items()),
        ("PrivateUse1", list(layouts.structured_operators())),
        ("AutogradPrivateUse1", operators.COMPOSITE.items()),
        ("PrivateUse1", operators.COMPOSITE.items()),
        ("AutocastPrivateUse1", autocast.kernels()),
    ):
        for name, kernel in kernels:
            aten.impl(name, kernel, key)
    # These resolve a lazy sign by copying, which would lead back here for ever.
    for key in ("Conjugate", "Negative"):
        aten.impl("_copy_from", torch.library.fallthrough_kernel, key)
    every.fallback(fallback, "PrivateUse1")
    every.fallback(torch.library.fallthrough_kernel, "AutocastPrivateUse1")
    # Older releases leave this to the device.
    if not torch._C._dispatch_has_backend_fallback(torch._C.DispatchKey.AutogradPrivateUse1):
        every.fallback(torch.library.fallthrough_kernel, "AutogradPrivateUse1")
    _patch_storage()
    ForkingPickler.register(torch.UntypedStorage, _send_storage)
    _patch_accelerator()


def _define_own_operators() -> None:
    """C++ calls these: the compiled part, and torch_npu's headers."""
    _libraries.append(ours := torch.library.Library("ascsim", "FRAGMENT"))
    for schema, function in {
        "raise_pending() -> ()": compiled.raise_pending,
        "allows_internal_format() -> bool": lambda: bool(formats.config.allow_internal_format),
        "empty_with_format(int[] size, ScalarType dtype, Device device, int format, bool keeps) -> Tensor": (
            formats.empty_with_format
        ),
    }.items():
        ours.impl(ours.define(schema), function, "CompositeExplicitAutograd")


def _patch_storage() -> None:
    share = torch.UntypedStorage.share_memory_

    def share_memory(self: Any) -> Any:
        if self.device.type == "npu":
            raise NotImplementedError("ascsim's npu device has no memory that processes share")
        return share(self)

    torch.UntypedStorage.share_memory_ = share_memory


def _send_storage(storage: Any) -> Any:
    """Each process has a device of its own, so multiprocessing sends a copy where it would share the CPU's memory."""
    if storage.device.type != "npu":
        return reduce_storage(storage)
    return operator.methodcaller("to", device=storage.device), (storage.cpu(),)


def _patch_accelerator() -> None:
    """These would ask a caching allocator. torch.accelerator's functions are made of them."""

    def statistics(index: int) -> dict[str, Any]:
        held = {"all": {"current": device.memory_allocated(index), "peak": device.max_memory_allocated(index)}}
        return {"allocated_bytes": held, "reserved_bytes": held}

    for name, function in {
        "isAllocatorInitialized": lambda: True,
        "emptyCache": device.empty_cache,
        "getDeviceStats": statistics,
        "resetPeakStats": device.reset_peak_memory_stats,
        "getMemoryInfo": device.mem_get_info,
        "resetAccumulatedStats": lacked("torch.accelerator.reset_accumulated_memory_stats"),
        "emptyHostCache": lacked("torch.accelerator.empty_host_cache"),
    }.items():
        if hasattr(torch._C, f"_accelerator_{name}"):
            setattr(torch._C, f"_accelerator_{name}", function)
