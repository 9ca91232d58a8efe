"""What the toolkit's programs say: a compiler's kind of message, and a note for the `ascsim exec` that started them."""

import os
import re
import sys
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from ascsim.build.host_compilers import PROBE
from ascsim.build.unit import Unit
from ascsim.diagnose.handover import hand_over
from ascsim.diagnose.model import Location, Result, Status
from ascsim.diagnose.sources import Names, source_line
from ascsim.diagnose.suppress import suppress
from ascsim.diagnose.text import LONGEST_QUOTE, printable
from ascsim.run.sources import failed_build, refusals_of, refused
from ascsim.source.errors import BuildError


class _AbsoluteNames(Names):
    """A build's tools run in many folders, and an editor must find the file from any."""

    def location(self, file: str, line: int) -> Location:
        return Location(os.path.abspath(file), line)


def fail(program: str, error: BuildError) -> int:
    """Reports an error, and returns the exit status."""
    return _report(program, failed_build(error, _AbsoluteNames()))


def refuse(program: str, units: Sequence[Unit], more: Iterable[Mapping[str, Any]] = ()) -> int:
    """Reports what the device's compiler would refuse, and returns the exit status."""
    result = Result(findings=refusals_of(units, _AbsoluteNames()) + refused(more, _AbsoluteNames()))
    suppress(result)
    return _report(program, result)


def _report(program: str, result: Result) -> int:
    for finding in result.findings:
        _say(program, finding.location, finding.severity, f"{finding.message} [{finding.rule}]", finding.word)
        _say(program, None, "note", finding.help)
    for lacked in result.unsupported:
        _say(program, lacked.location, "error", f"unsupported: ascsim does not implement {lacked.name}", lacked.name)
    for error in result.compile_errors:
        _say(program, error.location, "error", error.message, error.word)
        for note in (*error.notes, error.help):
            _say(program, None, "note", note)
    if result.build_error and not result.compile_errors:
        _say(program, None, "error", result.build_error)
    if result != Result() and not PROBE.search(" ".join([os.getcwd(), *sys.argv])):
        hand_over(result)
    return {Status.OK: 0, Status.UNSUPPORTED: Status.UNSUPPORTED.exit_status}.get(result.status, 1)


def _say(program: str, location: Location | None, kind: str, message: str, word: str = "") -> None:
    line = source_line(location) if location else None
    if location is None or line is None:
        text = f"{location or program}: {kind}: {message}\n" if message else ""
    else:
        found = (word and re.search(rf"(?<!\w){re.escape(word)}(?!\w)", line)) or re.search(r"\S|$", line)
        column = found.start() if found else 0
        text = f"{location}:{column + 1}: {kind}: {message}\n{location.line:5} | {line.expandtabs(4)[:LONGEST_QUOTE]}\n"
        text += f"      | {' ' * len(line[:column].expandtabs(4))}^\n" if column < LONGEST_QUOTE else ""
    sys.stderr.write(printable(text))
