"""What --memory shows: a drawing of each on-chip memory, with its pools, and each buffer's events."""

from collections.abc import Iterator, Mapping
from typing import Any

from ascsim.diagnose.buffers import buffer_name
from ascsim.diagnose.model import Location
from ascsim.diagnose.symbols import UNKNOWN, Symbols
from ascsim.diagnose.text import plural, printable, table

BAR = 48
Entry = dict[str, Any]
# Names that findings have worked out, by the place that constructs each buffer.
KnownNames = Mapping[tuple[int, ...], str]


def resolve_maps(entries: list[Entry], symbols: Symbols, known_names: KnownNames) -> list[Entry]:
    """The record's maps with names and lines for addresses. Launches that give the same map share one."""
    maps: list[Entry] = []
    for entry in entries:
        resolved = {
            "kernel": entry["kernel"],
            "core": entry["core"],
            "sizes": entry["sizes"],
            "pools": [_named(pool, symbols, known_names) for pool in entry["pools"]],
            "buffers": [_named(buffer, symbols, known_names) for buffer in entry["buffers"]],
        }
        twin = next((each for each in maps if resolved.items() <= each.items()), None)
        if twin is None:
            maps.append(twin := resolved | {"launches": []})
        twin["launches"].append(entry["launch"])
    return maps


def _located(entry: Entry, symbols: Symbols) -> Entry:
    location = symbols.innermost(entry["at"])
    rest = {key: value for key, value in entry.items() if key not in ("at", "declared")}
    return rest | {"location": None if location == UNKNOWN else location.to_json()}


def _named(entry: Entry, symbols: Symbols, known_names: KnownNames) -> Entry:
    places = {"set-up": symbols.innermost(entry["at"]), "declared": symbols.innermost(entry["declared"])}
    name = buffer_name(places) or known_names.get(tuple(entry["declared"]))
    name = name or f"{'pool' if 'parent' in entry else 'buffer'} {entry['id']}"
    events = {"events": [_located(event, symbols) for event in entry["events"]]} if "events" in entry else {}
    return {"name": name} | _located(entry, symbols) | events


def render_map(memory_map: Entry) -> str:
    """One core's memories and buffers as text."""
    launches = memory_map["launches"]
    which = f"launch {launches[0]}" + (f" and {len(launches) - 1} more like it" if launches[1:] else "")
    lines = [f"memory of kernel `{printable(memory_map['kernel'])}` on core {memory_map['core']} ({which})"]
    placed = [each for each in (*memory_map["pools"], *memory_map["buffers"]) if each.get("kind") != "unset"]
    for memory in dict.fromkeys(each["memory"] for each in placed):
        lines += _drawing(memory_map, memory, [each for each in placed if each["memory"] == memory])
    for buffer in memory_map["buffers"]:
        lines += ["", f"  {printable(_label(buffer, memory_map))}: {_extent(buffer)}"]
        rows = [
            [each["event"], each["api"], each["pipe"], _place(each), f"x{each['count']}"] for each in buffer["events"]
        ]
        lines += [f"    {row}" for row in table(rows)]
    return "\n".join(lines if memory_map["buffers"] or placed else [*lines, "  no on-chip buffers"])


def _place(entry: Entry) -> str:
    return str(Location(**entry["location"])) if entry["location"] else ""


def _extent(buffer: Entry) -> str:
    if buffer["kind"] == "unset":
        return "never given memory by InitBuffer"
    where = f"{buffer['memory']} {buffer['offset']}..{buffer['offset'] + buffer['bytes']}"
    return f"{buffer['position']} {buffer['kind']}, {plural(buffer['bytes'], 'byte')} at {where}"


def _label(buffer: Entry, memory_map: Entry) -> str:
    has_siblings = any(each["index"] and each["location"] == buffer["location"] for each in memory_map["buffers"])
    return f"{buffer['name']}[{buffer['index']}]" if has_siblings else str(buffer["name"])


def _tree(placed: list[Entry], pool: int, depth: int) -> Iterator[tuple[Entry, int]]:
    members = [each for each in placed if each.get("parent", each.get("pool")) == pool]
    for member in sorted(members, key=lambda each: each["offset"]):
        yield member, depth
        if "parent" in member and member["id"] != pool:
            yield from _tree(placed, member["id"], depth + 1)


def _drawing(memory_map: Entry, memory: str, placed: list[Entry]) -> list[str]:
    size = memory_map["sizes"].get(memory, 0)
    top = max(1, *(each["offset"] + each["bytes"] for each in placed))
    pool_names = {pool["id"]: pool["name"] for pool in memory_map["pools"]}
    rows = [["", f"0{top:>{BAR + 1}}", "bytes", "", ""]]
    earlier: list[Entry] = []
    for each, depth in _tree(placed, 0, 0):
        start, end = each["offset"], each["offset"] + each["bytes"]
        left = min(BAR - 1, start * BAR // top)
        length = max(end * BAR // top - left, 1) if each["bytes"] else 0
        if "parent" in each:
            name, mark = each["name"], "="
            notes = ["pool", *([f"shares {pool_names.get(each['shares'])}"] if each["shares"] else [])]
            notes += [f"reset {plural(each['resets'], 'time')}"] if each["resets"] else []
        else:
            name, mark = _label(each, memory_map), "#"
            under = [old for old in earlier if old["offset"] < end and start < old["offset"] + old["bytes"]]
            notes = [f"reuses {', '.join(dict.fromkeys(old['name'] for old in under))}"] if under else []
            earlier.append(each)
        bar = f"|{' ' * left}{mark * length}{' ' * (BAR - left - length)}|"
        rows.append(["  " * depth + name, bar, str(each["bytes"]), _place(each), ", ".join(notes)])
    share = f" ({top / size:.1%})" if size else ""
    return ["", f"  {memory}: {top} of {size} bytes{share}", *(f"  {row}" for row in table(rows))]
