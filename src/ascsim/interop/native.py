"""The library as this process calls it: ascsim/embedding.h, and the part of ACL that Python's own code needs."""

from __future__ import annotations

import atexit
import ctypes
import os
import shutil
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from ctypes import c_bool, c_char_p, c_double, c_int, c_size_t, c_uint32, c_uint64, c_void_p
from functools import cache
from pathlib import Path
from types import FrameType
from typing import Any

from ascsim.interop.own_python import tables
from ascsim.spec.layouts import Call

HOST_TO_DEVICE, DEVICE_TO_DEVICE = 1, 3

# The result, then the parameters.
_PROTOTYPES: dict[str, tuple[Any, ...]] = {
    "ascsim_embed": (None, c_char_p),
    "ascsim_use_chip": (None, c_char_p),
    "ascsim_take_record": (c_char_p,),
    "ascsim_recover": (c_int,),
    "ascsim_fail_at_exit": (None, c_int),
    "ascsim_set_timing": (None, c_bool, c_bool),
    "ascsim_place": (c_void_p, c_char_p, c_uint32, c_char_p),
    "ascsim_call_from": (None, c_void_p),
    "ascsim_current_device": (c_int,),
    "ascsim_exchange_device": (c_int, c_int),
    "ascsim_default_stream": (c_void_p, c_int),
    "ascsim_current_stream": (c_void_p, c_int),
    "ascsim_pooled_stream": (c_void_p, c_int),
    "ascsim_set_current_stream": (None, c_int, c_void_p),
    "ascsim_device_of": (c_int, c_void_p),
    "ascsim_storage_allocate": (c_void_p, c_int, c_uint64),
    "ascsim_storage_retain": (None, c_void_p),
    "ascsim_storage_release": (None, c_void_p),
    "ascsim_storage_collect": (None,),
    "ascsim_storage_bytes": (c_uint64, c_int, c_bool),
    "ascsim_storage_reset_peak": (None, c_int),
    "ascsim_host_operator": (c_int, c_int, c_char_p, c_size_t),
    "ascsim_wait_idle": (c_int, c_int),
    "ascsim_run_handlers": (None,),
    "ascsim_describe_entry": (c_size_t, c_void_p, c_void_p, c_size_t),
    "ascsim_launch_entry": (c_int, c_void_p, c_uint32, c_int, c_char_p),
    "ascsim_begin_launch": (None, c_double, c_bool),
    "ascsim_end_launch": (None, c_bool),
    "ascsim_launch_count": (c_uint64,),
    "ascsim_serve_replays": (c_int, c_int, c_int),
    "ascsim_choose_ends": (None, c_bool),
    "ascsim_hold_zeros": (None, c_void_p),
    "ascsim_writers": (c_char_p, c_void_p, c_uint64),
    "ascsim_is_overwritten": (c_bool, c_void_p),
    "ascsim_is_reread": (c_bool, c_void_p),
    "ascsim_take_as_scratch": (None, c_void_p),
    "aclGetRecentErrMsg": (c_char_p,),
    "aclrtMalloc": (c_int, c_void_p, c_size_t, c_int),
    "aclrtFree": (c_int, c_void_p),
    "aclrtMemcpy": (c_int, c_void_p, c_size_t, c_void_p, c_size_t, c_int),
    "aclrtMemcpyAsync": (c_int, c_void_p, c_size_t, c_void_p, c_size_t, c_int, c_void_p),
    "aclrtSynchronizeStream": (c_int, c_void_p),
}
_PACKAGE = os.path.dirname(os.path.dirname(__file__)) + os.sep


def _open() -> Any:
    opened = ctypes.CDLL(tables.library())
    for name, (result, *parameters) in _PROTOTYPES.items():
        function = getattr(opened, name)
        function.restype, function.argtypes = result, parameters
    atexit.register(lambda: shutil.rmtree(folder(), ignore_errors=True))
    opened.ascsim_embed(os.fsencode(folder()))
    return opened


def folder() -> Path:
    """For this process's files. A forked child's lies in the first process's, which outlasts most."""
    return _FIRST_FOLDER if os.getpid() == _FIRST_PROCESS else _FIRST_FOLDER / str(os.getpid())


_FIRST_FOLDER, _FIRST_PROCESS = Path(tempfile.mkdtemp(prefix="ascsim-")), os.getpid()
lib = _open()


def recent_error() -> str:
    return os.fsdecode(lib.aclGetRecentErrMsg() or b"")


@cache
def _is_ours(file: str) -> bool:
    libraries = (getattr(sys.modules.get(name), "__file__", None) for name in ("torch", "hypothesis"))
    is_standard = os.path.dirname(file) == os.path.dirname(os.__file__)
    return is_standard or file.startswith((_PACKAGE, *(os.path.dirname(each) + os.sep for each in libraries if each)))


@cache
def _place(file: str, line: int, api: str | None) -> int:
    return int(lib.ascsim_place(os.fsencode(os.path.abspath(file)), line, api and api.encode()))


_standing: list[tuple[str, int]] = []


@contextmanager
def calling_from(file: str, line: int) -> Iterator[None]:
    """For a command, whose calls have no line of the user's."""
    _standing.append((file, line))
    try:
        yield
    finally:
        _standing.pop()


def caller() -> tuple[str, int]:
    """The innermost line that is not ascsim's, PyTorch's, Hypothesis's or Python's own."""
    if _standing:
        return _standing[-1]
    frame: FrameType = sys._getframe(1)
    while _is_ours(frame.f_code.co_filename) and frame.f_back is not None:
        frame = frame.f_back
    return frame.f_code.co_filename, frame.f_lineno or 1


def named_call(api: str) -> Call:
    return Call.from_address(_place(*caller(), api))


def call_as(api: str | None) -> None:
    """Findings give the next call of the runtime the caller's line, and this name in place of its own."""
    lib.ascsim_call_from(_place(*caller(), api))
