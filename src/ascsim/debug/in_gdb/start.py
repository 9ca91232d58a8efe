"""Sets gdb up."""

from __future__ import annotations

from pathlib import Path

import gdb
import gdb.xmethod

from . import commands
from .frames import Filter
from .methods import TensorMethods
from .printers import printer_of
from .stepping import skip_our_code
from .stops import Stops


def start(report: list[str], record: str, headers: list[str], for_editor: bool) -> None:
    """`report` is the command that prints the latest error of the record. `headers` are the folders to step over."""
    gdb.execute("handle SIGURG nostop noprint pass", to_string=True)
    # An operator's kernel is loaded only when it is called.
    gdb.execute("set breakpoint pending on")
    skip_our_code(headers)
    gdb.pretty_printers.append(printer_of)
    gdb.frame_filters[Filter.name] = Filter(for_editor)
    gdb.xmethod.register_xmethod_matcher(None, TensorMethods())
    commands.register()
    Stops(report, Path(record))
