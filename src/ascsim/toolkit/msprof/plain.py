"""`msprof` without `op`: runs the program, and lays out its PROF folder."""

import shlex
from datetime import datetime
from pathlib import Path

from ascsim.diagnose.handover import hand_over
from ascsim.diagnose.output import deliver
from ascsim.diagnose.suppress import suppress
from ascsim.diagnose.text import plural
from ascsim.profile import store
from ascsim.profile.assemble import profile_of
from ascsim.profile.model import Profile
from ascsim.run.command import run_command
from ascsim.run.profiling import Profiling
from ascsim.run.program import RunOptions
from ascsim.source.errors import UnsupportedError
from ascsim.toolkit.msprof import folders, summary
from ascsim.toolkit.msprof.plain_flags import Request

TABLES = "mindstudio_profiler_output"


def run(request: Request) -> int:
    """Returns the exit status, which is that of `ascsim run`. Raises BuildError."""
    if not request.command:
        return _export(request.output)
    folders.prepare(request.output)
    result = run_command(request.command, RunOptions(profiling=Profiling(), environment=request.environment))
    suppress(result)
    profile = profile_of(result, shlex.join(request.command))
    hand_over(result)
    status = deliver(result)
    if profile.order:
        _publish(request, profile)
    elif status == 0:
        folders.say("No kernel was launched, so there are no results. Built-in operators are not timed.", "WARN")
    return status


def _export(output: Path) -> int:
    """A run has written its tables already. What a device has collected is in a format that ascsim cannot read."""
    runs = [output] if (output / TABLES).is_dir() else sorted(output.glob("PROF_*"))
    if not runs or not all((each / store.FILE_NAME).is_file() for each in runs):
        raise UnsupportedError("msprof --export and --parse, for a folder that ascsim's msprof has not written")
    for each in runs:
        folders.say(f"The tables, with predicted times, are in {each.absolute() / TABLES}")
    return 0


def _publish(request: Request, profile: Profile) -> None:
    now = datetime.now().astimezone()
    stamp = now.strftime("%Y%m%d%H%M%S")
    folder = folders.new_name(request.output, f"PROF_000001_{stamp}{now.microsecond // 1000:03}")
    with folders.publishing(folder, profile) as scratch:
        (scratch / TABLES).mkdir()
        (scratch / TABLES / f"op_summary_{stamp}.csv").write_bytes(summary.op_summary(profile, request.metric))
        (scratch / TABLES / f"op_statistic_{stamp}.csv").write_bytes(summary.op_statistic(profile))
        (scratch / TABLES / "README.txt").write_text(f"{folders.note_of(profile)}\n", encoding="utf-8")
    folders.say(f"{profile.time_us:.3f} us in {plural(len(profile.order), 'task')}. {folders.note_of(profile)}")
    warnings = list(dict.fromkeys(note for launch in profile.distinct for note in launch.notes))
    if request.unwritten:
        warnings.append(f"ascsim does not implement the files of {', '.join(request.unwritten)}.")
    folders.conclude(folder, warnings)
