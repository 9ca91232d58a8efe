"""Says at each stop where the program is, on which core, and what went wrong there."""

from __future__ import annotations

import os
import subprocess
from contextlib import suppress
from pathlib import Path
from signal import SIGTRAP
from typing import Any

import gdb

from . import machine
from .frames import describe, is_users, users_frames
from .stepping import Onwards

_PLACES = {"threadIdx": "thread", "blockDim": "threads", "blockIdx": "block", "gridDim": "blocks"}
_FINISHING = "ascsim_is_finishing"


def _silence(is_silent: bool) -> bool:
    """Keeps gdb from describing stops itself, as it would with our frames and our names. False before gdb 12."""
    with suppress(gdb.error):
        gdb.execute(f"set suppress-cli-notifications {'on' if is_silent else 'off'}")
        return is_silent
    return False


def note_finish() -> None:
    """Before `finish`. Only gdb's own description of the stop has the value that was returned."""
    function = gdb.selected_frame().function()
    if function is not None and function.type is not None and function.type.target().code != gdb.TYPE_CODE_VOID:
        gdb.set_convenience_variable(_FINISHING, 1)


def _signal_of(event: Any) -> str | None:
    """gdb names no SIGTRAP, since its own steps end with one. Ours, at a fault, is sent by the program itself."""
    with suppress(gdb.error):
        last = gdb.parse_and_eval("$_siginfo")
        if int(last["si_signo"]) == SIGTRAP and int(last["si_code"]) <= 0:
            return "SIGTRAP"
    return getattr(event, "stop_signal", None)


class Stops:
    """`report` is the command that prints the latest error of the record."""

    def __init__(self, report: list[str], record: Path) -> None:
        self._report, self._record = report, record
        self._onwards = Onwards()
        self._process = 0
        self._is_silent = False
        self._actor = ""  # The core and the thread of the last stop.
        self._hits: dict[int, int] = {}  # Of each breakpoint, when the program went on.
        self._frame: gdb.Frame | None = None
        gdb.execute(f"define hook-finish\npython sys.modules[{__name__!r}].note_finish()\nend")
        gdb.events.new_thread.connect(self._began)
        gdb.events.cont.connect(self._resumed)
        gdb.events.stop.connect(self._stopped)
        for event in (gdb.events.exited, gdb.events.inferior_call):
            event.connect(lambda _: _silence(False))

    def _began(self, _: Any) -> None:
        """A second `run` starts a new record."""
        if self._process != gdb.selected_inferior().pid:
            self._process, self._actor = gdb.selected_inferior().pid, ""
            for earlier in self._record.glob("*.jsonl"):
                earlier.unlink()

    def _resumed(self, _: Any) -> None:
        self._hits = {each.number: each.hit_count for each in gdb.breakpoints()}
        # Only gdb can tell what a watchpoint has seen.
        watches = any(each.type != gdb.BP_BREAKPOINT and each.enabled for each in gdb.breakpoints())
        self._is_silent = _silence(not watches and gdb.convenience_variable(_FINISHING) is None)

    def _stopped(self, event: Any) -> None:
        _silence(False)
        gdb.set_convenience_variable(_FINISHING, None)
        signal, newest = _signal_of(event), gdb.newest_frame()
        # The event also lists those at this place whose conditions do not hold.
        here = getattr(event, "breakpoints", [])
        hit = [each for each in here if not each.is_valid() or each.hit_count > self._hits.get(each.number, 0)]
        labels = [
            f"Breakpoint {each.number}, " for each in hit if each.is_valid() and each.visible and not each.temporary
        ]
        is_quiet = any(each.is_valid() and each.silent for each in hit)
        if self._onwards.leads_on(is_step=signal is None and not hit, is_breakpoint=bool(hit)):
            gdb.execute("continue")
            return
        if signal == "SIGTRAP" and not is_users(newest):
            self._print_finding()
        frame = next(users_frames(), newest) if signal else newest
        frame.select()
        has_moved = self._note_actor(says=not is_quiet) or frame != self._frame
        self._frame = frame
        if (self._is_silent or frame != newest) and not is_quiet:
            label = "".join(labels[:1])
            if is_users(frame):
                describe(frame, label if has_moved or hit or signal else None)
            else:
                gdb.write(label + gdb.execute("frame", to_string=True))
            gdb.execute("display")

    def _print_finding(self) -> None:
        gdb.flush()
        if os.isatty(1):
            subprocess.call(self._report)
        else:
            # An editor shows only what gdb itself says.
            gdb.write(subprocess.run(self._report, capture_output=True).stderr.decode(errors="replace"), gdb.STDERR)

    def _note_actor(self, *, says: bool) -> bool:
        """Returns whether the core or the thread is another than at the last stop."""
        core = machine.running_core()
        thread = core.thread if core else None
        for name, field in _PLACES.items():
            gdb.set_convenience_variable(name, machine.thread_place()[field] if thread else None)
        before, self._actor = self._actor, f"kernel {core.kernel}, core {core.name}" if core else ""
        self._actor += f", thread {thread.name}" if thread else ""
        if says and self._actor != before:
            gdb.write(f"[{self._actor or 'host'}]\n")
        return self._actor != before
