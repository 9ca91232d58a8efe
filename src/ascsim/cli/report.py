"""`ascsim report`, and how the commands that read a profile choose its launches."""

import os
import re
import sys
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from fnmatch import fnmatchcase
from pathlib import Path
from typing import Any

import click

from ascsim.cli import options
from ascsim.diagnose import destination
from ascsim.diagnose.model import Result
from ascsim.diagnose.output import deliver, replace_file
from ascsim.profile import store
from ascsim.profile.reports import comparison_text, document, page, text, trace, words
from ascsim.profile.reports.comparison import compare
from ascsim.profile.reports.groups import Selection

_FORMATS = {".trace.json": "trace", ".trace": "trace", ".json": "json", ".html": "html", ".htm": "html"}
_MOST_CHOSEN = 64
_MOST_NAMED = 10


def _ranges(given: str) -> list[range]:
    found = [re.fullmatch(r"(\d{1,18})(?:-(\d{1,18}))?", part.strip()) for part in given.split(",")]
    ranges = [range(int(each[1]), int(each[2] or each[1]) + 1) for each in found if each]
    if len(ranges) < len(found) or not all(ranges):
        raise ValueError(f"expected numbers from 0, such as 3 or 0,10-19, not {given!r}")
    return ranges


def reading(command: options.Command) -> options.Command:
    """The options that say which profile to read, which of its launches, and where the report goes."""
    for option in (
        click.option("--launch", "launches", multiple=True, type=_ranges, metavar="N", help="Such as 0 or 2,10-19."),
        click.option(
            "--kernel", "kernels", multiple=True, metavar="NAME", help="Only this kernel. * matches any text."
        ),
        click.option("-o", "--output", type=Path, metavar="FILE", help="The default is standard output."),
        click.option("-i", "--input", "folder", required=True, type=Path, metavar="DIR", help="A profile's folder."),
    ):
        command = option(command)
    return command


def _is_named(kernel: str, pattern: str) -> bool:
    """A kernel also answers to its name without a namespace or template arguments."""
    bare = kernel.partition("<")[0]
    return any(fnmatchcase(name, pattern.replace("[", "[[]")) for name in (kernel, bare, bare.rpartition("::")[2]))


def _select(folder: Path, kernels: Sequence[str], launches: Sequence[list[range]]) -> Selection:
    whole = Selection.whole(store.load(folder))
    names = [kernel.name for kernel in whole.kernels]
    ranges = [each for given in launches for each in given]
    for pattern in kernels:
        if not any(_is_named(name, pattern) for name in names):
            known = ", ".join(map(words.one_line, names[:_MOST_NAMED])) + (", ..." if names[_MOST_NAMED:] else "")
            raise store.ProfileError(f"{folder} has no kernel {pattern!r}; it has {known or 'none'}")
    for each in ranges:
        if each.start >= len(whole.numbers):
            has = words.launches(len(whole.numbers))
            raise store.ProfileError(f"{folder} has no launch {each.start}; it has {has}, numbered from 0")
    wanted = {name for name in names if not kernels or any(_is_named(name, pattern) for pattern in kernels)}
    numbers = [
        number
        for number in whole.numbers
        if whole.launch(number).kernel in wanted and (not ranges or any(number in each for each in ranges))
    ]
    if whole.numbers and not numbers:
        raise store.ProfileError(f"no launch of {folder} fits both --kernel and --launch")
    return Selection(whole.profile, numbers)


@contextmanager
def _explaining() -> Iterator[None]:
    try:
        yield
    except store.ProfileError as error:
        sys.exit(deliver(Result(build_error=str(error))))


def write_report(given: Mapping[str, Any], render: Callable[[Selection, int], bytes]) -> None:
    """From the options of `reading`. `render` is told how many launches a text should show in full."""
    output = None if str(given["output"]) == "-" else given["output"]
    if output:
        folders = filter(None, (given["folder"], given.get("baseline")))
        profiles = [each / store.FILE_NAME if os.path.isdir(each) else each for each in folders]
        destination.check(output, destination.REPORT, profiles)
    with _explaining():
        selection = _select(given["folder"], given["kernels"], given["launches"])
        content = render(selection, _MOST_CHOSEN if given["kernels"] or given["launches"] else text.MOST_GROUPS)
    if output is None:
        # A reader may leave early, as `| head` does.
        with suppress(BrokenPipeError), open(sys.stdout.fileno(), "wb", closefd=False) as stream:
            stream.write(content)
        return
    try:
        replace_file(output, content)
    except OSError as error:
        sys.exit(deliver(Result(build_error=f"cannot write {output}: {error.strerror}")))


@click.command()
@reading
@click.option(
    "-f",
    "--format",
    "form",
    type=click.Choice(["text", "html", "json", "trace"], case_sensitive=False),
    help="trace is for Perfetto. The default follows the output's suffix, or is text.",
)
@click.option("--compare", "baseline", type=Path, metavar="OTHER_DIR", help="Compare with this baseline profile.")
def command(form: str | None, **given: Any) -> None:
    """Render a profile's predicted times as text, a page, JSON or a trace."""
    name = str(given["output"]).lower()
    form = form or next((each for suffix, each in _FORMATS.items() if name.endswith(suffix)), "text")
    if form == "trace" and given["baseline"]:
        raise click.UsageError("--compare works with text, html and json; a trace is of one profile")

    def render(selection: Selection, most_groups: int) -> bytes:
        baseline = given["baseline"] and _select(given["baseline"], given["kernels"], given["launches"])
        comparison = compare(baseline, selection) if baseline else None
        match form:
            case "html":
                return page.render(selection, comparison)
            case "json":
                return document.render(selection, comparison)
            case "trace":
                return trace.render(selection)
        if comparison:
            return comparison_text.render(comparison, selection).encode()
        return text.render_selection(selection, most_groups).encode()

    write_report(given, render)
