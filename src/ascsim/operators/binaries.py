"""The kernels that opc builds, one for each row of types. Such a "binary" is a bundle, which compiles on first use."""

import json
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path

from ascsim.operators.definition import chip_of
from ascsim.source.errors import BuildError
from ascsim.spec.chips import Chip
from ascsim.spec.custom import element_types

OPENING = b"ascsim kernel 1 "
_KERNELS = "op_impl/ai_core/tbe/kernel"

Row = Sequence[tuple[int, int]]  # Each port's type and format.


def binary_of(operator: str, row: Row, bundle: bytes) -> bytes:
    """Its first line says what it is for, so that a search reads no more."""
    return OPENING + json.dumps([operator, row]).encode() + b"\n" + bundle


def find_bundle(vendor: Path, operator: str, chip: Chip, row: Row, optional: Sequence[bool]) -> bytes:
    """That of the binary that fits best. Raises BuildError.

    Projects build one binary for all the rows that differ only in formats or in optional tensors.
    """
    best, closeness = None, -1
    for path, built in _binaries(vendor, operator, chip):
        pairs = [*zip(built, row, optional, strict=False)]
        if len(built) == len(row) and all(own[0] == wanted[0] or is_optional for own, wanted, is_optional in pairs):
            same = sum(2 * (own[0] == wanted[0]) + (own[1] == wanted[1]) for own, wanted, _ in pairs)
            best, closeness = (path, same) if same > closeness else (best, closeness)
    if best is None:
        types = ", ".join(element_types()[kind].name.lower() for kind, _ in row)
        advice = "build the target `binary` with ENABLE_BINARY_PACKAGE on, and install the package after that"
        raise BuildError(f"{vendor} has no kernel of {operator} for {chip.name} with the types {types}; {advice}")
    return best.read_bytes().partition(b"\n")[2]


def _binaries(vendor: Path, operator: str, chip: Chip) -> Iterator[tuple[Path, Row]]:
    for path in _listed(vendor / _KERNELS, chip):
        with suppress(OSError, ValueError), path.open("rb") as file:
            if file.read(len(OPENING)) == OPENING:
                name, row = json.loads(file.readline())
                yield from [(path, row)] if name == operator else []


def _listed(kernels: Path, chip: Chip) -> Iterator[Path]:
    """Installers leave the binaries of earlier builds, which the lists no longer name."""
    for unit in sorted(kernels.glob("config/*")):
        for listing in (
            sorted(unit.rglob("*.json")) if (own := chip_of(unit.name)) and own.family == chip.family else ()
        ):
            with suppress(OSError, ValueError, LookupError, TypeError):
                for entry in json.loads(listing.read_bytes())["binList"]:
                    yield (kernels / entry["binInfo"]["jsonFilePath"]).with_suffix(".o")
