"""Random shapes, values and views, and the comparison of results."""

import copy

import numpy as np
from operators.harness import BF16, Tensor

ROUNDS = 25
FLOATS = [np.dtype("f4"), np.dtype("f2"), BF16]
TOLERANCE = {np.dtype("f8"): 1e-9, np.dtype("f4"): 2e-6, np.dtype("f2"): 2e-3, BF16: 1.6e-2}


def pick(rng, choices):
    return choices[rng.integers(len(choices))]


def types_of(operator):
    names = {"float": "f4", "half": "f2", "double": "f8", "bfloat16": BF16}
    return [np.dtype(names.get(name, name)) for name in operator.types if "complex" not in name]


def is_real(dtype):
    return dtype in TOLERANCE


def random_shape(rng, least=0, most=4, *, may_be_empty=True):
    shape = [int(length) for length in rng.integers(1, 6, rng.integers(least, most + 1))]
    if shape and rng.random() < 0.2:
        shape[rng.integers(len(shape))] = 0 if may_be_empty and rng.random() < 0.6 else 67
    return tuple(shape)


def broadcastable(rng, shape):
    return tuple(1 if rng.random() < 0.3 else length for length in shape[rng.integers(len(shape) + 1) // 2 :])


def random_values(rng, shape, dtype, *, special=False):
    if not is_real(dtype):
        return rng.integers(-9 if dtype.kind == "i" else 0, 2 if dtype.kind == "b" else 10, shape).astype(dtype)
    values = np.array(rng.normal(0, 2, shape))
    values = np.where(rng.random(shape) < 0.3, np.round(2 * values) / 2, values)
    if special:
        values = np.where(rng.random(shape) < 0.1, rng.choice([np.nan, np.inf, -np.inf, -0.0], shape), values)
    return values.astype(dtype)


def laid_out(rng, values):
    """The values as a tensor that is contiguous, or has its axes in any order, with gaps and an offset."""
    is_plain = rng.random() < 0.4
    order = range(values.ndim) if is_plain else rng.permutation(values.ndim)
    strides, size = [0] * values.ndim, 1 if is_plain else int(rng.integers(1, 3))
    for axis in reversed(order):
        strides[axis] = size
        size *= max(values.shape[axis], 1) + (0 if is_plain else int(rng.integers(2)))
    offset = 0 if is_plain else int(rng.integers(4))
    tensor = Tensor(random_values(rng, size + offset, values.dtype), values.shape, tuple(strides), offset)
    tensor.array[...] = values
    return tensor


def random_tensor(rng, shape, dtype, **options):
    return laid_out(rng, random_values(rng, shape, dtype, **options))


def wide(array):
    return np.asarray(array).astype("f8" if is_real(array.dtype) else array.dtype if array.dtype == "u8" else "i8")


def check(aclnn, name, arguments, expected, *, computed_in=None, scale=0):
    """`expected` has the values of each output by its position. The rest of every storage must be as it was."""
    code, message, after = aclnn(name, *arguments)
    assert code == 0, message
    for position, before in enumerate(arguments):
        if not isinstance(before, Tensor):
            continue
        wanted, tolerance = copy.deepcopy(before), 0
        if position in expected:
            with np.errstate(all="ignore"):
                wanted.array[...] = np.asarray(expected[position]).astype(before.storage.dtype)
            tolerance = max(TOLERANCE.get(each, 0) for each in (before.storage.dtype, computed_in))
        got = wide(after[position].storage)
        if not is_real(before.storage.dtype):
            np.testing.assert_array_equal(got, wide(wanted.storage), err_msg=f"{name}{arguments}")
            continue
        floor = tolerance * max(scale, 1e-3)
        np.testing.assert_allclose(got, wide(wanted.storage), tolerance, floor, err_msg=f"{name}{arguments}")
