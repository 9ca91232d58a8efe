"""The tables of documented constraints. Each row becomes a check in the library, a test, and a line of the manual.

A subject is what one or more calls are checked on. Its `names` are the integers and flags that the library gives, and
its `example` is a legal use, in a kernel or on the host. A row `holds` a C++ condition on those names, and `says` it in
words. `breaks` has the changes that make the example violate it, as pairs of an old and a new text. A row is a warning
if a device may still give the right result, or if ascsim's own tilings may be the cause.
"""

import re
import tomllib
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path


@dataclass(frozen=True)
class Constraint:
    says: str
    holds: str
    breaks: Sequence[tuple[str, str]]
    warning: bool = False


@dataclass(frozen=True)
class Subject:
    name: str
    title: str
    names: Sequence[str]
    example: str
    rows: Sequence[Constraint]
    flags: Sequence[str] = ()

    def shown(self, row: Constraint) -> list[str]:
        """The integers that a finding gives the values of."""
        return [word for word in dict.fromkeys(re.findall(r"\w+", row.holds)) if word in self.names]


@cache
def all_subjects() -> list[Subject]:
    subjects = []
    for path in sorted(Path(__file__).parent.glob("*.toml")):
        table = tomllib.loads(path.read_text(encoding="utf-8"))
        shared = {"example": table.pop("example")}
        for name, fields in table.items():
            rows = [Constraint(**row) for row in fields.pop("rows")]
            subjects.append(Subject(name, rows=rows, **shared | fields))
    return subjects
