"""Lets a script call the device by another name, such as "cuda"."""

import threading
from typing import Any

import torch
from torch.overrides import TorchFunctionMode

# The names of the device.
TYPES = {"npu"}
_thread = threading.local()


def _respelt(value: Any) -> Any:
    if isinstance(value, (str, torch.device)):
        name, colon, number = str(value).partition(":")
        if name in TYPES:
            return f"npu{colon}{number}"
    return value


class _Respelling(TorchFunctionMode):  # type: ignore[misc]
    def __torch_function__(self, function: Any, _types: Any, values: Any = (), named: Any = None) -> Any:
        named = {key: _respelt(value) if key == "device" else value for key, value in (named or {}).items()}
        return function(*(map(_respelt, values) if function is torch.Tensor.to else values), **named)


def respell_devices() -> None:
    """For the rest of this thread's life. It slows every call a little, so it waits until it is needed."""
    if not hasattr(_thread, "mode"):
        _thread.mode = _Respelling()
        others = [torch._C._pop_torch_function_stack() for _ in range(torch._C._len_torch_function_stack())]
        for mode in (_thread.mode, *reversed(others)):
            torch._C._push_on_torch_function_stack(mode)
