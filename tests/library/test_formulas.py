"""Mathematics and activations against NumPy in float64."""

import math

import numpy as np
import pytest
from library.calls import FLOATS, TYPES, Calls, generator, out, pad, per_block, round_up, uniform, wide

lgamma = np.vectorize(math.lgamma)


def sigmoid(x):
    return 1 / (1 + np.exp(-x))


def gelu(x):
    return 0.5 * x * (1 + np.tanh(np.sqrt(2 / np.pi) * (x + 0.044715 * x**3)))


def polynomial_gelu(x):
    return x * (np.sign(x) * (0.5 - 0.1444 * (np.minimum(abs(0.7071 * x), 1.769) - 1.769) ** 2) + 0.5)


# The reference, the range of inputs, and whether there are forms with no count.
UNARY = {
    "Acos": (np.arccos, -1, 1, True),
    "Acosh": (np.arccosh, 1, 99, True),
    "Asin": (np.arcsin, -1, 1, True),
    "Asinh": (np.arcsinh, -99, 99, True),
    "Atan": (np.arctan, -99, 99, True),
    "Atanh": (np.arctanh, -0.99, 0.99, True),
    "Ceil": (np.ceil, -99, 99, False),
    "Cos": (np.cos, -6e4, 6e4, True),
    "Cosh": (np.cosh, -9, 9, True),
    "Digamma": (lambda x: (lgamma(x + 1e-7) - lgamma(x - 1e-7)) / 2e-7, 0.1, 20, False),
    "Erf": (np.vectorize(math.erf), -4, 4, True),
    "Erfc": (np.vectorize(math.erfc), -4, 4, True),
    "Floor": (np.floor, -99, 99, False),
    "Frac": (lambda x: np.modf(x)[0], -99, 99, True),
    "Lgamma": (lgamma, 0.1, 99, False),
    "Log2": (np.log2, 0.01, 999, True),
    "Round": (np.round, -999, 999, False),
    "Sigmoid": (sigmoid, -20, 20, True),
    "Sign": (np.sign, -1, 1, True),
    "Sin": (np.sin, -6e4, 6e4, True),
    "Sinh": (np.sinh, -9, 9, True),
    "Tan": (np.tan, -1.5, 1.5, True),
    "Tanh": (np.tanh, -9, 9, True),
    "Trunc": (np.trunc, -99, 99, True),
}
USUAL = "Get{}MaxMinTmpSize(SHAPE(p[0]), sizeof(T), false, RANGE)"
GELU = "GetGeluMaxMinTmpSize(SHAPE(p[0]), sizeof(T), RANGE)"
POWER = "GetPowerMaxMinTmpSize(SHAPE(p[0]), SHAPE(1), false, sizeof(T), false, RANGE)"
SWIGLU = "GetSwiGLUMaxMinTmpSize(SHAPE(p[0]), sizeof(T), RANGE, false)"
# The call, its host function, the reference of x, y and the scalar, and the range of x.
OTHERS = {
    "Log": ("Log(t(0), t(1), p[0])", USUAL.format("Log"), lambda x, y, c: np.log(x), 0.01),
    "Log10": ("Log10(t(0), t(1), p[0])", USUAL.format("Log10"), lambda x, y, c: np.log10(x), 0.01),
    "Exp": ("Exp<T, 12>(t(0), t(1), tmp, p[0])", USUAL.format("Exp"), lambda x, y, c: np.exp(x), -4),
    "Exp0": ("Exp<T, 0>(t(0), t(1), p[0])", "", lambda x, y, c: np.exp(x), -4),
    "Silu": ("Silu(t(0), t(1), p[0])", "", lambda x, y, c: x * sigmoid(x), -4),
    "Swish": ("Swish(t(0), t(1), p[0], T(f[0]))", "", lambda x, y, c: x * sigmoid(c * x), -4),
    "Gelu": ("Gelu(t(0), t(1), tmp, p[0])", GELU, lambda x, y, c: gelu(x), -4),
    "FasterGelu": ("FasterGelu<T, true>(t(0), t(1), p[0])", "", lambda x, y, c: x * sigmoid(1.702 * x), -4),
    "FasterGeluV2": ("FasterGeluV2(t(0), t(1), tmp, p[0])", GELU, lambda x, y, c: polynomial_gelu(x), -4),
    "ClampMax": ("ClampMax(t(0), t(1), tmp, T(f[0]), p[0])", USUAL.format("Clamp"), lambda x, y, c: x.clip(max=c), -4),
    "ClampMin": ("ClampMin(t(0), t(1), T(f[0]), p[0])", "", lambda x, y, c: x.clip(min=c), -4),
    "Fmod": ("Fmod(t(0), t(1), t(2), tmp, p[0])", USUAL.format("Fmod"), lambda x, y, c: np.fmod(x, y), -4),
    "Power": ("Power(t(0), t(1), t(2), tmp, p[0])", POWER, lambda x, y, c: x**y, 0.25),
    "PowerOf": ("Power(t(0), t(1), T(f[0]), p[0])", "", lambda x, y, c: x**c, 0.25),
    "PowerTo": ("Power(t(0), T(f[0]), t(1), tmp, p[0])", POWER, lambda x, y, c: c**x, -4),
    "GeGLU": ("GeGLU(t(0), t(1), t(2), tmp, p[0])", USUAL.format("GeGLU"), lambda x, y, c: x * gelu(y), -4),
    "ReGlu": ("ReGlu(t(0), t(1), t(2), tmp, p[0])", USUAL.format("ReGlu"), lambda x, y, c: x * y.clip(min=0), -4),
    "SwiGLU": ("SwiGLU(t(0), t(1), t(2), f[0], tmp, p[0])", SWIGLU, lambda x, y, c: x * y * sigmoid(c * y), -4),
}

