"""Finds declarations and calls in C and C++, which in docs is often not whole enough to compile."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property

LONGEST_ARGUMENTS = 8000
_LONGEST_PREFIX = 300
_DEEPEST = 16
_COMMENT_OR_STRING = re.compile(
    r'//(?:[^\n\\]|\\.?)*+|/\*.*?(?:\*/|\Z)|\bR"([^\s()\\]{0,16})\(.*?(?:\)\1"|\Z)'
    r"""|"(?:[^"\\\n]|\\.)*+"?|(?<!\w)'(?:[^'\\\n]|\\.){1,4}'""",
    re.DOTALL,
)
_PUNCTUATION = re.compile(r"[()\[\]{},]|<[\w\s:,*]{1,80}>")
_CONDITION = re.compile(r"^[ \t]*#[ \t]*(if|ifdef|ifndef|elif|else|endif)\b[ \t]*(.*)", re.MULTILINE)
_NAME_AND_BRACKET = re.compile(r"(?<![\w.])(?<!->)([A-Za-z_]\w*+)\s*+(?:<[\w\s:,*]{1,80}>\s*)?\(", re.ASCII)
_PARAMETER = re.compile(r"((?:[A-Za-z_][\w:]*+(?:<[^()]*>)?[\s*&]*+)+?)(?:\b([A-Za-z_]\w*+))?\s*(\[\w*\])?", re.ASCII)
_FUNCTION_POINTER = re.compile(r"([\w\s*]+)\(\s*\*\s*(\w+)\s*\)\s*\(.*\)", re.ASCII | re.DOTALL)
_RESULT = re.compile(r"(?:[A-Za-z_][\w:]*+[\s*&]*+)*+", re.ASCII)
_NOT_A_TYPE = re.compile(r"\b(?:return|else|do|case|throw|new|delete|co_return|not|and|or)\b")
_DECORATION = re.compile(r"\b(?:extern|static|inline|constexpr|struct|enum|__\w+|[A-Z][A-Z0-9]*_[A-Z0-9_]+)\b")
_BUILT_IN = {"void", "int", "char", "long", "short", "float", "double", "bool", "const", "unsigned", "signed"}


def whole_word(name: str) -> str:
    """A pattern for a name. Chinese text has no spaces, so only ASCII letters can lengthen one."""
    return rf"(?<![A-Za-z0-9_]){re.escape(name)}(?![A-Za-z0-9_])"


def looks_like_type(text: str) -> bool:
    """Whether words are a type rather than prose, as `size_t`, `aclError` and `Tensor*` are."""
    words = text.replace("*", " ").replace("&", " ").split()
    is_spelled_so = "*" in text or any(word in _BUILT_IN or re.search(r"_|[a-z][A-Z0-9]", word) for word in words)
    return is_spelled_so and sum(word not in _BUILT_IN and not _DECORATION.match(word) for word in words) <= 1


def _blank(text: str) -> str:
    return "\n".join(" " * len(line) for line in text.split("\n"))


@dataclass(frozen=True)
class Parameter:
    type: str
    name: str
    comment: str = ""


@dataclass(frozen=True)
class Signature:
    """`comment` is the one above it. A prototype has no body."""

    name: str
    result: str
    parameters: tuple[Parameter, ...]
    line: int
    is_template: bool
    is_prototype: bool
    comment: str = field(compare=False)

    def __str__(self) -> str:
        parameters = ", ".join(f"{each.type} {each.name}".strip() for each in self.parameters)
        return f"{self.result} {self.name}({parameters})".strip()

    def agrees_with(self, other: "Signature") -> bool:
        """In types, and in the order of names. A `const` that callers cannot tell from outside does not count."""
        names, other_names = ([each.name for each in one.parameters] for one in (self, other))
        if names != other_names and sorted(names) == sorted(other_names):
            return False
        ours, theirs = ([_as_callers_see(each.type) for each in one.parameters] for one in (self, other))
        return ours == theirs and (self.result == other.result or not self.result or not other.result)


def _as_callers_see(type_name: str) -> str:
    type_name = re.sub(r"^(\w+) const\b", r"const \1", type_name).removesuffix(" const")
    return type_name if "*" in type_name or "&" in type_name else type_name.removeprefix("const ")


@dataclass(frozen=True)
class Call:
    line: int
    arguments: tuple[str, ...]


