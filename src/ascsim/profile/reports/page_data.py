"""What the HTML page draws, cut to a budget. Whatever is cut is named in a sentence that the page shows."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, fields
from typing import Any

import msgspec
from msgspec.structs import asdict, replace

from ascsim.diagnose.tiling import tiling_rows
from ascsim.language import chosen, entries, retold, say, translated
from ascsim.profile.model import Core, Launch, Timeline
from ascsim.profile.reports import buffers, regions, tiles, words
from ascsim.profile.reports.comparison import FIGURES, Comparison
from ascsim.profile.reports.copies import copies
from ascsim.profile.reports.gaps import idle_times
from ascsim.profile.reports.groups import Alike, Selection

Data = dict[str, Any]
LONGEST_TEXT = 1000
CONTEXT_LINES = 6
_WORDS: dict[str, Mapping[Any, str]] = {"pipes": words.PIPES, "waits": words.WAITS, "figures": FIGURES}
_CAUSES = {cause: index for index, cause in enumerate(words.WAITS)}


@dataclass(frozen=True)
class Budget:
    """The most that the page holds of each thing."""

    launches: int = 48
    kernels: int = 400
    spans: int = 160_000  # In the whole page, as are source lines. The rest are for each launch.
    source_lines: int = 12_000
    timelines: int = 64
    bins: int = 2000
    cores: int = 256
    lines: int = 1000
    regions: int = 400
    blocks: int = 400
    rows: int = 64

    def halved(self) -> "Budget":
        return Budget(*(max(1, getattr(self, field.name) // 2) for field in fields(self)))


def gather(selection: Selection, comparison: Comparison | None, budget: Budget) -> Data:
    profile, shown, cuts = selection.profile, selection.leading(budget.launches), _Cuts()
    timelines = sum(min(len(group.launch.timelines), budget.timelines) for group in shown)
    launches = [_launch(group, budget, budget.spans // max(timelines, 1)) for group in shown]
    if hidden := len(selection.numbers) - sum(len(group.numbers) for group in shown):
        cuts.append(
            say("the details of {launches} (choose them with --kernel or --launch)", launches=words.launches(hidden))
        )
    beyond = [
        {"kernel": group.launch.kernel, "number": group.numbers[0], "time_us": group.launch.time_us, "advice": advice}
        for group, advice in selection.advice_beyond(shown)
    ]
    data = {
        "program": profile.program,
        "chip": profile.chip,
        "machine": profile.machine,
        "warning": words.warning(profile.status) or None,
        "count": len(selection.numbers),
        "time_us": selection.time_us,
        "words": {name: {key: translated(text) for key, text in texts.items()} for name, texts in _WORDS.items()},
        "translations": entries("page", chosen()),
        "floors": {"dma_efficiency": words.LOW_DMA_EFFICIENCY, "vector_utilization": words.LOW_VECTOR_UTILIZATION},
        "kernels": [
            {"name": kernel.name, "count": kernel.count, "time_us": kernel.time_us}
            for kernel in cuts.first(selection.kernels, budget.kernels, say("the shortest kernels"))
        ],
        "launches": launches,
        "other_advice": cuts.first(beyond, budget.rows, say("the suggestions for other launches")),
        "sources": _sources(selection, launches, budget, cuts),
        "comparison": comparison and _comparison(comparison, budget, cuts),
        "left_out": list(cuts),
    }
    return {name: _clipped(msgspec.to_builtins(value)) for name, value in data.items()}


class _Cuts(list[str]):
    def first(self, items: Sequence[Any], most: int, what: str) -> list[Any]:
        if len(items) > most:
            self.append(say("{count:,} of {what}", count=len(items) - most, what=what))
        return list(items[:most])


def _clipped(value: Any) -> Any:
    if isinstance(value, str):
        return value if len(value) <= LONGEST_TEXT else f"{value[:LONGEST_TEXT]}…"
    if isinstance(value, dict):
        return {key: _clipped(each) for key, each in value.items()}
    if isinstance(value, list | tuple):
        return [each if isinstance(each, int | float) else _clipped(each) for each in value]
    return round(value, 6) if isinstance(value, float) else value


def _launch(group: Alike, budget: Budget, spans: int) -> Data:
    launch, cuts = group.launch, _Cuts()
    # A region takes no longer than the one around it, so the longest few are a whole tree.
    longest = sorted(range(len(launch.regions)), key=lambda index: -launch.regions[index].time_us)
    kept = set(cuts.first(longest, budget.regions, say("the shortest regions")))
    tree = [(index, depth) for index, depth in regions.tree(launch) if index in kept]
    places = {index: place for place, (index, _) in enumerate(tree)}

    def nearest(region: int | None) -> int | None:
        return next((places[index] for index in regions.around(launch, region) if index in places), None)

    sites: dict[int, int] = {}
    timelines = [
        _timeline(launch, each, spans, budget, sites, cuts)
        for each in cuts.first(launch.timelines, budget.timelines, say("the cores' timelines"))
    ]
    lines = cuts.first(launch.lines, budget.lines, say("the shortest lines"))
    memories = cuts.first(buffers.memories(launch), budget.rows, say("the memories"))
    return asdict(launch) | {
        "numbers": words.numbered(group.numbers),
        "first": group.numbers[0],
        "count": len(group.numbers),
        "low": {"dma_efficiency": words.has_low_dma(launch), "vector_utilization": words.has_low_vector(launch)},
        "advice": [replace(each, facts={}) for each in cuts.first(launch.advice, budget.rows, say("the suggestions"))],
        "tiling": cuts.first(tiling_rows(asdict(launch.tiling)), budget.lines, say("the tiling's values"))
        if launch.tiling
        else [],
        "tile_sizes": next((tiles.sizes(each) for each in launch.advice if each.id == "small-tiles"), []),
        "copies": [
            {
                "file": each.line.file,
                "line": each.line.line,
                "way": each.direction,
                "count": each.number,
                "bytes": each.size,
            }
            for each in cuts.first([*copies(launch)], budget.rows, say("the lines that copy"))
        ],
        "notes": cuts.first(launch.notes, budget.rows, say("the notes")),
        "roofline": launch.roofline[: budget.rows + 1],
        "lines": [replace(line, calls=line.calls[:4]) for line in lines],
        "regions": [
            asdict(launch.regions[index]) | {"parent": nearest(launch.regions[index].parent), "depth": depth}
            for index, depth in tree
        ],
        "best_time": words.best_time(launch),
        "flows": _flows(launch.cores),
        "core_count": len(launch.cores),
        "cores": list(_cores(launch.cores, budget.cores, cuts)),
        "timelines": timelines,
        "sites": [replace(launch.sites[index], region=nearest(launch.sites[index].region)) for index in sites],
        "memory": [
            replace(
                each,
                name=retold(each.name),
                blocks=cuts.first(each.blocks, budget.blocks, say("the buffers in {memory}", memory=each.name)),
            )
            for each in memories
        ],
        "left_out": list(cuts),
    }


def _flows(cores: Sequence[Core]) -> list[tuple[str, str, int]]:
    """The bytes that all the cores move from one memory to another."""
    moved: Counter[str] = Counter()
    for core in cores:
        moved.update({route: count for route, count in core.bytes.items() if "_to_" in route})
    return [(*route.partition("_to_")[::2], count) for route, count in moved.most_common()]


def _cores(cores: Sequence[Core], most: int, cuts: _Cuts) -> Iterator[Data]:
    """If there are too many, the quickest and the slowest, which are what balance is about."""
    ranked = sorted(range(len(cores)), key=lambda index: cores[index].time_us)
    if len(cores) > most:
        ranked = ranked[: most // 2] + ranked[most // 2 - most :]
        cuts.append(say("{count:,} of the cores, those of middling time", count=len(cores) - most))
    for index in sorted(ranked):
        yield {name: getattr(cores[index], name) for name in ("name", "kind", "block", "start_us", "time_us", "pipes")}


def _timeline(
    launch: Launch, timeline: Timeline, most: int, budget: Budget, sites: dict[int, int], cuts: _Cuts
) -> Data:
    """A span is five numbers of a flat list: start, end, site, cause and the site waited at, with -1 for none."""

    def site(index: int | None) -> int:
        return -1 if index is None else sites.setdefault(index, len(sites))

    order = sorted((span.start, pipe) for pipe, lane in timeline.spans.items() for span in lane)
    counts = dict.fromkeys(timeline.spans, 0)
    for _, pipe in order[:most]:
        counts[pipe] += 1
    end_us = timeline.spans_end_us
    if len(order) > most:
        end_us = order[most][0] / 1000
        cuts.append(say("the instructions of {core} after {time}", core=timeline.core, time=words.duration(end_us)))
    spans = {
        pipe: [
            number
            for span in lane[: counts[pipe]]
            for number in (
                round(span.start, 1),
                round(span.end, 1),
                site(span.site),
                _CAUSES[span.cause] if span.cause else -1,
                site(span.waited_at),
            )
        ]
        for pipe, lane in timeline.spans.items()
    }
    step = max(1, -(-max(map(len, timeline.load.values()), default=0) // budget.bins))
    return {
        "core": timeline.core,
        "spans": spans,
        "spans_end_us": end_us,
        "bin_us": timeline.bin_us * step,
        "load": {
            pipe: [sum(load[at : at + step]) // step for at in range(0, len(load), step)]
            for pipe, load in timeline.load.items()
        },
        "idle": [idle._asdict() | {"site": site(idle.site)} for idle in idle_times(launch, timeline)],
        "idle_end_us": timeline.spans_end_us,
    }


def _sources(selection: Selection, launches: Sequence[Data], budget: Budget, cuts: _Cuts) -> list[Data]:
    """The lines that the page names, then those near them, then whole files, while there is room."""
    files = selection.profile.sources
    named = [(each.location.file, each.location.line) for launch in launches for each in launch["advice"]]
    by_time = sorted((line for launch in launches for line in launch["lines"]), key=lambda line: -line.time_us)
    named += [(line.file, line.line) for line in by_time]
    named += [(each["location"].file, each["location"].line) for launch in launches for each in launch["regions"]]
    named += [(each.location.file, each.location.line) for launch in launches for each in launch["sites"]]
    named = [place for place in dict.fromkeys(named) if place[0] in files]

    def wanted() -> Iterator[tuple[str, int]]:
        yield from named
        yield from ((file, line + step) for file, line in named for step in range(-CONTEXT_LINES, CONTEXT_LINES + 1))
        for file in sorted({file for file, _ in named}, key=lambda file: (len(files[file]), file)):
            yield from ((file, line) for line in range(1, len(files[file]) + 1))

    kept: dict[str, set[int]] = {file: set() for file, _ in named}
    room = budget.source_lines
    for file, line in wanted():
        if 0 < line <= len(files[file]) and line not in kept[file]:
            kept[file].add(line)
            if (room := room - 1) == 0:
                break
    if missing := sum(len(files[file]) - len(lines) for file, lines in kept.items()):
        cuts.append(say("{count:,} of the source's lines", count=missing))
    return [
        {"file": file, "lines": [(line, files[file][line - 1]) for line in sorted(lines)]}
        for file, lines in kept.items()
        if lines
    ]


def _comparison(comparison: Comparison, budget: Budget, cuts: _Cuts) -> Comparison:
    kernels = cuts.first(comparison.kernels, budget.launches, say("the compared kernels"))
    lists = ("regions", "lines", "advice_gone", "advice_new")
    if any(len(getattr(each, name)) > budget.rows for each in kernels for name in lists):
        cuts.append(say("the rows after the first {count} of the comparison's tables", count=budget.rows))
    kernels = [replace(each, **{name: getattr(each, name)[: budget.rows] for name in lists}) for each in kernels]
    for each in kernels:
        each.advice_gone = [replace(advice, facts={}) for advice in each.advice_gone]
        each.advice_new = [replace(advice, facts={}) for advice in each.advice_new]
    return replace(comparison, kernels=kernels)
