"""A profile in Chrome's trace format, which Perfetto opens."""

from collections.abc import Iterable, Iterator
from typing import Any

import msgspec
from msgspec.structs import asdict

from ascsim.language import translated
from ascsim.profile.model import Launch, Timeline
from ascsim.profile.reports import regions, words
from ascsim.profile.reports.gaps import gaps
from ascsim.profile.reports.groups import Selection

Event = dict[str, Any]


def render(selection: Selection) -> bytes:
    """Launches lie end to end. Of those that are alike, the first has the cores' lanes."""
    profile, writer = selection.profile, _Writer()
    firsts = {number: group.numbers[0] for group in selection.groups for number in group.numbers}
    for number in selection.numbers:
        writer.launch(selection.launch(number), number, firsts[number])
    about = {"times": "predicted", "chip": profile.chip, "program": profile.program, "note": profile.machine.note}
    return msgspec.json.encode({"displayTimeUnit": "ns", "otherData": about, "traceEvents": writer.events}) + b"\n"


class _Writer:
    def __init__(self) -> None:
        self.events: list[Event] = []
        self._processes: dict[str, int] = {}
        self._lanes: dict[tuple[str, str], int] = {}
        self._origin = 0.0

    def launch(self, launch: Launch, number: int, first: int) -> None:
        facts: Event = {"launch": number, "blocks": launch.blocks, "bound": launch.bound}
        facts |= {"like launch": first} if first != number else {}
        facts |= {"tiling": asdict(launch.tiling)} if launch.tiling and first == number else {}
        self._slice("launches (predicted)", "kernels", "launch", launch.kernel, 0, launch.time_us * 1000, facts)
        if number == first and launch.timelines:
            for core in launch.cores:
                facts = {"block": core.block, **{f"{pipe} busy (us)": busy for pipe, busy in core.pipes.items()}}
                start, end = core.start_us * 1000, (core.start_us + core.time_us) * 1000
                self._slice(core.name, "kernel", "core", launch.kernel, start, end, facts)
            for timeline in launch.timelines:
                self._pipes(launch, timeline)
                self._regions(launch, timeline)
                self._load(timeline)
        self._origin += launch.time_us * 1000

    def _pipes(self, launch: Launch, timeline: Timeline) -> None:
        paths = regions.paths(launch)
        facts = [
            {"source": str(site.location), "detail": site.detail}
            | ({} if site.region is None else {"region": paths[site.region]})
            for site in launch.sites
        ]
        for pipe, spans in timeline.spans.items():
            for span in spans:
                call = launch.sites[span.site].call
                self._slice(timeline.core, pipe, "instruction", call, span.start, span.end, facts[span.site])
            for gap in gaps(launch, timeline, pipe):
                if gap.cause != "end":
                    at = {} if gap.site is None else {"at": launch.sites[gap.site].call, **facts[gap.site]}
                    self._slice(timeline.core, pipe, "wait", translated(words.WAITS[gap.cause]), gap.start, gap.end, at)

    def _regions(self, launch: Launch, timeline: Timeline) -> None:
        """Regions overlap when pipes do, which slices of one lane may not, so each has its own."""
        around = [list(regions.around(launch, site.region)) for site in launch.sites]
        times: dict[int, list[tuple[float, float]]] = {}
        for spans in timeline.spans.values():
            for span in spans:
                for index in around[span.site]:
                    times.setdefault(index, []).append((span.start, span.end))
        paths = regions.paths(launch)
        for index, _ in regions.tree(launch):
            region = launch.regions[index]
            for start, end in _union(times.get(index, [])):
                lane, facts = f"region {paths[index]}", {"source": str(region.location)}
                self._slice(timeline.core, lane, "region", region.name, start, end, facts)

    def _load(self, timeline: Timeline) -> None:
        """Where instructions were too many to keep, counters show how busy each pipe is."""
        if timeline.spans_end_us is None:
            return
        process = self._process(timeline.core)
        for pipe, load in timeline.load.items():
            for index, share in enumerate([*load, 0]):
                if index == 0 or share != load[index - 1]:
                    now = round(self._origin / 1000 + index * timeline.bin_us, 3)
                    self.events.append({"ph": "C", "name": pipe, "pid": process, "ts": now, "args": {"busy %": share}})

    def _slice(self, process: str, lane: str, kind: str, name: str, start: float, end: float, facts: Event) -> None:
        # Viewers count whole nanoseconds, and drop a slice that rounding makes overlap its neighbour.
        start, end = round(self._origin + start, 0), round(self._origin + end, 0)
        if end > start or kind != "wait":
            place = {"pid": self._process(process), "tid": self._lane(process, lane)}
            times = {"ts": start / 1000, "dur": (end - start) / 1000}
            self.events.append({"ph": "X", "cat": kind, "name": name, **place, **times, "args": facts})

    def _process(self, name: str) -> int:
        if name not in self._processes:
            number = self._processes[name] = len(self._processes) + 1
            self._name("process", name, number, {"pid": number})
        return self._processes[name]

    def _lane(self, process: str, name: str) -> int:
        if (process, name) not in self._lanes:
            # Viewers take a thread whose number is a process's for that process's main thread.
            number = self._lanes[process, name] = len(self._lanes) + 100_000
            self._name("thread", name, number, {"pid": self._process(process), "tid": number})
        return self._lanes[process, name]

    def _name(self, what: str, name: str, rank: int, place: Event) -> None:
        self.events.append({"ph": "M", "name": f"{what}_name", **place, "args": {"name": name}})
        self.events.append({"ph": "M", "name": f"{what}_sort_index", **place, "args": {"sort_index": rank}})


def _union(times: Iterable[tuple[float, float]]) -> Iterator[tuple[float, float]]:
    current = None
    for start, end in sorted(times):
        if current and start > current[1]:
            yield current
            current = None
        current = (current[0], max(current[1], end)) if current else (start, end)
    if current:
        yield current
