"""`ascsim gdb`."""

import subprocess
import sys
import tempfile
import threading
from collections.abc import Sequence
from pathlib import Path

import click

from ascsim.build.options import BuildOptions
from ascsim.debug import editors
from ascsim.diagnose.model import Result
from ascsim.diagnose.output import deliver
from ascsim.run.debugger import NoDebuggerError, gdb_command
from ascsim.run.driving import Driving
from ascsim.run.program import RunOptions, supervising
from ascsim.source.errors import BuildError
from ascsim.toolkit.commands import command_variables


@click.command(context_settings={"ignore_unknown_options": True, "allow_interspersed_args": False})
@click.argument("arguments", nargs=-1, type=click.UNPROCESSED, metavar="[GDB_ARGUMENT]...")
def command(arguments: Sequence[str]) -> None:
    """Start gdb with the toolkit and ascsim's printers, as an editor does. Its arguments are gdb's own."""
    for_editor = editors.is_for_an_editor(arguments)
    with tempfile.TemporaryDirectory(prefix="ascsim-", ignore_cleanup_errors=True) as folder:
        try:
            # What a Python script loads keeps its variables.
            environment = command_variables((), None) | Driving.of((), BuildOptions(debug=True)).variables()
            words = gdb_command(arguments, Path(folder), for_editor=for_editor)
        except (BuildError, NoDebuggerError) as error:
            sys.exit(deliver(Result(build_error=str(error))))
        variables = RunOptions(gdb=True, environment=environment).variables(Path(folder))
        pipe = subprocess.PIPE if for_editor else None
        with supervising(
            lambda: subprocess.Popen(words, env=variables, stdin=pipe, stdout=pipe),
            subprocess.Popen.send_signal,
            insists=False,
        ) as process:
            if process.stdin and process.stdout:
                # Python could not exit while a thread waits on sys.stdin itself.
                asked = editors.requests(open(0, "rb", buffering=0, closefd=False))  # noqa: SIM115
                threading.Thread(target=editors.pass_on, args=(asked, process.stdin), daemon=True).start()
                editors.pass_on(editors.answers(process.stdout), open(1, "wb", closefd=False))  # noqa: SIM115
            status = process.wait()
    sys.exit(status if status >= 0 else 128 - status)
