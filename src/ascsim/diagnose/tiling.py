"""The tilings of custom operators: where they belong in a record, and in words."""

from collections.abc import Mapping, Sequence
from typing import Any

from ascsim.diagnose.model import Finding, Related
from ascsim.diagnose.symbols import UNKNOWN, Symbols
from ascsim.language import say

MOST_ITEMS = 8
MOST_IN_A_FINDING = 10


def attach_tilings(
    entries: Mapping[str, Sequence[dict[str, Any]]], findings: Mapping[int, Finding], symbols: Symbols
) -> None:
    """Gives each launch, its timing and its findings the tiling that it ran with."""
    blocks_set_at = {entry["launch"]: entry.pop("declared", None) for entry in entries["tiling"]}
    tilings = {entry.pop("launch"): (entry.pop("at"), entry) for entry in entries["tiling"]}
    for entry in entries["launch"]:
        if found := tilings.get(entry.pop("launch", None)):
            entry["tiling"] = found[1]
    for entry in entries["timing"]:
        if found := tilings.get(entry["launch"]):
            entry["tiling"] = found[1]
            if (at := blocks_set_at[entry["launch"]]) and (place := symbols.innermost(at)) != UNKNOWN:
                entry["blocks_set_at"] = place
    for entry in entries["finding"]:
        if entry["kernel"] and (found := tilings.get(entry["launch"])):
            place = symbols.innermost(found[0])
            label = say("the tiling is {values}", values=describe_tiling(found[1], MOST_IN_A_FINDING))
            findings[entry["id"]].related += (Related(place, label),) if place != UNKNOWN else ()


def tiling_rows(tiling: Mapping[str, Any]) -> list[tuple[str, str]]:
    """The name and the value of each choice. It takes a launch's "tiling", as the JSON result has it."""
    rows = [("key", str(tiling["key"])), *tiling["template_arguments"].items()]
    rows += [("workspace", str(tiling["workspace_bytes"]))] if tiling["workspace_bytes"] else []
    return rows + [(name, _spelt(value)) for name, value in tiling["values"].items()]


def describe_tiling(tiling: Mapping[str, Any], most: int) -> str:
    rows = tiling_rows(tiling)
    shown = ", ".join(f"{name}={value}" for name, value in rows[:most])
    return say("{shown} and {count} more", shown=shown, count=len(rows) - most) if len(rows) > most else shown


def _spelt(value: Any) -> str:
    if not isinstance(value, list):
        return str(value)
    return f"[{','.join(map(str, value[:MOST_ITEMS]))}{',...' * (len(value) > MOST_ITEMS)}]"
