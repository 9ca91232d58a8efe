"""The page of every command's options, from the commands themselves."""

import inspect

import click

from ascsim.cli import COMMANDS, command_named

HEAD = """# Every command and option

`ascsim COMMAND --help` prints the same. [Commands](commands.md) says more about the options that several share.
Every command also takes `--lang en` or `--lang zh`, for the language of its findings and reports.
"""


def _cell(text: str) -> str:
    return text.replace("|", "\\|")


def _section(name: str) -> str:
    command = command_named(name)
    context = click.Context(command)
    usage = " ".join(["ascsim", name, *command.collect_usage_pieces(context)])
    records = (each.get_help_record(context) for each in command.params if isinstance(each, click.Option))
    rows = [f"| `{_cell(spelling)}` | {_cell(about)} |" for spelling, about in filter(None, records)]
    table = ["", "| Option | Meaning |", "|---|---|", *rows] if rows else []
    return "\n".join([f"## {name}", "", f"`{usage}`", "", inspect.cleandoc(command.help or ""), *table, ""])


def page() -> str:
    return "\n".join([HEAD, *map(_section, COMMANDS)])
