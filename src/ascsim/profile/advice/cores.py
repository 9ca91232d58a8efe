"""`idle-cores` and `unbalanced-cores`: the same work, spread evenly over more of the chip."""

from collections.abc import Iterator
from dataclasses import replace

from ascsim.language import english
from ascsim.profile.advice.study import Study
from ascsim.profile.advice.tiles import resized
from ascsim.profile.advice.workload import Workload
from ascsim.profile.model import Advice
from ascsim.profile.recorded import INSTRUCTIONS

NEARLY = 1.02
BALANCED = 0.95


def advise(study: Study) -> Iterator[Advice]:
    launch, available = study.launch, study.resident_blocks
    kind = "cube" if study.workload.is_cube else "vector"
    slowest = max(launch.cores, key=lambda core: max(core.pipes.values()))
    work = study.own_calls(lambda call: call.action in INSTRUCTIONS)
    if slowest.kind != kind or not work:
        return
    place = study.blocks_set_at if study.blocks_set_at.line else study.calls[work[0]].place

    def time_on(blocks: int) -> float:
        spread = _spread(study, blocks)
        # However the trace changes, the cores' time can only be shared among more of them.
        least = launch.time_us * launch.balance * launch.blocks / blocks if launch.blocks <= available else 0
        return max(launch.time_us * spread.nanoseconds(study.chip, study.costs) / study.baseline, least)

    even = launch.time_us
    if launch.balance < BALANCED or launch.blocks > available:
        blocks = min(launch.blocks, available)
        even = min(time_on(blocks), even)
        times = sorted(core.time_us for core in launch.cores if core.kind == kind)
        message = english("Share the work evenly, so that each core has about as much as the others.")
        evidence = english(
            "The cores take from {least:.3g} to {most:.3g} us, and {core} is the busiest.",
            least=times[0],
            most=times[-1],
            core=slowest.name,
        )
        if launch.blocks > available:
            message = english(
                "Launch {blocks} blocks, as many as the chip runs at once, and share the work among them.",
                blocks=available,
            )
            evidence = english(
                "{blocks} blocks run in {waves} waves, and each block pays for its set-up.",
                blocks=launch.blocks,
                waves=study.workload.waves,
            )
        yield from study.advice("unbalanced-cores", place, message, evidence, even, recommended_blocks=blocks)

    choices = [count for count in (2, 4, 8, 16, 32) if launch.blocks < count < available][-3:]
    times_by_blocks = {count: time_on(count) for count in (*choices, available) if count > launch.blocks}
    if not times_by_blocks or even / min(times_by_blocks.values()) < NEARLY:
        return
    # All the cores, unless fewer are clearly faster: each takes time to start.
    blocks = max(count for count, time in times_by_blocks.items() if time <= min(times_by_blocks.values()) * NEARLY)
    yield from study.advice(
        "idle-cores",
        place,
        english(
            "Launch {blocks} blocks, and divide the work among them by GetBlockIdx() and GetBlockNum().", blocks=blocks
        ),
        english(
            "The launch has {blocks} of the {available} blocks that {chip} runs at once.",
            blocks=launch.blocks,
            available=available,
            chip=study.chip.name,
        ),
        times_by_blocks[blocks],
        recommended_blocks=blocks,
    )


def _spread(study: Study, blocks: int) -> Workload:
    workload = study.workload
    cores = blocks * len(study.shares) / study.launch.blocks
    share = sum(study.shares) / cores
    # A loop gets fewer turns. Once it has one, or if there is no loop, its tile shrinks.
    has_loop = any(workload.counts[call] > 1 and study.calls[call].is_dma for call in workload.kept)
    counts = {
        call: workload.counts[call] * share for call in workload.kept if workload.counts[call] > 1 or not has_loop
    }
    counts = {call: count for call, count in counts.items() if study.calls[call].role != "queue" or count >= 1}
    whole = {call: max(round(count), 1) for call, count in counts.items()}
    spread = workload.with_counts(whole).with_entries(
        lambda entry: resized(entry, counts[entry.call] / whole[entry.call]) if entry.call in counts else entry
    )
    return replace(spread, cores=cores, waves=1)
