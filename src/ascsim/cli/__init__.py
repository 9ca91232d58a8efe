"""The `ascsim` command."""

import importlib
import os
import signal
import sys
from itertools import pairwise
from pathlib import Path

import click

from ascsim.diagnose.model import Result
from ascsim.diagnose.output import deliver
from ascsim.run.owner import owning

# Each is a module of this package with a `command`, imported only when it is used.
COMMANDS = (
    "run",
    "build",
    "env",
    "exec",
    "prof",
    "report",
    "tune",
    "tiling",
    "batch",
    "lint",
    "audit-docs",
    "explain",
    "doctor",
    "completion",
)
COMPLETING = "_ASCSIM_COMPLETE"  # The shell sets it to ask for completions.


def command_named(name: str) -> click.Command:
    command: click.Command = importlib.import_module(f"ascsim.cli.{name.replace('-', '_')}").command
    return command


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        return command_named(cmd_name) if cmd_name in COMMANDS else None


def _show_version(context: click.Context, _: click.Parameter, wanted: bool) -> None:
    if wanted:
        from ascsim.diagnose.sarif import version

        click.echo(f"ascsim {version()}")
        context.exit()


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100})
@click.option("--version", is_flag=True, expose_value=False, callback=_show_version, help="Show the version and exit.")
def _ascsim() -> None:
    """Build, run and check Ascend C kernels on the CPU."""


def main() -> None:
    """Runs the command line. For a command that starts a program, what follows `--` is its context's object."""
    if instruction := os.environ.get(COMPLETING):
        from ascsim.cli.completion import answer

        sys.exit(answer(instruction))
    arguments = sys.argv[1:] or ["--help"]
    runs_programs = arguments[0] in ("run", "exec", "prof", "tune", "batch")
    cut = arguments.index("--") if "--" in arguments and runs_programs else len(arguments)
    own = arguments[:cut] if arguments[0] == "exec" else [_respell(argument) for argument in arguments[:cut]]
    _invoke(_ascsim, "ascsim", own, arguments[cut + 1 :])


def _invoke(command: click.Command, name: str, own: list[str], rest: list[str]) -> None:
    try:
        with owning():
            sys.exit(command(own, prog_name=name, obj=rest, standalone_mode=False))
    except click.ClickException as error:
        typed = f"{name} {own[0]}" if command is _ascsim and own[0] in COMMANDS else name
        result = Result(build_error=f"{error.format_message()}\nsee `{typed} --help`")
        sys.exit(deliver(result, json_path=_json_path(own)))
    except click.Abort:
        sys.exit(128 + signal.SIGINT)
    except OSError as error:
        # A full disk, say. What is still buffered cannot be written either.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        reason = f"{error.filename}: {error.strerror}" if error.filename else error.strerror or str(error)
        sys.exit(deliver(Result(build_error=reason), json_path=_json_path(own)))


def _respell(argument: str) -> str:
    """Compilers' spellings that the parser cannot take as they are."""
    if argument.startswith("-std="):
        return f"-{argument}"
    return {"--cce-auto-sync": "--cce-auto-sync=on", "-O": "-O1", "-shared": "--shared"}.get(argument, argument)


def _json_path(arguments: list[str]) -> Path | None:
    """Where the result still goes if the command line cannot be parsed. It must not be a source that was misplaced."""
    words = [word for each in arguments for word in (each.split("=", 1) if each.startswith("--json=") else [each])]
    path = next((Path(value) for option, value in pairwise(words) if option == "--json"), None)
    return path if path and path.suffix == ".json" else None
