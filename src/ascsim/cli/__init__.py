"""The `ascsim` command."""

import sys

import typer

from ascsim.cli import build, doctor, run

app = typer.Typer(
    help="Build, run and check Ascend C kernels on the CPU.",
    add_completion=False,
    no_args_is_help=True,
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
    app(own, prog_name="ascsim", obj=arguments[cut + 1 :])


def _respell(argument: str) -> str:
    """Compilers' spellings that the parser cannot take as they are."""
    if argument.startswith("-std="):
        return f"-{argument}"
    return {"--cce-auto-sync": "--cce-auto-sync=on", "-O": "-O1", "-shared": "--shared"}.get(argument, argument)
