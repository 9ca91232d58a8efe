"""Runs jobs on this machine."""

import os
import pickle
import selectors
import subprocess
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, suppress
from typing import Self, TypeVar

from ascsim.batch.job import BatchError, Line, Order
from ascsim.process.owner import python_calling

Tag = TypeVar("Tag")
MOST_TRIES = 3


class LostError(BatchError):
    """A warden was killed."""


class Warden:
    """The near end of a process of `ascsim.batch.warden`."""

    def __init__(self) -> None:
        # In a session of its own it outlives a signal to the command's group, for just long enough to clear up.
        self._process = subprocess.Popen(
            python_calling("ascsim.batch.warden", "serve"),
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            start_new_session=True,
        )
        assert self._process.stdin and self._process.stdout
        self._orders, self._answers = self._process.stdin, self._process.stdout

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        for pipe in (self._orders, self._answers):
            with suppress(OSError):
                pipe.close()
        self._process.wait()

    def fileno(self) -> int:
        return self._answers.fileno()

    def give(self, order: Order) -> None:
        # If it has died, `result` says so.
        with suppress(BrokenPipeError):
            pickle.dump(order, self._orders)
            self._orders.flush()

    def result(self) -> Line:
        """Waits for it. Raises BatchError."""
        try:
            answer: Line | BatchError = pickle.load(self._answers)
        except (EOFError, pickle.UnpicklingError):
            raise LostError(
                f"a worker on {os.uname().nodename} keeps dying, with status {self._process.wait()}"
            ) from None
        if isinstance(answer, BatchError):
            raise answer
        return answer


def run_here(orders: Iterable[tuple[Tag, Order]], workers: int) -> Iterator[tuple[Tag, Line]]:
    """Each result as its job ends. An order is taken only when a worker is free for it. Raises BatchError."""
    with ExitStack() as stack, selectors.DefaultSelector() as busy:
        idle: list[Warden] = []

        def start(tag: Tag, order: Order, tries: int) -> None:
            warden = idle.pop() if idle else stack.enter_context(Warden())
            warden.give(order)
            busy.register(warden, selectors.EVENT_READ, (warden, tag, order, tries))

        def finish() -> Iterator[tuple[Tag, Line]]:
            for key, _ in busy.select():
                warden, tag, order, tries = key.data
                busy.unregister(warden)
                try:
                    line = warden.result()
                except LostError:
                    if tries == MOST_TRIES:
                        raise
                    start(tag, order, tries + 1)
                else:
                    idle.append(warden)
                    yield tag, line

        for tag, order in orders:
            start(tag, order, 1)
            while len(busy.get_map()) >= workers:
                yield from finish()
        while busy.get_map():
            yield from finish()
