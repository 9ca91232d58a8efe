import ml_dtypes
import numpy as np
import pytest
from numpy.testing import assert_array_equal

M, N, K = 64, 96, 128


def factors(m=M, n=N, k=K):
    """Small integers, whose products and sums every type holds exactly."""
    random = np.random.default_rng(m + n + k)
    return random.integers(-3, 4, (m, k)).astype(np.float32), random.integers(-3, 4, (k, n)).astype(np.float32)


def scaled_product(m=M, n=N, k=K):
    """The factors, the bytes of each line's scales, and the result."""
    a, b = factors(m, n, k)
    exponents = np.random.default_rng(0).integers(-2, 3, (m + n, k // 32))
    scales = (2.0**exponents).repeat(32, 1).astype(np.float32)
    return a, b, (exponents + 127).astype(np.uint8), (a * scales[:m]) @ (b * scales[m:].T)


@pytest.mark.parametrize("dtype", [np.float16, np.float32, ml_dtypes.float8_e4m3fn])
def test_products(result_of, dtype):
    a, b = factors()
    assert_array_equal(result_of(np.dtype(dtype).name, [a.astype(dtype), b.astype(dtype)], a @ b), a @ b)


def test_hf32_keeps_ten_bits(result_of):
    a, b = (1 + np.random.default_rng(0).random((M, K))).astype(np.float32), np.eye(K, N, dtype=np.float32)
    expected = np.round(a[:, :N] * 1024) / 1024
    assert_array_equal(result_of("float32", [a, b], expected, [1]), expected)


def test_a_scaled_product(result_of):
    a, b, scales, expected = scaled_product()
    fractals = scales.reshape(-1, 16, K // 64, 2).transpose(0, 2, 1, 3)
    inputs = [a.astype(ml_dtypes.float8_e5m2), b.astype(ml_dtypes.float8_e5m2), fractals]
    assert_array_equal(result_of("scaled", inputs, expected), expected)


@pytest.mark.parametrize("shape", [(32, 32, 64), (50, 70, 192), (17, 64, 128)])
def test_a_scaled_product_by_matmul(result_of, shape):
    a, b, scales, expected = scaled_product(*shape)
    inputs = [a.astype(ml_dtypes.float8_e4m3fn), b.astype(ml_dtypes.float8_e5m2), scales]
    assert_array_equal(result_of("library", inputs, expected, shape), expected)


def test_matmul_takes_padded_rows_from_ub(result_of):
    a, b = factors(31, 31, 31)
    assert_array_equal(result_of("from_ub", [a.astype(np.float16), b.astype(np.float16)], a @ b), a @ b)


def test_windows_of_bytes_are_transposed_into_l0b(result_of):
    a, b = factors()
    expected = (a @ b).astype(np.int32)
    assert_array_equal(result_of("windows", [a.astype(np.int8), b.astype(np.int8)], expected), expected)


def test_a_result_leaves_column_by_column_and_scaled(result_of):
    a, b = factors()
    expected = (a @ b / 2).T.astype(np.float16)
    assert_array_equal(result_of("columns", [a.astype(np.float16), b.astype(np.float16)], expected), expected)


def test_cores_write_to_one_another(result_of):
    a, b = factors()
    expected = np.stack([a @ b] * 2)
    assert_array_equal(result_of("shared", [a.astype(np.float16), b.astype(np.float16)], expected), expected)


@pytest.mark.parametrize(
    ("numbers", "rule", "marker"), [([1, 0], "core-race", "unstaged"), ([0, 1], "core-race", "crowded")]
)
def test_a_missing_wait_between_them(probe, attempt, numbers, rule, marker):
    ran = attempt("shared", [each.astype(np.float16) for each in factors()], 8 * M * N, numbers)
    assert (ran.errors[0].rule, ran.errors[0].location.line) == (rule, probe.line_of(f"// <- {marker}"))
