"""A batch's verdicts as JUnit XML."""

import re
import tempfile
from itertools import chain
from pathlib import Path
from xml.etree import ElementTree

from ascsim.batch.results import Verdict
from ascsim.batch.summary import Tally, reasons, suppressions, title
from ascsim.diagnose.model import Status
from ascsim.diagnose.output import replace_file
from ascsim.diagnose.sources import readable

_NOT_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")


def _text(text: str) -> str:
    return _NOT_XML.sub("\ufffd", text)


class Suite:
    """Its cases wait in a temporary file, because the counts come first."""

    def __init__(self) -> None:
        self._cases = tempfile.TemporaryFile()  # noqa: SIM115
        self._seconds = 0.0

    def add(self, verdict: Verdict) -> None:
        names = {"classname": "ascsim", "name": _text(title(verdict)), "file": _text(readable(verdict.source))}
        case = ElementTree.Element("testcase", names, time=f"{verdict.seconds:.3f}")
        if verdict.suppressed:
            properties = ElementTree.SubElement(case, "properties")
            ElementTree.SubElement(properties, "property", name="suppressed", value=str(verdict.suppressed))
        if verdict.status != Status.OK:
            why = [_text(each) for each in reasons(verdict)] or [verdict.status.value]
            details = {"type": verdict.status.value} if verdict.is_wrong else {}
            outcome = ElementTree.SubElement(
                case, "failure" if verdict.is_wrong else "skipped", details, message=why[0]
            )
            outcome.text = "\n".join(why)
        output, errors = (verdict.stdout, verdict.stderr) if verdict.is_wrong else ("", "")
        for tag, text in (("system-out", output), ("system-err", "\n".join([*suppressions(verdict), errors]))):
            if text:
                ElementTree.SubElement(case, tag).text = _text(text)
        self._cases.write(ElementTree.tostring(case, encoding="utf-8") + b"\n")
        self._seconds += verdict.seconds

    def write(self, path: Path, tally: Tally) -> None:
        counts = f'tests="{tally.statuses.total()}" failures="{tally.wrong}" errors="0"'
        counts += f' skipped="{tally.statuses[Status.UNSUPPORTED]}" time="{self._seconds:.3f}"'
        head = f'<?xml version="1.0" encoding="utf-8"?>\n<testsuites>\n<testsuite name="ascsim" {counts}>\n'
        self._cases.seek(0)
        replace_file(path, chain([head.encode()], self._cases, [b"</testsuite>\n</testsuites>\n"]))
