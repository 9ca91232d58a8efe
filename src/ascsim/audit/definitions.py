"""Finds the part of a page that defines an API, and what that part says."""

import posixpath
import re
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass

from ascsim.audit.code import Code, Signature, whole_word
from ascsim.audit.markdown import Block
from ascsim.audit.repository import File

_NAME = re.compile(r"[A-Za-z_][A-Za-z0-9_]*")
_PART = re.compile(
    r"param|argument|return|result|prototype|signature|syntax|descri|function|restrict|constraint|note|error|input|output"
    r"|参数|返回|原型|功能|说明|约束|错误|输入|输出|支持",
    re.IGNORECASE,
)
_RETURNS = re.compile(
    r"^[\W\d]{0,9}(returns?\b|retval|error codes?|errors\b|返回|错误码)", re.IGNORECASE | re.MULTILINE
)
_LABEL = re.compile(r"(?i:returns?(?: values?| codes?)?|返回值?(?:说明)?)\W*|\w+(?: \w+)?[:\uff1a]")
_SAYS_RESULT = re.compile(
    r"\breturns\b|\bon (success|failure)|(成功|失败)时?返回|返回.{0,40}(成功|失败)", re.IGNORECASE
)
_DESCRIPTION_COLUMN = re.compile(r"descri|meaning|purpose|说明|描述|含义|作用", re.IGNORECASE)
_OTHER_COLUMN = re.compile(r"^(data )?type$|direction|required|in(put)?/out|类型|方向|输入/输出|必选", re.IGNORECASE)
_SAYS_NOTHING = re.compile(
    r"(?:\b(?:in|out|inout|input|output|todo|tbd|n/a)\b|输入|输出|入参|出参|待补充|待定|\W)*+", re.I
)
# A name, then perhaps its type or direction in brackets.
_LEADING_NAME = re.compile(
    r"(?:[@\\]param\s*(?:\[[\w, ]+\])?\s*)?[*&]*([A-Za-z_]\w*+)(?:\[\])?"
    r"\s*(?:[(\uff08\[][^()\uff08\uff09\[\]]{0,120}[)\uff09\]])?\s*",
    re.ASCII,
)
_SEPARATOR = re.compile(r"[:\uff1a\u2014\u2013-]+\s*")


@dataclass(frozen=True)
class Definition:
    file: File
    line: int
    signature: Signature | None
    described: frozenset[str]
    has_returns: bool


def might_define(file: File, name: str) -> bool:
    """A quick test that spares parsing the thousands of pages that only call the API."""
    if name not in file.text:
        return False
    for found in re.finditer(rf"{re.escape(name)}(?![A-Za-z0-9_])", file.text):
        before = file.text[max(0, found.start() - 200) : found.start()].rpartition("\n")[2].strip()
        after = file.text[found.end() : found.end() + 200]
        if before.startswith(("#", "<h")) or re.match(r"\s*\(\s*(\w+[\s*&]+\w|(void)?\))|\s*\n *[=-]{3}", after):
            return True
    return _stem(file) == name


def _stem(file: File) -> str:
    return posixpath.splitext(file.name)[0]


def definitions(file: File, name: str, other_apis: Collection[str]) -> Iterator[Definition]:
    """A definition has a signature or a table of parameters, or else prose under a heading that is only the name."""
    blocks = file.page.blocks
    declared = [each for block in blocks if name in block.text for each in block.signatures if each.name == name]
    if not declared and _stem(file) != name and not any(_is_about(block, name) for block in blocks):
        return
    others = {*other_apis, *(each.name for block in blocks for each in block.signatures)} - {name}
    sections = list(_under_headings(file, name, others)) or list(_after_signatures(blocks, name, others))
    found = [each for section in sections if (each := _read(file, section, name, declared))]
    # A page may give the signature under one heading and the parameters under another.
    for is_template in (False, True):
        alike = [each for each in found if bool(each.signature and each.signature.is_template) == is_template]
        if alike:
            best = max(alike, key=lambda each: len(each.described))
            described = frozenset().union(*(each.described for each in alike if each.signature == best.signature))
            yield Definition(file, best.line, best.signature, described, any(each.has_returns for each in alike))


def _is_about(block: Block, name: str) -> bool:
    return block.kind == "heading" and name in block.text and bool(re.search(whole_word(name), block.text))


def _names_other(block: Block, name: str, others: Collection[str]) -> bool:
    names = _NAME.findall(block.text) if block.kind == "heading" else []
    return name not in names and any(each in others for each in names)


def _under_headings(file: File, name: str, others: Collection[str]) -> Iterator[list[Block]]:
    """Each section whose heading has the name, without subsections on other APIs."""
    section: list[Block] = []
    skipped = None
    title = [Block("heading", 1, name)] if _stem(file) == name else []
    for block in (*title, *file.page.blocks):
        if block.kind == "heading":
            if section and block.level <= section[0].level:
                yield _own_part(section, name)
                section = []
            if skipped is None or block.level <= skipped or _is_about(block, name):
                skipped = block.level if _names_other(block, name, others) else None
        if skipped is None and (section or _is_about(block, name)):
            section.append(block)
    if section:
        yield _own_part(section, name)


