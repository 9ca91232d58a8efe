"""The table of ACL error codes."""

import tomllib
from dataclasses import dataclass
from functools import cache
from pathlib import Path


@dataclass(frozen=True)
class AclError:
    """A code, the name of its constant, what it means and what usually leads to it."""

    code: int
    name: str
    meaning: str
    causes: tuple[str, ...]


@cache
def all_errors() -> tuple[AclError, ...]:
    """Every code, in the table's order."""
    table = tomllib.loads(Path(__file__).with_name("errors.toml").read_text(encoding="utf-8"))
    return tuple(
        AclError(row["code"], name, row["meaning"], tuple(row.get("causes", ()))) for name, row in table.items()
    )


def find_error(code_or_name: int | str) -> AclError | None:
    """The error with this code, or with this name in any letter case."""
    key = str(code_or_name).upper()
    return next((error for error in all_errors() if key in (str(error.code), error.name)), None)
