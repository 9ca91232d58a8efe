"""Takes a batch from its jobs to its results."""

import os
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

from ascsim.batch import inputs
from ascsim.batch.job import BatchError, Job, Line, Order
from ascsim.batch.junit import Suite
from ascsim.batch.ledger import Entry, Ledger
from ascsim.batch.pool import run_here
from ascsim.batch.results import Results, Verdict, verdict_of
from ascsim.batch.summary import Tally
from ascsim.build.processors import usable_processors
from ascsim.diagnose.model import Result
from ascsim.diagnose.text import plural


@dataclass(frozen=True)
class Plan:
    output: Path
    junit: Path | None = None
    workers: int | None = None
    scheduler: str | None = None
    redoes: bool = False


class Batch:
    """`tally` is true to the results file at every moment, however `run` ends."""

    def __init__(self, jobs: Iterable[Job], plan: Plan, say: Callable[[str], None]) -> None:
        """Reads all the jobs first, so that a mistake in a manifest costs nothing. Raises BatchError."""
        self.tally = Tally()
        self._plan, self._say = plan, say
        self._suite = Suite() if plan.junit else None
        self._own = tuple(os.path.abspath(each) for each in (plan.output, plan.junit) if each)
        self._ledger = Ledger(os.path.dirname(self._own[0]), self._own)
        for job in jobs:
            self._ledger.add(job)
        self.total = self._ledger.total
        if not self.total:
            raise BatchError("there is nothing to judge: no source file, operator project or job was found")

    def run(self, show: Callable[[Verdict], None]) -> None:
        """Raises BatchError and OSError."""
        with Results(self._plan.output) as results:
            results.keep_only(self._keeps)
            self._introduce(results.damaged)

            def finish(entry: Entry, line: Line) -> None:
                job = entry.job
                names = {"source": job.source, "name": job.name, "chip": job.flags.chip, "status": line["status"]}
                line = names | line | {"job": entry.id, "fingerprint": entry.fingerprint}
                results.append(line)
                show(self._count(verdict_of(line)))

            if self.tally.statuses.total() < self.total:
                for entry, line in self._judged(self._orders(finish)):
                    finish(entry, line)
        if self._suite and self._plan.junit:
            self._suite.write(self._plan.junit, self.tally)

    def _count(self, verdict: Verdict) -> Verdict:
        self.tally.add(verdict)
        if self._suite:
            self._suite.add(verdict)
        return verdict

    def _keeps(self, verdict: Verdict) -> bool:
        is_answer = self._ledger.settle(verdict, redoes=self._plan.redoes)
        if is_answer:
            self._count(verdict)
        return is_answer is not False

    def _introduce(self, damaged: int) -> None:
        kept, ledger = self.tally.statuses.total(), self._ledger
        counts = {
            "already judged": kept,
            "to be judged again": ledger.outdated + damaged,
            "of other jobs left as they are": ledger.others,
        }
        stored = ", ".join(f"{count} {what}" for what, count in counts.items() if count)
        self._say(plural(self.total, "job") + (f"; {self._plan.output} holds {stored}" if stored else ""))
        if kept < self.total:
            self._say("ascsim is no sandbox: each job runs native code with your rights, or a worker's")

    def _orders(self, finish: Callable[[Entry, Line], None]) -> Iterator[tuple[Entry, Order]]:
        """A job whose files cannot be read is finished here."""
        for entry in self._ledger.pending():
            try:
                paths = inputs.paths_of(entry.job, self._own)
                inputs.check_readable(paths)
                sent = inputs.pack(paths) if self._plan.scheduler else None
            except OSError as error:
                finish(entry, _unread(f"cannot read {error.filename}: {error.strerror}"))
            except inputs.TooLargeError as error:
                finish(entry, _unread(str(error)))
            else:
                yield entry, Order(entry.job, os.getcwd(), self._own, sent)

    def _judged(self, orders: Iterator[tuple[Entry, Order]]) -> Iterator[tuple[Entry, Line]]:
        if self._plan.scheduler:
            from ascsim.batch.cluster import run_on_cluster

            return run_on_cluster(orders, self._plan.scheduler, self._plan.workers, self._say)
        return run_here(orders, self._plan.workers or usable_processors())


def _unread(message: str) -> Line:
    return Result(build_error=message).to_json() | {
        "limit": None,
        "launch_count": 0,
        "seconds": 0,
        "stdout": "",
        "stderr": "",
    }
