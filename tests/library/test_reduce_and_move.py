"""Reductions, sorting, masks and rearrangements against NumPy, with padding that is never written."""

import numpy as np
import pytest
from library.calls import FLOATS, TYPES, Calls, generator, out, pad, per_block, round_up, to_nz, uniform, wide

REDUCTIONS = {
    "Sum": (np.sum, ["float"]),
    "Mean": (np.mean, ["float"]),
    "Prod": (np.prod, ["float"]),
    "Max": (np.max, FLOATS),
    "Min": (np.min, FLOATS),
    "Any": (np.any, ["uint8_t", "float"]),
    "All": (np.all, ["uint8_t", "float"]),
}
ROWS = "{p[0], p[1], p[2]}"
MATRIX = "SHAPE(p[0], p[1])"
MOVED = ["half", "int32_t"]

CALLS = Calls()
for name, (_, types) in REDUCTIONS.items():
    for pattern in ("AR", "RA"):
        CALLS.add(
            name + pattern,
            f"Reduce{name}<T, Pattern::Reduce::{pattern}>(t(0), t(1), tmp, p, true)",
            f"GetReduce{name}MaxMinTmpSize({MATRIX}, ge::DT_FLOAT, ReducePattern::{pattern}, true, false, RANGE)",
            types,
        )
CALLS.add("Sum", f"Sum(t(0), t(1), tmp, {ROWS})", "GetSumMaxMinTmpSize(p[2], sizeof(T), false, RANGE)")
CALLS.add("Mean", f"Mean<T, float>(t(0), t(1), tmp, {ROWS})", "GetMeanMaxMinTmpSize(p[2], sizeof(T), 4, false, RANGE)")
CALLS.add("XorSum", "ReduceXorSum(t(0), t(1), t(2), p[0])", types=["int16_t"])
for full in ("false", "true"):
    CALLS.add(
        f"Sort {full}",
        f"LocalTensor<T> c; Concat(c, t(2), t(4), p[0] / 16); Sort<T, {full}>(t(4), c, as(uint32_t, 3), "
        "tmp.ReinterpretCast<T>(), p[0] / 32); PipeBarrier<PIPE_V>(); Extract(t(0), as(uint32_t, 1), t(4), p[0] / 32)",
        "a.most = a.least = GetSortTmpSize(PLATFORM, p[0], sizeof(T))",
    )
for mode, options in {"NORMAL": "true, true", "NSMALL": "false, false"}.items():
    CALLS.add(
        mode,
        f"TopK<T, {options}, false, TopKMode::TOPK_{mode}>(t(0), as(int32_t, 1), t(2), as(int32_t, 3), "
        "as(bool, 4), tmp, p[3], TILING(TopkTiling), {int(p[0]), int(p[1]), int(p[2])}, p[4])",
        f"GetTopKMaxMinTmpSize(PLATFORM, p[1], p[0], false, true, TopKMode::TOPK_{mode}, true, sizeof(T), RANGE); "
        f"TopKTilingFunc(PLATFORM, p[1], p[0], p[3], sizeof(T), true, TopKMode::TOPK_{mode}, true, TILING(TopkTiling))",
    )
CALLS.add("Arange", "Arange<T>(t(0), T(f[0]), T(f[1]), p[0])", types=[*FLOATS, "int16_t", "int32_t"])
for mode in range(5):
    CALLS.add(
        f"DropOut{mode}",
        f"DropOut<T, false, {mode}>(t(0), t(1), as(uint8_t, 2), tmp, f[0], {ROWS})",
        f"GetDropOutMaxMinTmpSize({MATRIX}, sizeof(T), false, RANGE)",
    )
