"""Which jobs a batch has, and which of them are done. It is kept on disk, so memory does not grow with the batch."""

import hashlib
import os
import pickle
import sqlite3
from collections.abc import Collection, Iterator
from typing import NamedTuple

import msgspec

from ascsim.batch import inputs
from ascsim.batch.job import BatchError, Job
from ascsim.batch.results import Verdict


class Entry(NamedTuple):
    id: str  # Says which job a stored result is of.
    fingerprint: str  # Says whether it still holds.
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
            "CREATE TABLE jobs (id TEXT UNIQUE, fingerprint TEXT, job BLOB, done INTEGER DEFAULT 0)"
        )
        self.total = self.others = self.outdated = 0

    def _relative(self, path: str) -> str:
        return os.path.relpath(path, self._anchor)

    def add(self, job: Job) -> None:
        """The same job, named twice, counts once."""
        portable = msgspec.structs.replace(job.moved(self._relative), source="")
        identity = _digest(job.variant, job.name or (portable.sources, portable.folder, portable.command))
        try:
            files = [(self._relative(path), inputs.digest_of(path)) for path in inputs.paths_of(job, self._left_out)]
        except (OSError, inputs.TooLargeError):
            files = []  # The job itself will say what is wrong.
        fingerprint = _digest(portable, files)
        known = self._table.execute("SELECT fingerprint FROM jobs WHERE id = ?", [identity]).fetchone()
        if known is None:
            self._table.execute("INSERT INTO jobs VALUES (?, ?, ?, 0)", [identity, fingerprint, pickle.dumps(job)])
            self.total += 1
        elif known[0] != fingerprint:
            raise BatchError(f"two different jobs are called {job.name or job.source}; give each a `name` of its own")

    def settle(self, verdict: Verdict, *, redoes: bool) -> bool | None:
        """Whether a stored result is its job's answer. None if the job is not of this batch."""
        known = self._table.execute("SELECT fingerprint, done FROM jobs WHERE id = ?", [verdict.job]).fetchone()
        if known is None:
            self.others += 1
            return None
        if redoes or known != (verdict.fingerprint, 0):
            self.outdated += 1
            return False
        self._table.execute("UPDATE jobs SET done = 1 WHERE id = ?", [verdict.job])
        return True

    def pending(self) -> Iterator[Entry]:
        for identity, fingerprint, job in self._table.execute(
            "SELECT id, fingerprint, job FROM jobs WHERE NOT done ORDER BY rowid"
        ):
            yield Entry(identity, fingerprint, pickle.loads(job))
