"""The device's compiler reads host code without the device's macros. Ours compiles host code with a side's device code,
so the host's lines are taken from a second preprocessing."""

from collections.abc import Iterator
from difflib import SequenceMatcher

from ascsim.build.functions import ANNOTATIONS, device_functions, statement_start
from ascsim.build.installation import is_our_header
from ascsim.build.kernels import launches
from ascsim.build.typed.reading import Refusal
from ascsim.source.tokens import Line, Lines, Tokens, is_name


def vanishing_launches(tokens: Tokens, host_text: str) -> list[Refusal]:
    """`host_text` is the unit without those macros. Where another launch takes one's place, it may do the same."""
    here, there = ({each.place(index) for index in launches(each)} for each in (tokens, Tokens(host_text)))
    return [Refusal("not-on-device/vanishing-launch", *place, is_error=there <= here) for place in sorted(here - there)]


def with_host_code(tokens: Tokens, text: str, host_text: str) -> str:
    """The text with the host's view of its functions' bodies, and with the declarations that only the host sees."""
    ours, theirs = (list(Lines(each).filled()) for each in (text, host_text))
    # Our own headers serve host code as they are.
    our_headers = {file for file in {line.file for line in (*ours, *theirs)} if is_our_header(file)}
    ours.append(Line("", "", "", len(text)))
    our_keys, their_keys = ([(line.marker, line.text) for line in lines] for lines in (ours[:-1], theirs))
    scopes = _Scopes(tokens)
    parts, position = [], 0
    changes = SequenceMatcher(None, our_keys, their_keys, autojunk=False).get_opcodes()
    for change, first, end, their_first, their_end in changes:
        changed = (*ours[first:end], *theirs[their_first:their_end])
        if change == "equal" or all(line.file in our_headers for line in changed):
            continue
        start, after = ours[first].start, ours[end]
        own, hosts = _joined(ours[first:end]), _joined(theirs[their_first:their_end])
        if scopes.is_in_host_body(start, after.start):
            # The markers among the dropped lines stay, since compilers check that files are left as they were entered.
            dropped = Lines(text[start : after.start]).markers()
            parts += [text[position:start], hosts, "\n".join([ours[first].marker, *dropped, after.marker, ""])]
            position = after.start
        elif hosts and scopes.holds_declarations(start, after.start) and _names(own).isdisjoint(_names(hosts)):
            parts += [text[position:start], hosts, ours[first].marker, "\n"]
            position = start
    return "".join([*parts, text[position:]])


def _joined(lines: list[Line]) -> str:
    return "".join(f"{line.marker}\n{line.text}\n" for line in lines)


def _names(declarations: str) -> set[str]:
    tokens = Tokens(declarations)
    named = (index - 1 for index in tokens.outermost(0) if tokens[index] in ("(", "{", "[", "=", ":", ";"))
    return {tokens[index] for index in named if is_name(tokens[index])}.difference(ANNOTATIONS)


class _Scopes:
    def __init__(self, tokens: Tokens) -> None:
        self._tokens = tokens
        self._device_bodies = {function.body.start - 1 for function in device_functions(tokens)}
        self._host_bodies: list[tuple[int, int]] = []
        self._declaration_starts: set[int] = {len(tokens)}
        self._walk(range(len(tokens)), in_class=False)

    def is_in_host_body(self, start: int, end: int) -> bool:
        first, last = self._tokens.index_at(start), self._tokens.index_at(end)
        return any(opening < first and last <= closing for opening, closing in self._host_bodies)

    def holds_declarations(self, start: int, end: int) -> bool:
        """Whether the stretch is whole declarations outside any class or function, or lies between two."""
        return self._declaration_starts.issuperset(map(self._tokens.index_at, (start, end)))

    def _walk(self, span: range, *, in_class: bool) -> None:
        tokens = self._tokens
        for index in (*tokens.outermost(span.start, span.stop), span.stop):
            if not in_class and tokens[index - 1] in ("", ";", "{", "}") and tokens[index] != ";":
                self._declaration_starts.add(index)
            if tokens[index] != "{" or index in self._device_bodies:
                continue
            head = list(self._head(index))
            if "constexpr" in head:
                continue  # Device code may call such a function too.
            if "(" in head and tokens[index - 1] in (")", "}", "const", "noexcept", "override"):
                self._host_bodies.append((index, tokens.partner(index)))
            else:
                is_open = "namespace" in head or head[:1] == ["extern"]
                self._walk(tokens.inside(index), in_class=in_class or not is_open)

    def _head(self, brace: int) -> Iterator[str]:
        tokens = self._tokens
        indices = tokens.outermost(statement_start(tokens, brace), brace)
        return (tokens[index] for index in indices if tokens[index - 1] not in ANNOTATIONS or tokens[index] != "(")