SELECT = f"GetSelectMaxMinTmpSize({MATRIX}, SHAPE(1), sizeof(T), SHAPE(p[0], p[2]), 1, true, RANGE)"
CALLS.add("SelectTensor", f"Select(t(0), t(1), T(f[0]), as(bool, 2), tmp, {ROWS})", SELECT)
CALLS.add("SelectScalar", f"SelectWithBytesMask(t(0), T(f[0]), t(1), as(int32_t, 2), tmp, {ROWS})", SELECT)
BROADCAST = f"GetBroadCastMaxMinTmpSize(PLATFORM, SHAPE(p[2], p[3]), {MATRIX}, sizeof(T), false, RANGE)"
for axis in range(2):
    CALLS.add(f"Broadcast{axis}", f"Broadcast<T, 2, {axis}>(t(0), t(1), p, p + 2, tmp)", BROADCAST, ["int8_t", *FLOATS])
CALLS.add("BroadcastOne", "BroadCast<T, 1, 0>(t(0), t(1), p, p + 1)", types=["int8_t", *FLOATS])
CALLS.add(
    "Pad",
    "Pad(t(0), t(1), PadParams(p[3], p[4], -7), tmp, TILING(PadTiling))",
    f"GetPadMaxMinTmpSize({MATRIX}, sizeof(T), RANGE); "
    f"PadTilingFunc({MATRIX}, SHAPE(p[0], p[2]), a.least, sizeof(T), TILING(PadTiling))",
    MOVED,
)
CALLS.add(
    "UnPad",
    "UnPad(t(0), t(1), UnPadParams(0, p[2]), TILING(UnPadTiling))",
    f"UnPadTilingFunc({MATRIX}, 0, sizeof(T), TILING(UnPadTiling))",
    MOVED,
)
CALLS.add(
    "Transpose",
    "Transpose(t(0), t(1), tmp, TransposeType(p[4]), TILING(ConfusionTransposeTiling))",
    f"const auto s = p[4] == 7 ? {MATRIX} : SHAPE(p[0], p[1], p[2], p[3]); "
    "GetTransposeMaxMinTmpSize(s, sizeof(T), p[4], RANGE); "
    "GetTransposeTilingInfo(s, a.least, sizeof(T), p[4], TILING(ConfusionTransposeTiling))",
    MOVED,
)
for other in ("NDC1HWC0", "FRACTAL_Z_3D"):
    CALLS.add(
        other,
        f"static constexpr TransDataConfig there{{DataFormat::NCDHW, DataFormat::{other}}}, "
        f"back{{DataFormat::{other}, DataFormat::NCDHW}}; "
        "auto plain = MakeLayout(MakeShape(p[0], p[1], p[2], p[3], p[4]), MakeStride()); "
        "auto packed = MakeLayout(MakeShape(1), MakeStride()); using A = decltype(plain); using B = decltype(packed); "
        "TransData<there>(t(0), t(1), TransDataParams<A, B>{plain, packed}); "
        "TransData<back>(t(2), t(0), TransDataParams<B, A>{packed, plain})",
        types=["half"],
    )


@pytest.mark.parametrize(("name", "dtype"), [(name, dtype) for name in REDUCTIONS for dtype in REDUCTIONS[name][1]])
@pytest.mark.parametrize("pattern", ["AR", "RA"])
def test_reductions_along_either_axis(probe, name, dtype, pattern):
    rng = generator(name, dtype, pattern)
    shape = (int(rng.integers(20, 40)), int(rng.integers(65, 99)))
    x = uniform(rng, dtype, shape, 0.8, 1.2)
    if name in ("Any", "All"):
        x = ((rng.random(shape) < 0.02) == (name == "Any")).astype(TYPES[dtype])
    expected = REDUCTIONS[name][0](wide(x), axis=int(pattern == "AR"))
    probe.check(name + pattern, dtype, [out(expected, dtype), pad(x, round_up(shape[1], per_block(dtype)))], shape)


@pytest.mark.parametrize("dtype", FLOATS)
@pytest.mark.parametrize("n", [1, 77, 1001])
def test_sums_and_means_of_rows(probe, dtype, n):
    x, pitch = uniform(generator("sum", dtype, n), dtype, (5, n), 0, 2), round_up(n, per_block(dtype))
    tensors, p = [out(wide(x).sum(1), dtype), pad(x, pitch)], [5, pitch, n]
    tolerance = 3e-3 if dtype == "half" else None
    probe.check("Sum", dtype, tensors, p, tolerance=tolerance)
    probe.check_rows_stay_apart("Sum", dtype, tensors, 1, p=p, tolerance=tolerance)
    probe.check("Mean", dtype, [out(wide(x).mean(1), dtype), pad(x, pitch)], p)


