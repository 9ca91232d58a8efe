"""Finds a C++ compiler, and knows the flags that each kind needs."""

import json
import os
import re
import shutil
import subprocess
import tempfile
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from ascsim.build import cache
from ascsim.build.host_compilers import unwatched
from ascsim.build.limits import run_within_limits
from ascsim.build.options import BuildOptions
from ascsim.source.errors import MachineError
from ascsim.source.text import verbatim
from ascsim.spec.chips import Chip

OLDEST = {"clang": 15, "gcc": 12}
_CLANG_NAMES = ("clang++", *(f"clang++-{version}" for version in range(24, OLDEST["clang"] - 1, -1)))
_GCC_NAMES = ("g++", *(f"g++-{version}" for version in range(17, OLDEST["gcc"] - 1, -1)), "c++")
_FAMILIES = {"clang": _CLANG_NAMES, "clang++": _CLANG_NAMES, "gcc": _GCC_NAMES, "g++": _GCC_NAMES}
_NEEDED = f"ascsim needs Clang {OLDEST['clang']} or later, or g++ {OLDEST['gcc']} or later"
_NO_ROOM = re.compile(rb": (No space left on device|Disk quota exceeded|File too large)$", re.MULTILINE)

# Errors quote the user's own file, not the text that the compiler saw.
_FLAGS_OF = {
    "clang": ("-ferror-limit=20", "-fno-caret-diagnostics"),
    "gcc": ("-fmax-errors=20", "-fno-diagnostics-show-caret", "-ftrack-macro-expansion=0", "-pipe"),
}
# A call's line comes from its return address, and the callers from frame pointers. A loop that waits must stay a loop.
_KERNEL_FLAGS = (
    "-fsanitize=thread",
    "-U__SANITIZE_THREAD__",
    "-fno-optimize-sibling-calls",
    "-fno-plt",
    "-fno-omit-frame-pointer",
    "-fno-finite-loops",
    "-fno-strict-aliasing",
    "-fsigned-char",
)
# A thread listens to others by volatile loads.
_SEES_VOLATILE = {"clang": "-mllvm=-tsan-distinguish-volatile", "gcc": "--param=tsan-distinguish-volatile=1"}
_KERNEL_FLAGS_OF = {
    "clang": (
        "-mllvm=-tsan-instrument-read-before-write",
        "-mllvm=-tsan-instrument-func-entry-exit=0",
        "-mllvm=-tsan-instrument-atomics=0",
        "-mllvm=-enable-tail-merge=0",
        "-mllvm=-simplifycfg-hoist-common=0",
        "-mllvm=-simplifycfg-sink-common=0",
        "-fno-strict-return",
    ),
    "gcc": (
        "--param=tsan-instrument-func-entry-exit=0",
        "-fno-crossjumping",
        "-fno-tree-tail-merge",
        "-fno-ipa-icf",
        "-fno-code-hoisting",
        "-fno-partial-inlining",
        "-fno-gnu-unique",
    ),
}


