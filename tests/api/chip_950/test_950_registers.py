import ml_dtypes
import numpy as np
import pytest
from numpy.testing import assert_array_equal

NARROW = [np.float16, ml_dtypes.bfloat16, ml_dtypes.float8_e4m3fn, ml_dtypes.float8_e5m2]


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("dtype", [np.float32, np.float16, ml_dtypes.bfloat16, np.int16, np.uint32, np.int64])
def test_arithmetic_under_a_mask(result_of, dtype, seed):
    random = np.random.default_rng(seed)
    a, b = (np.abs(random.normal(0, 40, (2, 256))) * (1 if dtype is np.uint32 else [[1], [-1]]) + 20).astype(dtype)
    count = random.integers(1, 257)
    expected = np.stack([a + b, a - b, a * b, np.maximum(a, b), np.where(a < b, a, b)])
    expected[:, count:] = 0
    assert_array_equal(result_of(np.dtype(dtype).name, [a, b], expected, [count]), expected)


@pytest.mark.parametrize("dtype", NARROW)
def test_floats_round_to_the_nearest_narrow_real(result_of, dtype):
    random = np.random.default_rng(1)
    values = (random.uniform(-1, 1, 1000) * 2.0 ** random.integers(-20, 9, 1000)).astype(np.float32)
    expected = values.astype(dtype)
    assert result_of(f"narrow_{np.dtype(dtype).name}", [values], expected, [1000]).tobytes() == expected.tobytes()


@pytest.mark.parametrize("dtype", NARROW)
def test_finite_narrow_reals_widen_exactly(result_of, dtype):
    width = np.dtype(dtype).itemsize
    values = np.arange(0, 256**width, 37 if width == 2 else 1).astype(f"u{width}").view(dtype)
    with np.errstate(invalid="ignore"):
        values = values[np.isfinite(values.astype(np.float32))]
    expected = values.astype(np.float32)
    assert_array_equal(result_of(f"widen_{np.dtype(dtype).name}", [values], expected, [len(values)]), expected)


def test_distributions(result_of):
    x = np.random.default_rng(2).integers(0, 65536, 256).astype(np.uint16)
    parts = [np.full(128, x[3]), x[:64].repeat(2), x[::2], np.tile(x[:16], 8), x[:8].repeat(16)]
    expected = np.concatenate([*parts, x.reshape(-1, 2)[:, ::-1].ravel()])
    assert_array_equal(result_of("distributions", [x], expected), expected)


@pytest.mark.parametrize("count", [1, 29, 64])
def test_reductions(result_of, count):
    x = np.random.default_rng(count).integers(-9, 9, 64).astype(np.int32)
    expected = np.zeros((3, 64), np.int32)
    expected[0, 0] = x[:count].sum()
    expected[1, :2] = x[:count].max(), x[:count].argmax()
    expected[2, :8] = np.where(np.arange(64) < count, x, 0).reshape(8, 8).sum(1)
    assert_array_equal(result_of("reductions", [x], expected, [count]), expected)


def test_gather_scatter_and_squeeze(result_of):
    random = np.random.default_rng(3)
    x, order = random.integers(-99, 99, 64).astype(np.int32), random.permutation(64).astype(np.int32)
    expected = np.stack([x[order], x[order.argsort()], np.pad(x[x > 0], (0, (x <= 0).sum()))])
    assert_array_equal(result_of("indexed", [x, order], expected), expected)


def test_reading_the_count_of_a_squeeze_waits_for_its_function(result_of):
    x = np.random.default_rng(0).integers(-99, 99, 64).astype(np.int32)
    assert_array_equal(result_of("last_positive", [x], x[:1]), x[x > 0][-1:])


@pytest.mark.parametrize("shift", [0, 1, 7, 13])
def test_unaligned_moves(result_of, shift):
    x = np.arange(1, 257, dtype=np.float32)
    expected = np.pad(x[shift : shift + 150], (3, 7))
    assert_array_equal(result_of("unaligned", [x], expected, [shift]), expected)


def test_a_tail_that_reads_past_its_data_is_silent(result_of):
    x = np.arange(72, dtype=np.float32)
    assert_array_equal(result_of("masked_tail", [x], x, [70])[:70], x[:70] + 1)


def test_a_barrier_orders_a_reload(result_of):
    x = np.arange(64, dtype=np.float32)
    assert_array_equal(result_of("ordered_reload", [x], np.tile(x, 2)), np.tile(x, 2))


@pytest.mark.parametrize(
    ("name", "rule", "number"),
    [
        ("unprimed", "register-misuse", 1),
        ("unfinished", "register-misuse", 1),
        ("reload", "pipe-race", 0),
        ("misaligned", "misaligned", 0),
    ],
)
def test_faults(probe, attempt, name, rule, number):
    found = attempt(name, numbers=[number]).errors[0]
    assert (found.rule, found.location.line) == (rule, probe.line_of(f"// <- {name}"))


def test_a_tail_whose_spare_lanes_are_stored_is_reported(probe, attempt):
    ran = attempt("tail", [np.arange(72, dtype=np.float32)], 512, [70])
    assert [each.location.line for each in ran.errors] == [probe.line_of("// <- tail")]


@pytest.mark.parametrize("gathers", [0, 1])
def test_a_store_comes_after_what_its_loads_come_after(result_of, gathers):
    x = np.arange(64, dtype=np.float32)
    assert result_of("rewritten", [x], x, [gathers]).tolist() == (2 * x).tolist()


@pytest.mark.parametrize(("stores_first", "severity"), [(0, "error"), (1, "warning")])
def test_overwriting_what_was_loaded_only_warns_once_the_load_has_been_stored(probe, attempt, stores_first, severity):
    (found,) = (each for each in attempt("overwritten", numbers=[stores_first]).findings if each.rule == "pipe-race")
    assert (found.severity, found.location.line) == (severity, probe.line_of("// <- overwritten"))
