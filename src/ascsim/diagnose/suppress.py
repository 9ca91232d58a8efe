"""Sets findings aside: by a comment on their line, by their rule, or by a baseline."""

import os
import re
from collections.abc import Collection
from pathlib import Path

from ascsim.diagnose.model import Finding, Location, Result
from ascsim.diagnose.sources import source_line

# Variables, so that they reach the compilers and programs that a command starts.
NO_COMMENTS = "ASCSIM_NO_SUPPRESSION_COMMENTS"
BASELINE = "ASCSIM_BASELINE"
UPDATING = "ASCSIM_UPDATING_BASELINE"  # Every finding is about to be known.
_COMMENT = re.compile(r"(?://|/\*).*?\bascsim:\s*ignore\[([^\]]*)\]")


def split_rules(text: str) -> list[str]:
    """The rules in a list with commas or spaces between them."""
    return text.replace(",", " ").split()


def suppress(result: Result, rules: Collection[str] = (), *, heeds_baseline: bool = True) -> None:
    """Sets aside the findings of these rules and of ASCSIM_IGNORE's, those with a comment, and known ones."""
    ignored = {*rules, *split_rules(os.environ.get("ASCSIM_IGNORE", ""))}
    heeds_comments = not os.environ.get(NO_COMMENTS)
    findings, result.findings = result.findings, []
    for finding in findings:
        is_suppressed = finding.rule in ignored or (heeds_comments and _is_suppressed_in_source(finding))
        (result.suppressed if is_suppressed else result.findings).append(finding)
    if heeds_baseline and (os.environ.get(BASELINE) or os.environ.get(UPDATING)):
        _set_known_aside(result)


def _set_known_aside(result: Result) -> None:
    from ascsim.diagnose.baseline import BaselineError, load

    result.has_baseline = True
    try:
        baseline = None if os.environ.get(UPDATING) or not result.findings else load(Path(os.environ[BASELINE]))
    except BaselineError as error:
        result.build_error = result.build_error or str(error)
        return
    findings, result.findings = result.findings, []
    for finding in findings:
        if baseline and not baseline.holds(finding):
            result.findings.append(finding)
        elif finding not in result.known:
            result.known.append(finding)


def _is_suppressed_in_source(finding: Finding) -> bool:
    lines = []
    # A kernel may mean to load too much, and say so where it computes on that.
    for location in (finding.location, *(each.location for each in finding.related if each.role == "computed")):
        above = (source_line(Location(location.file, location.line - 1)) or "").lstrip()
        lines += [source_line(location) or "", above if above.startswith(("//", "/*")) else ""]
    return any(finding.rule in split_rules(listed) for line in lines for listed in _COMMENT.findall(line))
