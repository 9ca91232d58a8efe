"""What `import torch_npu` gives."""

from typing import Any

from ascsim.interop.npu import device as npu

__all__ = ["get_npu_format", "npu", "npu_dtype_cast", "npu_format_cast"]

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
