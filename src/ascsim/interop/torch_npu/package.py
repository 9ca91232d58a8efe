"""What `import torch_npu` gives."""

import ctypes
import sys
from pathlib import Path
from typing import Any

import torch

from ascsim.interop.npu import device as npu

__all__ = ["get_npu_format", "npu", "npu_dtype_cast", "npu_format_cast"]

# The vendor's library brings this one with it, and so extensions do not link it themselves.
ctypes.CDLL(str(Path(torch.__file__).with_name("lib") / "libtorch_python.so"), ctypes.RTLD_GLOBAL)
sys.modules |= {"torch_npu.npu": npu, "torch_npu.npu.amp": npu.amp}

_ND = 2
# These differ only in name: each holds the elements in their plain order.
_PLAIN_FORMATS = {4: 0, 5: 30}


def get_npu_format(tensor: Any) -> int:
    return _PLAIN_FORMATS.get(tensor.dim(), _ND)


def npu_format_cast(tensor: Any, acl_format: int) -> Any:
    if acl_format not in (_ND, *_PLAIN_FORMATS.values()):
        raise NotImplementedError(f"ascsim does not implement torch_npu.npu_format_cast to the format {acl_format}")
    return tensor


def npu_dtype_cast(tensor: Any, dtype: Any) -> Any:
    return tensor.to(dtype)


def __getattr__(name: str) -> Any:
    raise AttributeError(f"ascsim does not implement torch_npu.{name}")
