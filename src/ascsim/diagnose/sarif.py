"""Findings as SARIF 2.1.0, which code-review tools and editors read."""

import os
from importlib import metadata
from pathlib import Path
from typing import Any
from urllib.parse import quote

from ascsim.diagnose.model import Finding, Location, Result


def version() -> str:
    """The installed version of ascsim."""
    try:
        return metadata.version("ascsim")
    except metadata.PackageNotFoundError:
        return "unknown"


def to_sarif(result: Result) -> dict[str, Any]:
    new = {"baselineState": "new"} if result.has_baseline else {}
    findings = [(each, new) for each in result.findings]
    findings += [(each, {"baselineState": "unchanged"}) for each in result.known]
    rules = list(dict.fromkeys(finding.rule for finding, _ in findings))
    problems = [f"ascsim does not implement {each.name}" for each in result.unsupported]
    problems += filter(None, [result.build_error, result.failure if result.status == "program-failed" else None])
    descriptors = [{"id": rule, "help": {"text": f"Run `ascsim explain {rule}`."}} for rule in rules]
    invocation = {
        "executionSuccessful": not problems,
        "exitCode": result.status.exit_status,
        "toolExecutionNotifications": [{"level": "error", "message": _message(text)} for text in problems],
    }
    run = {
        "tool": {"driver": {"name": "ascsim", "version": version(), "rules": descriptors}},
        "originalUriBaseIds": {"SRCROOT": {"uri": Path.cwd().as_uri().removesuffix("/") + "/"}},
        "invocations": [invocation],
        "results": [_result(finding, rules.index(finding.rule)) | state for finding, state in findings],
    }
    return {"$schema": "https://json.schemastore.org/sarif-2.1.0.json", "version": "2.1.0", "runs": [run]}


def _message(text: str) -> dict[str, str]:
    # In SARIF, [text](target) is a link.
    return {"text": text.replace("](", "]\\(")}


def _location(location: Location) -> dict[str, Any]:
    path = Path(location.file)
    if path.is_absolute() and path.is_relative_to(Path.cwd()):
        path = path.relative_to(Path.cwd())
    artifact = (
        {"uri": path.as_uri()} if path.is_absolute() else {"uri": quote(os.fsencode(path)), "uriBaseId": "SRCROOT"}
    )
    region = {"region": {"startLine": location.line}} if location.line else {}
    return {"physicalLocation": {"artifactLocation": artifact, **region}}


def _result(finding: Finding, rule_index: int) -> dict[str, Any]:
    frames = [{"location": _location(frame)} for frame in (finding.location, *finding.stack)]
    properties = {name: getattr(finding, name) for name in ("kernel", "core", "on_device", "acl_error")}
    return {
        "ruleId": finding.rule,
        "ruleIndex": rule_index,
        "level": finding.severity,
        "message": _message(f"{finding.message}\nhelp: {finding.help}" if finding.help else finding.message),
        "locations": [_location(finding.location)],
        "relatedLocations": [
            {"id": number, "message": _message(each.label), **_location(each.location)}
            for number, each in enumerate(finding.related, 1)
        ],
        "stacks": [{"frames": frames}] if finding.stack else [],
        "occurrenceCount": finding.count,
        "properties": {name: value for name, value in properties.items() if value is not None},
    }
