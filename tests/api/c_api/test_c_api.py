"""The C API and the raw intrinsics against NumPy."""

import zlib
from pathlib import Path

import numpy as np
import pytest
from api import estimates

AREA = 8192
M, K, N = 32, 48, 64
F, H = np.float32, np.float16


@pytest.fixture(scope="module")
def probe(build):
    return build(Path(__file__).with_name("probe.asc"))


@pytest.fixture
def rng(request):
    return np.random.default_rng(zlib.crc32(request.node.name.encode()))


def memory(*areas):
    return b"".join(area.tobytes().ljust(AREA, b"\0") for area in areas).ljust(4 * AREA, b"\0")


def results(probe, cases, dtype, *areas, kernel="vector"):
    """The result area after each case, which must be clean."""
    ran = probe.run(kernel, *cases, stdin=memory(*areas) * len(cases))
    assert ran.status == "ok" and not ran.findings, ran
    return np.frombuffer(ran.output, dtype).reshape(len(cases), -1)


def whole(rng, dtype=F, count=None, low=-9, high=10):
    return rng.integers(low, high, count or AREA // np.dtype(dtype).itemsize).astype(dtype)


ELEMENTWISE = {
    "abs": (F, lambda d, a, b: abs(a)),
    "exp": (F, lambda d, a, b: np.exp(a)),
    "log": (F, lambda d, a, b: np.log(a)),
    "rcp": (F, lambda d, a, b: estimates.reciprocal(a)),
    "relu": (F, lambda d, a, b: np.maximum(a, 0)),
    "rsqrt": (F, lambda d, a, b: estimates.reciprocal_root(a)),
    "sqrt": (F, lambda d, a, b: np.sqrt(a)),
    "copy": (np.int32, lambda d, a, b: a),
    "not": (np.int16, lambda d, a, b: ~a),
    "add_scalar": (F, lambda d, a, b: a + 3),
    "sub_scalar": (F, lambda d, a, b: a - 3),
    "mul_scalar": (F, lambda d, a, b: a * 3),
    "max_scalar": (F, lambda d, a, b: np.maximum(a, 3)),
    "min_scalar": (F, lambda d, a, b: np.minimum(a, 3)),
    "leakyrelu": (F, lambda d, a, b: np.where(a > 0, a, a * 3)),
    "axpy": (F, lambda d, a, b: a * 3 + d),
    "shiftleft": (np.int32, lambda d, a, b: a << 3),
    "shiftright": (np.int32, lambda d, a, b: a >> 3),
    "shiftright_round": (np.int32, lambda d, a, b: (a + 4) >> 3),
    "add": (F, lambda d, a, b: a + b),
    "sub": (F, lambda d, a, b: a - b),
    "mul": (F, lambda d, a, b: a * b),
    "div": (F, lambda d, a, b: a / b),
    "max": (F, lambda d, a, b: np.maximum(a, b)),
    "min": (F, lambda d, a, b: np.minimum(a, b)),
    "and": (np.int16, lambda d, a, b: a & b),
    "or": (np.int16, lambda d, a, b: a | b),
    "add_relu": (F, lambda d, a, b: np.maximum(a + b, 0)),
    "sub_relu": (F, lambda d, a, b: np.maximum(a - b, 0)),
    "fma": (F, lambda d, a, b: a * b + d),
    "mul_add": (F, lambda d, a, b: a * d + b),
    "mul_add_relu": (F, lambda d, a, b: np.maximum(a * d + b, 0)),
}


def lanes(dtype, block, repeat):
    """The elements that three repeats visit."""
    width = 32 // np.dtype(dtype).itemsize
    blocks = np.arange(3)[:, None] * repeat + np.arange(8) * block
    return (blocks[..., None] * width + np.arange(width)).ravel()


@pytest.mark.parametrize("name", ELEMENTWISE)
def test_arithmetic_in_each_form(probe, rng, name):
    dtype, formula = ELEMENTWISE[name]
    low = 1 if name in ("log", "rcp", "rsqrt", "sqrt", "div") else -9
    d, a, b = (whole(rng, dtype, low=low) for _ in range(3))
    counted, strided = d.copy(), d.copy()
    counted[:300] = formula(d, a, b)[:300]
    to = lanes(dtype, 2, 16)
    strided[to] = formula(d[to], a[lanes(dtype, 1, 9)], b[lanes(dtype, 3, 24)])
    got = results(probe, [name, f"{name}_sync", f"{name}_repeats"], dtype, d, a, b)
    np.testing.assert_allclose(got, [counted, counted, strided], rtol=3e-7)


ROUNDINGS = {
    ("rn", "r"): np.rint,
    ("rna", "a"): lambda x: np.sign(x) * np.floor(abs(x) + 0.5),
    ("rd", "f"): np.floor,
    ("ru", "c"): np.ceil,
    ("rz", "z"): np.trunc,
}


@pytest.mark.parametrize(
    ("name", "raw", "source", "target"),
    [
        ("float2int32", "f322s32", F, np.int32),
        ("float2int16", "f322s16", F, np.int16),
        ("float2int64", "f322s64", F, np.int64),
        ("half2int16", "f162s16", H, np.int16),
        ("half2uint8", "f162u8", H, np.uint8),
    ],
)
def test_each_rounding(probe, rng, name, raw, source, target):
    a = whole(rng, source, low=-99, high=99) / 4
    for (suffix, letter), rounded in ROUNDINGS.items():
        expected = np.maximum(rounded(a[:256]), np.iinfo(target).min if target == np.uint8 else -99)
        counted, repeat = results(probe, [f"{name}_{suffix}", f"vconv_{raw}{letter}"], target, a[:0], a)
        np.testing.assert_array_equal(counted[:256], expected)
        np.testing.assert_array_equal(repeat[:32], expected[:32])


def test_narrow_results(probe, rng):
    a, b = whole(rng, H, low=-32, high=32) / 4, whole(rng, H, high=99)
    product, *nibbles = results(probe, ["mul_cast", "half2int4", "vconv_f162s4f"], np.int8, a[:0], a, b)
    np.testing.assert_array_equal(product[:256], np.clip(np.rint(a * b), -128, 127)[:256])
    for packed in nibbles:
        np.testing.assert_array_equal(np.stack([packed << 4 >> 4, packed >> 4], 1).ravel()[:256], np.floor(a[:256]))
    even = whole(rng, np.int16) * 2
    blocks = results(probe, ["deq"], np.int8, a[:0], even)[0, :256].reshape(8, 2, 16)
    np.testing.assert_array_equal(blocks[:, 1].ravel(), even[:128] // 2 + 3)
    assert not blocks[:, 0].any()


@pytest.mark.parametrize("name", ["lt", "gt", "eq", "le", "ge", "ne"])
def test_comparisons(probe, rng, name):
    a, b = whole(rng, low=-2, high=3), whole(rng, low=-2, high=3)
    holds = getattr(a[:128], f"__{name}__")
    got = results(probe, [name, f"{name}_scalar"], np.uint8, a[:0], a, b)
    np.testing.assert_array_equal(np.unpackbits(got[:, :16], 1, bitorder="little"), [holds(b[:128]), holds(1)])


def test_reductions_and_other_moves(probe, rng):
    d, a, b = whole(rng), whole(rng, low=-999, high=999), whole(rng)
    pairs, blocks, repeats = (a[:256].reshape(-1, width) for width in (2, 8, 64))

    def index(values):
        return values.astype(np.uint32).view(F)

    expected = {
        "pair_reduce_sum": pairs.sum(1),
        "datablock_reduce_sum": blocks.sum(1),
        "datablock_reduce_max": blocks.max(1),
        "datablock_reduce_min": blocks.min(1),
        "repeat_reduce_sum": repeats.sum(1),
        "repeat_reduce_max_only_value": repeats.max(1),
        "repeat_reduce_min_only_index": index(repeats.argmin(1)),
        "repeat_reduce_max_index_value": np.stack([index(repeats.argmax(1)), repeats.max(1)], 1),
        "repeat_reduce_min_value_index": np.stack([repeats.min(1), index(repeats.argmin(1))], 1),
        "extreme": [repeats.max(), repeats.argmax()],
        "select": np.minimum(a, b)[:64],
        "duplicate": [*[7] * 64, *d[64:72], *[7] * 64],
        "brcb": a[:16].repeat(8),
        "bursts": np.concatenate([[a[24 * i : 24 * i + 16], d[32 * i + 16 : 32 * i + 32]] for i in range(3)]),
        "padded": [9, *a[:5], 9, 9, 9, *a[6:11], 9, 9],
        "atomic": np.maximum(d, a),
    }
    for (name, values), got in zip(expected.items(), results(probe, expected, F, d, a, b), strict=True):
        np.testing.assert_array_equal(got, [*np.ravel(values), *d[np.size(values) :]], name)


def test_gathers(probe, rng):
    a, blocks = whole(rng, np.uint32, low=0, high=1 << 32), whole(rng, np.uint32, low=0, high=AREA // 32)
    elements, rows = results(probe, ["gather", "gather_datablock"], np.uint32, a[:0], a, blocks * 32)
    np.testing.assert_array_equal(elements[:100], a[blocks[:100] * 8])
    np.testing.assert_array_equal(rows[:128], a.reshape(-1, 8)[blocks[:16]].ravel())
    kept = a[:200][np.unpackbits(a.view(np.uint8), bitorder="little")[:200] == 1]
    (got,) = results(probe, ["reduce"], np.uint32, a[:0], a, a)
    np.testing.assert_array_equal(got[8 : 8 + got[0]], kept)


def test_transposes(probe, rng):
    a = whole(rng, np.int16, high=9999)
    for got in results(probe, ["transpose", "transto5hd", "scatter_vnchwconv"], np.int16, a[:0], a):
        np.testing.assert_array_equal(got[:256].reshape(16, 16), a[:256].reshape(16, 16).T)


def test_three_lists_are_merged(probe, rng):
    scores = rng.permutation(128).astype(F)
    for got in results(probe, ["mrgsort4", "vmrgsort4"], np.uint32, scores[:0], scores, np.arange(128, dtype="u4")):
        np.testing.assert_array_equal(got[1:192:2], np.argsort(-scores[:96]))
        assert not got[192:].any()


def test_products(probe, rng):
    a, b, bias = whole(rng, H, M * K).reshape(M, K), whole(rng, H, N * K).reshape(N, K), whole(rng, F, N)
    right = b.astype(F).T
    # A map of 4 by 7 with one column of padding. Its bands of 16 channels lie 28 rows apart, not 32.
    pixels = a.reshape(M, 3, 16).transpose(1, 0, 2).reshape(-1, 16)[:84].reshape(3, 4, 7, 16).transpose(1, 2, 0, 3)
    windows = np.pad(pixels.reshape(4, 7, K), [(0, 0), (1, 0), (0, 0)], constant_values=2).reshape(M, K)
    expected = {
        "product": a @ right + bias,
        "raw product": a @ right + bias,
        "windows": windows @ right,
        "raw windows": windows @ right,
        "filled": np.full((M, K), 3) @ right,
        "transposed": a @ right.reshape(3, 16, 4, 16).transpose(0, 3, 2, 1).reshape(K, N),
    }
    got = results(probe, expected, F, a[:0], a, b, bias, kernel="cube")
    for (name, values), each in zip(expected.items(), got, strict=True):
        np.testing.assert_array_equal(each.reshape(M, N), values, name)

    scales = 2 ** whole(rng, F, N, -4, -1)
    table = scales.view(np.uint32).astype(np.uint64) | np.uint64(1 << 46)
    for each in results(probe, ["quantised", "raw quantised"], np.int8, a[:0], a, b, table, kernel="cube"):
        np.testing.assert_array_equal(each[: M * N].reshape(M, N), np.clip(np.rint(a @ right * scales), -128, 127))


def test_a_flag_hands_the_cubes_data_to_both_vector_cores(probe, rng):
    a = whole(rng)
    np.testing.assert_array_equal(results(probe, ["handed over"], F, a[:0], a, kernel="mixed")[0], a)
    assert "core-race" in probe.run("mixed", "not awaited", stdin=memory()).rules


@pytest.mark.parametrize(
    ("kernel", "case", "rule"),
    [
        ("vector", "wrong type", "not-on-device"),
        ("vector", "misaligned", "misaligned"),
        ("vector", "unordered", "pipe-race"),
        ("vector", "early", "pipe-race"),
        ("cube", "early product", "pipe-race"),
    ],
)
def test_a_fault_is_found_at_its_line(probe, kernel, case, rule):
    ran = probe.run(kernel, case, stdin=memory())
    assert ran.errors[0].rule == rule and ran.errors[0].location.line == probe.lines_of(f"// {case}")[0], ran


def test_a_sync_twin_orders_what_follows(probe):
    assert results(probe, ["ordered"], F, np.zeros(0), np.full(64, -2, F))[0, 0] == 2


UNDECLARED = """
#include "c_api/asc_simd.h"
#include "case.h"
__global__ __aicore__ void Through(__gm__ float* gm) {
    __cbuf__ float l1[8];
    asc_copy_gm2l1_sync(l1, gm, 32);
    asc_copy_l12gm(gm + 8, l1, 1, 1, 0, 0);
}
#if ORIG_DTYPE_X != DT_BF16 || DT_BF16 != 27 || FORMAT_FRACTAL_NZ != 29
#error an operator's build needs these as macros
#endif
int main() {
    Case device;
    float values[16];
    uint8_t* gm = device.Input<float>(16, [](int i) { return i; });
    Through<<<1, nullptr, device.stream>>>((float*)gm);
    aclrtSynchronizeStream(device.stream);
    aclrtMemcpy(values, sizeof values, gm, sizeof values, ACL_MEMCPY_DEVICE_TO_HOST);
    printf("%g", values[15]);
}
"""


def test_a_cube_kernel_is_inferred_and_type_macros_exist(build, compiler):
    ran = build(UNDECLARED, compiler=compiler, defines=["ORIG_DTYPE_X=DT_BF16"]).run()
    assert ran.stdout == "7" and not ran.findings, ran


TEMPLATED = """
#include "aclnn/opdev/fp16_t.h"
#include "case.h"
#ifdef __CCE__
#include "kernel_operator.h"
#define BOTH_SIDES __forceinline__[host, aicore]
#endif
using namespace AscendC;
BOTH_SIDES int Elements() { return 256 / SizeOfBits<half>::value; }
struct Through {
    __aicore__ void operator()(__gm__ half* gm) {
        static_assert(IsSameType<__bf16, bfloat16_t>::value);
        PRELOAD(2);
        if (gm == nullptr) Fixpipe(GlobalTensor<half>(), LocalTensor<float>(), FixpipeParams<float>(1, 1, 0, 0));
        TPipe pipe;
        TBuf<TPosition::C2PIPE2GM> scales;
        pipe.InitBuffer(scales, 7 * 1024);
        copy_gm_to_cbuf((__cbuf__ half*)0, gm, 0, 1, 1, 0, 0, PAD_NONE);
        pipe_barrier(PIPE_ALL);
        copy_cbuf_to_gm(gm + Elements(), (__cbuf__ half*)0, 0, 1, 1, 0, 0);
        if ASCEND_IS_AIC printf("cube ");
    }
};
template <class Operation>
__global__ __aicore__ void Adapter(__gm__ half* gm) {
    Operation operation;
    operation(gm);
}
int main() {
    Case device;
    op::fp16_t values[32];
    uint8_t* gm = device.Input<op::fp16_t>(32, [](int i) { return i; });
    Adapter<Through><<<1, nullptr, device.stream>>>((half*)gm);
    aclrtSynchronizeStream(device.stream);
    aclrtMemcpy(values, sizeof values, gm, sizeof values, ACL_MEMCPY_DEVICE_TO_HOST);
    printf("%g %x %g", float(values[31]), op::bfloat16(values[17]).value, float(op::fp16_t(uint16_t{0x4000})));
    printf(" %g", float(op::fp16_t(2048) + op::fp16_t(1) - op::fp16_t(2048)));
}
"""


def test_a_kernel_in_the_style_of_a_template_library(build):
    ran = build(TEMPLATED).run()
    assert ran.stdout == "cube 15 3f80 2 0" and not ran.findings, ran
