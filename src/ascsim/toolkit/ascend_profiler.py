"""`ascend-profiler`, which records the on-chip buffers of every program that its user starts until it is stopped.

A command cannot set a variable in its shell, so programs find the recording by a link in the user's state folder.
native/record/reader.cpp reads that link.
"""

import os
import shlex
import shutil
import time
from collections.abc import Sequence
from pathlib import Path

from ascsim.diagnose.text import plural
from ascsim.source.errors import BuildError
from ascsim.toolkit.flags import read_flags
from ascsim.toolkit.msprof import folders, recording

USAGE = """\
usage: ascend-profiler --start [--output DIR]
       ascend-profiler --stop

Simulated by ascsim: between the two, every program that you start records what happens to its on-chip buffers.
`msprof --input DIR --report memory` then lists it. The default DIR is the current folder.
"""


def main(arguments: Sequence[str]) -> int:
    """Raises BuildError."""
    if not arguments or {"-h", "--help"} & set(arguments):
        print(USAGE, end="")
        return 0
    actions = [each for each in arguments if each in ("--start", "--stop")]
    given = read_flags([each for each in arguments if each not in actions], {"--output": "output"})
    if actions == ["--start"]:
        _start(Path(given.get("output", ".")).expanduser())
    elif actions == ["--stop"]:
        _stop()
    else:
        raise BuildError("give either --start or --stop")
    return 0


def _link() -> Path:
    return Path(os.environ.get("XDG_STATE_HOME") or Path.home() / ".local/state") / "ascsim/profiler"


def _start(output: Path) -> None:
    link = _link()
    if link.is_dir():
        raise BuildError(f"it is already recording in {link.readlink().parents[1]}; run `ascend-profiler --stop` first")
    link.parent.mkdir(parents=True, exist_ok=True)
    folders.prepare(output)
    records = folders.new_name(output, time.strftime(f"{recording.PREFIX}%Y%m%d%H%M%S")) / recording.RECORDS
    # Each program leaves a copy of itself here, so that its lines are still known after it is rebuilt.
    (records / "modules").mkdir(parents=True)
    link.unlink(missing_ok=True)  # Its folder was removed while it was recording.
    link.symlink_to(records)
    folders.say(f"Recording in {output}. Run your programs, and then `ascend-profiler --stop`.")


def _stop() -> None:
    link = _link()
    if not link.is_symlink():
        raise BuildError("it is not recording; start it with `ascend-profiler --start --output DIR`")
    records = link.readlink()
    link.unlink()
    if records.name != recording.RECORDS or not records.is_dir():
        raise BuildError(f"the recording in {records.parent} has been removed")
    found = recording.gather(records)
    recording.save(found, records.parent)
    shutil.rmtree(records, ignore_errors=True)
    command = shlex.join(["msprof", "--input", str(records.parents[1]), "--report", "memory"])
    folders.say(f"Recorded {plural(len(found.kernels), 'kernel')}. For their buffers: {command}")
