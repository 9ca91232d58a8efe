"""Findings and results as data."""

from __future__ import annotations

from dataclasses import dataclass, field
from enum import Enum
from typing import Any, Literal

SCHEMA = 1
# In JSON, the status of a result that has a wrong value and no error. Its exit status is that of findings.
WRONG_RESULT = "wrong-result"


class Status(str, Enum):
    """How a command ended. The members are in the order of their exit statuses."""

    OK = "ok"
    FINDINGS = "findings"
    BUILD_ERROR = "build-error"
    UNSUPPORTED = "unsupported"
    PROGRAM_FAILED = "program-failed"

    def __str__(self) -> str:
        return str(self.value)

    @property
    def exit_status(self) -> int:
        return list(Status).index(self)


@dataclass(frozen=True)
class Location:
    """A source line. `file` opens from the current folder; line 0 means that the line is not known."""

    file: str
    line: int

    def __str__(self) -> str:
        return f"{self.file}:{self.line}" if self.line else self.file

    def to_json(self) -> dict[str, Any]:
        return {"file": self.file, "line": self.line}


@dataclass(frozen=True)
class Related:
    """Another place that a finding involves. `word` is what to underline there."""

    location: Location
    label: str
    word: str = ""
    role: str = field(default="", compare=False)  # Its name in the rule's table.

    @property
    def file(self) -> str:
        return self.location.file

    @property
    def line(self) -> int:
        return self.location.line


@dataclass(frozen=True)
class Operand:
    """The memory that an instruction reads or writes."""

    name: str
    access: str
    memory: str
    offset: int
    bytes: int
    runs: int


@dataclass(frozen=True)
class Step:
    """An instruction on the way to a fault."""

    core: str
    pipe: str
    api: str
    location: Location
    detail: str
    operands: tuple[Operand, ...]

    def to_json(self) -> dict[str, Any]:
        return vars(self) | {"location": self.location.to_json(), "operands": [vars(each) for each in self.operands]}


@dataclass
class Finding:
    """One fault. `label` goes under the faulting line, and `word` is what to underline there."""

    rule: str
    severity: Literal["error", "warning"]
    message: str
    location: Location
    help: str = ""
    label: str = ""
    word: str = ""
    related: tuple[Related, ...] = ()
    stack: tuple[Location, ...] = ()
    kernel: str | None = None
    core: str | None = None
    thread: str | None = None
    count: int = 1
    on_device: str | None = None
    acl_error: int | None = None
    trace: tuple[Step, ...] = ()
    english: str = field(default="", compare=False)  # The message, whatever the language.

    def to_json(self) -> dict[str, Any]:
        plain = ("rule", "severity", "message", "help", "label", "kernel", "core", "count", "on_device", "acl_error")
        return {
            **{name: getattr(self, name) for name in plain},
            "location": self.location.to_json(),
            "related": [each.location.to_json() | {"label": each.label} for each in self.related],
            "stack": [frame.to_json() for frame in self.stack],
            **({"thread": self.thread} if self.thread else {}),
            **({"trace": [step.to_json() for step in self.trace]} if self.trace else {}),
        }


@dataclass(frozen=True)
class Suspect:
    """A line that may have made a result wrong."""

    location: Location
    reason: str

    def to_json(self) -> dict[str, Any]:
        return self.location.to_json() | {"reason": self.reason}


@dataclass(frozen=True)
class Mismatch:
    """A result that differs from the one in a file."""

    file: str
    message: str
    suspects: tuple[Suspect, ...]

    def to_json(self) -> dict[str, Any]:
        return {"file": self.file, "message": self.message, "suspects": [each.to_json() for each in self.suspects]}


@dataclass(frozen=True)
class Unsupported:
    """Real API that the program needs and ascsim lacks."""

    name: str
    location: Location | None = None


@dataclass(frozen=True)
class CompileError:
    """One reason why the source does not compile. `word` is what to underline."""

    message: str
    location: Location | None
    word: str = ""
    help: str = ""
    notes: tuple[str, ...] = ()

    def to_json(self) -> dict[str, Any]:
        return {"message": self.message, "location": self.location and self.location.to_json(), "help": self.help}


@dataclass
class Result:
    """All that a command found out."""

    findings: list[Finding] = field(default_factory=list)
    unsupported: list[Unsupported] = field(default_factory=list)
    launches: list[dict[str, Any]] = field(default_factory=list)
    memory: list[dict[str, Any]] = field(default_factory=list)
    timings: list[dict[str, Any]] = field(default_factory=list)  # Of a profiled run, for each process.
    suppressed: list[Finding] = field(default_factory=list)
    known: list[Finding] = field(default_factory=list)  # Those that the baseline holds.
    mismatches: list[Mismatch] = field(default_factory=list)
    has_baseline: bool = False
    build_error: str | None = None
    machine_fault: str | None = None  # A build error that is the machine's, not the source's.
    compile_errors: list[CompileError] = field(default_factory=list)
    failure: str | None = None  # How the program failed, if it did.
    exit_code: int | None = None  # The program's own; minus the signal that ended it.

    @property
    def _has_error(self) -> bool:
        return any(finding.severity == "error" for finding in self.findings)

    @property
    def status(self) -> Status:
        if self.build_error is not None:
            return Status.BUILD_ERROR
        if self._has_error:
            return Status.FINDINGS
        if self.unsupported:
            return Status.UNSUPPORTED
        if self.mismatches:
            return Status.FINDINGS
        return Status.OK if self.failure is None else Status.PROGRAM_FAILED

    def to_json(self) -> dict[str, Any]:
        return {
            "schema": SCHEMA,
            "status": WRONG_RESULT if self.status == Status.FINDINGS and not self._has_error else self.status.value,
            "message": self.build_error or self.failure,
            "exit_code": self.exit_code,
            "unsupported": list(dict.fromkeys(each.name for each in self.unsupported)),
            "findings": [finding.to_json() for finding in self.findings],
            "compile_errors": [error.to_json() for error in self.compile_errors],
            "suppressed": len(self.suppressed),
            "suppressed_findings": [finding.to_json() for finding in self.suppressed],
            "known": len(self.known),
            "known_findings": [finding.to_json() for finding in self.known],
            "launches": self.launches,
            **({"mismatches": [each.to_json() for each in self.mismatches]} if self.mismatches else {}),
            **({"memory": self.memory} if self.memory else {}),
        }
