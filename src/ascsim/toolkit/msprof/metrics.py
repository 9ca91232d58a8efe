"""The CSV files of one launch. A column that does not apply, or that the model does not know, reads NA."""

import csv
import io
import tomllib
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path

from ascsim.profile.model import PIPES_OF, Core, Launch, Profile

Cell = str | int | float | None
Row = dict[str, Cell]

FORMATS = tomllib.loads(Path(__file__).with_name("formats.toml").read_text(encoding="utf-8"))
BASIC = "OpBasicInfo"
METRICS = tuple(name for name in FORMATS["columns"] if name != BASIC)
_ROUTES = ("GM_to_L1", "L1_to_GM", "L0C_to_L1", "L0C_to_GM", "GM_to_UB", "UB_to_GM")
_VECTOR_TYPES = {"fp32": ("float",), "fp16": ("half",), "int32": ("int32", "uint32"), "int16": ("int16", "uint16")}


def spelt(cell: Cell) -> str:
    if cell is None:
        return "NA"
    if isinstance(cell, str):
        # A spreadsheet would take it for a formula.
        return f"'{cell}" if cell.lstrip().startswith(("=", "+", "-", "@")) or cell.startswith(("\t", "\r")) else cell
    return f"{cell:.6f}" if isinstance(cell, float) else str(cell)


def as_csv(rows: Iterable[Sequence[Cell]]) -> bytes:
    text = io.StringIO()
    csv.writer(text, lineterminator="\n").writerows([spelt(cell) for cell in row] for row in rows)
    return text.getvalue().encode(errors="replace")


def tables(profile: Profile, launch: Launch, metrics: Sequence[str]) -> dict[str, bytes]:
    """Each file's content, by its metric. As in the vendor's files, each line ends with a comma."""
    peaks: dict[str, float] = next((each["gbps"] for each in FORMATS["peaks"] if profile.chip in each["chips"]), {})
    cores = sorted(launch.cores, key=lambda core: (core.block, core.kind, core.sub_block))
    rows = [_row(core, profile.machine.megahertz, peaks) for core in cores]

    def table(name: str, rows: list[Row]) -> bytes:
        columns = FORMATS["columns"][name]
        return as_csv([[*columns, ""], *([*map(row.get, columns), ""] for row in rows)])

    return {BASIC: table(BASIC, [basic(profile, launch)])} | {name: table(name, rows) for name in metrics}


def basic(profile: Profile, launch: Launch) -> Row:
    kinds = {core.kind for core in launch.cores}
    return {
        "Op Name": launch.kernel,
        "Op Type": "mix" if len(kinds) > 1 else launch.cores[0].kind,
        "Task Duration(us)": float(launch.time_us),
        "Block Dim": launch.blocks,
        "Mix Block Dim": sum(core.kind == "vector" for core in launch.cores) if len(kinds) > 1 else None,
        "Device Id": None,
        "Pid": None,
        "Current Freq": profile.machine.megahertz,
        "Rated Freq": profile.machine.megahertz,
    }


def _share(part: float, whole: float, scale: float = 1) -> float | None:
    return scale * part / whole if whole else None


def _gbps(count: int, time_us: float) -> float | None:
    return _share(count, time_us, 1e-3)


def _moved(core: Core, start: str = "", end: str = "") -> int:
    """The bytes on the routes from and to these memories."""
    routes = ((route.split("_to_"), count) for route, count in core.bytes.items() if "_to_" in route)
    return sum(count for (source, target), count in routes if start in ("", source) and end in ("", target))


def figures_of(core: Core, megahertz: int) -> Row:
    """The columns that both kinds of core may have, without the prefix of the kind."""
    own = {"time(us)": float(core.time_us), "total_cycles": round(core.time_us * megahertz)}
    return own | _pipes(core) | _bandwidths(core) | _cache(core) | _arithmetic(core)


def _row(core: Core, megahertz: int, peaks: Mapping[str, float]) -> Row:
    prefix = "aic" if core.kind == "cube" else "aiv"
    row: Row = {"block_id": core.block, "sub_block_id": f"{core.kind}{core.sub_block}"}
    row |= {f"{prefix}_{name}": value for name, value in figures_of(core, megahertz).items()}
    row["read_main_memory_datas(KB)"] = _moved(core, start="gm") / 1024
    row["write_main_memory_datas(KB)"] = _moved(core, end="gm") / 1024
    for route in _ROUTES:
        if ("UB" in route) == (core.kind == "vector"):
            count, mark = core.bytes.get(route.lower(), 0), "(estimate)" if route == "L1_to_GM" else ""
            row[f"{route}_datas(KB){mark}"] = count / 1024
            row[f"{route}_bw_usage_rate(%){mark}"] = _share(count, core.time_us * peaks.get(route.lower(), 0), 0.1)
    return row


