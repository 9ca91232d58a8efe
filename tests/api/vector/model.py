"""Requests for probe.asc, and a NumPy model of where the documented masks and strides put each element."""

import struct
import zlib
from dataclasses import dataclass, field

import ml_dtypes
import numpy as np

IMAGE = 32768
RESULTS = IMAGE - 32
AREA = 8192  # Each of the four operands has an area of its own.
COUNT, MASK, BITS, REGISTER, COUNTER = ALL_FORMS = range(5)
TYPES = {
    "half": np.float16,
    "float": np.float32,
    "bfloat16_t": ml_dtypes.bfloat16,
    **{f"{sign}int{bits}_t": getattr(np, f"{sign}int{bits}") for sign in ("", "u") for bits in (8, 16, 32, 64)},
}


def seeded(name):
    return np.random.default_rng(zlib.crc32(name.encode()))


def size_of(dtype):
    return np.dtype(dtype).itemsize


def is_integer(dtype):
    return np.issubdtype(dtype, np.integer)


def values(rng, dtype, count, special=True):
    """Ordinary numbers of many sizes, with ties, limits and special values among them."""
    if is_integer(dtype):
        limits = np.iinfo(dtype)
        wide = rng.integers(limits.min, limits.max, count, dtype, endpoint=True)
        result = wide >> rng.integers(0, limits.bits, count).astype(dtype)
        rare = np.array([0, 1, limits.min, limits.max], dtype)
    else:
        limits = ml_dtypes.finfo(dtype)
        powers = rng.integers(-30, 40, count) * (rng.random(count) < 0.2) if special else 0
        with np.errstate(over="ignore"):
            result = (rng.normal(0, 8, count) * 2.0**powers).astype(dtype)
        ties = [0.5, -0.5, 1.5, 2.5, -2.5, 127.5, 2049, 2051, 257, 259, 65504]
        rare = np.array(
            [0.0, -0.0, np.inf, -np.inf, np.nan, limits.max, limits.min, limits.smallest_subnormal, *ties], dtype
        )
    return np.where(rng.random(count) < 0.15 * special, rng.choice(rare, count), result)


@dataclass
class Request:
    """One call. `image` is UB before it, and `expected` what the test says UB must hold afterwards."""

    name: str
    form: int = COUNT
    mask: int = 0
    repeats: int = 1
    at: tuple = (0, AREA, 2 * AREA, 3 * AREA)
    block: tuple = (1, 1, 1)
    repeat: tuple = (8, 8, 8)
    scalar: bytes = b""
    extra: tuple = ()
    saturates: bool = False
    hole: tuple = (0, 0)
    stored: tuple = (0, IMAGE)
    image: np.ndarray = field(default_factory=lambda: np.zeros(IMAGE, np.uint8), repr=False)
    results: list = field(default_factory=list, repr=False)

    def encode(self):
        extra = [*self.extra, *[0] * 8][:8]
        fields = (
            self.name.encode(),
            self.form,
            self.repeats,
            self.mask % 2**64,
            self.mask >> 64,
            *self.at,
            *self.block,
            *self.repeat,
        )
        rest = (self.scalar, *extra, self.saturates, *self.hole, *self.stored)
        return struct.pack("<48s2q2Q10q8s13q", *fields, *rest) + self.image.tobytes()

    def fill(self, operand, data):
        raw = np.ascontiguousarray(data).view(np.uint8).ravel()
        self.image[self.at[operand] : self.at[operand] + raw.size] = raw
        return data

    def randomise(self, rng, *dtypes, special=True):
        for operand, dtype in enumerate(dtypes):
            self.fill(operand, values(rng, dtype, (AREA - 256) // size_of(dtype), special))

    def lanes(self, per_repeat):
        """The repeat and the lane of each active element."""
        if self.form in (COUNT, COUNTER):
            return np.divmod(np.arange(self.mask), per_repeat)
        bits = 2**self.mask - 1 if self.form == MASK else self.mask
        active = np.array([lane for lane in range(per_repeat) if bits >> lane & 1], int)
        return np.repeat(np.arange(self.repeats), active.size), np.tile(active, self.repeats)

    def places(self, operand, dtype, per_repeat):
        """The index of each active element of an operand, in the image seen as that type."""
        repeat, lane = self.lanes(per_repeat)
        per_block, start = 32 // size_of(dtype), self.at[operand] // size_of(dtype)
        if self.form == COUNT:
            return start + repeat * per_repeat + lane
        return (
            start
            + (repeat * self.repeat[operand] + lane // per_block * self.block[operand]) * per_block
            + lane % per_block
        )

    def read(self, operand, dtype, per_repeat):
        return self.image.view(dtype)[self.places(operand, dtype, per_repeat)]

    def expect(self, places, data, ulps=0):
        """Elements of the data's type. Any NaN matches a NaN, and bytes that no one expects must not change."""
        self.results.append((np.asarray(places), np.asarray(data), ulps))

    def expect_from(self, offset, data):
        data = np.asarray(data).ravel()
        self.expect(offset // data.itemsize + np.arange(data.size), data)


def random_request(rng, name, per_repeat, forms=ALL_FORMS):
    """Any form, mask and strides for which the destination's blocks stay apart."""
    form = int(rng.choice(forms))
    repeats = int(rng.integers(0, 6))
    lanes = int(rng.choice([per_repeat, rng.integers(0, per_repeat + 1)]))
    bits = int.from_bytes(rng.bytes(16), "little") % 2**per_repeat
    bits &= ~(2 ** int(rng.integers(0, 48)) - 1 << 16)
    count = int(rng.integers(0, (24 if form == COUNT else 5) * per_repeat + 1))
    mask = {COUNT: count, COUNTER: count, MASK: lanes}.get(form, bits)
    request = Request(
        name, form, mask, repeats, at=tuple(int(area * AREA + 32 * rng.integers(0, 4)) for area in range(4))
    )
    if rng.random() < 0.7:
        step = int(rng.integers(1, 4))
        request.block = (step, *map(int, rng.integers(0, 4, 2)))
        request.repeat = (8 * step + int(rng.integers(0, 3)), *map(int, rng.integers(0, 20, 2)))
    return request


def send(probe, requests, **options):
    return probe.run(stdin=b"".join(request.encode() for request in requests), **options)


def check(probe, requests, **options):
    """Runs the requests, which must raise no finding, and compares each whole image."""
    ran = send(probe, requests, **options)
    assert (ran.status, ran.findings) == ("ok", []), ran
    assert any(data.size for request in requests for _, data, _ in request.results)
    for request, actual in zip(requests, np.frombuffer(ran.output, np.uint8).reshape(-1, IMAGE), strict=True):
        rest = request.image.copy()
        for places, expected, ulps in request.results:
            got = actual.view(expected.dtype)[places]
            word = f"<i{expected.itemsize}"
            same = got.view(word) == expected.view(word)
            if not is_integer(expected.dtype):
                same |= abs(got.view(word).astype(np.int64) - expected.view(word)) <= ulps
                same |= np.isnan(got) & np.isnan(expected)
            assert same.all(), (request, np.flatnonzero(~same)[:4], got[~same][:4], expected[~same][:4])
            rest.view(word)[places] = got.view(word)
        assert np.array_equal(actual, rest), (request, np.flatnonzero(actual != rest)[:4])
