"""A launch's timelines, and the sites that their spans name."""

from collections.abc import Mapping, Sequence
from functools import cache
from typing import Any

from ascsim.profile.model import Core, Site, Span, Timeline
from ascsim.profile.recorded import CAUSES, MEMORIES, Action, Call, Entry, Unit


def timelines_of(
    timing: dict[str, Any],
    calls: Sequence[Call],
    entries: Sequence[Entry],
    cores: Sequence[Core],
    regions: Mapping[int, int],
) -> tuple[list[Site], list[Timeline]]:
    sites: dict[Site, int] = {}

    @cache
    def site_of(index: int) -> int:
        call = calls[entries[index].call]
        return sites.setdefault(
            Site(call.api, call.place, regions.get(call.region), describe(entries[index], call)), len(sites)
        )

    timelines = []
    for each in timing.get("timelines", ()):
        core = cores[each["core"]]
        units = [unit for unit in Unit if unit != Unit.ALL and unit.pipe in core.pipes]
        spans = {
            unit.pipe: [
                Span(start, end, site_of(entry), CAUSES[cause], None if waited < 0 else site_of(waited))
                for start, end, entry, cause, waited in each["spans"][unit]
            ]
            for unit in units
        }
        load = {unit.pipe: each["load"][unit] for unit in units}
        timelines.append(Timeline(core.name, spans, each["cut_at"] and each["cut_at"] / 1000, each["bin"] / 1000, load))
    return list(sites), timelines


def describe(entry: Entry, call: Call) -> str:
    price = entry.price
    if entry.moved:
        size = f"{price.bursts} x {price.burst_bytes} B" if price.bursts > 1 else f"{entry.moved} B"
        return f"{size}, {MEMORIES[entry.source]} to {MEMORIES[entry.target]}"
    if price.action == Action.READ:
        return f"{price.bursts} of the scalar cache's lines missed"
    if entry.accesses:
        return f"{entry.accesses} scalar access{'es' if entry.accesses > 1 else ''}"
    if price.action == Action.WORK:
        conflict = f", and {price.conflict:.0f} of bank conflicts" if price.conflict else ""
        return f"{entry.type}, {price.latency + price.fixed + price.busy:.0f} cycles{conflict}".removeprefix("none, ")
    added = ", which the compiler adds" if call.role == "implied" else ""
    if price.action in (Action.SET, Action.WAIT, Action.TRAIL):
        waiter = f"_{Unit(price.pipe).name}" if price.action != Action.SET else ""
        return f"flag {'of ' * (not waiter)}{Unit(entry.setter).name}{waiter}{added}"
    if price.action == Action.BARRIER:
        return f"barrier on {Unit(price.pipe).name}{added}"
    return {Action.SIGNAL: "signal to other cores", Action.AWAIT: "signal from another core"}.get(
        Action(price.action), "scalar work"
    )
