"""A calibrated chip: one of the table's, with quantities that were fitted to one card."""

from pathlib import Path

import msgspec

from ascsim.diagnose import destination
from ascsim.diagnose.output import replace_file
from ascsim.source.text import without_bom
from ascsim.spec.costs import checked_cost

SCHEMA = 1
SUFFIX = ".json"
LARGEST_BYTES = 1 << 20


class Card(msgspec.Struct, kw_only=True):
    """It is stored as it stands here, so a later release may add fields only with defaults."""

    schema: int = SCHEMA
    calibrated_chip: str
    quantities: dict[str, float]
    launches: int = 0  # How many it was fitted to.


def save(card: Card, path: Path) -> None:
    destination.check(path, destination.CARD)
    replace_file(path, msgspec.json.format(msgspec.json.encode(card), indent=2) + b"\n")


def load(path: Path) -> Card:
    """Raises ValueError."""
    try:
        with path.open("rb") as file:
            card = msgspec.json.decode(without_bom(file.read(LARGEST_BYTES)), type=Card)
        for name, value in card.quantities.items():
            checked_cost(name, value)
    except OSError as error:
        raise ValueError(f"cannot read {path}: {error.strerror}") from error
    except (msgspec.DecodeError, ValueError) as error:
        raise ValueError(f"{path} is not a chip that `ascsim calibrate` has made: {error}") from error
    if card.schema != SCHEMA:
        raise ValueError(f"{path} has format {card.schema}, and this ascsim reads format {SCHEMA}")
    return card
