"""Finds every file of the user's that a source may read, whichever macros are defined."""

import os
import re
from collections.abc import Iterable, Sequence
from contextlib import suppress

_DIRECTIVE = re.compile(
    rb'^(?:\xef\xbb\xbf)?[ \t]*#[ \t]*(?:include|define[ \t]+\w+)[ \t]*(?:"([^"\n]+)"|<([^>\n]+)>)', re.M
)


def reachable(sources: Iterable[str], folders: Sequence[str]) -> dict[str, bytes]:
    """The content of each, by its path. A macro that holds a file's name counts as including it."""
    found: dict[str, bytes] = {}
    pending = [os.path.abspath(source) for source in sources]
    while pending:
        path = pending.pop()
        if os.path.normpath(path) in found:
            continue
        with suppress(OSError), open(path, "rb") as file:
            content = found[os.path.normpath(path)] = file.read()
            for quoted, bracketed in _DIRECTIVE.findall(content):
                places = [os.path.dirname(path), *folders] if quoted else folders
                candidates = (os.path.join(place, os.fsdecode(quoted or bracketed)) for place in places)
                pending += [*filter(os.path.isfile, candidates)][:1]
    return found
