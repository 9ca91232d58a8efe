"""Measures a running job against its limits."""

import os
import time
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from ascsim.batch.job import LEAST_BUILD_BYTES, Job, Line
from ascsim.process import family
from ascsim.reuse.strain import Strain
from ascsim.run.program import GRACE_SECONDS
from ascsim.source.text import decode

KEPT_OUTPUT_BYTES = 4096
MOST_PROCESSES = 512
MOST_FILES = 200_000
DISK_EVERY_SECONDS = 0.25
# The job's own process keeps the time limit. This is for when it cannot.
SPARE_SECONDS = GRACE_SECONDS + 60


@dataclass(frozen=True)
class Breach:
    limit: str
    message: str


def spell_size(count: int) -> str:
    unit = min(3, (count.bit_length() - 1) // 10)
    return f"{count / 1024**unit:.4g} {('bytes', 'KiB', 'MiB', 'GiB')[unit]}"


class Watch:
    """The first limit that the job passes stays in `breach`."""

    def __init__(self, job: Job, process: int, folder: Path) -> None:
        self.breach: Breach | None = None
        self.is_running = False  # Else it is still being built.
        self.is_stuck = False  # The job's own process will give no result.
        self.strain = Strain()
        self._job, self._process, self._folder = job, process, folder
        self._started = time.monotonic()
        self._deadline = self._started + job.limits.build_timeout
        self._next_disk_look = self._started + DISK_EVERY_SECONDS
        self._tails = {"stdout": b"", "stderr": b""}
        self._written = 0

    def start_run(self) -> None:
        self.is_running = True
        self.strain.restart()
        self._deadline = time.monotonic() + self._job.timeout + SPARE_SECONDS

    def _pass(self, limit: str, what: str) -> None:
        who = "the build" if not self.is_running else "the command" if self._job.command else "the program"
        self.breach = self.breach or Breach(limit, f"{who} {what}")

    def take(self, stream: str, data: bytes) -> None:
        self._tails[stream] = (self._tails[stream] + data)[-KEPT_OUTPUT_BYTES:]
        self._written += len(data)
        if self._written > self._job.limits.max_output:
            self._pass("output", f"printed more than {spell_size(self._job.limits.max_output)}")

    def look(self) -> None:
        limits, now = self._job.limits, time.monotonic()
        if now > self._deadline:
            self.is_stuck = True
            self._pass(
                "time", f"did not end within {self._job.timeout if self.is_running else limits.build_timeout:g} s"
            )
        others = [each for each in family.descendants() if each != self._process]
        self.strain.look(others if self.is_running else [*others, self._process])
        if len(others) > MOST_PROCESSES:
            self._pass("processes", f"started more than {MOST_PROCESSES} processes")
        allowance = max(limits.max_memory, LEAST_BUILD_BYTES)
        most, used = limits.max_memory if self.is_running else allowance, sum(map(family.resident_bytes, others))
        if used > most:
            self._pass("memory", f"used more than {spell_size(most)} of memory")
        if family.resident_bytes(self._process) > allowance:
            self.is_stuck = True
            self._pass("memory", f"needed more than {spell_size(allowance)} of memory to be judged")
        if now > self._next_disk_look and not self.breach:
            self._look_at_disk()
            # A folder of many files is looked at less often.
            self._next_disk_look = time.monotonic() + max(DISK_EVERY_SECONDS, 10 * (time.monotonic() - now))

    def _look_at_disk(self) -> None:
        total = count = 0
        pending = [str(self._folder / "work"), str(self._folder / "tmp")]
        while pending:
            with suppress(OSError), os.scandir(pending.pop()) as entries:
                for entry in entries:
                    count += 1
                    if count > MOST_FILES:
                        return self._pass("disk", f"wrote more than {MOST_FILES:,} files")
                    total += entry.stat(follow_symlinks=False).st_blocks * 512
                    pending += [entry.path] if entry.is_dir(follow_symlinks=False) else []
        if self.is_running and total > self._job.limits.max_disk:
            self._pass("disk", f"wrote more than {spell_size(self._job.limits.max_disk)} of files")
        return None

    def figures(self) -> Line:
        # The cut may have fallen inside a character, so each line is decoded alone.
        tails = {name: "".join(map(decode, tail.splitlines(keepends=True))) for name, tail in self._tails.items()}
        return {"seconds": round(time.monotonic() - self._started, 3), **tails}
