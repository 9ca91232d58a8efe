"""This process's one device: its chip, its timing, and what its record has to say.

A launch from C++ cannot raise. Its errors wait here until Python next looks at the device's memory, or waits for it.
"""

from __future__ import annotations

import contextlib
import os
import re
import sys
import threading
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from functools import cache, lru_cache

from ascsim.diagnose.model import Finding, Location, Related, Result
from ascsim.diagnose.output import print_findings, print_result
from ascsim.interop.errors import error_of
from ascsim.interop.lifetime import attend
from ascsim.interop.native import folder, lib, recent_error
from ascsim.interop.own_python import findings as reader
from ascsim.interop.own_python import tables
from ascsim.spec.chips import Chip

__tracebackhide__ = True

ARGUMENT = "argument "
_SERIAL_NUMBERS = (re.compile(r'("(?:finding|count)","id":|"trace","finding":)(\d+)'), re.compile(r'("launch":)(\d+)'))


def _of_types(lines: Iterable[str], *types: str) -> list[str]:
    starts = tuple(f'{{"type":"{each}"' for each in types)
    return [line for line in lines if line.startswith(starts)]


@cache
def chip_named(name: str) -> Chip:
    return tables.chip(name)


def usual_chip() -> Chip:
    """For all but a module that names its own."""
    return chip_named(os.environ.get("ASCSIM_CHIP", ""))


def _has_reader() -> bool:
    """Whether `ascsim exec` will print the findings."""
    return os.path.isdir(os.environ.get("ASCSIM_RECORD_DIR", ""))


