"""The cube's instructions against NumPy. What a load leaves in L0 is seen through a product."""

from pathlib import Path

import ml_dtypes
import numpy as np
import pytest
from api.cube.script import (
    ACCUMULATE,
    C0,
    LEFT,
    RIGHT,
    START_AT_BIAS,
    START_AT_ZERO,
    TYPES,
    Script,
    fractals,
    packed,
    up,
    values,
)

SEEDS = range(6)


@pytest.fixture(scope="module")
def probe(build):
    return build(Path(__file__).with_name("probe.asc"))


def factors(seed, kind, unit=1):
    rng = np.random.default_rng(seed)
    m, n, k = (up(int(each), unit) for each in rng.integers(2, 100, 3))
    return rng, values(rng, kind, m, k), values(rng, kind, k, n), (m, n, k)


def product(a, b):
    return a.astype(float) @ b.astype(float)


@pytest.mark.parametrize("portable", [False, True])
@pytest.mark.parametrize("kind", C0)
@pytest.mark.parametrize("seed", SEEDS)
def test_mmad_with_bias_and_accumulation(probe, kind, seed, portable):
    rng, a, b, (m, n, k) = factors(seed, kind)
    script, expected, start = Script(kind), product(a, b), seed % 3
    script.left(a)
    script.right(b)
    if start == ACCUMULATE:
        script.step("multiply", m, n, k, START_AT_ZERO)
        expected *= 2
    if start == START_AT_BIAS:
        bias_kind = "int32" if "int" in kind else "half" if kind == "half" else "float"
        bias = values(rng, bias_kind, n)
        script.step("bias", script.in_l1(bias.tobytes()), up(bias.nbytes, 64) // 64, kind=bias_kind)
        expected += bias
    env = {"ASCSIM_PORTABLE_LOOPS": "1"} if portable else {}
    np.testing.assert_array_equal(script.product(probe, m, n, k, start, env=env), expected)


@pytest.mark.parametrize("kind", C0)
def test_one_row_is_a_plain_array(probe, kind):
    _, a, b, (_, n, k) = factors(1, kind, 2)
    script = Script(kind)
    script.in_l0(LEFT, a[:1])
    script.right(b)
    np.testing.assert_array_equal(script.product(probe, 1, n, k), product(a[:1], b))


def test_long_sums_of_int8_are_exact(probe):
    script, a, b = Script("int8"), np.full((16, 4000), -127, "i1"), np.full((4000, 16), 127, "i1")
    script.left(a)
    script.right(b)
    np.testing.assert_array_equal(script.product(probe, 16, 16, 4000), product(a, b))


@pytest.mark.parametrize("by_control_bit", [0, 1])
def test_hf32_rounds_the_factors(probe, by_control_bit):
    script, a = Script("float"), (1 + np.random.default_rng(0).random((16, 8))).astype("f4")
    script.left(a)
    script.right(np.eye(8, dtype="f4"))
    script.step("hf32", by_control_bit)
    np.testing.assert_array_equal(script.product(probe, 16, 8, 8), np.round(a.astype(float) * 2048) / 2048)


@pytest.mark.parametrize("kind", ["half", "float", "int8"])
@pytest.mark.parametrize("seed", SEEDS)
def test_rows_become_fractals(probe, kind, seed):
    rng, a, b, (m, n, k) = factors(seed, kind)
    script, wider = Script(kind), np.hstack([a, values(rng, kind, m, 5)])
    bands, address = up(k, C0[kind]) // C0[kind], script.reserve_l1(128 * 1024)
    script.step("to_nz", address, script.put(wider.tobytes()), m, k, k + 5, up(m, 16))
    for block in range(up(m, 16) // 16):
        script.step("load", LEFT, block * bands * 512, address, block, bands, up(m, 16) // 16)
    script.right(b)
    np.testing.assert_array_equal(script.product(probe, m, n, k), product(a, b))


@pytest.mark.parametrize("kind", C0)
@pytest.mark.parametrize("seed", SEEDS[:3])
def test_transposing_load(probe, kind, seed):
    side = max(C0[kind], 16)
    _, a, b, (m, n, k) = factors(seed, kind, side)
    script = Script(kind)
    script.left(a)
    # A square is its fractals side by side for float, and stacked otherwise.
    squares = b.reshape(k // side, side, n // side, side).transpose(0, 2, 1, 3).reshape(-1, side, side)
    address = script.in_l1(b"".join(packed(kind, fractals(kind, square)) for square in squares))
    gaps = (0, n // 16 - 1) if kind == "float" else (side // 16 - 1, 0)
    for row in range(k // side):
        place = row * (side // C0[kind]) * (n // 16) * 512
        script.step("load_transposed", RIGHT, place, address, row * n // side, n // side, 1, *gaps)
    np.testing.assert_array_equal(script.product(probe, m, n, k), product(a, b))


def test_plain_load_transposes_each_fractal_of_halves(probe):
    _, a, b, (m, n, k) = factors(0, "half", 16)
    script = Script("half")
    script.left(a)
    script.step("load", RIGHT, 0, script.in_l1(packed("half", fractals("half", b))), 0, k * n // 256, 1, 0, True)
    np.testing.assert_array_equal(script.product(probe, m, n, k), product(a, b))


@pytest.mark.parametrize("kind", ["half", "float", "int8"])
@pytest.mark.parametrize("seed", range(10))
def test_window_load_is_a_convolution(probe, kind, seed):
    rng = np.random.default_rng(seed)
    groups, group = (1, 4) if seed % 3 == 0 else (int(rng.integers(1, 3)), C0[kind])
    height, width = map(int, rng.integers(6, 10, 2))
    (stride_h, stride_w, dilation_h, dilation_w), window = rng.integers(1, 3, 4), rng.integers(1, 4, 2)
    pads, image = rng.integers(0, 2, 4), values(rng, kind, groups, height, width, group)
    padded = np.pad(image.astype(float), [(0, 0), pads[2:], pads[:2], (0, 0)], constant_values=3)
    span = ((window[0] - 1) * dilation_h + 1, (window[1] - 1) * dilation_w + 1)
    windows = np.lib.stride_tricks.sliding_window_view(padded, span, (1, 2))[
        :, ::stride_h, ::stride_w, :, ::dilation_h, ::dilation_w
    ]
    unfolded = windows.transpose(1, 2, 0, 4, 5, 3).reshape(-1, groups * window.prod() * group)
    first_row, first_column = (
        (3, C0[kind]) if seed % 2 and unfolded.shape[1] > C0[kind] and len(unfolded) > 5 else (0, 0)
    )
    part = unfolded[first_row:, first_column:][:64]
    (m, k), script = part.shape, Script(kind)
    weights = values(rng, kind, k, 16)
    geometry = (
        *pads,
        height,
        width,
        groups * group,
        k,
        m,
        first_column,
        first_row,
        stride_w,
        stride_h,
        *window[::-1],
        dilation_w,
        dilation_h,
    )
    script.step("load_windows", LEFT, 0, script.in_l1(image.tobytes()), *geometry, False, 3)
    script.right(weights)
    np.testing.assert_array_equal(script.product(probe, max(m, 2), 16, k)[:m], product(part, weights))


@pytest.mark.parametrize("kind", ["half", "float"])
@pytest.mark.parametrize("repeats", [1, 2])
def test_window_load_transposes_matrices(probe, kind, repeats):
    _, a, b, (m, n, k) = factors(2, kind, 32)
    script = Script(kind)
    script.step("repeat", k // repeats // 16, repeats, 0)
    for side, matrix in ((LEFT, a.T), (RIGHT, b)):
        address, columns = script.in_l1(packed(kind, fractals(kind, matrix).transpose(1, 0, 2, 3))), matrix.shape[1]
        script.step(
            "load_windows", side, 0, address, 0, 0, 0, 0, 1, k, columns, columns, k // repeats, 0, 0, *[1] * 6, True
        )
    np.testing.assert_array_equal(script.product(probe, m, n, k), product(a, b))


def test_fill_leaves_gaps(probe):
    script = Script("half")
    script.left(np.zeros((16, 64), "f2"))
    script.right(np.eye(64, dtype="f2"))
    script.step("fill", LEFT, 0, 2, 1, 1, 7)
    np.testing.assert_array_equal(script.product(probe, 16, 64, 64), np.tile(np.repeat([7, 0, 7, 0], 16), (16, 1)))


MODES = {
    "F322F16": ("half", 1, 1, np.float16),
    "F322BF16": ("half", 2, 16, ml_dtypes.bfloat16),
    "QF322B8_PRE": ("half", 3, 24, np.int8),
    "VQF322B8_PRE": ("half", 3, 23, np.int8),
    "DEQF16": ("int8", 1, 11, np.float16),
    "VDEQF16": ("int8", 1, 10, np.float16),
    "REQ8": ("int8", 3, 9, np.int8),
    "VREQ8": ("int8", 3, 8, np.int8),
}


@pytest.mark.parametrize("mode", MODES)
@pytest.mark.parametrize("seed", SEEDS[:4])
def test_fixpipe_quantises(probe, mode, seed):
    kind, to, code, dtype = MODES[mode]
    rng, a, b, (m, n, k) = factors(seed, kind)
    count = n if mode[0] == "V" else 1
    scales = (rng.uniform(0.5, 2, count) / (1 if kind == "half" else 500)).astype("f4")
    offsets = rng.integers(-20, 20, count)
    words = scales.view("u4").astype("i8") | (offsets & 0x1FF) << 37 | 1 << 46
    script, relu = Script(kind), seed % 2
    script.left(a)
    script.right(b)
    script.step("multiply", m, n, k)
    script.store(m, n, to=to, mode=code, scalar=words[0], relu=relu, scales=script.in_l1(words.tobytes()))
    expected = (np.maximum(product(a, b), 0) if relu else product(a, b)).astype("f4")
    if not mode.startswith("F"):
        expected = expected * (scales.view("u4") & 0xFFFFE000).view("f4")
    if dtype == np.int8:
        expected = np.clip(np.clip(np.rint(expected), -256, 255) + offsets, -128, 127)
    np.testing.assert_array_equal(script.run(probe, dtype, m, n), expected.astype(dtype))


@pytest.mark.parametrize(
    ("band", "options", "dtype"),
    [
        (16, {}, "f4"),
        (8, {"layout": 2}, "f4"),
        (16, {"to": 1, "mode": 1}, "f2"),
        (32, {"to": 3, "mode": 24, "scalar": 0x3F800000 | 1 << 46}, "i1"),
    ],
)
def test_fixpipe_keeps_bands(probe, band, options, dtype):
    _, a, b, (m, n, k) = factors(3, "half", 32)
    script = Script("half")
    script.left(a)
    script.right(b)
    script.step("multiply", m, n, k)
    script.store(m, n, **{"layout": 1, "stride": m * band * np.dtype(dtype).itemsize // 32} | options)
    expected = np.clip(np.rint(product(a, b)), -128, 127) if dtype == "i1" else product(a, b)
    got = script.run(probe, dtype, n // band, m, band).transpose(1, 0, 2).reshape(m, n)
    np.testing.assert_array_equal(got, expected.astype(dtype))


def test_fixpipe_with_the_older_parameters(probe):
    _, a, b, (m, n, k) = factors(5, "half")
    script = Script("half")
    script.left(a)
    script.right(b)
    script.step("multiply", m, n, k)
    script.store(m, n, layout=3)
    np.testing.assert_array_equal(script.run(probe, "f4", m, n), product(a, b))


def test_rows_that_were_never_loaded_reach_only_their_own_sums(probe):
    a = np.ones((5, 16), TYPES["half"])
    for rows, is_clean in ((5, True), (6, False)):
        script = Script("half")
        address = script.reserve_l1(512)
        script.step("to_nz", address, script.put(a.tobytes()), 5, 16, 16, 16)
        script.step("load", LEFT, 0, address, 0, 1, 1)
        script.right(np.ones((16, 16), "f2"))
        script.step("multiply", 16, 16, 16)
        script.store(rows, 16)
        if is_clean:
            assert (script.run(probe, "f4", rows, 16) == 16).all()
        else:
            with pytest.raises(AssertionError, match="uninitialized-read"):
                script.run(probe, "f4", rows, 16)


def test_a_310b_takes_sums_into_ub_and_must_wait_for_them(build):
    source, (a, b) = Path(__file__).with_name("unified.asc"), values(np.random.default_rng(0), "half", 2, 16, 16)
    ran = build(source, chip="310B1").run(stdin=a.tobytes() + b.tobytes())
    assert (ran.status, ran.findings) == ("ok", [])
    np.testing.assert_array_equal(np.frombuffer(ran.output, "f4").reshape(16, 16), product(a, b) + 1)
    ran = build(source, chip="310B1", defines=["UNORDERED"], auto_sync=False).run(stdin=a.tobytes() + b.tobytes())
    assert "race" in ran.errors[0].rule
