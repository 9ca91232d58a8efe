"""Conversions against exact rational arithmetic."""

import math
from fractions import Fraction

import ml_dtypes
import numpy as np
import pytest
from api.vector.model import (
    AREA,
    BITS,
    COUNT,
    TYPES,
    Request,
    check,
    is_integer,
    random_request,
    seeded,
    size_of,
    values,
)

pytestmark = pytest.mark.filterwarnings("ignore::RuntimeWarning")

NONE, RINT, FLOOR, CEIL, ROUND, TRUNC, ODD = range(7)
DIRECTED = [RINT, FLOOR, CEIL, ROUND, TRUNC]
MODES = {
    **dict.fromkeys(["half int8_t", "half uint8_t", "float int16_t", "float half", "float bfloat16_t"], (NONE,)),
    **dict.fromkeys(["int16_t int32_t", "int64_t int32_t", "int32_t int64_t"], (NONE,)),
    **dict.fromkeys(["half int16_t", "int8_t half", "uint8_t half", "float int32_t"], (NONE, *DIRECTED)),
    **dict.fromkeys(["int16_t half", "int32_t half", "int32_t bfloat16_t", "float int64_t"], DIRECTED),
    **dict.fromkeys([f"{to} float" for to in ("int16_t", "int32_t", "int64_t", "bfloat16_t", "float")], DIRECTED),
    "half float": (NONE, *DIRECTED, ODD),
}


def whole(x, mode):
    if mode == ROUND:
        return math.floor(abs(x) + Fraction(1, 2)) * (1 if x > 0 else -1)
    if mode == ODD:
        return int(x) if x.denominator == 1 else math.floor(x) | 1
    return {FLOOR: math.floor, CEIL: math.ceil, TRUNC: math.trunc}.get(mode, round)(x)


def to_integer(x, mode, low, high):
    if math.isnan(x):
        return 0
    return max(low, min(high, x if math.isinf(x) else whole(Fraction(x), mode)))


def to_floating(x, mode, limits):
    if x == 0 or not math.isfinite(x):
        return x
    exponent = abs(x).bit_length() - 1 if isinstance(x, int) else math.frexp(x)[1] - 1
    unit = Fraction(2) ** (max(exponent, limits.minexp) - limits.nmant)
    rounded = abs(whole(Fraction(x) / unit, mode) * unit)
    if rounded > float(limits.max):
        toward_zero = mode in (TRUNC, ODD, FLOOR if x > 0 else CEIL)
        rounded = float(limits.max) if toward_zero else math.inf
    return math.copysign(rounded, x)


def cast(source, to, mode):
    numbers = source.tolist() if is_integer(source.dtype) else source.astype(np.float64).tolist()
    if is_integer(to):
        limits = np.iinfo(to)
        return np.array([to_integer(x, mode, limits.min, limits.max) for x in numbers], to)
    if source.dtype == to:
        return np.array([float(whole(Fraction(x), mode)) if math.isfinite(x) else x for x in numbers], to)
    limits = ml_dtypes.finfo(to)
    return np.array([to_floating(x, mode, limits) for x in numbers], np.float64).astype(to)


def cast_requests(types, count):
    rng = seeded(types)
    to, source = (TYPES[name] for name in types.split())
    per_repeat = 256 // max(size_of(to), size_of(source))
    for mode in MODES[types]:
        for i in range(count):
            request = random_request(rng, f"Cast {types}", per_repeat) if i else Request(f"Cast {types}", mask=603)
            request.extra = (mode,)
            request.randomise(rng, to, source)
            request.expect(request.places(0, to, per_repeat), cast(request.read(1, source, per_repeat), to, mode))
            yield request


@pytest.mark.parametrize("types", MODES)
def test_every_pair_and_mode(probe, types):
    check(probe, list(cast_requests(types, 6)))


def test_portable_loops(probe):
    check(probe, [each for types in MODES for each in cast_requests(types, 1)], env={"ASCSIM_PORTABLE_LOOPS": "1"})


