"""Finds where sources give a name its value, and the lines that are marked `// tunable`.

Text is held as Latin-1, one character for each byte, so any encoding passes through unchanged.
"""

import os
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path

from ascsim.build.installation import is_users_file
from ascsim.diagnose.model import Location
from ascsim.diagnose.sources import Names
from ascsim.source.text import bytes_of, verbatim, without_bom

_NOT_CODE = re.compile(
    r"""//(?:\\\r?\n|[^\n])* | /\*.*?\*/ | R"([^(\s]*)\(.*?\)\1"
      | "(?:[^"\\\n]|\\.)*" | (?<!\w)'(?:[^'\\\n]|\\.)*'""",
    re.VERBOSE | re.DOTALL,
)
_INCLUDE = re.compile(r'^[ \t]*#[ \t]*include[ \t]*(["<])([^">\n]+)[">]', re.MULTILINE)
_MACRO = re.compile(r"^[ \t]*#[ \t]*define[ \t]+(\w+)(?![\w(])((?:\\\r?\n|[^\r\n])*)", re.MULTILINE)
_INITIALISED = re.compile(r"(?<![\w.])([A-Za-z_]\w*)\s*(=(?!=)|\{)")
_MARK = re.compile(r"(?:^[/*!<\s@]*|[,;(]\s*|//\s*)tunable\b(.*)", re.IGNORECASE | re.ASCII)
_LITERAL = re.compile(r"(?:\d[\w.']*|true|false|[-+*/()<\s])+")
_NO_TYPES = ("else", "return", "do", "case", "class", "struct", "union", "enum", "namespace", "public", "private")


class TuneError(Exception):
    """The search cannot be made as asked. The message is for the user."""


@dataclass(frozen=True)
class SourceFile:
    """A file of the user's. `name` is how reports spell it."""

    path: Path
    name: str
    text: str = field(repr=False, compare=False)

    @cached_property
    def code(self) -> str:
        """The text, with comments blanked and the insides of strings masked."""

        def mask(found: re.Match[str]) -> str:
            return re.sub(r"[^\r\n]", " " if found[0][0] == "/" else '"', found[0])

        return _NOT_CODE.sub(mask, self.text)

    def uses(self, name: str) -> int:
        """How often the code has the name, but for the #ifndef around a default."""
        guards = re.findall(rf"#[ \t]*(?:ifndef|undef|if[ \t]+![ \t]*defined)[ \t(]+{name}\b", self.code)
        return len(re.findall(rf"(?<!\w){name}(?!\w)", self.code)) - len(guards)

    def line_at(self, offset: int) -> int:
        return self.text.count("\n", 0, offset) + 1


@dataclass(frozen=True)
class Definition:
    """The value of a macro, constant or variable lies from `start` to `end` in its file."""

    name: str
    file: SourceFile
    start: int
    end: int
    is_macro: bool
    listed: str = ""  # The values that its mark names.

    @property
    def value(self) -> str:
        return " ".join(self.file.code[self.start : self.end].replace("\\", " ").split())

    @property
    def location(self) -> Location:
        return Location(self.file.name, self.file.line_at(self.start))


def read_sources(sources: Sequence[Path], include_dirs: Sequence[str]) -> list[SourceFile]:
    """The sources, and each header of the user's that they name, whichever way conditions go."""
    names = Names(sources)
    files: dict[Path, SourceFile] = {}
    pending = [Path(os.path.abspath(source)) for source in sources]
    for path in pending:
        if path in files:
            continue
        text = verbatim(without_bom(path.read_bytes()))
        files[path] = SourceFile(path, names.location(str(path), 0).file, text)
        for quote, spelt in _INCLUDE.findall(text):
            folders = [*([str(path.parent)] if quote == '"' else []), *include_dirs]
            places = (os.path.join(folder, os.fsdecode(bytes_of(spelt))) for folder in folders)
            header = next(filter(os.path.isfile, places), None)
            if header and is_users_file(os.path.realpath(header)):
                pending.append(Path(os.path.abspath(header)))
    return list(files.values())


