"""How a program that was started directly prints its record."""

import json
import sys
from pathlib import Path

from ascsim.diagnose.handover import take_over
from ascsim.diagnose.model import Finding, Result, Status
from ascsim.diagnose.output import print_findings, print_result
from ascsim.diagnose.record import RecordError, read_record
from ascsim.diagnose.sources import Names
from ascsim.diagnose.suppress import suppress as suppress_findings

_PRINTED = "printed.json"
_PASSED = "passed"  # native/record/reader.cpp looks for it.


def report(folder: Path, *, is_last: bool) -> None:
    """Prints the findings that no earlier call has. The last call sums them all up, and leaves a mark if they pass."""
    try:
        result = read_record(folder, Names())
        take_over(result, folder, Names())
    except RecordError as error:
        result = Result(build_error=str(error))
    suppress_findings(result)
    printed = json.loads((folder / _PRINTED).read_bytes()) if (folder / _PRINTED).exists() else []
    new = [each for each in result.findings if _identity(each) not in printed]
    if not is_last:
        print_findings(new)
        (folder / _PRINTED).write_text(json.dumps([*printed, *map(_identity, new)]), encoding="ascii")
        return
    if result.status == Status.OK:
        (folder / _PASSED).touch()
    print_result(result, shown=new)


def _identity(finding: Finding) -> str:
    # The program may have changed its folder, and with it how files are spelt.
    places = [finding.location, *(each.location for each in finding.related)]
    return f"{finding.rule} {finding.severity} {[(Path(each.file).name, each.line) for each in places]}"


def report_latest(folder: Path) -> None:
    """Prints the error that gdb has just stopped at."""
    errors = [finding for finding in read_record(folder, Names()).findings if finding.severity == "error"]
    print_result(Result(findings=errors[-1:]))


def main() -> None:
    match sys.argv[1:]:
        case ["--latest", name]:
            report_latest(Path(name))
        case ["--so-far", name]:
            report(Path(name), is_last=False)
        case [name]:
            report(Path(name), is_last=True)
        case _:
            sys.exit("usage: python -m ascsim._report [--latest | --so-far] DIR")


if __name__ == "__main__":
    main()
