"""`mssanitizer`: a checked run, with a report in the form that the vendor tool's scripts read."""

import os
import sys
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from ascsim.diagnose import destination
from ascsim.diagnose.handover import hand_over
from ascsim.diagnose.model import Finding, Result, Status
from ascsim.diagnose.output import deliver, replace_file
from ascsim.diagnose.suppress import suppress as suppress_findings
from ascsim.diagnose.text import plural, printable
from ascsim.run.command import run_command
from ascsim.run.program import RunOptions
from ascsim.source.errors import UnsupportedError
from ascsim.toolkit.tools import TOOLKIT_VERSION
from ascsim.toolkit.wrapping import check_choice, check_number, command_of, split_options

USAGE = """\
usage: mssanitizer [OPTION...] [--] PROGRAM [ARGUMENT...]

Simulated by ascsim: it runs the program with every check on. The options choose what the report lists.

  -t, --tool=NAME       memcheck (the default), racecheck, initcheck or synccheck. It may be repeated.
  --leak-check=yes      List device memory that is never freed.
  --kernel-name=TEXT    List only kernels whose names hold the text.
  --log-level=error     Leave out warnings.
  --log-file=FILE       Write the report here, and not to standard output.
"""
_TOOLS = ("memcheck", "racecheck", "initcheck", "synccheck")
# The tool that lists a rule's findings, and the vendor's words for them. Every tool lists the other rules.
_RULES = {
    "out-of-bounds": ("memcheck", "illegal access"),
    "use-after-free": ("memcheck", "illegal access"),
    "uninitialized-buffer": ("memcheck", "illegal access"),
    "misaligned": ("memcheck", "misaligned access"),
    "leak": ("memcheck", "LeakCheck: detected memory leaks"),
    "operand-overlap": ("memcheck", ""),
    "truncated-copy": ("memcheck", ""),
    "state-leak": ("memcheck", ""),
    "pipe-race": ("racecheck", "Potential hazard detected"),
    "core-race": ("racecheck", "Potential hazard detected"),
    "stream-race": ("racecheck", "Potential hazard detected"),
    "stale-cache": ("racecheck", "Potential hazard detected"),
    "uninitialized-read": ("initcheck", "uninitialized read"),
    "flag-misuse": ("synccheck", ""),
    "queue-misuse": ("synccheck", ""),
}
_TURNS_ON = {"leak-check": "memcheck", "check-device-heap": "memcheck", "check-dcci": "racecheck"}
_LACKED_CHECKS = ("check-unused-memory", "check-cann-heap", "check-cross-npu-races")
_CHOICES = dict.fromkeys((*_TURNS_ON, *_LACKED_CHECKS, "full-backtrace"), ("yes", "no")) | {
    "tool": _TOOLS,
    "log-level": ("info", "warn", "error"),
    "demangle": ("full", "simple", "no"),
}
_NUMBERS = {"block-id": (0, 200), "cache-size": (1, 8192), "max-debuglog-size": (1, 10240), "padding": (32, 1024)}
_LOG = destination.Kind("a report of mssanitizer", r"\[mssanitizer\] Simulated by ascsim")


@dataclass(frozen=True)
class _Request:
    command: list[str]
    tools: list[str]
    kernel: str
    lists_leaks: bool
    lists_warnings: bool
    log: Path | None

    def lists(self, finding: Finding) -> bool:
        if finding.rule in _RULES and _RULES[finding.rule][0] not in self.tools:
            return False
        if _is_host_leak(finding):
            return self.lists_leaks
        # A line that several kernels share has one finding, under the name of the first.
        may_be_of_kernel = finding.kernel is None or self.kernel in finding.kernel or finding.count > 1
        return may_be_of_kernel and (finding.severity == "error" or self.lists_warnings)


