"""Specialisations and overloads that differ only by an address space, which is erased here."""

from collections import defaultdict
from collections.abc import Sequence

from ascsim.build.arrays import MEMORIES
from ascsim.build.functions import DeviceFunction, statement_start
from ascsim.source.errors import UnsupportedError
from ascsim.source.tokens import Tokens, is_name

_SPACES = ("__gm__", *MEMORIES)
_SAME_TYPES = {"int32_t": "int", "uint32_t": "unsigned", "int64_t": "long", "size_t": "uint64_t"}


def drop_specialisations(tokens: Tokens) -> None:
    """Drops `struct S<__gm__ T>` if its body is the template's, as in a trait that removes the qualifier.

    Raises UnsupportedError for any other, because the choice between the two would be lost.
    """
    for qualifier in tokens.find(*_SPACES):
        keyword, name, parameter = qualifier - 3, tokens[qualifier - 2], tokens[qualifier + 1]
        shape = (tokens[qualifier - 1], tokens[qualifier + 2], tokens[keyword - 2], tokens[keyword - 1])
        if tokens[keyword] not in ("struct", "class") or shape != ("<", ">", parameter, ">"):
            continue
        own = _definition(tokens, qualifier + 3)
        primaries = (each for each in tokens.find(name) if tokens[each - 1] == tokens[keyword])
        primary = next((each for each in primaries if tokens[each + 1] in ("{", ":")), None)
        if primary is None or _words(tokens, own, parameter) != _words(
            tokens, _definition(tokens, primary + 1), tokens[primary - 3]
        ):
            raise UnsupportedError(f"a specialisation of {name} for {tokens[qualifier]}", *tokens.place(qualifier))
        tokens.erase(range(statement_start(tokens, keyword), own.stop + 1))


def _definition(tokens: Tokens, start: int) -> range:
    return range(start, next((each for each in tokens.outermost(start) if tokens[each] == ";"), start))


def _words(tokens: Tokens, span: range, parameter: str) -> list[str]:
    return ["" if tokens[index] == parameter else tokens[index] for index in span]


def merge_overloads(tokens: Tokens, functions: Sequence[DeviceFunction]) -> list[DeviceFunction]:
    """Leaves one of such overloads, which is "unsupported" when it is called. Returns the functions that remain.

    Libraries have many that a kernel never calls.
    """
    alike: dict[tuple[str, ...], list[DeviceFunction]] = defaultdict(list)
    for function in functions:
        if tokens.find(*_SPACES, within=function.parameters):
            alike[_signature(tokens, function)].append(function)
    candidates = [group for group in alike.values() if len(group) > 1]
    scopes = _scopes(tokens, {function.head.start for group in candidates for function in group})
    dropped = set()
    for group in candidates:
        for scope in {scopes[function.head.start] for function in group}:
            first, *others = (function for function in group if scopes[function.head.start] == scope)
            if all(_spaces(tokens, other) == _spaces(tokens, first) for other in others):
                continue
            lacked = f'"overloads of {first.name} that differ only in an address space"'
            call = f"::ascsim::reachUnsupported({lacked});"
            tokens.replace(first.body.start - 1, f"{{ {call}")
            for other in others:
                tokens.erase(range(other.head.start, other.body.stop + 1))
            dropped |= set(others)
    return [function for function in functions if function not in dropped]


def _signature(tokens: Tokens, function: DeviceFunction) -> tuple[str, ...]:
    """Its words up to its body, without address spaces and the names of parameters."""
    names = {
        part.stop - 1
        for part in tokens.split(function.parameters)
        if len(part) > 1 and is_name(tokens[part.stop - 1]) and tokens[part.stop - 2] not in ("::", "const", "unsigned")
    }
    words = (tokens[index] for index in range(function.head.start, function.body.start) if index not in names)
    return tuple(_SAME_TYPES.get(word, word) for word in words if word not in _SPACES)


def _spaces(tokens: Tokens, function: DeviceFunction) -> list[list[str]]:
    return [[tokens[at] for at in tokens.find(*_SPACES, within=part)] for part in tokens.split(function.parameters)]


def _scopes(tokens: Tokens, places: set[int]) -> dict[int, tuple[str | int, ...]]:
    """What encloses each place: a namespace by its name, since it can be opened again, and the rest by its brace."""
    found = {}
    opened: list[str | int] = []
    for index in sorted({*places, *tokens.find("{", "}")}) if places else ():
        if index in places:
            found[index] = tuple(each for each in opened if each != '"C"')
        elif tokens[index] == "{":
            opened.append(tokens[index - 1] if tokens[index - 2] in ("namespace", "extern") else index)
        elif opened:
            opened.pop()
    return found
