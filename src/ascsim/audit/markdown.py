"""A Markdown page as flat blocks, links and anchors. HTML in it counts, as tables often are."""

import html
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import groupby
from typing import Literal

from markdown_it import MarkdownIt
from markdown_it.token import Token

from ascsim.audit.code import Code, Signature, looks_like_type

PARSER = MarkdownIt("commonmark").enable("table")
BOLD = 7  # The level of a paragraph that is all bold, which serves as a heading.
_C_LANGUAGES = {"", "c", "cc", "cpp", "c++", "cxx", "h", "hpp", "cuda", "asc", "c/c++", "text", "txt", "doxygen"}
_LONGEST_TITLE = 80
_LONGEST_LIST = 16
_COMMENT = re.compile(r"<!--.*?(?:-->|\Z)", re.DOTALL)
_TAG = re.compile(r"<(/?)([A-Za-z][A-Za-z0-9]*+)([^<>]*+)>")
_ATTRIBUTE = re.compile(r"""\b(href|src|id|name)\s*=\s*(?:"([^"]*)"|'([^']*)'|([^\s"']+))""", re.IGNORECASE)
_BREAKS = {"p", "li", "div", "table", "tr", "pre", "h1", "h2", "h3", "h4", "h5", "h6", "dt", "dd"}


@dataclass
class Block:
    """A row has `cells`, and the `columns` of its table. `marked` are the pieces of inline code or emphasis.

    `depth` counts the lists around it, and `is_item` says that it starts an item.
    """

    kind: Literal["heading", "text", "row", "code"]
    line: int
    text: str
    level: int = 0
    language: str = ""
    cells: Sequence[str] = ()
    columns: Sequence[str] = ()
    marked: Sequence[str] = ()
    depth: int = 0
    is_item: bool = False
    is_numbered: bool = False

    @cached_property
    def code(self) -> Code:
        return Code(self.text if self.kind == "code" and self.language in _C_LANGUAGES else "", self.line)

    @cached_property
    def signatures(self) -> list[Signature]:
        if self.kind == "code" or "(" not in self.text:
            return self.code.signatures()
        pieces = (each for each in (*self.marked, *(self.cells or self.text.split("\n"))) if each.endswith((")", ");")))
        found = (each for piece in pieces for each in Code(piece, self.line).signatures())
        return list(dict.fromkeys(each for each in found if looks_like_type(each.result)))


@dataclass(frozen=True)
class Link:
    target: str
    text: str
    line: int


@dataclass
class Page:
    path: str
    blocks: list[Block] = field(default_factory=list)
    links: list[Link] = field(default_factory=list)
    ids: list[str] = field(default_factory=list)

    @cached_property
    def anchors(self) -> set[str]:
        """Hosts differ in what they do to punctuation and case, so all are compared as `anchor` spells them."""
        found, counts = set(map(anchor, self.ids)), dict[str, int]()
        for title in (each.text for each in self.blocks if each.kind == "heading" and each.level != BOLD):
            found |= set(map(anchor, re.findall(r"\{#([^{}]+)\}", title)))
            name = anchor(title)
            found.add(f"{name}{counts.get(name, '')}")
            counts[name] = counts.get(name, 0) + 1
        return found

    @cached_property
    def passages(self) -> list[tuple[int, str]]:
        """The line and the text of each paragraph or row, and of each short list with what introduces it."""
        found: list[tuple[int, str]] = []
        title, lead = "", ""
        for in_list, group in groupby(self.blocks, key=lambda block: block.depth > 0):
            blocks = [block for block in group if block.kind != "code"]
            for block in blocks:
                if block.kind == "heading" and not in_list:
                    title, lead = block.text, ""
                else:
                    found.append((block.line, f"{title}: {block.text}" if title else block.text))
                    lead = lead if in_list else block.text
            if in_list and 1 < len(blocks) <= _LONGEST_LIST:
                # Numbered items come one after another.
                items = (", then " if blocks[0].is_numbered else " ").join(block.text for block in blocks)
                found.append((blocks[0].line, f"{title}: {lead} {items}"))
        return [(line, text.replace("\n", " ")) for line, text in found]


def anchor(text: str) -> str:
    return re.sub(r"[\W_]+", "", text.casefold())


def parse(path: str, text: str) -> Page:
    page = Page(path)
    reader = _Reader(page)
    tokens = PARSER.parse(text)
    for index, token in enumerate(tokens):
        reader.take(token, tokens[index - 1], tokens[max(0, index - 2)])
    return page


