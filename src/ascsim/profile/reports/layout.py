"""The pieces that the text reports are made of."""

from collections.abc import Iterable, Sequence

from ascsim.language import counted, say
from ascsim.language.setting import display_width, wrap
from ascsim.profile.model import Advice, Launch
from ascsim.profile.reports import words
from ascsim.profile.reports.groups import Alike, Selection

WIDTH = 100
BAR = 20
LONGEST_SOURCE = 60
LONGEST_SENTENCE = 2000


def table(rows: Sequence[Sequence[str]], sides: str, indent: int = 4) -> list[str]:
    """Rows in columns. `sides` has a `<` or a `>` for each. A cell keeps its own indent."""
    cells = [
        [" " * (len(cell) - len(cell.lstrip(" "))) + words.one_line(cell.lstrip()) for cell in row] for row in rows
    ]
    widths = [max(map(display_width, column)) for column in zip(*cells, strict=True)]

    def padded(cell: str, width: int, side: str) -> str:
        padding = " " * (width - display_width(cell))
        return cell + padding if side == "<" else padding + cell

    return [(" " * indent + "  ".join(map(padded, row, widths, sides))).rstrip() for row in cells]


def paragraph(text: str, indent: int = 0, label: str = "") -> list[str]:
    whole = label + words.one_line(text, LONGEST_SENTENCE)
    return wrap(whole, WIDTH, " " * indent, " " * (indent + display_width(label)))


def bar(share: float) -> str:
    filled = round(min(max(share, 0), 1) * BAR)
    return "#" * filled + "." * (BAR - filled)


def section(name: str, lines: Sequence[str]) -> list[str]:
    """Nothing, if there are no lines."""
    return ["", f"  {name}", *lines] if lines else []


def rest(count: int, noun: str, indent: int = 4) -> list[str]:
    return (
        [" " * indent + counted("and {count} more {noun}", "and {count} more {noun}s", count, noun=noun)]
        if count > 0
        else []
    )


def opening(name: str, selection: Selection) -> list[str]:
    """What was profiled, and how far the times can be trusted."""
    profile = selection.profile
    count, every = len(selection.numbers), len(profile.order)
    which = (
        words.launches(count)
        if count == every
        else say("{count:,} of {launches}", count=count, launches=words.launches(every))
    )
    lines = [
        say(
            "{report} of {program} on {chip}: {launches}, {time} predicted",
            report=name,
            program=words.one_line(profile.program),
            chip=words.one_line(profile.chip),
            launches=which,
            time=words.duration(selection.time_us),
        )
    ]
    lines += paragraph(profile.machine.note) + paragraph(words.warning(profile.status))
    return lines if count else [*lines, say("The program launched no kernel.")]


def title(text: str) -> list[str]:
    text = words.one_line(text, 400)
    return ["", text, "=" * min(display_width(text), WIDTH)]


def heading(group: Alike) -> list[str]:
    launch = group.launch
    blocks = counted("{count} block", "{count} blocks", launch.blocks)
    return title(
        say(
            "{kernel} ({launches}, {blocks})",
            kernel=words.one_line(launch.kernel),
            launches=words.numbered(group.numbers),
            blocks=blocks,
        )
    )


def quoted(selection: Selection, file: str, line: int) -> str:
    return words.one_line(selection.source(file, line), LONGEST_SOURCE)


def advice(selection: Selection, launch: Launch, of_one_line: Sequence[Advice], where: str = "") -> list[str]:
    place, names = of_one_line[0].location, ", ".join(each.id for each in of_one_line)
    lines = [f"    {words.one_line(str(place), 4096)}: {words.one_line(names)}{words.one_line(where)}"]
    if source := selection.source(place.file, place.line):
        lines.append(f"      | {words.one_line(source, WIDTH - 8)}")
    for each in of_one_line:
        lines += paragraph(each.message, 6) + paragraph(each.evidence, 6, say("Evidence: "))
        now, after = words.duration(launch.time_us), words.duration(each.time_us)
        lines.append(
            " " * 6 + say("Predicted gain: {gain:.2f}x, from {now} to {after}", gain=each.gain, now=now, after=after)
        )
    return lines


def notes(launch: Launch) -> list[str]:
    return [line for note in launch.notes for line in paragraph(note, 2, say("Note: "))]


def left_out(selection: Selection, shown: Sequence[Alike]) -> list[str]:
    count = len(selection.numbers) - sum(len(group.numbers) for group in shown)
    sentence = say(
        "Not shown in full: {launches}. Choose some with --kernel NAME or --launch N of `ascsim report`.",
        launches=words.launches(count),
    )
    return ["", sentence] if count else []


def joined(lines: Iterable[str]) -> str:
    return "\n".join(lines) + "\n"
