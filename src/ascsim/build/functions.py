"""Finds the functions that run on the device, by their qualifiers."""

from collections.abc import Iterator
from dataclasses import dataclass

from ascsim.source.tokens import Tokens, is_name

VECTOR_QUALIFIERS = ("__simd_vf__", "__simd_callee__", "__simt_vf__", "__simt_callee__")
DEVICE_QUALIFIERS = ("__global__", "__aicore__", "__vector__", "__cube__", "__mix__", *VECTOR_QUALIFIERS)
WITH_ARGUMENTS = ("__mix__", "__schedmode__", "__launch_bounds__")
# Words whose parentheses are not a list of parameters.
ANNOTATIONS = ("__attribute__", *WITH_ARGUMENTS, "alignas", "decltype", "noexcept", "__declspec")


@dataclass(frozen=True)
class DeviceFunction:
    """A definition, as indices of tokens. `head` runs from its first specifier to its parameters."""

    name: str
    head: range
    parameters: range
    body: range  # Without its braces.


def device_functions(tokens: Tokens) -> list[DeviceFunction]:
    """Every definition with a device qualifier, in order."""
    found: dict[int, DeviceFunction] = {}
    for index in range(len(tokens)):
        is_qualifier = tokens[index] in DEVICE_QUALIFIERS or bracketed_qualifier(tokens, index)
        if is_qualifier and (function := _definition(tokens, index)):
            found.setdefault(function.body.start, function)
    return list(found.values())


def device_declarations(tokens: Tokens) -> Iterator[tuple[int, range]]:
    """The qualifier and the head of each declaration or definition of a named device function, other than a kernel."""
    for index in (*tokens.find("__aicore__"), *(at for at in tokens.find("[") if bracketed_qualifier(tokens, at))):
        ends = (each for each in tokens.outermost(index) if tokens[each] in ("(", ";", "{"))
        end = next((each for each in ends if tokens[each - 1] not in ANNOTATIONS), index)
        head = range(statement_start(tokens, index), end)
        is_lambda = tokens[index - 1] == ")" and tokens[tokens.partner(index - 1) - 1] not in ANNOTATIONS
        is_guide = tokens[tokens.partner(end) + 1] == "->" and not tokens.find("auto", within=head)
        is_named = end - 1 > tokens.partner(index) and tokens[end + 1] not in ("*", "&") and not (is_lambda or is_guide)
        if tokens[end] == "(" and is_named and not tokens.find("__global__", "typedef", "using", within=head):
            yield index, head


def bracketed_qualifier(tokens: Tokens, index: int) -> range | None:
    """The tokens of `[aicore]` or `[host, aicore]`, if one starts here."""
    if tokens[index] != "[" or tokens[index + 1] not in ("aicore", "host"):
        return None
    close = tokens.partner(index)
    words = {tokens[each] for each in tokens.inside(index)}
    # No subscript is followed by a name.
    opens_declaration = is_name(tokens[close + 1]) or tokens[close + 1] in ("~", "::")
    return range(index, close + 1) if words <= {"aicore", "host", ","} and opens_declaration else None


def statement_start(tokens: Tokens, index: int) -> int:
    """The first token of the declaration or statement that holds this one, or of its innermost bracket's contents."""
    while index > 0 and tokens[index - 1] not in (";", "{", "}", "(", "[", ":"):
        index = min(index - 1, tokens.partner(index - 1))
    return index


def _definition(tokens: Tokens, qualifier: int) -> DeviceFunction | None:
    parameters = None
    initialisers = False
    for index in tokens.outermost(qualifier):
        token = tokens[index]
        if token in (";", ")", "}"):
            return None
        if token == "(" and parameters is None and tokens[index - 1] not in ANNOTATIONS:
            parameters = index
        elif token == ":" and parameters is not None:
            initialisers = True
        elif token == "{" and parameters is not None and (not initialisers or tokens[index - 1] in (")", "}", "...")):
            if tokens.partner(index) == index:
                return None
            head = range(statement_start(tokens, qualifier), parameters)
            name = tokens[before_template_arguments(tokens, parameters - 1)]
            return DeviceFunction(name, head, tokens.inside(parameters), tokens.inside(index))
    return None


def before_template_arguments(tokens: Tokens, index: int) -> int:
    """If this token closes template arguments, the token before they open; otherwise itself."""
    depth, position = 0, index
    while position >= 0 and tokens[position] not in (";", "{"):
        depth += (tokens[position] == ">") - (tokens[position] == "<")
        if depth <= 0:
            return index if position == index else position - 1
        position = min(position, tokens.partner(position)) - 1
    return index
