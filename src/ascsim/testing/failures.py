"""A case that fails, and the lines to look at."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from ascsim.debug.listing import listing
from ascsim.debug.patterns import pattern_of
from ascsim.diagnose.model import Finding, Location, Suspect
from ascsim.interop.comparison import values_of
from ascsim.interop.memory import Array
from ascsim.interop.writers import writer_of_element
from ascsim.testing.cases import Case
from ascsim.testing.judging import Mismatch


@dataclass
class Failure:
    """Failures with the same `cause` are taken for one. `mismatch` is of the output numbered `output`."""

    cause: Hashable
    case: Case
    arguments: dict[str, Any]
    expected: Sequence[Array | None]
    message: str
    suspects: list[Suspect]
    findings: list[Finding] = field(default_factory=list)
    mismatch: Mismatch | None = None
    output: int = 0
    output_name: str = ""
    # The arguments with which the pattern and the suspects were found, if these are too few to tell.
    witness: dict[str, Any] | None = None
    pattern: str = ""
    is_huge: bool = False  # Its arrays are stand-ins.
    script: str | None = None

    def has_one_suspect_with(self, other: "Failure") -> bool:
        """As when one mistake spoils two outputs."""
        firsts = [each.suspects[0].location for each in (self, other) if each.mismatch is not None and each.suspects]
        return len(firsts) == 2 and firsts[0] == firsts[1]


Call = tuple[Case, dict[str, Any], Sequence[Array | None]]


def of_findings(call: Call, findings: Sequence[Finding]) -> Failure:
    """The findings come in the order that they were made, so the first is the likeliest cause of the rest."""
    errors = [each for each in findings if each.severity == "error"]
    related = [each for each in errors[0].related if each.file.endswith(_SOURCES)]
    places = [
        (errors[0].location, errors[0].message),
        *((each.location, each.label) for each in related if each.role not in _BYSTANDERS),
        *((each.location, each.message) for each in errors[1:]),
        *((each.location, each.label) for each in related if each.role == "set-up"),
    ]
    reasons = dict(reversed(places))
    suspects = [Suspect(location, reasons[location]) for location in dict(places)]
    return Failure((errors[0].rule, errors[0].location), *call, errors[0].message, suspects, errors)


def of_shape(call: Call, name: str, output: int, shape: tuple[int, ...]) -> Failure:
    expected = call[2][output]
    message = f"{name} has the shape {shape}, and {None if expected is None else expected.shape} is expected"
    return Failure(("shape", name), *call, message, [], output=output)


def of_mismatch(call: Call, name: str, output: int, mismatch: Mismatch) -> Failure:
    wrong = np.flatnonzero(mismatch.wrong)
    writer = writer_of_element(mismatch.actual, wrong[0])
    lines = [f"{name} is wrong in {wrong.size} of {mismatch.wrong.size} elements: "]
    first, *rest = listing(wrong, values_of(mismatch.actual), values_of(mismatch.expected))
    lines = [lines[0] + first, *rest, pattern_of(mismatch.wrong, mismatch.actual.itemsize)]
    suspects = [Suspect(writer, "it stores the first wrong element")] if isinstance(writer, Location) else []
    message = "\n".join(filter(None, lines))
    return Failure(
        ("wrong", name, writer), *call, message, suspects, mismatch=mismatch, output=output, output_name=name
    )


_SOURCES = (".asc", ".cpp", ".cc", ".h", ".hpp")
# Places that a finding shows only to say which memory it is about, or where it came to light.
_BYSTANDERS = ("", "set-up", "declared", "allocated", "stored", "read")
