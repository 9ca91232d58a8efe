"""The table of the 950's regular calls, on registers and in threads."""

import re
import tomllib
from collections.abc import Iterator
from functools import cache
from itertools import product
from pathlib import Path
from typing import Any, NamedTuple

_USUAL_ROUNDINGS = ("rn", "rna", "rd", "ru", "rz")


class Conversion(NamedTuple):
    """`to` and `source` are C++ types. `slot` says which narrow element of each wide lane a register's takes."""

    name: str
    to: str
    source: str
    rounding: str
    saturates: bool
    slot: int = 0


@cache
def register_table() -> dict[str, Any]:
    return tomllib.loads(Path(__file__).with_suffix(".toml").read_text(encoding="utf-8"))


def register_calls(*, in_c: bool) -> Iterator[tuple[str, str, str]]:
    """The form, the name and the operation of each."""
    for form, operations in register_table()["calls"].items():
        for operation, names in operations.items():
            yield from ((form, name, operation) for name in names.split() if name.startswith("asc_") == in_c)


def _conversions(kind: str, spelling: str) -> Iterator[tuple[Conversion, float]]:
    """Each with the ratio of its types' widths."""
    table = register_table()
    for source, rows in table[kind].items():
        for to, *words in map(str.split, rows):
            roundings = [
                *(_USUAL_ROUNDINGS if "r" in words else ()),
                *(each for each in words if each in table["roundings"]),
            ]
            (to_type, to_bytes), (source_type, source_bytes) = table["types"][to], table["types"][source]
            for rounding, saturates in product(roundings or [""], {False, "sat" in words}):
                name = "_".join(filter(None, [spelling.format(source, to), rounding, "sat" * saturates]))
                mode = table["roundings"].get(rounding, "CAST_NONE")
                yield Conversion(name, to_type, source_type, mode, saturates), to_bytes / source_bytes


def register_conversions() -> Iterator[Conversion]:
    for each, ratio in _conversions("register_conversions", "asc_{}2{}"):
        for slot in range(round(max(ratio, 1 / ratio))):
            yield each._replace(name=each.name + f"_v{slot + 1}" * bool(slot), slot=slot)


def thread_conversions() -> Iterator[Conversion]:
    """One to an integer always saturates."""
    for each, _ in _conversions("thread_conversions", "__{}2{}"):
        yield each._replace(saturates=each.saturates or "int" in each.to)


def pair_conversions() -> Iterator[Conversion]:
    return (each for each, _ in _conversions("pair_conversions", "__{}22{}2"))


def narrow_functions() -> Iterator[tuple[str, str, int, str]]:
    """The name, the name for pairs, the number of arguments and the formula of each."""
    for names, formula in register_table()["narrow"].items():
        name, pair = names.split()
        yield name, pair, len(set(re.findall(r"\b[abc]\b", formula))), formula
