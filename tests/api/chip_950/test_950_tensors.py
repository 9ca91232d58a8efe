import ml_dtypes
import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

ROWS = np.random.default_rng(0).normal(0, 3, (3, 96)).astype(np.float32)
A, B, C = ROWS


def test_formulas(result_of):
    rows = [2 - A, A / B[0], -A, np.clip(A, -1, B), A.astype(float) * B + C, np.rint(A), np.sin(A), np.cos(A)]
    expected = np.stack([*rows, np.hypot(A, B), 3 * A]).astype(np.float32)
    assert_allclose(result_of("formulas", [ROWS], expected), expected, rtol=1e-6)


def test_a_corrected_variance(result_of):
    assert_allclose(result_of("variance", [ROWS], A[:16])[::8], [A.mean(), A.var(ddof=1)], rtol=1e-5)


def test_casts_through_small_reals(result_of):
    rounded = A.astype(ml_dtypes.float8_e4m3fn), A.astype(ml_dtypes.bfloat16).astype(ml_dtypes.float4_e2m1fn)
    expected = np.stack([each.astype(np.float32) for each in rounded])
    assert_array_equal(result_of("small", [ROWS], expected), expected)


def test_complex_arithmetic(result_of):
    a, b = A.view(np.complex64), B.view(np.complex64)
    assert_allclose(result_of("complex", [ROWS], a), a * b - a, rtol=1e-5)


def test_truths(result_of):
    a, b, c = np.where(A > 1, np.float32("nan"), A), np.rint(B / 4), np.rint(C / 4)
    expected = np.stack([np.where(np.isnan(a), 5, b), np.where(np.logical_and(b, c), b, -7)])
    assert_array_equal(result_of("truths", [a, b, c], expected), expected)


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("shuffles", np.concatenate([ROWS[:2].T.ravel(), ROWS[:2].reshape(-1, 2).T.ravel()])),
        ("spread", np.broadcast_to(A[:10].reshape(2, 1, 5, 1), (2, 3, 5, 4))),
        ("quantised", np.rint(ROWS[:2] * C[:2, None]).astype(np.int8)),
        ("sorted", np.stack([np.sort(A).view(np.int32), A.argsort().astype(np.int32)])),
        ("chosen", np.where(A.view(np.int8) > 9, np.int8(-1), A.view(np.int8))[:352]),
        ("padded", np.pad(ROWS[:, :5].T, ((0, 1), (2, 3)), constant_values=-1)),
        ("looped", ROWS[:, :32].reshape(3, 2, 16)[..., :8]),
        # The answer that its authors publish for a key and a counter of 0.
        ("random", np.array([0x6627E8D5, 0xE169C58D, 0xBC57AC4C, 0x9B00DBD8], np.uint32)),
        ("count", np.array([sum(range(8))], np.int32)),
    ],
)
def test_exact_results(result_of, name, expected):
    assert_array_equal(result_of(name, [ROWS], expected), expected)


def test_a_pipe_that_skips_the_mutex_races(probe, attempt):
    found = attempt("formulas", [ROWS], 3840, [1]).errors[0]
    assert (found.rule, found.location.line) == ("pipe-race", probe.line_of("// <- unlocked"))


def test_a_mutex_that_another_pipe_unlocks_is_a_warning(probe, attempt):
    found = [each for each in attempt("formulas", [ROWS], 3840, [2]).findings if each.rule == "flag-misuse"]
    assert [(each.severity, each.location.line) for each in found] == [("warning", probe.line_of("// <- another"))]
