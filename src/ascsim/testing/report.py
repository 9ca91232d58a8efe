"""A search's outcome as text and as JSON."""

import traceback
from collections.abc import Sequence
from typing import Any

import numpy as np

from ascsim.diagnose.model import WRONG_RESULT, Location, Result, Status
from ascsim.diagnose.sources import source_line
from ascsim.diagnose.text import TextRenderer, printable, suspect_lines, terms_of
from ascsim.testing.cases import LAYOUTS
from ascsim.testing.failures import Failure
from ascsim.testing.search import Outcome
from ascsim.testing.space import MOST_ELEMENTS

MOST_LISTED = 10


def status_of(outcomes: Sequence[Outcome]) -> str:
    failures = [failure for each in outcomes for failure in each.failures]
    if failures:
        return Status.FINDINGS.value if any(each.findings for each in failures) else WRONG_RESULT
    if any(each.unsupported for each in outcomes):
        return Status.UNSUPPORTED.value
    return Status.OK.value if all(each.cases for each in outcomes) else Status.PROGRAM_FAILED.value


def described(error: BaseException) -> str:
    """With the line of the user's code that it came from."""
    frames = [
        each for each in traceback.extract_tb(error.__traceback__) if "ascsim" not in each.filename.split("/")[-3:]
    ]
    place = next((f" at {each.filename}:{each.lineno}" for each in frames if not each.filename.startswith("<")), "")
    return f"{type(error).__name__}{place}: {error}"


def _quoted(location: Location) -> str:
    return printable(f"{location}: {(source_line(location) or '').strip()}")


def _argument(value: Any) -> str:
    if isinstance(value, np.ndarray):
        return f"{value.dtype.name}{list(value.shape)}"
    if isinstance(value, list):
        return f"[{', '.join(map(_argument, value))}]"
    return f"{value:g}" if isinstance(value, float) else repr(value)


def _call(name: str, arguments: dict[str, Any]) -> str:
    return f"{name}({', '.join(f'{each}={_argument(value)}' for each, value in arguments.items())})"


def _failure_text(name: str, failure: Failure) -> str:
    chip = failure.case.chip and f" on {failure.case.chip}"
    values = "its first and last block on zeros" if failure.is_huge else f"{failure.case.filling} values"
    layout = "" if failure.case.layout == LAYOUTS[0] else f", and strides for {failure.case.layout}"
    lines = [f"failure: {_call(name, failure.arguments)}{chip}, with {values}{layout}"]
    if failure.findings:
        lines += ["", "\n\n".join(TextRenderer().findings(failure.findings)), ""]
    else:
        lines += [f"  {line}" for line in failure.message.splitlines()]
        if failure.witness is not None:
            lines += [f"  other inputs show more, so the rest is of {_call(name, failure.witness)}"]
        lines += [f"  {failure.pattern}"] * bool(failure.pattern)
        lines += [f"  {line}" for line in suspect_lines(failure.suspects)]
    lines += [f"  to repeat it, run {failure.script}"] * (failure.script is not None)
    return "\n".join(lines).rstrip()


def text_of(outcome: Outcome) -> str:
    blocks = [*TextRenderer().findings(outcome.warnings)]
    blocks += [_failure_text(outcome.subject.name, each) for each in outcome.failures]
    findings = [*outcome.warnings, *(each for failure in outcome.failures for each in failure.findings)]
    blocks += filter(None, [terms_of(findings)])
    blocks += [str(outcome.unsupported)] * (outcome.unsupported is not None)
    count = len(outcome.failures)
    verdict = f"{count} failure{'s' * (count != 1)}" if count else "no failure" if outcome.cases else "no verdict"
    lines = [f"{outcome.subject.name}: {verdict} in {outcome.cases:,} cases, with the seed {outcome.seed}"]
    if outcome.refused:
        refusal = printable(outcome.refusal.splitlines()[0])
        lines += [f"  the operator refused {outcome.refused:,} more, as in: {refusal}"]
    if outcome.exception is not None:
        exception = printable(described(outcome.exception))
        lines += [f"  the reference raised for {outcome.skipped:,} more, as in: {exception}"]
    # After a failure the search ends early, so what it has not reached says little.
    if not count:
        lines += [f"  never reached: {_quoted(each)}" for each in outcome.unreached[:MOST_LISTED]]
        lines += [f"  and {len(outcome.unreached) - MOST_LISTED} more"] * (len(outcome.unreached) > MOST_LISTED)
        keys = [*map(str, outcome.unreached_keys)]
        keys[MOST_LISTED:] = ["..."] * (len(keys) > MOST_LISTED)
        lines += [f"  tiling keys never chosen: {', '.join(keys)}"] * bool(keys)
    if (failure := outcome.beyond_sizes) is not None:
        call, finding = _call(outcome.subject.name, failure.arguments), failure.findings[0]
        lines += [printable(f"  too large for it: {call}"), printable(f"    {finding.location}: {finding.message}")]
        lines += ["    that is a failure only if `sizes` names every axis, and takes in such lengths"]
    if any(high > MOST_ELEMENTS for _, high in outcome.subject.space.sizes.values()):
        huge = f", except {outcome.huge} of over 2^31 by their first and last block" * bool(outcome.huge)
        lines += [f"  not tried: arrays of more than {MOST_ELEMENTS:,} elements{huge}"]
    lines += [f"  not tried: {each}" for each in outcome.subject.untried]
    return "\n\n".join([*blocks, "\n".join(lines)])


def _array_json(value: Any) -> Any:
    if isinstance(value, list):
        return [*map(_array_json, value)]
    return None if value is None else {"shape": list(value.shape), "dtype": value.dtype.name}


def _failure_json(outcome: Outcome, failure: Failure) -> dict[str, Any]:
    return {
        "operator": outcome.subject.name,
        "chip": failure.case.chip,
        "inputs": {each.name: _array_json(failure.arguments[each.name]) for each in outcome.subject.space.inputs},
        "attributes": {name: np.asarray(failure.arguments[name]).tolist() for name in failure.case.settings},
        "message": failure.message,
        "findings": [each.to_json() for each in failure.findings],
        "script": failure.script,
        "suspects": [each.to_json() for each in failure.suspects],
    }


def json_of(outcomes: Sequence[Outcome]) -> dict[str, Any]:
    """It starts as any result does."""
    errors = [finding for each in outcomes for failure in each.failures for finding in failure.findings]
    return Result([*errors, *(finding for each in outcomes for finding in each.warnings)]).to_json() | {
        "status": status_of(outcomes),
        "unsupported": [
            lack.name for each in outcomes if each.unsupported for lack in each.unsupported.result.unsupported
        ],
        "seed": outcomes[0].seed,
        "cases": sum(each.cases for each in outcomes),
        "refused": sum(each.refused for each in outcomes),
        "skipped": sum(each.skipped for each in outcomes),
        "failures": [_failure_json(each, failure) for each in outcomes for failure in each.failures],
        "unreached": [place.to_json() for each in outcomes for place in each.unreached],
        "unreached_keys": {each.subject.name: each.unreached_keys for each in outcomes},
    }
