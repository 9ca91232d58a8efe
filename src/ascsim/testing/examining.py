"""Gives a failure with wrong elements its suspects."""

from collections.abc import Callable, Iterable
from typing import Any

import numpy as np

from ascsim.interop.why import diagnosed
from ascsim.testing.cases import FILLINGS, Case
from ascsim.testing.failures import Failure
from ascsim.testing.judging import Expectation

_FEW_WRONG, _ENOUGH_WRONG, _ENOUGH_ELEMENTS = 4, 16, 32


def how_telling(failure: Failure) -> tuple[int, ...]:
    """The smallest failure may have one element, or rows of one, which almost any change would make right."""
    if failure.mismatch is None:
        return ()
    case, wrong = failure.case, failure.mismatch.wrong
    single_axes = sum(length < 2 for lengths in case.sizes.values() for length in lengths)
    is_random = case.filling == FILLINGS[0]
    count = int(wrong.sum())
    # Right elements beside wrong ones show where their ways part.
    has_contrast = _FEW_WRONG <= count <= wrong.size * 3 // 4
    return is_random, -single_axes, min(wrong.size, _ENOUGH_ELEMENTS), has_contrast, min(count, _ENOUGH_WRONG)


def examine(
    failure: Failure, others: Iterable[Case], attempt: Callable[[Case], Failure | None], reference: Callable[..., Any]
) -> None:
    """`others` are cases that may fail likewise, the smallest first. `attempt` runs one."""
    if failure.mismatch is None:
        return
    best = failure
    for case in others:
        if how_telling(best) == (True, 0, _ENOUGH_ELEMENTS, True, _ENOUGH_WRONG):
            break
        if (other := attempt(case)) is not None and other.cause == failure.cause:
            best = max(best, other, key=how_telling)
    # Only the latest launches are kept.
    witness = attempt(best.case)
    if witness is None or (mismatch := witness.mismatch) is None:
        return
    values = (mismatch.actual, mismatch.expected, mismatch.allowed)
    of_output = Expectation(reference, witness.arguments).reference_of(witness.output)
    found = diagnosed(witness.output_name, mismatch.actual, values, np.asarray(mismatch.wrong), of_output)
    if found is not None:
        failure.suspects, failure.pattern = found.suspects or failure.suspects, found.pattern
        failure.witness = None if witness.case.sizes == failure.case.sizes else witness.arguments
