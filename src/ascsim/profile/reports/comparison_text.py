"""A comparison as text."""

from collections.abc import Sequence

from ascsim.language import say, translated
from ascsim.profile.reports import layout, words
from ascsim.profile.reports.comparison import FIGURES, Comparison, KernelChange, Pair, Row
from ascsim.profile.reports.groups import Selection
from ascsim.profile.reports.words import duration, one_line, percent

MOST_KERNELS = 8
MOST_ROWS = 8


def render(comparison: Comparison, current: Selection) -> str:
    program, chip, count, time_us = comparison.program, comparison.chip, comparison.launches, comparison.time_us
    sides = [
        [
            label,
            say("{program} on {chip}", program=name, chip=on),
            words.launches(launches or 0),
            say("{time} predicted", time=duration(total or 0)),
        ]
        for label, name, on, launches, total in (
            (say("Baseline:"), program.baseline, chip.baseline, count.baseline, time_us.baseline),
            (say("Current:"), program.current, chip.current, count.current, time_us.current),
        )
    ]
    lines = [*layout.table(sides, "<<>>", 0), comparison.verdict]
    for note in (current.profile.machine.note, words.warning(current.profile.status), *comparison.notes):
        lines += layout.paragraph(note)
    for change in comparison.kernels[:MOST_KERNELS]:
        lines += _kernel(change)
    more = layout.rest(len(comparison.kernels) - MOST_KERNELS, say("kernel"), 0)
    return layout.joined([*lines, *(["", say("{more}; choose some with --kernel NAME", more=more[0])] if more else [])])


def _times(name: str, pair: Pair[float]) -> list[str]:
    cells = ["-" if each is None else duration(each) for each in (pair.baseline, pair.current)]
    return [name, *cells, f"{pair.current / pair.baseline - 1:+.1%}" if pair.baseline and pair.current else ""]


def _shares(name: str, pair: Pair[float]) -> list[str]:
    known = pair.baseline is not None and pair.current is not None
    change = say("{change:+.1f} points", change=((pair.current or 0) - (pair.baseline or 0)) * 100) if known else ""
    return [name, percent(pair.baseline), percent(pair.current), change]


def _kernel(change: KernelChange) -> list[str]:
    old, new = change.kernel.baseline, change.kernel.current
    if old is None or new is None:
        title = (
            say("{kernel} (only in the current profile)", kernel=new)
            if old is None
            else say("{kernel} (only in the baseline)", kernel=old)
        )
    else:
        title = new if old == new else say("{kernel} (against {other})", kernel=new, other=old)
    rows = [
        ["", say("baseline"), say("current"), say("change")],
        [say("Launches"), f"{change.launches.baseline or 0:,}", f"{change.launches.current or 0:,}", ""],
        _times(say("Predicted time of a launch"), change.time_us),
        [say("Limiting pipe"), change.bound.baseline or "-", change.bound.current or "-", ""],
        *(_shares(translated(FIGURES[figure]), pair) for figure, pair in change.figures.items()),
        *(_times(say("Busy time of {pipe}", pipe=pipe), pair) for pipe, pair in change.pipes.items()),
    ]
    lines = [*layout.title(title), *layout.table(rows, "<>>>", 2)]
    if old is None or new is None:
        return lines
    lines += layout.section(say("Regions"), _rows(change.regions, say("region")))
    lines += layout.section(say("Lines that changed most"), _rows(change.lines, say("line")))
    for heading, advice in (
        (say("Advice that no longer applies"), change.advice_gone),
        (say("New advice"), change.advice_new),
    ):
        lines += layout.section(heading, layout.table([[str(each.location), each.id] for each in advice], "<<"))
    return lines


def _rows(rows: Sequence[Row], noun: str) -> list[str]:
    cells = [
        [
            *_times("", row.time_us)[1:],
            str(row.location.current or row.location.baseline),
            one_line(row.name, layout.LONGEST_SOURCE),
        ]
        for row in rows[:MOST_ROWS]
    ]
    return layout.table(cells, ">>><<") + layout.rest(len(rows) - MOST_ROWS, noun)