def definitions_of(name: str, files: Sequence[SourceFile]) -> list[Definition]:
    """The name's macros; else its constexpr constants; else the declarations that give it a plain number."""
    macros = [each for file in files for each in _macros(file) if each.name == name]
    declared = [pair for file in files if name in file.code for pair in _declarations(file) if pair[0].name == name]
    constants = [each for each, before in declared if re.search(r"\b(constexpr|enum)\b", before)]
    plain = [each for each, _ in declared if _LITERAL.fullmatch(each.value)]
    constant = [each for each, before in declared if re.search(r"\bconst\b", before)]
    return macros or constants or plain or constant


def marked_definitions(file: SourceFile) -> Iterator[Definition]:
    """Raises TuneError for a mark that has nothing to tune."""
    for comment in _NOT_CODE.finditer(file.text):
        mark = _MARK.search(comment[0].removesuffix("*/")) if comment[0][0] == "/" else None
        if mark is None:
            continue
        listed = _listed(mark[1])
        start, end = file.code.rfind("\n", 0, comment.start()) + 1, comment.start()
        if not file.code[start:end].strip():
            # On a line of its own it marks the next, unless it is a heading such as "Tunable parameters".
            following = re.compile(r"\S[^\r\n]*").search(file.code, comment.end())
            if not following or not re.fullmatch(r"[/*\s]*tunable\s*(:.*)?", comment[0].removesuffix("*/"), re.I):
                continue
            start, end = following.span()
        known = [*_macros(file), *(each for each, _ in _declarations(file))]
        here = [each for each in known if each.start <= end and each.end >= start]
        if len(here) != 1:
            raise TuneError(
                f"{file.name}:{file.line_at(comment.start())}: `// tunable` must mark a line that defines one value, "
                "such as `constexpr uint32_t TILE = 256;` or `#define TILE 256`"
            )
        yield replace(here[0], listed=listed)


def _listed(rest: str) -> str:
    """The values after the word. A remark may stand there in their place, or follow them in brackets."""
    text = re.sub(r"(?<=[\w\]}])\s+(\([^\d].*|//.*|--.*)|;.*|[\x80-\xff].*", "", rest.replace("\xef\xbc\x8c", ","))
    text = text.replace("\xef\xbc\x9a", ":").strip()
    if rest.startswith("\xef\xbc\x9a"):  # A Chinese keyboard's colon.
        return _listed(":" + rest[3:])
    if not re.match(r"[:=\[{(]|\d", text):
        return ""
    text = text.lstrip(":= \t")
    text = text[1:-1] if text[:1] + text[-1:] in ("[]", "{}", "()") else text
    is_remark = re.match(r"[A-Za-z]+\s+\w|[A-Za-z ]*\)?$", text)
    return "" if is_remark else text


def _macros(file: SourceFile) -> Iterator[Definition]:
    for found in _MACRO.finditer(file.code):
        yield Definition(found[1], file, found.start(2), found.start(2) + len(found[2].rstrip()), True)


def _declarations(file: SourceFile) -> Iterator[tuple[Definition, str]]:
    """Each name that is declared with a value, and the words before it in its declaration."""
    code = re.sub(r"(?m)^[ \t]*#(?:\\\r?\n|[^\n])*", lambda found: " " * len(found[0]), file.code)
    for found in _INITIALISED.finditer(code):
        start = max(code.rfind(each, 0, found.start()) for each in ";{}") + 1
        before = code[start : found.start()]
        if re.search(r"\benum\b[^;{}]*\{$", code[max(0, start - 200) : start]):
            before = f"enum {before} enumerator"
        last = re.search(r"(\w+|(?<!-)>|,)\s*$", before)
        if last is None or last[1] in _NO_TYPES or (last[1] == "," and not re.search(r"\w\s+\w+\s*=", before)):
            continue
        in_template = re.search(r"\btemplate\s*<[^>]*$", before) is not None
        end = _end_of_value(code, found.end(), in_template)
        if found[2] == "=" or (code[found.end() : end].strip() and re.match(r"\}\s*[;,]", code[end : end + 80])):
            yield Definition(found[1], file, found.end(), end, False), before


def _end_of_value(code: str, start: int, in_template: bool) -> int:
    depth = 0
    # A `<` that touches a name opens a template's arguments, whose commas end nothing.
    for token in re.compile(r"\w<[\w\s:,*]*>|<<|[(\[{)\]};,>]").finditer(code, start):
        depth += (token[0] in "([{") - (token[0] in ")]}")
        if depth < 0 or (depth == 0 and (token[0] in ";," or (in_template and token[0] == ">"))):
            return start + len(code[start : token.start()].rstrip())
    return start
