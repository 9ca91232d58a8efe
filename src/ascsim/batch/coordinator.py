"""Takes a batch from its jobs to its results."""

import os
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from ascsim.batch import inputs
from ascsim.batch.job import SENT, UNJUDGED, BatchError, Job, Line, Order
from ascsim.batch.junit import Suite
from ascsim.batch.ledger import MOST_REASONS, Entry, Ledger
from ascsim.batch.pool import run_here
from ascsim.batch.results import Results, Verdict, verdict_of
from ascsim.batch.summary import Tally
from ascsim.build.processors import usable_processors
from ascsim.diagnose import baseline
from ascsim.diagnose.model import Result
from ascsim.diagnose.text import plural
from ascsim.language import chosen
from ascsim.reuse.evidence import Evidence, Present
from ascsim.run.program import THREADS

if TYPE_CHECKING:
    from ascsim.batch.cluster import Cluster

_Given = tuple[Entry, str]  # A job, with its fingerprint when it was given out.


@dataclass(frozen=True)
class Plan:
    output: Path
    junit: Path | None = None
    workers: int | None = None
    scheduler: str | None = None
    redoes: bool = False
    updated_baseline: Path | None = None


class Batch:
    """`tally` is true to the results file at every moment, however `run` ends."""

    def __init__(self, jobs: Iterable[Job], plan: Plan, say: Callable[[str], None]) -> None:
        """Reads all the jobs first, so that a mistake in a manifest costs nothing. Raises BatchError."""
        self.tally = Tally()
        self._plan, self._say = plan, say
        self._found: set[baseline.Entry] = set()
        self._suite = Suite() if plan.junit else None
        self._own = tuple(os.path.abspath(each) for each in (plan.output, plan.junit) if each)
        self._stack = ExitStack()
        self._unjudged = self._unlisted = 0
        self._ledger = Ledger(os.path.dirname(self._own[0]), self._own)
        for job in jobs:
            self._ledger.add(job)
        self.total = self._ledger.total
        if not self.total:
            raise BatchError("there is nothing to judge: no source file, operator project or job was found")

    def run(self, show: Callable[[Verdict], None]) -> None:
        """Raises BatchError and OSError."""
        with self._stack, Results(self._plan.output) as results:
            results.keep_only(self._keeps)
            self._introduce(results.damaged)

            def finish(given: _Given, line: Line) -> None:
                (identity, job), fingerprint = given
                if UNJUDGED in line:
                    self._unjudged += 1
                    self._say(f"{job.name or job.source} gets no verdict, because {line[UNJUDGED]}")
                    return
                names = {"source": job.source, "name": job.name, "chip": job.flags.chip, "status": line["status"]}
                line = names | line | {"job": identity, "fingerprint": fingerprint}
                results.append(line)
                show(self._count(verdict_of(line)))
                if isinstance(line["inputs"], str):
                    self._unlisted += 1
                    if self._unlisted <= MOST_REASONS:
                        self._say(f"note: {job.name or job.source} will be judged again next time: {line['inputs']}")

            if self.tally.statuses.total() < self.total:
                for given, line in self._judged(self._orders(finish)):
                    finish(given, line)
        if self._unlisted > MOST_REASONS:
            self._say(f"note: {self._unlisted} jobs in all will be judged again next time")
        if self._plan.updated_baseline:
            self._say(baseline.update(self._plan.updated_baseline, sorted(self._found)))
        if self._unjudged:
            raise BatchError(f"the machine could not give {plural(self._unjudged, 'job')} a fair run")
        if self._suite and self._plan.junit:
            self._suite.write(self._plan.junit, self.tally)

    @cached_property
    def _cluster(self) -> "Cluster":
        from ascsim.batch.cluster import connected

        return self._stack.enter_context(connected(self._plan.scheduler or "", self._plan.workers, self._say))

    @cached_property
    def _present(self) -> Present:
        return Present(self._own)

    def _review(self, evidence: Evidence, root: str) -> str | None:
        """A result is compared with the machine that would judge its job now."""
        if (evidence.home == SENT) != bool(self._plan.scheduler):
            return "it was judged elsewhere"
        return self._cluster.change(evidence) if self._plan.scheduler else self._present.change(evidence, root)

    def _count(self, verdict: Verdict) -> Verdict:
        self.tally.add(verdict)
        self._found.update(verdict.baseline_entries)
        if self._suite:
            self._suite.add(verdict)
        return verdict

    def _keeps(self, verdict: Verdict) -> bool:
        is_answer = self._ledger.settle(verdict, self._review, redoes=self._plan.redoes)
        if is_answer:
            self._count(verdict)
        return is_answer is not False

    def _introduce(self, damaged: int) -> None:
        kept, ledger = self.tally.statuses.total(), self._ledger
        counts = {
            "already judged": kept,
            "to be judged again": ledger.outdated.total() + damaged,
            "of other jobs left as they are": ledger.others,
        }
        stored = ", ".join(f"{count} {what}" for what, count in counts.items() if count)
        self._say(plural(self.total, "job") + (f"; {self._plan.output} holds {stored}" if stored else ""))
        for reason, count in () if self._plan.redoes else ledger.outdated.items():
            self._say(f"{count} to be judged again, because {reason}")
        if kept < self.total:
            self._say("ascsim is no sandbox: each job runs native code with your rights, or a worker's")

    def _orders(self, finish: Callable[[_Given, Line], None]) -> Iterator[tuple[_Given, Order]]:
        """A job whose files cannot be read is finished here."""
        for entry in self._ledger.pending():
            try:
                paths = inputs.paths_of(entry.job, self._own)
                sent = inputs.pack(paths) if self._plan.scheduler else None
                # They may have been edited since the batch began.
                digests = [*(map(inputs.digest_of, paths) if sent is None else map(inputs.digest_of_sent, sent))]
            except OSError as error:
                finish((entry, ""), _unread(f"cannot read {error.filename}: {error.strerror}"))
            except inputs.TooLargeError as error:
                finish((entry, ""), _unread(str(error)))
            else:
                fingerprint = self._ledger.fingerprint(entry.job, zip(paths, digests, strict=True))
                root = self._ledger.root(paths) if sent is None else SENT
                yield (entry, fingerprint), Order(entry.job, os.getcwd(), root, self._own, sent, chosen())

    def _judged(self, orders: Iterator[tuple[_Given, Order]]) -> Iterator[tuple[_Given, Line]]:
        if self._plan.scheduler:
            return self._cluster.run(orders)
        workers = self._plan.workers or usable_processors()
        os.environ.setdefault(THREADS, str(max(1, usable_processors() // workers)))
        return run_here(orders, workers)


def _unread(message: str) -> Line:
    return Result(build_error=message).to_json() | {
        "limit": None,
        "launch_count": 0,
        "seconds": 0,
        "stdout": "",
        "stderr": "",
        "inputs": "its files could not be read",
    }
