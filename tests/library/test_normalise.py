"""The normalisations and quantisation against NumPy, with padding that is never written unless a call needs zeros."""

import numpy as np
import pytest
from library.calls import FLOATS, TYPES, Calls, generator, out, pad, per_block, round_up, uniform, wide

EPSILON = 2**-10
LAYER, STORED, ORIGINAL = "SHAPE(1, p[0], p[1], p[2])", "SHAPE(1, p[0], p[1])", "SHAPE(1, p[0], p[2])"
SIX = "t(0), t(1), t(2), t(3), t(4), t(5)"
PARA = "{p[0], p[2], p[1]}"


def layer(name):
    sizes = f"Get{name}MaxMinTmpSize({LAYER}, sizeof(T), false, RANGE)"
    return f"{sizes}; Get{name}NDTilingInfo({LAYER}, a.least, sizeof(T), false, TILING({name}Tiling))"


CALLS = Calls()
CALLS.add("LayerNorm", f"LayerNorm({SIX}, tmp, T(f[0]), TILING(LayerNormTiling))", layer("LayerNorm"))
CALLS.add(
    "Rstd",
    f"LayerNorm(t(0), as(float, 1), as(float, 2), t(3), as(float, 4), as(float, 5), f[0], tmp, {PARA}, {{}})",
    "GetLayerNormMaxMinTmpSize(SHAPE(p[0], p[2]), sizeof(T), false, true, false, RANGE)",
)
CALLS.add(
    "Normalize",
    "Normalize<T, T, false, NLCFG_NOBETA>(t(0), as(float, 1), as(float, 2), as(float, 5), t(3), t(4), {}, "
    f"tmp, f[0], {PARA})",
    "GetNormalizeMaxMinTmpSize(SHAPE(p[0], p[2]), sizeof(T), sizeof(T), false, true, false, RANGE)",
)
CALLS.add(
    "RmsNorm",
    "RmsNorm(t(0), t(1), t(2), tmp, T(f[0]), TILING(RmsNormTiling))",
    f"GetRmsNormMaxMinTmpSize({STORED}, sizeof(T), RANGE); "
    f"GetRmsNormTilingInfo({STORED}, {ORIGINAL}, a.least, sizeof(T), TILING(RmsNormTiling))",
)
CALLS.add(
    "DeepNorm",
    "DeepNorm(t(0), t(1), t(2), t(3), t(6), t(5), t(4), tmp, T(1.5), T(f[0]), TILING(DeepNormTiling))",
    f"GetDeepNormMaxMinTmpSize({STORED}, sizeof(T), false, false, RANGE); "
    f"GetDeepNormTilingInfo({STORED}, {ORIGINAL}, a.least, sizeof(T), false, false, TILING(DeepNormTiling))",
)
CALLS.add(
    "BatchNorm",
    f"BatchNorm({SIX}, tmp, T(f[0]), TILING(BatchNormTiling))",
    "const auto s = SHAPE(p[0], 2, p[1] / 2); GetBatchNormMaxMinTmpSize(s, s, sizeof(T), false, RANGE); "
    "GetBatchNormNDTilingInfo(s, s, a.least, sizeof(T), false, TILING(BatchNormTiling))",
)
CALLS.add(
    "GroupNorm",
    f"GroupNorm({SIX}, tmp, T(f[0]), TILING(GroupNormTiling))",
    "const auto s = SHAPE(2, 6, 3, 7); GetGroupNormMaxMinTmpSize(s, sizeof(T), false, 3, RANGE); "
    "GetGroupNormNDTilingInfo(s, a.least, sizeof(T), false, 3, TILING(GroupNormTiling))",
)
CALLS.add("Grad", f"LayerNormGrad({SIX}, t(6), tmp, T(f[0]), TILING(LayerNormGradTiling))", layer("LayerNormGrad"))
CALLS.add(
    "GradBeta",
    "LayerNormGradBeta(t(0), t(1), t(2), t(3), tmp, TILING(LayerNormGradBetaTiling))",
    layer("LayerNormGradBeta"),
)
for form, counts in {"Welford": "", "WelfordCounts": "as(int32_t, 5), "}.items():
    CALLS.add(
        form,
        "static constexpr WelfordUpdateConfig c{true}; const uint32_t n = p[0], steps = (n + 63) / 64, rest = n % 64; "
        "for (uint32_t i = 0; i < steps; ++i) WelfordUpdate<T, float, false, c>(as(float, 2), as(float, 3), "
        "as(float, 2), as(float, 3), t(4)[i * 64], tmp, {1, 64, min(64u, n - i * 64), 1.0f / (i + 1)}); "
        "WelfordFinalizePara para{steps, 64, steps, rest ? rest : 64, rest ? steps - 1 : 0, rest ? 64 - rest : 0, "
        f"1.0f / 64, 1.0f / n}}; WelfordFinalize(as(float, 0), as(float, 1), as(float, 2), as(float, 3), {counts}para)",
        "GetWelfordUpdateMaxMinTmpSize(SHAPE(1, 64), sizeof(T), 4, false, true, RANGE)",
    )

