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


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit("usage: python -m ascsim._report DIR")
    report(Path(sys.argv[1]))
