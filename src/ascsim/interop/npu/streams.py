"""`torch.npu.Stream` and `torch.npu.Event`, on the runtime's own."""

from __future__ import annotations

import ctypes
import weakref
from ctypes import byref, c_void_p
from typing import Any

import torch

from ascsim.interop.native import call_as, lib
from ascsim.interop.npu.tensors import index_of
from ascsim.interop.session import session

__tracebackhide__ = True

_EVENT_SYNC, _EVENT_TIME_LINE = 1, 8
_NPU = int(torch._C._autograd.DeviceType.PrivateUse1)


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


class Stream(torch.Stream):  # type: ignore[misc]
    """`npu_stream` is its aclrtStream. A priority changes nothing, since tasks run as soon as they can."""

    def __new__(cls, device: Any = None, priority: int = 0, **identity: int) -> Stream:
        if not identity:
            index = index_of(device)
            identity = {"stream_id": lib.ascsim_pooled_stream(index), "device_index": index, "device_type": _NPU}
        made: Stream = super().__new__(cls, **identity)
        made.priority = priority
        return made

    @property
    def npu_stream(self) -> int:
        return int(self.stream_id or lib.ascsim_default_stream(self.device_index))

    @property
    def _as_parameter_(self) -> c_void_p:
        return c_void_p(self.npu_stream)

    def synchronize(self) -> None:
        call_on(self.device_index, "aclrtSynchronizeStream", self)

    def query(self) -> bool:
        status = ctypes.c_int()
        call_on(self.device_index, "aclrtStreamQuery", self, byref(status))
        return status.value == 0

    def record_event(self, event: Any = None) -> Any:
        event = event or Event()
        event.record(self)
        return event

    def __repr__(self) -> str:
        return f"<torch.npu.Stream device={self.device} npu_stream={self.npu_stream:#x}>"


def stream_with_id(index: int, stream_id: int) -> Stream:
    """The default stream's id is 0, as PyTorch expects. Any other's is its handle."""
    return Stream(stream_id=stream_id, device_index=index, device_type=_NPU)


def current_stream(device: Any = None) -> Stream:
    index = index_of(device)
    handle = lib.ascsim_current_stream(index)
    return stream_with_id(index, 0 if handle == lib.ascsim_default_stream(index) else handle)


def default_stream(device: Any = None) -> Stream:
    return stream_with_id(index_of(device), 0)


def set_stream(stream: Any) -> None:
    if stream is not None:
        index = index_of(stream.device)
        lib.ascsim_exchange_device(index)
        lib.ascsim_set_current_stream(index, stream.stream_id or None)


class StreamContext:
    """Makes a stream and its device the current ones. None changes nothing."""

    def __init__(self, stream: Any) -> None:
        self.stream = stream
        self._previous: list[list[Stream]] = []

    def __enter__(self) -> None:
        self._previous.append([] if self.stream is None else [current_stream(self.stream.device), current_stream()])
        set_stream(self.stream)

    def __exit__(self, *_: object) -> None:
        for each in self._previous.pop():
            set_stream(each)


def stream(stream: Any) -> StreamContext:
    return StreamContext(stream)


class Event(torch.Event):  # type: ignore[misc]
    """The time between two is the predicted time of the kernels between them. Built-in operators take none."""

    def __new__(cls, enable_timing: bool = False, blocking: bool = False, interprocess: bool = False) -> Event:
        if interprocess:
            raise NotImplementedError("ascsim's npu device has no events between processes")
        made: Event = super().__new__(cls, "npu", enable_timing=enable_timing, blocking=blocking)
        return made

    def elapsed_time(self, end_event: Any) -> float:
        """In milliseconds."""
        # PyTorch's own takes no subclass.
        if not (self.event_id and end_event.event_id):
            raise RuntimeError("Both events must be recorded before calculating elapsed time.")
        return events[self.event_id].milliseconds_until(events[end_event.event_id])


class RuntimeEvent:
    """What stands behind any of PyTorch's events, from when it is first recorded."""

    def __init__(self, *, is_timed: bool) -> None:
        self._handle = c_void_p()
        self._index = 0
        self._is_timed = is_timed
        if is_timed:
            session.count_timers(1)
            weakref.finalize(self, session.count_timers, -1).atexit = False

    def record(self, stream: Stream) -> None:
        if not self._handle:
            self._index = stream.device_index
            call_on(self._index, "aclrtCreateEventExWithFlag", byref(self._handle), _EVENT_SYNC | _EVENT_TIME_LINE)
            weakref.finalize(self, lib.aclrtDestroyEvent, self._handle).atexit = False
        call_on(self._index, "aclrtRecordEvent", self._handle, stream)

    def wait(self, stream: Stream) -> None:
        call_on(stream.device_index, "aclrtStreamWaitEvent", stream, self._handle)

    def synchronize(self) -> None:
        call_on(self._index, "aclrtSynchronizeEvent", self._handle)

    def query(self) -> bool:
        status = ctypes.c_int()
        call_on(self._index, "aclrtQueryEventStatus", self._handle, byref(status))
        return status.value == 1

    def milliseconds_until(self, end: RuntimeEvent) -> float:
        if not (self._is_timed and end._is_timed):
            raise RuntimeError("Both events must be created with enable_timing=True to calculate elapsed time.")
        for event in (self, end):
            call_on(event._index, "aclrtSynchronizeEvent", event._handle)
        milliseconds = ctypes.c_float()
        call_on(self._index, "aclrtEventElapsedTime", byref(milliseconds), self._handle, end._handle)
        return milliseconds.value


# By the `event_id` of PyTorch's.
events: dict[int, RuntimeEvent] = {}
