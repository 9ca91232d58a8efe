"""Lets scalar code load and store through a pointer to UB that was made from a number.

On a device such a pointer is an offset into UB. Here it stays that number, so that arithmetic on it gives what a device
gives, and becomes an address only where it is followed.
"""

from collections.abc import Iterable

from ascsim.build.functions import DeviceFunction, statement_start
from ascsim.source.tokens import Tokens, is_name

SSBUFFER = "__ssbuf__"
_UB = "__ubuf__"
_AFTER_STAR = ("const", "volatile", "__restrict", "__restrict__")
_BEFORE_VALUE = ("return", "else", "do")


def rewrite_offsets(tokens: Tokens, functions: Iterable[DeviceFunction]) -> None:
    """Wraps what is followed in `inUb`, which leaves a real address, and whatever is no pointer, as it is."""
    for function in functions:
        qualifiers = tokens.find(_UB, within=range(function.head.start, function.body.stop))
        declared = {index for qualifier in qualifiers if (index := _declared_pointer(tokens, qualifier))}
        names = {tokens[index] for index in declared}
        for index in tokens.find(*names, within=function.body):
            is_declared = index in declared or _declares_pointer(tokens, index)
            if not is_declared and tokens[index - 1] not in (".", "->", "::"):
                _follow(tokens, index, index + (tokens[index + 1] in ("++", "--")))
        for index in qualifiers:
            if index in function.body:
                _follow_cast(tokens, index)
        for index in tokens.find(SSBUFFER, within=function.body):
            _stop_at_cast(tokens, index)


def _declared_pointer(tokens: Tokens, qualifier: int) -> int | None:
    """The name in `__ubuf__ T* name`, or in `auto name =` before a cast to such a type."""
    opener = _type_opener(tokens, qualifier)
    equals = opener - 1 - (tokens[opener] == "<")
    if tokens[equals] == "=" and "auto" in (tokens[equals - 2], tokens[equals - 3]):
        return equals - 1
    ends = (each for each in tokens.outermost(qualifier) if tokens[each] in ("*", ";", "(", ")", "=", "{", "}"))
    name = next(ends, qualifier) + 1
    is_pointer = tokens[name - 1] == "*"
    while tokens[name] in _AFTER_STAR:
        name += 1
    return name if is_pointer and is_name(tokens[name]) and tokens[name + 1] in ("=", ",", ")", ";") else None


def _declares_pointer(tokens: Tokens, name: int) -> bool:
    """Whether this is `T* name` at the start of a statement, which hides the pointer of that name."""
    start = statement_start(tokens, name)
    words = [tokens[index] for index in range(start, name)]
    is_type = all(word not in _BEFORE_VALUE and (is_name(word) or word in ("::", "<", ">", ",", "*")) for word in words)
    return is_type and words[-1:] == ["*"] and is_name(words[0]) and tokens[start - 1] != "("


def _type_opener(tokens: Tokens, qualifier: int) -> int:
    opener = qualifier - 1
    while tokens[opener] in ("const", "volatile"):
        opener -= 1
    return opener


def _follow_cast(tokens: Tokens, qualifier: int) -> None:
    opener = _type_opener(tokens, qualifier)
    if tokens[opener - 1] == "reinterpret_cast":
        operand = next((each for each in tokens.outermost(opener) if tokens[each] in ("(", ";")), opener)
        if tokens[operand - 2] == "*":
            _follow(tokens, opener - 1, tokens.partner(operand))
    elif tokens[opener] == "(" and tokens[(closer := tokens.partner(opener)) - 1] == "*":
        if tokens[opener - 1] == "*":
            # Where the operand ends is the compiler's to know.
            tokens.replace(closer, ")(::ascsim::InUb)")
        elif tokens[opener - 1] == "(":
            _follow(tokens, opener, closer, is_whole=False)


def _stop_at_cast(tokens: Tokens, qualifier: int) -> None:
    """ascsim has no SSBuffer. Libraries name it in code that few kernels reach, so only reaching it is unsupported."""
    opener = _type_opener(tokens, qualifier)
    if tokens[opener - 1] == "reinterpret_cast":
        operand = next((each for each in tokens.outermost(opener) if tokens[each] in ("(", ";")), opener)
        if tokens[operand - 2] == "*":
            tokens.replace(opener - 1, "static_cast")
            tokens.replace(operand, "(::ascsim::InSsbuffer(")
            tokens.replace(tokens.partner(operand), f"){tokens.current(tokens.partner(operand))}")
    elif (
        tokens[opener] == "("
        and tokens[(closer := tokens.partner(opener)) - 1] == "*"
        and tokens[opener - 1] != "sizeof"
    ):
        tokens.replace(closer, ")(::ascsim::InSsbuffer)")


def _follow(tokens: Tokens, first: int, last: int, *, is_whole: bool = True) -> None:
    """Wraps a pointer, or the parenthesised sum that it starts, if memory is reached through it."""
    if tokens[first - 1] == "(" and (not is_whole or tokens[last + 1] in ("+", "-", ")")):
        first, last = first - 1, tokens.partner(first - 1)
        if tokens[first - 1] in (")", "]", ">"):
            return
    before, after = tokens[first - 1], tokens[last + 1]
    if before == "&" or (is_name(before) and before not in _BEFORE_VALUE):
        return
    if after in ("[", "->") or (before == "*" and after not in ("(", ".")):
        tokens.replace(first, f"::ascsim::inUb({tokens.current(first)}")
        tokens.replace(last, f"{tokens.current(last)})")
