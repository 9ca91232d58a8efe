"""Two profiles side by side, kernel by kernel."""

from collections import Counter
from collections.abc import Callable, Iterator, Mapping
from typing import Generic, TypeVar

from msgspec import Struct

from ascsim.language import later, say
from ascsim.profile.model import Advice, Pipe, Place
from ascsim.profile.reports import regions, words
from ascsim.profile.reports.groups import Kernel, Selection

Value = TypeVar("Value")
Key = TypeVar("Key")

FIGURES = {
    "dma_efficiency": later("DMA transfer efficiency"),
    "vector_utilization": later("Vector utilisation"),
    "cube_utilization": later("Cube utilisation"),
    "l2_hit_rate": later("L2 hit rate"),
    "balance": later("Balance between cores"),
}


class Pair(Struct, Generic[Value]):
    """None where a side has no such thing."""

    baseline: Value | None
    current: Value | None


class Row(Struct):
    """A region by its path, or a line by its text."""

    name: str
    location: Pair[Place]
    time_us: Pair[float]


class KernelChange(Struct):
    """`total_us` is for all its launches, and the other figures are means over them. `speedup` is of the mean time."""

    kernel: Pair[str]
    launches: Pair[int]
    total_us: Pair[float]
    time_us: Pair[float]
    speedup: float | None
    bound: Pair[Pipe]
    figures: dict[str, Pair[float]]
    pipes: dict[Pipe, Pair[float]]
    regions: list[Row]
    lines: list[Row]  # The greatest change first.
    advice_gone: list[Advice]
    advice_new: list[Advice]


class Comparison(Struct):
    """`speedup` is the baseline's total time over the current one's."""

    program: Pair[str]
    chip: Pair[str]
    launches: Pair[int]
    time_us: Pair[float]
    speedup: float | None
    verdict: str
    notes: list[str]
    kernels: list[KernelChange]


def compare(baseline: Selection, current: Selection) -> Comparison:
    speedup = baseline.time_us / current.time_us if baseline.time_us and current.time_us else None
    return Comparison(
        program=Pair(baseline.profile.program, current.profile.program),
        chip=Pair(baseline.profile.chip, current.profile.chip),
        launches=Pair(len(baseline.numbers), len(current.numbers)),
        time_us=Pair(baseline.time_us, current.time_us),
        speedup=speedup,
        verdict=_verdict(speedup),
        notes=list(_notes(baseline, current)),
        kernels=[_change(_Side(baseline, old), _Side(current, new)) for old, new in _matches(baseline, current)],
    )


def _verdict(speedup: float | None) -> str:
    if speedup is None:
        return say("One of the profiles has no launch, so there is nothing to compare.")
    if round(speedup, 2) == 1:
        return say("The current profile is predicted to take the same time as the baseline.")
    if speedup > 1:
        return say("The current profile is predicted to be {factor:.2f}x faster than the baseline.", factor=speedup)
    factor = 1 / (speedup or 1e-300)
    return say("The current profile is predicted to be {factor:.2f}x slower than the baseline.", factor=factor)


def _notes(baseline: Selection, current: Selection) -> Iterator[str]:
    if len(baseline.numbers) != len(current.numbers):
        yield say(
            "The baseline has {launches}, and the current {count:,}.",
            launches=words.launches(len(baseline.numbers)),
            count=len(current.numbers),
        )
    if baseline.profile.machine.note != current.profile.machine.note:
        yield say("Baseline: {note}", note=baseline.profile.machine.note)
    if baseline.profile.status in words.STATUSES:
        yield say("Baseline: {note}", note=words.warning(baseline.profile.status))


def _matches(baseline: Selection, current: Selection) -> list[tuple[Kernel | None, Kernel | None]]:
    """By name, then by name without template arguments. If one kernel is left on each side, it was renamed."""
    old = {kernel.name: kernel for kernel in baseline.kernels}
    matched = {kernel.name: old.pop(kernel.name) for kernel in current.kernels if kernel.name in old}
    templates = {name.partition("<")[0]: name for name in reversed(old)}
    for kernel in current.kernels:
        if kernel.name not in matched and (stem := kernel.name.partition("<")[0]) in templates:
            matched[kernel.name] = old.pop(templates.pop(stem))
    left = [kernel.name for kernel in current.kernels if kernel.name not in matched]
    if len(left) == len(old) == 1:
        matched[left[0]] = old.popitem()[1]
    pairs = [(matched.get(each.name), each) for each in current.kernels]
    return [*sorted(pairs, key=lambda pair: pair[0] is None), *((each, None) for each in old.values())]


