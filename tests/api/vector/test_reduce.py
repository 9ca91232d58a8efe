"""Reductions against NumPy, with sums added in the documented order."""

import functools

import numpy as np
import pytest
from api.vector.model import (
    BITS,
    COUNT,
    COUNTER,
    MASK,
    REGISTER,
    RESULTS,
    TYPES,
    Request,
    check,
    random_request,
    seeded,
    size_of,
)

pytestmark = pytest.mark.filterwarnings("ignore::RuntimeWarning")

VALUE_INDEX, INDEX_VALUE, ONLY_VALUE, ONLY_INDEX = range(4)
MASKED = [MASK, BITS, REGISTER, COUNTER]
# The group, the operation and the forms that the probe offers.
GROUPED = {
    "ReducePairElemSUM": ("pair", "sum", MASKED),
    "PairReduceSum": ("pair", "sum", [BITS]),
    **{f"ReduceDataBlock{kind.upper()}": ("block", kind, MASKED) for kind in ("sum", "max", "min")},
    **{f"BlockReduce{kind.title()}": ("block", kind, [BITS]) for kind in ("sum", "max", "min")},
    **{f"ReduceRepeat{kind.upper()}": ("repeat", kind, MASKED) for kind in ("sum", "max", "min")},
    **{f"WholeReduce{kind.title()}": ("repeat", kind, [BITS]) for kind in ("sum", "max", "min")},
    "RepeatReduceSum": ("repeat", "sum", [MASK]),
    "vcmax": ("repeat", "max", [REGISTER]),
    "vcadd": ("repeat", "sum", [REGISTER]),
    "vcgmin": ("block", "min", [REGISTER]),
}


def tree_sum(lanes, data, width):
    level = np.zeros(width, data.dtype)
    level[lanes] = data
    while level.size > 1:
        level = level[0::2] + level[1::2]
    return level[0]


def best(kind, data):
    return np.argmax(data) if kind == "max" else np.argmin(data)


def expect_extreme(request, offset, order, value, index):
    size = value.itemsize
    if order != ONLY_INDEX:
        request.expect_from(offset + size * (order == INDEX_VALUE), value)
    if order != ONLY_VALUE:
        request.expect_from(
            offset + size * (order == VALUE_INDEX), np.array(index, "u4" if order == ONLY_INDEX else f"u{size}")
        )


def grouped_request(rng, name, type_name):
    group, kind, forms = GROUPED[name]
    dtype = TYPES[type_name]
    size = size_of(dtype)
    per_repeat = 256 // size
    width = {"pair": 2, "block": 32 // size, "repeat": per_repeat}[group]
    order = int(rng.integers(4)) if group == "repeat" and kind != "sum" else ONLY_VALUE
    result_bytes = {ONLY_VALUE: size, ONLY_INDEX: 4}.get(order, 2 * size)

    request = random_request(rng, f"{name} {type_name}", per_repeat, forms)
    request.randomise(rng, dtype, dtype, special=rng.random() < 0.3)
    request.extra, request.repeat = (order,), (int(rng.integers(1, 4)), *request.repeat[1:])
    repeat, lane = request.lanes(per_repeat)
    data = request.read(1, dtype, per_repeat)
    slots = repeat * request.repeat[0] * (per_repeat // width) + lane // width
    for slot in np.unique(slots):
        lanes, members, offset = lane[slots == slot] % width, data[slots == slot], request.at[0] + slot * result_bytes
        if kind == "sum":
            request.expect_from(offset, tree_sum(lanes, members, width))
        else:
            expect_extreme(request, offset, order, members[best(kind, members)], lanes[best(kind, members)])
    return request


@pytest.mark.parametrize("name", GROUPED)
def test_groups(probe, name):
    rng = seeded(name)
    types = ["float"] if name.startswith("v") else ["half", "float"]
    check(probe, [grouped_request(rng, name, type_name) for type_name in types for _ in range(16)])


@pytest.mark.parametrize("type_name", ["half", "float"])
@pytest.mark.parametrize("kind", ["sum", "max", "min"])
def test_whole_tensor(probe, kind, type_name):
    rng, dtype, requests = seeded(kind + type_name), TYPES[type_name], []
    per_repeat = 256 // size_of(dtype)
    for _ in range(40):
        request = random_request(rng, f"Reduce{kind.title()} {type_name}", per_repeat, [COUNT, MASK, BITS])
        request.block, request.extra = (1, 1, 1), (int(rng.integers(2)),)
        request.randomise(rng, dtype, dtype, special=rng.random() < 0.2)
        repeat, lane = request.lanes(per_repeat)
        data = request.read(1, dtype, per_repeat)
        if data.size and kind == "sum":
            sums = np.array([tree_sum(lane[repeat == i], data[repeat == i], per_repeat) for i in np.unique(repeat)])
            total = functools.reduce(np.add, sums) if request.form == COUNT else tree_sum(range(sums.size), sums, 64)
            request.expect_from(request.at[0], total)
            if request.form == COUNT:
                request.expect_from(RESULTS, total)
        elif data.size:
            index = request.places(1, dtype, per_repeat)[best(kind, data)] - request.at[1] // size_of(dtype)
            expect_extreme(
                request, request.at[0], VALUE_INDEX if request.extra[0] else ONLY_VALUE, data[best(kind, data)], index
            )
        requests.append(request)
    check(probe, requests)


def test_the_register_holds_the_extreme_of_all_repeats(probe):
    request = Request("WholeReduceMin float", BITS, 2**64 - 1, 3, repeat=(1, 8, 8), extra=(ONLY_VALUE, 1))
    data = request.fill(1, seeded("register").permutation(192).astype(np.float32) + 5)
    request.expect_from(0, data.reshape(3, 64).min(axis=1))
    request.expect_from(RESULTS, data.min())
    request.expect_from(RESULTS + 8, np.uint32(data.argmin()))
    check(probe, [request])


def test_a_saturating_sum_clamps_at_each_level(probe):
    request = Request("ReduceDataBlockSUM half", MASK, 4, saturates=True)
    request.fill(1, np.array([60000, 60000, -30000, 100], np.float16))
    request.expect_from(0, np.float16(65504) + (np.float16(-30000) + np.float16(100)))
    check(probe, [request])
