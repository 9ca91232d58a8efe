"""Turns code addresses into lines of the user's source."""

import os
import re
import shutil
import subprocess
from collections.abc import Iterable, Mapping, Sequence
from functools import cache
from pathlib import Path

from ascsim.diagnose.model import Location
from ascsim.diagnose.sources import Names

# A module's number and a return address in it; or a script's number, and minus a line of it.
Place = Sequence[int]
UNKNOWN = Location("<unknown>", 0)

# The headers of ascsim, the compilers and PyTorch are known by what their top folder holds.
_LANDMARKS = (
    "ascsim/prelude.h",
    "bits/stl_vector.h",
    "__config",
    "stdint-gcc.h",
    "__stddef_max_align_t.h",
    "ATen/ATen.h",
)
# For a program that was built elsewhere, only the path is left to go by.
_ABSENT_HEADER = re.compile(r"/_native/include/|/include/c\+\+/|/lib(?:64)?/(?:gcc|clang)/|/torch/include/")
_FOREIGN_MODULE = re.compile(
    r"(?:libascsim|libopapi|libc|libm|libstdc\+\+|libgcc_s|libpthread|ld-linux[\w-]*|libffi[\w-]*)\.so"
    r"|(?:libc10|libtorch|libtorch_cpu|libtorch_python)\.so"
    r"|(?:lib)?python3[\d.]*(?:\.so|$)|_ctypes\."
)
_FRAME = re.compile(r"(.*):(\d+)(?: \(discriminator \d+\))?")


class Symbols:
    """Looks up many places at once, with one addr2line for each module."""

    def __init__(self, modules: Mapping[int, str], places: Iterable[Place], names: Names) -> None:
        self._frames: dict[tuple[int, int], list[Location]] = {}
        wanted = {(module, offset) for module, offset in places}
        for module, path in modules.items():
            lines = [offset for owner, offset in wanted if owner == module and offset < 0]
            self._frames |= {(module, line): [names.location(path, -line)] for line in lines}
            offsets = sorted(offset for owner, offset in wanted if owner == module and offset > 0)
            if offsets and not _FOREIGN_MODULE.match(os.path.basename(path)):
                for offset, frames in zip(offsets, _look_up(path, offsets), strict=False):
                    own = [(file, line) for file, line in frames if not _is_foreign(file)]
                    self._frames[module, offset] = [names.location(file, line) for file, line in own]

    def frames(self, *places: Place) -> list[Location]:
        """The user's own frames at these places, inlined ones included, innermost first."""
        return [frame for module, offset in places for frame in self._frames.get((module, offset), ())]

    def innermost(self, *places: Place) -> Location:
        return next(iter(self.frames(*places)), UNKNOWN)


def lines_of(places: Sequence[tuple[str, int]], names: Names) -> list[Location]:
    """Each place is a file of code, and a return address in it."""
    numbers = {path: number for number, path in enumerate(dict.fromkeys(path for path, _ in places))}
    numbered = [(numbers[path], offset) for path, offset in places]
    symbols = Symbols({number: path for path, number in numbers.items()}, numbered, names)
    return [symbols.innermost(place) for place in numbered]


@cache
def _is_foreign(file: str) -> bool:
    # The toolkit directory reaches our headers through a link.
    path = Path(os.path.realpath(file))
    if path.is_relative_to("/usr/include"):
        return True
    if not os.path.exists(path):
        return _ABSENT_HEADER.search(file) is not None
    # A project may keep pybind11's folder among its own headers, so only that folder itself counts.
    return any(os.path.isfile(folder / landmark) for folder in path.parents for landmark in (*_LANDMARKS, "pybind11.h"))


def find_addr2line() -> str | None:
    """It comes with the linker, so any machine that can build has one."""
    return shutil.which("addr2line") or shutil.which("llvm-addr2line")


def _look_up(module: str, offsets: list[int]) -> list[list[tuple[str, int]]]:
    tool = find_addr2line()
    if tool is None:
        return []
    # A return address belongs to the instruction after the call, which may be on the next line.
    addresses = "".join(f"{offset - 1:#x}\n" for offset in offsets)
    done = subprocess.run([tool, "-a", "-i", "-e", module], input=addresses.encode(), capture_output=True)
    found: list[list[tuple[str, int]]] = []
    for line in os.fsdecode(done.stdout).split("\n"):
        if re.fullmatch(r"0x[0-9a-f]+", line):
            found.append([])
        elif found and (frame := _FRAME.fullmatch(line)) and frame[1] != "??" and frame[2] != "0":
            found[-1].append((frame[1], int(frame[2])))
    return found
