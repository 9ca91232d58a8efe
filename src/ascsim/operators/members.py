"""Finds the names that a unit's tiling structs may have as members, for ascsim/tiling_fields.h to try."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator

from ascsim.source.tokens import Tokens, is_name

MOST_NAMES = 1000
KEYWORDS = frozenset(
    """alignas alignof and asm auto bool break case catch char class const constexpr continue decltype default delete do
    double else enum explicit export extern false final float for friend goto half if inline int long mutable namespace
    new noexcept not nullptr operator or override private protected public register return short signed sizeof static
    struct switch template this throw true try typedef typeid typename union unsigned using virtual void volatile while
    xor _Float16""".split()  # noqa: SIM905
)
_STRUCTS = ("struct", "class", "union")


def member_names(tokens: Tokens, roots: Iterable[str]) -> list[str]:
    """Those of the types that the roots name or hold, and of any other that has "tiling" in its name."""
    spans = _type_spans(tokens)
    plain = (name for name, found in spans.items() if not any(tokens.find("(", within=span) for span, _ in found))
    pending = [*roots, *(name for name in plain if "tiling" in name.lower())]
    seen: set[str] = set()
    names: dict[str, None] = {}
    while pending:
        if (name := pending.pop()) in seen:
            continue
        seen.add(name)
        for span, body in spans.get(name, ()):
            pending += [tokens[index] for index in _without_functions(tokens, span) if tokens[index] in spans]
            names |= dict.fromkeys(_declared(tokens, body))
    return list(names)[:MOST_NAMES]


def global_structs(tokens: Tokens) -> set[str]:
    """The names of the structs and aliases that the unit defines outside all namespaces and functions."""
    outermost = set(tokens.outermost(0))
    spans = _type_spans(tokens)
    return {name for name, found in spans.items() if any(span.start in outermost for span, _ in found)}


def describer(names: Iterable[str], unused: Collection[str] = ()) -> str:
    """The C++ that ends a unit."""
    tried = "".join(f"    ASCSIM_MEMBER({name}, {int(name not in unused)});\n" for name in dict.fromkeys(names))
    head = "template <typename T>\nASCSIM_UNCHECKED static void describeMembers(Members members, const T& object)"
    return f"namespace ascsim {{\n{head} {{\n{tried}}}\n}}\n"


def _type_spans(tokens: Tokens) -> dict[str, list[tuple[range, range]]]:
    """For each struct and alias, all of its definition, and its body if it has one."""
    spans = defaultdict(list)
    for index in tokens.find(*_STRUCTS, "using", "typedef"):
        end = next((each for each in tokens.outermost(index) if tokens[each] in ("{", ";", ")", "}")), index)
        head = [tokens[each] for each in tokens.outermost(index + 1, end)]
        if tokens[index] in _STRUCTS and tokens[end] == "{" and tokens[index - 1] not in ("enum", "<", ","):
            own = head[: head.index(":")] if ":" in head else head
            after = tokens[tokens.partner(end) + 1]
            for name in filter(is_name, [*own, after] if tokens[index - 1] == "typedef" else own):
                spans[name].append((range(index, tokens.partner(end)), tokens.inside(end)))
        elif tokens[index] not in _STRUCTS and tokens[end] == ";" and head:
            spans[head[0] if tokens[index] == "using" else head[-1]].append((range(index, end), range(0)))
    return {name: found for name, found in spans.items() if name not in KEYWORDS and name != "__attribute__"}


def _without_functions(tokens: Tokens, span: range) -> Iterator[int]:
    for index in tokens.outermost(span.start, span.stop):
        if tokens[index] == "{" and tokens[index - 1] not in (")", "const", "noexcept", "override"):
            yield index
            yield from _without_functions(tokens, tokens.inside(index))
        else:
            yield index


def _declared(tokens: Tokens, body: range) -> Iterator[str]:
    for index in _without_functions(tokens, body):
        name = tokens[index]
        is_declarator = tokens[index + 1] in (";", ",", "[", "=", "{", "__attribute__") and tokens[index - 1] != "="
        if is_declarator and name.isidentifier() and name.isascii() and name not in KEYWORDS and name[:2] != "__":
            yield name
