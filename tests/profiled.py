"""Profiles a program of the `build` fixture."""

from ascsim.profile.assemble import profile_of
from ascsim.run.profiling import Profiling


def profiled(program, *arguments, chip=None, **profiling):
    """The run, with its `.profile` and its first `.launch`."""
    ran = program.run(*arguments, chip=chip, profiling=Profiling(**profiling))
    ran.profile = profile_of(ran.result, "test", profiling.get("costs"))
    ran.launch = next(iter(ran.profile.launches), None)
    return ran
