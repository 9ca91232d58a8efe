"""What `import torch_npu` gives."""

from __future__ import annotations

import ctypes
import sys
from enum import IntEnum
from pathlib import Path
from typing import Any

import torch

from ascsim.interop.npu import device as npu
from ascsim.interop.npu import formats, storage
from ascsim.interop.npu.lacked import lacked
from ascsim.interop.npu.tensors import Tensor, index_of
from ascsim.interop.torch_npu.references.registration import register

__all__ = ["Format", "empty_with_format", "get_npu_format", "get_storage_size", "npu", "npu_dtype_cast"]
__all__ += ["npu_format_cast", "npu_format_cast_"]
__tracebackhide__ = True

# A release of torch_npu has the number of its PyTorch.
version = f"{torch.__version__.partition('+')[0]}+ascsim.simulated"

# The vendor's library brings this one with it, and so extensions do not link it themselves.
ctypes.CDLL(str(Path(torch.__file__).with_name("lib") / "libtorch_python.so"), ctypes.RTLD_GLOBAL)
sys.modules |= {"torch_npu.npu": npu, "torch_npu.npu.amp": npu.amp}

# Element types that PyTorch lacks. Each is ACL's number for it, past PyTorch's own.
_LACKED = frozenset(Path(__file__).with_name("references").joinpath("lacked.txt").read_text().split())
_OWN_TYPES = {
    name: 256 + number
    for name, number in {
        "int4": 29,
        "hifloat8": 34,
        "float8_e5m2": 35,
        "float8_e4m3fn": 36,
        "float8_e8m0fnu": 37,
        "float6_e3m2": 38,
        "float6_e2m3": 39,
        "float4_e2m1fn_x2": 40,
        "float4_e1m2fn_x2": 41,
    }.items()
}


class Format(IntEnum):
    UNDEFINED, NCHW, NHWC, ND, NC1HWC0, FRACTAL_Z = -1, 0, 1, 2, 3, 4
    NC1HWC0_C04, HWCN, NDHWC, FRACTAL_NZ, NCDHW, NDC1HWC0, FRACTAL_Z_3D, NC, NCL = 12, 16, 27, 29, 30, 32, 33, 35, 47


def _on_device(tensor: Tensor) -> Tensor:
    if not tensor.is_npu:
        raise RuntimeError(f"only an npu tensor has a format, and this one is on {tensor.device}")
    return tensor


def get_npu_format(tensor: Tensor) -> Format:
    return Format(torch.ops.npu.get_npu_format(_on_device(tensor)))


def get_storage_size(tensor: Tensor) -> int:
    """In elements, with a format's padding."""
    return int(_on_device(tensor).untyped_storage().nbytes() // tensor.itemsize)


def npu_format_cast(tensor: Tensor, acl_format: Any, customize_dtype: Any = None, input_dtype: Any = None) -> Tensor:
    """`acl_format` may be a tensor that has the format."""
    if customize_dtype is not None or input_dtype is not None:
        raise NotImplementedError("ascsim does not implement torch_npu.npu_format_cast with another type")
    wanted = get_npu_format(acl_format) if isinstance(acl_format, torch.Tensor) else acl_format
    return tensor if get_npu_format(tensor) == wanted else torch.ops.npu._npu_format_cast(tensor, int(wanted))


def npu_format_cast_(tensor: Tensor, acl_format: Any) -> Tensor:
    if isinstance(acl_format, torch.Tensor):
        return tensor.copy_(acl_format)
    with torch.no_grad():
        return tensor.set_(npu_format_cast(tensor, acl_format))


def empty_with_format(size: Any, *, dtype: Any = None, device: Any = None, acl_format: int = storage.ND) -> Tensor:
    place = torch.device("npu", index_of(device))
    return formats.empty_with_format(size, dtype or torch.get_default_dtype(), place, acl_format, False)


def npu_dtype_cast(tensor: Tensor, dtype: Any) -> Tensor:
    return tensor.to(dtype)


_library = torch.library.Library("npu", "FRAGMENT")
_references = register(_library)
_library.define("get_npu_format(Tensor self) -> int")
_library.impl("get_npu_format", storage.format_of, "PrivateUse1")
_library.impl("get_npu_format", lambda _: storage.ND, "Meta")
_library.define("_npu_format_cast(Tensor self, int acl_format) -> Tensor")
_library.impl("_npu_format_cast", formats.format_cast, "PrivateUse1")
_library.impl("_npu_format_cast", lambda tensor, _: torch.empty_like(tensor), "Meta")
torch.library.register_autograd("npu::_npu_format_cast", lambda _, gradient: (gradient, None), lib=_library)
_library.define("npu_format_cast(Tensor self, int acl_format) -> Tensor")
_library.impl("npu_format_cast", torch.ops.npu._npu_format_cast, "CompositeImplicitAutograd")


def __getattr__(name: str) -> Any:
    if name in _references:
        return _references[name]
    if name in _OWN_TYPES:
        return _OWN_TYPES[name]
    if name in _LACKED:
        return lacked(f"torch_npu.{name}")
    raise AttributeError(f"ascsim does not implement torch_npu.{name}")
