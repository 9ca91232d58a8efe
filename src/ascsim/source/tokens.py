"""Preprocessed C++ as tokens that can be replaced without moving a line.

Text is held verbatim, so any encoding passes through unchanged.
"""

import os
import re
from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Iterator
from functools import cache, cached_property
from pathlib import Path
from typing import NamedTuple

from ascsim.source.errors import Complaint, SourceError
from ascsim.source.text import bytes_of, verbatim

_MARKER = re.compile(r'^# (\d+) "((?:[^"\\\n]|\\.)*)"([ \d]*)$', re.MULTILINE)
_OWN_MARKER = re.compile(r'\n# \d+ "((?:[^"\\\n]|\\.)*+)"(?: [12])?(?=\n)')
# Angle brackets stay single, because only their context tells a shift from a template or a launch.
_TOKEN = re.compile(
    r"""^[ \t]*\#[^\n]*
      | (?:u8|[uUL])?R"([^(\s]{0,16})\((?s:.*?)(?:\)\1"|\Z)
      | (?:u8|[uUL])?(?:"(?:[^"\\\n]|\\.)*+"?|'(?:[^'\\\n]|\\.)*+'?)
      | \.?\d(?:[eEpP][+-]|'?[\w.])*
      | [\w$\\\x80-\xff]+
      | ::|->|\.\.\.|&&|\|\||\+\+|--|[-+*/%^&|!=<]=
      | \S""",
    re.MULTILINE | re.VERBOSE | re.ASCII,
)
_LOOP_HINT = re.compile(r"\s*#\s*pragma\s+(?:no)?unroll\b")
_OPENERS = {")": "(", "]": "[", "}": "{"}
# Real sources take a few steps for each token. One that is scanned over and over, as after a flood of qualifiers with
# no declaration, is refused before it takes hours.
_FREE_STEPS, _STEPS_PER_TOKEN = 2_000_000, 50
_SHORT_SPAN = 32
DEEPEST_NESTING = 1024


def quoted(path: Path) -> str:
    """A path as a string literal in preprocessed text."""
    text = verbatim(os.fsencode(path))
    return '"' + text.replace("\\", "\\\\").replace('"', '\\"').replace("\n", "\\n") + '"'


@cache
def unquoted(literal: str) -> str:
    """The path in a line marker. Compilers escape a byte in octal, or by a letter."""

    def byte(escape: re.Match[str]) -> str:
        return chr(int(escape[1], 8) % 256) if escape[1] else {"n": "\n", "t": "\t"}.get(escape[2], escape[2])

    return os.path.normpath(os.fsdecode(bytes_of(re.sub(r"\\(?:([0-7]{1,3})|(.))", byte, literal))))


def files_entered(text: str) -> set[str]:
    """The files that preprocessing read."""
    return {unquoted(literal) for literal in {marker[2] for marker in _MARKER.finditer(text)}}


def own_files_entered(text: str) -> set[str]:
    """Those of them that the compiler does not take as the system's."""
    return {unquoted(literal) for literal in set(_OWN_MARKER.findall(text))}


def is_name(token: str) -> bool:
    """Whether a token is an identifier or a keyword."""
    return bool(token) and (token[0].isalpha() or token[0] in "_$\\" or token[0] > "\x7f") and token[-1] not in "\"'"


class Line(NamedTuple):
    file: str
    marker: str  # The line marker that would put it in its place.
    text: str
    start: int


class Lines:
    """Where each part of preprocessed text came from."""

    def __init__(self, text: str) -> None:
        self._text = text
        self._markers = list(_MARKER.finditer(text))
        self._marker_ends = [marker.end() for marker in self._markers]

    def stretches(self) -> Iterator[tuple[str, int, int]]:
        """The file, the start and the end of each stretch of text outside system headers."""
        ends = [marker.start() for marker in self._markers[1:]] + [len(self._text)]
        for marker, end in zip(self._markers, ends, strict=False):
            if "3" not in marker[3]:
                yield unquoted(marker[2]), marker.end(), end

    def markers(self) -> list[str]:
        return [marker[0] for marker in self._markers]

    def filled(self) -> Iterator[Line]:
        """The lines that are not blank, in system headers too."""
        ends = [marker.start() for marker in self._markers[1:]] + [len(self._text)]
        for marker, end in zip(self._markers, ends, strict=False):
            start, flag, file = marker.end() + 1, " 3" * ("3" in marker[3]), unquoted(marker[2])
            for number, line in enumerate(self._text[start:end].split("\n"), int(marker[1])):
                if line.strip():
                    yield Line(file, f'# {number} "{marker[2]}"{flag}', line, start)
                start += len(line) + 1

    @cached_property
    def _newlines(self) -> list[int]:
        return [match.start() for match in re.finditer("\n", self._text)]

    def place(self, offset: int) -> tuple[str, int]:
        marker = self._markers[bisect_right(self._marker_ends, offset) - 1]
        line = bisect_left(self._newlines, offset) - bisect_right(self._newlines, marker.end())
        return unquoted(marker[2]), int(marker[1]) + line


