"""The table of element-wise vector operations."""

import tomllib
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path


@dataclass(frozen=True)
class VectorOperation:
    """One row of vector.toml."""

    name: str
    sources: int = 1
    calls: Sequence[str] = ()
    scalar: str = ""
    reals: str = ""
    integers: str = ""
    signed: str = ""
    saturates: bool = False
    iterative: bool = False


@cache
def all_vector_operations() -> list[VectorOperation]:
    """By their number of sources, which the library tells by comparing enumerators."""
    table = tomllib.loads(Path(__file__).with_suffix(".toml").read_text(encoding="utf-8"))
    return sorted((VectorOperation(name, **row) for name, row in table.items()), key=lambda each: each.sources)
