"""The large headers of PyTorch and of the operator framework, and whether a unit can have them read first."""

import os
import re
from collections.abc import Collection, Iterable
from pathlib import Path

from ascsim.build import cache
from ascsim.build.dependencies import stamp_of
from ascsim.build.installation import is_our_header
from ascsim.source.tokens import unquoted

# Of each row, the first that a unit includes is precompiled. Few combinations arise, so projects share them.
_OF_PYTORCH = (
    ("torch/extension.h", "torch/all.h", "torch/types.h", "ATen/ATen.h", "ATen/core/Tensor.h"),
    ("torch/library.h",),
)
_OF_OPERATORS = (
    ("register/op_def_registry.h", "register/op_impl_registry.h", "register/tilingdata_base.h"),
    ("tiling/tiling_api.h",),
    ("aclnn/opdev/op_dfx.h", "aclnn/opdev/op_executor.h"),
)
_MARKER_OR_MACRO = re.compile(r'\n#(?: \d+ "((?:[^"\\\n]|\\.)*)"([ \d]*)(?=\n)|(define|undef) (\w+))')


def umbrellas_among(files: Collection[str]) -> list[str]:
    """Those to precompile for a unit that reads these files."""

    def chosen(rows: Iterable[Iterable[str]], candidates: Collection[str]) -> list[str]:
        found = ([file for name in row for file in sorted(candidates) if file.endswith(f"/{name}")] for row in rows)
        return [os.path.realpath(row[0]) for row in found if row]

    ends = tuple(f"/{name}" for row in _OF_OPERATORS for name in row)
    return chosen(_OF_PYTORCH, files) or chosen(
        _OF_OPERATORS, [file for file in files if file.endswith(ends) and is_our_header(file)]
    )


def including(umbrellas: Iterable[str]) -> bytes:
    """As system headers, because a precompiled one loses the pragmas that silence its warnings."""
    return os.fsencode("".join(["#pragma GCC system_header\n", *(f"#include <{each}>\n" for each in umbrellas)]))


def words_in(files: Collection[str]) -> tuple[frozenset[str], str]:
    """Every word of these files, and a key that changes with them."""

    def fill(folder: Path) -> None:
        words = {word for file in files for word in re.findall(rb"[A-Za-z_]\w*", Path(file).read_bytes())}
        (folder / "words").write_bytes(b" ".join(words))

    key = cache.digest([(file, stamp_of(file)) for file in sorted(files)])
    return frozenset((cache.obtain("words", key, fill) / "words").read_text(encoding="ascii").split()), key


def macros_met_by(library: Collection[str], text: str) -> set[str]:
    """Those that the user's files have defined or undefined when one of the library's is read.

    `text` is preprocessed, with the definitions of macros left in.
    """
    met: set[str] = set()
    changed: dict[str, str] = {}
    is_in_library: dict[str, bool] = {}
    is_users = False
    for literal, marks, directive, name in _MARKER_OR_MACRO.findall(text):
        if not directive:
            if literal not in is_in_library:
                is_in_library[literal] = os.path.realpath(unquoted(literal)) in library
            is_users = not (is_in_library[literal] or "3" in marks or literal.startswith("<"))
            met.update(changed if is_in_library[literal] else ())
        elif is_users and directive == "undef" and changed.get(name) == "define":
            del changed[name]
        elif is_users:
            changed.setdefault(name, directive)
    return met
