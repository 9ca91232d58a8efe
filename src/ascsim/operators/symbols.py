"""Asks binutils what objects define and need, and finds the sources that define the rest."""

import os
import re
import subprocess
from collections.abc import Collection, Iterable
from pathlib import Path

from ascsim.source.errors import BuildError

_STANDARD = re.compile(r"(?:[\w ]+ for |[\w ]+ thunk to )?(?:std::|__gnu_cxx::|__cxxabiv1::|operator )")


def defined_by(*files: str | Path) -> frozenset[str]:
    """Raises BuildError."""
    return _symbols("--defined-only", *files)


def needed_by(*files: Path) -> frozenset[str]:
    """What they name and do not define, but for weak names, which may stay null. Raises BuildError."""
    return _symbols("--undefined-only", *files) - defined_by(*files)


def qualified_names(symbols: Collection[str]) -> dict[str, str]:
    """For each C++ symbol that is not the standard library's, the function, variable or class that it stands for."""
    mangled = sorted(each for each in symbols if each.startswith("_Z"))
    names = _output("c++filt", "--no-params", *mangled).splitlines() if mangled else []
    pairs = zip(mangled, names, strict=True)
    return {symbol: re.sub(r"^[\w ]+ for |\[abi:\w+]", "", name) for symbol, name in pairs if not _STANDARD.match(name)}


def functions_among(symbols: Collection[str]) -> set[str]:
    """Of the C++ symbols. Others do not tell."""
    mangled = sorted(each for each in symbols if each.startswith("_Z"))
    names = _output("c++filt", *mangled).splitlines() if mangled else []
    return {symbol for symbol, name in zip(mangled, names, strict=True) if name.endswith((")", " const"))}


def definer_of(qualified: str, paths: Iterable[str]) -> str | None:
    """The first file with a body for a function, a value for a variable, or members for a class."""
    *scopes, name = re.sub(r"<.*>", "", qualified).encode().split(b"::")
    body = rb"\((?:[^;{}()]|\([^()]*\))*\)[\w\s]*"
    # Only a constructor has a colon before its body.
    opening = b"[{:]" if scopes[-1:] == [name] else rb"\{"
    definition = re.compile(rb"(?<![\w.>!(])%s\s*(?:%s%s|[=\[{]|::\w+\s*%s\{)" % (re.escape(name), body, opening, body))
    # To name a scope is not to be in it.
    inner = re.escape(scopes[-1]) if scopes else b""
    inside = re.compile(
        rb"(?:namespace|class|struct)\s[\w\s:]*%s\b|%s(?:<[^;{}]*>)?::\s*%s" % (inner, inner, re.escape(name))
    )
    for path in paths:
        text = Path(path).read_bytes()
        if name not in text or not all(scope in text for scope in scopes):
            continue
        if definition.search(text) and (not scopes or inside.search(text)):
            return path
    return None


def _symbols(*arguments: str | Path) -> frozenset[str]:
    lines = _output("nm", "--portability", "--extern-only", *arguments).splitlines()
    rows = (line.split() for line in lines if line and not line.endswith(":"))
    return frozenset(name for name, kind, *_ in rows if kind not in ("w", "v"))


def _output(*command: str | Path) -> str:
    try:
        return os.fsdecode(subprocess.run(command, check=True, capture_output=True).stdout)
    except (OSError, subprocess.CalledProcessError) as error:
        raise BuildError(f"this operator's build needs a working {command[0]}; install binutils") from error
