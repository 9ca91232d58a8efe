"""This process's one device: its chip, its timing, and what its record has to say.

A launch from C++ cannot raise. Its errors wait here until Python next looks at the device's memory, or waits for it.
"""

import contextlib
import os
import re
import sys
import threading
from collections.abc import Callable, Iterable
from dataclasses import replace
from functools import cache, lru_cache

from ascsim.diagnose.handover import hand_over, take_over
from ascsim.diagnose.model import Finding, Location, Related, Result
from ascsim.diagnose.output import print_findings, print_result
from ascsim.diagnose.record import Entry, parse_entries, read_entries
from ascsim.diagnose.sources import Names
from ascsim.diagnose.suppress import suppress
from ascsim.diagnose.symbols import Place, Symbols
from ascsim.interop.errors import error_of
from ascsim.interop.lifetime import attend
from ascsim.interop.native import folder, lib, recent_error
from ascsim.spec.chips import Chip, default_chip, find_chip

__tracebackhide__ = True

ARGUMENT = "argument "
_OF_FINDINGS = tuple(f'{{"type":"{kind}"' for kind in ("finding", "count", "trace", "unsupported", "tiling"))
_SERIAL_NUMBERS = (re.compile(r'("(?:finding|count)","id":|"trace","finding":)(\d+)'), re.compile(r'("launch":)(\d+)'))


@cache
def _chip_named(name: str) -> Chip:
    return find_chip(name) if name else default_chip()


def usual_chip() -> Chip:
    """For all but a module that names its own."""
    return _chip_named(os.environ.get("ASCSIM_CHIP", ""))


def _has_reader() -> bool:
    """Whether `ascsim exec` will print the findings."""
    return os.path.isdir(os.environ.get("ASCSIM_RECORD_DIR", ""))


class _Session:
    def __init__(self) -> None:
        self.lock = threading.RLock()
        self.chip = usual_chip()
        self.warned: dict[tuple[str, Location], Finding] = {}
        self.unraised = Result()
        self.timings: list[tuple[Chip, str, Entry]] | None = None  # While a profile is open.
        self.caches: list[Callable[[], None]] = [_resolve.cache_clear]  # Each forgets places in the code.
        self._printed = 0
        self._timers = 0
        self._modules: list[Entry] = []
        lib.ascsim_use_chip(self.chip.name.encode())

    def use_chip(self, chip: Chip) -> None:
        if chip is not self.chip:
            self.poll()
            self.chip = chip
            lib.ascsim_use_chip(chip.name.encode())

    def count_timers(self, change: int) -> None:
        """Launches are timed while there is an event that could ask, or a profile."""
        self._timers += change
        lib.ascsim_set_timing(self._timers > 0, self.timings is not None)

    def take(self) -> Result | None:
        """What has been found since the last call, if anything."""
        with self.lock:
            text = lib.ascsim_take_record()
            if text is None:
                return None
            lines = text.decode(errors="surrogateescape").split("\n")
            entries = parse_entries(lines)
            self._modules += entries["module"]
            if self.timings is not None:
                self.timings += [(self.chip, kind, entry) for kind in ("timing", "tiling") for entry in entries[kind]]
            result = Result()
            if entries["finding"] or entries["unsupported"]:
                found = _resolve(_renumbered([line for line in lines if line.startswith(_OF_FINDINGS)]), os.getcwd())
                result = Result([replace(finding) for finding in found.findings], list(found.unsupported))
            if entries["results"]:
                _add_compilers_results(result)
        suppress(result)
        if error_of(result) is None:
            self.warn_of(result.findings)
        return result

    def warn_of(self, findings: Iterable[Finding]) -> None:
        for finding in findings:
            if self.warned.setdefault((finding.rule, finding.location), finding) is finding and not _has_reader():
                print_findings([finding])

    def resolve(self, entries: dict[str, list[Entry]]) -> Result:
        return read_entries(parse_entries(()) | entries | {"module": self._modules}, Names())

    def locate(self, place: Place) -> Location:
        self.poll()
        return Symbols({each["id"]: each["path"] for each in self._modules}, [place], Names()).innermost(place)

    def poll(self) -> None:
        """Keeps any errors for `check`."""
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
            self.unraised, self._printed, self._modules = Result(), 0, []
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


def _add_compilers_results(result: Result) -> None:
    """An operator's variant is compiled at its first call, by another process."""
    built = Result()
    take_over(built, folder(), Names())
    for path in folder().glob("*.result"):
        path.unlink()
    hand_over(built)
    result.findings[:0] = built.findings
    result.build_error, result.compile_errors = built.build_error, built.compile_errors


def _name_argument(related: Related) -> Related:
    return (
        replace(related, label=f"the memory is that of {related.word}")
        if related.word.startswith(ARGUMENT)
        else related
    )


@lru_cache(maxsize=64)
def _resolve(lines: tuple[str, ...], _folder: str) -> Result:
    result = session.resolve(parse_entries(lines))
    for finding in result.findings:
        finding.related = tuple(map(_name_argument, finding.related))
    return result


session = _Session()
attend(session)
