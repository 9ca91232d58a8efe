"""What a newcomer may read of a repository, and the headers to hold it against. Files are parsed when first needed."""

import os
import posixpath
import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from ascsim.audit import markdown
from ascsim.audit.code import Code
from ascsim.audit.files import AuditError, Tree

DOCS = ("docs", "doc")
EXAMPLES = ("example", "examples", "sample", "samples")
MENUS = ("mkdocs.yml", "mkdocs.yaml")
_INCLUDES = ("include", "inc", "pkg_inc")
_PAGES = (".md", ".markdown")
_HEADERS = (".h", ".hpp", ".hh")
_SOURCES = (".c", ".cc", ".cpp", ".cxx", ".asc", ".cce", *_HEADERS)
_SCRIPTS = ("cmakelists.txt", "makefile", ".cmake", ".sh", ".bash", ".mk")
_QUICK_START = re.compile(r"quick[-_ ]?start|get(ting)?[-_ ]?started|hello|快速|入门", re.IGNORECASE)
_ALL_RETURN = re.compile(
    r"(?:\b(?:[Aa]ll|[Ee]very|[Ee]ach)\b[^.\n]{0,40}\b(?:function|call|API|interface)s?\b[^.\n]{0,30}\breturns?\b"
    r"|(?:所有|全部|每个)[^\n。]{0,16}(?:接口|函数)[^\n。]{0,20}返回)[^\n]{0,80}(?i:success|成功)"
)


@dataclass
class File:
    """A reference's `path` starts with its folder's name and a colon."""

    path: str
    text: str
    in_docs: bool

    @property
    def name(self) -> str:
        return posixpath.basename(self.path)

    @property
    def is_page(self) -> bool:
        return self.path.lower().endswith(_PAGES)

    @property
    def is_quick_start(self) -> bool:
        return bool(_QUICK_START.search(self.path))

    @property
    def is_troubleshooting(self) -> bool:
        return bool(re.search(r"(?i)faq|error|troubleshoot|常见问题|错误", posixpath.dirname(self.path)))

    @cached_property
    def page(self) -> markdown.Page:
        return markdown.parse(self.path, self.text)

    @cached_property
    def code(self) -> Code:
        return Code(self.text if self.path.lower().endswith(_SOURCES) else "")

    @cached_property
    def live(self) -> str:
        """A source's or a script's text without its comments."""
        return self.code.live or without_hash_comments(self.text)


def without_hash_comments(text: str) -> str:
    return re.sub(r"(?<!\S)#(?!include).*", "", text)


class Sources:
    """Markdown pages, the sources and build scripts of examples, and headers."""

    def __init__(self, root: Path) -> None:
        self.tree = Tree(root)
        self.name = os.path.basename(self.tree.root)
        self.pages: list[File] = []
        self.examples: list[File] = []
        self.headers: list[File] = []

    @cached_property
    def says_what_all_return(self) -> bool:
        """One sentence may give the return codes of every call."""
        return any(file.in_docs and _ALL_RETURN.search(file.text) for file in self.pages)

    def _add(self, files: list[File], path: str, *, in_docs: bool = False, prefix: str = "") -> None:
        if (text := self.tree.read(path)) is not None:
            files.append(File(prefix + path, text, in_docs))


class Repository(Sources):
    """The audited one. `front` are the pages at its top and a site's menus, which count only for their links."""

    def __init__(self, root: Path, docs: Sequence[str] = (), examples: Sequence[str] = ()) -> None:
        super().__init__(root)
        top = self.tree.names("")
        self.docs_folders = self._folders(docs, top, DOCS)
        self.example_folders = self._folders(examples, top, EXAMPLES)
        self.front: list[File] = []
        paths = {path: True for folder in self.docs_folders for path in self.tree.walk(folder)}
        paths |= {path: False for folder in self.example_folders for path in self.tree.walk(folder)}
        for path, in_docs in sorted(paths.items()):
            if path.lower().endswith(_PAGES):
                self._add(self.pages, path, in_docs=in_docs)
            elif path.lower().endswith(_SOURCES + _SCRIPTS):
                self._add(self.examples, path, in_docs=in_docs)
        for folder in self._folders((), top, _INCLUDES):
            for path in self.tree.walk(folder):
                if path.lower().endswith(_HEADERS):
                    self._add(self.headers, path)
        for name in top:
            if name.lower().endswith((*_PAGES, *MENUS)) and name not in paths and self.tree.exists(name):
                self._add(self.front, name)
        # The first page that names a thing is the one that is cited.
        self.pages.sort(key=lambda file: file.is_troubleshooting)
        if not self.pages and not self.examples:
            unread = "".join(f"; {path} was not read ({why})" for path, why in sorted(self.tree.skipped.items())[:3])
            raise AuditError(
                f"{root} has no docs to audit: no Markdown in docs/ and no code in example/{unread}. "
                "--docs and --examples name other folders"
            )

    def _folders(self, given: Sequence[str], top: Sequence[str], usual: Sequence[str]) -> list[str]:
        folders = [posixpath.normpath(each) for each in given]
        for folder in folders:
            if posixpath.isabs(folder) or not self.tree.is_folder(folder):
                raise AuditError(f"{folder} is not a folder inside the repository; give its path from the top")
        return folders or [name for name in top if name.lower() in usual]

    def holds(self, path: Path) -> bool:
        """Whether a file written there would be read by the next audit."""
        real = Path(os.path.realpath(path))
        read = (Path(os.path.realpath(Path(self.tree.root, each))) for each in self.docs_folders + self.example_folders)
        return real == Path(self.tree.root) or any(map(real.is_relative_to, read))


class Reference(Sources):
    """Another repository. Operator libraries keep docs and examples beside each operator, so all of it is searched."""

    def __init__(self, root: Path) -> None:
        super().__init__(root)
        # General pages lie nearer the top than an operator's own, and are the better ones to cite.
        for path in sorted(self.tree.walk("."), key=lambda path: (path.split("/")[0] not in DOCS, path)):
            *folders, name = path.lower().split("/")
            if name.endswith(_PAGES):
                self._add(self.pages, path, in_docs=True, prefix=f"{self.name}:")
            elif name.endswith(_SOURCES + _SCRIPTS) and any(folder in EXAMPLES for folder in folders):
                self._add(self.examples, path, prefix=f"{self.name}:")
        if not self.pages and not self.examples:
            raise AuditError(f"the reference {root} has no Markdown and no examples")
