"""Show how well a profile's copies use the DMA, line by line."""

from collections import Counter

from ascsim.language import later, say, translated
from ascsim.profile.model import Launch, Place
from ascsim.profile.reports import layout, words
from ascsim.profile.reports.copies import copies
from ascsim.profile.reports.groups import Selection
from ascsim.profile.reports.words import duration, percent, ratio, size

MOST_ROWS = 24
_ADVICE = ("small-tiles", "no-double-buffering", "misaligned-copy", "shared-addresses", "low-dma-efficiency")


def render(selection: Selection, most_groups: int) -> str:
    shown = selection.leading(most_groups)
    lines = layout.opening(say("DMA profile"), selection)
    for group in shown:
        launch = group.launch
        lines += layout.heading(group) + layout.table(_figures(selection, launch), "<<", 2) + layout.notes(launch)
        lines += layout.section(say("Routes (all cores)"), _routes(launch))
        lines += layout.section(say("Copies by line (for each core)"), _lines(selection, launch))
        lines += layout.section(say("Advice"), _advice(selection, launch)) or ["", "  " + say("No advice on copies.")]
    return layout.joined([*lines, *layout.left_out(selection, shown)])


def _bandwidth(count: float, time_us: float) -> str:
    return f"{ratio(count, time_us) / 1000:,.1f} GB/s"


def _figures(selection: Selection, launch: Launch) -> list[list[str]]:
    low = words.low(words.LOW_DMA_EFFICIENCY) if words.has_low_dma(launch) else ""
    efficiency = (
        say("none: nothing is copied") if launch.dma_efficiency is None else percent(launch.dma_efficiency) + low
    )
    lines = Counter[str]()
    for core in launch.cores:
        lines.update(core.l2)
    hits = [
        translated(text).format(hits=lines[f"{access}_hits"], total=total)
        for access, text in (
            ("read", later("{hits:,} of {total:,} reads")),
            ("write", later("{hits:,} of {total:,} writes")),
        )
        if (total := lines[f"{access}_hits"] + lines[f"{access}_misses"])
    ]
    hit_rate = percent(launch.l2_hit_rate)
    if hits:
        hit_rate = say("{rate} (in cache lines, {hits})", rate=hit_rate, hits=say(" and ").join(hits))
    rate, peak = _bandwidth(launch.memory_bytes, launch.time_us), selection.profile.machine.memory_gbps
    time = say(
        "{time}, limited by {pipe} ({role})",
        time=duration(launch.time_us),
        pipe=launch.bound,
        role=words.role(launch.bound),
    )
    return [
        [say("DMA Transfer Efficiency:"), efficiency],
        [say("Predicted total time:"), time],
        [say("L2 hit rate:"), hit_rate],
        [
            say("Traffic beyond L2:"),
            say("{size}, {rate} of {peak:,.0f} GB/s", size=size(launch.memory_bytes), rate=rate, peak=peak),
        ],
    ]


def _routes(launch: Launch) -> list[str]:
    routes = Counter[str]()
    for core in launch.cores:
        routes.update({route: count for route, count in core.bytes.items() if "_to_" in route and count})
    rows = [
        [route.upper().replace("_TO_", say(" to ")), size(count), _bandwidth(count, launch.time_us)]
        for route, count in routes.most_common(MOST_ROWS)
    ]
    return layout.table([[say("route"), say("bytes"), say("over the launch")], *rows], "<>>") if rows else []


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
    heading = [
        say("way"),
        say("bytes"),
        say("copies"),
        say("each"),
        say("busy"),
        say("bandwidth"),
        say("L2 hits"),
        say("at"),
        "",
    ]
    table = layout.table([heading, *rows[:MOST_ROWS]], "<>>>>>><<")
    return table + layout.rest(len(rows) - MOST_ROWS, say("line")) if rows else []


def _advice(selection: Selection, launch: Launch) -> list[str]:
    related = [each for each in launch.advice if each.id in _ADVICE]
    return [line for same in words.by_line(related[:MOST_ROWS]) for line in layout.advice(selection, launch, same)]
