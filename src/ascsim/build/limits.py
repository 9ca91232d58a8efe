"""Holds a compiler to limits far above real use, so that a macro that doubles itself cannot take the machine."""

import os
import re
import resource
import signal
import subprocess
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import BinaryIO, NamedTuple

from ascsim.source.errors import BuildError, MachineError


class Limits(NamedTuple):
    step: str
    seconds: int  # Of a processor's time, so a busy machine does not count.
    gibibytes: int


PREPROCESSING = Limits("preprocessing", 30, 1)
COMPILING = Limits("compiling", 1200, 12)
LARGEST_PREPROCESSED_BYTES = 64 << 20
_ULIMITS = {
    "t": (resource.RLIMIT_CPU, 1),
    "d": (resource.RLIMIT_DATA, 1024),
    "c": (resource.RLIMIT_CORE, 512),
    "f": (resource.RLIMIT_FSIZE, 512),
}
_KEPT_COMPLAINT_BYTES = 1 << 20
_NO_MEMORY = re.compile(rb"(?m)^(?:(?:\S+|LLVM ERROR): out of memory|virtual memory exhausted|.* std::bad_alloc$)")
_KILLED = re.compile(rb"Killed signal terminated program|unable to execute command: Killed|terminated with signal 9 ")
_NO_TIME = re.compile(rb"CPU time limit exceeded")


def run_within_limits(
    command: Sequence[str | Path], text: bytes, variables: Mapping[str, str]
) -> subprocess.CompletedProcess[bytes]:
    """Raises BuildError if it passes one, and OSError."""
    only_reads = "-E" in command or "-M" in command
    limits = PREPROCESSING if only_reads else COMPILING
    caps = {"t": limits.seconds, "d": limits.gibibytes << 30, "c": 0}
    caps |= {"f": LARGEST_PREPROCESSED_BYTES} if only_reads else {}
    # A shell sets them before the compiler starts. Python's own hook for that is not safe beside threads.
    script = "".join(_lowering(flag, cap) for flag, cap in caps.items()) + 'exec "$@"'
    # Files in memory can be given a largest size, which pipes cannot.
    with _in_memory() as output, _in_memory() as errors:
        words: list[str | Path] = ["/bin/sh", "-c", script, "ascsim", *command]
        process = subprocess.run(words, input=text, stdout=output, stderr=errors, env=variables)
        output.seek(0)
        errors.seek(0)
        done = subprocess.CompletedProcess(
            command, process.returncode, output.read(), errors.read(_KEPT_COMPLAINT_BYTES)
        )
    if done.returncode != 0:
        advice = "look for a macro, an #include or a template that multiplies itself"
        if len(done.stdout) >= LARGEST_PREPROCESSED_BYTES:
            raise BuildError(f"the source is over {LARGEST_PREPROCESSED_BYTES >> 20} MiB once preprocessed; {advice}")
        if _NO_MEMORY.search(done.stderr):
            raise BuildError(f"{limits.step} needs more than {limits.gibibytes} GiB of memory; {advice}")
        if done.returncode == -signal.SIGXCPU or _NO_TIME.search(done.stderr):
            raise BuildError(f"{limits.step} takes more than {limits.seconds} s; {advice}")
        if done.returncode in (-signal.SIGKILL, 128 + signal.SIGKILL) or _KILLED.search(done.stderr):
            raise MachineError("the compiler was killed, as when the machine runs out of memory")
    return done


def _in_memory() -> BinaryIO:
    return open(os.memfd_create("compiler"), "w+b")


def _lowering(flag: str, cap: int) -> str:
    kind, unit = _ULIMITS[flag]
    current = resource.getrlimit(kind)[0]
    return f"ulimit -S -{flag} {cap // unit}; " if current == resource.RLIM_INFINITY or current > cap else ""
