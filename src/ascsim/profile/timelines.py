"""A launch's timelines, and the sites that their spans name."""

from collections.abc import Mapping, Sequence
from functools import cache
from typing import Any

from ascsim.language import english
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
        return english(
            "{size}, {source} to {target}", size=size, source=MEMORIES[entry.source], target=MEMORIES[entry.target]
        )
    if price.action == Action.READ:
        return english("{count} of the scalar cache's lines missed", count=price.bursts)
    if call.is_cold:
        return english("first use of {bytes:.0f} B of code or tiling data", bytes=price.cold_bytes)
    if entry.accesses:
        return (
            english("{count} scalar accesses", count=entry.accesses)
            if entry.accesses > 1
            else english("1 scalar access")
        )
    if price.action == Action.WORK:
        cycles = english("{count:.0f} cycles", count=price.latency + price.fixed + price.busy)
        if price.conflict:
            cycles = english("{cycles}, and {count:.0f} of bank conflicts", cycles=cycles, count=price.conflict)
        return f"{entry.type}, {cycles}".removeprefix("none, ")
    if price.action in (Action.SET, Action.WAIT, Action.TRAIL, Action.BARRIER):
        order = _order(entry)
        return english("{order}, which the compiler adds", order=order) if call.role == "implied" else order
    signals = {Action.SIGNAL: english("signal to other cores"), Action.AWAIT: english("signal from another core")}
    return signals.get(Action(price.action), english("scalar work"))


def _order(entry: Entry) -> str:
    pipe, setter = Unit(entry.price.pipe).name, Unit(entry.setter).name
    if entry.price.action == Action.BARRIER:
        return english("barrier on {pipe}", pipe=pipe)
    if entry.price.action == Action.SET:
        return english("flag of {pipe}", pipe=setter)
    return english("flag {setter}_{waiter}", setter=setter, waiter=pipe)