QUANT = "GetAscendQuantMaxMinTmpSize(SHAPE(p[0]), sizeof(T), RANGE)"
CALLS.add("Quant", "AscendQuant(as(int8_t, 0), t(1), tmp, f[0], f[1], p[0])", QUANT)
CALLS.add("QuantChannels", "AscendQuant(as(int8_t, 0), t(1), t(2), t(3))")
CALLS.add("QuantScales", "AscendQuant(as(int8_t, 0), t(1), tmp, t(2), T(f[1]), p[1], p[0])", QUANT)
DEQUANT = "GetAscendDequantMaxMinTmpSize(SHAPE(p[0], p[1]), 4, RANGE)"
WIDE = ["float", "bfloat16_t"]
CALLS.add("Dequant", "AscendDequant(t(0), as(int32_t, 1), as(float, 2), tmp, {p[0], p[1], p[2]})", DEQUANT, WIDE)
CALLS.add("Dequant", "AscendDequant(t(0), as(int32_t, 1), as(uint64_t, 2), tmp, {p[0], p[1], p[2]})", DEQUANT, ["half"])
CALLS.add("DequantOne", "AscendDequant(t(0), as(int32_t, 1), f[0], {p[0], p[1], p[2]})", types=WIDE)
CALLS.add("DequantFolded", "AscendDequant(t(0), as(int32_t, 1), as(float, 2))", types=WIDE)
NARROW = ["half", "bfloat16_t"]
for transposed in ("false", "true"):
    for source in ("int8_t", "int4b_t"):
        CALLS.add(
            f"Anti {transposed} {source}",
            f"AscendAntiQuant<{source}, T, {transposed}>(t(0), as({source}, 1), t(2), t(3), tmp, p[0], "
            "{p[1], p[2], p[1], p[2]})",
            "GetAscendAntiQuantMaxMinTmpSize(SHAPE(4096), SHAPE(64), false, ge::DT_INT8, ge::DT_BF16, RANGE)",
            NARROW,
        )
CALLS.add("AntiOne", "AscendAntiQuant<int8_t, T, false>(t(0), as(int8_t, 1), T(f[0]), T(f[1]), 4)", types=NARROW)

cases = pytest.mark.parametrize(("dtype", "seed"), [(dtype, seed) for dtype in FLOATS for seed in range(2)])


def rows_of(name, dtype, seed):
    rng = generator(name, dtype, seed)
    rows, columns = int(rng.integers(2, 20)), int(rng.integers(17, 200))
    pitch = round_up(columns, per_block(dtype))
    gamma, beta = uniform(rng, dtype, (2, columns))
    return rng, uniform(rng, dtype, (rows, columns)), gamma, beta, pitch, [rows, pitch, columns]


