"""Follows the links of a repository's pages, to find dead ones and pages that nothing links to."""

import posixpath
import re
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
    dead, reached = [], set()
    for file in (*repository.pages, *repository.front):
        for link in file.page.links:
            if not link.target or _ELSEWHERE.match(link.target):
                continue
            address, _, fragment = link.target.partition("#")
            path = _path(file.path, unquote(address.partition("?")[0]))
            real = tree.resolve(path)
            if real != tree.resolve(file.path):
                reached.add(real)
            if real is None or not tree.exists(path):
                dead.append(DeadLink(file.path, link, path, "outside" if real is None else "missing"))
            elif real in pages and not _has_anchor(pages[real], unquote(fragment)):
                dead.append(DeadLink(file.path, link, path, "anchor"))
    front = {file.path for file in repository.front}
    orphans = [file.path for real, file in pages.items() if file.in_docs and real not in reached]
    return Navigation(
        [each for each in dead if each.page not in front], [each for each in orphans if not is_index(each)]
    )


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
