"""The operators that are no formula, against NumPy."""

import numpy as np
import pytest
from operators.harness import ACL_TYPES, BF16
from operators.samples import (
    FLOATS,
    ROUNDS,
    broadcastable,
    check,
    is_real,
    laid_out,
    pick,
    random_shape,
    random_tensor,
    random_values,
    types_of,
    wide,
)

from ascsim.spec.operators import all_operators

CASES = {}


def case(names):
    """Registers a function of (rng, name, dtype) that gives the arguments and the outputs' values by position."""
    return lambda function: CASES.update(dict.fromkeys(names.split(), function))


def with_output(rng, arguments, expected, dtype, *after):
    out = random_tensor(rng, np.shape(expected), np.dtype(dtype))
    return [*arguments, out, *after], {len(arguments): expected}


def random_axis(rng, rank):
    return int(rng.integers(-rank, rank))


def random_axes(rng, rank):
    chosen = rng.permutation(rank)[: rng.integers(rank + 1)]
    return tuple(int(axis - rank * rng.integers(2)) for axis in chosen)


@case("Cast InplaceCopy")
def _(rng, name, dtype):
    to, shape = pick(rng, list(ACL_TYPES)), random_shape(rng)
    values = random_values(rng, broadcastable(rng, shape), dtype, special=is_real(to))
    x = laid_out(rng, abs(values) if to.kind == "u" else values)
    if name == "Cast":
        return with_output(rng, [x, to], wide(x.array), to)
    return [random_tensor(rng, shape, to), x], {0: wide(x.array)}


@case("InplaceFillScalar InplaceZero InplaceOne InplaceMaskedFillScalar")
def _(rng, name, dtype):
    x, value = random_tensor(rng, random_shape(rng), dtype), np.float32(3)
    mask = random_tensor(rng, broadcastable(rng, x.shape), np.dtype("?"))
    return {
        "InplaceFillScalar": ([x, value], {0: 3}),
        "InplaceZero": ([x], {0: 0}),
        "InplaceOne": ([x], {0: 1}),
        "InplaceMaskedFillScalar": ([x, mask, value], {0: np.where(mask.array, 3, wide(x.array))}),
    }[name]


@case("Arange")
def _(rng, name, dtype):
    number = np.float32 if is_real(dtype) else np.int64
    start, step = number(rng.integers(-50, 50) / 4), number(pick(rng, [-3, 1, 2.5]))
    end = number(start + step * rng.integers(3000))
    return with_output(rng, [start, end, step], np.arange(float(start), float(end), float(step)), dtype)


@case("Cat Stack")
def _(rng, name, dtype):
    shape = random_shape(rng, 1)
    axis, parts = random_axis(rng, len(shape) + (name == "Stack")), []
    for _ in range(rng.integers(1, 4)):
        own = list(shape)
        if name == "Cat":
            own[axis] = int(rng.integers(4))
        parts.append(random_tensor(rng, tuple(own), dtype))
    join = np.concatenate if name == "Cat" else np.stack
    return with_output(rng, [parts, axis], join([each.array for each in parts], axis), dtype)


@case("Permute")
def _(rng, name, dtype):
    x = random_tensor(rng, random_shape(rng), dtype)
    axes = tuple(map(int, rng.permutation(len(x.shape))))
    return with_output(rng, [x, axes], x.array.transpose(axes), dtype)


@case("ReduceSum Mean Amax Amin All Any LogSumExp")
def _(rng, name, dtype):
    x = random_tensor(rng, random_shape(rng, may_be_empty=name not in ("Amax", "Amin")), dtype, special=name[0] == "A")
    axes, keep = random_axes(rng, len(x.shape)), int(rng.integers(2))
    along = {"axis": axes or None, "keepdims": bool(keep)}
    if name in ("ReduceSum", "Mean"):
        to = pick(rng, [dtype, np.dtype("f4")]) if name == "ReduceSum" or is_real(dtype) else np.dtype("f4")
        values = wide(x.array.astype(to))
        total = values.sum(**along) / (np.ones(x.shape).sum(**along) if name == "Mean" else 1)
        return with_output(rng, [x, axes, keep, to], total if is_real(to) else total.astype("i8"), to)
    if name == "LogSumExp":
        return with_output(rng, [x, axes, keep], np.log(np.exp(wide(x.array)).sum(**along)), "f4")
    expected = getattr(np, name.lower())(wide(x.array), **along)
    return with_output(rng, [x, axes, keep], expected, "?" if name in ("All", "Any") else dtype)


@case("Max Min Prod")
def _(rng, name, dtype):
    x = random_tensor(rng, random_shape(rng, 0, 2, may_be_empty=name == "Prod"), dtype)
    return with_output(rng, [x, dtype] if name == "Prod" else [x], getattr(np, name.lower())(wide(x.array)), dtype)


@case("ProdDim Cumsum")
def _(rng, name, dtype):
    x = random_tensor(rng, random_shape(rng, 1), dtype)
    axis, keep = random_axis(rng, len(x.shape)), int(rng.integers(2))
    if name == "Cumsum":
        return with_output(rng, [x, axis, dtype], wide(x.array).cumsum(axis), dtype)
    return with_output(rng, [x, axis, keep, dtype], wide(x.array).prod(axis, keepdims=bool(keep)), dtype)


