"""Tells the device of each __BLOCK_LOCAL__ variable, so that it can give every core its own."""

from ascsim.build.functions import ANNOTATIONS, statement_start
from ascsim.source.errors import UnsupportedError
from ascsim.source.tokens import Tokens, is_name

QUALIFIER = "__BLOCK_LOCAL__"


def rewrite_block_locals(tokens: Tokens) -> None:
    """`__BLOCK_LOCAL__ int x;` becomes `int x; static BlockLocal unique(x);`."""
    for index in tokens.find(QUALIFIER):
        start = statement_start(tokens, index)
        stop = next((each for each in tokens.outermost(start) if tokens[each] in (";", ")", "}")), len(tokens))
        declaration = range(start, stop)
        names = [_declared_name(tokens, part) for part in tokens.split(declaration)]
        if tokens[stop] != ";" or tokens[start] == "template" or not all(names) or _is_member(tokens, start):
            raise UnsupportedError(f"{QUALIFIER} on anything but a plain variable", *tokens.place(index))
        tokens.replace(index, "/*BLOCK_LOCAL*/")
        if not tokens.find("extern", "constexpr", within=declaration):
            added = "".join(f" static ::ascsim::BlockLocal ascsim_local_{index}_{name}({name});" for name in names)
            tokens.replace(stop, f";{added}")


def _declared_name(tokens: Tokens, declarator: range) -> str:
    name = ""
    for index in tokens.outermost(declarator.start, declarator.stop):
        if tokens[index] == "(" and tokens[index - 1] not in ANNOTATIONS:
            return ""
        if tokens[index] in ("=", "{") or (tokens[index] == "[" and tokens[index + 1] != "["):
            break
        if is_name(tokens[index]) and tokens[index] not in ANNOTATIONS:
            name = tokens[index]
    return name


def _is_member(tokens: Tokens, index: int) -> bool:
    while index > 0 and tokens[index - 1] != "{":
        index = min(index - 1, tokens.partner(index - 1))
    if index == 0:
        return False
    opening = index - 1
    while opening > 0 and tokens[opening - 1] not in (";", "{", "}", ")"):
        opening -= 1
    return bool(tokens.find("struct", "class", "union", within=range(opening, index)))
