"""The command line of `msprof op`."""

import fnmatch
import os
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

from ascsim.source.errors import BuildError, UnsupportedError
from ascsim.spec.chips import Chip, UnknownChipError, find_chip
from ascsim.toolkit.msprof.metrics import METRICS
from ascsim.toolkit.wrapping import check_choice, check_number, command_of, split_options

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
    is_simulator = list(arguments[:1]) == ["simulator"]
    known = (*_WITHOUT_EFFECT, *_NUMBERS, *_TEXTS)
    options, words = split_options("msprof op", arguments[int(is_simulator) :], known, _LACKED)
    for name, value in options:
        _check(name, value)
    given = dict(options)
    request = Request(
        command=command_of("msprof op", given.get("application"), words),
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
    if name in _WITHOUT_EFFECT:
        check_choice(name, value, _WITHOUT_EFFECT[name])
    if (name, value) in (("mstx", "on"), ("replay-mode", "range")):
        raise UnsupportedError(f"msprof op --{name}={value}")
    if name in _NUMBERS or name == "core-id":
        for each in value.split("|") if name == "core-id" else [value]:
            check_number(name, each, *_NUMBERS.get(name, (0, 49)))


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
