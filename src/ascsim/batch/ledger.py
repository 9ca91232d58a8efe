"""Which jobs a batch has, and which of them are done. It is kept on disk, so memory does not grow with the batch."""

import hashlib
import os
import pickle
import sqlite3
from collections import Counter
from collections.abc import Callable, Collection, Iterable, Iterator
from typing import NamedTuple

import msgspec

from ascsim.batch import inputs
from ascsim.batch.job import BatchError, Job
from ascsim.batch.results import Verdict
from ascsim.reuse.evidence import Evidence

MOST_REASONS = 8
# Says what has changed since a result was made, given the folder that holds its job's files now.
Reviewer = Callable[[Evidence, str], str | None]


class Entry(NamedTuple):
    id: str  # Says which job a stored result is of.
    job: Job


def _digest(*parts: object) -> str:
    """Stored results hold these, so the recipe must stay as it is."""
    return hashlib.sha256(ascii(msgspec.to_builtins(parts)).encode()).hexdigest()[:24]


class Ledger:
    """Paths count from `anchor`, the folder of the results, so that all can be moved together."""

    def __init__(self, anchor: str, left_out: Collection[str]) -> None:
        self._anchor, self._left_out = anchor, left_out
        # With no name, SQLite keeps a database in a temporary file that is unlinked at once.
        self._table = sqlite3.connect("")
        self._table.executescript(
            "PRAGMA cache_size = -256; PRAGMA journal_mode = OFF;"
            "CREATE TABLE jobs (id TEXT UNIQUE, fingerprint TEXT, root BLOB, job BLOB, done INTEGER DEFAULT 0)"
        )
        self.total = self.others = 0
        self.outdated = Counter[str]()  # By the reason.

    def _relative(self, path: str) -> str:
        return os.path.relpath(path, self._anchor)

    def fingerprint(self, job: Job, digests: Iterable[tuple[str, bytes]]) -> str:
        """Of the job's settings, and of the files that it names."""
        return _digest(repr(self._portable(job)), [(self._relative(path), digest) for path, digest in digests])

    def root(self, paths: Iterable[str]) -> str:
        """The folder that holds these and the results."""
        return os.path.commonpath([self._anchor, *paths]).rstrip("/")

    def _portable(self, job: Job) -> Job:
        return msgspec.structs.replace(job.moved(self._relative), source="")

    def add(self, job: Job) -> None:
        """The same job, named twice, counts once."""
        portable = self._portable(job)
        identity = _digest(job.variant, job.name or (portable.sources, portable.folder, portable.command))
        try:
            files = [(path, inputs.digest_of(path)) for path in inputs.paths_of(job, self._left_out)]
        except (OSError, inputs.TooLargeError):
            files = []  # The job itself will say what is wrong.
        fingerprint = self.fingerprint(job, files)
        known = self._table.execute("SELECT fingerprint FROM jobs WHERE id = ?", [identity]).fetchone()
        if known is None:
            row = [identity, fingerprint, os.fsencode(self.root(path for path, _ in files)), pickle.dumps(job)]
            self._table.execute("INSERT INTO jobs VALUES (?, ?, ?, ?, 0)", row)
            self.total += 1
        elif known[0] != fingerprint:
            raise BatchError(f"two different jobs are called {job.name or job.source}; give each a `name` of its own")

    def settle(self, verdict: Verdict, review: Reviewer, *, redoes: bool) -> bool | None:
        """Whether a stored result is its job's answer. None if the job is not of this batch."""
        known = self._table.execute("SELECT fingerprint, root, done FROM jobs WHERE id = ?", [verdict.job]).fetchone()
        if known is None:
            self.others += 1
            return None
        fingerprint, root, is_done = known
        if redoes or is_done:
            reason: str | None = "--fresh was given" if redoes else "it has two results"
        elif isinstance(verdict.inputs, str):
            reason = verdict.inputs
        elif fingerprint != verdict.fingerprint:
            reason = "its files or settings have changed"
        else:
            reason = review(verdict.inputs, os.fsdecode(root))
        if reason:
            self.outdated[
                reason if reason in self.outdated or len(self.outdated) < MOST_REASONS else "of other changes"
            ] += 1
            return False
        self._table.execute("UPDATE jobs SET done = 1 WHERE id = ?", [verdict.job])
        return True

    def pending(self) -> Iterator[Entry]:
        for identity, job in self._table.execute("SELECT id, job FROM jobs WHERE NOT done ORDER BY rowid"):
            yield Entry(identity, pickle.loads(job))
