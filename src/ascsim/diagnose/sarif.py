"""Findings as SARIF 2.1.0, which code-review tools and editors read."""

import hashlib
import json
import os
from collections import Counter
from collections.abc import Iterator, Sequence
from importlib import metadata
from pathlib import Path
from typing import Any
from urllib.parse import quote

from ascsim.diagnose.model import Finding, Location, Result

FINGERPRINT = "ascsimFinding/v1"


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
    fingerprints = _fingerprints([finding for finding, _ in findings])
    invocation = {
        "executionSuccessful": not problems,
        "exitCode": result.status.exit_status,
        "toolExecutionNotifications": [{"level": "error", "message": _message(text)} for text in problems],
    }
    run = {
        "tool": {"driver": {"name": "ascsim", "version": version(), "rules": [*map(_descriptor, rules)]}},
        "originalUriBaseIds": {"SRCROOT": {"uri": Path.cwd().as_uri().removesuffix("/") + "/"}},
        "invocations": [invocation],
        "results": [
            _result(finding, rules.index(finding.rule)) | {"partialFingerprints": {FINGERPRINT: fingerprint}} | state
            for (finding, state), fingerprint in zip(findings, fingerprints, strict=True)
        ],
    }
    return {"$schema": "https://json.schemastore.org/sarif-2.1.0.json", "version": "2.1.0", "runs": [run]}


def _descriptor(name: str) -> dict[str, Any]:
    from ascsim.spec.rules import find_rule

    # A program that another version built may name a rule that this one lacks.
    if (rule := find_rule(name)) is None:
        return {"id": name}
    fixes = "\n".join(f"- {each}" for each in rule.fixes)
    return {
        "id": name,
        "shortDescription": {"text": rule.summary},
        "fullDescription": {"text": f"{rule.about} {rule.device}"},
        "help": {"text": f"{fixes}\n\nascsim explain {name}"},
        "defaultConfiguration": {"level": rule.severity},
    }


def _fingerprints(findings: Sequence[Finding]) -> Iterator[str]:
    """Each is made of a rule, a file and the code of its lines. So it outlasts moved lines, new comments, another
    checkout, and changes in a message's sizes or language."""
    from ascsim.diagnose.baseline import entry_of

    seen: Counter[str] = Counter()
    for finding in findings:
        entry, path = entry_of(finding), _from_here(finding.location)
        code = entry.code.replace(" ", "") or finding.kernel
        facts = [finding.rule, path.name if path.is_absolute() else str(path), code, entry.occurrence, entry.related]
        digest = hashlib.sha256(json.dumps(facts).encode()).hexdigest()[:32]
        seen[digest] += 1
        yield f"{digest}:{seen[digest]}"


def _from_here(location: Location) -> Path:
    path = Path(location.file)
    return path.relative_to(Path.cwd()) if path.is_relative_to(Path.cwd()) else path


def _message(text: str) -> dict[str, str]:
    # In SARIF, [text](target) is a link.
    return {"text": text.replace("](", "]\\(")}


def _location(location: Location) -> dict[str, Any]:
    path = _from_here(location)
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
