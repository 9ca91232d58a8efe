"""One launch's figures, from the sums that the library has recorded."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from statistics import fmean
from typing import Any

from ascsim.diagnose.sources import readable
from ascsim.language import english
from ascsim.profile.advice import advise
from ascsim.profile.model import PIPES_OF, Core, Kind, Launch, Limit, Line, Pipe, Place, Region, Roofline
from ascsim.profile.recorded import COPIES, INSTRUCTIONS, UB, Action, Call, Unit, calls_of, entries_of, place_of
from ascsim.profile.timelines import timelines_of
from ascsim.spec.chips import Chip
from ascsim.spec.costs import error_range

Timing = dict[str, Any]
_SHORT_MEMORIES = ("gm", "ub", "l1", "l0a", "l0b", "l0c", "bias", "fixpipe")
_UNITS = [unit for unit in Unit if unit != Unit.ALL]
_LANES = {"half": 128, "bfloat16_t": 128, "int16_t": 128, "uint16_t": 128, "int8_t": 128, "uint8_t": 128}
_PRODUCT_DEPTHS = {"int4b_t": 64, "int8_t": 32, "uint8_t": 32, "float": 8}
_NOTES = {
    "matmul": english("Matmul's schedule and its scalar work are ascsim's own, not the vendor's."),
    "high-level": english("A high-level call is priced as a few passes over its data, which is ascsim's own estimate."),
}


def _us(nanoseconds: float) -> float:
    return round(nanoseconds / 1000, 5)


def _share(part: float, whole: float) -> float | None:
    return round(min(part / whole, 1), 4) if whole > 0 else None


def launch_of(timing: Timing, chip: Chip, costs: Mapping[str, float]) -> Launch:
    calls, entries = calls_of(timing), entries_of(timing)
    cores = [_core(each) for each in timing["cores"]]
    time_us = _us(timing["time"])
    by_kind = {kind: own for kind in PIPES_OF if (own := [core for core in cores if core.kind == kind])}
    # On a unified chip one kind of core has every pipe.
    holders = {
        unit.pipe: [core for core in cores if unit.pipe in core.pipes]
        for unit in sorted(_UNITS, key=lambda unit: unit not in (Unit.S, Unit.V, Unit.MTE2, Unit.MTE3))
    }
    pipes = {pipe: round(fmean(core.pipes[pipe] for core in own), 5) if own else 0.0 for pipe, own in holders.items()}
    pipes = {pipe: busy for pipe, busy in pipes.items() if holders[pipe] or pipe in PIPES_OF["vector"]}
    counts = {pipe: max(len(own), 1) for pipe, own in holders.items()}
    regions, region_indices = _regions(timing["regions"], calls, counts)
    sites, timelines = timelines_of(timing, calls, entries, cores, region_indices)
    start_up = costs["dispatch_ns"] + costs["core_set_up_ns"]
    start_up += costs["core_start_ns"] * (min(timing["blocks"], timing["resident_blocks"]) - 1)
    start_up += sum(call.issue for call in calls if call.is_cold) / len(cores)
    factors = error_range(chip, "cube" if "cube" in by_kind else "vector")
    launch = Launch(
        kernel=readable(timing["kernel"]),
        blocks=timing["blocks"],
        time_us=time_us,
        bound=_bound(by_kind),
        pipes=pipes,
        dma_efficiency=_dma_efficiency(calls, timing),
        vector_utilization=_utilization("vector", holders["vector"], timing),
        cube_utilization=_utilization("cube", holders["cube"], timing),
        l2_hit_rate=_hit_rate(calls),
        balance=_balance(timing),
        start_up_us=_us(start_up),
        instructions=sum(sum(core.instructions.values()) for core in cores),
        memory_bytes=round(sum(call.memory_bytes for call in calls)),
        regions=regions,
        lines=_lines([call for call in calls if not call.is_cold], counts),
        advice=[],
        roofline=[point for kind, own in by_kind.items() if (point := _roofline(kind, own, time_us, chip, costs))],
        notes=[note for role, note in _NOTES.items() if any(call.role == role for call in calls)],
        cores=cores,
        location=place_of(timing["location"]),
        range_us=factors and (round(time_us * factors[0], 3), round(time_us * factors[1], 3)),
        sites=sites,
        timelines=timelines,
        memory=_memory(timing["maps"]),
    )
    launch.best_us, launch.best_limit = _best(launch, costs)
    if "excerpts" in timing:
        launch.advice = advise(launch, timing, calls, entries, chip, costs)
    else:
        launch.notes.append(english("This launch has no timeline and no advice: a kernel's first launches have them."))
    return launch


def _best(launch: Launch, costs: Mapping[str, float]) -> tuple[float, Limit]:
    """With the bytes and the arithmetic shared evenly by all the cores, and nothing waiting for anything else."""
    moved = sum(count for core in launch.cores for route, count in core.bytes.items() if "gm" in route)
    l2_ns = moved / (costs["l2_gbps"] * costs["l2_efficiency"])
    floors: dict[Limit, float] = {"memory": _us(max(launch.memory_bytes / costs["memory_gbps"], l2_ns))}
    for point in launch.roofline:
        floors[point.unit] = _us(point.operations / point.peak_rate)
    limit = max(floors, key=floors.__getitem__)
    return round(min(_us(costs["dispatch_ns"] + costs["core_set_up_ns"]) + floors[limit], launch.time_us), 5), limit


def _core(core: Timing) -> Core:
    kind: Kind = "cube" if core["is_cube"] else "vector"
    units = [unit for unit in _UNITS if unit.pipe in PIPES_OF[kind] or core["busy"][unit]]
    # Start-ups overlap, so the unit's time is shared out in proportion.
    per_cycle = (core["busy"][Unit.V] + core["busy"][Unit.M]) / (sum(core["compute"].values()) or 1)
    moved: dict[str, int] = defaultdict(int)
    for route, count in core["bytes"].items():
        moved[_route(route)] += count
    return Core(
        name=core["name"],
        kind=kind,
        block=core["block"],
        sub_block=core["sub_block"],
        start_us=_us(core["start"]),
        time_us=_us(core["end"] - core["start"]),
        pipes={unit.pipe: _us(core["busy"][unit]) for unit in units},
        waits={unit.pipe: _us(core["waits"][unit]) for unit in units},
        stalls={unit.pipe: _us(core["stalls"][unit]) for unit in units},
        instructions={unit.pipe: core["instructions"][unit] for unit in units},
        bytes=dict(moved),
        l2=dict(zip(("read_hits", "read_misses", "write_hits", "write_misses"), map(round, core["l2"]), strict=True)),
        operations=core["operations"],
        compute_us={name: _us(cycles * per_cycle) for name, cycles in core["compute"].items()},
        conflict_us=_us(core["conflict"]),
    )


def _route(code: str) -> str:
    """From `2>3` for a move between memories, or `1r1` for what a pipe reads or writes in one."""
    first, how, memory = int(code[0]), code[1], int(code[2])
    if how == ">":
        return f"{_SHORT_MEMORIES[first]}_to_{_SHORT_MEMORIES[memory]}"
    who = Unit(first).pipe if memory == UB else "scalar_gm" if first == Unit.S else _SHORT_MEMORIES[memory]
    return f"{who}_{'read' if how == 'r' else 'write'}"


def _bound(by_kind: Mapping[Kind, Sequence[Core]]) -> Pipe:
    """The busiest pipe of either kind of core."""
    busy = [
        (fmean(core.pipes.get(pipe, 0) for core in own), pipe)
        for own in by_kind.values()
        for pipe in dict.fromkeys(pipe for core in own for pipe in core.pipes)
    ]
    return max(busy, key=lambda each: each[0])[1]


def _hit_rate(calls: Sequence[Call]) -> float | None:
    reads = [call for call in calls if call.action == Action.READ]
    return _share(sum(call.hits for call in reads), sum(call.hits + call.misses for call in reads))


def _places(timing: Timing) -> int:
    """The blocks that run at once."""
    return int(min(timing["blocks"], timing["resident_blocks"]))


def _utilization(pipe: Pipe, cores: Sequence[Core], timing: Timing) -> float | None:
    """Blocks that take turns on one core add up."""
    if not cores:
        return None
    at_once = len(cores) * _places(timing) / timing["blocks"]
    return _share(sum(core.pipes[pipe] for core in cores), at_once * timing["time"] / 1000)


def _dma_efficiency(calls: Sequence[Call], timing: Timing) -> float | None:
    """The least time in which the cores' pipes or the memory could move the bytes, over the time that copies took."""
    copies = [call for call in calls if call.is_dma]
    copiers = sum(any(core["busy"][unit] for unit in (Unit.MTE2, Unit.MTE3, Unit.FIX)) for core in timing["cores"])
    at_once = copiers * _places(timing) / timing["blocks"]
    least = 0.0
    for action in COPIES:
        own = [call for call in copies if call.action == action]
        # Reads wait for all that the memory does, and writes only for their own share.
        shared = sum(call.least_memory for call in (copies if action == Action.READ else own)) * at_once
        least += min(max(sum(call.least_own for call in own), shared), sum(call.busy for call in own))
    return _share(least, sum(call.busy for call in copies))


