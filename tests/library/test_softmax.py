"""Softmax and its other forms against NumPy in float64, with padding that is never written."""

import numpy as np
import pytest
from library.calls import FLOATS, Calls, Out, generator, out, pad, per_block, round_up, to_nz, uniform, wide

SHAPE = "{p[0], p[1], p[0], p[2]}"
TAIL = f"tmp, TILING(SoftMaxTiling), {SHAPE}"
PLAIN = "a.least = GetSoftMaxMinTmpSize(SHAPE(p[0], p[1]), sizeof(T), false); "
PLAIN += "a.most = GetSoftMaxMaxTmpSize(SHAPE(p[0], p[1]), sizeof(T), false); "
PLAIN += "optiling::SoftMaxTiling made; SoftMaxTilingFunc(SHAPE(p[0], p[1]), sizeof(T), a.least, made);"
PLAIN += "made.SaveToBuffer(a.tiling, sizeof a.tiling)"
FLASH = "a.most = a.least = GetSoftMaxFlashV2MinTmpSize(SHAPE(p[0], p[1]), sizeof(T), 4, true); "
FLASH += "SoftMaxFlashV2TilingFunc(SHAPE(p[0], p[1]), sizeof(T), 4, a.least, TILING(SoftMaxTiling), true)"
STATE = "t(0), as(float, 1), as(float, 2), t(3), t(4), as(float, 1), as(float, 2)"
PACKED = "static constexpr SoftmaxConfig c{false, 0, 0, SoftmaxMode::SOFTMAX_OUTPUT_WITHOUT_BRC}; "

CALLS = Calls()
CALLS.add("SoftMax", f"SoftMax(t(0), t(1), t(2), t(3), {TAIL})", PLAIN)
CALLS.add("Mixed", f"SoftMax<T>(t(0), as(float, 1), as(float, 2), t(3), {TAIL})", PLAIN)
CALLS.add("Nz", f"SoftMax<T, false, false, true>(t(0), t(1), t(2), t(3), {TAIL})", PLAIN)
CALLS.add("InPlace", f"SoftMax(t(0), t(0), TILING(SoftMaxTiling), {SHAPE})", PLAIN)
CALLS.add(
    "TensorShape",
    "auto x = t(0); uint32_t s[] = {p[0], p[1]}, o[] = {p[0], p[2]}; x.SetShapeInfo({2, s, 2, o, DataFormat::ND}); "
    "SoftMax(x, x, tmp, TILING(SoftMaxTiling))",
    PLAIN,
)
CALLS.add("Log", f"LogSoftMax(t(0), t(1), t(2), t(3), tmp, LogSoftMaxTiling{{}}, {SHAPE})", PLAIN)
CALLS.add("Simple", f"SimpleSoftMax(t(0), t(1), t(2), t(3), {TAIL})", PLAIN)
CALLS.add("First", f"SoftmaxFlashV2<T>({STATE}, {TAIL})", FLASH)
CALLS.add("Next", f"SoftmaxFlashV2<T, true>({STATE}, {TAIL})", FLASH)
CALLS.add("Older", f"SoftmaxFlash<T>({STATE}, tmp, TILING(SoftMaxTiling), true, {SHAPE})", FLASH)
CALLS.add(
    "Packed",
    PACKED + f"SoftmaxFlashV2<T, true, false, false, false, c>(t(0), t(5), t(1), t(2), t(3), t(4), t(1), t(2), {TAIL})",
    FLASH,
)
for update in ("false", "true"):
    CALLS.add(
        f"V3{update}",
        f"SoftmaxFlashV3<T, float, {update}>(t(0), as(float, 5), as(float, 1), as(float, 2), t(3), t(4), as(float, 5), "
        "as(float, 1), as(float, 2), tmp, TILING(SoftMaxTiling), {p[0], p[1], p[0], p[1], 3})",
        "GetSoftMaxFlashV3MaxMinTmpSize(SHAPE(p[0], p[1]), 2, 4, RANGE, true)",
        ["half"],
    )
CALLS.add("Grad", f"SoftmaxGrad(t(0), t(1), t(2), tmp, TILING(SoftMaxTiling), false, {SHAPE})", PLAIN)
CALLS.add("Front", f"SoftmaxGradFront(t(0), t(1), t(2), {TAIL})", PLAIN)
CALLS.add("Adjust", f"Duplicate(t(2), T(AdjustSoftMaxRes(t(0), as(float, 1), p[3], T(7), {SHAPE}) ? 1 : 0), 1)")

cases = pytest.mark.parametrize(("dtype", "seed"), [(dtype, seed) for dtype in FLOATS for seed in range(2)])


def rows_of(name, dtype, seed, unit=None):
    rng = generator(name, dtype, seed)
    rows, columns = int(rng.integers(2, 20)), int(rng.integers(17, 300))
    pitch = round_up(columns, unit or per_block(dtype))
    return rng, uniform(rng, dtype, (rows, columns)), pitch, [rows, pitch, columns]


def blocks(values, dtype):
    return np.repeat(values, per_block(dtype), axis=1)


def softmax(x):
    largest = x.max(1, keepdims=True)
    total = np.exp(x - largest).sum(1, keepdims=True)
    return np.exp(x - largest) / total, total, largest


