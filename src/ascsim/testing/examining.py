"""Gives a failure with wrong elements its suspects."""

from collections.abc import Callable, Iterable
from dataclasses import replace
from typing import Any

import numpy as np

from ascsim.interop.why import diagnosed
from ascsim.testing.cases import FILLINGS, Case
from ascsim.testing.failures import Failure
from ascsim.testing.judging import Expectation

# The smallest failure may be one element, which almost any change to the kernel would make right.
ENOUGH_WRONG = 16


def is_telling(failure: Failure) -> bool:
    mismatch = failure.mismatch
    return mismatch is not None and int(mismatch.wrong.sum()) >= ENOUGH_WRONG and failure.case.filling == FILLINGS[0]


def examine(
    failure: Failure, others: Iterable[Case], attempt: Callable[[Case], Failure | None], reference: Callable[..., Any]
) -> None:
    """`others` are cases that may fail likewise, the smallest first. `attempt` runs one, since only the latest launches
    can be run again."""
    if failure.mismatch is None:
        return
    tried = (attempt(case) for case in (failure.case, replace(failure.case, filling=FILLINGS[0]), *others))
    alike = (each for each in tried if each is not None and each.cause == failure.cause)
    witness = next(filter(is_telling, alike), None) or attempt(failure.case)
    if witness is None or (mismatch := witness.mismatch) is None:
        return
    values = (mismatch.actual, mismatch.expected, mismatch.allowed)
    of_output = Expectation(reference, witness.arguments).reference_of(witness.output)
    found = diagnosed(witness.output_name, mismatch.actual, values, np.asarray(mismatch.wrong), of_output)
    if found is not None:
        failure.suspects, failure.pattern = found.suspects or failure.suspects, found.pattern
        failure.witness = None if witness.case == failure.case else witness.arguments