def _balance(timing: Timing) -> float:
    """Of the kind of core that takes longest. Time spent waiting for other cores does not count."""
    by_kind = defaultdict(list)
    for core in timing["cores"]:
        by_kind[core["is_cube"]].append(core["end"] - core["start"] - core["awaited"])
    times = max(by_kind.values(), key=max)
    waves = -(-timing["blocks"] // timing["resident_blocks"])
    places = _places(timing) * len(times) / timing["blocks"]
    return round(float(sum(times) / places / max(max(times), waves * fmean(times))), 4)


def _busy(calls: Iterable[Call], counts: Mapping[Pipe, int]) -> dict[Pipe, float]:
    """Mean microseconds on each pipe. The scalar unit issues them all."""
    busy: dict[Pipe, float] = defaultdict(float)
    for call in calls:
        busy[Unit(call.pipe).pipe] += call.busy
        busy["scalar"] += call.issue
    return {pipe: _us(total / counts[pipe]) for pipe, total in busy.items() if total}


def _lines(calls: Sequence[Call], counts: Mapping[Pipe, int]) -> list[Line]:
    by_place: dict[Place, list[Call]] = defaultdict(list)
    for call in calls:
        by_place[call.place].append(call)
    lines = []
    for place, own in by_place.items():
        pipes = _busy(own, counts)
        work = [call for call in own if call.action in INSTRUCTIONS]
        mean = {call: 1 / counts[Unit(call.pipe).pipe] for call in own}
        count = sum((call.accesses or call.count) * mean[call] for call in work)
        lines.append(
            Line(
                file=place.file,
                line=place.line,
                time_us=round(sum(pipes.values()), 5),
                pipes=pipes,
                calls=list(dict.fromkeys(call.api for call in own)),
                count=round(count or max(call.count * mean[call] for call in own), 2),
                bytes=round(sum(call.moved * mean[call] for call in own if call.is_dma), 1),
                wait_us=_us(sum(call.wait * mean[call] for call in own)),
                copies=round(sum(call.count * mean[call] for call in own if call.is_dma), 2),
                l2_hit_rate=_hit_rate(own),
            )
        )
    return sorted(lines, key=lambda line: -line.time_us)


def _regions(
    recorded: Sequence[Timing], calls: Sequence[Call], counts: Mapping[Pipe, int]
) -> tuple[list[Region], dict[int, int]]:
    """The regions, each after the one round it, and their indices by id."""
    children = defaultdict(list)
    for each in recorded:
        children[each["parent"]].append(each)
    ordered, pending = [], children[0][::-1]
    while pending:
        ordered.append(pending.pop())
        pending += children[ordered[-1]["id"]][::-1]
    indices = {each["id"]: index for index, each in enumerate(ordered)}
    own = defaultdict(list)
    for call in calls:
        own[call.region].append(call)
    starts = {key: sum(call.count for call in own[key] if call.role == "region") for key in indices}
    inside = {each["id"]: list(own[each["id"]]) for each in ordered}
    for each in reversed(ordered):
        inside.get(each["parent"], []).extend(inside[each["id"]])
    regions = [
        Region(
            name=readable(each["name"]),
            parent=indices.get(each["parent"]),
            location=place_of(each["location"]),
            time_us=round(sum(_busy(inside[each["id"]], counts).values()), 5),
            self_us=round(sum(_busy(own[each["id"]], counts).values()), 5),
            pipes=_busy(inside[each["id"]], counts),
            count=round(starts[each["id"]] / counts["scalar"], 2) or 1,
        )
        for each in ordered
    ]
    return regions, indices


def _roofline(
    kind: Kind, cores: Sequence[Core], time_us: float, chip: Chip, costs: Mapping[str, float]
) -> Roofline | None:
    operations = sum(core.operations for core in cores)
    if not operations:
        return None
    by_type: dict[str, float] = defaultdict(float)
    for core in cores:
        for name, busy in core.compute_us.items():
            by_type[name] += busy
    if kind == "vector":
        per_cycle = {name: float(_LANES.get(name, 64)) for name in by_type}
    else:
        per_cycle = {name: 2.0 * 16 * 16 * _PRODUCT_DEPTHS.get(name, 16) for name in by_type}
        per_cycle["float"] = per_cycle.get("float", 0) / costs["float_product_cycles"]
    mean = sum(per_cycle[name] * busy for name, busy in by_type.items()) / (sum(by_type.values()) or 1)
    peak = mean * (chip.vector_cores if kind == "vector" else chip.cube_cores) * chip.megahertz / 1000
    rate = operations / time_us / 1000
    moved = sum(count for core in cores for route, count in core.bytes.items() if "gm" in route)
    # Multiply-adds and HF32 can pass the plain peak.
    return Roofline(kind, operations, moved, round(rate, 3), round(max(peak, rate), 1))


def _memory(maps: Sequence[Timing]) -> dict[str, Any] | None:
    """A fused kernel's two kinds of core have different memories, so one map can hold both."""
    maps = sorted((each for each in maps if each["buffers"]), key=lambda each: -len(each["pools"]))
    if not maps:
        return None
    others = [buffer | {"pool": 0} for each in maps[1:] for buffer in each["buffers"]]
    return {
        "kernel": readable(maps[0]["kernel"]),
        "core": ", ".join(each["core"] for each in maps),
        "sizes": {memory: size for each in maps for memory, size in each["sizes"].items()},
        "pools": [_placed(each) for each in maps[0]["pools"]],
        "buffers": [_placed(each) for each in (*maps[0]["buffers"], *others)],
    }


def _placed(item: Timing) -> Timing:
    location = item["location"] and item["location"] | {"file": readable(item["location"]["file"])}
    return {key: value for key, value in item.items() if key != "events"} | {"location": location}
