"""Each launch's predicted time, which is all that a run records without details."""

from ascsim.diagnose.model import Result


def launch_times(result: Result) -> list[tuple[str, float]]:
    """The kernel and the microseconds of each launch that ran to its end."""
    return [(each["kernel"], each["time"] / 1000) for process in result.timings for each in process["launches"]]
