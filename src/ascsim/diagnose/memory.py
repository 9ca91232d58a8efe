"""What --memory shows: a drawing of each on-chip memory, with its pools, and each buffer's events."""

from collections.abc import Iterator, Mapping
from typing import Any

from ascsim.diagnose.buffers import buffer_name
from ascsim.diagnose.model import Location
from ascsim.diagnose.symbols import UNKNOWN, Symbols
from ascsim.diagnose.text import bytes_counted, listed, printable, table
from ascsim.language import counted, later, retold, say, translated

BAR = 48
Entry = dict[str, Any]
# Names that findings have worked out, by the place that constructs each buffer.
KnownNames = Mapping[tuple[int, ...], str]
# The record's words for events and for kinds of buffer.
_WORDS = (
    *(later("set-up"), later("allocated"), later("enqueued"), later("dequeued"), later("freed"), later("reset")),
    *(later("read"), later("written"), later("queue"), later("buffer"), later("static"), later("array"), later("pool")),
)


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


def _events(events: list[Entry], symbols: Symbols) -> list[Entry]:
    """An unrolled loop has many addresses for one line."""
    merged: dict[str, Entry] = {}
    for event in (_located(each, symbols) for each in events):
        blank = event | {"count": 0}
        merged.setdefault(repr(blank), blank)["count"] += event["count"]
    return list(merged.values())


def _named(entry: Entry, symbols: Symbols, known_names: KnownNames) -> Entry:
    places = {"set-up": symbols.innermost(entry["at"]), "declared": symbols.innermost(entry["declared"])}
    name = buffer_name(places) or known_names.get(tuple(entry["declared"]))
    name = name or f"{'pool' if 'parent' in entry else 'buffer'} {entry['id']}"
    events = {"events": _events(entry["events"], symbols)} if "events" in entry else {}
    return {"name": name} | _located(entry, symbols) | events


def render_map(memory_map: Entry) -> str:
    """One core's memories and buffers as text."""
    launches = memory_map["launches"]
    which = say("launch {number}", number=launches[0])
    which = say("{launch} and {count} more like it", launch=which, count=len(launches) - 1) if launches[1:] else which
    kernel, core = printable(memory_map["kernel"]), memory_map["core"]
    lines = [say("memory of kernel `{kernel}` on core {core} ({which})", kernel=kernel, core=core, which=which)]
    placed = [each for each in (*memory_map["pools"], *memory_map["buffers"]) if each.get("kind") != "unset"]
    for memory in dict.fromkeys(each["memory"] for each in placed):
        lines += _drawing(memory_map, memory, [each for each in placed if each["memory"] == memory])
    for buffer in memory_map["buffers"]:
        lines += ["", f"  {printable(_label(buffer, memory_map))}: {_extent(buffer)}"]
        rows = [
            [translated(each["event"]), retold(each["api"]), each["pipe"], _place(each), f"x{each['count']}"]
            for each in buffer["events"]
        ]
        lines += [f"    {row}" for row in table(rows)]
    return "\n".join(lines if memory_map["buffers"] or placed else [*lines, f"  {say('no on-chip buffers')}"])


def _place(entry: Entry) -> str:
    return str(Location(**entry["location"])) if entry["location"] else ""


def _extent(buffer: Entry) -> str:
    if buffer["kind"] == "unset":
        return say("never given memory by InitBuffer")
    where = f"{buffer['memory']} {buffer['offset']}..{buffer['offset'] + buffer['bytes']}"
    kind = f"{buffer['position']} {translated(buffer['kind'])}"
    return say("{kind}, {size} at {where}", kind=kind, size=bytes_counted(buffer["bytes"]), where=where)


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
    rows = [["", f"0{top:>{BAR + 1}}", say("bytes"), "", ""]]
    earlier: list[Entry] = []
    for each, depth in _tree(placed, 0, 0):
        start, end = each["offset"], each["offset"] + each["bytes"]
        left = min(BAR - 1, start * BAR // top)
        length = max(end * BAR // top - left, 1) if each["bytes"] else 0
        if "parent" in each:
            name, mark = each["name"], "="
            notes = [
                say("pool"),
                *([say("shares {pool}", pool=pool_names.get(each["shares"]))] if each["shares"] else []),
            ]
            notes += [counted("reset {count} time", "reset {count} times", each["resets"])] if each["resets"] else []
        else:
            name, mark = _label(each, memory_map), "#"
            under = [old for old in earlier if old["offset"] < end and start < old["offset"] + old["bytes"]]
            names = ", ".join(dict.fromkeys(old["name"] for old in under))
            notes = [say("reuses {buffers}", buffers=names)] if under else []
            earlier.append(each)
        bar = f"|{' ' * left}{mark * length}{' ' * (BAR - left - length)}|"
        rows.append(["  " * depth + name, bar, str(each["bytes"]), _place(each), listed(notes)])
    share = f" ({top / size:.1%})" if size else ""
    use = say("{memory}: {used} of {size} bytes", memory=retold(memory), used=top, size=size)
    return ["", f"  {use}{share}", *(f"  {row}" for row in table(rows))]
