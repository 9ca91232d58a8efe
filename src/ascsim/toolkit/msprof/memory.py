"""`msprof --input DIR --report memory`."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from ascsim.diagnose.memory import render_map
from ascsim.diagnose.text import printable
from ascsim.language import say
from ascsim.source.errors import BuildError, UnsupportedError
from ascsim.toolkit.flags import read_flags
from ascsim.toolkit.msprof import recording
from ascsim.toolkit.msprof.recording import Fault, Recording


def report(arguments: Sequence[str]) -> int:
    """Raises BuildError."""
    given = read_flags(arguments, {"--input": "input", "--report": "report"}, ("input", "report"))
    if given["report"] != "memory":
        raise UnsupportedError(f"msprof --report {given['report']}")
    folder = recording.latest(Path(given["input"]).expanduser())
    found = recording.load(folder)
    try:
        blocks = [say("On-chip buffers in {folder}, as ascsim simulated them.", folder=folder), *_blocks(found)]
    except (LookupError, TypeError, ValueError, AttributeError) as error:
        raise BuildError(f"the recording in {folder} is damaged: {error!r}") from None
    print(printable("\n\n".join(blocks)))
    return 0


def _blocks(found: Recording) -> Iterator[str]:
    if not found.kernels:
        yield say("No kernel ran while the profiler was recording.")
    for kernel in found.kernels:
        yield from dict.fromkeys(render_map(each) for each in found.maps if each["kernel"] == kernel)
        yield from (_fault(each) for each in found.faults if each.kernel == kernel)


def _fault(fault: Fault) -> str:
    if fault.rule != "uninitialized-buffer":
        what = say("kernel `{kernel}` has this fault at {place}", kernel=fault.kernel, place=fault.place)
    else:
        what = say(
            "{buffer} of kernel `{kernel}` was used and never set up: {call} at {place} finds no memory",
            buffer=f"`{fault.buffer}`" if fault.buffer else say("a buffer"),
            kernel=fault.kernel,
            call=fault.call,
            place=fault.place,
        )
    return f"error[{fault.rule}]: {what}"
