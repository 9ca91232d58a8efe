"""Which of a unit's code a kernel may run. It errs towards more: a call reaches every function that it could mean."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from ascsim.build.functions import ANNOTATIONS, DeviceFunction, before_template_arguments, statement_start
from ascsim.build.installation import is_our_header
from ascsim.source.tokens import Tokens, is_name


@dataclass(frozen=True)
class _Definition:
    """It is reached once all its `names` are: a method needs its class's as well as its own."""

    names: frozenset[str]
    span: range
    body: range = range(0)  # Of a function.


def _called(name: str) -> str:
    """Only a device function's body can reach a kernel. Elsewhere the same word is a launch, or something else."""
    return f"{name}()"


class Reach:
    """Divides the tokens among functions, classes, aliases and constants. The rest is the host's, or everyone's."""

    def __init__(self, tokens: Tokens, functions: Sequence[DeviceFunction]) -> None:
        self._tokens = tokens
        classes = [*_classes(tokens)]
        class_names = {name for each in classes for name in each.names}
        self._owners: list[_Definition | None] = [None] * len(tokens)
        self._claim(classes)
        methods = [self._function(each, class_names) for each in functions]
        outside = [each for each in _named_statements(tokens) if self._owners[each.span.start] is None]
        self._claim([*classes, *methods, *outside])
        self._indices: dict[_Definition | None, list[int]] = defaultdict(list)
        for index, owner in enumerate(self._owners):
            self._indices[owner].append(index)
        self._by_name: dict[str, list[_Definition]] = defaultdict(list)
        for definition in filter(None, self._indices):
            for name in definition.names:
                self._by_name[name].append(definition)
        self._functions = dict(zip(functions, methods, strict=True))
        # A class can get to a kernel as a template's argument, a variable or a result, without being named there.
        types = {name for each in (*classes, *outside) for name in each.names}
        mentions = (index for index in self._indices[None] if tokens[index] in types)
        self._given = {tokens[index] for index in mentions if not is_our_header(tokens.place(index)[0])}

    def _claim(self, definitions: Sequence[_Definition]) -> None:
        for each in sorted(definitions, key=lambda each: (each.span.start, -each.span.stop)):
            self._owners[each.span.start : each.span.stop] = [each] * len(each.span)

    def _function(self, function: DeviceFunction, class_names: set[str]) -> _Definition:
        tokens = self._tokens
        operators = tokens.find("operator", within=function.head)
        name = operators[0] if operators else before_template_arguments(tokens, function.head.stop - 1)
        is_implicit = bool(operators) or tokens[name - 1] == "~"
        scope = name - 1 - (tokens[name - 1] == "~")
        names = set() if is_implicit else {function.name}
        if tokens.find("__global__", within=function.head):
            names = {_called(function.name)}
        if tokens[scope] == "::":
            names |= {tokens[before_template_arguments(tokens, scope - 1)]} & class_names
        elif (holder := self._owners[function.head.start]) and not tokens.find("friend", within=function.head):
            names |= holder.names
        # An operator outside a class may apply to anything.
        return _Definition(frozenset(names or {""}), range(function.head.start, function.body.stop + 1), function.body)

    def of(self, kernel: DeviceFunction) -> set[int]:
        """The indices of the tokens that it may run, or whose declarations it may use."""
        start = self._functions[kernel]
        reached, words = {start}, set[str]()
        new = {"", *self._given, *self._words(start)}
        while new:
            words |= new
            found = {each for word in new for each in self._by_name.get(word, ()) if each.names <= words} - reached
            reached |= found
            new = {word for each in found for word in self._words(each)} - words
        return {index for each in (None, *reached) for index in self._indices[each]}

    def _words(self, definition: _Definition) -> Iterator[str]:
        for index in self._indices[definition]:
            yield self._tokens[index]
            if index in definition.body:
                yield _called(self._tokens[index])


def _classes(tokens: Tokens) -> Iterator[_Definition]:
    for keyword in tokens.find("struct", "class", "union"):
        if tokens[keyword - 1] in ("enum", "<", ",", "typedef"):
            continue
        name = keyword + 1
        while tokens[name] in ANNOTATIONS or tokens[name] == "[":
            name = tokens.partner(name + (tokens[name] != "[")) + 1
        while tokens[name + 1] == "::":
            name += 2
        if not is_name(tokens[name]) or tokens[name + 1] not in ("{", ":", "<", "final"):
            continue
        end = next((each for each in tokens.outermost(name) if tokens[each] in ("{", ";", ")", "}")), name)
        # One that also declares a variable is used under another name.
        if tokens[end] == "{" and tokens[tokens.partner(end) + 1] == ";":
            yield _Definition(
                frozenset({tokens[name]}), range(statement_start(tokens, keyword), tokens.partner(end) + 1)
            )


def _named_statements(tokens: Tokens) -> Iterator[_Definition]:
    """`using Name = ...;`, `typedef ... Name;` and `constexpr Type name = ...;`."""
    for keyword in tokens.find("using", "typedef", "constexpr"):
        end = next((each for each in tokens.outermost(keyword) if tokens[each] in ("=", ";", "(", ")", "}")), keyword)
        if tokens[end] == (";" if tokens[keyword] == "typedef" else "=") and is_name(tokens[end - 1]):
            stop = next((each for each in tokens.outermost(end) if tokens[each] in (";", "}")), end)
            span = range(statement_start(tokens, keyword), stop)
            if len(tokens.split(range(keyword, stop))) == 1:
                yield _Definition(frozenset({tokens[end - 1]}), span)