def _pipes(core: Core) -> Row:
    row: Row = {"scalar_wait_time(us)": float(core.waits.get("scalar", 0))}
    for pipe in PIPES_OF[core.kind]:
        name, busy = "vec" if pipe == "vector" else pipe, float(core.pipes.get(pipe, 0))
        row[f"{name}_time(us)"] = busy
        row[f"{name}_ratio"] = _share(busy, core.time_us)
        row[f"{name}_wait_ratio"] = _share(core.waits.get(pipe, 0), core.time_us)
        row[f"{name}_instructions"] = core.instructions.get(pipe, 0)
        row[f"scalar_{pipe}_stall_time(us)"] = float(core.stalls.get(pipe, 0))
    return row


def _bandwidths(core: Core) -> Row:
    counts = {
        "main_mem_read_bw": _moved(core, start="gm"),
        "main_mem_write_bw": _moved(core, end="gm"),
        "gm_to_ub_bw": _moved(core, "gm", "ub"),
        "ub_to_gm_bw": _moved(core, "ub", "gm"),
        "l1_read_bw": _moved(core, start="l1"),
        **{f"{memory}_write_bw": _moved(core, end=memory) for memory in ("l1", "l0a", "l0b")},
        **{f"{memory}_read_bw": core.bytes.get(f"{memory}_read", 0) for memory in ("l0a", "l0b")},
    }
    for way in ("read", "write"):
        counts[f"l0c_{way}_bw_cube"] = core.bytes.get(f"l0c_{way}", 0)
        counts |= {f"ub_{way}_bw_{unit}": core.bytes.get(f"{unit}_{way}", 0) for unit in ("vector", "scalar")}
    return {
        **{f"{name}(GB/s)": _gbps(count, core.time_us) for name, count in counts.items()},
        "mte2_active_bw(GB/s)": _gbps(_moved(core, start="gm"), core.pipes.get("mte2", 0)),
        "mte3_active_bw(GB/s)": _gbps(_moved(core, "ub", "gm") + _moved(core, "l1", "gm"), core.pipes.get("mte3", 0)),
        "fixpipe_active_bw(GB/s)": _gbps(_moved(core, start="l0c"), core.pipes.get("fixpipe", 0)),
    }


def _cache(core: Core) -> Row:
    """The model has one read channel where the chip has two, so only their rate together is given."""
    hits, misses = ({way: core.l2.get(f"{way}_{end}", 0) for way in ("read", "write")} for end in ("hits", "misses"))
    return {
        "write_cache_hit": hits["write"],
        "write_cache_miss_allocate": misses["write"],
        **{f"{way}_hit_rate(%)": _share(hits[way], hits[way] + misses[way], 100) for way in hits},
        "total_hit_rate(%)": _share(sum(hits.values()), sum(hits.values()) + sum(misses.values()), 100),
    }


def _arithmetic(core: Core) -> Row:
    busy = {name.removesuffix("_t"): time_us for name, time_us in core.compute_us.items() if time_us}
    integers = [name for name in busy if "int" in name]
    # Operations are not counted by type, so they are known only where all are of one sort.
    floating = 0 if len(integers) == len(busy) else None if integers else 1

    def ratio(*types: str) -> float | None:
        return _share(sum(busy.get(name, 0) for name in types), core.time_us)

    def floating_part(count: int) -> int | None:
        return None if floating is None else count * floating

    if core.kind == "vector":
        named = {name for types in _VECTOR_TYPES.values() for name in types}
        return {
            **{f"vec_{name}_ratio": ratio(*types) for name, types in _VECTOR_TYPES.items()},
            "vec_misc_ratio": ratio(*(busy.keys() - named)),
            "vec_fops": floating_part(core.operations),
            "vec_total_cflt_ratio": _share(core.conflict_us, core.time_us),
        }
    count = core.instructions.get("cube", 0)
    return {
        "cube_fp16_ratio": ratio("half"),
        "cube_int8_ratio": ratio("int8"),
        "cube_fops": floating_part(core.operations),
        "cube_total_instr_number": count,
        "cube_fp_instr_number": floating_part(count),
        "cube_int_instr_number": None if floating is None else count * (1 - floating),
    }
