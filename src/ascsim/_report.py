"""`python -m ascsim._report DIR`: how a program that was started directly prints its record, which is then removed."""

import sys
from contextlib import suppress
from pathlib import Path

from ascsim.diagnose.model import Result
from ascsim.diagnose.output import print_result
from ascsim.diagnose.record import RecordError, read_record
from ascsim.diagnose.sources import Names
from ascsim.diagnose.suppress import suppress as suppress_findings


def report(folder: Path) -> None:
    try:
        result = read_record(folder, Names())
    except RecordError as error:
        result = Result(build_error=str(error))
    suppress_findings(result)
    print_result(result)
    for path in folder.glob("[0-9]*.jsonl"):
        path.unlink()
    with suppress(OSError):
        folder.rmdir()


def report_latest(folder: Path) -> None:
    """Prints the error that gdb has just stopped at."""
    errors = [finding for finding in read_record(folder, Names()).findings if finding.severity == "error"]
    print_result(Result(findings=errors[-1:]))


if __name__ == "__main__":
    match sys.argv[1:]:
        case ["--latest", name]:
            report_latest(Path(name))
        case [name]:
            report(Path(name))
        case _:
            sys.exit("usage: python -m ascsim._report [--latest] DIR")
