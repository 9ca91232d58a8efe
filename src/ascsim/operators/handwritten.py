"""What a package must know of its hand-written aclnn code: the functions that it defines, and those that it calls."""

import os
import subprocess
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from ascsim.build.errors import BuildError
from ascsim.build.link import library as runtime_library
from ascsim.operators.aclnn import INNER, OWN
from ascsim.operators.project import HostSource

_LEVEL0 = "_ZN4l0op"


@dataclass(frozen=True)
class Handwritten:
    """Functions go by their symbols."""

    defined: frozenset[str] = frozenset()
    called: frozenset[str] = frozenset()  # And not defined.
    headers: dict[str, bytes] = field(default_factory=dict)  # By name, as they are installed.

    @property
    def functions(self) -> list[str]:
        """Its aclnn functions."""
        return sorted({each.removesuffix(OWN) for each in self.defined if each.startswith("aclnn")})

    def source(self) -> str:
        """C++ that gives its functions their second symbols, and stands in for the level-0 operators that we lack."""
        lines = ['#include "ascsim/host/op_api.h"']
        for name in self.functions:
            if {name, name + OWN} <= self.defined:
                continue
            known, other = (name, name + OWN) if name in self.defined else (name + OWN, name)
            lines.append(f'extern "C" void ascsim_{name}() __asm__("{known}");')
            lines.append(f'extern "C" {{ static auto ascsim_find_{name}() {{ return &ascsim_{name}; }} }}')
            lines.append(f'ASCSIM_EXPORT void {other}() __attribute__((ifunc("ascsim_find_{name}")));')
        wanted = {each for each in self.called if each.startswith(_LEVEL0)}
        for symbol in sorted(wanted and wanted - _symbols("-D", "--defined-only", runtime_library())):
            name = _output("c++filt", "--no-params", symbol).strip()
            lines.append(f'extern "C" void {symbol}() {{ ascsim_unsupported(ASCSIM_CALL("{name}"), "{name}"); }}')
        return "\n".join([*lines, ""])


def handwritten_of(sources: Sequence[HostSource], objects: Sequence[Path], others: Sequence[Path]) -> Handwritten:
    """`others` are the package's other objects, which may hold level-0 operators. Raises BuildError."""
    if not sources:
        return Handwritten()
    everything = [*objects, *others]
    called = _symbols("--undefined-only", *everything) - _symbols("--defined-only", *everything)
    found = Handwritten(_symbols("--defined-only", *objects), called)
    found.headers.update(_headers(sources, found.functions))
    return found


def _headers(sources: Sequence[HostSource], functions: Collection[str]) -> Iterator[tuple[str, bytes]]:
    """Each names the second symbols of its functions, as a generated header does."""
    for folder in dict.fromkeys(each.path.parent for each in sources):
        for path in sorted(folder.glob("aclnn_*.h")):
            text = path.read_bytes().removeprefix(b"\xef\xbb\xbf")
            own = [name for name in functions if name.encode() in text and not name.startswith(INNER)]
            yield path.name, "".join(f"#pragma redefine_extname {name} {name}{OWN}\n" for name in own).encode() + text


def _symbols(*arguments: str | Path) -> frozenset[str]:
    lines = _output("nm", "--portability", "--extern-only", *arguments).splitlines()
    return frozenset(line.split()[0] for line in lines if line and not line.endswith(":"))


def _output(*command: str | Path) -> str:
    try:
        return os.fsdecode(subprocess.run(command, check=True, capture_output=True).stdout)
    except (OSError, subprocess.CalledProcessError) as error:
        raise BuildError(f"hand-written aclnn code needs a working {command[0]}; install binutils") from error
