"""Gives PyTorch the guard of guard.cpp. The one that it has for a device in Python ignores devices and streams."""

import ctypes
import itertools
import os
import threading
from collections.abc import Callable
from ctypes import POINTER, c_bool, c_char_p, c_double, c_int, c_int64
from pathlib import Path
from typing import Any

import torch

from ascsim.build import cache
from ascsim.build.compiler import find_compiler
from ascsim.build.errors import BuildError
from ascsim.build.installation import headers, native_dir
from ascsim.build.link import runtime_flags
from ascsim.interop.npu.streams import RuntimeEvent, call_on, events, stream_with_id
from ascsim.interop.npu.tensors import device_count

__tracebackhide__ = True

_event_numbers = itertools.count(1)
_thread = threading.local()


def _create_event(*, is_timed: bool) -> int:
    events[number := next(_event_numbers)] = RuntimeEvent(is_timed=is_timed)
    return number


# Each takes a stream, and the numbers of two events.
_REQUESTS: dict[bytes, Callable[[Any, int, int], object]] = {
    b"query_stream": lambda stream, *_: stream.query(),
    b"synchronize_stream": lambda stream, *_: stream.synchronize(),
    b"synchronize_device": lambda stream, *_: call_on(stream.device_index, "aclrtSynchronizeDevice"),
    b"create_event": lambda *_: _create_event(is_timed=False),
    b"create_timed_event": lambda *_: _create_event(is_timed=True),
    b"record_event": lambda stream, event, _: events[event].record(stream),
    b"wait_event": lambda stream, event, _: events[event].wait(stream),
    b"query_event": lambda _, event, __: events[event].query(),
    b"synchronize_event": lambda _, event, __: events[event].synchronize(),
    b"time": lambda _, first, last: events[first].milliseconds_until(events[last]),
    b"destroy_event": lambda _, event, __: events.pop(event) and None,
}


def _perform(request: bytes, device: int, stream: int, event: int, other: int, result: Any) -> bool:
    try:
        result[0] = _REQUESTS[request](stream_with_id(device, stream), event, other) or 0
    except BaseException as error:
        _thread.errors = [error]
        return False
    return True


_PERFORM = ctypes.CFUNCTYPE(c_bool, c_char_p, c_int, c_int64, c_int64, c_int64, POINTER(c_double))(_perform)


class PythonGuard(torch._C._acc.DeviceGuard):  # type: ignore[misc]
    """PyTorch is given this first. Afterwards only guard.cpp calls it, to raise what a request has raised."""

    def type_(self) -> Any:
        if getattr(_thread, "errors", None):
            raise _thread.errors.pop()
        return torch._C._autograd.DeviceType.PrivateUse1


def build_guard() -> Path:
    """Compiles it, once for each installation of PyTorch. Raises ImportError."""
    source, root = Path(__file__).with_suffix(".cpp"), Path(torch.__file__).parent
    flags: list[str | Path] = ["-std=c++20", "-shared", "-fPIC", "-w", "-I", root / "include"]
    flags += [f"-D_GLIBCXX_USE_CXX11_ABI={int(torch.compiled_with_cxx11_abi())}", "-I", native_dir() / "include"]
    flags += [source, root / "lib/libc10.so", *runtime_flags()]

    def fill(folder: Path) -> None:
        compiler = find_compiler()
        if (done := compiler.run([*flags, "-o", folder / "guard.so"])).returncode != 0:
            raise BuildError(f"{compiler.path} cannot compile PyTorch's headers:\n{os.fsdecode(done.stderr).rstrip()}")

    key = cache.digest(source.read_bytes(), headers()["ascsim/embedding.h"], flags, str(torch.__version__))
    try:
        return cache.obtain("guard", key, fill) / "guard.so"
    except BuildError as error:
        raise ImportError(f"ascsim's npu device cannot be set up: {error}") from None


def register_guard(library: Path) -> None:
    ctypes.CDLL(str(library)).ascsim_register_guard(_PERFORM, device_count())
