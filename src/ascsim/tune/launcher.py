"""Runs a trial's processes, out of the user's sight and within a time limit."""

import os
import signal
import socket
import subprocess
import tempfile
import threading
import time
from collections.abc import Mapping, Sequence
from contextlib import ExitStack, suppress
from pathlib import Path

from ascsim.process import family
from ascsim.reuse import seccomp
from ascsim.reuse.observer import Observer
from ascsim.reuse.strain import Strain
from ascsim.run.program import GRACE_SECONDS

LONGEST_QUOTE = 160
TICK_SECONDS = 0.05


class Launcher:
    """For any thread."""

    def __init__(self) -> None:
        self.stopped = threading.Event()
        self._running: set[subprocess.Popen[bytes]] = set()

    def stop(self) -> None:
        """Ends what is running, and whatever starts later."""
        self.stopped.set()
        for process in list(self._running):
            _kill(process)

    def run(
        self,
        command: Sequence[str],
        folder: Path,
        variables: Mapping[str, str],
        timeout: float | None,
        strain: Strain,
        observer: Observer | None,
    ) -> tuple[int | None, str]:
        """The exit code, or None after a time-out, and the last line of output."""
        with tempfile.TemporaryFile() as output, ExitStack() as stack:
            passed = []
            if observer:
                near, far = socket.socketpair()
                stack.enter_context(observer.hearing(near))
                command, passed = [*seccomp.submitting(stack.enter_context(far)), *command], [far.fileno()]
            strain.restart()
            process = subprocess.Popen(
                command,
                cwd=folder,
                env=variables,
                stdin=subprocess.DEVNULL,
                stdout=output,
                stderr=output,
                start_new_session=True,
                pass_fds=passed,
            )
            self._running.add(process)
            try:
                code = self._wait(process, timeout, strain)
            finally:
                _kill(process)
                process.wait()
                self._running.discard(process)
            output.seek(max(0, output.seek(0, os.SEEK_END) - 4096))
            lines = output.read().decode(errors="replace").strip().splitlines()
        return code, lines[-1][:LONGEST_QUOTE] if lines else ""

    def _wait(self, process: subprocess.Popen[bytes], timeout: float | None, strain: Strain) -> int | None:
        deadline = timeout and time.monotonic() + timeout + GRACE_SECONDS
        while not (self.stopped.is_set() or (deadline and time.monotonic() > deadline)):
            with suppress(subprocess.TimeoutExpired):
                return process.wait(TICK_SECONDS)
            strain.look(family.families([process.pid]))
        return None


def _kill(process: subprocess.Popen[bytes]) -> None:
    with suppress(OSError):
        os.killpg(process.pid, signal.SIGKILL)
