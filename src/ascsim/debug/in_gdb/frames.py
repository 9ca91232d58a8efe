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
_MANGLED_BODY = re.compile(rf"_ZZ(\d+)(\w+)Kernel[0-9a-f]{{8}}5{BODY}.*")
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


def kernel_named(function: str) -> str | None:
    """The kernel whose body a function is."""
    if found := _MANGLED_BODY.fullmatch(function):
        return found[2][: int(found[1])]
    found = _BODY.fullmatch(function)
    return found and found[1].removeprefix("void ")


def function_of(frame: gdb.Frame) -> str:
    symbol = frame.function()
    names = [symbol.print_name, symbol.linkage_name] if symbol else []
    return next(filter(None, map(kernel_named, names)), frame.name() or "??")


class _Plain(FrameDecorator):
    """Without what the build has added."""

    def function(self) -> str:
        return function_of(self.inferior_frame())

    def frame_args(self) -> Any:
        return [each for each in super().frame_args() or () if not str(each.symbol()).startswith("ascsim_")]

    def frame_locals(self) -> Any:
        return [each for each in super().frame_locals() or () if not str(each.symbol()).startswith("ascsim_")]


class Filter:
    """`backtrace no-filters` shows every frame."""

    name, priority, enabled = "ascsim", 100, True

    def filter(self, iterator: Iterator[Any]) -> Iterator[Any]:
        every = list(iterator)
        own = [_Plain(each) for each in every if is_users(each.inferior_frame())]
        return iter(own or every)
