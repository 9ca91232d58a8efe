"""`--lang`, which every command takes."""

import io
import os
import sys

import click

from ascsim.language import LANGUAGES, VARIABLE, chosen


def _choose(_context: click.Context, _option: click.Parameter, language: str | None) -> None:
    # As a variable, it reaches the compilers and programs that the command starts.
    if language:
        os.environ[VARIABLE] = language
    if chosen() != "en" and isinstance(sys.stdout, io.TextIOWrapper) and sys.stdout.errors == "strict":
        sys.stdout.reconfigure(errors="backslashreplace")


_OPTION = click.Option(
    ["--lang"],
    type=click.Choice(LANGUAGES, case_sensitive=False),
    envvar=VARIABLE,
    is_eager=True,
    expose_value=False,
    callback=_choose,
    help=f"The language of findings and reports. Also {VARIABLE}. The default follows the locale.",
)


def with_language(command: click.Command) -> click.Command:
    if _OPTION not in command.params:
        command.params.append(_OPTION)
    return command


def after_command(arguments: list[str]) -> list[str]:
    """`ascsim --lang zh run` means `ascsim run --lang zh`."""
    length = 2 if arguments[0] == "--lang" else int(arguments[0].startswith("--lang="))
    if not length or len(arguments) <= length:
        return arguments
    return [arguments[length], *arguments[:length], *arguments[length + 1 :]]