class _Side:
    """One profile's launches of a kernel, which may be none."""

    def __init__(self, selection: Selection, kernel: Kernel | None) -> None:
        self.kernel = kernel
        groups = kernel.groups if kernel else []
        self._weighted = [(group.launch, len(group.numbers) / kernel.count) for group in groups if kernel]
        self._selection = selection

    def mean(self, figure: str) -> float | None:
        known = [(value, weight) for launch, weight in self._weighted if (value := getattr(launch, figure)) is not None]
        return sum(value * weight for value, weight in known) / sum(weight for _, weight in known) if known else None

    def pipe(self, pipe: Pipe) -> float | None:
        times = [launch.pipes[pipe] * weight for launch, weight in self._weighted if pipe in launch.pipes]
        return sum(times) if times else None

    def regions(self) -> dict[tuple[str, int], tuple[Place, float]]:
        found: dict[tuple[str, int], tuple[Place, float]] = {}
        for launch, weight in self._weighted:
            paths = regions.paths(launch)
            for index, _ in regions.tree(launch):
                region = launch.regions[index]
                place, time_us = found.get((paths[index], 0), (region.location, 0.0))
                found[paths[index], 0] = place, time_us + region.time_us * weight
        return found

    def lines(self) -> dict[tuple[str, int], tuple[Place, float]]:
        """By text, and by rank among lines with that text, since an edit moves lines."""
        times: dict[tuple[str, int], float] = {}
        for launch, weight in self._weighted:
            for line in launch.lines:
                times[line.file, line.line] = times.get((line.file, line.line), 0) + line.time_us * weight
        found, seen = {}, Counter[str]()
        for place, time_us in sorted(times.items()):
            text = " ".join(self._selection.source(*place).split()) or str(Place(*place))
            found[text, seen[text]] = Place(*place), time_us
            seen[text] += 1
        return found

    def advice(self) -> dict[str, Advice]:
        """The first of each kind."""
        found: dict[str, Advice] = {}
        for launch, _ in self._weighted:
            for each in launch.advice:
                found.setdefault(each.id, each)
        return found


def _change(old: _Side, new: _Side) -> KernelChange:
    def pair(get: Callable[[Kernel], Value]) -> Pair[Value]:
        return Pair(get(old.kernel) if old.kernel else None, get(new.kernel) if new.kernel else None)

    def present(pairs: Mapping[Key, Pair[float]]) -> dict[Key, Pair[float]]:
        return {key: each for key, each in pairs.items() if each != Pair(None, None)}

    time_us = pair(lambda kernel: kernel.time_us / kernel.count)
    lines = [row for row in _rows(old.lines(), new.lines()) if row.time_us.baseline or row.time_us.current]
    old_advice, new_advice = old.advice(), new.advice()
    return KernelChange(
        kernel=pair(lambda kernel: kernel.name),
        launches=pair(lambda kernel: kernel.count),
        total_us=pair(lambda kernel: kernel.time_us),
        time_us=time_us,
        speedup=time_us.baseline / time_us.current if time_us.baseline and time_us.current else None,
        bound=pair(lambda kernel: kernel.groups[0].launch.bound),
        figures=present({figure: Pair(old.mean(figure), new.mean(figure)) for figure in FIGURES}),
        pipes=present({pipe: Pair(old.pipe(pipe), new.pipe(pipe)) for pipe in words.PIPES}),
        regions=_rows(old.regions(), new.regions()),
        lines=sorted(lines, key=lambda row: -abs((row.time_us.current or 0) - (row.time_us.baseline or 0))),
        advice_gone=[each for name, each in old_advice.items() if name not in new_advice],
        advice_new=[each for name, each in new_advice.items() if name not in old_advice],
    )


def _rows(
    old: Mapping[tuple[str, int], tuple[Place, float]], new: Mapping[tuple[str, int], tuple[Place, float]]
) -> list[Row]:
    rows = []
    for key in {**new, **old}:
        (old_place, old_time), (new_place, new_time) = old.get(key, (None, None)), new.get(key, (None, None))
        rows.append(Row(key[0], Pair(old_place, new_place), Pair(old_time, new_time)))
    return rows
