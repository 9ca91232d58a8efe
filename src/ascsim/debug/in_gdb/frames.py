"""Tells the user's frames from ours, and shows a kernel under the name that its source has."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator
from typing import Any

import gdb
from gdb.FrameDecorator import FrameDecorator

# ascsim/build/kernels.py moves a kernel's body into a local function of this name.
BODY = "body_"
_BODY = re.compile(rf"(.*?)(?:\(.*\))?::Kernel[0-9a-f]{{8}}::{BODY}\b.*")
_MANGLED_BODY = re.compile(rf"_ZZL?(\d+)(\w+)Kernel[0-9a-f]{{8}}5{BODY}.*")
_OURS = re.compile(r"lib(ascsim|opapi|c|pthread|stdc\+\+)\.so")
_HEADERS = re.compile(r"/_native/include/|/include/ascsim/|/include/c\+\+/|^/usr/include/")


def is_users(frame: gdb.Frame) -> bool:
    source = frame.find_sal().symtab
    library = os.path.basename(gdb.solib_name(frame.pc()) or "")
    return source is not None and not _OURS.match(library) and not _HEADERS.search(os.path.realpath(source.fullname()))


def users_frames() -> Iterator[gdb.Frame]:
    """The innermost comes first."""
    frame: gdb.Frame | None = gdb.newest_frame()
    while frame is not None:
        if is_users(frame):
            yield frame
        frame = frame.older()


def _kernel_at(address: int) -> str | None:
    """The kernel whose body has this address. Of g++'s local functions, only the linker's symbol tells."""
    symbol = gdb.execute(f"with width unlimited -- info symbol {address:#x}", to_string=True).strip()
    if found := _MANGLED_BODY.fullmatch(symbol):
        return found[2][: int(found[1])]
    found = _BODY.fullmatch(symbol)
    return found and found[1].removeprefix("void ")


def loaded_kernels() -> set[str]:
    """Their names, with namespaces and template arguments."""
    try:
        bodies = gdb.decode_line(BODY)[1] or ()
    except gdb.error:
        return set()
    return {name for each in bodies if (name := _kernel_at(each.pc))}


def bare(function: str) -> str:
    return re.split(r"[<(]", function.replace("(anonymous namespace)::", ""))[0].rpartition("::")[2]


def function_of(frame: gdb.Frame) -> str:
    name = frame.name() or "??"
    return (BODY in name and _kernel_at(frame.pc())) or name


def describe(frame: gdb.Frame, label: str | None) -> None:
    """Prints the selected frame's line, after its label and its function if there is a label."""
    if label is not None:
        # Only a backtrace has the names that the filter gives.
        every = gdb.execute(f"with width unlimited -- backtrace {frame.level() + 1}", to_string=True)
        if found := re.search(rf"^#{frame.level()} +(?:0x\w+ in )?(.*)", every, re.MULTILINE):
            gdb.write(f"{label}{found[1]}\n")
    gdb.execute("with print frame-info source-line -- with print address off -- frame")


class _Plain(FrameDecorator):
    """Without what the build has added."""

    def function(self) -> str:
        return function_of(self.inferior_frame())

    def frame_args(self) -> Any:
        return [each for each in super().frame_args() or () if not str(each.symbol()).startswith("ascsim_")]

    def frame_locals(self) -> Any:
        return [each for each in super().frame_locals() or () if not str(each.symbol()).startswith("ascsim_")]


class _WithFullPath(_Plain):
    def filename(self) -> str:
        return self.inferior_frame().find_sal().symtab.fullname()


class Filter:
    """`backtrace -no-filters` shows every frame."""

    name, priority, enabled = "ascsim", 100, True

    def __init__(self, for_editor: bool) -> None:
        self._decorator = _WithFullPath if for_editor else _Plain

    def filter(self, iterator: Iterator[Any]) -> Iterator[Any]:
        every = list(iterator)
        own = [self._decorator(each) for each in every if is_users(each.inferior_frame())]
        return iter(own or every)
