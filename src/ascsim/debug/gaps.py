"""Finds where a wrong element was made from bytes that some call should have written, and did not."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import islice

from ascsim.debug.evidence import Sign, Weight
from ascsim.debug.log import ON_CHIP, Log
from ascsim.debug.numbers import bits_of
from ascsim.debug.slices import Node, Slice, Source
from ascsim.debug.spans import length, within
from ascsim.debug.steps import DATA
from ascsim.debug.story import unwritten_bits
from ascsim.diagnose.text import plural

MOST_NODES, MOST_WRITES = 2000, 4


def gaps(history: Slice) -> Iterator[Sign]:
    log = history.log
    for node in [each for each in history.nodes if each.launch is log.launch][-MOST_NODES:]:
        for source in (each for each in node.sources if each.spans[0][0] >= ON_CHIP):
            yield from islice(_short_writes(log, node, source), 1)
        yield from islice(_unread_results(log, node), 1)
        if node.is_junk and node.consumers:
            reader = history.replays.location(node.consumers[-1].step.site).line
            yield Sign(
                Weight.GAP, node.step.site, f"it leaves no value in its scratch space, which line {reader} reads"
            )
    for node, bits in unwritten_bits(history).items():
        yield Sign(Weight.GAP, node.step.site, f"it reads {plural(-(-bits // 8), 'byte')} that nothing has written")
    for node, spans in history.origins:
        if any(each.reads and each.writes and within(spans, each.low, each.high) for each in node.step.operands):
            yield Sign(Weight.LIKELY, node.step.site, "it is atomic, and so builds on what the output held before")


def _short_writes(log: Log, node: Node, source: Source) -> Iterator[Sign]:
    """A call has written a part of what the node reads, and the source is the older rest."""
    operand = next((each for each in node.step.operands if each.reads and each.pieces(source.spans)), None)
    older = source.producer
    if operand is None or node.step.is_scalar:
        return
    for at in islice(log.writes_near(operand.low, operand.high, node.index), MOST_WRITES):
        index = int(log.tables.operands["step"][at])
        if older is not None and index <= older.index:
            return
        written, step = log.replays.operand(log.tables, at), log.plain(index)
        shared = length(span for _, span in written.pieces(operand.covered))
        # Two calls that each write their own part are no sign.
        is_on_top = older is None or any(each.writes and each.pieces(written.covered) for each in older.step.operands)
        # Nor is a fold, whose calls each leave a part for the next.
        if written.content != DATA or not shared or not is_on_top or step.is_scalar or step.site == node.step.site:
            continue
        width = bits_of(node.step.source_dtype or node.dtype)
        line, rest = log.replays.location(node.step.site).line, "hold no value"
        if older is not None:
            rest = f"still hold what line {log.replays.location(older.step.site).line} left"
        reason = (
            f"it writes {shared // width:,} of the {length(operand.covered) // width:,} elements that line {line} reads"
        )
        # Kernels fill a buffer first on purpose, so that its padding does no harm.
        is_filled = older is not None and not older.sources
        yield Sign(Weight.LIKELY if is_filled else Weight.GAP, step.site, f"{reason}, and the rest {rest}")


def _unread_results(log: Log, node: Node) -> Iterator[Sign]:
    """The node overwrites what was computed just for it."""
    result, operands = node.step.result, log.tables.operands
    if not node.step.formula or result.low < ON_CHIP:
        return
    for index, number, _ in log.writers(result.covered, node.index):
        maker, first = log.plain(index), int(log.tables.steps["first_operand"][index])
        made = maker.operands[number]
        end = int(log.tables.steps["first_operand"][node.index]) + len(node.step.operands)
        later = operands[first + len(maker.operands) : end]
        is_read = (later["reads"] != 0) & (later["low"] * 8 < made.high) & (later["high"] * 8 > made.low)
        is_lost = length(span for _, span in result.pieces(made.covered)) == length(made.covered)
        if maker.sources and made.content == DATA and is_lost and not is_read.any():
            line = log.replays.location(maker.site).line
            yield Sign(Weight.GAP, node.step.site, f"it overwrites what line {line} has made, which nothing has read")
