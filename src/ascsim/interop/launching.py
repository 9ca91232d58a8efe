"""A call from Python that takes effect whole or not at all."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass

from ascsim.diagnose.model import Result
from ascsim.interop.capture import capture_on
from ascsim.interop.errors import KernelError, error_of
from ascsim.interop.memory import Staging
from ascsim.interop.native import call_as, lib, recent_error
from ascsim.interop.session import session, usual_chip
from ascsim.spec.chips import Chip

__tracebackhide__ = True


@dataclass(frozen=True)
class Launching:
    staging: Staging
    device: int
    timeout: float
    is_captured: bool  # It goes into a graph, and runs when that is replayed.

    def run(self, name: str, start: Callable[[], int]) -> Result:
        """`start` returns an ACL code once its kernels have ended. Returns the warnings, and what is suppressed."""
        if self.is_captured:
            self.staging.require_replayable()
            call_as(name)
            return outcome(name, start())
        if sys.stdout is not None:
            sys.stdout.flush()  # Kernels print through C.
        restores = True
        try:
            lib.ascsim_begin_launch(self.timeout, self.staging.is_in_place)
            call_as(name)
            first = lib.ascsim_launch_count()
            code = start()
            self.staging.note_call(range(first, lib.ascsim_launch_count()))
            if code == 0:
                self.staging.inspect(self.device)
            result = outcome(name, code)
            self.staging.check_writes()
            restores = False
        except KernelError as error:
            error.outputs = self.staging.outputs()
            raise
        finally:
            lib.ascsim_end_launch(restores)
            if restores:
                lib.ascsim_recover()
        self.staging.copy_back(self.device)
        return result


def outcome(name: str, code: int, failure: type[RuntimeError] = RuntimeError) -> Result:
    """Raises for a call that has failed or has made an error finding."""
    message = recent_error() if code else ""
    result = session.take() or Result()
    if (error := error_of(result, code)) is not None:
        raise error
    hidden = (*result.suppressed, *result.known)
    if code != 0 and (stops := [each for each in hidden if each.severity == "error" and each.acl_error]):
        stopped = KernelError(stops, code)
        stopped.remark = "This finding is suppressed, but it stops the kernel, as it does on a device."
        raise stopped
    if code != 0:
        raise failure(f"{name} failed: {message}")
    return result


@contextmanager
def launching(staging: Staging, chip: Chip, timeout: float) -> Iterator[Launching]:
    """Makes the chip and the arguments' device current, after raising any earlier fault."""
    with session.lock:
        session.check()
        current = lib.ascsim_current_device()
        device = current if staging.device is None else staging.device
        capture = capture_on(device)
        try:
            lib.ascsim_exchange_device(device)
            session.use_chip(chip)
            yield Launching(staging, device, timeout, capture is not None)
        finally:
            if capture is None:
                staging.free(device)
            else:
                capture.at_end.append(staging.release)
            session.use_chip(usual_chip())
            lib.ascsim_exchange_device(current)
