"""What Python raises for a result that is not clean."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any

from ascsim.diagnose.model import Finding, Result, Unsupported
from ascsim.diagnose.text import TextRenderer


class KernelError(RuntimeError):
    """A finding is an error. `findings` has the errors first; `acl_error` is the code that the device would return.

    After a launch from Python, `outputs` has a copy of each argument that the kernel wrote, by its name.
    """

    __module__ = "ascsim"

    def __init__(self, findings: Iterable[Finding], acl_error: int | None = None) -> None:
        self.findings = sorted(findings, key=lambda finding: finding.severity != "error")
        self.outputs: dict[str, Any] = {}
        self.remark = ""
        codes = (each.acl_error for each in self.findings if each.severity == "error" and each.acl_error)
        self.acl_error = acl_error or next(codes, None)
        super().__init__(self.findings, self.acl_error)

    def __str__(self) -> str:
        first = self.findings[0]
        return f"{first.rule} at {first.location}\n\n{render(Result(findings=self.findings))}\n{self.remark}".rstrip()

    def __repr__(self) -> str:
        return f"KernelError({', '.join(f'{each.rule} at {each.location}' for each in self.findings)})"


class BuildError(Exception):
    """The source does not compile. The message quotes it."""

    __module__ = "ascsim"
    result: Result


class UnsupportedError(NotImplementedError):
    result: Result


class RefusedError(RuntimeError):
    """An operator has declined its arguments before any kernel ran."""


def render(result: Result) -> str:
    return TextRenderer().result(result).rstrip()


def error_of(result: Result, code: int = 0) -> Exception | None:
    """In the order of the command's statuses. A repeat of a finding can stop a kernel, so its `code` may be new."""
    if result.build_error is not None:
        return _carrying(BuildError, result)
    if any(finding.severity == "error" for finding in result.findings):
        return KernelError(result.findings, code)
    return _carrying(UnsupportedError, result) if result.unsupported else None


def unsupported(name: str) -> Exception:
    return _carrying(UnsupportedError, Result(unsupported=[Unsupported(name)]))


def _carrying(kind: type[BuildError | UnsupportedError], result: Result) -> Exception:
    error = kind(render(result))
    error.result = result
    return error