@cases
@pytest.mark.parametrize("name", ["SoftMax", "Mixed", "Nz", "Log"])
def test_with_sums_and_maxima(probe, name, dtype, seed):
    _, x, pitch, p = rows_of(name, dtype, seed, 16)
    y, total, largest = softmax(wide(x))
    kind, layout = "float" if name == "Mixed" else dtype, to_nz if name == "Nz" else lambda matrix: matrix
    tensors = [out(layout(pad(np.log10(y) if name == "Log" else y, pitch)), dtype)]
    tensors += [out(blocks(total, kind), kind), out(blocks(largest, kind), kind), layout(pad(x, pitch))]
    probe.check(name, dtype, tensors, p)
    if name == "SoftMax":
        probe.check_rows_stay_apart(name, dtype, tensors, 3, p=p)


@cases
@pytest.mark.parametrize("name", ["InPlace", "TensorShape"])
def test_in_place(probe, name, dtype, seed):
    _, x, pitch, p = rows_of(name, dtype, seed)
    probe.check(name, dtype, [out(pad(softmax(wide(x))[0], pitch), dtype, pad(x, pitch))], p)


@cases
def test_with_given_sums(probe, dtype, seed):
    rng, x, pitch, p = rows_of("simple", dtype, seed)
    total, largest = uniform(rng, dtype, (2, len(x), 1), 3, 9)
    y = np.exp(wide(x) - largest) / total
    probe.check(
        "Simple", dtype, [out(pad(y, pitch), dtype), blocks(total, dtype), blocks(largest, dtype), pad(x, pitch)], p
    )


@cases
@pytest.mark.parametrize("name", ["First", "Next", "Older", "Packed"])
def test_flash(probe, name, dtype, seed):
    rng, x, pitch, p = rows_of(name, dtype, seed)
    kind = dtype if name == "Packed" else "float"
    spread = (lambda values, _: values) if name == "Packed" else blocks
    old_total, old_largest = uniform(rng, kind, (2, len(x), 1), 2, 6)
    own = wide(x).max(1, keepdims=True)
    largest = own if name == "First" else np.maximum(own, old_largest)
    y, factor = np.exp(x - largest), np.exp(old_largest - largest) * (name != "First")
    total = y.sum(1, keepdims=True) + factor * old_total
    if name == "Older":
        y, factor = y / total, factor * old_total / total
    tensors = [
        out(pad(y, pitch), dtype),
        out(spread(total, kind), kind, None if name == "First" else spread(old_total, kind)),
        out(spread(largest, kind), kind, None if name == "First" else spread(old_largest, kind)),
        pad(x, pitch),
        out(np.ma.array(spread(factor, dtype), mask=name == "First"), dtype),
        *([out(own, dtype)] if name == "Packed" else []),
    ]
    probe.check(name, dtype, tensors, p)


@pytest.mark.parametrize("update", [False, True])
@pytest.mark.parametrize("columns", [512, 832])
def test_flash_with_shifted_means(probe, update, columns):
    rng = generator("v3", update, columns)
    source = uniform(rng, "half", (8, columns), 0, 4)
    old_total, old_largest, old_mean = uniform(rng, "float", (3, 8, 1), 1.9, 2.1)
    x, gain = wide(source), 15
    lanes = x[:, :512].reshape(8, 64, 8).sum(2) + x[:, 512:].reshape(8, -1, 64).sum(1)
    local, own = lanes.reshape(8, 8, 8).sum(2) / (columns / 8), x.mean(1, keepdims=True)
    x = x - np.repeat((own - local) * gain, columns // 8, axis=1)
    mean = (own + 2 * old_mean) / 3 if update else own
    x, before = x + (own - mean) * gain, old_largest + (old_mean - mean) * gain if update else np.full((8, 1), -np.inf)
    largest = np.maximum(x.max(1, keepdims=True), before)
    y, factor = np.exp(x - largest), np.exp(before - largest)
    tensors = [
        out(y, "half"),
        out(blocks(y.sum(1, keepdims=True) + factor * old_total, "float"), "float", blocks(old_total, "float")),
        out(blocks(largest, "float"), "float", blocks(old_largest, "float")),
        source,
        out(np.ma.array(blocks(factor, "half"), mask=not update), "half"),
        out(blocks(mean, "float"), "float", blocks(old_mean, "float")),
    ]
    probe.check(f"V3{str(update).lower()}", "half", tensors, [8, columns])


@cases
def test_gradients(probe, dtype, seed):
    rng, grad, pitch, p = rows_of("gradient", dtype, seed)
    y = uniform(rng, dtype, grad.shape, 0, 0.1)
    sums = (wide(grad) * y).sum(1, keepdims=True)
    sources = [pad(grad, pitch), pad(y, pitch)]
    probe.check("Grad", dtype, [out(pad((grad - sums) * y, pitch), dtype), *sources], p)
    probe.check("Front", dtype, [out(blocks(sums, dtype), dtype), *sources], p)


@pytest.mark.parametrize("dtype", FLOATS)
@pytest.mark.parametrize("wanted", [2.0, 99.0])
def test_adjusting_rows(probe, dtype, wanted):
    _, x, pitch, p = rows_of("adjust", dtype, 0)
    largest = (np.arange(len(x)) % 3 + 1).astype(np.float32)[:, None]
    adjusted = out(pad(np.where(largest == wanted, 7, x), pitch), dtype, pad(x, pitch))
    found = Out(np.array([wanted == 2], x.dtype))
    probe.check("Adjust", dtype, [adjusted, blocks(largest, "float"), found], [*p, np.float32(wanted).view(np.uint32)])
