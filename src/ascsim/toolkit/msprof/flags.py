"""The command line."""

import fnmatch
import os
import shlex
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

from ascsim.build.errors import BuildError, UnsupportedError
from ascsim.spec.chips import Chip, UnknownChipError, find_chip
from ascsim.toolkit.msprof.metrics import METRICS

USAGE = """\
usage: msprof op [simulator] [OPTION...] PROGRAM [ARGUMENT...]

Simulated by ascsim: it runs the program with every check on, and predicts its kernels' times.

  --application="PROGRAM ARGUMENT..."   The program, if it does not follow the options.
  --output=DIR                          Where to make the OPPROF_* folder. The default is the current folder.
  --kernel-name="A|B"                   Kernels whose names start so. * matches anything.
  --launch-count=N                      How many launches to report. The default is 1.
  --launch-skip-before-match=N          How many to leave out first.
  --aic-metrics=A,B                     Default, BasicInfo, a file's name, Roofline, Occupancy, Source, MemoryDetail,
                                        PipeTimeline or TimelineDetail.
  --core-id="0|1"                       The cores that get a timeline.
  --soc-version=NAME                    The chip.
  --timeout=MINUTES                     Stop the program after this long.
"""
_SWITCH = ("on", "off")
# These steer how hardware is measured, which a prediction does not need.
_WITHOUT_EFFECT = {"replay-mode": ("kernel", "application", "range"), "kill": _SWITCH, "dump": _SWITCH}
_WITHOUT_EFFECT |= {"mstx": _SWITCH, "ai-core": _SWITCH}
_NUMBERS = {"launch-count": (1, 5000), "launch-skip-before-match": (0, 1000), "warm-up": (0, 500), "timeout": (1, 2880)}
_TEXTS = ("application", "output", "kernel-name", "aic-metrics", "core-id", "soc-version")
_LACKED = ("config", "export", "mstx-include")
_VIEWS = ("Roofline", "Occupancy", "Source", "MemoryDetail")  # `ascsim report` draws these from the stored profile.
_TIMELINES = ("PipeTimeline", "TimelineDetail")
_LACKED_METRICS = ("KernelScale", "PcSampling", "PMSampling")


@dataclass
class Request:
    """What to run and to write."""

    command: list[str]
    output: Path
    is_simulator: bool
    kernels: list[str]
    count: int
    skip: int
    chip: Chip | None
    timeout: float | None
    cores: list[int]
    metrics: list[str] = field(default_factory=list)
    wants_chart: bool = False

    def selected(self, kernels: Sequence[str]) -> list[int]:
        """The indices of the launches to report, from each launch's kernel."""
        return [index for index, name in enumerate(kernels) if index >= self.skip and self._wants(name)][: self.count]

    def _wants(self, kernel: str) -> bool:
        names = (kernel, kernel.partition("<")[0].rpartition("::")[2])
        return any(fnmatch.fnmatchcase(name, f"{pattern}*") for pattern in self.kernels for name in names)


def parse(arguments: Sequence[str]) -> Request:
    """From what follows `op`. Raises BuildError."""
    words = list(arguments)
    is_simulator = words[:1] == ["simulator"]
    del words[: int(is_simulator)]
    given: dict[str, str] = {}
    while words and words[0].startswith("-"):
        flag, equals, value = words.pop(0).partition("=")
        if flag == "--":
            break
        name = flag.removeprefix("--")
        if name in _LACKED:
            raise UnsupportedError(f"msprof op {flag}")
        if name not in (*_WITHOUT_EFFECT, *_NUMBERS, *_TEXTS):
            raise BuildError(f"unknown option {flag}; --help lists the options")
        given[name] = value if equals or not words else words.pop(0)
        _check(name, given[name])
    request = Request(
        command=_command(given.get("application"), words),
        output=Path(os.path.expanduser(given.get("output", "."))),
        is_simulator=is_simulator,
        kernels=given.get("kernel-name", "").split("|"),
        count=int(given.get("launch-count", 1)),
        skip=int(given.get("launch-skip-before-match", 0)),
        chip=_chip(given.get("soc-version")),
        timeout=int(given["timeout"]) * 60 if "timeout" in given else None,
        cores=[int(each) for each in given["core-id"].split("|")] if "core-id" in given else [],
    )
    for metric in given.get("aic-metrics", "Default").split(","):
        _add_metric(request, metric.strip())
    return request


def _check(name: str, value: str) -> None:
    if not value:
        raise BuildError(f"--{name} needs a value")
    if name in _WITHOUT_EFFECT and value not in _WITHOUT_EFFECT[name]:
        raise BuildError(f"--{name} is {' or '.join(_WITHOUT_EFFECT[name])}, not {value!r}")
    if (name, value) in (("mstx", "on"), ("replay-mode", "range")):
        raise UnsupportedError(f"msprof op --{name}={value}")
    if name in _NUMBERS or name == "core-id":
        lowest, highest = _NUMBERS.get(name, (0, 49))
        for each in value.split("|") if name == "core-id" else [value]:
            if not (each.isdecimal() and len(each) < 9 and lowest <= int(each) <= highest):
                raise BuildError(f"--{name} is a whole number from {lowest} to {highest}, not {each!r}")


def _command(application: str | None, rest: list[str]) -> list[str]:
    try:
        command = [*shlex.split(application or ""), *rest] if not os.path.isfile(application or "") else None
    except ValueError as error:
        raise BuildError(f"cannot read --application: {error}") from None
    command = [application or "", *rest] if command is None else command
    if not command:
        raise BuildError("no program was given, as in `msprof op ./demo`")
    # A bare name is first looked for in the current folder.
    if os.sep not in command[0] and os.path.isfile(command[0]) and os.access(command[0], os.X_OK):
        command[0] = f"./{command[0]}"
    return command


def _chip(name: str | None) -> Chip | None:
    try:
        return find_chip(name) if name else None
    except UnknownChipError as error:
        raise BuildError(str(error)) from None


def _add_metric(request: Request, text: str) -> None:
    known = (*METRICS, "Default", "BasicInfo", *_VIEWS, *_TIMELINES, *_LACKED_METRICS)
    metric = next((each for each in known if each.lower() == text.lower()), None)
    if metric is None:
        raise BuildError(f"unknown metric {text!r}; the metrics are {', '.join(known[: -len(_LACKED_METRICS)])}")
    if metric in _LACKED_METRICS:
        raise UnsupportedError(f"msprof op --aic-metrics={metric}")
    request.wants_chart |= metric in _TIMELINES
    wanted = METRICS if metric in ("Default", *_VIEWS) else (metric,)
    request.metrics += [each for each in METRICS if each in wanted and each not in request.metrics]