@pytest.mark.parametrize("largest", [50, 30000])
def test_sum_of_xor_saturates(probe, largest):
    x, y = generator("xor", largest).integers(0, largest, (2, 333), np.int16)
    probe.check("XorSum", "int16_t", [out([min(int((x ^ y).sum()), 32767)], "int16_t"), x, y], [333])


@pytest.mark.parametrize("dtype", FLOATS)
@pytest.mark.parametrize(("full", "count"), [(True, 32), (True, 1184), (False, 160)])
def test_sorting_is_stable_and_descending(probe, dtype, full, count):
    rng = generator("sort", dtype, count)
    x, labels = rng.integers(-99, 99, count).astype(TYPES[dtype]), rng.integers(0, 1 << 31, count, np.int32)
    run = count if full else 32
    order = np.argsort(-x.reshape(-1, run), kind="stable") + np.arange(0, count, run)[:, None]
    tensors = [out(x[order], dtype), out(labels[order], "int32_t"), x, labels, np.ma.masked_all(count, np.int64)]
    probe.check(f"Sort {str(full).lower()}", dtype, tensors, [count])


@pytest.mark.parametrize("dtype", FLOATS)
def test_a_sort_puts_nan_beyond_the_infinity_of_its_sign(probe, dtype):
    ranked = np.array([np.nan, np.inf, *range(27, -1, -1), -np.inf, -np.nan], TYPES[dtype])
    order = generator("nan", dtype).permutation(32).astype(np.int32)
    tensors = [out(ranked, dtype), out(np.arange(32), "int32_t"), ranked[order], order, np.ma.masked_all(32, np.int64)]
    probe.check("Sort true", dtype, tensors, [32])


@pytest.mark.parametrize("dtype", FLOATS)
@pytest.mark.parametrize("largest", [False, True])
@pytest.mark.parametrize(("mode", "n", "k"), [("NORMAL", 301, 21), ("NSMALL", 27, 5)])
def test_top_k(probe, dtype, largest, mode, n, k):
    rng = generator("top", dtype, largest, mode)
    x, inner = rng.integers(-50, 50, (6, n)).astype(TYPES[dtype]), round_up(n, 32)
    labels, finished = rng.integers(0, 1 << 31, n, np.int32), np.arange(6) % 3 == 1
    order = np.argsort(-x if largest else x, kind="stable")[:, :k]
    values, indices = np.take_along_axis(x, order, 1), order
    if mode == "NORMAL":
        values = pad(values, round_up(k, per_block(dtype)))
        indices = pad(np.where(finished[:, None], n, labels[order]), round_up(k, 8))
    tensors, p = (
        [out(values, dtype), out(indices, "int32_t"), pad(x, inner), labels, finished],
        [6, inner, n, k, largest],
    )
    probe.check(mode, dtype, tensors, p)
    probe.check_rows_stay_apart(mode, dtype, tensors, 2, p=p)


@pytest.mark.parametrize("dtype", [*FLOATS, "int16_t", "int32_t"])
def test_progressions(probe, dtype):
    probe.check("Arange", dtype, [out(np.arange(333) * 3 - 40, dtype)], [333], [-40, 3])


@pytest.mark.parametrize("dtype", FLOATS)
@pytest.mark.parametrize(
    ("mode", "bits", "pitch"), [(0, 0, 64), (0, 1, 32), (1, 0, 64), (2, 0, 48), (3, 1, 6), (4, 1, 32)]
)
def test_dropped_elements_need_no_value(probe, dtype, mode, bits, pitch):
    rng = generator("drop", dtype, mode, bits)
    x, keep = uniform(rng, dtype, (5, 48)), rng.random((5, 48)) < 0.8
    mask = pad(np.packbits(keep, 1, bitorder="little") if bits else np.uint8(keep), pitch)
    tensors = [out(wide(x) * keep / 0.8, dtype), np.ma.array(x, mask=~keep), mask]
    probe.check(f"DropOut{mode}", dtype, tensors, [5, 48, pitch], [0.8])


