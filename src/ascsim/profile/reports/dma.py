"""Show how well a profile's copies use the DMA, line by line."""

from collections import Counter

from ascsim.profile.model import Launch, Place
from ascsim.profile.reports import layout, words
from ascsim.profile.reports.copies import copies
from ascsim.profile.reports.groups import Selection
from ascsim.profile.reports.words import duration, percent, ratio, size

MOST_ROWS = 24
_ADVICE = ("small-tiles", "no-double-buffering", "misaligned-copy", "shared-addresses", "low-dma-efficiency")


def render(selection: Selection, most_groups: int) -> str:
    shown = selection.leading(most_groups)
    lines = layout.opening("DMA profile", selection)
    for group in shown:
        launch = group.launch
        lines += layout.heading(group) + layout.table(_figures(selection, launch), "<<", 2) + layout.notes(launch)
        lines += layout.section("Routes (all cores)", _routes(launch))
        lines += layout.section("Copies by line (for each core)", _lines(selection, launch))
        lines += layout.section("Advice", _advice(selection, launch)) or ["", "  No advice on copies."]
    return layout.joined([*lines, *layout.left_out(selection, shown)])


def _bandwidth(count: float, time_us: float) -> str:
    return f"{ratio(count, time_us) / 1000:,.1f} GB/s"


def _figures(selection: Selection, launch: Launch) -> list[list[str]]:
    low = f" <- low: below {words.LOW_DMA_EFFICIENCY:.0%}" if words.has_low_dma(launch) else ""
    efficiency = "none: nothing is copied" if launch.dma_efficiency is None else percent(launch.dma_efficiency) + low
    lines = Counter[str]()
    for core in launch.cores:
        lines.update(core.l2)
    hits = [
        f"{lines[f'{access}_hits']:,} of {total:,} {access}s"
        for access in ("read", "write")
        if (total := lines[f"{access}_hits"] + lines[f"{access}_misses"])
    ]
    rate = f"{_bandwidth(launch.memory_bytes, launch.time_us)} of {selection.profile.machine.memory_gbps:,.0f} GB/s"
    return [
        ["DMA Transfer Efficiency:", efficiency],
        [
            "Predicted total time:",
            f"{duration(launch.time_us)}, limited by {launch.bound} ({words.PIPES[launch.bound]})",
        ],
        ["L2 hit rate:", percent(launch.l2_hit_rate) + (f" (in cache lines, {' and '.join(hits)})" if hits else "")],
        ["Traffic beyond L2:", f"{size(launch.memory_bytes)}, {rate}"],
    ]


def _routes(launch: Launch) -> list[str]:
    routes = Counter[str]()
    for core in launch.cores:
        routes.update({route: count for route, count in core.bytes.items() if "_to_" in route and count})
    rows = [
        [route.upper().replace("_TO_", " to "), size(count), _bandwidth(count, launch.time_us)]
        for route, count in routes.most_common(MOST_ROWS)
    ]
    return layout.table([["route", "bytes", "over the launch"], *rows], "<>>") if rows else []


def _lines(selection: Selection, launch: Launch) -> list[str]:
    rows = [
        [
            each.direction,
            size(each.line.bytes),
            words.amount(each.number),
            size(each.size),
            duration(each.time_us),
            _bandwidth(each.line.bytes, each.time_us),
            percent(each.line.l2_hit_rate),
            str(Place(each.line.file, each.line.line)),
            layout.quoted(selection, each.line.file, each.line.line),
        ]
        for each in copies(launch)
    ]
    heading = ["way", "bytes", "copies", "each", "busy", "bandwidth", "L2 hits", "at", ""]
    table = layout.table([heading, *rows[:MOST_ROWS]], "<>>>>>><<")
    return table + layout.rest(len(rows) - MOST_ROWS, "line") if rows else []


def _advice(selection: Selection, launch: Launch) -> list[str]:
    related = [each for each in launch.advice if each.id in _ADVICE]
    return [line for each in related[:MOST_ROWS] for line in layout.advice(selection, launch, each)]
