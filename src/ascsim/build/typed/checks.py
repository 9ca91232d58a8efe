"""Puts the calls of ascsim/core/checked.h and work.h into a unit's text, with every line where it was."""

import re
from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from ascsim.build.typed.arithmetic import Counted
    from ascsim.build.typed.sites import Site

_GAP = r'(?:\s|/\*\w+\*/|^# \d+ ".*$)*'
_OPERATOR = re.compile(rf"{_GAP}([*+]=?|\[){_GAP}", re.MULTILINE)
_BEFORE_STATEMENT = re.compile(r'(?:\s|^# \d+ ".*\n|using namespace [\w:]+;)*+(?=[^#}])', re.MULTILINE)
_FUNCTIONS = {"*": "product", "+": "sum"}
_CLOSES, _COUNTS, _REPLACES, _OPENS = range(4)

# An offset, what orders the edits that share it, the number of characters that go, and the text that comes.
_Edit = tuple[int, int, tuple[int, int], int, str]


def with_checks(text: str, sites: Iterable["Site"], blocks: Iterable["Counted"]) -> str:
    edits = [edit for site in sites for edit in _edits(text, site)]
    edits += (_counting(text, number, block) for number, block in enumerate(blocks))
    parts, position = [], 0
    for offset, _, _, length, inserted in sorted(edits):
        parts += [text[position:offset], inserted]
        position = offset + length
    return "".join([*parts, text[position:]])


def _counting(text: str, number: int, block: "Counted") -> _Edit:
    start, operations, instructions, is_loop = block
    call = f"::ascsim::work<{number}, {operations}, {instructions}, {is_loop:d}>()"
    if text[start] == "{":
        # On the line of the first statement, where a debugger stops.
        first = _BEFORE_STATEMENT.match(text, start + 1)
        return first.end() if first else start + 1, _COUNTS, (0, 0), 0, f" {call};"
    return start, _COUNTS, (0, 0), 0, f" if ({call}) {{}} else "


def _edits(text: str, site: "Site") -> Iterator[_Edit]:
    operator, (start, left_end), (right_start, end), argument, is_right_first = site
    if operator == "()":
        yield from _around(start, end, f"::ascsim::fitted<{argument}>(", ")", 1)
        return
    # What a fold expression unfolds to has no text of its own.
    between = _OPERATOR.fullmatch(text, left_end, right_start) if left_end <= right_start else None
    left = text[start:left_end]
    if between is None or between[1] != operator.removesuffix("]") or (argument and "\n" in left):
        return
    if operator == "[]":
        # Without the cast, g++ takes the element's type to depend on any template around it.
        opening = f"static_cast<long>(::ascsim::inside<decltype(({left})), ::ascsim::ArrayUse::{argument}>(("
        yield from _around(right_start, end, opening, ")))", 0)
    elif argument:
        function = f"::ascsim::{_FUNCTIONS[operator[0]]}"
        opening, closing = (f"{function}With(", f")({left}))") if is_right_first else (f"{function}({left},", "))")
        yield between.start(1), _REPLACES, (0, 0), 2, f"= ::ascsim::fitted<{argument}>({opening}"
        yield from _around(start, end, "", closing, 2)
    else:
        yield between.start(1), _REPLACES, (0, 0), 1, ","
        yield from _around(start, end, f"::ascsim::{_FUNCTIONS[operator]}(", ")", 2)


def _around(start: int, end: int, opening: str, closing: str, depth: int) -> Iterator[_Edit]:
    """`depth` nests those of one span. The space keeps `case 1:` apart from the `::` that follows."""
    yield start, _OPENS, (-end, depth), 0, opening and f" {opening}"
    yield end, _CLOSES, (-start, -depth), 0, closing
