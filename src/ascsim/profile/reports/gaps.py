"""The gaps of a timeline, and what each waits for."""

from collections.abc import Iterator
from typing import NamedTuple

from ascsim.profile.model import Cause, Launch, Pipe, Timeline


class Gap(NamedTuple):
    """Nanoseconds in which a pipe is idle. `site` is the call at which it waits, if there is one."""

    start: float
    end: float
    cause: Cause
    site: int | None


class Idle(NamedTuple):
    """All of a pipe's gaps with one cause. `site` is the call at which most of the time passes."""

    pipe: Pipe
    cause: Cause
    time_us: float
    gaps: int
    site: int | None


def gaps(launch: Launch, timeline: Timeline, pipe: Pipe) -> Iterator[Gap]:
    now = 0.0
    for span in timeline.spans[pipe]:
        if span.start > now and (span.cause or not now):
            yield Gap(now, span.start, span.cause or "launch", span.waited_at)
        now = span.end
    if timeline.spans_end_us is None and now < launch.time_us * 1000:
        yield Gap(now, launch.time_us * 1000, "end", None)


def idle_times(launch: Launch, timeline: Timeline) -> Iterator[Idle]:
    """For each pipe, the longest first."""
    for pipe in timeline.spans:
        by_cause: dict[Cause, list[Gap]] = {}
        for gap in gaps(launch, timeline, pipe):
            by_cause.setdefault(gap.cause, []).append(gap)
        yield from sorted((_idle(pipe, each) for each in by_cause.values()), key=lambda idle: -idle.time_us)


def _idle(pipe: Pipe, alike: list[Gap]) -> Idle:
    by_site: dict[int | None, float] = {}
    for gap in alike:
        by_site[gap.site] = by_site.get(gap.site, 0) + gap.end - gap.start
    return Idle(pipe, alike[0].cause, sum(by_site.values()) / 1000, len(alike), max(by_site, key=by_site.__getitem__))
