"""What counts as a wrong result, and what its elements' places say."""

import numpy as np
import pytest
from ml_dtypes import bfloat16

from ascsim.debug.patterns import pattern_of
from ascsim.testing.judging import Expectation


def wrong(reference, actual, tolerance=None, **arguments):
    mismatch = Expectation(reference, arguments).mismatch(0, np.asarray(actual), tolerance)
    return [] if mismatch is None else np.flatnonzero(mismatch.wrong).tolist()


@pytest.mark.parametrize("dtype", [np.float16, bfloat16, np.float32])
def test_rounding_is_allowed_and_a_lost_term_is_not(dtype):
    x = np.random.default_rng(0).uniform(1, 4, (3, 8)).astype(dtype)
    sums = x.astype(np.float32).sum(axis=1)
    assert wrong(lambda x: x.sum(axis=1), sums.astype(dtype), x=x) == []
    sums[1] -= x[1].max().astype(np.float32)
    assert wrong(lambda x: x.sum(axis=1), sums.astype(dtype), x=x) == [1]


def test_a_long_sum_that_cancels_has_the_room_of_its_terms():
    half = np.random.default_rng(0).uniform(0, 4, 4096).astype(np.float32)
    x = np.concatenate([half, -half])
    assert wrong(lambda x: x.sum(), np.float32(3e-5), x=x) == []
    assert wrong(lambda x: x.sum(), np.float32(3e-5), (1e-4, 1e-5), x=x) == [0]
    assert wrong(lambda x: x.sum(), np.float32(0.1), x=x) == [0]


def test_a_result_beyond_the_type_is_not_judged_and_a_nan_is():
    x = np.array([300, 2, 2], np.float16)
    assert wrong(lambda x: x * x, np.array([65504, 4, np.nan], np.float16), x=x) == [2]


def test_a_special_input_must_come_through():
    x = np.array([np.inf, np.nan, 1], np.float32)
    assert wrong(lambda x: x + 1, x + 1, x=x) == []
    assert wrong(lambda x: x + 1, np.array([0, 0, 2], np.float32), x=x) == [0, 1]


def test_integers_are_exact():
    x = np.array([1 << 60, 5], np.int64)
    assert wrong(lambda x: x + 1, np.add(x, [0, 1]), x=x) == [0]


@pytest.mark.parametrize(("count", "is_excused"), [(2, True), (3, False)])
def test_a_contest_excuses_a_thousandth_of_the_halves(count, is_excused):
    x = np.ones(2000, np.float16)
    assert (wrong(lambda x: x, x + (np.arange(2000) < count), "contest", x=x) == []) == is_excused


@pytest.mark.parametrize(
    ("shape", "places", "words"),
    [
        ((20,), np.s_[16:], "Only the tail"),
        ((3, 20), np.s_[:, 16:], "each row's tail"),
        ((3, 16), np.s_[:, -1], "last element of a row"),
        ((8, 16), np.s_[2:], "before row 2"),
        ((512,), np.s_[256:], "first 256 elements are right"),
        ((512,), np.s_[128:192], "elements 128 to 191"),
    ],
)
def test_a_pattern_is_named(shape, places, words):
    marks = np.zeros(shape, bool)
    marks[places] = True
    assert words in pattern_of(marks, 4)


@pytest.mark.parametrize("right", [[], [7], np.s_[::2]])
def test_nearly_all_or_scattered_elements_make_no_pattern(right):
    marks = np.ones(66, bool)
    marks[right] = False
    assert pattern_of(marks, 2) == ""


def test_an_array_within_32_bytes_has_no_tail():
    assert pattern_of(np.arange(5) == 3, 2) == ""
