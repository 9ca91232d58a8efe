"""Rewrites an array that is declared in an on-chip memory into an allocation there."""

from ascsim.build.functions import DeviceFunction, statement_start
from ascsim.source.errors import UnsupportedError
from ascsim.source.tokens import Tokens, is_name

MEMORIES = {
    "__ubuf__": "UB",
    "__cbuf__": "L1",
    "__ca__": "L0A",
    "__cb__": "L0B",
    "__cc__": "L0C",
    "__fbuf__": "Fixpipe",
    "__biasbuf__": "Bias",
}


def rewrite_arrays(tokens: Tokens, functions: list[DeviceFunction]) -> None:
    """`__ubuf__ float x[N];` becomes a reference to an array, which keeps its sizeof and its decay."""
    for index in tokens.find(*MEMORIES):
        start = statement_start(tokens, index)
        stop = next((each for each in tokens.outermost(start) if tokens[each] in (";", ")", "}", "]")), len(tokens))
        if tokens[start - 1] == "(" or tokens[stop] != ";" or tokens[start] in ("typedef", "using", "return"):
            continue
        parts = tokens.split(range(start, stop))
        names = [_array_name(tokens, part) for part in parts]
        if names[0] is None or names[0] < index:
            continue
        is_local = any(index in function.body for function in functions)
        if tokens[index] == "__ubuf__" and len(parts) == 1 and tokens.find("extern", within=range(start, index)):
            _rewrite_dynamic(tokens, range(start, stop), names[0], is_local=is_local)
            continue
        if not is_local or None in names or tokens.find("extern", "=", within=range(start, stop)):
            raise UnsupportedError(f"{tokens[index]} arrays other than plain local ones", *tokens.place(index))
        alignment = _take_alignment(tokens, range(start, stop))
        tokens.erase(range(start, start + (tokens[start] == "static")))
        element = tokens.spelling(range(start, names[0]))
        for part, name in zip(parts, names, strict=True):
            assert name is not None
            array = f"{element} {tokens.spelling(range(name + 1, part.stop))}"
            memory = f"::ascsim::Memory::{MEMORIES[tokens[index]]}"
            tokens.erase(range(part.start, part.stop + 1))
            tokens.replace(name, f"auto& {tokens[name]} = ::ascsim::localArray<{array}>({memory}, {alignment});")


def _rewrite_dynamic(tokens: Tokens, declaration: range, name: int, *, is_local: bool) -> None:
    """Every `extern` array starts where the launch's dynamic memory does."""
    _take_alignment(tokens, declaration)
    for index in tokens.find("extern", within=declaration):
        tokens.erase(range(index, index + 1))
    rows = tokens.spelling(range(tokens.partner(name + 1) + 1, declaration.stop))
    array = f"::ascsim::DynamicArray<{tokens.spelling(range(declaration.start, name))} {rows}>"
    tokens.erase(declaration)
    tokens.replace(name, f"auto* const {tokens[name]} = +{array}()" if is_local else f"inline {array} {tokens[name]}")


def _array_name(tokens: Tokens, declarator: range) -> int | None:
    """Where the name is, if this declares an array of values. An array of pointers is an ordinary one."""
    for index in tokens.outermost(declarator.start, declarator.stop):
        if tokens[index] in ("*", "&", "=") or (tokens[index] == "(" and tokens[index - 1] not in _ATTRIBUTES):
            return None
        if tokens[index] == "[" and tokens[index + 1] != "[" and is_name(tokens[index - 1]):
            return index - 1
    return None


_ATTRIBUTES = ("alignas", "__attribute__")


def _take_alignment(tokens: Tokens, declaration: range) -> str:
    alignment = "0"
    for index in tokens.find("alignas", "aligned", "__aligned__", within=declaration):
        if tokens[index + 1] == "(":
            alignment = tokens.spelling(tokens.inside(index + 1))
    for index in tokens.find(*_ATTRIBUTES, within=declaration):
        tokens.erase(range(index, tokens.partner(index + 1) + 1))
    return alignment
