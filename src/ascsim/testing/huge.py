"""Cases with just over 2^31 and 2^32 elements, where 32-bit lengths and offsets wrap. No array of them is ever made."""

import math
from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import Any

import numpy as np

from ascsim.interop.memory import Array
from ascsim.testing.cases import Case, stand_in
from ascsim.testing.judging import Expectation
from ascsim.testing.space import ANY_AXES, MOST_ELEMENTS, ReferenceFailedError, Space

COUNTS = (1 << 31, 1 << 32)
# The data is all zeros, and most blocks are left out, so only findings about sizes and addresses count.
RULES = ("integer-wrap", "out-of-bounds", "out-of-memory", "invalid-argument", "misaligned")
_USUAL_LENGTH = 1024
_STEP = 64  # A reference may well insist on a multiple of something.


def _largest(case: Case, space: Space) -> int:
    return max(math.prod(case.shape_of(each)) for each in space.inputs)


def huge_cases(usual: Case, space: Space) -> Iterator[tuple[Case, str]]:
    """Each with the name that has been made long. `usual` is a case that has passed."""
    narrowest = min(range(space.combinations), key=lambda at: sum(each.dtypes[at].itemsize for each in space.inputs))
    for count in COUNTS:
        for name in space.names():
            for others in (_USUAL_LENGTH, MOST_ELEMENTS):
                sizes = {
                    each: (max(space.bounds_of(each)[0], min(others, space.bounds_of(each)[1])),)
                    for each in space.names()
                }
                one, two = (_largest(replace(usual, sizes=sizes | {name: (length,)}), space) for length in (1, 2))
                length = (count // max(one, 1) // _STEP + 1) * _STEP
                # In a square, or beside a larger input, the name does not set the size.
                if two == 2 * one > 0 and length <= space.sizes.get(name, (0, length))[1]:
                    yield replace(usual, combination=narrowest, sizes=sizes | {name: (length,)}), name
                    break


def is_asked_for(case: Case, space: Space) -> bool:
    """Whether the user's `sizes` take in all of its axes. Without them, few kernels are meant for so much."""
    return ANY_AXES not in case.sizes and all(name in space.sizes for name in case.sizes)


def outputs_of(case: Case, name: str, space: Space, reference: Callable[..., Any]) -> list[Array | None] | None:
    """Stand-ins, if the reference's shapes grow evenly over three short lengths."""
    first = -(-max(space.bounds_of(name)[0], 1) // _STEP) * _STEP
    short = [replace(case, sizes={**case.sizes, name: (first + at * _STEP,)}) for at in range(3)]
    if short[-1].elements(space) > 4 * MOST_ELEMENTS:
        return None
    try:
        runs = [Expectation(reference, each.arguments(space)).outputs for each in short]
    except ReferenceFailedError:
        return None
    outputs: list[Array | None] = []
    for own in zip(*runs, strict=True):
        shapes = [np.array(each.shape, np.int64) for each in own if each is not None]
        if shapes and (
            len({each.size for each in shapes}) > 1 or (shapes[2] - shapes[1] != shapes[1] - shapes[0]).any()
        ):
            return None
        steps = (case.sizes[name][0] - first) // _STEP
        outputs.append(stand_in((shapes[0] + (shapes[1] - shapes[0]) * steps).tolist(), np.uint8) if shapes else None)
    return outputs
