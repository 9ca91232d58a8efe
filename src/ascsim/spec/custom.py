"""The table of what custom operators share."""

import tomllib
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any


@dataclass(frozen=True)
class ElementType:
    """One of the graph engine's types. ACL gives it the same number."""

    name: str  # Without DT_.
    number: int
    bits: int = 0
    kernel: str = "unknown"
    also: str = ""


@cache
def _table() -> dict[str, Any]:
    return tomllib.loads(Path(__file__).with_name("custom.toml").read_text(encoding="utf-8"))


@cache
def element_types() -> Mapping[int, ElementType]:
    """By number."""
    return {row["number"]: ElementType(name, **row) for name, row in _table()["types"].items()}


def find_type(spelling: str) -> ElementType | None:
    """The type that a JSON file calls `float16`, `fp16` or `DT_FLOAT16`."""
    wanted = spelling.strip().lower().removeprefix("dt_")
    return next((each for each in element_types().values() if wanted in (each.name.lower(), *each.also.split())), None)


def formats() -> list[str]:
    """Their names without FORMAT_, by number."""
    return list(_table()["formats"].split())


def find_format(spelling: str) -> int | None:
    wanted = spelling.strip().upper().removeprefix("FORMAT_")
    return next((number for number, name in enumerate(formats()) if name.upper() == wanted), None)


def forwarded_headers() -> dict[str, str]:
    """For each real header of the host framework that has no file of its own, the one of ours that holds it."""
    return {path: ours for ours, paths in _table()["headers"].items() for path in paths.split()}
