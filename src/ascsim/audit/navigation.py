"""Follows the links of a repository's pages, to find dead ones and pages that nothing links to."""

import posixpath
import re
from collections.abc import Iterator, Mapping, Set
from dataclasses import dataclass
from typing import Literal
from urllib.parse import unquote

from ascsim.audit.markdown import Link, anchor
from ascsim.audit.repository import File, Repository

_ELSEWHERE = re.compile(r"[A-Za-z][A-Za-z0-9+.-]*:|//|www\.")
_INDEX = re.compile(r"(readme|index|summary|_sidebar)([-_.][a-z-]{2,5})?\.\w+", re.IGNORECASE)


@dataclass(frozen=True)
class DeadLink:
    """`path` is what it names, from the repository's top."""

    page: str
    link: Link
    path: str
    reason: Literal["missing", "anchor", "outside"]

    @property
    def target(self) -> str:
        return unquote(self.link.target)


@dataclass(frozen=True)
class Navigation:
    dead: list[DeadLink]
    orphans: list[str]


def is_index(path: str) -> bool:
    """Such a page is found by opening its folder."""
    return bool(_INDEX.fullmatch(posixpath.basename(path)))


def follow_links(repository: Repository) -> Navigation:
    tree = repository.tree
    pages: dict[str | None, File] = {tree.resolve(file.path): file for file in repository.pages}
    dead, reached = [], set(map(tree.resolve, _in_menus(repository)))
    for file in (*repository.pages, *repository.front):
        for link in file.page.links if file.is_page else ():
            if not link.target or _ELSEWHERE.match(link.target):
                continue
            address, _, fragment = link.target.partition("#")
            path = _path(file.path, unquote(address.partition("?")[0]))
            # A site's generator turns page.md into page.html or page/.
            source = f"{path.removesuffix('.html')}.md"
            path = source if not tree.exists(path) and tree.exists(source) else path
            real = tree.resolve(path)
            if real != tree.resolve(file.path):
                reached.add(real)
            if real is None or not tree.exists(path):
                dead.append(DeadLink(file.path, link, path, "outside" if real is None else "missing"))
            elif real in pages and not _has_anchor(pages[real], unquote(fragment)):
                dead.append(DeadLink(file.path, link, path, "anchor"))
    front = {file.path for file in repository.front}
    docs = {real: file for real, file in pages.items() if real and file.in_docs}
    return Navigation([each for each in dead if each.page not in front], _orphans(docs, reached))


def _in_menus(repository: Repository) -> Iterator[str]:
    for menu in (file for file in repository.front if not file.is_page):
        names = re.findall(r"(?<![^\s\"':])[^\s\"':]+\.md\b", menu.text)
        yield from (posixpath.join(folder, name) for folder in repository.docs_folders for name in names)


def _orphans(docs: Mapping[str, File], reached: Set[str | None]) -> list[str]:
    """A folder with no index shows its files, and docs with no index and no links are read from that list."""
    indexed = {posixpath.dirname(real) for real, file in docs.items() if is_index(file.path)}
    if not indexed and reached.isdisjoint(docs):
        return []
    listed = reached - indexed
    return [
        file.path
        for real, file in docs.items()
        if real not in reached and posixpath.dirname(real) not in listed and not is_index(file.path)
        if indexed or not file.is_quick_start
    ]


def _path(page: str, address: str) -> str:
    if not address:
        return page
    return posixpath.normpath(
        address.lstrip("/") if address[0] == "/" else posixpath.join(posixpath.dirname(page), address)
    )


def _has_anchor(file: File, fragment: str) -> bool:
    return (
        not anchor(fragment)
        or bool(re.fullmatch(r"top|L\d+(-L?\d+)?", fragment))
        or anchor(fragment) in file.page.anchors
    )
