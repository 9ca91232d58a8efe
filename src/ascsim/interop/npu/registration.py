"""Tells PyTorch of the device."""

import sys
from typing import Any

import torch
from torch.utils.backend_registration import _setup_privateuseone_for_python_backend

from ascsim.interop.npu import autocast, device, operators
from ascsim.interop.npu.fallback import fallback
from ascsim.interop.npu.streams import Stream
from ascsim.interop.npu.tensors import allocate, index_of, resize_storage

# What a library has registered goes when it does.
_libraries: list[Any] = []


def register() -> None:
    _setup_privateuseone_for_python_backend("npu", backend_module=device)
    sys.modules["torch.npu.amp"] = autocast
    aten, every = torch.library.Library("aten", "IMPL"), torch.library.Library("_", "IMPL")
    _libraries.extend((aten, every))
    for key, kernels in (
        ("PrivateUse1", operators.ON_DEVICE.items()),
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
    _patch_streams()


def _is_npu(where: Any) -> bool:
    return isinstance(where, (str, torch.device)) and torch.device(where).type == "npu"


def _patch_storage() -> None:
    """A device in Python has no allocator, and PyTorch would follow the null pointer."""
    storage = torch.UntypedStorage
    new, resize = storage.__new__, storage.resize_

    def new_storage(cls: Any, *values: Any, **named: Any) -> Any:
        if not _is_npu(named.get("device")):
            return new(cls, *values, **named)
        if values and not isinstance(values[0], int):
            return torch.tensor(values[0], dtype=torch.uint8, device=named["device"]).untyped_storage()
        return allocate(values[0] if values else 0, index_of(named["device"])).untyped_storage()

    storage.__new__ = new_storage
    storage.resize_ = lambda self, size: (resize_storage if self.device.type == "npu" else resize)(self, size)
    storage.new = lambda self: storage(device=self.device)


def _patch_streams() -> None:
    torch.accelerator.synchronize = device.synchronize
    record_stream = torch.Tensor.record_stream
    # Memory is not reused while any stream could need it, so there is nothing to record.
    torch.Tensor.record_stream = lambda self, stream: (
        None if isinstance(stream, Stream) else record_stream(self, stream)
    )
