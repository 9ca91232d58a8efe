"""Suppression of a rule on a line, or for a run."""

import os
import re
from collections.abc import Collection

from ascsim.diagnose.model import Finding, Location, Result
from ascsim.diagnose.sources import source_line

# A variable, so that it reaches the compilers and programs that a command starts.
NO_COMMENTS = "ASCSIM_NO_SUPPRESSION_COMMENTS"
_COMMENT = re.compile(r"(?://|/\*).*?\bascsim:\s*ignore\[([^\]]*)\]")


def split_rules(text: str) -> list[str]:
    """The rules in a list with commas or spaces between them."""
    return text.replace(",", " ").split()


def suppress(result: Result, rules: Collection[str] = ()) -> None:
    """Sets aside the findings of these rules and of ASCSIM_IGNORE's, and those that a comment suppresses."""
    ignored = {*rules, *split_rules(os.environ.get("ASCSIM_IGNORE", ""))}
    heeds_comments = not os.environ.get(NO_COMMENTS)
    findings, result.findings = result.findings, []
    for finding in findings:
        is_suppressed = finding.rule in ignored or (heeds_comments and _is_suppressed_in_source(finding))
        (result.suppressed if is_suppressed else result.findings).append(finding)


def _is_suppressed_in_source(finding: Finding) -> bool:
    location = finding.location
    above = (source_line(Location(location.file, location.line - 1)) or "").lstrip()
    lines = [source_line(location) or "", above if above.startswith(("//", "/*")) else ""]
    return any(finding.rule in split_rules(listed) for line in lines for listed in _COMMENT.findall(line))