def pad_with_zeros(values, pitch):
    return pad(values, pitch).filled(0)


def standardise(x, axis=-1):
    mean, variance = x.mean(axis, keepdims=True), x.var(axis, keepdims=True)
    return (x - mean) / np.sqrt(variance + EPSILON), mean, variance


@cases
@pytest.mark.parametrize("name", ["LayerNorm", "Rstd", "DeepNorm"])
def test_layers(probe, name, dtype, seed):
    rng, x, gamma, beta, pitch, p = rows_of(name, dtype, seed)
    residual = uniform(rng, dtype, x.shape)
    unit, mean, variance = standardise(1.5 * wide(x) + residual if name == "DeepNorm" else wide(x))
    kind, spread = ("float", (variance + EPSILON) ** -0.5) if name == "Rstd" else (dtype, variance)
    tensors = [out(pad(unit * gamma + beta, pitch), dtype), out(mean, kind), out(spread, kind)]
    padded = pad if name == "Rstd" else pad_with_zeros
    tensors += [padded(x, pitch), gamma.astype(TYPES[kind]), beta.astype(TYPES[kind]), padded(residual, pitch)]
    probe.check(name, dtype, tensors, p, [EPSILON])
    probe.check_rows_stay_apart(name, dtype, tensors, 3, p=p, f=[EPSILON])


@cases
def test_given_moments_and_root_mean_square(probe, dtype, seed):
    _, x, gamma, _, pitch, p = rows_of("normalize", dtype, seed)
    unit, mean, variance = standardise(wide(x))
    tensors = [out(pad(unit * gamma, pitch), dtype), out((variance + EPSILON) ** -0.5, "float"), np.float32(mean)]
    probe.check("Normalize", dtype, [*tensors, pad(x, pitch), gamma, np.float32(variance)], p, [EPSILON])
    y = wide(x) / np.sqrt((wide(x) ** 2).mean(1, keepdims=True) + EPSILON) * gamma
    probe.check("RmsNorm", dtype, [out(pad(y, pitch), dtype), pad(x, pitch), gamma], p, [EPSILON])


@cases
def test_batches_and_groups(probe, dtype, seed):
    rng, x, _, _, pitch, p = rows_of("batch", dtype, seed)
    gamma, beta = uniform(rng, dtype, (2, len(x), 1))
    unit, mean, variance = standardise(wide(x), 0)
    results = [out(pad(each, pitch), dtype) for each in (unit * gamma + beta, mean, variance)]
    probe.check("BatchNorm", dtype, [*results, pad(x, pitch), gamma, beta], p, [EPSILON])

    x, (gamma, beta), pitch = (
        uniform(rng, dtype, (2, 6, 21)),
        uniform(rng, dtype, (2, 6, 1)),
        round_up(21, per_block(dtype)),
    )
    unit, mean, variance = standardise(wide(x).reshape(6, -1))
    results = [out(pad(unit.reshape(x.shape) * gamma + beta, pitch), dtype), out(mean, dtype), out(variance, dtype)]
    probe.check("GroupNorm", dtype, [*results, pad(x, pitch), gamma, beta], f=[EPSILON])


@cases
def test_layer_gradients(probe, dtype, seed):
    rng, x, gamma, _, pitch, p = rows_of("gradient", dtype, seed)
    dy = uniform(rng, dtype, x.shape, -1, 1)
    unit, mean, variance = standardise(wide(x))
    g = wide(dy) * gamma
    dx = (g - g.mean(1, keepdims=True) - unit * (g * unit).mean(1, keepdims=True)) / np.sqrt(variance + EPSILON)
    padded_dy, padded_x = pad_with_zeros(dy, pitch), pad_with_zeros(x, pitch)
    tensors = [out(pad(dx, pitch), dtype), out(pad(unit, pitch), dtype), padded_dy, padded_x]
    # The reference does not round the moments to half.
    tolerance = 2e-3 if dtype == "half" else None
    probe.check(
        "Grad", dtype, [*tensors, variance.astype(x.dtype), mean.astype(x.dtype), gamma], p, [EPSILON], tolerance
    )
    sums = [out(pad(each.sum(0), pitch), dtype) for each in (wide(dy) * x, wide(dy))]
    probe.check("GradBeta", dtype, [*sums, padded_x, padded_dy], p)