def main(arguments: Sequence[str]) -> int:
    """Returns the exit status, which is that of `ascsim run`. Raises BuildError and OSError."""
    first = next(iter(arguments), "--help")
    if first in ("-v", "--version", "-h", "--help"):
        print(USAGE.rstrip() if "-h" in first else f"mssanitizer {TOOLKIT_VERSION} (simulated by ascsim)")
        return 0
    request = _parse(arguments)
    if request.log:
        destination.claim(request.log, _LOG)
        request.log.parent.mkdir(parents=True, exist_ok=True)
    result = run_command(request.command, RunOptions())
    suppress_findings(result)
    hand_over(result)
    status = deliver(result)
    report = "".join(f"{printable(line)}\n" for line in _report(request, result))
    if request.log:
        replace_file(request.log, report.encode(errors="replace"))
    else:
        with suppress(BrokenPipeError):
            sys.stdout.write(report)
    return status


def _parse(arguments: Sequence[str]) -> _Request:
    known = (*_CHOICES, *_NUMBERS, "-t", "log-file", "kernel-name")
    options, words = split_options("mssanitizer", arguments, known, ["trace-non-default-spr-reg"])
    options = [("tool" if name == "-t" else name, value) for name, value in options]
    for name, value in options:
        if name in _CHOICES:
            check_choice(name, value, _CHOICES[name])
        if name in _NUMBERS:
            check_number(name, value, *_NUMBERS[name])
        if name in _LACKED_CHECKS and value == "yes":
            raise UnsupportedError(f"mssanitizer --{name}=yes")
    given = dict(options)
    tools = {value for name, value in options if name == "tool"}
    tools |= {tool for name, tool in _TURNS_ON.items() if given.get(name) == "yes"}
    return _Request(
        command=command_of("mssanitizer", None, words),
        tools=[tool for tool in _TOOLS if tool in tools] or ["memcheck"],
        kernel=given.get("kernel-name", ""),
        lists_leaks=given.get("leak-check") == "yes",
        lists_warnings=given.get("log-level") != "error",
        log=Path(os.path.expanduser(given["log-file"])) if "log-file" in given else None,
    )


def _is_host_leak(finding: Finding) -> bool:
    return finding.rule == "leak" and finding.kernel is None


def _report(request: _Request, result: Result) -> Iterator[str]:
    yield "[mssanitizer] Simulated by ascsim, on the CPU."
    named = (*(launch["kernel"] for launch in result.launches), *(each.kernel for each in result.findings))
    kernels = [name for name in dict.fromkeys(named) if name and request.kernel in name]
    for kernel in kernels:
        yield from (f"[mssanitizer] Start {tool} sanitizer on kernel {kernel}" for tool in request.tools)
    listed = list(filter(request.lists, result.findings))
    for finding in listed:
        yield from _lines(finding)
    yield from (f"====== ERROR: unsupported: ascsim does not implement {each.name}" for each in result.unsupported)
    if reason := result.build_error or result.failure:
        yield f"====== ERROR: {reason}"
    if others := len(result.findings) - len(listed):
        yield f"[mssanitizer] These options leave out {plural(others, 'finding')}, which standard error shows."
    if hidden := len(result.suppressed) + len(result.known):
        yield f"[mssanitizer] ascsim has set aside {plural(hidden, 'finding')}."
    # Scripts take "No error detected" for a pass, so only a run that passes says it.
    if listed or result.status == Status.OK:
        verdict = "See all detected errors above" if listed else "No error detected"
        yield from (f"[mssanitizer] Sanitizer finished on kernel {kernel}. {verdict}." for kernel in kernels)
    if not kernels:
        yield f"[mssanitizer] No {'such ' * bool(request.kernel)}kernel was launched."


def _lines(finding: Finding) -> Iterator[str]:
    level = "ERROR" if _is_host_leak(finding) else finding.severity.upper()
    kind = _RULES.get(finding.rule, ("", ""))[1]
    yield f"====== {level}: {f'{kind}: ' if kind else ''}{finding.message} [{finding.rule}]"
    if finding.kernel:
        yield f"======    in {finding.kernel}" + (f" on core {finding.core}" if finding.core else "")
    yield from (f"======    #{depth} {frame}" for depth, frame in enumerate((finding.location, *finding.stack)))
    yield from (f"======    {each.location}: {each.label}" for each in finding.related)
