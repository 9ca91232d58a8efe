"""A profile as the JSON that scripts read."""

from typing import Any

import msgspec

from ascsim.profile.model import Launch
from ascsim.profile.reports import regions
from ascsim.profile.reports.comparison import Comparison
from ascsim.profile.reports.groups import Selection

SCHEMA = 1
_ONLY_FOR_DRAWING = ("sites", "timelines")


def render(selection: Selection, comparison: Comparison | None = None) -> bytes:
    """A launch is on a line of its own, and is encoded once however often it recurs."""
    profile = selection.profile
    head = {
        "schema": SCHEMA,
        "chip": profile.chip,
        "times": "predicted",
        "machine": profile.machine,
        "program": profile.program,
        "status": profile.status,
        "time_us": selection.time_us,
        "kernels": [{"kernel": each.name, "count": each.count, "time_us": each.time_us} for each in selection.kernels],
        **({"comparison": comparison} if comparison else {}),
    }
    launches = {}
    for group in selection.groups:
        first, fields = group.numbers[0], _fields(group.launch)
        launches[first] = msgspec.json.encode({"index": first, "like": None} | fields)
        # Each core's figures would make the file grow by many kilobytes for each repeat.
        repeat = msgspec.json.encode({"like": first} | fields | {"cores": None, "memory": None})
        launches |= {number: b'{"index":%d,%s' % (number, repeat[1:]) for number in group.numbers[1:]}
    opening = msgspec.json.format(msgspec.json.encode(head), indent=1).removesuffix(b"\n}")
    listed = b",".join(b"\n  " + launches[number] for number in selection.numbers)
    return b'%s,\n "launches": [%s\n ]\n}\n' % (opening, listed)


def _fields(launch: Launch) -> dict[str, Any]:
    fields = {name: value for name, value in msgspec.structs.asdict(launch).items() if name not in _ONLY_FOR_DRAWING}
    named = zip(launch.regions, regions.paths(launch), strict=True)
    return fields | {"regions": [msgspec.structs.asdict(region) | {"path": path} for region, path in named]}
