"""`torch.npu.Stream` and `torch.npu.Event`, on the runtime's own."""

import ctypes
import weakref
from collections.abc import Iterator
from contextlib import contextmanager
from ctypes import byref, c_void_p
from typing import Any, Self

import torch

from ascsim.interop.native import call_as, lib
from ascsim.interop.npu.tensors import index_of
from ascsim.interop.session import session

__tracebackhide__ = True

_EVENT_SYNC, _EVENT_TIME_LINE = 1, 8


def call_on(index: int, name: str, *arguments: Any) -> None:
    """Calls ACL with that device current, and raises what is due."""
    previous = lib.ascsim_exchange_device(index)
    try:
        call_as(None)
        code = getattr(lib, name)(*arguments)
    finally:
        lib.ascsim_exchange_device(previous)
    session.check(code)


def finish_current_stream(index: int) -> None:
    call_on(index, "aclrtSynchronizeStream", lib.ascsim_current_stream(index))


class Stream:
    """`npu_stream` is its aclrtStream. A priority changes nothing, since tasks run as soon as they can."""

    def __init__(self, device: Any = None, priority: int = 0, *, _handle: int = 0) -> None:
        self.device_index = index_of(device)
        self.device = torch.device("npu", self.device_index)
        self.priority = priority
        self.npu_stream = _handle or lib.ascsim_pooled_stream(self.device_index)
        self._entered: list[Any] = []

    @property
    def _as_parameter_(self) -> c_void_p:
        return c_void_p(self.npu_stream)

    def synchronize(self) -> None:
        call_on(self.device_index, "aclrtSynchronizeStream", self)

    def query(self) -> bool:
        status = ctypes.c_int()
        call_on(self.device_index, "aclrtStreamQuery", self, byref(status))
        return status.value == 0

    def record_event(self, event: "Event | None" = None) -> "Event":
        event = event or Event()
        event.record(self)
        return event

    def wait_event(self, event: "Event") -> None:
        event.wait(self)

    def wait_stream(self, stream: "Stream") -> None:
        self.wait_event(stream.record_event())

    def __enter__(self) -> Self:
        self._entered.append(stream(self))
        self._entered[-1].__enter__()
        return self

    def __exit__(self, *_: object) -> None:
        self._entered.pop().__exit__(None, None, None)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Stream) and other.npu_stream == self.npu_stream

    def __hash__(self) -> int:
        return hash(self.npu_stream)

    def __repr__(self) -> str:
        return f"<torch.npu.Stream device={self.device} npu_stream={self.npu_stream:#x}>"


def current_stream(device: Any = None) -> Stream:
    return Stream(device, _handle=lib.ascsim_current_stream(index_of(device)))


def default_stream(device: Any = None) -> Stream:
    return Stream(device, _handle=lib.ascsim_default_stream(index_of(device)))


def set_stream(stream: Stream | None) -> None:
    if stream is not None:
        lib.ascsim_exchange_device(stream.device_index)
        lib.ascsim_set_current_stream(stream.device_index, stream.npu_stream)


@contextmanager
def stream(stream: Stream | None) -> Iterator[None]:
    previous = [current_stream(stream.device), current_stream()] if stream else []
    set_stream(stream)
    try:
        yield
    finally:
        for each in previous:
            set_stream(each)


class Event:
    """The time between two is the predicted time of the kernels between them. Built-in operators take none."""

    def __init__(self, enable_timing: bool = False, blocking: bool = False, interprocess: bool = False) -> None:
        if interprocess:
            raise NotImplementedError("ascsim's npu device has no events between processes")
        self._is_timed = enable_timing
        self._handle = c_void_p()
        self.device: Any = None
        if enable_timing:
            session.count_timers(1)
            weakref.finalize(self, session.count_timers, -1).atexit = False

    def record(self, stream: Stream | None = None) -> None:
        stream = stream or current_stream()
        if not self._handle:
            call_on(
                stream.device_index, "aclrtCreateEventExWithFlag", byref(self._handle), _EVENT_SYNC | _EVENT_TIME_LINE
            )
            weakref.finalize(self, lib.aclrtDestroyEvent, self._handle).atexit = False
            self.device = stream.device
        call_on(stream.device_index, "aclrtRecordEvent", self._handle, stream)

    def wait(self, stream: Stream | None = None) -> None:
        stream = stream or current_stream()
        if self._handle:
            call_on(stream.device_index, "aclrtStreamWaitEvent", stream, self._handle)

    def synchronize(self) -> None:
        if self._handle:
            call_on(self.device.index, "aclrtSynchronizeEvent", self._handle)

    def query(self) -> bool:
        status = ctypes.c_int(1)
        if self._handle:
            call_on(self.device.index, "aclrtQueryEventStatus", self._handle, byref(status))
        return status.value == 1

    def elapsed_time(self, end_event: "Event") -> float:
        """In milliseconds."""
        if not (self._is_timed and end_event._is_timed):
            raise RuntimeError("Both events must be created with enable_timing=True to calculate elapsed time.")
        if not (self._handle and end_event._handle):
            raise RuntimeError("Both events must be recorded before calculating elapsed time.")
        milliseconds = ctypes.c_float()
        call_on(self.device.index, "aclrtEventElapsedTime", byref(milliseconds), self._handle, end_event._handle)
        return milliseconds.value
