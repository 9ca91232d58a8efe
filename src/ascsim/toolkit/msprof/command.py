"""Chooses the profiler. For `msprof op`, it runs the program and lays out its OPPROF folder."""

import re
import shlex
import time
from collections import Counter
from collections.abc import Sequence
from pathlib import Path

import msgspec

from ascsim.diagnose.handover import hand_over
from ascsim.diagnose.output import deliver
from ascsim.diagnose.suppress import suppress
from ascsim.diagnose.text import plural
from ascsim.profile.assemble import profile_of
from ascsim.profile.model import Launch, Profile
from ascsim.run.command import run_command
from ascsim.run.profiling import DEFAULT_SPANS, Profiling
from ascsim.run.program import RunOptions
from ascsim.toolkit.msprof import flags, folders, memory, metrics, plain, plain_flags, timelines
from ascsim.toolkit.tools import TOOLKIT_VERSION

SIMULATOR_SPANS = 100_000
LONGEST_FOLDER_NAME = 100
MOST_SHOWN = 10


def main(name: str, arguments: Sequence[str]) -> int:
    """Returns the exit status, which is that of `ascsim run`. Raises BuildError."""
    is_op = name == "msopprof" or list(arguments[:1]) == ["op"]
    words = arguments[int(is_op and name == "msprof") :]
    first = next((word for word in words if word != "simulator"), "--help")
    if first in ("-v", "--version"):
        print(f"{name} {TOOLKIT_VERSION} (simulated by ascsim)")
        return 0
    if first in ("-h", "--help"):
        print(flags.USAGE if is_op else plain_flags.USAGE, end="")
        return 0
    if not is_op and first.partition("=")[0] in ("--input", "--report"):
        return memory.report(words)
    return _profile(flags.parse(words)) if is_op else plain.run(plain_flags.parse(words))


def _profile(request: flags.Request) -> int:
    folders.prepare(request.output)
    spans = SIMULATOR_SPANS if request.is_simulator else DEFAULT_SPANS
    profiling = Profiling(cores=timelines.cores_with_ids(request.cores), spans=spans)
    chip = request.chip.name if request.chip else None
    result = run_command(request.command, RunOptions(chip=chip, timeout=request.timeout, profiling=profiling))
    suppress(result)
    profile = profile_of(result, shlex.join(request.command)) if result.timings else None
    kernels = [launch.kernel for launch in profile.launches] if profile else []
    selected = request.selected(kernels)
    if result.failure is None and not selected:
        seen = f"; the program launched {', '.join(list(dict.fromkeys(kernels))[:MOST_SHOWN])}" if kernels else ""
        result.failure = f"there is no launch to profile{seen}"
    hand_over(result)
    status = deliver(result)
    if profile and selected:
        _publish(request, _only(profile, selected), len(kernels))
    return status


def _only(profile: Profile, selected: list[int]) -> Profile:
    kept = {old: new for new, old in enumerate(dict.fromkeys(profile.order[index] for index in selected))}
    order = [kept[profile.order[index]] for index in selected]
    return msgspec.structs.replace(profile, distinct=[profile.distinct[old] for old in kept], order=order)


def _publish(request: flags.Request, profile: Profile, launched: int) -> None:
    stamp = time.strftime("%Y%m%d%H%M%S")
    folder = folders.new_name(request.output, f"OPPROF_{stamp}")
    with folders.publishing(folder, profile) as scratch:
        _lay_out(scratch, request, profile, stamp)
    for launch in profile.launches[:MOST_SHOWN]:
        figures = (f"\t{name}: {metrics.spelt(cell)}" for name, cell in metrics.basic(profile, launch).items())
        folders.say("\n".join(["Operator Basic Information:\n", *figures, ""]))
    launches = f"{launched} {'launch' if launched == 1 else 'launches'}"
    folders.say(f"This is {len(profile.order)} of {launches}. {folders.note_of(profile)}")
    folders.conclude(folder, _warnings(request, profile))


def _warnings(request: flags.Request, profile: Profile) -> list[str]:
    warnings = list(dict.fromkeys(note for launch in profile.distinct for note in launch.notes))
    if request.is_simulator or request.wants_chart:
        if bare := sum(not launch.timelines for launch in profile.launches):
            warnings.append(f"There is no timeline for {bare} of the launches: they came late, or on other cores.")
        if cut := sum(each.spans_end_us is not None for launch in profile.distinct for each in launch.timelines):
            warnings.append(f"{plural(cut, 'timeline')} had too many instructions, and only the start is kept.")
    return warnings


def _lay_out(folder: Path, request: flags.Request, profile: Profile, stamp: str) -> None:
    is_single = len(profile.order) == 1
    seen: Counter[str] = Counter()
    contents = [_files(request, profile, launch, "" if is_single else f"_{stamp}") for launch in profile.distinct]
    for index in profile.order:
        name = re.sub(r"\W+", "_", profile.distinct[index].kernel).strip("_")[:LONGEST_FOLDER_NAME] or "kernel"
        place = folder if is_single else folder / name / str(seen[name])
        seen[name] += 1
        (place / "dump").mkdir(parents=True)
        for path, content in contents[index].items():
            (place / path).parent.mkdir(parents=True, exist_ok=True)
            (place / path).write_bytes(content)


def _files(request: flags.Request, profile: Profile, launch: Launch, suffix: str) -> dict[str, bytes]:
    if request.is_simulator:
        return {f"simulator/{path}": content for path, content in timelines.simulator_files(profile, launch).items()}
    files = {f"{name}{suffix}.csv": table for name, table in metrics.tables(profile, launch, request.metrics).items()}
    return files | ({"trace.json": timelines.chart(profile, launch)} if request.wants_chart else {})