@pytest.mark.parametrize("dtype", FLOATS)
def test_selecting_by_bytes(probe, dtype):
    rng = generator("select", dtype)
    x, mask = uniform(rng, dtype, (5, 48)), rng.random((5, 48)) < 0.5
    tensors = [out(np.where(mask, 9, x), dtype), np.ma.array(x, mask=mask), pad(mask, 64)]
    probe.check("SelectTensor", dtype, tensors, [5, 48, 64], [9])
    probe.check("SelectScalar", dtype, [out(np.where(mask, x, 9), dtype), x, np.int32(mask) << 20], [5, 48, 48], [9])


@pytest.mark.parametrize("dtype", ["int8_t", *FLOATS])
def test_broadcasts(probe, dtype):
    x = uniform(generator("broadcast", dtype), dtype, 64, -99, 99)
    probe.check("Broadcast0", dtype, [out(np.tile(x, (7, 1)), dtype), x], [7, 64, 1, 64])
    tensors = [out(np.tile(x[:13, None], 37), dtype), x[:13, None]]
    probe.check("Broadcast1", dtype, tensors, [13, 37, 13, 1])
    probe.check("BroadcastOne", dtype, [out(np.full(45, x[0]), dtype), x[:1]], [45, 1])


@pytest.mark.parametrize("dtype", MOVED)
def test_padding(probe, dtype):
    x = uniform(generator("pad", dtype), dtype, (16, 27), -99, 99)
    probe.check("Pad", dtype, [out(np.pad(x, [(0, 0), (2, 3)], constant_values=-7), dtype), x], [16, 27, 27, 2, 3])
    filled = np.pad(x, [(0, 0), (0, 5)], constant_values=-7)
    probe.check("Pad", dtype, [out(filled, dtype), pad(x, 32)], [16, 32, 27, 0, 5])
    probe.check("UnPad", dtype, [out(x, dtype), pad(x, 32)], [16, 32, 5])


@pytest.mark.parametrize("dtype", MOVED)
@pytest.mark.parametrize(
    ("kind", "heads", "depth"), [(1, 3, 32), (2, 16, 16), (3, 3, 20), (4, 3, 20), (5, 3, 20), (6, 2, 32)]
)
def test_transposing_heads(probe, dtype, kind, heads, depth):
    x = uniform(generator("heads", dtype, kind), dtype, (2, heads, 16, depth), -999, 999)
    swapped, split = x.swapaxes(1, 2), pad(x, round_up(depth, 16))
    merged = pad(swapped.reshape(2, 16, -1), round_up(heads * depth, 16))
    expected = swapped if kind <= 2 else split if kind <= 4 else merged
    tensors = [
        out(to_nz(expected) if kind in (2, 3, 6) else expected, dtype),
        to_nz(merged if kind in (3, 4) else split),
    ]
    probe.check("Transpose", dtype, tensors, [2, heads, 16, depth, kind])


@pytest.mark.parametrize("dtype", MOVED)
def test_transposing_a_matrix(probe, dtype):
    x = uniform(generator("matrix", dtype), dtype, (48, 32), -999, 999)
    probe.check("Transpose", dtype, [out(x.T, dtype), x], [48, 32, 0, 0, 7])


@pytest.mark.parametrize("other", ["NDC1HWC0", "FRACTAL_Z_3D"])
def test_changing_format_and_back(probe, other):
    x = uniform(generator(other), "half", (3, 21, 2, 15))
    whole = np.pad(x, [(0, 0 if other == "NDC1HWC0" else 13), (0, 11), (0, 0), (0, 0)]).reshape(-1, 2, 16, 2, 15)
    packed = whole.transpose((0, 3, 1, 4, 2) if other == "NDC1HWC0" else (3, 1, 4, 0, 2))
    probe.check(other, "half", [out(packed, "half"), pad(x, 16), out(pad(x, 16), "half")], [3, 21, 2, 3, 5])