class Tokens:
    """The tokens of a unit, outside system headers. An index beyond either end reads as an empty token."""

    def __init__(self, text: str) -> None:
        self._text = text
        self._tokens: list[str] = []
        self._starts: list[int] = []
        self._edits: dict[int, tuple[int, str]] = {}  # The end and the new text, by the start.
        self._lines = Lines(text)
        for _, start, end in self._lines.stretches():
            self._read(start, end)
        self._partners = self._pair_brackets()
        self._places: dict[str, list[int]] = defaultdict(list)
        for index, token in enumerate(self._tokens):
            self._places[token].append(index)
        self._steps_left = _FREE_STEPS + _STEPS_PER_TOKEN * len(self)

    def _read(self, start: int, end: int) -> None:
        for match in _TOKEN.finditer(self._text, start, end):
            token = match[0]
            if token[0] not in "# \t":
                self._tokens.append(token)
                self._starts.append(match.start())
            elif _LOOP_HINT.match(token):
                self._edits[match.start()] = (match.end(), "")

    def _pair_brackets(self) -> dict[int, int]:
        partners = {}
        opened: list[int] = []
        for index, token in enumerate(self._tokens):
            if token in ("(", "[", "{"):
                opened.append(index)
                if len(opened) > DEEPEST_NESTING:
                    raise SourceError(Complaint(f"brackets nest more than {DEEPEST_NESTING} deep", *self.place(index)))
            elif token in _OPENERS and opened and self._tokens[opened[-1]] == _OPENERS[token]:
                partners[index] = opened.pop()
                partners[partners[index]] = index
        return partners

    def __len__(self) -> int:
        return len(self._tokens)

    def __getitem__(self, index: int) -> str:
        return self._tokens[index] if 0 <= index < len(self._tokens) else ""

    def find(self, *wanted: str, within: range | None = None) -> list[int]:
        """The indices of these tokens."""
        span = range(len(self)) if within is None else within
        if len(span) < _SHORT_SPAN:
            return [index for index in span if self[index] in wanted]
        lists = filter(None, map(self._places.get, set(wanted)))
        return sorted(
            at for places in lists for at in places[bisect_left(places, span.start) : bisect_left(places, span.stop)]
        )

    def partner(self, index: int) -> int:
        """The bracket that matches this one. Any other token, and a bracket with no match, is its own partner."""
        self._steps_left -= 1
        if self._steps_left < 0:
            place = self.place(min(max(index, 0), len(self) - 1))
            raise SourceError(Complaint("the code here is too long or too tangled to be read as Ascend C", *place))
        return self._partners.get(index, index)

    def outermost(self, start: int, stop: int | None = None) -> Iterator[int]:
        """The indices from `start` on, skipping what follows an opening bracket up to and with its partner."""
        index = start
        while index < (len(self) if stop is None else stop):
            yield index
            index = max(index, self.partner(index)) + 1

    def split(self, span: range) -> list[range]:
        """The parts of a list of declarations, between commas outside all brackets."""
        parts = []
        start, angles = span.start, 0
        for index in self.outermost(span.start, span.stop):
            angles = max(0, angles + (self[index] == "<") - (self[index] == ">"))
            if self[index] == "," and angles == 0:
                parts.append(range(start, index))
                start = index + 1
        return [*parts, range(start, span.stop)] if span else []

    def inside(self, opener: int) -> range:
        """The indices between a bracket and its partner."""
        return range(opener + 1, self.partner(opener))

    def current(self, index: int) -> str:
        """A token as edited so far."""
        edit = self._edits.get(self._starts[index])
        return self._tokens[index] if edit is None else edit[1]

    def spelling(self, span: range) -> str:
        """Tokens as edited so far, on one line."""
        parts = []
        for index in span:
            touches = self._starts[index - 1] + len(self._tokens[index - 1]) == self._starts[index]
            parts.append(self.current(index) if touches or index == span.start else f" {self.current(index)}")
        return "".join(parts).strip()

    def replace(self, index: int, text: str) -> None:
        start = self._starts[index]
        self._edits[start] = (start + len(self._tokens[index]), text)

    def erase(self, span: range) -> None:
        """Blanks tokens, which keeps the columns of the rest."""
        for index in span:
            self.replace(index, " " * len(self._tokens[index]))

    def place(self, index: int) -> tuple[str, int]:
        """The file and line that a token came from."""
        return self._lines.place(self._starts[index])

    def index_at(self, offset: int) -> int:
        """The first token that starts at or after this place in the text."""
        return bisect_left(self._starts, offset)

    def text(self) -> str:
        """The whole unit, as edited."""
        parts = []
        position = 0
        for start, (end, text) in sorted(self._edits.items()):
            parts += [self._text[position:start], text]
            position = end
        return "".join([*parts, self._text[position:]])
