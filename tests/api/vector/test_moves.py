"""Gathers, transposes and sorts against NumPy."""

import numpy as np
import pytest
from api.vector.model import (
    AREA,
    BITS,
    COUNT,
    MASK,
    REGISTER,
    RESULTS,
    TYPES,
    Request,
    check,
    random_request,
    seeded,
    size_of,
    values,
)

FLOATS = ["half", "float"]
PLAIN, TO_NHWC, TO_NCHW = 10, 11, 12


def requests_of(name, count, forms):
    """Random requests over random bits, each with the unsigned type of its elements."""
    rng, word = seeded(name), np.dtype(f"u{size_of(TYPES[name.split()[1]])}")
    for _ in range(count):
        request = random_request(rng, name, min(256 // word.itemsize, 128), forms)
        request.image[:RESULTS] = rng.integers(0, 256, RESULTS, np.uint8)
        yield rng, request, word


@pytest.mark.parametrize("name", ["Gather half", "Gather float", "vgather float", "Scatter half", "Scatter float"])
def test_gather_and_scatter(probe, name):
    requests, scatters = [], "Scatter" in name
    for rng, request, word in requests_of(name, 20, [REGISTER] if name[0] == "v" else [COUNT, MASK, BITS]):
        per_repeat = 256 // word.itemsize
        request.block, request.extra = (1, 1, 1), (word.itemsize * int(rng.integers(0, 9)),)
        request.mask %= 1500 if request.form == COUNT else 2**128
        offsets = request.fill(2, (rng.permutation(1500) * word.itemsize).astype(np.uint32))
        repeat, lane = request.lanes(per_repeat)
        indexed = (request.at[not scatters] + request.extra[0] + offsets[repeat * per_repeat + lane]) // word.itemsize
        if scatters:
            request.expect(indexed, request.read(1, word, per_repeat))
        else:
            request.expect(request.places(0, word, per_repeat), request.image.view(word)[indexed])
        requests.append(request)
    check(probe, requests, chip="310P3" if scatters else None)


@pytest.mark.parametrize("name", ["Brcb half", "Brcb float", "vbrcb float", "Gatherb half", "Gatherb float"])
def test_whole_blocks(probe, name):
    requests = []
    for rng, request, word in requests_of(name, 10, [MASK]):
        per_block = 32 // word.itemsize
        source = request.image[request.at[1] :].view(word)
        request.mask = 8 * per_block
        if "Gatherb" in name:
            blocks = request.fill(2, (32 * rng.integers(0, 200, 8 * request.repeats)).astype(np.uint32)) // 32
            data = source.reshape(-1, per_block)[blocks].ravel()
        else:
            data = source[: 8 * request.repeats].repeat(per_block)
        request.expect(request.places(0, word, request.mask), data)
        requests.append(request)
    check(probe, requests)


@pytest.mark.parametrize("name", ["GatherMask half", "GatherMask float", "vreducev2 float"])
def test_gather_mask(probe, name):
    built_in = {1: [1, 0], 2: [0, 1], 3: [1, 0, 0, 0], 4: [0, 1, 0, 0], 5: [0, 0, 1, 0], 6: [0, 0, 0, 1], 7: [1]}
    requests = []
    for rng, request, word in requests_of(name, 40, [REGISTER] if name[0] == "v" else [COUNT, MASK]):
        per_block, pattern = 32 // word.itemsize, int(rng.integers(8) * rng.integers(2))
        request.extra, request.mask = (pattern,), int(rng.integers(0, 200))
        lane = np.arange(request.mask if request.form == COUNT else 8 * per_block)
        kept = [np.array([], word)]
        for repeat in range(request.repeats):
            blocks = repeat * request.repeat[1] + lane // per_block * request.block[1]
            data = request.image[request.at[1] :].view(word)[blocks * per_block + lane % per_block]
            own = np.unpackbits(
                request.image[request.at[2] + 32 * repeat * request.repeat[2] :][:32], bitorder="little"
            )
            kept.append(data[np.resize(built_in.get(pattern, own), lane.size) == 1])
        request.expect_from(request.at[0], np.concatenate(kept))
        request.expect_from(RESULTS, np.uint64(sum(map(len, kept))))
        requests.append(request)
    check(probe, requests)


def test_transposes(probe):
    rng, requests = seeded("transposes"), []
    for name, at, extra in [
        ("Transpose16", 0, ()),
        ("Transpose16", AREA, ()),
        ("Transpose uint16_t", 0, (0, 0, 16, 16, PLAIN)),
    ]:
        requests.append(Request(name, at=(at, AREA, 0, 0), extra=extra))
        requests[-1].expect_from(at, requests[-1].fill(1, values(rng, np.uint16, 256).reshape(16, 16)).T)
    for type_name in ("uint8_t", "uint16_t", "float") * 3:
        n, c, h, w = shape = (int(rng.integers(1, 3)), int(rng.integers(1, 12)), int(rng.integers(1, 3)), 32)
        nchw = values(rng, TYPES[type_name], n * c * h * w).reshape(shape)
        for kind, source, result in (
            (TO_NHWC, nchw, nchw.transpose(0, 2, 3, 1)),
            (TO_NCHW, nchw.transpose(0, 2, 3, 1), nchw),
        ):
            requests.append(Request(f"Transpose {type_name}", extra=(*shape, kind)))
            requests[-1].fill(1, source)
            requests[-1].expect_from(0, result)
    check(probe, requests)


@pytest.mark.parametrize("type_name", ["uint8_t", "uint16_t", "float"])
def test_trans_data_to_5hd(probe, type_name):
    requests = []
    for rng, request, word in requests_of(f"TransDataTo5HD {type_name}", 24, [MASK]):
        request.block, request.repeat = (6, int(rng.integers(0, 5)), 0), (1, int(rng.integers(0, 17)), 0)
        high_halves = rng.integers(0, 2, 2) * (word.itemsize == 1)
        request.extra = (*map(int, high_halves), int(rng.integers(3)))
        per_block = 32 // word.itemsize
        used = min(per_block, 16)

        def places(operand, repeat, request=request, word=word, per_block=per_block, used=used):
            blocks = np.arange(16) * request.block[operand] + repeat * request.repeat[operand]
            start = request.at[operand] // word.itemsize + (per_block - used) * request.extra[operand]
            return start + blocks[:, None] * per_block + np.arange(used)

        for repeat in [1] if request.repeats == 1 else range(request.repeats):
            request.expect(places(0, repeat).ravel(), request.image.view(word)[places(1, repeat)].T.ravel())
        requests.append(request)
    check(probe, requests)


@pytest.mark.parametrize("weight_per_block", [False, True])
def test_bilinear_interpolation(probe, weight_per_block):
    rng, rows, terms = seeded("bilinear"), 3, 4
    request = Request(
        "BilinearInterpolation", BITS, 2**128 - 2**20, rows, repeat=(10, 0, 0), extra=(terms, weight_per_block, 160)
    )
    table = request.fill(1, values(rng, np.float16, 1600, special=False).reshape(100, 16))
    blocks = request.fill(2, 32 * rng.integers(0, 100, (rows, terms, 8), np.uint32)) // 32
    weights = request.fill(3, values(rng, np.float16, rows * terms * 8, special=False))
    products = table[blocks] * (weights if weight_per_block else weights[: rows * terms]).reshape(rows, terms, -1, 1)
    total = products[:, 0] + products[:, 1] + products[:, 2] + products[:, 3]
    request.expect(request.places(0, np.float16, 128), total.reshape(rows, 128)[:, 20:].ravel())
    check(probe, [request])


def scores(rng, dtype, count):
    return rng.choice(np.array([*range(-6, 7), np.inf, -np.inf], dtype), count)


def descending(keys):
    return np.argsort(-keys, axis=-1, kind="stable")


def records(rng, dtype, keys, pairs):
    """Pairs or proposals with these scores, as rows of bytes."""
    rows = rng.integers(0, 256, (keys.size, 8 if pairs else 8 * size_of(dtype)), np.uint8)
    rows.view(dtype)[:, 0 if pairs else 4] = keys
    return rows


@pytest.mark.parametrize("type_name", FLOATS)
def test_sort32_is_stable(probe, type_name):
    rng, request = seeded(type_name), Request(f"Sort32 {type_name}", repeats=5)
    keys = request.fill(1, scores(rng, TYPES[type_name], 160)).reshape(5, 32)
    indices = request.fill(2, values(rng, np.uint32, 160)).reshape(5, 32)
    columns = [np.take_along_axis(each, descending(keys), 1) for each in (keys.view(f"u{keys.itemsize}"), indices)]
    request.expect_from(0, np.stack(columns, -1).astype(np.uint32))
    check(probe, [request])


@pytest.mark.parametrize("type_name", FLOATS)
def test_proposals(probe, type_name):
    rng, dtype = seeded(type_name), TYPES[type_name]
    keys, word = scores(rng, dtype, 48), f"u{size_of(dtype)}"
    proposals = records(rng, dtype, keys, pairs=False).view(word)
    sort, extract, concat = (
        Request(f"{name} {type_name}", repeats=3, extra=(2,))
        for name in ("RpSort16", "ProposalExtract", "ProposalConcat")
    )
    sort.expect_from(0, sort.fill(1, proposals)[(descending(keys.reshape(3, 16)) + np.c_[0:48:16]).ravel()])
    extract.expect_from(0, extract.fill(1, proposals)[:, 2])
    concat.expect(np.arange(48) * 8 + 2, concat.fill(1, keys))
    check(probe, [sort, extract, concat], chip="310P3")


@pytest.mark.parametrize("type_name", FLOATS)
@pytest.mark.parametrize("call", ["MrgSort", "MrgSort4"])
def test_merges(probe, call, type_name):
    rng, dtype, pairs, requests = seeded(call + type_name), TYPES[type_name], call == "MrgSort", []
    for _ in range(20):
        lists, stops = int(rng.integers(2, 5)), pairs and rng.random() < 0.4
        repeats = 3 if lists == 4 and not stops else 1
        lengths = np.full(4, rng.integers(1, 16)) if repeats > 1 else rng.integers(1, 30, 4)
        request = Request(f"{call} {type_name}", repeats=repeats, extra=(*lengths, stops, 2**lists - 1))
        sources, merged = [], []
        for _ in range(repeats):
            keys = np.concatenate([-np.sort(-scores(rng, dtype, length)) for length in lengths[:lists]])
            sources.append(records(rng, dtype, keys, pairs))
            order, ends = descending(keys), np.cumsum(lengths[:lists])
            if stops:
                order = order[: np.isin(order, ends - 1).argmax() + 1]
                request.expect_from(RESULTS, np.bincount(np.searchsorted(ends, order, "right"), minlength=4))
            merged.append(sources[-1][order])
        request.fill(1, np.concatenate(sources))
        request.expect_from(0, np.concatenate(merged))
        requests.append(request)
    check(probe, requests, chip=None if pairs else "310P3")
