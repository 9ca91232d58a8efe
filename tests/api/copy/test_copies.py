"""Copies against a NumPy model of the documented strides, padding and atomic modes. No other byte may change."""

import struct
import zlib
from pathlib import Path

import ml_dtypes
import numpy as np
import pytest
from numpy.lib.stride_tricks import as_strided

IMAGE, BLOCK, CASES = 16384, 32, 40
LOAD, STORE, MOVE = range(3)
COUNT, BLOCKS, PAD, PAD_EXT, RAW_BLOCKS, RAW_PAD, SLICES, NZ, FILL = range(9)
PLAIN, ADD, MAX, MIN, ADD_THEN_DISABLE = range(5)
TYPES = [np.int8, np.int16, np.int32, np.float16, ml_dtypes.bfloat16, np.float32, np.uint8, np.int64]
ATOMIC_TYPES = TYPES[:6]
COMBINE = {ADD: np.add, MAX: np.maximum, MIN: np.minimum}


@pytest.fixture(scope="module")
def copies(build):
    return build(Path(__file__).with_name("copies.asc"))


@pytest.fixture
def rng(request):
    return np.random.default_rng(zlib.crc32(request.node.name.encode()))


class Copy:
    """One call. A test gives its numbers, and does to `target` what the call must do."""

    def __init__(self, rng, dtype, path, form, atomic=PLAIN):
        self.rng, self.dtype, self.path, self.form, self.atomic = rng, np.dtype(dtype), path, form, atomic
        self.width = self.dtype.itemsize
        self.before = rng.integers(0, 256, 2 * IMAGE, np.uint8)
        self.after = self.before.copy()
        in_gm, in_ub = self.pick(0, 40) * self.width, self.pick(0, 4) * BLOCK
        self.to, self.start = {LOAD: (in_ub, in_gm), STORE: (in_gm, in_ub), MOVE: (IMAGE // 2, in_ub)}[path]
        self.target = self.after[self.to + IMAGE * (path != STORE) :]
        self.source = self.before[self.start + IMAGE * (path != LOAD) :]
        self.value = rng.bytes(self.width)
        self.sets_pad_value = False
        self.numbers = []

    def __repr__(self):
        return f"<{self.dtype} path {self.path} form {self.form} to {self.to} from {self.start}: {self.numbers}>"

    def pick(self, low, high):
        return int(self.rng.integers(low, high, endpoint=True))

    def store(self, target, source):
        if self.atomic in COMBINE:
            with np.errstate(all="ignore"):
                old, new = (np.ascontiguousarray(side).view(self.dtype) for side in (target, source))
                source = COMBINE[self.atomic](old, new).view(np.uint8)
        target[...] = source

    def move_rows(self, count, length, target_step, source_step):
        self.store(rows(self.target, count, length, target_step), rows(self.source, count, length, source_step))

    def encode(self):
        head = (TYPES.index(self.dtype), self.path, self.form, self.atomic, self.to, self.start, self.sets_pad_value)
        return struct.pack("<7q8s32I", *head, self.value, *[*self.numbers, *[0] * 32][:32]) + self.before.tobytes()


def rows(memory, count, length, step):
    return as_strided(memory, (count, length), (step, 1))


def send(copies, cases):
    return copies.run(stdin=b"".join(case.encode() for case in cases))


def check(copies, cases, rules=()):
    ran = send(copies, cases)
    assert set(ran.rules) == set(rules), ran
    assert any((case.before != case.after).any() for case in cases)
    for case, actual in zip(cases, np.frombuffer(ran.output, np.uint8).reshape(-1, 2 * IMAGE), strict=True):
        same = actual == case.after
        if case.atomic in COMBINE:  # Any NaN matches a NaN, and a zero either zero.
            got, expected = actual.view(case.dtype), case.after.view(case.dtype)
            with np.errstate(invalid="ignore"):
                same = (got == expected) | (np.isnan(got) & np.isnan(expected))
        assert same.all(), (case, np.flatnonzero(~same)[:4])


def whole_blocks(case):
    length = case.pick(0, 100) * BLOCK
    case.numbers = [length // case.width]
    case.move_rows(1, length, 0, 0)
    return case


def bursts(case):
    case.numbers = count, length, source_gap, target_gap = [case.pick(0, 8) for _ in range(4)]
    case.move_rows(count, length * BLOCK, (length + target_gap) * BLOCK, (length + source_gap) * BLOCK)
    return case


def exact_store(case):
    count, length = case.pick(0, 8), case.pick(0, 50) * case.width
    source_gap, target_gap = case.pick(0, 3), case.pick(0, 20) * case.width
    case.numbers = [count, length, source_gap, target_gap]
    case.move_rows(count, length, length + target_gap, (-(-length // BLOCK) + source_gap) * BLOCK)
    return case


@pytest.mark.parametrize("path", [LOAD, STORE, MOVE])
@pytest.mark.parametrize(("form", "shape"), [(COUNT, whole_blocks), (BLOCKS, bursts), (RAW_BLOCKS, bursts)])
def test_data_copy(copies, rng, path, form, shape):
    check(copies, [shape(Copy(rng, dtype, path, form)) for dtype in TYPES for _ in range(8)])


@pytest.mark.parametrize("path", [LOAD, STORE, MOVE])
def test_a_count_is_rounded_down_to_blocks_and_reported(copies, rng, path):
    cases = [whole_blocks(Copy(rng, dtype, path, COUNT)) for dtype in TYPES]
    for case in cases:
        case.numbers[0] += case.pick(1, BLOCK // case.width - 1)
    check(copies, cases, ["truncated-copy"])


@pytest.mark.parametrize(("form", "types"), [(PAD, TYPES), (PAD_EXT, TYPES), (RAW_PAD, [np.float16])])
def test_padded_store_writes_exactly_its_bytes(copies, rng, form, types):
    check(copies, [exact_store(Copy(rng, types[i % len(types)], STORE, form)) for i in range(CASES)])


@pytest.mark.parametrize(("form", "types"), [(PAD, TYPES), (PAD_EXT, TYPES), (RAW_PAD, [np.float16])])
def test_padded_load_fills_each_row(copies, rng, form, types):
    cases = [Copy(rng, types[i % len(types)], LOAD, form) for i in range(3 * CASES)]
    for case in cases:
        width, count, elements = case.width, case.pick(1, 6), case.pick(1, 50)
        left, right = (case.pick(0, BLOCK // width) * case.pick(0, 1) for _ in range(2))
        source_gap, target_gap = case.pick(0, 20) * width, case.pick(0, 3)
        has_value = form != RAW_PAD and (width == 8 or case.pick(0, 1))
        case.sets_pad_value = not has_value
        case.value = bytes(8) if width == 8 else case.value
        case.numbers = [count, elements * width, source_gap, target_gap, left, right, has_value]

        data = rows(case.source, count, elements * width, elements * width + source_gap)
        length = -(-(left + elements + right) * width // BLOCK) * BLOCK
        target = rows(case.target, count, length, length + target_gap * BLOCK)
        filler = np.frombuffer(case.value, np.uint8) if left or right else data[:, :width]
        target[...] = np.tile(filler, length // width)
        target[:, left * width : (left + elements) * width] = data
    check(copies, cases)


@pytest.mark.parametrize("mode", [ADD, MAX, MIN, ADD_THEN_DISABLE])
@pytest.mark.parametrize(("form", "shape"), [(COUNT, whole_blocks), (BLOCKS, bursts), (PAD_EXT, exact_store)])
def test_atomic_stores(copies, rng, mode, form, shape):
    """Random bits give integers that wrap, and floats that are subnormal, infinite or NaN."""
    check(copies, [shape(Copy(rng, dtype, STORE, form, mode)) for dtype in ATOMIC_TYPES for _ in range(5)])


@pytest.mark.parametrize("path", [LOAD, MOVE])
def test_the_atomic_mode_leaves_other_paths_alone(copies, rng, path):
    cases = [bursts(Copy(rng, dtype, path, BLOCKS)) for dtype in ATOMIC_TYPES]
    for case in cases:
        case.atomic = ADD
    check(copies, cases)


@pytest.mark.parametrize("path", [LOAD, STORE])
def test_slices(copies, rng, path):
    cases = [Copy(rng, dtype, path, SLICES) for dtype in TYPES[:6] for _ in range(6)]
    for case in cases:
        rank, blocks, per_block = case.pick(1, 3), case.pick(1, 2), BLOCK // case.width
        counts = [case.pick(1, 2) for _ in range(rank)]
        infos, views = [], []
        for memory, is_ub in ((case.target, path == LOAD), (case.source, path == STORE)):
            info, chosen = [], []
            for dimension, count in enumerate(counts):
                piece = blocks * per_block if dimension == 0 else 1
                unit = per_block if dimension == 0 and is_ub else 1
                first, gap, spare = (case.pick(0, 1 if unit > 1 or dimension else 9) * unit for _ in range(3))
                indices = (first + np.arange(count)[:, None] * (piece + gap) + np.arange(piece)).ravel()
                info.append([first, indices[-1], gap, blocks if dimension == 0 else 1, indices[-1] + 1 + spare])
                chosen.append(indices)
            shape = [dimension[4] for dimension in reversed(info)]
            infos.append(info)
            views.append((np.ndarray(shape, f"u{case.width}", memory), np.ix_(*reversed(chosen))))
        case.numbers = [rank, *np.stack(infos, 1).ravel()]
        (target, to), (source, chosen) = views
        target[to] = source[chosen]
    check(copies, cases)


def test_nd_to_nz_pads_the_last_block_with_zeros(copies, rng):
    cases = [Copy(rng, dtype, LOAD, NZ) for dtype in TYPES[:6] for _ in range(8)]
    for case in cases:
        width, matrices, height = case.width, case.pick(1, 3), case.pick(1, 9)
        columns = case.pick(1, 3 * BLOCK // width)
        bands = -(-columns * width // BLOCK)
        pitch, row_step = columns + case.pick(0, 9), case.pick(1, 2)
        source_step, band_step = height * pitch + case.pick(0, 9), height * row_step + case.pick(0, 3)
        target_step = (bands * band_step + case.pick(0, 2)) * BLOCK
        case.numbers = [matrices, height, columns, source_step, pitch, band_step, row_step, target_step // width]

        data = as_strided(case.source, (matrices, height, columns * width), (source_step * width, pitch * width, 1))
        padded = np.pad(data, [(0, 0), (0, 0), (0, bands * BLOCK - columns * width)])
        shape = (matrices, height, bands, BLOCK)
        as_strided(case.target, shape, (target_step, row_step * BLOCK, band_step * BLOCK, 1))[...] = padded.reshape(
            shape
        )
    check(copies, cases)


def test_nz_to_nd(copies, rng):
    cases = [Copy(rng, dtype, STORE, NZ) for dtype in TYPES[1:6] for _ in range(8)]
    for case in cases:
        matrices, height, bands = case.pick(1, 3), case.pick(1, 9), case.pick(1, 3)
        band_step, pitch = height + case.pick(0, 3), 16 * bands + case.pick(0, 9)
        fractals, target_step = -(-bands * band_step // 16) + case.pick(0, 1), height * pitch + case.pick(0, 9)
        case.numbers = [matrices, height, 16 * bands, fractals, band_step, pitch, target_step]

        shape, width = (matrices, height, bands, 16 * case.width), case.width
        data = as_strided(case.source, shape, (256 * fractals * width, 16 * width, 16 * band_step * width, 1))
        as_strided(case.target, shape, (target_step * width, pitch * width, 16 * width, 1))[...] = data
    check(copies, cases)


def test_fill_writes_exactly_its_elements(copies, rng):
    cases = [Copy(rng, dtype, STORE, FILL) for dtype in (np.int16, np.int32, np.float16, np.float32) for _ in range(8)]
    for case in cases:
        case.numbers = [case.pick(0, 3000)]
        case.target[: case.numbers[0] * case.width] = np.frombuffer(case.value * case.numbers[0], np.uint8)
    check(copies, cases)


@pytest.mark.parametrize(
    ("dtype", "path", "form", "changes", "rule"),
    [
        (np.float32, LOAD, BLOCKS, {"numbers": [4096, 1, 0, 0]}, "invalid-argument"),
        (np.float32, LOAD, PAD_EXT, {"numbers": [1, 6]}, "invalid-argument"),
        (np.float32, LOAD, PAD_EXT, {"numbers": [1, 4, 0, 0, 9, 0, 1]}, "invalid-argument"),
        (np.int64, LOAD, PAD_EXT, {"numbers": [1, 8, 0, 0, 1, 0, 1], "value": b"\1"}, "invalid-argument"),
        (np.float32, LOAD, PAD_EXT, {"numbers": [1, 4], "to": 4}, "misaligned"),
        (np.float32, STORE, COUNT, {"numbers": [8], "to": 2, "atomic": ADD}, "misaligned"),
        (np.float32, LOAD, BLOCKS, {"numbers": [2, 1, 0, IMAGE // BLOCK]}, "out-of-bounds"),
        (np.float16, STORE, NZ, {"numbers": [1, 1, 24, 1, 1, 24, 1]}, "truncated-copy"),
        (np.uint8, STORE, COUNT, {"numbers": [32], "atomic": ADD}, "not-on-device"),
    ],
)
def test_fault_is_named(copies, rng, dtype, path, form, changes, rule):
    case = Copy(rng, dtype, path, form)
    vars(case).update(changes)
    ran = send(copies, [case])
    assert ran.errors[0].rule == rule, ran
