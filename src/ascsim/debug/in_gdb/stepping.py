"""Keeps `step` and `next` in the user's code.

gdb steps over our functions by itself, once it is told to. But we also call the user's: kernels and the 950's vector
functions. A step into or out of such a call ends in our code, and is then carried on to the user's next line.
"""

from __future__ import annotations

import re

import gdb

from . import machine
from .frames import BODY, is_users, loaded_kernels, users_frames

_DEEPEST_HEADER = 5
_VECTOR_CALL = re.compile(r"\b(?:asc_vf_call|VF_CALL)<[&(]*(?:void )?(?:\(anonymous namespace\)::)?([\w:]+)")
# Every header but simt/threads.h, which has those calls. A pattern cannot say "but".
_OTHER_HEADERS = ("[!t]*", "t[!h]*")


def skip_our_code(folders: list[str]) -> None:
    gdb.execute("skip -rfunction ^(ascsim_|ascsim::|__tsan_|acl[A-Za-z]*$|std::)", to_string=True)
    for folder in folders:
        # Neither a space nor a character of a pattern can be quoted here.
        start = re.sub(r"[^\w/.-]", "?", folder)
        for depth in range(_DEEPEST_HEADER):
            for name in _OTHER_HEADERS:
                gdb.execute(f"skip -gfile {start}{'/*' * depth}/{name}", to_string=True)


def _at(*sites: gdb.Value | int) -> list[str]:
    return [f"*{address:#x}" for address in sorted({*map(int, sites)}) if address]


class Onwards:
    def __init__(self) -> None:
        self._breakpoints: list[gdb.Breakpoint] = []
        self._was_in_users = False
        self._thread_function = BODY

    def leads_on(self, *, is_step: bool, is_breakpoint: bool) -> bool:
        """For each stop. If it returns true, `continue` reaches the next line of the user's."""
        while self._breakpoints:
            self._breakpoints.pop().delete()
        core, newest, frames = machine.running_core(), gdb.newest_frame(), list(users_frames())
        was_in_users, self._was_in_users = self._was_in_users, is_users(newest)
        if core is None:
            # A breakpoint on a kernel's name has stopped the host as it launches. The first core is what was meant.
            if is_breakpoint and self._was_in_users and newest.name() in loaded_kernels():
                self._stop_at([BODY])
            return bool(self._breakpoints)
        if self._was_in_users and core.thread and (function := frames[-1].function()):
            self._thread_function = BODY if BODY in function.name else f"'{function.linkage_name}'"
        if self._was_in_users or not (is_step and was_in_users):
            return False
        if frames:
            called = _VECTOR_CALL.search(newest.name() or "")
            own = f'$core("{core.name}")' + (f" && $thread({core.thread.number})" if core.thread else "")
            self._stop_at([*_at(frames[0].pc()), *([called[1]] if called else [])], own)
        elif (threads := core.threads) is not None:
            waiting = (each for each in machine.items(threads["threads"]) if machine.name_of(each["state"]) != "Ended")
            sites = (each["waitsAt"]["site"] for each in waiting)
            self._stop_at([*_at(threads["started"]["site"], *sites), *{self._thread_function, BODY}])
        else:
            self._stop_at(
                [*_at(*(each["waitsAt"]["site"] for each in core.resident_fibers() if each["isReady"])), BODY]
            )
        return True

    def _stop_at(self, places: list[str], condition: str | None = None) -> None:
        self._breakpoints = [gdb.Breakpoint(place, internal=True) for place in places]
        for each in self._breakpoints:
            each.condition = condition