CALLS = Calls()
for name, (_, _, _, whole) in UNARY.items():
    sizes = USUAL.format(name).replace("(SHAPE", "(PLATFORM, SHAPE" if name == "Round" else "(SHAPE")
    forms = [f"{name}(t({i}), t(0){rest})" for i, rest in enumerate([", tmp, p[0]", ", p[0]", ", tmp", ""], 1)]
    CALLS.add(name, "; ".join(forms if whole else forms[:2]), sizes)
for name, (kernel, host, _, _) in OTHERS.items():
    CALLS.add(name, kernel, host, [*FLOATS, *(["bfloat16_t"] if name == "ReGlu" else [])])
CALLS.add("Power", "Power(t(0), t(1), t(2), p[0])", types=["int32_t"])
CALLS.add("PreciseGelu", "Gelu<T, true>(t(0), t(1), p[0])", types=["half"])
CALLS.add("NarrowFasterGelu", "FasterGelu(t(0), t(1), p[0])", types=["half"])
CALLS.add("Xor", "Xor(t(0), t(1), t(2), tmp, p[0])", USUAL.format("Xor"), ["int16_t", "uint16_t"])
CALLS.add("Axpy", "Axpy(t(0), as(half, 1), half(f[0]), tmp, p[0])", USUAL.format("Axpy"))
CUMSUM = "GetCumSumMaxMinTmpSize(SHAPE(p[0], p[1]), sizeof(T), true, false, RANGE)"
CALLS.add("CumSum1", "CumSum(t(0), t(1), t(2), tmp, {p[0], p[1]})", CUMSUM)
CALLS.add(
    "CumSum0", "static constexpr CumSumConfig c{false, false, true}; CumSum<T, c>(t(0), t(1), t(2), {p[0], p[1]})"
)


@pytest.mark.parametrize("dtype", FLOATS)
@pytest.mark.parametrize("name", UNARY)
def test_each_form_with_one_source(probe, name, dtype):
    reference, low, high, whole = UNARY[name]
    rng = generator(name, dtype)
    count = int(rng.integers(1, 1500))
    x = uniform(rng, dtype, round_up(count, per_block(dtype)), low, high)
    if name == "Atanh":
        x[abs(x) < 0.0011] = 0  # Its documented range leaves out the smallest values.
    y = reference(wide(x))
    probe.check(name, dtype, [x, *[out(y[:count], dtype)] * 2, *[out(y, dtype)] * (2 * whole)], [count])


