"""`ascsim completion`, and the answers that the shell then asks for."""

import os
from collections.abc import Callable, Iterable
from typing import Any

import click
from click.shell_completion import CompletionItem, get_completion_class, shell_complete

from ascsim.cli import COMMANDS, COMPLETING, command_named
from ascsim.spec.chips import all_chips
from ascsim.spec.rules import all_rules

_SHELLS = ("bash", "zsh", "fish")
_WORDS: dict[str, Callable[[], Iterable[str]]] = {
    "chip": lambda: (chip.name for chip in all_chips()),
    "compiler": lambda: ("clang", "gcc"),
    "ignore": all_rules,
    "topic": all_rules,
}


@click.command()
@click.argument("shell", type=click.Choice(_SHELLS), required=False)
def command(shell: str | None) -> None:
    """Print the code that completes commands, options, chips and rules: eval "$(ascsim completion bash)"."""
    completer = get_completion_class(shell or os.path.basename(os.environ.get("SHELL", "")))
    if completer is None:
        raise click.UsageError(f"name the shell: {', '.join(_SHELLS)}")
    click.echo(completer(click.Group(), {}, "ascsim", COMPLETING).source())


class _Offering(click.types.StringParamType):
    """Stands in for a parameter's own type, which only parses."""

    def shell_complete(self, ctx: click.Context, param: click.Parameter, incomplete: str) -> list[CompletionItem]:
        if words := _WORDS.get(param.name or ""):
            return [CompletionItem(each) for each in words() if each.lower().startswith(incomplete.lower())]
        return [CompletionItem(incomplete, type="dir" if param.metavar == "DIR" else "file")]


def answer(instruction: str) -> int:
    commands = {name: command_named(name) for name in COMMANDS}
    for parameter in (each for command in commands.values() for each in command.params):
        takes_path = any(word in (parameter.metavar or "") for word in ("FILE", "DIR", "SOURCE", "PATH", "OUT", "REPO"))
        if parameter.name in _WORDS or takes_path:
            parameter.type = _Offering()
    settings: dict[str, Any] = {"obj": []}
    return shell_complete(click.Group("ascsim", commands), settings, "ascsim", COMPLETING, instruction)
