"""A file as a syntax tree: preprocessed by the C++ compiler, with an empty file for each header that is not found."""

import os
import re
import shutil
import tempfile
from bisect import bisect_right
from collections.abc import Iterator
from functools import cache
from pathlib import Path

import tree_sitter_cuda
from tree_sitter import Language, Node, Parser

from ascsim.build.compiler import Compiler
from ascsim.build.driver import LARGEST_SOURCE_BYTES, check_source
from ascsim.build.installation import native_dir
from ascsim.build.options import BuildOptions
from ascsim.diagnose.model import Location
from ascsim.diagnose.sources import Names
from ascsim.source.errors import BuildError
from ascsim.source.text import verbatim
from ascsim.source.tokens import unquoted

SAFE_TBUF = "safe_tbuf.h"

_READ_FROM_INSTALLATION = ("ascsim/core/constants.h", "ascsim/memory_sizes.h", SAFE_TBUF)
_MARKER = re.compile(rb'# (\d+) "((?:[^"\\]|\\.)*)"')
# What the grammar cannot read, and says nothing about buffers.
_NOISE = re.compile(rb"\[\s*(?:host\s*,\s*)?aicore\s*(?:,\s*host\s*)?\]|(?<=[.>:])template\b(?!\s*<)")
_DEPENDENCY = re.compile(r"(?:\\.|\S)+")
# Stand-ins lie this deep, so that a missing "../../x.h" has a place too.
_DEPTH = 12


class Source:
    """One preprocessed file and its tree."""

    def __init__(self, preprocessed: bytes, names: Names) -> None:
        lines = []
        self._names = names
        self._origins: list[tuple[str, int]] = []
        self._starts = [0]
        file, number = "", 0
        for line in preprocessed.split(b"\n"):
            if marker := _MARKER.match(line):
                file, number = unquoted(verbatim(marker[2])), int(marker[1])
                continue
            if line.strip() and not line.lstrip().startswith(b"#"):
                lines.append(_NOISE.sub(b" ", line) + b"\n")
                self._origins.append((file, number))
                self._starts.append(self._starts[-1] + len(lines[-1]))
            number += 1
        self.root = _parser().parse(b"".join(lines)).root_node

    def _origin(self, node: Node) -> tuple[str, int]:
        return self._origins[min(bisect_right(self._starts, node.start_byte), len(self._origins)) - 1]

    def location(self, node: Node) -> Location:
        return self._names.location(*self._origin(node))

    def is_in_safe_tbuf(self, node: Node) -> bool:
        return os.path.basename(self._origin(node)[0]) == SAFE_TBUF


@cache
def _parser() -> Parser:
    return Parser(Language(tree_sitter_cuda.language()))


def read_source(path: Path, compiler: Compiler, options: BuildOptions, names: Names) -> Source:
    """Raises BuildError if the file cannot be preprocessed."""
    check_source(path, any_name=True)
    with tempfile.TemporaryDirectory(prefix="ascsim-lint-") as scratch:
        stand_ins = Path(scratch, *["include"] * _DEPTH)
        for name in _READ_FROM_INSTALLATION:
            (stand_ins / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(native_dir() / "include" / name, stand_ins / name)
        flags: list[str | Path] = [
            "-xc++",
            "-std=gnu++17",
            "-w",
            "-nostdinc",
            "-include",
            Path(__file__).with_name("prelude.h"),
        ]
        flags += [f"-D{name}={value}" for name, value in options.chip.vector_macros.items()]
        flags += [*(f"-D{each}" for each in options.defines), *(f"-I{each}" for each in options.include_dirs)]
        flags += [f"-I{stand_ins}", path.absolute()]
        for header in _missing(compiler, flags):
            stand_in = Path(os.path.normpath(stand_ins / header))
            if stand_in.is_relative_to(scratch) and not stand_in.exists():
                stand_in.parent.mkdir(parents=True, exist_ok=True)
                stand_in.touch()
        done = compiler.run([*flags, "-E"])
    # A missing header can break an #if, or leave an #error standing, and the rest is still worth reading.
    complaints = os.fsdecode(done.stderr).rstrip()
    if done.returncode != 0 and (
        not done.stdout or re.search("fatal error|unterminated|too deeply|nested depth", complaints)
    ):
        raise BuildError(f"{path} cannot be preprocessed\n{complaints[:2000]}")
    if len(done.stdout) > LARGEST_SOURCE_BYTES:
        raise BuildError(f"{path} is larger than {LARGEST_SOURCE_BYTES >> 20} MiB with its headers")
    return Source(done.stdout, names)


def _missing(compiler: Compiler, flags: list[str | Path]) -> Iterator[str]:
    """The headers that the file needs and that are not found, as it spells them."""
    rule = os.fsdecode(compiler.run([*flags, "-M", "-MG", "-MT", "x"]).stdout).replace("\\\n", " ")
    # After an error there is no rule, so the file's own directives serve.
    text = os.fsdecode(Path(flags[-1]).read_bytes())
    yield from re.findall(r'^\W*#\s*include\s*[<"]([\w./+-]+\w)[>"]', text, re.MULTILINE)
    for word in _DEPENDENCY.findall(rule)[1:]:
        header = re.sub(r"\\([ #])", r"\1", word).replace("$$", "$")
        if not os.path.isabs(header):
            yield header


def text_of(node: Node | None) -> str:
    """A node's source on one line."""
    return "" if node is None else " ".join((node.text or b"").decode(errors="replace").split())


def part(node: Node, field: str) -> Node | None:
    return node.child_by_field_name(field)


def parts(node: Node, field: str) -> list[Node]:
    """The children of a node's list, such as a call's arguments."""
    child = node.child_by_field_name(field)
    return [] if child is None else child.named_children
