"""A process that runs jobs one at a time, holds each to its limits, and clears up after it.

It reads pickled orders, and answers each with a result or a BatchError. It forks a process for each job, which
therefore starts with ascsim loaded. When its input closes, it ends at once.
"""

import json
import os
import pickle
import resource
import select
import signal
import socket
import sys
import tempfile
import time
import traceback
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from importlib import import_module
from pathlib import Path
from typing import NoReturn

from ascsim.batch.attempts import Attempt, settle
from ascsim.batch.job import BatchError, Line, Order
from ascsim.batch.judge import judge
from ascsim.batch.watch import Watch
from ascsim.build.cache import remove_abandoned
from ascsim.build.installation import headers
from ascsim.diagnose.model import Result, Status
from ascsim.diagnose.suppress import BASELINE, NO_COMMENTS, UPDATING
from ascsim.process import family, owner
from ascsim.reuse import evidence, seccomp, strain
from ascsim.reuse.observer import RUNNING, Observer
from ascsim.source.errors import MachineError

TICK_SECONDS = 0.025
# After a limit, the job's process has this long to read the record, and say what was found until then.
REPORTING_SECONDS = 30
_RESULT = "result.json"
_LOADED_FOR_JOBS = (
    "ascsim.build.translate",
    "ascsim.build.failures",
    "concurrent.futures.thread",
    "platformdirs",
)


def serve() -> None:
    with owner.owning():
        family.adopt_orphans()
        # Taken once, so that results from code that was loaded before an upgrade do not pass for the new one's.
        code = evidence.code_digest()
        for module in _LOADED_FOR_JOBS:
            import_module(module)
        with suppress(MachineError):
            headers()  # Read once here, and not by each job while it is observed.
        # The order says all: the command has put its own variables into it.
        for name in ("ASCSIM_CHIP", "ASCSIM_IGNORE", "ASCSIM_RECORD_DIR", NO_COMMENTS, BASELINE, UPDATING):
            os.environ.pop(name, None)
        with suppress(EOFError, BrokenPipeError, pickle.UnpicklingError):
            while True:
                pickle.dump(_answer(pickle.load(sys.stdin.buffer), code), sys.stdout.buffer)
                sys.stdout.flush()


def _answer(order: Order, code: str) -> Line | BatchError:
    try:
        return settle(order, _attempt, code)
    except BatchError as error:
        return error
    except OSError as error:
        return BatchError(f"a job cannot be set up: {error.strerror}; TMPDIR moves the jobs' folders")


def _attempt(order: Order, is_observed: bool) -> Attempt:
    folder = Path(os.path.realpath(tempfile.mkdtemp(prefix="job-")))
    try:
        attempt = _supervise(order, folder, is_observed)
        attempt.has_no_room = any(map(strain.is_full, {str(folder), *map(os.path.dirname, attempt.observer.written)}))
    finally:
        family.end()
        _collect_children()
        owner.remove_folder(folder)
        owner.remove_dead_record_links()
    # A job that has filled the disk itself has now given the room back.
    if attempt.has_no_room and attempt.line["status"] != Status.OK and strain.is_full(folder.parent):
        raise BatchError(f"the disk of {folder.parents[1]} is full; TMPDIR moves the jobs' folders")
    return attempt


def _collect_children(wanted: int = 0) -> int | None:
    """The exit code of the wanted one, if it is among those that have ended."""
    code = None
    with suppress(ChildProcessError):
        while (ended := os.waitpid(-1, os.WNOHANG))[0]:
            code = os.waitstatus_to_exitcode(ended[1]) if ended[0] == wanted else code
    return code


