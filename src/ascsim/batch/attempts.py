"""Runs a job until it has had a fair run, and notes what its result was made from."""

from collections.abc import Callable
from dataclasses import dataclass

import msgspec
from msgspec.structs import replace

from ascsim.batch.job import UNJUDGED, Line, Order
from ascsim.batch.watch import Watch
from ascsim.diagnose.model import Status
from ascsim.reuse import evidence, strain
from ascsim.reuse.observer import Observer


@dataclass
class Attempt:
    line: Line
    code: int  # How the job's own process ended.
    watch: Watch
    observer: Observer
    has_no_room: bool = False

    def fault(self) -> str | None:
        """What the machine has done to it, other than slow it."""
        if self.line["status"] == Status.OK or self.line["limit"]:
            return None
        if self.has_no_room:
            return "a disk that it writes to is full"
        return self.watch.strain.fault(self.code or self.line["exit_code"], has_killed=self.observer.has_killed)


def settle(order: Order, run: Callable[[Order, bool], Attempt], code: str) -> Line:
    """`run` makes one attempt, observed or not. `code` is the digest of the ascsim that does so."""
    job, stretch = order.job, 1.0
    for _ in range(strain.MOST_RUNS):
        timeout, build_timeout = (round(each * stretch, 6) for each in (job.timeout, job.limits.build_timeout))
        limits = replace(job.limits, timeout=timeout, build_timeout=build_timeout)
        given = replace(order, job=replace(job, limits=limits))
        attempt = run(given, True)
        line, fault = attempt.line, attempt.fault()
        allowed, limit = (
            (timeout, job.timeout) if attempt.watch.is_running else (build_timeout, job.limits.build_timeout)
        )
        if line["limit"] == "time" and (longer := attempt.watch.strain.stretch(limit)):
            fault, stretch = "the machine was too busy to give it its time", max(longer, 2 * stretch)
        if not fault:
            break
    else:
        return {UNJUDGED: fault}
    # A shell takes a call that a signal has cut short for a missing file. That cannot happen unobserved.
    if attempt.observer.has_missed_calls and line["status"] != Status.OK and not line["limit"]:
        other = run(given, False).line
        if (other["status"], other["exit_code"]) != (line["status"], line["exit_code"]):
            return other | {"inputs": "it ends differently from run to run"}
    for each in (line, *line["findings"]) if stretch > 1 and line["limit"] == "time" else ():
        each["message"] = each["message"] and each["message"].replace(f" {allowed:g} s", f" {limit:g} s")
    return line | {"inputs": _inputs(order, attempt, code)}


def _inputs(order: Order, attempt: Attempt, code: str) -> object:
    """The evidence, or why there is none."""
    line, observer, job = attempt.line, attempt.observer, order.job
    if line["status"] != Status.OK and strain.speaks_of_full_disk(
        f"{line['message']} {line['stdout']} {line['stderr']}"
    ):
        return "it may have failed for a full disk"
    if (
        attempt.watch.is_running
        and line["status"] == Status.BUILD_ERROR
        and not (line["compile_errors"] or job.command)
    ):
        return "its program could not be run"
    # ascsim has told the program where these are, and will tell it again after a move.
    told = [f"{each}/" for each in (*job.sources, *job.flags.include_dirs, *job.flags.library_dirs)]
    observer.by_program = {
        path
        for path in observer.by_program
        if not any(f"{path}/".startswith(top) or top.startswith(f"{path}/") for top in told)
    }
    try:
        found = evidence.gather(observer, code, evidence.environment_digest(), order.root, order.left_out)
    except evidence.UnknownInputsError as error:
        return str(error)
    return msgspec.to_builtins(found)
