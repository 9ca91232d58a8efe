"""What a package must know of its hand-written aclnn code: the functions that it defines, and those that it calls."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from ascsim.operators.aclnn import INNER, OWN
from ascsim.operators.project import HostSource
from ascsim.operators.symbols import defined_by, needed_by
from ascsim.source.text import without_bom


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
        """C++ that gives its functions their second symbols."""
        lines = ['#include "ascsim/abi.h"']
        for name in self.functions:
            if {name, name + OWN} <= self.defined:
                continue
            known, other = (name, name + OWN) if name in self.defined else (name + OWN, name)
            lines.append(f'extern "C" void ascsim_{name}() __asm__("{known}");')
            lines.append(f'extern "C" {{ static auto ascsim_find_{name}() {{ return &ascsim_{name}; }} }}')
            lines.append(f'ASCSIM_EXPORT void {other}() __attribute__((ifunc("ascsim_find_{name}")));')
        return "\n".join([*lines, ""])


def handwritten_of(sources: Sequence[HostSource], objects: Sequence[Path], others: Sequence[Path]) -> Handwritten:
    """`others` are the package's other objects, which may hold level-0 operators. Raises BuildError."""
    if not sources:
        return Handwritten()
    found = Handwritten(defined_by(*objects), needed_by(*objects, *others))
    found.headers.update(_headers(sources, found.functions))
    return found


def _headers(sources: Sequence[HostSource], functions: Collection[str]) -> Iterator[tuple[str, bytes]]:
    """Each names the second symbols of its functions, as a generated header does."""
    for folder in dict.fromkeys(each.path.parent for each in sources):
        for path in sorted(folder.glob("aclnn_*.h")):
            text = without_bom(path.read_bytes())
            own = [name for name in functions if name.encode() in text and not name.startswith(INNER)]
            yield path.name, "".join(f"#pragma redefine_extname {name} {name}{OWN}\n" for name in own).encode() + text
