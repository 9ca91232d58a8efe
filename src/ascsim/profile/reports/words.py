"""How every report spells figures, pipes and waits."""

import re
from collections.abc import Sequence

from ascsim.language import counted, later, say, translated
from ascsim.profile.model import Advice, Cause, Launch, Pipe, Place

LOW_DMA_EFFICIENCY = 0.6
LOW_VECTOR_UTILIZATION = 0.8
MOST_NUMBERS = 4

PIPES: dict[Pipe, str] = {
    "scalar": later("scalar unit"),
    "mte2": later("DMA in"),
    "mte1": later("L1 to L0"),
    "vector": later("vector unit"),
    "cube": later("cube unit"),
    "fixpipe": later("cube results out"),
    "mte3": later("DMA out"),
}
WAITS: dict[Cause, str] = {
    "mte2": later("waiting for DMA in"),
    "mte3": later("waiting for DMA out"),
    "mte1": later("waiting for a load from L1"),
    "fixpipe": later("waiting for Fixpipe"),
    "vector": later("waiting for the vector unit"),
    "cube": later("waiting for the cube unit"),
    "scalar": later("waiting for the scalar unit"),
    "core": later("waiting for another core"),
    "launch": later("waiting for the launch to start"),
    "end": later("no work left"),
}
STATUSES = {
    "findings": later("The run had error findings, so its times may mislead."),
    "unsupported": later("The run stopped at API that ascsim lacks, so launches may be missing."),
    "program-failed": later("The program failed, so launches may be missing."),
}


def duration(microseconds: float) -> str:
    for unit, size in (("s", 1e6), ("ms", 1e3)):
        if abs(microseconds) >= 10 * size:
            return f"{microseconds / size:.2f} {unit}"
    return f"{microseconds:.{3 if 0 < abs(microseconds) < 0.1 else 2}f} us"


def size(count: float) -> str:
    for unit, shift in (("GiB", 30), ("MiB", 20), ("KiB", 10)):
        if count >= 1 << shift:
            return f"{count / (1 << shift):.1f}".removesuffix(".0") + f" {unit}"
    return f"{count:.0f} B"


def percent(share: float | None) -> str:
    return "-" if share is None else f"{share:.1%}"


def amount(count: float) -> str:
    """A mean over cores, which need not be whole."""
    return f"{count:,.1f}".removesuffix(".0")


def ratio(part: float, whole: float) -> float:
    return part / whole if whole else 0.0


def launches(count: int) -> str:
    return counted("{count:,} launch", "{count:,} launches", count)


def numbered(numbers: Sequence[int]) -> str:
    """Such as "launch 3", "launches 0-99" or "launches 0, 2, 4, 6 and 46 more"."""
    if len(numbers) == 1:
        return say("launch {number}", number=numbers[0])
    if numbers[-1] - numbers[0] == len(numbers) - 1:
        span = f"{numbers[0]}-{numbers[-1]}"
        return say("launches {numbers}", numbers=span)
    shown = say("launches {numbers}", numbers=", ".join(map(str, numbers[:MOST_NUMBERS])))
    more = len(numbers) - MOST_NUMBERS
    return say("{shown} and {count} more", shown=shown, count=format(more, ",")) if more > 0 else shown


def role(pipe: Pipe) -> str:
    return translated(PIPES[pipe])


def warning(status: str) -> str:
    """About a run that ended so, or nothing."""
    return translated(STATUSES.get(status, ""))


def low(floor: float) -> str:
    return " " + say("<- low: below {floor:.0%}", floor=floor)


def one_line(text: str, most: int = 200) -> str:
    """A user's text, with nothing that would steer a terminal or start a line."""
    text = re.sub(r"[\x00-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]", "\ufffd", re.sub(r"\s+", " ", text))
    return text if len(text) <= most else f"{text[: most - 3]}..."


def has_low_dma(launch: Launch) -> bool:
    return launch.dma_efficiency is not None and launch.dma_efficiency < LOW_DMA_EFFICIENCY


def has_low_vector(launch: Launch) -> bool:
    """Where copies are the limit the vector unit has to idle, so that is not marked."""
    share = launch.vector_utilization
    return launch.bound == "vector" and share is not None and share < LOW_VECTOR_UTILIZATION


def by_line(advice: Sequence[Advice]) -> list[list[Advice]]:
    """What names one line is shown together, where the first of it was."""
    groups: dict[Place, list[Advice]] = {}
    for each in advice:
        groups.setdefault(each.location, []).append(each)
    return list(groups.values())


def best_time(launch: Launch) -> str:
    limits = {
        "memory": say("the memory's bandwidth"),
        "vector": say("all the vector units"),
        "cube": say("all the cubes"),
    }
    return say(
        "{time}, set by {limit}", time=duration(launch.best_us or 0), limit=limits[launch.best_limit or "memory"]
    )