@dataclass(frozen=True)
class Compiler:
    """A working compiler. `identity` changes when it is replaced."""

    path: str
    family: str
    version: str
    identity: str

    @property
    def is_clang(self) -> bool:
        return self.family == "clang"

    def run(self, arguments: Sequence[str | Path], text: bytes = b"") -> subprocess.CompletedProcess[bytes]:
        """Runs it with `text` as its input, and with messages in English."""
        return _run(self.path, arguments, text)

    def check(self, chip: Chip, arguments: Sequence[str | Path], text: bytes = b"") -> bytes:
        """Runs it on the user's code, and returns its output. Raises BuildError."""
        done = self.run(arguments, text)
        if done.returncode != 0:
            if lack := _NO_ROOM.search(done.stderr):
                raise MachineError(f"the compiler cannot write its files: {lack[1].decode()}")
            from ascsim.build.failures import explain_failure

            raise explain_failure(done.stderr, chip)
        return done.stdout

    def flags(self, options: BuildOptions, *, kernels: bool) -> list[str]:
        """What every step of a unit is given, and its precompiled header too."""
        flags = [f"-std={options.standard.replace('c++', 'gnu++')}", f"-O{options.optimisation}", "-fPIC", "-pthread"]
        flags += ["-gdwarf-4", "-g2" if options.debug else "-g1", "-w", "-ffp-contract=off"]
        flags += [*_FLAGS_OF[self.family], *options.flags]
        # Hidden types would overrule the marks of cube_side.py, which hides that side's functions anyway.
        flags += ["-fvisibility=default"] if options.cube_side else []
        if kernels:
            has_threads = "has_registers" in options.chip.features
            for flag in (*_KERNEL_FLAGS, *_KERNEL_FLAGS_OF[self.family], *[_SEES_VOLATILE[self.family]] * has_threads):
                flags += flag.split("=", 1) if flag.startswith("-mllvm") else [flag]
        return flags


def find_compiler(choice: str | None = None) -> Compiler:
    """The compiler named by `choice` or ASCSIM_CXX, else the best one on the PATH."""
    choice = choice or os.environ.get("ASCSIM_CXX")
    names = _FAMILIES.get(choice, (choice,)) if choice else _CLANG_NAMES + _GCC_NAMES
    refusals = []
    for name in names:
        if path := shutil.which(name):
            try:
                return _probe(os.path.abspath(path))
            except _UnusableError as refusal:
                refusals.append(str(refusal))
    missing = f"the compiler {choice} was not found" if choice else "no C++ compiler was found on the PATH"
    raise MachineError(f"{refusals[0] if refusals else missing}; {_NEEDED}")


class _UnusableError(Exception):
    pass


def _run(path: str, arguments: Sequence[str | Path], text: bytes) -> subprocess.CompletedProcess[bytes]:
    try:
        return run_within_limits([path, *arguments], text, _environment())
    except OSError as error:
        raise MachineError(f"cannot run the compiler {path}: {error.strerror}") from error


def _probe(path: str) -> Compiler:
    def fill(folder: Path) -> None:
        done = _run(path, ["-xc++", "-E", "-dM", "-"], b"#include <cstddef>\n")
        macros = dict(re.findall(r"#define (\w+) (\d+)", verbatim(done.stdout)))
        if done.returncode != 0 or "__GNUC__" not in macros:
            raise _UnusableError(f"{path} is not a working C++ compiler")
        if "__clang__" in macros:
            found = ["clang", f"{macros['__clang_major__']}.{macros['__clang_minor__']}"]
        else:
            found = ["gcc", f"{macros['__GNUC__']}.{macros['__GNUC_MINOR__']}"]
        (folder / "version.json").write_text(json.dumps(found), encoding="ascii")

    status = os.stat(path)
    identity = cache.digest(path, os.path.realpath(path), status.st_size, status.st_mtime_ns, _behind(path))
    family, version = json.loads((cache.obtain("compiler", identity, fill) / "version.json").read_bytes())
    if int(version.partition(".")[0]) < OLDEST[family]:
        raise _UnusableError(f"the compiler {path} is version {version}")
    return Compiler(path, family, version, identity)


def _behind(path: str) -> bytes:
    """A wrapper stays the same while the compiler that it runs changes, so it is asked each time."""
    with suppress(OSError), open(path, "rb") as file:
        if file.read(2) == b"#!" or Path(path).resolve().name in ("ccache", "sccache", "distcc"):
            return _run(path, ["-xc++", "-E", "-dM", "-"], b"").stdout
    return b""


def _environment() -> dict[str, str]:
    variables = os.environ | {"LC_ALL": "C"}
    # A compiler that is killed leaves its temporary files, so they go with the command's own.
    variables |= {"TMPDIR": tempfile.tempdir} if tempfile.tempdir else {}
    return unwatched(variables)
