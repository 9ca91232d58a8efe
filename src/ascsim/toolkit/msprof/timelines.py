"""The files of `msprof op simulator`, for the cores that have a timeline."""

import json
from typing import Any

from msgspec.structs import replace

from ascsim.profile.model import Core, Launch, Pipe, Profile, Timeline
from ascsim.profile.reports import trace
from ascsim.profile.reports.groups import Selection
from ascsim.toolkit.msprof.metrics import Cell, as_csv

_LANES: dict[str, str] = {"fixpipe": "FIXP"}


def cores_with_ids(ids: list[int]) -> list[str]:
    """One of the chip's cores is a cube core with its two vector cores."""
    return [name for each in ids for name in (f"aic{each}", f"aiv{2 * each}", f"aiv{2 * each + 1}")]


def _name(core: Core) -> str:
    index = int(core.name[3:])
    return f"core{index}.cubecore0" if core.kind == "cube" else f"core{index // 2}.veccore{index % 2}"


def _lane(pipe: str) -> str:
    return _LANES.get(pipe, pipe.upper())


def chart(profile: Profile, launch: Launch) -> bytes:
    """ascsim's own trace, with the vendor's names for cores and lanes, and without the slices for waits."""
    document = json.loads(trace.render(Selection(replace(profile, distinct=[launch], order=[0]), [0])))
    events: list[dict[str, Any]] = document["traceEvents"]
    names = {each.get("tid", each["pid"]): each["args"]["name"] for each in events if each["name"].endswith("_name")}
    cores = {core.name: _name(core) for core in launch.cores}
    kept = []
    for each in events:
        if each.get("cat") in ("instruction", "region"):
            lane = names[each["tid"]]
            kept.append(each | {"pid": cores[names[each["pid"]]], "tid": lane if " " in lane else _lane(lane)})
    return json.dumps(document | {"traceEvents": kept}).encode()


def simulator_files(profile: Profile, launch: Launch) -> dict[str, bytes]:
    """By their paths under `simulator`. A core whose timeline was cut short has no tables, which would be too."""
    files = {"trace.json": chart(profile, launch)}
    cores = {core.name: _name(core) for core in launch.cores}
    for timeline in launch.timelines:
        name = cores[timeline.core]
        files[f"{name}/trace.json"] = chart(profile, replace(launch, timelines=[timeline]))
        if timeline.spans_end_us is None:
            tables = _tables(launch, timeline, profile.machine.megahertz)
            files |= {f"{name}/{name}_{kind}_exe.csv": table for kind, table in tables.items()}
    return files


def _tables(launch: Launch, timeline: Timeline, megahertz: int) -> dict[str, bytes]:
    by_call: dict[tuple[int, Pipe], list[float]] = {}
    by_line: dict[str, list[float]] = {}
    for pipe, spans in timeline.spans.items():
        for span in spans:
            for times in (
                by_call.setdefault((span.site, pipe), []),
                by_line.setdefault(str(launch.sites[span.site].location), []),
            ):
                times.append((span.end - span.start) / 1000)

    def totals(times: list[float]) -> list[Cell]:
        return [len(times), round(sum(times) * megahertz), float(sum(times))]

    code: list[list[Cell]] = [["code", "call_count", "cycles", "running_time(us)"]]
    code += [[line, *totals(times)] for line, times in sorted(by_line.items(), key=lambda each: -sum(each[1]))]
    calls: list[list[Cell]] = [["instr", "addr", "pipe", "call_count", "cycles", "running_time(us)", "detail"]]
    for (index, pipe), times in sorted(by_call.items(), key=lambda each: -sum(each[1])):
        site = launch.sites[index]
        detail = "; ".join(filter(None, [str(site.location), site.detail]))
        calls.append([site.call, None, _lane(pipe), *totals(times), detail])
    return {"code": as_csv(code), "instr": as_csv(calls)}
