"""Importing this registers PyTorch's device "npu", on the simulator."""

from ascsim.interop.npu.version import require_torch as _require_torch

_require_torch()

from ascsim.interop.npu.custom_op import custom_op  # noqa: E402
from ascsim.interop.npu.registration import register as _register  # noqa: E402

__all__ = ["custom_op"]

_register()
