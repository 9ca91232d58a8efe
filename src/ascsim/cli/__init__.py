"""The `ascsim` command."""

import signal
import sys
from itertools import pairwise
from pathlib import Path
from typing import Annotated

import typer

from ascsim.cli import build, doctor, run
from ascsim.diagnose.model import Result
from ascsim.diagnose.output import deliver

app = typer.Typer(
    help="Build, run and check Ascend C kernels on the CPU.",
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
    context_settings={"help_option_names": ["-h", "--help"]},
)
app.command("run")(run.command)
app.command("build")(build.command)
app.command("doctor")(doctor.command)


def main() -> None:
    """Runs the command line. What follows `--` reaches a command as its context's object."""
    arguments = sys.argv[1:]
    cut = arguments.index("--") if "--" in arguments and arguments[0] == "run" else len(arguments)
    own = [_respell(argument) for argument in arguments[:cut]]
    try:
        sys.exit(app(own or ["--help"], prog_name="ascsim", obj=arguments[cut + 1 :], standalone_mode=False))
    except typer.TyperException as error:
        reason = getattr(error, "format_message", error.__str__)()
        result = Result(build_error=f"{reason}\nsee `ascsim --help` or `ascsim COMMAND --help`")
        sys.exit(deliver(result, json_path=_json_path(own)))
    except (typer.Abort, KeyboardInterrupt):
        sys.exit(128 + signal.SIGINT)


def _json_path(arguments: list[str]) -> Path | None:
    """Where the result of a command line that cannot be parsed still goes."""
    words = [word for each in arguments for word in (each.split("=", 1) if each.startswith("--json=") else [each])]
    path = next((Path(value) for option, value in pairwise(words) if option == "--json"), None)
    return path if path and path.suffix == ".json" else None


def _show_version(wanted: bool) -> None:
    if wanted:
        from ascsim.diagnose.sarif import version

        typer.echo(f"ascsim {version()}")
        raise typer.Exit


@app.callback()
def _options(
    _: Annotated[bool, typer.Option("--version", callback=_show_version, help="Show the version.")] = False,
) -> None:
    pass


def _respell(argument: str) -> str:
    """Compilers' spellings that the parser cannot take as they are."""
    if argument.startswith("-std="):
        return f"-{argument}"
    return {"--cce-auto-sync": "--cce-auto-sync=on", "-O": "-O1", "-shared": "--shared"}.get(argument, argument)
