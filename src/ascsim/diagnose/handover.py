"""How a compiler, or another `ascsim`, hands its result to the `ascsim` above it: a file beside the record."""

import json
import os
import time
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import asdict, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from ascsim.diagnose.model import CompileError, Finding, Location, Operand, Related, Result, Step, Unsupported
from ascsim.diagnose.sources import Names

if TYPE_CHECKING:
    import socket

RESULT_SUFFIX = ".result"
_KINDS: dict[str, type] = {
    "findings": Finding,
    "suppressed": Finding,
    "known": Finding,
    "related": Related,
    "trace": Step,
    "operands": Operand,
    "compile_errors": CompileError,
    "unsupported": Unsupported,
}


def document_of(result: Result) -> bytes:
    return json.dumps({"folder": os.getcwd(), **asdict(replace(result, timings=[]))}).encode("ascii")


def hand_over(result: Result) -> None:
    """Does nothing unless someone has asked for a record."""
    if folder := os.environ.get("ASCSIM_RECORD_DIR"):
        try:
            Path(folder, f"{time.time_ns()}-{os.getpid()}{RESULT_SUFFIX}").write_bytes(document_of(result))
        except OSError:
            _relay(result, Path(folder))


def relay_address(record: Path) -> bytes:
    """Where `run.relay` listens. It is in Linux's abstract namespace, so it needs no disk."""
    return b"\0" + os.fsencode(record.name)


def peer_of(connection: "socket.socket") -> tuple[int, int]:
    """The process and the user at the other end."""
    import socket
    import struct

    process, user = struct.unpack("iI", connection.getsockopt(socket.SOL_SOCKET, socket.SO_PEERCRED, 8))
    return process, user


def _relay(result: Result, record: Path) -> None:
    import socket

    with suppress(OSError), socket.socket(socket.AF_UNIX) as connection:
        connection.connect(relay_address(record))
        # Once the reader has gone, anyone may take its address.
        if peer_of(connection)[1] in (0, os.geteuid()) and connection.recv(1):
            connection.sendall(f"{RESULT_SUFFIX}\n".encode() + document_of(result))


def take_over(result: Result, folder: Path, names: Names, relayed: Iterable[bytes | bytearray] = ()) -> None:
    """Adds all that was handed over, with each thing once. How each program exited is left to the command."""
    built = Result()
    for document in (*(path.read_bytes() for path in sorted(folder.glob(f"*{RESULT_SUFFIX}"))), *relayed):
        # The writer may have been killed.
        with suppress(ValueError):
            _add(built, json.loads(document), names)
    result.findings[:0] = built.findings
    result.unsupported[:0] = built.unsupported
    result.launches += built.launches
    result.build_error, result.compile_errors = built.build_error, built.compile_errors
    result.suppressed += built.suppressed
    result.known += built.known
    result.machine_fault = built.machine_fault


def _add(result: Result, document: dict[str, Any], names: Names) -> None:
    def restore(value: Any, name: str) -> Any:
        if isinstance(value, list):
            return tuple(restore(each, name) for each in value)
        if not isinstance(value, dict):
            return value
        if name in ("location", "stack"):
            file = os.path.join(document["folder"], value["file"])
            return names.location(file, value["line"]) if value["line"] else Location(**value)
        return _KINDS[name](**{key: restore(each, key) for key, each in value.items()})

    for name in ("findings", "suppressed", "known", "compile_errors", "unsupported"):
        known = getattr(result, name)
        known += [each for each in restore(document.get(name, []), name) if each not in known]
    result.launches += document.get("launches", ())
    result.build_error = result.build_error or document.get("build_error")
    result.machine_fault = result.machine_fault or document.get("machine_fault")
