"""The structs that Python passes to the library. Python's types are made from this table, and the library's build
fails if a C++ struct differs from it."""

from __future__ import annotations

import ctypes
from collections.abc import Iterator
from ctypes import c_bool, c_double, c_int32, c_int64, c_uint8, c_uint16, c_uint32, c_uint64, c_void_p
from typing import Any


def _fields(kind: Any, names: str) -> list[tuple[str, Any]]:
    return [(name, kind) for name in names.split()]


class Call(ctypes.Structure):
    cpp_name, header = "ascsim::Call", "ascsim/abi.h"
    _fields_ = _fields(c_void_p, "site api")


class OperatorArgument(ctypes.Structure):
    cpp_name, header = "ascsim::OperatorArgument", "ascsim/host/tables.h"
    _fields_ = (("handle", c_void_p), ("integer", c_int64), ("real", c_double), ("is_given", c_bool))


class InferredTensor(ctypes.Structure):
    cpp_name, header = "ascsim::InferredTensor", "ascsim/host/abi.h"
    _fields_ = (("type", c_int32), ("rank", c_uint32), ("shape", c_int64 * 25))


class TraceEntry(ctypes.Structure):
    cpp_name, header = "ascsim::timing::Entry", "timing/trace.h"
    _fields_ = (
        *_fields(c_double, "issue arithmetic cold_bytes latency fixed busy conflict"),
        *_fields(c_int64, "bursts burst_bytes stride"),
        *_fields(c_double, "miss_share write_back_share sharers"),
        *_fields(c_uint16, "slot region"),
        *_fields(c_uint8, "action pipe bypasses_l2 continues"),
    )


class GivenCore(ctypes.Structure):
    cpp_name, header = "ascsim::timing::GivenCore", "timing/what_if.h"
    _fields_ = (
        *_fields(c_void_p, "steps payloads"),
        *_fields(c_uint64, "step_count payload_count"),
        ("is_cube", c_bool),
    )


class GivenLaunch(ctypes.Structure):
    cpp_name, header = "ascsim::timing::GivenLaunch", "timing/what_if.h"
    _fields_ = (
        *_fields(c_void_p, "hardware entries cores warm"),
        *_fields(c_uint32, "entry_count core_count warm_count cores_per_block resident_blocks"),
        ("weight", c_double),
    )


class ReplayRequest(ctypes.Structure):
    cpp_name, header = "ascsim::replay::Request", "replay/messages.h"
    _fields_ = _fields(c_int64, "action launch block core first end word_count")


class GlobalAccess(ctypes.Structure):
    cpp_name, header = "ascsim::replay::GlobalAccess", "replay/messages.h"
    _fields_ = (*_fields(c_int64, "begin end"), *_fields(c_int32, "core site"), *_fields(c_int32, "writes type"))


class LoggedStep(ctypes.Structure):
    cpp_name, header = "ascsim::replay::LoggedStep", "replay/messages.h"
    _fields_ = (
        ("scalar", c_uint64),
        *_fields(c_int32, "site core number first_operand first_link link_count"),
        *_fields(c_uint8, "operation type source_type operand_count"),
        ("variant", c_int32),
    )


class LoggedOperand(ctypes.Structure):
    cpp_name, header = "ascsim::replay::LoggedOperand", "replay/messages.h"
    _fields_ = (
        *_fields(c_int64, "start low high bytes count stride first_run before after grain_bits"),
        ("step", c_int32),
        *_fields(c_uint8, "name reads writes content"),
    )


class LoggedLink(ctypes.Structure):
    cpp_name, header = "ascsim::replay::LoggedLink", "replay/messages.h"
    _fields_ = _fields(c_int64, "how count to to_bits to_step source source_bits source_step source_runs source_stride")


def all_layouts() -> Iterator[dict[str, Any]]:
    """What the C++ compiler is asked to confirm."""
    of_replays = (ReplayRequest, GlobalAccess, LoggedStep, LoggedOperand, LoggedLink)
    for struct in (Call, OperatorArgument, InferredTensor, TraceEntry, GivenCore, GivenLaunch, *of_replays):
        fields = [(name, getattr(struct, name), kind is c_double) for name, kind, *_ in struct._fields_]
        yield {"name": struct.cpp_name, "header": struct.header, "bytes": ctypes.sizeof(struct), "fields": fields}
