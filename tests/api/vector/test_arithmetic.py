"""Element-wise calls against NumPy."""

import numpy as np
import pytest
from api import estimates
from api.vector.model import (
    ALL_FORMS,
    AREA,
    BITS,
    COUNT,
    COUNTER,
    MASK,
    REGISTER,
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

FLOATS = ["half", "float"]
NUMBERS = [*FLOATS, "int16_t", "int32_t"]
SHORTS = ["int16_t", "uint16_t"]
INTEGERS = [*SHORTS, "int32_t", "uint32_t"]
NARROWING = ["int8_t half", "int8_t int16_t", "half float"]
ACCUMULATING = ["half half", "float float", "float half"]
MASKED_FORMS = [MASK, BITS, REGISTER, COUNTER]


def relu(x):
    return np.where(x <= 0, x.dtype.type(0), x)


def larger(a, b):
    return np.where(a == b, np.where(np.signbit(a), b, a), np.maximum(a, b))


def smaller(a, b):
    return np.where(a == b, np.where(np.signbit(a), a, b), np.minimum(a, b))


def precisely(function):
    return lambda a, b, d: function(a.astype(np.float64)).astype(a.dtype)


def narrowed(x, like):
    if not is_integer(like.dtype):
        return x.astype(like.dtype)
    limits = np.iinfo(like.dtype)
    return np.clip(np.rint(np.nan_to_num(x.astype(np.float64))), limits.min, limits.max).astype(like.dtype)


def roomy(x):
    return x.astype(np.int64) if is_integer(x.dtype) else x


def shift_left(a, b, d):
    return (roomy(a) << b).astype(a.dtype)


def shift_right_rounded(a, b, d):
    rounding = 2 ** roomy(b) // 2 if a.dtype.kind == "i" else 0
    return ((roomy(a) + rounding) >> b).astype(a.dtype)


def multiply_add(a, b, d):
    return a.astype(d.dtype) * b.astype(d.dtype) + d


# The result from src0, src1 (or the scalar) and the old destination.
TENSORS = {
    "Abs": (FLOATS, lambda a, b, d: abs(a)),
    "Exp": (FLOATS, precisely(np.exp)),
    "Ln": (FLOATS, precisely(np.log)),
    "Reciprocal": (FLOATS, lambda a, b, d: estimates.reciprocal(a)),
    "Rsqrt": (FLOATS, lambda a, b, d: estimates.reciprocal_root(a)),
    "Sqrt": (FLOATS, lambda a, b, d: np.sqrt(a)),
    "Relu": ([*FLOATS, "int32_t"], lambda a, b, d: relu(a)),
    "Not": (SHORTS, lambda a, b, d: ~a),
    "Copy": (FLOATS, lambda a, b, d: a),
    "Add": (NUMBERS, lambda a, b, d: a + b),
    "Sub": (NUMBERS, lambda a, b, d: a - b),
    "Mul": (NUMBERS, lambda a, b, d: a * b),
    "Div": (FLOATS, lambda a, b, d: a / b),
    "Max": (NUMBERS, lambda a, b, d: larger(a, b)),
    "Min": (NUMBERS, lambda a, b, d: smaller(a, b)),
    "And": (SHORTS, lambda a, b, d: a & b),
    "Or": (SHORTS, lambda a, b, d: a | b),
    "AddRelu": ([*FLOATS, "int16_t"], lambda a, b, d: relu(a + b)),
    "SubRelu": ([*FLOATS, "int16_t"], lambda a, b, d: relu(a - b)),
    "FusedMulAdd": (FLOATS, lambda a, b, d: a * d + b),
    "MulAddRelu": (FLOATS, lambda a, b, d: relu(a * d + b)),
    "FusedMulAddRelu": (FLOATS, lambda a, b, d: relu(a * d + b)),
    "MulAddDst": (ACCUMULATING, multiply_add),
    "MulCast": (["int8_t half", "uint8_t half"], lambda a, b, d: narrowed(a * b, d)),
    "AddReluCast": (NARROWING, lambda a, b, d: narrowed(relu(roomy(a) + b), d)),
    "SubReluCast": (NARROWING, lambda a, b, d: narrowed(relu(roomy(a) - b), d)),
    "vsqrt": (["float"], lambda a, b, d: np.sqrt(a)),
    "vsub": (["float"], lambda a, b, d: a - b),
    "vmla": (["float"], multiply_add),
    "vconv_f162f32": (["float half"], lambda a, b, d: a.astype(np.float32)),
    "vconv_f322s32f": (["int32_t float"], lambda a, b, d: narrowed(np.floor(a), d)),
}
SCALARS = {
    **{name + "s": TENSORS[name] for name in ("Add", "Mul", "Max", "Min")},
    "LeakyRelu": (FLOATS, lambda a, b, d: np.where(a < 0, a * b, a)),
    "Axpy": (ACCUMULATING, multiply_add),
    "Duplicate": ([*NUMBERS, "bfloat16_t"], lambda a, b, d: b),
    "ShiftLeft": (INTEGERS, shift_left),
    "ShiftRight": (INTEGERS, lambda a, b, d: (roomy(a) >> b).astype(a.dtype)),
    "ShiftRightRounded": (INTEGERS, shift_right_rounded),
    "vmuls": (["float"], lambda a, b, d: a * b),
    "vector_dup": (["float"], lambda a, b, d: b),
}
INEXACT = {"Exp": 1, "Ln": 1}


def forms_of(name):
    if name.startswith("v"):
        return [REGISTER, COUNTER]
    return {"Copy": [MASK, BITS, REGISTER], "ShiftRightRounded": MASKED_FORMS}.get(name, ALL_FORMS)


def arithmetic_request(rng, name, types, in_place=False, rule=None):
    to, source = TYPES[types.split()[0]], TYPES[types.split()[-1]]
    per_repeat = 256 // max(size_of(to), size_of(source))
    request = random_request(rng, f"{name} {types}", per_repeat, forms_of(name))
    request.randomise(rng, to, source, source)
    if in_place and to is source:
        request.at = (request.at[1], *request.at[1:])
        request.block = (request.block[0], request.block[0], request.block[2])
        request.repeat = (request.repeat[0], request.repeat[0], request.repeat[2])
    a, b, old = (request.read(i, dtype, per_repeat) for i, dtype in ((1, source), (2, source), (0, to)))
    if name in SCALARS:
        scalar = source(rng.integers(0, 8 * size_of(source) + 1)) if "Shift" in name else values(rng, source, 1)[0]
        request.scalar, b = np.array(scalar).tobytes(), np.full_like(a, scalar)
    rule = rule or (TENSORS | SCALARS)[name][1]
    request.expect(request.places(0, to, per_repeat), rule(a, b, old).astype(to), INEXACT.get(name, 0))
    return request


def requests_for(name, count):
    rng = seeded(name)
    return [
        arithmetic_request(rng, name, types, in_place=i % 4 == 0)
        for types in (TENSORS | SCALARS)[name][0]
        for i in range(count)
    ]


@pytest.mark.parametrize("name", TENSORS | SCALARS)
def test_matches_numpy(probe, name):
    check(probe, requests_for(name, 30))


def test_portable_loops_match_numpy(probe):
    check(
        probe,
        [each for name in TENSORS | SCALARS for each in requests_for(name, 3)],
        env={"ASCSIM_PORTABLE_LOOPS": "1"},
    )


def test_each_compiler_builds_every_call(build, probe, compiler):
    check(
        build(probe.source, compiler=compiler), [each for name in TENSORS | SCALARS for each in requests_for(name, 1)]
    )


@pytest.mark.parametrize(
    ("name", "given", "documented"),
    [
        ("Reciprocal", [-7.152, -7.24, 1.771, -1.339, 4.473], [-0.1396, -0.1382, 0.5645, -0.748, 0.2231]),
        ("Rsqrt", [0.8335, 2.2, 2.672, 2.312, 5.36], [1.094, 0.676, 0.6113, 0.6562, 0.4316]),
    ],
)
def test_an_estimate_gives_the_references_example_and_follows_its_rule_for_every_half(probe, name, given, documented):
    every = np.arange(1 << 16, dtype=np.uint16).view(np.float16).reshape(32, -1)
    pairs = [(np.float16(given), np.float16(documented)), *((part, TENSORS[name][1](part, 0, 0)) for part in every)]
    requests = [Request(f"{name} half", mask=part.size) for part, _ in pairs]
    for request, (part, expected) in zip(requests, pairs, strict=True):
        request.fill(1, part)
        request.expect(np.arange(part.size), expected)
    check(probe, requests)


def test_exp_over_its_whole_range(probe):
    requests = []
    for part in np.linspace(-120, 100, 16 * 1900, dtype=np.float32).reshape(16, -1):
        requests.append(Request("Exp float", mask=part.size))
        requests[-1].fill(1, part)
        requests[-1].expect(np.arange(part.size), np.exp(part.astype(np.float64)).astype(np.float32), ulps=1)
    check(probe, requests)


@pytest.mark.parametrize("name", ["Add", "Sub", "Mul"])
def test_saturation_mode_clamps_all_but_float(probe, name):
    def saturated(a, b, d):
        result = TENSORS[name][1](roomy(a), b, d)
        if a.dtype == np.float32:
            return result
        return (
            narrowed(result, d)
            if is_integer(a.dtype) and a.itemsize == 2
            else np.clip(result, -(2**31), 2**31 - 1)
            if is_integer(a.dtype)
            else np.nan_to_num(result)
        )

    rng = seeded(name)
    requests = [arithmetic_request(rng, name, types, rule=saturated) for types in NUMBERS for _ in range(10)]
    for request in requests:
        request.saturates = True
    check(probe, requests)


def test_running_total_in_src1(probe):
    request = Request("Add float", MASK, 64, 5, at=(0, AREA, 0, 0), repeat=(0, 8, 0))
    rows = request.fill(1, np.arange(320, dtype=np.float32).reshape(5, 64))
    request.expect_from(0, rows.sum(axis=0))
    check(probe, [request])


def test_copy_in_counter_mode_counts_each_repeat(probe):
    request = Request("Copy half", COUNTER, 200, 3, repeat=(16, 13, 0))
    rows = request.fill(1, np.arange(3 * 208, dtype=np.float16).reshape(3, 208))
    for row in range(3):
        request.expect_from(row * 512, rows[row, :200])
    check(probe, [request])


@pytest.mark.parametrize("type_name", NUMBERS)
def test_create_vec_index(probe, type_name):
    rng, dtype = seeded(type_name), TYPES[type_name]
    per_repeat = 256 // size_of(dtype)
    requests = [random_request(rng, f"CreateVecIndex {type_name}", per_repeat, [COUNT, MASK, BITS]) for _ in range(20)]
    for request in requests:
        first = int(rng.integers(-100, 100))
        request.scalar = dtype(first).tobytes()
        repeat, lane = request.lanes(per_repeat)
        request.expect(request.places(0, dtype, per_repeat), (first + repeat * per_repeat + lane).astype(dtype))
    check(probe, requests)


def test_operators_cover_the_whole_tensor(probe):
    def bits(function):
        return lambda a, b: np.packbits(function(a, b), bitorder="little")

    rules = {
        "+": np.add,
        "-": np.subtract,
        "*": np.multiply,
        "/": np.divide,
        "&": np.bitwise_and,
        "|": np.bitwise_or,
        "<": bits(np.less),
        "!=": bits(np.not_equal),
    }
    rng, requests = seeded("operators"), []
    for symbol, rule in rules.items():
        dtype = {"&": np.int32, "|": np.int16, "!=": np.float16}.get(symbol, np.float32)
        request = Request(f"operator{symbol}", mask=256)
        request.expect_from(0, rule(request.fill(1, values(rng, dtype, 256)), request.fill(2, values(rng, dtype, 256))))
        requests.append(request)
    check(probe, requests)
