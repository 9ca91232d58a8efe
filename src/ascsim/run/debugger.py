"""Runs a program in gdb, which stops in the faulting kernel."""

import shutil
import sys
from pathlib import Path

# At a fault the library raises SIGTRAP, some frames below the user's call.
_SCRIPT = r"""
python
import os, re, subprocess

def ascsim_stopped(event):
    if getattr(event, "stop_signal", "SIGTRAP") != "SIGTRAP" or isinstance(event, gdb.BreakpointEvent):
        return
    frame = gdb.newest_frame()
    if "libascsim" not in (gdb.solib_name(frame.pc()) or "") and "libc" not in (gdb.solib_name(frame.pc()) or ""):
        return
    while frame is not None:
        source = frame.find_sal().symtab
        library = os.path.basename(gdb.solib_name(frame.pc()) or "")
        if source and not re.match(r"lib(ascsim|c|pthread)\.so", library) and "/_native/" not in source.fullname():
            gdb.flush()
            subprocess.call({report!a})
            frame.select()
            gdb.execute("frame")
            return
        frame = frame.older()

gdb.execute("handle SIGURG nostop noprint pass", to_string=True)
gdb.events.stop.connect(ascsim_stopped)
end
"""


class NoDebuggerError(Exception):
    """gdb is not installed."""


def under_gdb(command: list[str], record: Path) -> list[str]:
    """The command that runs `command` in gdb. Its script is written to the record's folder."""
    gdb = shutil.which("gdb")
    if gdb is None:
        raise NoDebuggerError("--gdb needs gdb, which was not found on the PATH")
    script = record / "stop.gdb"
    report = [sys.executable, "-P", "-m", "ascsim._report", "--latest", str(record)]
    script.write_text(_SCRIPT.format(report=report), encoding="ascii")
    early = ["-iex", "set print thread-events off", "-iex", "set debuginfod enabled off"]
    return [gdb, "-q", "-return-child-result", *early, "-x", str(script), "-ex", "run", "--args", *command]
