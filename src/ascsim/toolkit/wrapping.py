"""The command line of a tool that starts the user's program: its options first, and then the program's words."""

import os
import shlex
from collections.abc import Collection, Sequence

from ascsim.source.errors import BuildError, UnsupportedError


def split_options(
    tool: str, arguments: Sequence[str], known: Collection[str], lacked: Collection[str] = ()
) -> tuple[list[tuple[str, str]], list[str]]:
    """Each option's name and value in turn, and the words after them. Raises BuildError."""
    words, options = list(arguments), []
    while words and words[0].startswith("-"):
        flag, equals, value = words.pop(0).partition("=")
        if flag == "--":
            break
        name = flag.removeprefix("--")
        if name in lacked:
            raise UnsupportedError(f"{tool} {flag}")
        if name not in known:
            raise BuildError(f"unknown option {flag}; --help lists the options")
        value = value if equals or not words else words.pop(0)
        if not value:
            raise BuildError(f"{flag} needs a value")
        options.append((name, value))
    return options, words


def check_choice(name: str, value: str, choices: Sequence[str]) -> None:
    if value not in choices:
        raise BuildError(f"--{name} is {' or '.join(choices)}, not {value!r}")


def check_number(name: str, value: str, lowest: int, highest: int) -> None:
    if not (value.isdecimal() and len(value) < 9 and lowest <= int(value) <= highest):
        raise BuildError(f"--{name} is a whole number from {lowest} to {highest}, not {value!r}")


def command_of(tool: str, application: str | None, rest: Sequence[str]) -> list[str]:
    """What to run, from the value of --application and the words after the options. Raises BuildError."""
    try:
        first = [application] if application and os.path.isfile(application) else shlex.split(application or "")
    except ValueError as error:
        raise BuildError(f"cannot read --application: {error}") from None
    command = [*first, *rest]
    if not command:
        raise BuildError(f"no program was given, as in `{tool} ./demo`")
    # A bare name is first looked for in the current folder.
    if os.sep not in command[0] and os.path.isfile(command[0]) and os.access(command[0], os.X_OK):
        command[0] = f"./{command[0]}"
    return command
