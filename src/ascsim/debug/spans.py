"""Sets of addresses. They count bits, because a mask has one for each element."""

from __future__ import annotations

from bisect import bisect_left
from collections.abc import Iterable

Span = tuple[int, int]  # The first bit, and the one after the last.


def merged(spans: Iterable[Span]) -> list[Span]:
    """Sorted and apart, as the other functions here take them."""
    joined: list[Span] = []
    for begin, end in sorted(spans):
        if joined and begin <= joined[-1][1]:
            joined[-1] = joined[-1][0], max(end, joined[-1][1])
        elif begin < end:
            joined.append((begin, end))
    return joined


def within(spans: list[Span], low: int, high: int) -> list[Span]:
    first = max(bisect_left(spans, (low,)) - 1, 0)
    nearby = spans[first : bisect_left(spans, (high,))]
    return [(max(begin, low), min(end, high)) for begin, end in nearby if end > low]


def without(spans: list[Span], removed: list[Span]) -> list[Span]:
    left = []
    for begin, end in spans:
        for low, high in within(removed, begin, end):
            if begin < low:
                left.append((begin, low))
            begin = high
        if begin < end:
            left.append((begin, end))
    return left


def length(spans: Iterable[Span]) -> int:
    return sum(end - begin for begin, end in spans)
