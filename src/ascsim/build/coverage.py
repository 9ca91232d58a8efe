"""Marks the user's branches, so that `ascsim test` can tell which a case has taken. See ascsim/core/coverage.h."""

from collections.abc import Iterable, Iterator
from pathlib import Path

from ascsim.build.installation import is_our_header
from ascsim.source.tokens import Tokens, is_name, quoted

SWITCH = "ASCSIM_COVERAGE"  # A macro, since macros reach every compile of an operator, the later ones too.


def mark_branches(tokens: Tokens, spans: Iterable[range]) -> None:
    for keyword in sorted({index for span in spans for index in tokens.find("if", "for", within=span)}):
        if tokens[keyword + 1] != "(" or is_our_header(tokens.place(keyword)[0]):
            continue
        closing = tokens.partner(keyword + 1)
        parts = list(_parts(tokens, tokens.inside(keyword + 1)))
        condition = parts[-1] if tokens[keyword] == "if" else parts[1] if len(parts) == 3 else range(0)
        if not _varies(tokens, condition):
            continue
        after = _after_statement(tokens, closing + 1)
        has_else = tokens[keyword] == "if" and tokens[after] == "else"
        file, line = tokens.place(keyword)
        lines = f"{line} {_first_line(tokens, closing + 1)} {_first_line(tokens, after + 1) if has_else else 0} "
        first, end = condition.start - 1, condition.stop
        tokens.replace(first, f"{tokens.current(first)}::ascsim::branch(static_cast<bool>(")
        tokens.replace(end, f'), "{lines}" {quoted(Path(file))}){tokens.current(end)}')


def _parts(tokens: Tokens, span: range) -> Iterator[range]:
    start = span.start
    for index in tokens.outermost(span.start, span.stop):
        if tokens[index] == ";":
            yield range(start, index)
            start = index + 1
    yield range(start, span.stop)


def _varies(tokens: Tokens, condition: range) -> bool:
    """False for a declaration, and for a constant such as a key's test, whose dead branch is not compiled."""
    outermost = tokens.outermost(condition.start, condition.stop)
    if any(tokens[index] in ("{", ",") or (tokens[index] == "=" and tokens[index - 1] != ">") for index in outermost):
        return False
    tests_key = any(
        tokens[index - 1].endswith("UL") and tokens[index - 2] == "(" for index in tokens.find("==", within=condition)
    )
    return not tests_key and any(is_name(tokens[each]) and tokens[each] not in ("true", "false") for each in condition)


def _after_statement(tokens: Tokens, start: int) -> int:
    """An `else` after a nested statement with no braces may be that statement's, so none is seen there."""
    if tokens[start] == "{":
        return tokens.partner(start) + 1
    if tokens[start] in ("if", "for", "while", "switch", "do"):
        return start
    return next((index for index in tokens.outermost(start) if tokens[index] == ";"), start) + 1


def _first_line(tokens: Tokens, start: int) -> int:
    """0 for an empty block."""
    inner = start + (tokens[start] == "{")
    return 0 if tokens[inner] in ("}", ";", "") else tokens.place(inner)[1]