@pytest.mark.parametrize("env", [{}, {"ASCSIM_PORTABLE_LOOPS": "1"}])
def test_every_half_and_every_tie_between_two(probe, env):
    requests = []
    for halves in np.arange(65536, dtype=np.uint16).view(np.float16).reshape(32, -1):
        ties = (halves.astype(np.float32) + np.nextafter(halves, np.float16(np.inf)).astype(np.float32)) / 2
        for name, data, to in (("Cast float half", halves, np.float32), ("Cast half float", ties, np.float16)):
            requests.append(Request(name, mask=data.size))
            requests[-1].expect_from(0, requests[-1].fill(1, data).astype(to))
    check(probe, requests, env=env)


def test_int4_packs_the_first_element_low(probe):
    rng, requests = seeded("int4"), []
    for mode in (NONE, *DIRECTED):
        narrow, widen = Request("Cast int4b_t half", mask=1030, extra=(mode,)), Request("Cast half int4b_t", mask=1030)
        numbers = np.clip(cast(narrow.fill(1, values(rng, np.float16, 1030)), np.int8, mode), -8, 7)
        packed = (numbers[0::2] & 15 | numbers[1::2] << 4).astype(np.int8)
        narrow.expect_from(0, widen.fill(1, packed))
        widen.expect_from(0, numbers.astype(np.float16))
        requests += [narrow, widen]
    check(probe, requests)


def test_conversions_in_place_that_the_device_allows(probe):
    data = np.arange(1024)
    narrow = Request("Cast half float", mask=1024, at=(0, 0, 0, 0))
    narrow.expect_from(0, narrow.fill(1, data.astype(np.float32)).astype(np.float16))
    widen = Request("Cast float half", mask=1024, at=(0, 2048, 0, 0))
    widen.expect_from(0, widen.fill(1, data.astype(np.float16)).astype(np.float32))
    check(probe, [narrow, widen])


@pytest.mark.parametrize("name", ["Cast half int32_t", "AddDeqRelu half int32_t"])
def test_int32_to_half_is_scaled(probe, name):
    rng = seeded(name)
    requests = [random_request(rng, name, 64) for _ in range(20)]
    for request in requests:
        scale = np.float16(rng.normal(0, 0.1))
        request.scalar, request.extra = scale.tobytes(), (0,) * 7 + (1,)
        request.randomise(rng, np.float16, np.int32, np.int32)
        source = request.read(1, np.int32, 64) + (request.read(2, np.int32, 64) if "Add" in name else 0)
        result = source.astype(np.float32) * np.float32(scale)
        request.expect(
            request.places(0, np.float16, 64),
            (np.where(result <= 0, 0, result) if "Add" in name else result).astype(np.float16),
        )
    check(probe, requests)


@pytest.mark.parametrize("to", ["int8_t", "uint8_t"])
def test_cast_deq_fills_half_of_each_block(probe, to):
    """The probe gives int8_t one scale and the lower halves, and uint8_t a scale for each lane and the upper halves."""
    rng, per_lane = seeded(to), to == "uint8_t"
    requests = [random_request(rng, f"CastDeq {to}", 128, [COUNT, BITS]) for _ in range(20)]
    for request in requests:
        scale, offset = np.float32(rng.integers(1, 20) / 64), int(rng.integers(-100, 100))
        request.scalar, request.extra = scale.tobytes(), (offset,)
        request.fill(1, rng.integers(-500, 500, (AREA - 256) // 2).astype(np.int16))
        lane = request.lanes(128)[1] % 16
        result = np.rint(request.read(1, np.int16, 128) * scale * (lane * per_lane + 1) + offset + lane * per_lane)
        places = request.places(0, np.int16, 128) // 16 * 32 + 16 * per_lane + lane
        request.expect(places, np.clip(result, np.iinfo(TYPES[to]).min, np.iinfo(TYPES[to]).max).astype(TYPES[to]))
    check(probe, requests)
