"""The table of the ACL C API, as the declarations of each header."""

import re
import tomllib
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any


@dataclass(frozen=True)
class Header:
    """A header under acl/. Types and functions are C declarations, without their semicolons."""

    name: str
    includes: tuple[str, ...]
    constants: dict[str, str]
    types: tuple[str, ...]
    functions: tuple[str, ...]

    @property
    def function_names(self) -> list[str]:
        """The name of each function."""
        return [re.findall(r"(\w+)\(", declaration)[0] for declaration in self.functions]


def _type(name: str, kind: str, text: str) -> str:
    text = " ".join(text.split())
    if kind == "alias":
        return f"typedef {text} {name}"
    if kind == "callback":
        return f"typedef {text.replace('(', f'(*{name})(', 1)}"
    return f"typedef {kind} {name} {{ {text} }} {name}"


def _header(name: str, row: dict[str, Any]) -> Header:
    types = [
        *(f"typedef void* {handle}" for handle in row.get("handles", "").split()),
        *(f"typedef struct {opaque} {opaque}" for opaque in row.get("opaque", "").split()),
        *(_type(enum, "enum", ", ".join(values.split())) for enum, values in row.get("enums", {}).items()),
        *(_type(each, kind, text) for each, form in row.get("types", {}).items() for kind, text in form.items()),
    ]
    constants = dict(constant.split("=") for constant in row.get("constants", "").split())
    return Header(f"{name}.h", tuple(row["includes"]), constants, tuple(types), tuple(row.get("functions", ())))


@cache
def all_headers() -> tuple[Header, ...]:
    """Every header, in the table's order."""
    table = tomllib.loads(Path(__file__).with_name("acl.toml").read_text(encoding="utf-8"))
    return tuple(_header(name, row) for name, row in table.items())
