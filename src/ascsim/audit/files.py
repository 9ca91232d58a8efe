"""Lists and reads a repository's files, without ever leaving it."""

import os
import stat
from collections.abc import Iterator
from pathlib import Path

from ascsim.source.text import decode

LARGEST_FILE = 4 << 20
MOST_FILES = 500_000


class AuditError(Exception):
    """The audit cannot be made. The message says why."""


class Tree:
    """Paths are relative, with slashes. `skipped` gives the key of a reason for each that could not be read."""

    def __init__(self, root: Path) -> None:
        if not os.path.isdir(root):
            raise AuditError(f"{root} is not a folder")
        self.root = os.path.realpath(root)
        self.skipped: dict[str, str] = {}
        self._resolved: dict[str, str | None] = {}

    def resolve(self, path: str) -> str | None:
        """Where a path leads after symbolic links, or None if that is outside."""
        if path not in self._resolved:
            is_plain = "\0" not in path and path.partition("/")[0] != ".."
            real = os.path.relpath(os.path.realpath(os.path.join(self.root, path)), self.root) if is_plain else ".."
            self._resolved[path] = None if real.partition("/")[0] == ".." else real
        return self._resolved[path]

    def exists(self, path: str) -> bool:
        return (real := self.resolve(path)) is not None and os.path.exists(os.path.join(self.root, real))

    def is_folder(self, path: str) -> bool:
        return (real := self.resolve(path)) is not None and os.path.isdir(os.path.join(self.root, real))

    def names(self, folder: str) -> list[str]:
        """What a folder holds, in order, without what is hidden."""
        try:
            return sorted(name for name in os.listdir(os.path.join(self.root, folder)) if not name.startswith("."))
        except OSError:
            self.skipped[folder or "."] = "unreadable"
            return []

    def walk(self, top: str) -> Iterator[str]:
        """Each file once. Symbolic links wait until the end, so that a file is known by its own name if it can be."""
        seen: set[str] = set()
        paths: list[tuple[str, str | None]] = [(top, None)]
        links: list[str] = []
        while paths or links:
            path, real = paths.pop() if paths else (links.pop(), None)
            real = real or self.resolve(path)
            if real is None or not os.path.exists(os.path.join(self.root, real)):
                self.skipped[path] = "outside" if real is None else "broken"
            elif real not in seen:
                seen.add(real)
                if len(seen) > MOST_FILES:
                    raise AuditError(f"{self.root} has more than the {MOST_FILES:,} files that an audit reads")
                if not os.path.isdir(os.path.join(self.root, real)):
                    yield path
                    continue
                for name in reversed(self.names(path)):
                    child, target = (os.path.normpath(os.path.join(each, name)) for each in (path, real))
                    if os.path.islink(os.path.join(self.root, target)):
                        links.append(child)
                    else:
                        paths.append((child, target))

    def read(self, path: str) -> str | None:
        """The text of a file that `walk` gave, in UTF-8, UTF-16 or GBK."""
        try:
            full = os.path.join(self.root, path)
            facts = os.stat(full)
            if not stat.S_ISREG(facts.st_mode) or facts.st_size > LARGEST_FILE:
                self.skipped[path] = "large" if facts.st_size > LARGEST_FILE else "unreadable"
                return None
            text = decode(Path(full).read_bytes())
        except OSError:
            self.skipped[path] = "unreadable"
            return None
        if text.count("\0") * 1000 > max(len(text), 1000) or text.startswith("\0"):
            self.skipped[path] = "binary"
            return None
        return text.replace("\0", "").replace("\r\n", "\n").replace("\r", "\n")
