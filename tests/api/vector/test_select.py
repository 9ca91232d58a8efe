"""Comparisons and Select against NumPy."""

import numpy as np
import pytest
from api.vector.model import (
    ALL_FORMS,
    AREA,
    BITS,
    COUNT,
    COUNTER,
    MASK,
    REGISTER,
    TYPES,
    check,
    random_request,
    seeded,
    size_of,
    values,
)

RELATIONS = [np.less, np.greater, np.equal, np.less_equal, np.greater_equal, np.not_equal]
EQUAL, LESS_EQUAL = 2, 3


def fill_with_few_values(rng, request, dtype):
    choices = np.concatenate(
        [values(rng, dtype, 6), np.array([0, 1] if dtype is np.int32 else [0.0, -0.0, np.nan], dtype)]
    )
    for operand in (1, 2):
        request.fill(operand, rng.choice(choices, (AREA - 256) // size_of(dtype)))
    request.scalar = choices[0].tobytes()
    return choices[0]


@pytest.mark.parametrize(
    "name",
    [
        *(f"{call} {type_name}" for call in ("Compare", "CompareScalar") for type_name in ("half", "float", "int32_t")),
        "vcmpv_le float",
    ],
)
def test_comparisons_take_whole_repeats(probe, name):
    rng, dtype, requests = seeded(name), TYPES[name.split()[1]], []
    per_repeat, raw = 256 // size_of(dtype), name.startswith("v")
    for _ in range(30):
        request = random_request(rng, name, per_repeat, [REGISTER] if raw else [COUNT, MASK, BITS, REGISTER])
        request.mask = {COUNT: request.repeats * per_repeat, MASK: per_repeat}.get(request.form, 2**per_repeat - 1)
        mode = LESS_EQUAL if raw else EQUAL if dtype is np.int32 else int(rng.integers(6))
        request.extra = (mode,)
        scalar = fill_with_few_values(rng, request, dtype)
        other = scalar if "Scalar" in name else request.read(2, dtype, per_repeat)
        request.expect_from(
            request.at[0], np.packbits(RELATIONS[mode](request.read(1, dtype, per_repeat), other), bitorder="little")
        )
        if request.form == MASK:
            request.mask = 5  # The mask has no effect.
        requests.append(request)
    check(probe, requests)


@pytest.mark.parametrize("type_name", ["half", "float"])
def test_comparison_into_the_register(probe, type_name):
    rng, dtype, requests = seeded(type_name), TYPES[type_name], []
    per_repeat = 256 // size_of(dtype)
    for mode, relation in enumerate(RELATIONS):
        request = random_request(rng, f"GetCmpMask {type_name}", per_repeat, [BITS])
        request.repeats, request.extra = 1, (mode,)
        fill_with_few_values(rng, request, dtype)
        bits = np.zeros(128, bool)
        bits[request.lanes(per_repeat)[1]] = relation(
            request.read(1, dtype, per_repeat), request.read(2, dtype, per_repeat)
        )
        request.expect_from(request.at[0], np.packbits(bits, bitorder="little"))
        requests.append(request)
    check(probe, requests)


@pytest.mark.parametrize(
    ("call", "mode"),
    [
        ("Select", 0),
        ("Select", 2),
        ("SelectScalar", 1),
        ("SetCmpMask0", 0),
        ("SetCmpMask1", 1),
        ("SetCmpMask2", 2),
        ("vsel", 0),
    ],
)
def test_select(probe, call, mode):
    rng, requests = seeded(call), []
    for type_name in (["float"] if call == "vsel" else ["half", "float"]) * 20:
        dtype = TYPES[type_name]
        per_repeat = 256 // size_of(dtype)
        request = random_request(
            rng, f"{call} {type_name}", per_repeat, ALL_FORMS if "Select" in call else [REGISTER, COUNTER]
        )
        request.randomise(rng, dtype, dtype, dtype)
        request.extra, request.scalar = (mode,), dtype(7).tobytes()
        bits = np.unpackbits(request.fill(3, rng.integers(0, 256, 512, np.uint8)), bitorder="little")
        repeat, lane = request.lanes(per_repeat)
        chosen = bits[lane + (repeat * per_repeat if mode else 0)]
        other = dtype(7) if mode == 1 else request.read(2, dtype, per_repeat)
        request.expect(
            request.places(0, dtype, per_repeat), np.where(chosen, request.read(1, dtype, per_repeat), other)
        )
        requests.append(request)
    check(probe, requests)
