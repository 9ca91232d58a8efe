"""Asks CMake which calls an operator's CMake files make, without configuring the project or the library around it."""

import os
import platform
import re
import subprocess
import tempfile
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from ascsim.source.errors import BuildError, Complaint, MachineError, SourceError, UnsupportedError

CMAKE_SECONDS = 60
UNKNOWN = "ascsim-did-not-run-this"  # The output of any execute_process.
_RECORDER = Path(__file__).with_name("record_calls.cmake")
_ALWAYS_RECORDED = ("add_ops_compile_options", "npu_op_kernel_options", "npu_op_kernel_sources", "add_kernel_sources")
# What the vendor's templates and libraries set before they read an operator's files.
_USUAL = {"CMAKE_BUILD_TYPE": "Release", "CMAKE_SYSTEM_NAME": "Linux", "CMAKE_SYSTEM_PROCESSOR": platform.machine()}
_USUAL |= dict.fromkeys(("UNIX", "BUILD_OPEN_PROJECT", "ENABLE_BINARY_PACKAGE", "ENABLE_SOURCE_PACKAGE"), "ON")
_USUAL |= dict.fromkeys(("ENABLE_CROSS_COMPILE", "ENABLE_TEST"), "OFF")
_ERROR = re.compile(
    r"CMake Error(?: at|: Error in cmake code at)\s+(.*?):(\d+)(?: \(\w+\))?:\n(.*?)(?:\nCall Stack|\Z)", re.S
)


class Call(NamedTuple):
    folder: Path  # Of the CMakeLists.txt that was being read.
    name: str
    arguments: list[str]


def calls_of(project: Path, variables: Mapping[str, str]) -> list[Call]:
    """Those of its own file, and of op_host/ and op_kernel/. Raises BuildError."""
    if not any((project / part / "CMakeLists.txt").is_file() for part in ("", "op_host", "op_kernel")):
        return []
    with tempfile.TemporaryDirectory(prefix="ascsim-") as scratch:
        record = Path(scratch, "calls")
        record.touch()
        own = {"record": record, "project": project, "unknown": UNKNOWN, "always_recorded": ";".join(_ALWAYS_RECORDED)}
        settings = _USUAL | dict(variables) | {f"_ascsim_{name}": str(value) for name, value in own.items()}
        _run(
            ["cmake", *(f"-D{name}:STRING={value}" for name, value in settings.items()), "-P", _RECORDER],
            scratch,
            project,
        )
        calls = (each.split("\x1f") for each in os.fsdecode(record.read_bytes()).split("\x1e")[:-1])
        return [Call(Path(folder), name, arguments) for folder, name, *arguments in calls]


def _run(command: Sequence[str | Path], folder: str, project: Path) -> None:
    try:
        done = subprocess.run(command, cwd=folder, capture_output=True, timeout=CMAKE_SECONDS)
    except FileNotFoundError as error:
        raise MachineError(f"{project} has CMake files, and reading them needs CMake 3.19 or later") from error
    except subprocess.TimeoutExpired as error:
        raise BuildError(f"the CMake files of {project} do not end within {CMAKE_SECONDS} s") from error
    if done.returncode == 0:
        return
    said = os.fsdecode(done.stderr)
    if not (found := _ERROR.search(said)) or "CMake 3.19 or higher" in said:
        raise MachineError(f"CMake cannot read the files of {project}: {' '.join(said.split())[-400:]}")
    file, line, problem = os.path.join(folder, found[1]), int(found[2]), " ".join(found[3].split())[:400]
    if problem.startswith(("Parse error", "Flow control statements", "Syntax error")):
        raise SourceError(Complaint(problem, file, line))
    # It may well be right in the whole project, with all that is left out here.
    raise UnsupportedError(
        f"a CMake file that needs its whole project, which `ascsim exec` builds ({problem})", file, line
    )


def sections(arguments: Sequence[str], *keywords: str) -> dict[str, list[str]]:
    """The arguments after each keyword. Those before the first are under an empty one."""
    found: dict[str, list[str]] = {keyword: [] for keyword in ("", *keywords)}
    current = ""
    for argument in arguments:
        if argument in keywords:
            current = argument
        else:
            found[current].append(argument)
    return found
