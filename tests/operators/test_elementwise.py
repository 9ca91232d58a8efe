"""Every elementwise operator against NumPy, over types, broadcasting, views and empty tensors."""

import math

import numpy as np
import pytest
from operators.harness import BF16, Tensor
from operators.samples import (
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

erf, erfc = (np.vectorize(each, otypes="d") for each in (math.erf, math.erfc))


def sigmoid(x):
    return 1 / (1 + np.exp(-x))


def gelu_tanh(x):
    return 0.5 * x * (1 + np.tanh(np.sqrt(2 / np.pi) * (x + 0.044715 * x**3)))


def toward_zero(a, b):
    return np.trunc(a / b) if a.dtype.kind == "f" else (a - np.fmod(a, b)) // b


def downward(a, b):
    return np.floor(a / b) if a.dtype.kind == "f" else a // b


def power(a, b):
    if a.dtype.kind == "f":
        return a**b
    return np.where(b >= 0, a ** abs(b), np.where(abs(a) == 1, a ** abs(b), 0))


REFERENCES = {
    "Add Adds": lambda a, b, alpha: a + alpha * b,
    "Sub Subs": lambda a, b, alpha: a - alpha * b,
    "Rsub Rsubs": lambda a, b, alpha: b - alpha * a,
    "Mul Muls": np.multiply,
    "Div Divs": np.divide,
    "DivMod DivMods": lambda a, b, mode: (np.divide, toward_zero, downward)[mode](a, b),
    "FloorDivide FloorDivides": downward,
    "RemainderTensorTensor RemainderTensorScalar": np.remainder,
    "FmodTensor FmodScalar": np.fmod,
    "Maximum ClampMin": np.maximum,
    "Minimum ClampMax": np.minimum,
    "PowTensorTensor PowTensorScalar PowScalarTensor": power,
    "Addcmul": lambda a, b, c, value: a + value * b * c,
    "Addcdiv": lambda a, b, c, value: a + (value * b / c if a.dtype.kind == "f" else toward_zero(value * b, c)),
    "Lerp Lerps": lambda a, b, weight: a + weight * (b - a),
    "Clamp Hardtanh": np.clip,
    "EqTensor EqScalar": np.equal,
    "NeTensor NeScalar": np.not_equal,
    "GtTensor GtScalar": np.greater,
    "GeTensor GeScalar": np.greater_equal,
    "LtTensor LtScalar": np.less,
    "LeTensor LeScalar": np.less_equal,
    "LogicalAnd": np.logical_and,
    "LogicalOr": np.logical_or,
    "LogicalXor": np.logical_xor,
    "LogicalNot": np.logical_not,
    "BitwiseAndTensor": np.bitwise_and,
    "BitwiseOrTensor": np.bitwise_or,
    "BitwiseXorTensor": np.bitwise_xor,
    "SWhere": np.where,
    "Neg": np.negative,
    "Frac": lambda x: x - np.trunc(x),
    "Rsqrt": lambda x: 1 / np.sqrt(x),
    "Erf": erf,
    "Erfc": erfc,
    "Relu": lambda x: np.maximum(x, 0),
    "LeakyRelu": lambda x, slope: np.where(x > 0, x, slope * x),
    "Sigmoid": sigmoid,
    "LogSigmoid": lambda x: -np.logaddexp(0, -x),
    "Silu": lambda x: x * sigmoid(x),
    "Swish": lambda x, beta: x * sigmoid(beta * x),
    "Gelu": gelu_tanh,
    "GeluV2": lambda x, approximate: gelu_tanh(x) if approximate else x * (1 + erf(x / np.sqrt(2))) / 2,
    "FastGelu": lambda x: x / (1 + np.exp(-1.702 * x)),
    "Elu": lambda x, alpha, scale, inner: np.where(x > 0, scale * x, alpha * scale * np.expm1(x * inner)),
    "Celu": lambda x, alpha: np.where(x > 0, x, alpha * np.expm1(x / alpha)),
    "Selu": lambda x: 1.0507009873554805 * np.where(x > 0, x, 1.6732632423543772 * np.expm1(x)),
    "Mish": lambda x: x * np.tanh(np.logaddexp(0, x)),
    "Softplus": lambda x, beta, threshold: np.where(beta * x > threshold, x, np.logaddexp(0, beta * x) / beta),
    "Hardsigmoid": lambda x: np.clip(x + 3, 0, 6) / 6,
    "Hardswish": lambda x: x * np.clip(x + 3, 0, 6) / 6,
    "Threshold": lambda x, threshold, value: np.where(x <= threshold, value, x),
}
REFERENCE_OF = {name: reference for names, reference in REFERENCES.items() for name in names.split()}
OPERATORS = [each for each in all_operators() if each.formula]


def reference_of(name):
    """The rest have NumPy's names."""
    return REFERENCE_OF.get(name) or getattr(
        np, f"arc{name[1:]}" if name[:4] in ("Asin", "Acos", "Atan") else name.lower()
    )


def promoted(a, b):
    """The documented table: as NumPy within a kind, and the higher kind's type between kinds."""
    if is_real(a) != is_real(b):
        return a if is_real(a) else b
    if BF16 in (a, b) and a != b:
        return np.dtype("f8" if "f8" in (a, b) else "f4")
    return np.promote_types(a, b)


def random_types(rng, operator, count):
    types = types_of(operator)
    first = pick(rng, types)
    mixable = [each for each in types if each.kind != "u" or each == "u1"]
    if first not in mixable or operator.in_place_of or rng.random() < 0.5:
        return [first] * count
    return [first, *(pick(rng, mixable) for _ in range(count - 1))]


def random_call(rng, operator):
    """The inputs, and the type that they are computed in."""
    inputs = [each for each in operator.parameters if each.role != "Output"]
    tensors = [each for each in inputs if each.kind == "Tensor" and each.role != "Mask"]
    types = dict(zip(tensors, random_types(rng, operator, len(tensors)), strict=True))
    common = types[tensors[0]]
    for each in types.values():
        common = promoted(common, each)
    takes_real = any(each.role == "Operand" for each in inputs) and not operator.in_place_of and rng.random() < 0.3
    common = np.dtype("f4") if takes_real and not is_real(common) else common
    scalar_type = np.dtype("f4" if is_real(common) else "?" if common == "?" else "u1" if common.kind == "u" else "i8")
    shape, arguments = random_shape(rng), []
    for each in inputs:
        if each.kind == "Tensor":
            own = shape if not arguments and operator.in_place_of else broadcastable(rng, shape)
            arguments.append(random_tensor(rng, own, types.get(each, np.dtype("?")), special=True))
        elif each.kind == "Scalar":
            arguments.append(random_values(rng, 1, scalar_type)[0])
        else:
            arguments.append(int(rng.integers(each.limits[0], each.limits[1] + 1)))
    makes_real = operator.result == "float" or (operator.family == "division" and arguments[-1] == 0)
    return arguments, np.dtype("f4") if makes_real and not is_real(common) else common


def as_operand(argument, common, is_compared):
    if isinstance(argument, int):
        return argument
    if isinstance(argument, Tensor):
        return wide(argument.array.astype(common))
    return wide(argument.astype("f4" if common in ("f2", BF16) and not is_compared else common))


@pytest.mark.parametrize("operator", OPERATORS, ids=lambda each: each.name)
def test_agrees_with_numpy(aclnn, rng, operator):
    reference = reference_of(operator.in_place_of or operator.name)
    checked = 0
    while checked < ROUNDS:
        arguments, common = random_call(rng, operator)
        is_compared = operator.result == "bool"
        with np.errstate(all="ignore"):
            expected = np.asarray(reference(*(as_operand(each, common, is_compared) for each in arguments)))
            expected = expected if is_compared else expected.astype(common)
        if not operator.in_place_of:
            is_wider = not operator.same_type and rng.random() < 0.2
            arguments.append(random_tensor(rng, expected.shape, np.dtype("f4") if is_wider else expected.dtype))
        elif is_real(expected.dtype) and not is_real(arguments[0].storage.dtype):
            assert aclnn(operator.name, *arguments)[0] == 161002
            continue
        position = 0 if operator.in_place_of else len(arguments) - 1
        check(aclnn, operator.name, arguments, {position: expected}, computed_in=common)
        checked += 1


def test_long_tensors_and_full_width_integers(aclnn, rng):
    a, b = (rng.integers(-(2**63), 2**63, (3, 5000)) for _ in range(2))
    out = random_tensor(rng, a.shape, a.dtype)
    check(aclnn, "Mul", [laid_out(rng, a), laid_out(rng, b[0]), out], {2: a * b[0]})
    a, b = a.view("u8"), b.view("u8")
    check(aclnn, "GtTensor", [laid_out(rng, a), laid_out(rng, b), laid_out(rng, a < b)], {2: a > b})


def test_scalars_that_are_left_out(aclnn, rng):
    for dtype in map(np.dtype, ("f4", "i8")):
        x, out = (random_tensor(rng, (40,), dtype) for _ in range(2))
        check(aclnn, "Clamp", [x, None, np.int32(1), out], {3: np.minimum(x.array, 1)})
        check(aclnn, "Clamp", [x, np.int32(1), None, out], {3: np.maximum(x.array, 1)})
    x, out = (random_tensor(rng, (40,), np.dtype("f4")) for _ in range(2))
    check(aclnn, "Swish", [x, None, out], {2: wide(x.array) * sigmoid(wide(x.array))})
