"""The `asc-*` commands that a popular tutorial teaches. Each is one of ascsim's, under another name."""

import importlib
import re
import sys
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import click

from ascsim.cli import _respell
from ascsim.cli.invocation import invoke
from ascsim.cli.language import with_language


def _show_version(context: click.Context, _: click.Parameter, wanted: bool) -> None:
    if wanted:
        from ascsim.diagnose.sarif import version

        click.echo(f"{context.info_name} (ascsim {version()}): an alias of the simulator ascsim. Times are predicted.")
        context.exit()


def _accepted(flag: str, reason: str) -> click.Option:
    return click.Option([flag], is_flag=True, expose_value=False, help=f"Changes nothing: {reason}.")


def _interval(given: str) -> str:
    if not re.fullmatch(r"(\d+\.?\d*|\.\d+) ?(ns|us|µs|ms|s)?", given, re.IGNORECASE):
        raise ValueError(f"expected a time such as 10ms, not {given!r}")
    return given


def _command(name: str) -> click.Command:
    command: click.Command = importlib.import_module(f"ascsim.cli.{name}").command
    return command


def _run(
    name: str,
    command: click.Command,
    extra: Sequence[click.Parameter] = (),
    prepare: Callable[[click.Context], None] = lambda _: None,
) -> None:
    """Runs a command under another name, with more options. `prepare` takes those out of the parsed ones."""

    def call(**_: Any) -> Any:
        context = click.get_current_context()
        prepare(context)
        assert command.callback
        return command.callback(**context.params)

    version = click.Option(
        ["--version"], is_flag=True, is_eager=True, expose_value=False, callback=_show_version, help="Show the version."
    )
    alias = click.Command(
        name,
        {"help_option_names": ["-h", "--help"], "max_content_width": 100},
        call,
        [*command.params, *extra, version],
        help=command.help,
    )
    arguments = sys.argv[1:] or ["--help"]
    cut = arguments.index("--") if "--" in arguments and name == "asc-prof" else len(arguments)
    invoke(with_language(alias), name, [_respell(argument) for argument in arguments[:cut]], arguments[cut + 1 :])


def _prepare_prof(context: click.Context) -> None:
    from ascsim.run.sources import is_program

    given = context.params
    if given.pop("sample_interval"):
        click.echo("asc-prof: --sample-interval has no effect, because every instruction is recorded", err=True)
    if any(events.lower() != "all" for events in given.pop("events")):
        click.echo("asc-prof: --events has no effect, because every kind of event is recorded", err=True)
    # As for other profilers, the words after a built program are its own.
    if is_program(Path(given["sources"][0])):
        given["sources"], words = given["sources"][:1], given["sources"][1:]
        context.obj = [*words, *context.obj]
    given["sources"] = tuple(map(Path, given["sources"]))


def prof() -> None:
    extra = [
        click.Option(["--sample-interval"], type=_interval, metavar="TIME", help="No effect: nothing is sampled."),
        click.Option(["--events"], multiple=True, metavar="LIST", help="No effect: all are recorded."),
        _accepted("--annotate", "regions are always recorded"),
    ]
    command = _command("prof")
    # A program's arguments are not paths, and must reach it as they were typed.
    next(each for each in command.params if each.name == "sources").type = click.STRING
    _run("asc-prof", command, extra, _prepare_prof)


def build() -> None:
    extra = [
        _accepted("--profiling", "every build can be profiled"),
        _accepted("--annotate", "regions are always kept"),
    ]
    _run("asc-build", _command("build"), extra)


def report() -> None:
    _run("asc-report", _command("report"), [_accepted("--annotate", "regions are always shown")])


def _analyse(name: str, module: str) -> None:
    from ascsim.cli.report import reading, write_report

    analysis = importlib.import_module(f"ascsim.profile.reports.{module}")

    @click.command(help=analysis.__doc__)
    @reading
    def command(**given: Any) -> None:
        write_report(given, lambda selection, most_groups: analysis.render(selection, most_groups).encode())

    _run(name, command)


def tile_analyzer() -> None:
    _analyse("asc-tile-analyzer", "tiles")


def dma_profiler() -> None:
    _analyse("asc-dma-profiler", "dma")