def _supervise(order: Order, folder: Path, is_observed: bool) -> Attempt:
    pipes = [os.pipe() for _ in range(3)]
    near, far = socket.socketpair()
    observer = Observer(folder, order.left_out)
    process = os.fork()
    if process == 0:
        near.close()
        _be_job(order, folder, partial(seccomp.submit, far) if is_observed else far.close, *(end for _, end in pipes))
    far.close()
    for _, end in pipes:
        os.close(end)
    output, errors, news = (end for end, _ in pipes)
    watch = Watch(order.job, process, folder)
    try:
        with observer.hearing(near):
            code = _wait(process, watch, {output: "stdout", errors: "stderr"}, news)
    finally:
        for end in (output, errors, news):
            os.close(end)
    line = _read_result(folder, code, watch)
    if "error" in line:
        raise BatchError(line["error"])
    if breach := watch.breach:
        line["limit"] = breach.limit
        if line["status"] in (Status.OK, Status.PROGRAM_FAILED) or not line["compile_errors"]:
            line["message"] = breach.message
        if line["status"] == Status.OK or (
            line["status"] == Status.BUILD_ERROR and watch.is_running and not line["compile_errors"]
        ):
            line["status"] = Status.PROGRAM_FAILED.value
    return Attempt({"limit": None, "launch_count": 0} | line | watch.figures(), code, watch, observer)


def _read_result(folder: Path, code: int, watch: Watch) -> Line:
    with suppress(OSError, ValueError):
        line = dict(json.loads((folder / _RESULT).read_bytes()))
        # A compiler that was stopped at a limit looks like one that the machine has killed.
        if not ("error" in line and watch.breach):
            return line
    ending = f"was ended by signal {-code}" if code < 0 else f"exited with status {code}"
    message = f"the job's process {ending} before it gave a result"
    return (Result(failure=message) if watch.is_running else Result(build_error=message)).to_json()


def _wait(process: int, watch: Watch, streams: dict[int, str], news: int) -> int:
    """Takes the job's output and looks at its limits until its process ends."""
    watched = [sys.stdin.fileno(), news, *streams]
    last_look = time.monotonic()
    stopped_at = None
    while (code := _collect_children(process)) is None:
        for ready in select.select(watched, [], [], TICK_SECONDS if news in watched else 0.001)[0]:
            if ready == sys.stdin.fileno():
                raise EOFError
            if not (data := os.read(ready, 1 << 16)):
                watched.remove(ready)
            elif ready == news:
                watch.start_run()
            else:
                watch.take(streams[ready], data)
        if time.monotonic() - last_look >= TICK_SECONDS:
            watch.look()
            last_look = time.monotonic()
        if watch.breach and stopped_at is None:
            _stop_programs(process)
            stopped_at = time.monotonic()
        if stopped_at and (not watch.is_running or watch.is_stuck or time.monotonic() > stopped_at + REPORTING_SECONDS):
            family.end()
    family.end()
    for stream, name in streams.items():
        os.set_blocking(stream, False)
        with suppress(BlockingIOError):
            while data := os.read(stream, 1 << 16):
                watch.take(name, data)
    if watch.breach and not watch.is_running:
        remove_abandoned()
    return code


def _stop_programs(process: int) -> None:
    """Spares the job's own process, and holds it still so that the tools that it goes on to start are spared too."""
    family.send(signal.SIGSTOP, [process])
    family.end(lambda: [each for each in family.descendants() if each != process])
    family.send(signal.SIGCONT, [process])


def _be_job(order: Order, folder: Path, begin: Callable[[], None], output: int, errors: int, news: int) -> NoReturn:
    """Never returns into the warden's own code, whatever happens."""

    def announce_run() -> None:
        os.access(folder / RUNNING, os.F_OK)
        os.write(news, b".")

    try:
        # A program that signals its whole group must not reach the warden.
        os.setsid()
        for number, source in enumerate((os.open(os.devnull, os.O_RDONLY), output, errors)):
            os.dup2(source, number)
        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
        with suppress(OSError):
            Path("/proc/self/oom_score_adj").write_text("1000")
        try:
            line = judge(order, folder, begin, announce_run)
        except MachineError as error:
            line = {"error": str(error)}
        except OSError as error:
            line = {"error": f"{error.filename or order.job.source}: {error.strerror}"}
        (folder / _RESULT).write_text(json.dumps(line), encoding="ascii")
        os._exit(0)
    except Exception:
        traceback.print_exc()
    finally:
        os._exit(1)