class Code:
    """Lines are counted from `first_line`."""

    def __init__(self, text: str, first_line: int = 1) -> None:
        self.text = text
        self._first_line = first_line
        self._counted = (0, 0)

    def line(self, offset: int) -> int:
        start, lines = self._counted if self._counted[0] <= offset else (0, 0)
        self._counted = offset, lines + self.text.count("\n", start, offset)
        return self._first_line + self._counted[1]

    @cached_property
    def live(self) -> str:
        """With comments and `#if 0` blanked, so that offsets stay."""
        text = _COMMENT_OR_STRING.sub(lambda found: _blank(found[0]) if found[0][0] == "/" else found[0], self.text)
        pieces, done, depth = [], 0, 0
        for found in _CONDITION.finditer(text):
            if depth == 0 and found[1] == "if" and found[2].strip() in ("0", "false"):
                pieces.append(text[done : found.start()])
                done, depth = found.start(), 1
            elif depth and found[1].startswith("if"):
                depth += 1
            elif depth == 1:
                pieces.append(_blank(text[done : found.end()]))
                done, depth = found.end(), 0
            elif depth and found[1] == "endif":
                depth -= 1
        return "".join([*pieces, _blank(text[done:]) if depth else text[done:]])

    @cached_property
    def _bare(self) -> str:
        """With what is in strings blanked too."""
        return _COMMENT_OR_STRING.sub(lambda found: f'"{_blank(found[0][1:])}', self.live)

    def _occurrences(self, name: str | None) -> Iterator[tuple[re.Match[str], list[tuple[int, int]]]]:
        """Each `name(`, with where its arguments start and end."""
        if name and name not in self.text:
            return
        if name is None:
            candidates: Iterator[re.Match[str] | None] = _NAME_AND_BRACKET.finditer(self._bare)
        else:
            starts = (each.start() for each in re.finditer(re.escape(name), self._bare))
            candidates = (_NAME_AND_BRACKET.match(self._bare, start) for start in starts)
        for found in candidates:
            if found and name in (None, found[1]) and (spans := self._arguments(found.end())) is not None:
                yield found, spans

    def _arguments(self, start: int) -> list[tuple[int, int]] | None:
        spans, depth = [], 0
        for mark in _PUNCTUATION.finditer(self._bare, start, start + LONGEST_ARGUMENTS):
            if depth == 0 and mark[0] in ",)":
                spans.append((start, mark.start()))
                start = mark.end()
                if mark[0] == ")":
                    return spans if spans[1:] or self._bare[slice(*spans[0])].strip() not in ("", "void") else []
            depth += (mark[0] in "([{") - (mark[0] in ")]}")
            if not 0 <= depth <= _DEEPEST:
                break
        return None

    def _before(self, offset: int) -> str:
        """What precedes a name on its line. A result's type may also stand alone on the line above."""
        *earlier, line = self._bare[max(0, offset - _LONGEST_PREFIX) : offset].split("\n")
        if not line.strip() and earlier and _RESULT.fullmatch(earlier[-1].strip()):
            return earlier[-1]
        return re.split(r"[;{}]", line)[-1]

    def _signature(self, found: re.Match[str], spans: list[tuple[int, int]]) -> Signature | None:
        before = re.sub(r'extern\s*"\s*|template\s*<[^()]*>', "", self._before(found.start())).strip()
        if not _RESULT.fullmatch(before) or _NOT_A_TYPE.search(before) or before.endswith("::"):
            return None
        parameters = []
        for start, end in spans:
            if (parameter := _parameter(self._bare[start:end])) is None:
                return None
            last = start + len(self._bare[start:end].rstrip())
            parameters.append(Parameter(*parameter, self._comment(start, last, end)))
        # With no result, only `name(type name)` cannot be a call.
        if not before and not (parameters and all(each.name for each in parameters)):
            return None
        result, end = (
            _spelled(_DECORATION.sub("", before)),
            spans[-1][1] if spans else self._bare.find(")", found.end()),
        )
        after = self._bare[end + 1 : end + _LONGEST_PREFIX].lstrip()[:1]
        # "then finish(x)" in a diagram is no declaration.
        if not any(each.name for each in parameters) and not looks_like_type(result) and after not in (";", "{"):
            return None
        statement = re.split(r"[;{})]", self._bare[max(0, found.start() - _LONGEST_PREFIX) : found.start()])[-1]
        line, comment = self.line(found.start()), self._comment_above(found.start())
        return Signature(found[1], result, tuple(parameters), line, "template" in statement, after != "{", comment)

    def _comment_above(self, offset: int) -> str:
        """From the line after the previous statement."""
        start = max(0, offset - LONGEST_ARGUMENTS)
        previous = max(self._bare.rfind(mark, start, offset) for mark in ";{})")
        start = start if previous < 0 else self._bare.find("\n", previous, offset) + 1 or offset
        found = _COMMENT_OR_STRING.finditer(self.text, start, offset)
        return "\n".join(each[0] for each in found if each[0].startswith("/"))

    def _comment(self, start: int, last: int, end: int) -> str:
        """The comment that follows a parameter which has its line to itself."""
        line_end = self.text.find("\n", last) % (len(self.text) + 1)
        is_alone = not self._bare[end + 1 : line_end].strip(" \t);") and "," not in self._bare[start:last]
        found = re.search(r"(?://|/\*)[/*!<]*(.*?)(?:\*/|$)", self.text[last:line_end])
        return found[1].strip() if found and is_alone else ""

    def signatures(self, name: str | None = None) -> list[Signature]:
        return [each for found in self._occurrences(name) if (each := self._signature(*found))]

    def calls(self, name: str) -> list[Call]:
        """Calls that show their arguments, which `name(...)` does not."""
        calls = []
        for found, spans in self._occurrences(name):
            arguments = tuple(" ".join(self.live[start:end].split()) for start, end in spans)
            is_macro = re.fullmatch(r"\s*#\s*define\s+", self._before(found.start()))
            if not is_macro and not {"...", "…", "……"} & {*arguments} and not self._signature(found, spans):
                calls.append(Call(self.line(found.start()), arguments))
        return calls


def _spelled(type_name: str) -> str:
    return re.sub(r"([*&])(?=\w)", r"\1 ", re.sub(r" (?=[*&])", "", " ".join(type_name.split())))


def _parameter(text: str) -> tuple[str, str] | None:
    """Its type and name, if it reads as a declaration."""
    text = _DECORATION.sub("", text.partition("=")[0]).strip()
    if text == "...":
        return text, ""
    if len(text) > _LONGEST_PREFIX:
        return None
    if pointer := _FUNCTION_POINTER.fullmatch(text):
        return f"{_spelled(pointer[1])} (*)()", pointer[2]
    if not (found := _PARAMETER.fullmatch(text)):
        return None
    type_name, name = found[1], found[2] or ""
    if name in _BUILT_IN or (type_name.strip() == "const" and name):
        type_name, name = f"{type_name} {name}", ""
    return _spelled(type_name + ("*" if found[3] else "")), name
