"""Show a profile's tile sizes, its use of on-chip memory, and the tile size to try."""

from collections import Counter

from ascsim.language import retold, say, translated
from ascsim.profile.model import Advice, Launch, Place
from ascsim.profile.reports import buffers, layout, words
from ascsim.profile.reports.copies import copies
from ascsim.profile.reports.groups import Selection
from ascsim.profile.reports.words import percent, ratio, size

MOST_ROWS = 24


def render(selection: Selection, most_groups: int) -> str:
    shown = selection.leading(most_groups)
    lines = layout.opening(say("Tile analysis"), selection)
    for group in shown:
        launch = group.launch
        lines += [
            *layout.heading(group),
            "  " + say("Predicted total time: {time}", time=words.duration(launch.time_us)),
        ]
        lines += layout.notes(launch) + layout.section(say("Copies (for each core)"), _copies(selection, launch))
        for memory in buffers.memories(launch):
            use = say(
                "{memory} use: {used} of {size} ({share})",
                memory=retold(words.one_line(memory.name)),
                used=size(memory.used),
                size=size(memory.size),
                share=percent(ratio(memory.used, memory.size)),
            )
            lines += layout.section(use, _buffers(memory))
        lines += layout.section(say("Tile Size Recommendation"), _recommendation(selection, launch))
    return layout.joined([*lines, *layout.left_out(selection, shown)])


def _copies(selection: Selection, launch: Launch) -> list[str]:
    rows = [
        [
            size(each.size),
            words.amount(each.number),
            each.direction,
            str(Place(each.line.file, each.line.line)),
            layout.quoted(selection, each.line.file, each.line.line),
        ]
        for each in copies(launch)
    ]
    table = layout.table([[say("tile"), say("copies"), say("way"), say("at"), ""], *rows[:MOST_ROWS]], ">><<<")
    return (
        table + layout.rest(len(rows) - MOST_ROWS, say("line"))
        if rows
        else ["    " + say("None touches global memory.")]
    )


def _buffers(memory: buffers.Memory) -> list[str]:
    alike = Counter((each.name, each.position, each.kind, each.bytes, each.location) for each in memory.blocks)
    rows = [
        [
            name,
            f"{position} {translated(kind)}",
            f"{count} x {size(each)}",
            percent(ratio(count * each, memory.size)),
            str(at or ""),
        ]
        for (name, position, kind, each, at), count in alike.items()
    ]
    table = layout.table(
        [[say("buffer"), say("kind"), say("size"), say("share"), say("set up at")], *rows[:MOST_ROWS]], "<<>><"
    )
    return table + layout.rest(len(rows) - MOST_ROWS, say("buffer"))


def sizes(advice: Advice) -> list[list[str]]:
    """The labels and figures of the advice `small-tiles`."""
    rows = []
    for label, prefix in ((say("Current tile:"), "tile"), (say("Recommended tile:"), "recommended")):
        count, elements = advice.facts.get(f"{prefix}_bytes"), advice.facts.get(f"{prefix}_elements")
        if isinstance(count, int | float):
            rows.append(
                [label, say("{count} elements ({size})", count=elements, size=size(count)) if elements else size(count)]
            )
    if isinstance(factor := advice.facts.get("factor"), int | float):
        rows.append([say("Factor:"), f"{factor:g}x"])
    return rows


def _recommendation(selection: Selection, launch: Launch) -> list[str]:
    small = [each for each in launch.advice if each.id == "small-tiles"]
    lines = [
        line for each in small for line in (*layout.table(sizes(each), "<<"), *layout.advice(selection, launch, [each]))
    ]
    others = ", ".join(dict.fromkeys(each.id for each in launch.advice if each.id != "small-tiles"))
    return [
        *(lines or ["    " + say("Keep the tile size: no larger tile that fits is predicted to be much faster.")]),
        *layout.paragraph(others and say("`ascsim report` has other advice: {others}.", others=others), 4),
    ]
