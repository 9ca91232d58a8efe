"""The command line of `msprof` without `op`."""

import os
import shutil
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from ascsim.source.errors import BuildError, UnsupportedError
from ascsim.toolkit.msprof.summary import DEFAULT_METRIC, METRICS
from ascsim.toolkit.wrapping import check_choice, check_number, command_of, split_options

USAGE = f"""\
usage: msprof [OPTION...] PROGRAM [ARGUMENT...]
       msprof --input DIR --report memory   (after ascend-profiler)
       msprof op --help

Simulated by ascsim: it runs the program with every check on, and lists its launches with predicted times.

  --application="PROGRAM ARGUMENT..."   The program, if it does not follow the options.
  --output=DIR                          Where to make the PROF_* folder.
  --environment="A=1;B=2"               Variables for the program.
  --aic-metrics=NAME                    The columns for the cores. The default is {DEFAULT_METRIC}.
  --ai-core=off                         Leave those columns out.
"""
_SWITCH = ("on", "off")
# Each asks for figures of the host or of other hardware, in files of their own.
_OTHER_FILES = """
    ascendcl runtime-api model-execution ge-api aicpu hccl l2 msproftx task-memory task-block instr-profiling
    dvpp-profiling sys-hardware-mem sys-profiling sys-pid-profiling sys-cpu-profiling sys-io-profiling
    sys-interconnection-profiling sys-lp llc-profiling host-sys host-sys-usage
"""
_FREQUENCIES = """
    aic-freq aiv-freq dvpp-freq instr-profiling-freq sys-hardware-mem-freq sys-sampling-freq sys-pid-sampling-freq
    sys-cpu-freq sys-io-sampling-freq sys-interconnection-freq sys-lp-freq host-sys-usage-freq
"""
_CHOICES = dict.fromkeys(("ai-core", "ai-vector-core", "export", "parse", "dynamic"), _SWITCH) | {
    "aic-mode": ("task-based", "sample-based"),
    "aiv-mode": ("task-based", "sample-based"),
    "task-time": (*_SWITCH, "l0", "l1", "l2", "l3"),
    "type": ("text", "db"),
    "summary-format": ("csv", "json"),
}
_TEXTS = ("application", "output", "environment", "aic-metrics", "storage-limit", "python-path")
_LACKED = """
    query analyze rule clear reports iteration-id model-id delay duration pid host-sys-pid sys-period sys-devices
    aiv-metrics mstx-domain-include mstx-domain-exclude
"""
_LACKED_VALUES = (("type", "db"), ("summary-format", "json"), ("dynamic", "on"), ("aic-metrics", "MemoryAccess"))


@dataclass
class Request:
    """What to run and to write. With no command, it asks for the tables of an earlier run."""

    command: list[str]
    output: Path
    environment: dict[str, str]
    metric: str | None
    unwritten: list[str]  # The options whose files there will not be.


def parse(arguments: Sequence[str]) -> Request:
    """Raises BuildError."""
    known = (*_CHOICES, *_TEXTS, *_OTHER_FILES.split(), *_FREQUENCIES.split())
    options, words = split_options("msprof", arguments, known, _LACKED.split())
    for name, value in options:
        _check(name, value)
    given = dict(options)
    is_export = "on" in (given.get("export"), given.get("parse")) and not (words or "application" in given)
    command = [] if is_export else command_of("msprof", given.get("application"), words)
    default = _folder_of(command) if "application" in given else "."
    return Request(
        command=command,
        output=Path(os.path.expanduser(given.get("output", default))),
        environment=_variables(given.get("environment", "")),
        metric=None if given.get("ai-core") == "off" else given.get("aic-metrics", DEFAULT_METRIC),
        unwritten=[f"--{name}" for name, value in given.items() if name in _OTHER_FILES.split() and value != "off"],
    )


def _check(name: str, value: str) -> None:
    if (name, value) in _LACKED_VALUES or (name == "aic-metrics" and value.startswith("Custom:")):
        raise UnsupportedError(f"msprof --{name}={value}")
    if name in _CHOICES or name == "aic-metrics":
        check_choice(name, value, _CHOICES.get(name, METRICS))
    if name in _FREQUENCIES.split():
        check_number(name, value, 1, 1_000_000)


def _folder_of(command: Sequence[str]) -> str:
    """Of the user's program or script, which an interpreter may come before."""
    own = (word for word in command if os.path.isfile(word) and shutil.which(os.path.basename(word)) != word)
    return os.path.dirname(next(own, "")) or "."


def _variables(text: str) -> dict[str, str]:
    settings = [each.strip().partition("=") for each in text.split(";") if each.strip()]
    if not all(name and equals for name, equals, _ in settings):
        raise BuildError(f'--environment is a list such as "A=1;B=2", not {text!r}')
    return {name: value for name, _, value in settings}