class _Session:
    def __init__(self) -> None:
        self.lock = threading.RLock()
        self.chip = usual_chip()
        self.warned: dict[tuple[str, Location], Finding] = {}
        self.unraised = Result()
        self.timings: list[tuple[str, str]] | None = None  # While a profile is open: lines, each with its chip.
        self.caches: list[Callable[[], None]] = [_resolve.cache_clear]  # Each forgets places in the code.
        self._printed = 0
        self._timers = 0
        self._kept: list[Finding] | None = None
        self.modules: list[str] = []  # The lines that name this process's files.
        lib.ascsim_use_chip(self.chip.name.encode())

    def use_chip(self, chip: Chip) -> None:
        if chip.name != self.chip.name:
            self.poll()
            self.chip = chip
            lib.ascsim_use_chip(chip.name.encode())

    def count_timers(self, change: int) -> None:
        """Launches are timed while there is an event that could ask, or a profile."""
        self._timers += change
        lib.ascsim_set_timing(self._timers > 0, self.timings is not None)

    def begin_timings(self) -> None:
        if self.timings is not None:
            raise RuntimeError("another Profile is open, and they do not nest")
        self.poll()
        self.timings = []
        self.count_timers(0)

    def launches_timed(self) -> int:
        self.poll()
        return len(_of_types((line for _, line in self.timings or ()), "timing"))

    def end_timings(self) -> list[tuple[str, str]]:
        self.poll()
        timings, self.timings = self.timings or [], None
        self.count_timers(0)
        return timings

    def take(self) -> Result | None:
        """What has been found since the last call, if anything."""
        with self.lock:
            text = lib.ascsim_take_record()
            if text is None:
                return None
            lines = text.decode(errors="surrogateescape").split("\n")
            self.modules += _of_types(lines, "module")
            if self.timings is not None:
                self.timings += [(self.chip.name, line) for line in _of_types(lines, "timing", "tiling")]
            result = Result()
            if _of_types(lines, "finding", "unsupported"):
                about = _of_types(lines, "finding", "count", "trace", "unsupported", "tiling")
                found = _resolve(_renumbered(about), os.getcwd())
                result = Result([replace(finding) for finding in found.findings], list(found.unsupported))
            if _of_types(lines, "results"):
                # An operator's variant is compiled at its first call, by another process.
                built = reader.of_compilers(str(folder()))
                result.findings[:0] = built.findings
                result.build_error, result.compile_errors = built.build_error, built.compile_errors
        result = reader.sifted(result) if result.findings else result
        if error_of(result) is None:
            self.warn_of(result.findings)
        return result

    @contextlib.contextmanager
    def keeping_warnings(self) -> Iterator[list[Finding]]:
        """They go into the list, and are not printed."""
        self._kept = kept = list[Finding]()
        try:
            yield kept
        finally:
            self._kept = None

    def warn_of(self, findings: Iterable[Finding]) -> None:
        if self._kept is not None:
            self._kept += findings
            return
        for finding in findings:
            if self.warned.setdefault((finding.rule, finding.location), finding) is finding and not _has_reader():
                print_findings([finding])

    def locate(self, place: Sequence[int]) -> Location:
        self.poll()
        return reader.located(place, self.modules)

    def poll(self) -> None:
        """Runs the handlers that extensions have queued, and keeps any errors for `check`."""
        lib.ascsim_run_handlers()
        self.collect()

    def collect(self) -> None:
        """The same, but it leaves the queue alone."""
        result = self.take()
        if result is not None and error_of(result) is not None:
            known = {(each.rule, each.location) for each in self.unraised.findings}
            self.unraised.findings += [each for each in result.findings if (each.rule, each.location) not in known]
            if result.build_error is not None:
                self.unraised.build_error, self.unraised.compile_errors = result.build_error, result.compile_errors
            self.unraised.unsupported += [each for each in result.unsupported if each not in self.unraised.unsupported]

    def check(self, code: int = 0) -> None:
        """Raises what has not been raised yet, or else for an ACL code that is not 0. The device then goes on."""
        self.poll()
        if code or self.unraised.findings or self.unraised.unsupported or self.unraised.build_error:
            result, self.unraised, self._printed = self.unraised, Result(), 0
            code = lib.ascsim_recover() or code
            raise error_of(result, code) or RuntimeError(recent_error() or f"ACL returned the error {code}")

    def print_errors(self) -> None:
        """For callers that get codes and no exceptions."""
        self.poll()
        if len(self.unraised.findings) > self._printed and not _has_reader():
            sys.stdout.flush()
            print_findings(self.unraised.findings[self._printed :])
        self._printed = len(self.unraised.findings)

    def before_fork(self) -> None:
        """Waits for another thread's launch, which the child could not finish."""
        lib.ascsim_run_handlers()
        self.lock.acquire()

    def after_fork(self, *, in_child: bool) -> None:
        """The child has a copy of the device, and a record of its own. What was found before is the parent's."""
        self.lock.release()
        if in_child:
            with contextlib.suppress(OSError):
                folder().mkdir(exist_ok=True)
            lib.ascsim_embed(os.fsencode(folder()))
            lib.ascsim_take_record()
            lib.ascsim_recover()
            self.unraised, self._printed, self.modules = Result(), 0, []
            for forget in self.caches:
                forget()

    def end(self) -> int:
        """Prints what nothing has raised, and returns the exit status that it calls for."""
        self.poll()
        left, printed = self.unraised, self._printed
        self.unraised, self._printed = Result(), 0
        if not _has_reader():
            print_result(left, shown=left.findings[printed:])
        return 0 if error_of(left) is None else left.status.exit_status


def _renumbered(lines: list[str]) -> tuple[str, ...]:
    """With findings and launches counted from 0, so that a warning that every launch repeats is looked up once."""
    text = "\n".join(lines)
    for pattern in _SERIAL_NUMBERS:
        parts = pattern.split(text)
        first = min(map(int, parts[2::3]), default=0)
        parts[2::3] = [str(int(number) - first) for number in parts[2::3]]
        text = "".join(parts)
    return tuple(text.split("\n"))


def _name_argument(related: Related) -> Related:
    return (
        replace(related, label=f"the memory is that of {related.word}")
        if related.word.startswith(ARGUMENT)
        else related
    )


@lru_cache(maxsize=64)
def _resolve(lines: tuple[str, ...], _folder: str) -> Result:
    result = reader.resolved(lines, session.modules)
    for finding in result.findings:
        finding.related = tuple(map(_name_argument, finding.related))
    return result


session = _Session()
attend(session)
