"""A profile as text: the summary of `ascsim prof`, and `ascsim report --format text`."""

from collections.abc import Iterator, Sequence

from msgspec.structs import asdict

from ascsim.diagnose.tiling import describe_tiling
from ascsim.language import counted, say
from ascsim.profile.model import Launch, Pipe, Place, Profile
from ascsim.profile.reports import layout, regions, words
from ascsim.profile.reports.groups import Alike, Selection
from ascsim.profile.reports.words import duration, percent, ratio

MOST_GROUPS = 4
MOST_KERNELS = 12
MOST_LINES = 6
MOST_REGIONS = 30
MOST_ADVICE = 8
MOST_TILING_VALUES = 60
DEEPEST_INDENT = 12


def render(profile: Profile) -> str:
    """A summary that stays short however many launches there are. It ends with a newline."""
    return render_selection(Selection.whole(profile))


def render_selection(selection: Selection, most_groups: int = MOST_GROUPS) -> str:
    shown = selection.leading(most_groups)
    lines = layout.opening(say("Profile"), selection)
    if len(selection.groups) > 1:
        lines += _kernels(selection, max(MOST_KERNELS, most_groups))
    for group in shown:
        lines += _launch(selection, group)
    return layout.joined([*lines, *_others(selection, shown), *layout.left_out(selection, shown)])


def _kernels(selection: Selection, most: int) -> list[str]:
    rows = [[say("kernel"), say("launches"), say("predicted"), say("share"), say("mean"), say("limit")]]
    for kernel in selection.kernels[:most]:
        share, mean = percent(ratio(kernel.time_us, selection.time_us)), duration(kernel.time_us / kernel.count)
        name, bound = words.one_line(kernel.name, 60), kernel.groups[0].launch.bound
        rows.append([name, f"{kernel.count:,}", duration(kernel.time_us), share, mean, bound])
    return ["", *layout.table(rows, "<>>>><", 2), *layout.rest(len(selection.kernels) - most, say("kernel"), 2)]


def _launch(selection: Selection, group: Alike) -> list[str]:
    launch = group.launch
    by_line = words.by_line(launch.advice[:MOST_ADVICE])
    advice = [line for same in by_line for line in layout.advice(selection, launch, same)]
    advice += layout.rest(len(launch.advice) - MOST_ADVICE, say("suggestion"))
    return [
        *layout.heading(group),
        *layout.table(list(_figures(group)), "<<", 2),
        *layout.notes(launch),
        *layout.section(say("Tiling"), _tiling(launch)),
        *layout.section(say("Pipes (busy time, a mean over the cores)"), _pipes(launch)),
        *layout.section(say("Longest lines"), _lines(selection, launch)),
        *layout.section(say("Regions"), _regions(launch)),
        *(layout.section(say("Advice"), advice) or ["", "  " + say("No advice.")]),
    ]


def _figures(group: Alike) -> Iterator[list[str]]:
    launch = group.launch
    time = duration(launch.time_us)
    time = say("{time} each, {total} in all", time=time, total=duration(group.time_us)) if group.numbers[1:] else time
    time = time if launch.blocks_run is None else say("{time}, extrapolated", time=time)
    yield [
        say("Predicted total time"),
        say("{time} (start-up: {start_up})", time=time, start_up=duration(launch.start_up_us)),
    ]
    if launch.range_us:
        yield [
            say("Likely on a device"),
            say("{least} to {most}", least=duration(launch.range_us[0]), most=duration(launch.range_us[1])),
        ]
    if launch.best_us and launch.best_limit:
        times = launch.time_us / launch.best_us
        yield [
            say("Best possible"),
            say("{best}; this launch takes {times:.2f} times that", best=words.best_time(launch), times=times),
        ]
    yield [say("Limiting pipe"), say("{pipe} ({role})", pipe=launch.bound, role=words.role(launch.bound))]
    for name, share, floor in (
        (say("DMA transfer efficiency"), launch.dma_efficiency, words.has_low_dma(launch) and words.LOW_DMA_EFFICIENCY),
        (
            say("Vector utilisation"),
            launch.vector_utilization,
            words.has_low_vector(launch) and words.LOW_VECTOR_UTILIZATION,
        ),
        (say("Cube utilisation"), launch.cube_utilization, None),
        (say("L2 hit rate"), launch.l2_hit_rate, None),
    ):
        if share is not None:
            yield [name, percent(share) + (words.low(floor) if floor else "")]
    yield [
        say("Balance between cores"),
        counted(
            "{share} over {count} core", "{share} over {count} cores", len(launch.cores), share=percent(launch.balance)
        ),
    ]


def _tiling(launch: Launch) -> list[str]:
    if launch.tiling is None:
        return []
    return layout.paragraph(describe_tiling(asdict(launch.tiling), MOST_TILING_VALUES), 4)


def _pipes(launch: Launch) -> list[str]:
    rows = []
    for pipe in words.PIPES:
        if pipe in launch.pipes:
            share = launch.pipes[pipe] / launch.time_us
            rows.append([pipe, words.role(pipe), duration(launch.pipes[pipe]), percent(share), layout.bar(share)])
    return layout.table(rows, "<<>><")


def _main_pipe(pipes: dict[Pipe, float]) -> str:
    return max(pipes, key=pipes.__getitem__) if pipes else ""


def _lines(selection: Selection, launch: Launch) -> list[str]:
    rows = [
        [
            duration(line.time_us),
            _main_pipe(line.pipes),
            str(Place(line.file, line.line)),
            layout.quoted(selection, line.file, line.line),
        ]
        for line in launch.lines[:MOST_LINES]
        if line.time_us > 0
    ]
    return layout.table(rows, "><<<")


def _regions(launch: Launch) -> list[str]:
    rows = [[say("region"), say("busy"), say("self"), say("count"), say("mostly"), say("at")]]
    for index, depth in list(regions.tree(launch))[:MOST_REGIONS]:
        region = launch.regions[index]
        name = "  " * min(depth, DEEPEST_INDENT) + words.one_line(region.name, 60).strip()
        times = [duration(region.time_us), duration(region.self_us)]
        rows.append([name, *times, words.amount(region.count), _main_pipe(region.pipes), str(region.location)])
    more = layout.rest(len(launch.regions) - MOST_REGIONS, say("region"))
    return layout.table(rows, "<>>><<") + more if launch.regions else []


def _others(selection: Selection, shown: Sequence[Alike]) -> list[str]:
    """The advice and notes of launches that are not shown in full."""
    beyond = selection.advice_beyond(shown)
    advice = [
        line
        for group, each in beyond[:MOST_ADVICE]
        for line in layout.advice(
            selection,
            group.launch,
            [each],
            say(", in {kernel} (launch {number})", kernel=group.launch.kernel, number=group.numbers[0]),
        )
    ]
    lines = layout.section(
        say("Advice for other launches"), advice + layout.rest(len(beyond) - MOST_ADVICE, say("suggestion"))
    )
    said = {note for group in shown for note in group.launch.notes}
    unsaid = {note: group for group in reversed(selection.groups) for note in group.launch.notes if note not in said}
    notes = [
        line
        for note, group in list(unsaid.items())[:MOST_ADVICE]
        for line in layout.paragraph(
            say("{kernel} (launch {number}): {note}", kernel=group.launch.kernel, number=group.numbers[0], note=note), 4
        )
    ]
    return lines + layout.section(
        say("Notes on other launches"), notes + layout.rest(len(unsaid) - MOST_ADVICE, say("note"))
    )