@pytest.mark.parametrize(
    ("name", "dtype"), [key for key in CALLS.statements if key[0] in OTHERS and "32" not in key[1]]
)
def test_other_formulas(probe, name, dtype):
    _, _, reference, low = OTHERS[name]
    rng = generator(name, dtype)
    count = int(rng.integers(1, 1500))
    x, y = uniform(rng, dtype, count, low), uniform(rng, dtype, count)
    probe.check(name, dtype, [out(reference(wide(x), wide(y), 1.5), dtype), x, y], [count], [1.5])


def exp_of_half(x):
    return np.exp(x.astype(np.float32)).astype(np.float16)


# The reference's formulas, in the arithmetic of half.
STEPS = {
    "Silu": lambda x: x / (1 + exp_of_half(-x)),
    "Swish": lambda x: x / (1 + exp_of_half(-1.5 * x)),
    "Gelu": lambda x: x / (1 + exp_of_half(-1.595769122 * (x + 0.044715 * (x * x * x)))),
    "NarrowFasterGelu": lambda x: x / (1 + exp_of_half(-1.702 * x)),
    "FasterGeluV2": polynomial_gelu,
}


@pytest.mark.parametrize("name", STEPS)
def test_activations_of_half_round_each_step(probe, name):
    x = uniform(generator("steps", name), "half", 512)
    expected = STEPS[name](x)
    assert expected.dtype == np.float16
    probe.check(name, "half", [out(expected, "half"), x], [512], [1.5], tolerance=0)


def test_high_precision_rounds_once(probe):
    x = np.arange(-16, 16, dtype=np.float16) / 8
    probe.check("PreciseGelu", "half", [out(gelu(wide(x)), "half"), x], [32], tolerance=0)


def test_tanh_loses_digits_near_zero_and_is_one_far_from_it(probe):
    x = np.array([1e-5, -1e-5, 3e-6, 1e-8, 0, 50, -50, np.inf], np.float32)
    power = np.exp(2 * wide(x[:5])).astype(np.float32)
    expected = out([*((power - 1) / (power + 1)), 1, -1, 1], "float")
    assert abs(expected.expected[0] / 1e-5 - 1) > 1e-3
    probe.check("Tanh", "float", [x, *[expected] * 4], [8], tolerance=0)


def test_digamma_reflects_negative_numbers(probe):
    x = np.array([-0.5, -1.25, -7.75, -20.1, 1, 0.5, 2, 1e4], np.float32)
    expected = out(UNARY["Digamma"][0](wide(x)), "float")
    probe.check("Digamma", "float", [x, expected, expected], [8], tolerance=1e-4)


def test_integers(probe):
    rng = generator("integers")
    x, y = rng.integers(-9, 9, 77, np.int32), rng.integers(0, 20, 77, np.int32)
    probe.check("Power", "int32_t", [out(x**y, "int32_t"), x, y], [77])
    for dtype in ("int16_t", "uint16_t"):
        x, y = rng.integers(0, 1 << 16, (2, 301)).astype(TYPES[dtype])
        probe.check("Xor", dtype, [out(x ^ y, dtype), x, y], [301])


@pytest.mark.parametrize("dtype", FLOATS)
def test_axpy(probe, dtype):
    rng = generator("axpy", dtype)
    x, y = uniform(rng, "half", 333), uniform(rng, dtype, 333)
    probe.check("Axpy", dtype, [out(wide(x) * 2.5 + y, dtype, y), x], [333], [2.5])


@pytest.mark.parametrize("dtype", FLOATS)
@pytest.mark.parametrize("axis", [0, 1])
def test_cumulative_sums_are_not_tainted_by_padding(probe, axis, dtype):
    x = uniform(generator("cumsum", axis, dtype), dtype, (13, 37), 0, 1)
    sums = pad(wide(x).cumsum(axis), 48)
    probe.check(f"CumSum{axis}", dtype, [out(sums, dtype), out(sums[-1], dtype), pad(x, 48)], [13, 48])