class _Reader:
    def __init__(self, page: Page) -> None:
        self._page = page
        self._line = 1
        self._cells: list[str] = []
        self._columns: Sequence[str] = ()
        self._depth = 0

    def take(self, token: Token, previous: Token, parent: Token) -> None:
        self._line = token.map[0] + 1 if token.map else self._line
        blocks = self._page.blocks
        match token.type:
            case "inline":
                text = "".join(self._inline(token.children or [])).strip()
                if previous.type in ("th_open", "td_open"):
                    self._cells.append(text)
                elif previous.type == "heading_open":
                    blocks.append(Block("heading", self._line, text, level=int(previous.tag[1])))
                elif text:
                    self._paragraph(text, token.children or [], parent)
            case "list_item_open" | "list_item_close":
                self._depth += token.nesting
            case "tr_close":
                self._end_row(self._line, is_heading=previous.type == "th_close")
            case "html_block":
                self._html(token.content)
            case "code_block" if re.match(r"\s*</?t[rdhb]", token.content):
                # A blank line in an indented HTML table.
                self._html(token.content)
            case "fence" | "code_block":
                language = next(iter(token.info.lower().split()), "")
                blocks.append(Block("code", self._line + (token.type == "fence"), token.content, language=language))

    def _paragraph(self, text: str, children: Sequence[Token], parent: Token) -> None:
        marked, bold, inside = [], "", list[str]()
        for child in children:
            if child.tag in ("strong", "em"):
                inside = [*inside, child.tag] if child.nesting > 0 else inside[:-1]
            elif child.content and (inside or child.type == "code_inline"):
                marked.append(child.content.strip("*&"))
                bold += child.content if "strong" in inside else ""
        is_item = parent.type == "list_item_open"
        block = Block("text", self._line, text, marked=marked, depth=self._depth, is_item=is_item)
        block.is_numbered = is_item and parent.markup in ".)"
        if bold and len(text) <= _LONGEST_TITLE and bold.strip(" :\uff1a") == text.strip(" :\uff1a"):
            block.kind, block.level = "heading", BOLD
        self._page.blocks.append(block)

    def _end_row(self, line: int, *, is_heading: bool) -> None:
        cells, self._cells = self._cells, []
        if is_heading:
            self._columns = cells
        if cells:
            self._page.blocks.append(Block("row", line, " | ".join(cells), cells=cells, columns=self._columns))

    def _inline(self, children: Sequence[Token]) -> Iterator[str]:
        line = self._line
        for index, child in enumerate(children):
            if child.type in ("text", "code_inline"):
                yield child.content
            elif child.type in ("softbreak", "hardbreak"):
                line += 1
                yield "\n"
            elif child.type in ("link_open", "image"):
                label = child.content or children[min(index + 1, len(children) - 1)].content
                self._page.links.append(Link(str(child.attrGet("href") or child.attrGet("src") or ""), label, line))
            elif child.type == "html_inline" and (tag := _TAG.match(child.content)):
                self._attributes(tag, line)
                yield " " if tag[2].lower() in ("br", *_BREAKS) else ""

    def _attributes(self, tag: re.Match[str], line: int) -> None:
        for name, *values in _ATTRIBUTE.findall(tag[3]):
            value = html.unescape("".join(values))
            if name.lower() in ("id", "name"):
                self._page.ids.append(value)
            else:
                self._page.links.append(Link(value, "", line))

    def _html(self, content: str) -> None:
        content = _COMMENT.sub(lambda found: "\n" * found[0].count("\n"), content)
        pieces: list[str] = []
        line = start = self._line
        done, cell, last_cell = 0, "", ""

        def flush(closed: str) -> None:
            text = html.unescape("".join(pieces)).strip()
            pieces.clear()
            if cell:
                self._cells.append(" ".join(text.split()))
            elif text and re.fullmatch("/h[1-6]", closed):
                self._page.blocks.append(Block("heading", start, text, level=int(closed[2])))
            elif text:
                kind: Literal["code", "text"] = "code" if closed == "/pre" else "text"
                self._page.blocks.append(Block(kind, start, text, depth=closed == "/li", is_item=closed == "/li"))

        for tag in _TAG.finditer(content):
            pieces.append(content[done : tag.start()])
            line += content.count("\n", done, tag.end())
            done, name = tag.end(), tag[2].lower()
            self._attributes(tag, line)
            if name in ("td", "th", "tr", "table"):
                flush("")
                cell = name if name in ("td", "th") and not tag[1] else ""
                last_cell = cell or last_cell
                if name in ("tr", "table"):
                    self._end_row(start, is_heading=last_cell == "th")
                    self._columns, start = () if name == "table" else self._columns, line
            elif name in _BREAKS and not cell:
                flush(tag[1] + name)
                start = line
            elif name == "br" or name in _BREAKS:
                pieces.append(" ")
        pieces.append(content[done:])
        flush("")