@case("MaxDim MinDim ArgMax ArgMin")
def _(rng, name, dtype):
    x = random_tensor(rng, random_shape(rng, 1, may_be_empty=False), dtype, special=True)
    axis, keep = random_axis(rng, len(x.shape)), int(rng.integers(2))
    best, index = (np.max, np.argmax) if "Max" in name else (np.min, np.argmin)
    best, index = (each(wide(x.array), axis, keepdims=bool(keep)) for each in (best, index))
    if name.startswith("Arg"):
        return with_output(rng, [x, axis, keep], index, pick(rng, ["i4", "i8"]))
    arguments, expected = with_output(
        rng, [x, axis, keep], best, dtype, random_tensor(rng, np.shape(index), np.dtype("i4"))
    )
    return arguments, expected | {4: index}


@case("Softmax LogSoftmax")
def _(rng, name, dtype):
    shape = random_shape(rng, 1)
    x, axis = laid_out(rng, (wide(random_values(rng, shape, dtype)) + 100).astype(dtype)), random_axis(rng, len(shape))
    shares = np.exp(wide(x.array)) / np.exp(wide(x.array)).sum(axis, keepdims=True)
    return with_output(rng, [x, axis], shares if name == "Softmax" else np.log(shares), dtype)


@case("LayerNorm RmsNorm")
def _(rng, name, dtype):
    row = random_shape(rng, 1, 2, may_be_empty=False)
    x = random_tensor(rng, random_shape(rng, 0, 2) + row, dtype)
    weight, bias = (random_tensor(rng, row, dtype) for _ in range(2))
    values, along = wide(x.array), {"axis": tuple(range(-len(row), 0)), "keepdims": True}
    mean = values.mean(**along) * (name == "LayerNorm")
    scale = 1 / np.sqrt(((values - mean) ** 2).mean(**along) + 1e-3)
    out, means, scales = (
        random_tensor(rng, each.shape, to) for each, to in ((x, dtype), (mean, FLOATS[0]), (mean, FLOATS[0]))
    )
    result = (values - mean) * scale
    if name == "RmsNorm":
        return [x, weight, 1e-3, out, scales], {3: result * wide(weight.array), 4: scale}
    if rng.random() < 0.3:
        return [x, row, None, None, 1e-3, out, None, scales], {5: result, 7: scale}
    result = result * wide(weight.array) + wide(bias.array)
    return [x, row, weight, bias, 1e-3, out, means, scales], {5: result, 6: mean, 7: scale}


@case("Matmul Mm Mv BatchMatMul Addmm Baddbmm InplaceAddmm InplaceBaddbmm")
def _(rng, name, dtype):
    m, k, n = random_shape(rng, 3, 3)
    batch = random_shape(rng, 0, 2) if name == "Matmul" else random_shape(rng, 1, 1) if "Ba" in name else ()
    shapes = [(*batch, m, k), (k,) if name == "Mv" else (*batch, k, n)]
    if name == "Matmul":
        shapes = [(k,) if rng.random() < 0.2 else broadcastable(rng, batch) + each[-2:] for each in shapes]
    a, b = (random_tensor(rng, each, dtype) for each in shapes)
    product = wide(a.array) @ wide(b.array)
    if "dd" not in name:
        return with_output(rng, [a, b], product, dtype, 0)
    is_in_place = name.startswith("Inplace")
    c = random_tensor(rng, product.shape if is_in_place else broadcastable(rng, product.shape), dtype)
    arguments, result = [c, a, b, np.float32(0.5), np.int32(2)], 0.5 * wide(c.array) + 2 * product
    return ([*arguments, 0], {0: result}) if is_in_place else with_output(rng, arguments, result, dtype, 0)


@pytest.mark.parametrize("operator", [each for each in all_operators() if not each.formula], ids=lambda each: each.name)
def test_agrees_with_numpy(aclnn, rng, operator):
    for _ in range(2 * ROUNDS):
        with np.errstate(all="ignore"):
            arguments, expected = CASES[operator.name](rng, operator.name, pick(rng, types_of(operator)))
        check(aclnn, operator.name, arguments, expected)


@pytest.mark.parametrize(("mode", "fraction_bits"), [(0, 23), (1, 11), (2, 10), (3, 11)])
def test_cube_math_type_rounds_the_factors(aclnn, rng, mode, fraction_bits):
    x = (1 + rng.random((64, 1))).astype("f4")
    expected = np.round(x.astype("f8") * 2**fraction_bits) / 2**fraction_bits
    one = laid_out(rng, np.ones((1, 1), "f4"))
    check(aclnn, "Mm", *with_output(rng, [laid_out(rng, x), one], expected, "f4", mode))


def test_cast_rounds_to_even_and_saturates(aclnn, rng):
    x = laid_out(rng, np.array([1 + 2**-8, 1 + 3 * 2**-8, 3e9, -3e9, -1.9], "f4"))
    check(aclnn, "Cast", *with_output(rng, [x, np.dtype("i4")], [1, 1, 2**31 - 1, -(2**31), -1], "i4"))
    _, _, (_, _, out) = aclnn("Cast", x, BF16, random_tensor(rng, (5,), BF16))
    assert list(wide(out.array)[:2]) == [1, 1 + 2**-6]
