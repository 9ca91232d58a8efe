"""The `ascsim` command."""

import importlib

from ascsim import _hold_signals

TYPE_CHECKING = False
if TYPE_CHECKING:
    import click

# Each is a module of this package with a `command`, imported only when it is used.
COMMANDS = (
    "init",
    "run",
    "build",
    "env",
    "exec",
    "gdb",
    "test",
    "prof",
    "report",
    "tune",
    "calibrate",
    "tiling",
    "batch",
    "lint",
    "audit-docs",
    "explain",
    "doctor",
    "completion",
)
COMPLETING = "_ASCSIM_COMPLETE"  # The shell sets it to ask for completions.


def command_named(name: str) -> "click.Command":
    command: click.Command = importlib.import_module(f"ascsim.cli.{name.replace('-', '_')}").command
    return command


def main() -> None:
    _hold_signals()
    from ascsim.cli.invocation import run_ascsim

    run_ascsim()


def _respell(argument: str) -> str:
    """Compilers' spellings that the parser cannot take as they are."""
    if argument.startswith("-std="):
        return f"-{argument}"
    return {"--cce-auto-sync": "--cce-auto-sync=on", "-O": "-O1", "-shared": "--shared"}.get(argument, argument)
