"""The chip table."""

from __future__ import annotations

import difflib
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

KIB = 1024
MIB = 1024 * KIB


class UnknownChipError(ValueError):
    """No chip has the name. The message suggests some that exist."""


@dataclass(frozen=True)
class Chip:
    """One row of the table, with its family's figures filled in."""

    name: str
    aliases: tuple[str, ...]
    family: str
    family_title: str
    soc_name: str
    soc_version: str
    npu_arch: int
    unified_core: bool
    runs_cube: bool
    features: tuple[str, ...]
    system_workspace_bytes: int
    reserved_ub_bytes: int
    kept_ub_bytes: Mapping[str, int]
    reservable_fixpipe_bytes: int  # 0 if that is the memory's size.
    cube_cores: int
    vector_cores: int
    extra_vector_cores: int
    megahertz: int
    system_cycle_megahertz: int
    l2_bytes: int
    memory_bytes: Mapping[str, int]  # In the order of ascsim::Memory: GM, UB, L1, L0A, L0B, L0C, Bias, Fixpipe.
    vector_macros: Mapping[str, int]  # All that the compiler predefines for the vector side,
    cube_macros: Mapping[str, int]  # and for the cube side.
    assumed: tuple[str, ...]

    def __hash__(self) -> int:
        return hash(self.name)

    @property
    def keys(self) -> tuple[str, ...]:
        """Every name of the chip, as `lookup_key` spells it."""
        return tuple(dict.fromkeys(lookup_key(name) for name in (self.name, *self.aliases)))


def lookup_key(name: str) -> str:
    """The spelling by which names are compared. The library's findChip follows the same rule."""
    return name.lower().replace("_", "-").removeprefix("ascend")


@cache
def chip_table() -> dict[str, Any]:
    import tomllib  # A project's own Python may lack it, and needs only the class above.

    return tomllib.loads(Path(__file__).with_name("chips.toml").read_text(encoding="utf-8"))


def _chip(name: str, row: dict[str, Any]) -> Chip:
    family = chip_table()["families"][row["family"]]
    macros = {"__NPU_ARCH__": family["npu_arch"], "__NPU_DEVICE__": 1, **family["macros"]}
    on_chip = {memory: kib * KIB for memory, kib in family["memory_kib"].items()}
    return Chip(
        name=name,
        aliases=tuple(row.get("aliases", ())),
        family=row["family"],
        family_title=family["title"],
        soc_name=row.get("soc_name", name),
        soc_version=family["soc_version"],
        npu_arch=family["npu_arch"],
        unified_core=family["unified_core"],
        runs_cube=family.get("runs_cube", False),
        features=tuple(family.get("features", ())),
        system_workspace_bytes=family["system_workspace_mib"] * MIB,
        kept_ub_bytes=family.get("kept_ub_bytes", {}),
        reserved_ub_bytes=family.get("reserved_ub_bytes", 0),
        reservable_fixpipe_bytes=family.get("reservable_fixpipe_kib", 0) * KIB,
        cube_cores=row["cube_cores"],
        vector_cores=row["vector_cores"],
        extra_vector_cores=row.get("extra_vector_cores", 0),
        megahertz=row["megahertz"],
        system_cycle_megahertz=family["system_cycle_megahertz"],
        l2_bytes=row["l2_mib"] * MIB,
        memory_bytes={"GM": row["global_mib"] * MIB, **on_chip},
        vector_macros=macros | dict.fromkeys(family.get("vector_macros", ()), 1),
        cube_macros=macros | dict.fromkeys(family.get("cube_macros", ()), 1),
        assumed=tuple(row.get("assumed", ())),
    )


@cache
def all_chips() -> tuple[Chip, ...]:
    """Every chip, in the table's order."""
    return tuple(_chip(name, row) for name, row in chip_table()["chips"].items())


def all_families() -> tuple[str, ...]:
    """Every family's key, in the table's order."""
    return tuple(chip_table()["families"])


def default_chip() -> Chip:
    """The chip that is simulated when none is named."""
    return find_chip(chip_table()["default"])


def find_chip(name: str) -> Chip:
    """The chip with this name or alias. Raises UnknownChipError."""
    by_key = {key: chip for chip in all_chips() for key in chip.keys}
    key = lookup_key(name)
    if key in by_key:
        return by_key[key]
    close = difflib.get_close_matches(key, by_key, n=1)
    hint = f" (did you mean {by_key[close[0]].name}?)" if close else ""
    known = ", ".join(chip.name for chip in all_chips())
    raise UnknownChipError(f"unknown chip {name!r}{hint}; the chips are {known}")
