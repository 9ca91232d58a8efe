"""Makes a profile from what a run recorded."""

from collections.abc import Iterable, Mapping
from typing import Any

from ascsim.diagnose.model import Result
from ascsim.diagnose.sources import readable, source_lines
from ascsim.language import english
from ascsim.profile.launch import launch_of
from ascsim.profile.model import Launch, Machine, Profile, Tiling
from ascsim.spec.chips import Chip, default_chip, find_chip
from ascsim.spec.costs import calibration_of, costs_of, inherited_costs

LONGEST_SOURCE_LINES = 100_000
_OTHER_TILING = english("The tiling is that of the first of these launches. Others do the same work with other values.")
_NOTES = {
    "measured": english("Times are predicted, by a model fitted to published timings of a chip with these figures."),
    "scaled": english(
        "Times are predicted, by a model fitted to published timings of a chip with the same cores, "
        "and scaled to this one's clock, core count and bandwidth."
    ),
    "none": english(
        "Times are predicted, and this chip has no calibration: its own clock, core count and bandwidth "
        "are used with the Atlas A2's other costs. Use them only to compare variants."
    ),
}


def profile_of(result: Result, program: str, changed_costs: Mapping[str, float] | None = None) -> Profile:
    """The profile of a run that recorded details. It has no launches if none ran to its end."""
    chip = find_chip(result.timings[0]["chip"]) if result.timings else default_chip()
    changed_costs = {**inherited_costs(), **(changed_costs or {})}
    distinct: list[Launch] = []
    order: list[int] = []
    files: dict[str, None] = {}
    for process in result.timings:
        own = find_chip(process["chip"])
        first = len(distinct)
        for timing in process["launches"]:
            if "cores" in timing:
                distinct.append(launch_of(timing, own, {**costs_of(own), **changed_costs}))
                files |= dict.fromkeys(each["location"].file for each in (timing, *timing["calls"], *timing["regions"]))
                files |= dict.fromkeys([timing["blocks_set_at"].file] if "blocks_set_at" in timing else [])
                distinct[-1].notes += [] if own == chip else [english("This launch ran on {chip}.", chip=own.name)]
                distinct[-1].tiling = _tiling(timing)
            order.append(first + timing["number"])
            launch = distinct[order[-1]]
            if (ran := timing.get("blocks_run")) and launch.blocks_run is None:
                launch.blocks_run = ran
                launch.notes.append(
                    english(
                        "These figures are extrapolated from {ran} of its {blocks} blocks.",
                        ran=ran,
                        blocks=launch.blocks,
                    )
                )
            if _tiling(timing) != launch.tiling and _OTHER_TILING not in launch.notes:
                launch.notes.append(_OTHER_TILING)
    return Profile(
        chip=chip.name,
        machine=_machine(chip, changed_costs),
        program=readable(program),
        status=result.status.value,
        distinct=distinct,
        order=order,
        sources=_sources(files),
    )


def _tiling(timing: Mapping[str, Any]) -> Tiling | None:
    return Tiling(**timing["tiling"]) if "tiling" in timing else None


def _machine(chip: Chip, changed_costs: Mapping[str, float]) -> Machine:
    costs = {**costs_of(chip), **changed_costs}
    changes = ", ".join(f"{name} = {value:g}" for name, value in changed_costs.items())
    return Machine(
        calibration=calibration_of(chip),
        note=_NOTES[calibration_of(chip)]
        + (" " + english("This run sets {changes}.", changes=changes) if changes else ""),
        megahertz=chip.megahertz,
        vector_cores=chip.vector_cores,
        cube_cores=chip.cube_cores,
        memory_gbps=round(costs["memory_gbps"] * costs["memory_efficiency"], 1),
        l2_gbps=round(costs["l2_gbps"] * costs["l2_efficiency"], 1),
        l2_bytes=chip.l2_bytes,
    )


def _sources(files: Iterable[str]) -> dict[str, list[str]]:
    return {readable(file): lines[:LONGEST_SOURCE_LINES] for file in files if (lines := source_lines(file))}
