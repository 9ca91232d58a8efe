"""Runs jobs on a Dask cluster."""

import logging
import os
import pickle
import queue
import time
import warnings
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import CancelledError
from contextlib import contextmanager
from functools import lru_cache
from typing import Any

from ascsim.batch.job import SENT, BatchError, Line, Order
from ascsim.batch.pool import MOST_TRIES, LostError, Tag, Warden
from ascsim.reuse.evidence import Evidence, Present, code_digest

CONNECT_SECONDS = 10
LOOK_EVERY_SECONDS = 2
_SAME_EVERYWHERE = "the scheduler and each worker need the same ascsim as this machine, with its `batch` extra"


def judge_on_worker(wanted_code: str, order: bytes) -> Line:
    """The task. The order is opaque to Dask, which would otherwise search it for the keys of other tasks."""
    machine = os.uname().nodename
    # The compiled library differs from one build to the next.
    if code_digest(native=False) != wanted_code:
        raise BatchError(f"the worker on {machine} has another ascsim; {_SAME_EVERYWHERE}")
    with Warden() as warden:
        warden.give(pickle.loads(order))
        try:
            return warden.result()
        except BatchError as error:
            raise type(error)(f"on the worker {machine}: {error}") from None


@lru_cache(maxsize=1)
def _present_for(_batch: int) -> Present:
    return Present()


def change_on_worker(batch: int, evidence: bytes) -> str | None:
    return _present_for(batch).change(pickle.loads(evidence), SENT)


@contextmanager
def connected(address: str, most: int | None, say: Callable[[str], None]) -> Iterator["Cluster"]:
    """At most `most` jobs are out at once, or else twice the cluster's threads. Raises BatchError."""
    try:
        import distributed
    except ImportError:
        raise BatchError("--scheduler needs Dask: install ascsim with its `batch` extra") from None
    # Dask logs tracebacks for what is reported here in a line.
    logging.disable()
    warnings.filterwarnings("ignore", message="Sending large graph")
    try:
        client: Any = distributed.Client(address, timeout=CONNECT_SECONDS, set_as_default=False)  # type: ignore[no-untyped-call]
    except (OSError, ValueError, TypeError, RuntimeError) as error:
        raise BatchError(f"cannot reach a Dask scheduler at {address}: {error}") from None
    try:
        yield Cluster(client, most, say, distributed.KilledWorker)
    finally:
        client.close(timeout=CONNECT_SECONDS)


class Cluster:
    """The jobs that are out on a cluster."""

    def __init__(self, client: Any, most: int | None, say: Callable[[str], None], killed: type[Exception]) -> None:
        self._client, self._most, self._say, self._killed = client, most, say, killed
        self._out: dict[Any, tuple[Any, bytes, int]] = {}
        self._ended: queue.SimpleQueue[Any] = queue.SimpleQueue()
        self._threads: int | None = None
        self._code, self._batch = code_digest(native=False), time.time_ns()
        self._address = client.scheduler.address
        self.change = lru_cache(maxsize=256)(self._change)

    @contextmanager
    def _explaining(self) -> Iterator[None]:
        try:
            yield
        except (OSError, CancelledError) as error:
            raise BatchError(f"the scheduler at {self._address} has gone: {error}") from None
        except (ImportError, AttributeError, RuntimeError) as error:
            raise BatchError(f"the cluster cannot run a job ({error}); {_SAME_EVERYWHERE}") from None

    def _change(self, evidence: Evidence) -> str | None:
        """What has changed, unless some worker is still as the one that gave a result was."""
        with self._explaining():
            while not (answers := self._client.run(change_on_worker, self._batch, pickle.dumps(evidence))):
                self._count_threads()
                time.sleep(LOOK_EVERY_SECONDS)
        return f"{min(answers.values())} on the workers" if all(answers.values()) else None

    def run(self, orders: Iterable[tuple[Tag, Order]]) -> Iterator[tuple[Tag, Line]]:
        """Each result as its job ends."""
        with self._explaining():
            self._count_threads()
            for tag, order in orders:
                self._submit(tag, pickle.dumps(order), 1)
                while len(self._out) >= (self._most or max(2, 2 * (self._threads or 0))):
                    yield from self._finish()
            while self._out:
                yield from self._finish()

    def _count_threads(self) -> None:
        threads = sum(self._client.nthreads().values())
        if threads != self._threads:
            self._say(
                f"the cluster runs {threads} at a time" if threads else "the cluster has no worker; waiting for one"
            )
        self._threads = threads

    def _submit(self, tag: object, order: bytes, tries: int) -> None:
        future = self._client.submit(judge_on_worker, self._code, order, pure=False)
        self._out[future] = (tag, order, tries)
        future.add_done_callback(self._ended.put)

    def _finish(self) -> Iterator[tuple[Any, Line]]:
        try:
            future = self._ended.get(timeout=LOOK_EVERY_SECONDS)
        except queue.Empty:
            self._count_threads()
            return
        tag, order, tries = self._out.pop(future)
        try:
            line = future.result()
        except (self._killed, LostError):
            if tries == MOST_TRIES:
                raise BatchError(f"workers keep dying while they run {pickle.loads(order).job.source}") from None
            self._submit(tag, order, tries + 1)
        else:
            yield tag, line
        finally:
            future.release()
