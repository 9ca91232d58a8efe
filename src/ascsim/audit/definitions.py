"""Finds the part of a page that defines an API."""

import posixpath
import re
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass

from ascsim.audit import parameters
from ascsim.audit.code import Signature, whole_word
from ascsim.audit.markdown import BOLD, Block
from ascsim.audit.parameters import NAME, is_label, is_said, name_column
from ascsim.audit.repository import File

_KIND = "API|[Ff]unction|接口|函数"


@dataclass(frozen=True)
class Definition:
    file: File
    line: int
    signature: Signature | None
    described: frozenset[str]
    has_returns: bool


def might_define(file: File, name: str) -> bool:
    """A quick test that spares parsing the thousands of pages that only call the API."""
    for found in re.finditer(rf"{re.escape(name)}(?![A-Za-z0-9_])", file.text):
        before = file.text[max(0, found.start() - 200) : found.start()].rpartition("\n")[2].strip()
        after = file.text[found.end() : found.end() + 200]
        if before.startswith(("#", "<h", "**")) or re.match(r"\s*\(\s*(\w+[\s*&]+\w|(void)?\))|\s*\n *[=-]{3}", after):
            return True
    return _stem(file) == name


def _stem(file: File) -> str:
    return posixpath.splitext(file.name)[0]


def in_source(file: File, name: str) -> Iterator[Definition]:
    """A declaration with a comment on its parameters or its result, in a header among the docs or the examples."""
    for signature in file.code.signatures(name):
        said = parameters.read([], signature, ())
        if said.has_returns or not said.described.isdisjoint(each.name for each in signature.parameters):
            yield Definition(file, signature.line, signature, said.described, said.has_returns)


def in_page(file: File, name: str, usual: Sequence[str], other_apis: Collection[str]) -> Iterator[Definition]:
    """A definition has a signature or describes parameters, or else has prose under a heading that is only the name."""
    blocks = file.page.blocks
    naming = [block for block in blocks if name in block.text]
    declared = [each for block in naming for each in block.signatures if each.name == name]
    sections = []
    if declared or _stem(file) == name or any(_is_about(block, name) for block in naming):
        others = {*other_apis, *(each.name for block in blocks for each in block.signatures)} - {name}
        sections = list(_under_headings(file, name, others))
        if not any(each.name == name for section in sections for block in section for each in block.signatures):
            sections += (_own_part(each, name, others) for each in _after_signatures(blocks, name, others))
    if any(block.kind == "row" and name_column(block) for block in naming):
        sections += _in_shared_table(blocks, name)
    found = [each for section in sections if (each := _read(file, section, name, usual, declared))]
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
    names = NAME.findall(block.text) if block.kind == "heading" else []
    is_sibling = len(names) == 1 and names[0].startswith(name[:3]) and re.fullmatch(r"acl[a-z]*[A-Z]\w+", names[0])
    return name not in names and (bool(is_sibling) or any(each in others for each in names))


def _under_headings(file: File, name: str, others: Collection[str]) -> Iterator[list[Block]]:
    """Each section whose heading has the name, without subsections on other APIs."""
    section: list[Block] = []
    skipped = None
    title = [Block("heading", 1, name)] if _stem(file) == name else []
    for block in (*title, *file.page.blocks):
        if block.kind == "heading":
            is_ours, is_other = _is_about(block, name), _names_other(block, name, others)
            # "Parameters" belongs to the API above it, even at the same level.
            level = block.level + (not is_ours and not is_other and (block.level == BOLD or is_label(block)))
            if section and level <= section[0].level:
                yield _own_part(section, name, others)
                section = []
            if skipped is None or level <= skipped or is_ours:
                skipped = level if is_other else None
        if skipped is None and (section or _is_about(block, name)):
            section.append(block)
    if section:
        yield _own_part(section, name, others)


def _own_part(section: list[Block], name: str, others: Collection[str]) -> list[Block]:
    """What follows another API's signature is that one's, unless the signatures come together."""
    kept, is_ours, is_together = [], True, False
    for block in section:
        names = {each.name for each in block.signatures if each.is_prototype or each.name == name}
        if names and (name in names or not names.isdisjoint(others)):
            is_ours, is_together = name in names or (is_ours and is_together), True
        elif subject := name if _is_about(block, name) else _subject(block, {name, *others}):
            is_ours = subject == name
        elif block.kind != "code":
            is_together = False
        if is_ours or block is section[0]:
            kept.append(block)
    return kept


def _subject(block: Block, apis: Collection[str]) -> str | None:
    """The API that a line such as "Parameters of aclnnAdd:" introduces."""
    is_lead = (
        block.kind == "text" and len(block.text) <= 80 and re.search(r"(?i)(param|argum|参数).*[:\uff1a]$", block.text)
    )
    return next((each for each in NAME.findall(block.text) if each in apis), None) if is_lead else None


def _after_signatures(blocks: Sequence[Block], name: str, others: Collection[str]) -> Iterator[list[Block]]:
    """With no heading to go by, a definition runs from a signature to the next one, or to a new subject."""
    section: list[Block] = []
    level = own_level = 0
    for block in blocks:
        is_heading = block.kind == "heading"
        is_new_subject = is_heading and block.level <= own_level and not is_label(block)
        is_next = block.signatures and section and not section[-1].signatures
        if section and (is_new_subject or is_next or _names_other(block, name, others)):
            yield section
            section = []
        level = block.level if is_heading and not is_label(block) else level
        if not section and any(each.name == name for each in block.signatures):
            section, own_level = [block], level
        elif section:
            section.append(block)
    if section:
        yield section


def _in_shared_table(blocks: Sequence[Block], name: str) -> Iterator[list[Block]]:
    """The API's rows in a table whose first column names APIs and whose later one names parameters."""
    rows, is_ours = [], False
    for block in blocks:
        is_row = block.kind == "row" and name_column(block)
        is_ours = bool(is_row and (re.search(whole_word(name), block.cells[0]) if block.cells[0] else is_ours))
        rows += [block] if is_ours else []
    if rows:
        yield rows


def _read(
    file: File, section: Sequence[Block], name: str, usual: Sequence[str], declared: Sequence[Signature]
) -> Definition | None:
    own = [each for block in section for each in block.signatures if each.name == name]
    signature = next(iter(own or declared), None)
    expected = [each.name for each in signature.parameters] if signature else usual
    said = parameters.read(section, signature, expected)
    title = section[0].text if section[0].kind == "heading" else ""
    is_titled = bool(re.fullmatch(rf"[\W\d]*(?:{_KIND})?\W*{name}(?:\(.*\))?\W*(?:{_KIND})?", title))
    has_prose = any(block.kind == "text" and is_said(block.text) for block in section)
    is_subject = NAME.findall(title)[:1] == [name] and said.has_returns and not expected
    if own or said.has_table or not said.described.isdisjoint(expected) or (is_titled and has_prose) or is_subject:
        return Definition(file, section[0].line, signature, said.described, said.has_returns)
    return None
