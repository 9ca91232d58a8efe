"""The lines of a launch that copy to or from global memory."""

from collections.abc import Iterator
from typing import NamedTuple

from ascsim.language import later, translated
from ascsim.profile.model import Launch, Line, Pipe

_DIRECTIONS: dict[Pipe, str] = {"mte2": later("in"), "mte3": later("out"), "fixpipe": later("out")}


class Copies(NamedTuple):
    """A line's copies on one core."""

    line: Line
    direction: str
    number: float
    time_us: float

    @property
    def size(self) -> float:
        return self.line.bytes / self.number


def copies(launch: Launch) -> Iterator[Copies]:
    """The longest first."""
    for line in launch.lines:
        pipes = [pipe for pipe in _DIRECTIONS if line.pipes.get(pipe)]
        if line.bytes and line.copies and pipes:
            direction = ", ".join(dict.fromkeys(translated(_DIRECTIONS[pipe]) for pipe in pipes))
            yield Copies(line, direction, line.copies, sum(line.pipes[pipe] for pipe in pipes))
