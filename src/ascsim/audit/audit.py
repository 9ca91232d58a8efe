"""Runs an audit from end to end, and writes its files."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import msgspec

from ascsim.audit import baseline
from ascsim.audit.assemble import assemble
from ascsim.audit.files import AuditError
from ascsim.audit.model import Audit, Verification
from ascsim.audit.path import Language, find_op, load
from ascsim.audit.report import render_report, render_todo
from ascsim.audit.repository import Reference, Repository
from ascsim.audit.survey import Survey
from ascsim.audit.verify import package
from ascsim.audit.verify.run import Outcome, run_package
from ascsim.audit.verify.symbols import Symbols
from ascsim.audit.words import Words, clipped
from ascsim.diagnose import destination
from ascsim.diagnose.output import replace_file

_REPORTS = {"report.md": destination.AUDIT_REPORT, "todo.md": destination.AUDIT_TASKS, "audit.json": destination.AUDIT}


@dataclass(frozen=True)
class Request:
    repository: Path
    output: Path
    path: str = "aclnn"
    op: str = "Add"
    references: Sequence[Path] = ()
    docs: Sequence[str] = ()
    examples: Sequence[str] = ()
    strict_ownership: bool = False
    language: Language = "en"
    baseline: Path | None = None
    runs: bool = True


def run_audit(request: Request) -> Audit:
    """Returns what audit.json holds, which is in English in any language. Raises AuditError and OutputError."""
    op = find_op(request.op)
    steps = load(request.path, op)
    earlier = baseline.load(request.baseline) if request.baseline else None
    repository = Repository(request.repository, request.docs, request.examples)
    if repository.holds(request.output):
        raise AuditError(f"the output {request.output} is among the files to audit; choose another folder")
    for name, kind in _REPORTS.items():
        destination.check(request.output / name, kind)
    survey = Survey(steps, op, repository, [Reference(each) for each in request.references])
    files, symbols = _package(survey, Words("en"))
    for name in files:
        destination.check(request.output / "verify" / name, destination.AUDIT_SOURCE)
    outcome = run_package(files) if request.runs and symbols and not symbols.unknown else None

    def worded(words: Words) -> Audit:
        verification = _verification(_package(survey, words)[1], outcome, words)
        audit = assemble(survey, verification, words, strict_ownership=request.strict_ownership)
        audit.baseline = baseline.changes(earlier, audit) if earlier else None
        return audit

    audit, words = worded(Words("en")), Words(request.language)
    translated = audit if request.language == "en" else worded(words)
    written = {
        **{f"verify/{name}": text for name, text in files.items()},
        "report.md": render_report(translated, words),
        "todo.md": render_todo(translated, words),
        "audit.json": json.dumps(msgspec.to_builtins(audit), indent=1, ensure_ascii=False) + "\n",
    }
    _write(request.output, written)
    return audit


def _package(survey: Survey, words: Words) -> tuple[dict[str, str], Symbols | None]:
    symbols = Symbols(survey, words)
    return (package.write_package(survey, symbols), symbols) if survey.path.verify else ({}, None)


def _verification(symbols: Symbols | None, outcome: Outcome | None, say: Words) -> Verification:
    if symbols is None:
        return Verification(False, "no-program", say("verification.no-program"))
    found = [symbols.found[name] for name in sorted(symbols.found)]
    if symbols.unknown:
        reason = say("verification.unknown-symbols", count=len(symbols.unknown))
        return Verification(False, "unknown-symbols", reason, found, symbols.unknown)
    if outcome is None:
        return Verification(False, "not-run", say("verification.not-run"), found)
    if outcome.failure:
        reason = say("verification.failed", reason=clipped(outcome.failure))
        return Verification(False, "failed", reason, found, output=outcome.output)
    return Verification(True, "passed", say("verification.passed"), found, output=outcome.output)


def _write(folder: Path, files: dict[str, str]) -> None:
    try:
        for name, text in files.items():
            # A file's name need not be UTF-8.
            replace_file(folder / name, text.encode(errors="replace"))
    except OSError as error:
        raise AuditError(f"cannot write in {folder}: {error.strerror}") from None
    for name in package.FILES:
        if f"verify/{name}" not in files:
            destination.withdraw(folder / "verify" / name, destination.AUDIT_SOURCE)
