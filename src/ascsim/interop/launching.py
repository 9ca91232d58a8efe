"""A call from Python that takes effect whole or not at all."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass

from ascsim.diagnose.model import Finding, Result
from ascsim.interop.errors import error_of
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

    def run(self, name: str, start: Callable[[], int]) -> list[Finding]:
        """`start` returns an ACL code once its kernels have ended. Returns the warnings."""
        if sys.stdout is not None:
            sys.stdout.flush()  # Kernels print through C.
        restores = True
        try:
            lib.ascsim_begin_launch(self.timeout, self.staging.is_in_place)
            call_as(name)
            code = start()
            if code == 0:
                self.staging.inspect(self.device)
            findings = outcome(name, code)
            self.staging.check_writes()
            restores = False
        finally:
            lib.ascsim_end_launch(restores)
            if restores:
                lib.ascsim_recover()
        self.staging.copy_back(self.device)
        return findings


def outcome(name: str, code: int) -> list[Finding]:
    """Raises for a call that has failed or has made an error finding."""
    message = recent_error() if code else ""
    result = session.take() or Result()
    if (error := error_of(result, code)) is not None:
        raise error
    if code != 0:
        raise RuntimeError(f"{name} failed: {message}")
    return result.findings


@contextmanager
def launching(staging: Staging, chip: Chip, timeout: float) -> Iterator[Launching]:
    """Makes the chip and the arguments' device current, after raising any earlier fault."""
    with session.lock:
        session.check()
        current = lib.ascsim_current_device()
        device = current if staging.device is None else staging.device
        try:
            lib.ascsim_exchange_device(device)
            session.use_chip(chip)
            yield Launching(staging, device, timeout)
        finally:
            staging.free(device)
            session.use_chip(usual_chip())
            lib.ascsim_exchange_device(current)
