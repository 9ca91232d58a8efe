"""The scalar unit's bit counts, conversions and divisions, against Python and NumPy."""

from pathlib import Path

import ml_dtypes
import numpy as np
import pytest

NAMES = [
    *("zeros", "ones", "first zero", "first one", "leading zeros", "sign bits", "cleared", "set"),
    *("rint", "round", "floor", "ceil", "odd half", "bfloat16", "widened"),
    *("CeilDivision", "DivCeil", "AlignUp", "min", "max"),
    *("built-in min", "built-in max", "abs", "sqrt"),
]


@pytest.fixture(scope="module")
def words():
    rng = np.random.default_rng(7)
    wide = rng.integers(0, 2**64, 600, np.uint64)
    shifts = rng.integers(0, 64, 600, np.uint64)
    special = [0.0, -0.0, np.inf, -np.inf, np.nan, 2**31, -(2**31), 65504, 65520, 1e-8, 257, 259, 3.4e38]
    reals = np.array(
        [*special, *np.arange(-8, 8, 0.5), *rng.normal(0, 1, 600) * 2.0 ** rng.integers(-26, 34, 600)], "f4"
    )
    edges = np.array([0, 1, 2**63, 2**64 - 1], np.uint64)
    return np.concatenate(
        [edges, wide >> shifts, wide << shifts, ~(wide >> shifts), ~(wide << shifts), reals.view("u4")]
    )


@pytest.fixture(scope="module")
def results(build, compiler, words):
    ran = build(Path(__file__).with_name("scalars.asc"), compiler=compiler).run(stdin=words.tobytes())
    assert (ran.status, ran.findings) == ("ok", []), ran
    return dict(zip(NAMES, np.frombuffer(ran.output, np.int64).reshape(len(words), -1).T, strict=True))


@pytest.fixture(scope="module")
def reals(words):
    return words.astype(np.uint32).view(np.float32)


def test_bit_counts(words, results):
    rules = {
        "zeros": lambda bits: bits.count("0"),
        "ones": lambda bits: bits.count("1"),
        "first zero": lambda bits: bits[::-1].find("0"),
        "first one": lambda bits: bits[::-1].find("1"),
        "leading zeros": lambda bits: 64 - len(bits.lstrip("0")),
        "sign bits": lambda bits: 63 - len(rest) if (rest := bits.lstrip(bits[0])) else -1,
    }
    for name, rule in rules.items():
        assert results[name].tolist() == [rule(f"{word:064b}") for word in words.tolist()], name
    bit = np.uint64(1) << np.arange(len(words), dtype=np.uint64) % np.uint64(64)
    assert np.array_equal(results["cleared"].astype(np.uint64), words & ~bit)
    assert np.array_equal(results["set"].astype(np.uint64), words | bit)


def test_float_to_integer_saturates(reals, results):
    rules = {"rint": np.rint, "round": lambda x: np.trunc(x + np.copysign(0.5, x)), "floor": np.floor, "ceil": np.ceil}
    exact = np.where(np.isnan(reals), 0, reals).astype(np.float64)
    for name, rule in rules.items():
        assert np.array_equal(results[name], np.clip(rule(exact), -(2**31), 2**31 - 1)), name


def test_float_to_half_rounds_to_odd(reals, results):
    ladder = np.arange(0x7C01, dtype=np.uint16).view(np.float16).astype(np.float32)
    is_number = ~np.isnan(reals)
    size = np.abs(reals[is_number])
    below = np.searchsorted(ladder, size, "right") - 1
    expected = below | (ladder[below] != size) | np.signbit(reals[is_number]).astype(int) << 15
    assert np.array_equal(results["odd half"][is_number], expected)
    assert np.isnan(results["odd half"][~is_number].astype(np.uint16).view(np.float16)).all()


def test_bfloat16_rounds_to_even(reals, results):
    with np.errstate(invalid="ignore"):
        expected = reals.astype(ml_dtypes.bfloat16).astype(np.float32)
    np.testing.assert_array_equal((results["bfloat16"] << 16).astype(np.uint32).view(np.float32), expected)
    np.testing.assert_array_equal(results["widened"].astype(np.uint32).view(np.float32), expected)


def test_divisions_round_up(words, results):
    dividend, divisor = words.astype(np.int64) & 0xFFFFFF, (words >> np.uint64(56)).astype(np.int64) + 1
    quotient = -(-dividend // divisor)
    assert np.array_equal(results["CeilDivision"], quotient)
    assert np.array_equal(results["DivCeil"], quotient)
    assert np.array_equal(results["AlignUp"], quotient * divisor)
    assert np.array_equal(results["min"], np.minimum(dividend, divisor))
    assert np.array_equal(results["max"], np.maximum(dividend, divisor))
    assert np.array_equal(results["built-in min"], results["min"])
    assert np.array_equal(results["built-in max"], results["max"])


def test_abs_and_sqrt_stay_in_float(reals, results):
    with np.errstate(invalid="ignore"):
        for name, expected in {"abs": np.abs(reals), "sqrt": np.sqrt(reals)}.items():
            np.testing.assert_array_equal(results[name].astype(np.uint32).view(np.float32), expected)


def test_built_in_functions_give_way_to_any_other(build, compiler):
    source = """
    #include "kernel_operator.h"
    __aicore__ void Bare() { static_assert(min(3, 4u) == 3 && max(3.5f, 1.0f) == 3.5f && abs(int64_t{-2}) == 2); }
    #include <algorithm>
    __aicore__ void Standard() {
        using namespace std;
        static_assert(is_reference_v<decltype(min(1, 2))>);
    }
    __aicore__ void Library() {
        using namespace AscendC::Std;
        static_assert(max(1, 2) == 2 && min(1, 2L) == 1);
    }
    template <typename T, typename U> constexpr T min(const T&, const U&) { return 7; }
    __aicore__ void Own() { static_assert(min(1, 2) == 7); }
    int max = 0;
    int Host() { return max; }
    int main() {}
    """
    assert build(source, compiler=compiler).run().status == "ok"
