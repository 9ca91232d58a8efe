"""The command `ascend`, and the functions for a breakpoint's condition."""

from __future__ import annotations

import re
from collections.abc import Callable
from typing import Any

import gdb

from . import listings
from .frames import BODY, bare, describe, loaded_kernels, users_frames
from .machine import Core, running_core

_CORE = r"ai[vc]\d+"
_BREAK = re.compile(
    rf"(?P<place>\S.*?)(?: core (?P<core>{_CORE}))?(?: thread (?P<thread>\d+(?:,\d+){{0,2}}))?(?: if (?P<test>.+))?"
)


def _core() -> Core:
    core = running_core()
    if core is None:
        raise gdb.GdbError("no kernel is running here; `ascend start` goes on to the start of the next one")
    return core


class _Ascend(gdb.Command):
    """Look into the simulated chip, and stop on one of its cores or threads."""

    def __init__(self) -> None:
        super().__init__("ascend", gdb.COMMAND_USER, gdb.COMPLETE_COMMAND, True)


class _Info(gdb.Command):
    """List the cores of the launch, or the queues, buffers or threads of the core that has stopped."""

    def __init__(self) -> None:
        super().__init__("ascend info", gdb.COMMAND_STATUS, gdb.COMPLETE_COMMAND, True)


class _Listing(gdb.Command):
    def __init__(self, listing: Callable[[Core], str], summary: str) -> None:
        self.__doc__, self._listing = summary, listing
        super().__init__(f"ascend info {listing.__name__}", gdb.COMMAND_STATUS, gdb.COMPLETE_NONE)

    def invoke(self, argument: str, from_tty: bool) -> None:
        if argument:
            raise gdb.GdbError(f"`ascend info {self._listing.__name__}` takes no argument")
        gdb.write(self._listing(_core()))


class _Break(gdb.Command):
    """Set a breakpoint for one core or one thread.
    Usage: ascend break PLACE [core NAME] [thread NUMBER | thread X,Y,Z] [if CONDITION]
    PLACE is a line, a function or a kernel. NAME is as in a finding, such as aiv3 or aic0."""

    def __init__(self) -> None:
        super().__init__("ascend break", gdb.COMMAND_BREAKPOINTS, gdb.COMPLETE_LOCATION)

    def invoke(self, argument: str, from_tty: bool) -> None:
        given = _BREAK.fullmatch(" ".join(argument.split()))
        if given is None or re.search(r"(^| )(core|thread)\b", given["place"]):
            raise gdb.GdbError("write it as in `ascend break add.asc:49 core aiv3 thread 5`, in that order")
        tests = [f'$core("{given["core"]}")'] if given["core"] else []
        tests += [f"$thread({given['thread']})"] if given["thread"] else []
        tests += [f"({given['test']})"] if given["test"] else []
        name = given["place"]
        is_kernel = name in map(bare, loaded_kernels())
        try:
            # An operator is loaded at its first call. Until then, a name may be its kernel's or another function's.
            if is_kernel or (name.isidentifier() and not _is_known(name)):
                _set_breakpoint(BODY, [f'$kernel("{name}")', *tests])
            if not is_kernel:
                _set_breakpoint(name, tests)
        except gdb.error as error:
            raise gdb.GdbError(str(error)) from None


def _set_breakpoint(place: str, tests: list[str]) -> None:
    gdb.execute(f"break {place}" + (f" if {' && '.join(tests)}" if tests else ""))


def _is_known(place: str) -> bool:
    try:
        gdb.decode_line(place)
    except gdb.error:
        return False
    return True


class _Climb(gdb.Command):
    def __init__(self, name: str, whose: str) -> None:
        self.__doc__ = f"Select and print the frame of your code that {whose}. A number says how many frames to go."
        self._is_up = name == "up"
        super().__init__(name, gdb.COMMAND_STACK, gdb.COMPLETE_NONE)

    def invoke(self, argument: str, from_tty: bool) -> None:
        try:
            frame, count = gdb.selected_frame(), int(gdb.parse_and_eval(argument or "1"))
        except gdb.error as error:
            raise gdb.GdbError(str(error)) from None
        is_up, frames = self._is_up == (count >= 0), list(users_frames())
        above = [each for each in frames if each.level() > frame.level()]
        below = [each for each in reversed(frames) if each.level() < frame.level()]
        passed = (above if is_up else below)[: abs(count)]
        if count and not passed:
            raise gdb.GdbError(f"no frame of your code is further {'up' if is_up else 'down'}; `frame N` selects any")
        frame = passed[-1] if passed else frame
        frame.select()
        describe(frame, f"#{frame.level():<2} ")


class _Start(gdb.Command):
    """Run on, and stop at the first line of the kernel on the next core that starts."""

    def __init__(self) -> None:
        super().__init__("ascend start", gdb.COMMAND_RUNNING, gdb.COMPLETE_NONE)

    def invoke(self, argument: str, from_tty: bool) -> None:
        gdb.execute(f"tbreak {BODY}", to_string=True)
        gdb.execute("continue" if gdb.selected_inferior().pid else "run")


class _Test(gdb.Function):
    def __init__(self, name: str, summary: str, holds: Callable[..., bool]) -> None:
        self.__doc__, self._holds = summary, holds
        super().__init__(name)

    def invoke(self, *given: gdb.Value) -> Any:
        core = running_core()
        return int(core is not None and self._holds(core, *given))


def _is_core(core: Core, name: gdb.Value) -> bool:
    text = name.string() if name.type.code in (gdb.TYPE_CODE_ARRAY, gdb.TYPE_CODE_PTR) else ""
    if not re.fullmatch(_CORE, text):
        raise gdb.GdbError('name a core as a finding does, as in $core("aiv3") or $core("aic0")')
    return core.name == text


def _is_thread(core: Core, *given: gdb.Value) -> bool:
    thread, numbers = core.thread, tuple(map(int, given))
    return thread is not None and (
        numbers == (thread.number,) if len(numbers) == 1 else (*numbers, 0)[:3] == thread.place
    )


def register() -> None:
    for command in (_Ascend, _Info, _Break, _Start):
        command()
    _Climb("up", "called this one")
    _Climb("down", "this one called")
    _Listing(listings.cores, "List the cores of the launch, and what each is doing.")
    _Listing(listings.queues, "List the core's queues and TBufs, with the state of each buffer.")
    _Listing(listings.buffers, "List the core's on-chip buffers, with their places and how much of each is written.")
    _Listing(listings.threads, "List the threads of the 950's thread function, and what each is doing.")
    _Test("core", 'Whether this core is running: $core("aiv3").', _is_core)
    _Test("thread", "Whether this thread of the 950 is running: $thread(5), or $thread(1, 2, 0).", _is_thread)
    _Test("kernel", 'Whether this kernel is running: $kernel("add").', lambda core, name: core.kernel == name.string())
