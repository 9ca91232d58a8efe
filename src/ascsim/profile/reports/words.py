"""How every report spells figures, pipes and waits."""

import re
from collections.abc import Sequence

from ascsim.profile.model import Cause, Launch, Pipe

LOW_DMA_EFFICIENCY = 0.6
LOW_VECTOR_UTILIZATION = 0.8
MOST_NUMBERS = 4

PIPES: dict[Pipe, str] = {
    "scalar": "scalar unit",
    "mte2": "DMA in",
    "mte1": "L1 to L0",
    "vector": "vector unit",
    "cube": "cube unit",
    "fixpipe": "cube results out",
    "mte3": "DMA out",
}
WAITS: dict[Cause, str] = {
    "mte2": "waiting for DMA in",
    "mte3": "waiting for DMA out",
    "mte1": "waiting for a load from L1",
    "fixpipe": "waiting for Fixpipe",
    "vector": "waiting for the vector unit",
    "cube": "waiting for the cube unit",
    "scalar": "waiting for the scalar unit",
    "core": "waiting for another core",
    "launch": "waiting for the launch to start",
    "end": "no work left",
}
STATUSES = {
    "findings": "The run had error findings, so its times may mislead.",
    "unsupported": "The run stopped at API that ascsim lacks, so launches may be missing.",
    "program-failed": "The program failed, so launches may be missing.",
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
    return f"{count:,} launch{'' if count == 1 else 'es'}"


def numbered(numbers: Sequence[int]) -> str:
    """Such as "launch 3", "launches 0-99" or "launches 0, 2, 4, 6 and 46 more"."""
    if len(numbers) == 1:
        return f"launch {numbers[0]}"
    if numbers[-1] - numbers[0] == len(numbers) - 1:
        return f"launches {numbers[0]}-{numbers[-1]}"
    rest = f" and {len(numbers) - MOST_NUMBERS:,} more" if numbers[MOST_NUMBERS:] else ""
    return f"launches {', '.join(map(str, numbers[:MOST_NUMBERS]))}{rest}"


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
