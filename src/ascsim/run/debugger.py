"""Starts gdb with the scripts of ascsim/debug/in_gdb."""

import os
import shutil
import sys
from collections.abc import Sequence
from pathlib import Path

from ascsim.build.installation import native_dir

# gdb has a Python of its own, which cannot import ascsim.
_LOADER = """\
python
import importlib, sys, types
sys.dont_write_bytecode = True
sys.modules["ascsim_gdb"] = types.ModuleType("ascsim_gdb")
sys.modules["ascsim_gdb"].__path__ = [{scripts!a}]
importlib.import_module("ascsim_gdb.start").start({report!a}, {record!a}, {headers!a}, {for_editor})
end
"""


class NoDebuggerError(Exception):
    """gdb is not installed."""


def gdb_command(arguments: Sequence[str], record: Path, *, for_editor: bool = False) -> list[str]:
    """`arguments` are gdb's own. The script that loads ours is written to the record's folder."""
    gdb = shutil.which("gdb")
    if gdb is None:
        raise NoDebuggerError("debugging needs gdb, which was not found on the PATH")
    include = native_dir() / "include"
    script = _LOADER.format(
        scripts=str(Path(__file__).parents[1] / "debug/in_gdb"),
        report=[sys.executable, "-P", "-m", "ascsim._report", "--latest", str(record)],
        record=str(record),
        for_editor=for_editor,
        headers=[*dict.fromkeys([str(include), os.path.realpath(include), "/usr/include"])],
    )
    (record / "ascsim.gdb").write_text(script, encoding="ascii")
    early = [
        "-iex",
        "set print thread-events off",
        "-iex",
        "set print inferior-events off",
        "-iex",
        "set debuginfod enabled off",
    ]
    return [gdb, "-q", "-return-child-result", *early, "-ix", str(record / "ascsim.gdb"), *arguments]


def under_gdb(command: Sequence[str], record: Path, *, stops_at_launch: bool) -> list[str]:
    """The command that runs `command` in gdb."""
    return gdb_command(["-ex", "ascend start" if stops_at_launch else "run", "--args", *command], record)
