"""Gives a failure with wrong elements its suspects."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from typing import Any, TypeGuard

import numpy as np

from ascsim.debug.suspects import Diagnosis
from ascsim.interop.why import diagnosed
from ascsim.testing.cases import FILLINGS, Case
from ascsim.testing.failures import Failure
from ascsim.testing.judging import Expectation

_FEW_WRONG, _ENOUGH_WRONG, _ENOUGH_ELEMENTS = 4, 16, 32
_LONG_AXIS = 17  # More than a block of any type but bytes.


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
    failure: Failure, others: Sequence[Case], attempt: Callable[[Case], Failure | None], reference: Callable[..., Any]
) -> None:
    """`others` are cases that may fail likewise, the smallest first. `attempt` runs one."""
    if failure.mismatch is None:
        return
    found: Diagnosis | None = None
    for case in _witnesses(failure, others, attempt):
        # Only the latest launches are kept.
        witness = attempt(case)
        if not _is_alike(witness, failure) or (mismatch := witness.mismatch) is None:
            continue
        values = (mismatch.actual, mismatch.expected, mismatch.allowed)
        of_output = Expectation(reference, witness.arguments).reference_of(witness.output)
        other = diagnosed(witness.output_name, mismatch.actual, values, np.asarray(mismatch.wrong), of_output)
        if other is not None and (other.suspects or other.pattern) and (found is None or other.doubt < found.doubt):
            found = other
            failure.suspects, failure.pattern = found.suspects or failure.suspects, found.pattern
            failure.witness = (
                None if (case.sizes, case.filling) == (failure.case.sizes, failure.case.filling) else witness.arguments
            )
        if found is not None and found.is_conclusive:
            return


def _is_alike(other: Failure | None, failure: Failure) -> TypeGuard[Failure]:
    """An output that nothing stores has no line, until a larger case stores a part of it."""
    is_unplaced = (
        failure.cause == ("wrong", failure.output_name, False)
        and other is not None
        and other.output_name == failure.output_name
    )
    return other is not None and (other.cause == failure.cause or is_unplaced)


def _witnesses(failure: Failure, others: Sequence[Case], attempt: Callable[[Case], Failure | None]) -> Iterator[Case]:
    """The most telling, and then ones with longer axes and with smaller values, where fewer changes fit by chance."""
    best = failure
    for case in others:
        if how_telling(best) == (True, 0, _ENOUGH_ELEMENTS, True, _ENOUGH_WRONG):
            break
        if _is_alike(other := attempt(case), failure):
            best = max(best, other, key=how_telling)
    yield best.case
    is_longer = (each for each in others if min((own[-1] for own in each.sizes.values()), default=0) >= _LONG_AXIS)
    longer = next((each for each in is_longer if each != best.case and _is_alike(attempt(each), failure)), None)
    yield from filter(None, [longer])
    yield replace(longer or best.case, filling="tiny")