@pytest.mark.parametrize("dtype", FLOATS)
@pytest.mark.parametrize(("name", "count"), [("Welford", 256), ("Welford", 301), ("WelfordCounts", 301)])
def test_welford_gives_the_moments_of_a_long_row(probe, name, count, dtype):
    x, zeros = uniform(generator(name, count), dtype, count, 0, 9), np.zeros(64, np.float32)
    counts = np.bincount(np.arange(count) % 64).astype(np.int32)
    moments = [out([wide(x).mean()], "float"), out([wide(x).var()], "float")]
    probe.check(name, dtype, [*moments, zeros, zeros, x, counts], [count])


@pytest.mark.parametrize("dtype", FLOATS)
def test_quantising_rounds_each_step_to_half(probe, dtype):
    rng = generator("quantise", dtype)
    x, (scales, offsets) = uniform(rng, dtype, (5, 96), -60, 60), uniform(rng, dtype, (2, 96))

    def quantised(scale, offset):
        return out(np.rint(np.float16(x) * np.float16(scale) + np.float16(offset)).clip(-128, 127), "int8_t")

    probe.check("Quant", dtype, [quantised(2.3, 0.9), x], [x.size], [2.3, 0.9])
    probe.check("QuantChannels", dtype, [quantised(scales, offsets), x, scales, offsets])
    probe.check("QuantScales", dtype, [quantised(scales, 0.9), x, scales], [x.size, 96], [0, 0.9])


@pytest.mark.parametrize("dtype", ["half", *WIDE])
def test_dequantising(probe, dtype):
    rng = generator("dequantise", dtype)
    x, scales = rng.integers(-999, 999, (7, 19), np.int32), uniform(rng, "float", 19)
    pitch, p = round_up(24, per_block(dtype)), [7, 24, 19]
    stored = scales.view(np.uint32) + np.uint64(5 << 40) if dtype == "half" else scales
    probe.check("Dequant", dtype, [out(pad(x * scales, pitch), dtype), pad(x, 24), stored], p)
    if dtype != "half":
        probe.check("DequantOne", dtype, [out(pad(x * 0.25, pitch), dtype), pad(x, 24)], p, [0.25])
        probe.check("DequantFolded", dtype, [out(x[:, :16] * scales[:16], dtype), x[:, :16], scales[:16]])


@pytest.mark.parametrize("dtype", NARROW)
@pytest.mark.parametrize("source", ["int8_t", "int4b_t"])
@pytest.mark.parametrize("transposed", [False, True])
def test_antiquantising_by_groups(probe, transposed, source, dtype):
    rng = generator("anti", transposed, source, dtype)
    x = rng.integers(-8, 8, (64, 128), np.int8)
    shape = (64, 2) if transposed else (4, 128)
    offsets, scales = uniform(rng, dtype, (2, *shape))
    spread = np.ones((64 // shape[0], 128 // shape[1]))
    y = (x + np.kron(wide(offsets), spread)) * np.kron(wide(scales), spread)
    stored = x if source == "int8_t" else (x[:, ::2] & 15) | (x[:, 1::2] << 4)
    name, k = f"Anti {str(transposed).lower()} {source}", x.shape[transposed]
    probe.check(name, dtype, [out(y, dtype), stored, offsets, scales], [k, *shape])
    if source == "int8_t" and transposed:
        probe.check("AntiOne", dtype, [out((x + 3) * 0.5, dtype), x], f=[3, 0.5])
