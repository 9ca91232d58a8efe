"""Parses a command line and runs its command, however that ends."""

import os
import sys
from contextlib import suppress
from pathlib import Path

import click

from ascsim.cli import COMMANDS, COMPLETING, _respell, command_named
from ascsim.cli.language import after_command, with_language
from ascsim.diagnose.model import Result
from ascsim.diagnose.output import deliver
from ascsim.process import owner


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        return with_language(command_named(cmd_name)) if cmd_name in COMMANDS else None


def _show_version(context: click.Context, _: click.Parameter, wanted: bool) -> None:
    if wanted:
        from ascsim.diagnose.sarif import version

        click.echo(f"ascsim {version()}")
        context.exit()


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100})
@click.option("--version", is_flag=True, expose_value=False, callback=_show_version, help="Show the version and exit.")
def _ascsim() -> None:
    """Build, run and check Ascend C kernels on the CPU."""


def run_ascsim() -> None:
    """For a command that starts a program, what follows `--` is its context's object."""
    if instruction := os.environ.get(COMPLETING):
        from ascsim.cli.completion import answer

        sys.exit(answer(instruction))
    arguments = after_command(sys.argv[1:] or ["--help"])
    runs_programs = arguments[0] in ("run", "exec", "prof", "tune", "batch")
    cut = arguments.index("--") if "--" in arguments and runs_programs else len(arguments)
    own = arguments[:cut] if arguments[0] in ("exec", "gdb") else [_respell(argument) for argument in arguments[:cut]]
    invoke(_ascsim, "ascsim", own, arguments[cut + 1 :])


def invoke(command: click.Command, name: str, own: list[str], rest: list[str]) -> None:
    """Signals are held until the command's module is loaded, because an interrupted import ends in a traceback."""
    is_named = command is _ascsim and own[0] in COMMANDS
    leaf, words = (with_language(command_named(own[0])), own[1:]) if is_named else (command, own)
    try:
        with owner.owning():
            sys.exit(command(own, prog_name=name, obj=rest, standalone_mode=False))
    except owner.Stopped:
        _claimed(leaf, words)
        raise
    except click.ClickException as error:
        reason = f"{error.format_message()}\nsee `{f'{name} {own[0]}' if is_named else name} --help`"
    except OSError as error:
        # A full disk, say. What is still buffered cannot be written either.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        reason = f"{error.filename}: {error.strerror}" if error.filename else error.strerror or str(error)
    files = _claimed(leaf, words)
    sys.exit(deliver(Result(build_error=reason), json_path=files.get("json_path"), sarif_path=files.get("sarif_path")))


def _claimed(command: click.Command, words: list[str]) -> dict[str, Path]:
    """Removes an earlier run's verdicts for a command that may not have got as far, and says where to write one."""
    from ascsim.diagnose import destination

    given = command.make_context("", [*words], resilient_parsing=True, ignore_unknown_options=True).params
    kinds = {"json_path": destination.RESULT, "sarif_path": destination.SARIF, "junit": destination.JUNIT}
    files = {}
    for name, kind in kinds.items():
        if isinstance(path := given.get(name), Path):
            with suppress(OSError):
                # On a wrong command line, any other name may be a source that was misplaced.
                if path.suffix in (".json", ".sarif") or destination.holds(path, kind):
                    destination.claim(path, kind)
                    files[name] = path
    return files
