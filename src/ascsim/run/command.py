"""Runs a command that may build and start any number of programs, and gathers what they all report."""

import os
import signal
import subprocess
import tempfile
import time
from collections.abc import Sequence
from pathlib import Path

from ascsim.build import host_compilers
from ascsim.diagnose.handover import take_over
from ascsim.diagnose.model import Result, Unsupported
from ascsim.diagnose.record import DamagedRecordError, RecordError, read_record
from ascsim.diagnose.sources import Names
from ascsim.process import family, owner
from ascsim.run.program import GRACE_SECONDS, RunOptions, supervising
from ascsim.run.relay import Relay


def run_command(words: Sequence[str], options: RunOptions, noun: str = "command") -> Result:
    """Runs it on this process's own standard streams."""
    with tempfile.TemporaryDirectory(prefix="ascsim-", ignore_cleanup_errors=True) as folder:
        record = Path(folder)
        # A script may delete or rebuild a program after running it.
        (record / "modules").mkdir()
        try:
            with owner.record_link(record), Relay(record) as relay:
                code = _wait(words, host_compilers.watched(options.variables(record), record), options.timeout)
            result = read_record(record, Names(), relay.records)
            for lacked in host_compilers.lacked_api(record) if code != 0 else ():
                location = Names().location(lacked.file, lacked.line) if lacked.file else None
                result.unsupported.append(Unsupported(lacked.name, location))
        except OSError as error:
            return Result(build_error=f"cannot run {words[0] or repr('')}: {error.strerror}")
        except DamagedRecordError as error:
            return Result(failure=str(error), exit_code=code)
        except RecordError as error:
            return Result(build_error=str(error))
        take_over(result, record, Names(), relay.results)
    result.exit_code, result.failure = code, relay.failure
    if code is None:
        result.failure = f"the {noun} did not end within {options.timeout:g} s"
    elif code < 0:
        result.failure = f"the {noun} was ended by signal {-code} ({signal.strsignal(-code)})"
    elif code > 0:
        result.failure = f"the {noun} exited with status {code}"
    return result


def _wait(words: Sequence[str], variables: dict[str, str], timeout: float | None) -> int | None:
    """The exit code, or None after a time-out."""
    # The command stays in the terminal's process group, so its descendants are found by ancestry, orphans too.
    family.adopt_orphans()
    with supervising(
        lambda: subprocess.Popen(words, env=variables, close_fds=False),
        lambda _, number: family.send(number, family.descendants()),
    ) as process:
        deadline = timeout and time.monotonic() + timeout + GRACE_SECONDS
        while not deadline or time.monotonic() < deadline:
            # Orphans are collected too, or a script that waits for one to vanish would wait for ever.
            ended, status = os.waitpid(-1, os.WNOHANG if deadline else 0)
            if ended == process.pid:
                process.returncode = os.waitstatus_to_exitcode(status)
                return process.returncode
            time.sleep(0 if ended else 0.01)
        owner.end_owned()
        return None