def _own_part(section: list[Block], name: str) -> list[Block]:
    """Where APIs share a heading, what follows another's signature is that one's, unless signatures come together."""
    kept, is_ours, is_together = [], True, False
    for block in section:
        names = {each.name for each in block.signatures} & {name, *_NAME.findall(section[0].text)}
        if names:
            is_ours, is_together = name in names or (is_ours and is_together), True
        elif _is_about(block, name) and block is not section[0]:
            is_ours = True
        elif block.kind != "code":
            is_together = False
        if is_ours:
            kept.append(block)
    return kept


def _after_signatures(blocks: Sequence[Block], name: str, others: Collection[str]) -> Iterator[list[Block]]:
    """With no heading to go by, a definition runs from a signature to the next one, or to a new subject."""
    section: list[Block] = []
    for block in blocks:
        is_new_subject = block.kind == "heading" and (not _PART.search(block.text) or _names_other(block, name, others))
        if section and (is_new_subject or (block.signatures and section[-1].kind != "code")):
            yield section
            section = []
        if section or any(each.name == name for each in block.signatures):
            section.append(block)
    if section:
        yield section


def _read(file: File, section: Sequence[Block], name: str, declared: Sequence[Signature]) -> Definition | None:
    own = [each for block in section for each in block.signatures if each.name == name]
    own += [
        each
        for block in section
        for span in block.spans
        for each in Code(span, block.line).signatures(name)
        if each.result
    ]
    signature = next(iter(own or declared), None)
    described = {each.name for each in signature.parameters if _is_said(each.comment)} if signature else set()
    described.update(each for block in section for each in _described(block))
    has_table = any(block.kind == "row" and re.match(r"(?i)param|argument|参数", block.text) for block in section)
    words = _NAME.findall(section[0].text)
    is_titled = section[0].kind == "heading" and not re.sub(r"[\x00-\x7f]|接口|函数", "", section[0].text)
    is_titled = is_titled and all(word == name or word in ("API", "function") for word in words)
    has_prose = any(block.kind == "text" and _is_said(block.text) for block in section)
    if own or has_table or (is_titled and (has_prose or described)):
        return Definition(file, section[0].line, signature, frozenset(described), _has_returns(section))
    return None


def _has_returns(section: Sequence[Block]) -> bool:
    """A bare label, such as the heading "Returns", needs something after it."""
    follows_label = False
    for block in section:
        if follows_label and block.kind != "heading" and not _LABEL.fullmatch(block.text):
            return True
        is_label = block.kind == "heading" or _LABEL.fullmatch(block.text)
        follows_label = bool(is_label and _RETURNS.search(block.text))
        if block.kind == "code":
            if re.search(r"[@\\]ret(urn|val)", block.text):
                return True
        elif (not is_label and _RETURNS.search(block.text)) or (not is_label and _SAYS_RESULT.search(block.text) and not any(_described(block))):
            return True
    return False


def _is_said(text: str) -> bool:
    return not _SAYS_NOTHING.fullmatch(text)


def _described(block: Block) -> Iterator[str]:
    """The names that a block describes: in a table's row, as `name: words`, or as `@param name words`."""
    if block.kind == "row":
        yield from _described_in_row(block)
    elif block.kind == "code":
        tagged = re.findall(r"[@\\]param\s*(?:\[[\w, ]+\])?[ \t]*(\w+)(.*)", block.text)
        yield from (name for name, words in tagged if _is_said(words))
    elif block.kind == "text":
        # Several may share a line, after a label or a semicolon.
        for line in re.split(r"\n|[;\uff1b\u3002]\s*", block.text):
            line = re.sub(r"^(?:param\w*|arguments|参数\w*)\s*[:\uff1a]\s*", "", line.strip(), flags=re.IGNORECASE)
            if found := _LEADING_NAME.match(line):
                rest = line[found.end() :]
                is_marked = _SEPARATOR.match(rest) or found[1] in block.spans or line.startswith(("@", "\\"))
                if is_marked and _is_said(rest):
                    yield found[1]
            if (typed := re.match(r"(?:\w+[ *&]+){1,3}(\w+)\s*[:\uff1a](.*)", line, re.ASCII)) and _is_said(typed[2]):
                yield typed[1]


def _described_in_row(row: Block) -> Iterator[str]:
    columns = row.columns if len(row.columns) == len(row.cells) else [""] * len(row.cells)
    named = [
        index
        for index, title in enumerate(columns)
        if re.search(r"(?i)^(param\w*|arg\w*|name|参数名?称?|名称)$", title)
    ]
    at = next(iter(named), 0)
    telling = [index for index, title in enumerate(columns) if index != at and _DESCRIPTION_COLUMN.search(title)]
    telling = telling or [
        index for index, title in enumerate(columns) if index != at and not _OTHER_COLUMN.search(title)
    ]
    if row.cells is not row.columns and any(_is_said(row.cells[index]) for index in telling):
        cell = re.sub(r"[(\uff08\[][^()\uff08\uff09\[\]]*[)\uff09\]]", "", row.cells[at])
        for part in re.split(r"[,/\uff0c\u3001]", cell):
            yield from _NAME.findall(part)[-1:]
