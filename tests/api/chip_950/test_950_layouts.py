import ml_dtypes
import numpy as np
import pytest
from numpy.testing import assert_array_equal


@pytest.mark.parametrize("dtype", [ml_dtypes.float8_e4m3fn, np.float16, np.float32])
@pytest.mark.parametrize("layouts", ["rows_nz", "rows_zn", "columns_nz", "columns_zn"])
@pytest.mark.parametrize("seed", range(3))
def test_products_in_each_layout(result_of, dtype, layouts, seed):
    random = np.random.default_rng(seed)
    m, n, k = *random.integers(2, 100, 2), 4 * random.integers(1, 30)
    a, b, bias = (random.integers(-3, 4, shape).astype(np.float32) for shape in [(m, k), (k, n), n])
    stored = np.transpose if layouts.startswith("columns") else np.asarray
    inputs, expected = [stored(a).astype(dtype), stored(b).astype(dtype), bias], stored(a @ b + bias)
    assert_array_equal(result_of(layouts, inputs, expected, [m, n, k, 0, np.dtype(dtype).itemsize]), expected)


def test_a_slice_passes_through_ub(result_of):
    x = np.arange(600, dtype=np.float32).reshape(20, 30)
    assert_array_equal(result_of("block", [x], x[3:10, 5:16]), x[3:10, 5:16])


def test_a_finding_is_at_the_users_copy(probe, attempt):
    first = attempt("rows_nz", numbers=[16, 16, 16, 1, 2]).errors[0]
    assert (first.rule, first.location.line) == ("pipe-race", probe.line_of("// <- early"))
