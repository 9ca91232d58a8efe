"""Fixed inputs for each operator, and the results that its documented formula gives."""

import math
import operator
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from itertools import accumulate
from statistics import fmean, pvariance

from ascsim.spec.operators import Operator

Matrix = Sequence[Sequence[float]]


@dataclass(frozen=True)
class Tensor:
    """One with `expected` values is an output. `type` is the end of a name such as ACL_FLOAT."""

    shape: tuple[int, ...]
    values: Sequence[float]
    expected: Sequence[float] | None = None
    type: str = "FLOAT"


@dataclass(frozen=True)
class Scalar:
    value: float


# A tuple is an aclIntArray, a list is an aclTensorList, and a string is C++.
Argument = Tensor | Scalar | tuple[int, ...] | list[Tensor] | str

_INPUTS = (
    [-2.5, -1, -0.25, 0.5, 0.75, 1.5, 2, 4],
    [0.5, -1, 2, 0.25, -3, 1.5, 4, 1.25],
    [1, 2, 4, 0.5, -2, -1, 8, 0.25],
)
_SCALARS = (0.5, 2.0, 1.5)
_DOMAINS: dict[str, Sequence[Sequence[float]]] = {
    "Sqrt Rsqrt Log Log2 Log10 Log1p Acosh PowTensorTensor PowTensorScalar": ([1, 1.5, 2, 3, 4, 6, 9, 16], _INPUTS[1]),
    "Asin Acos Atanh": ([-0.875, -0.5, -0.25, 0, 0.125, 0.25, 0.5, 0.75],),
    "LogicalAnd LogicalOr LogicalXor LogicalNot": ([0, 0, 1, 1, 0, 0, 1, 1], [0, 1, 0, 1, 1, 0, 1, 0]),
    "BitwiseAndTensor BitwiseOrTensor BitwiseXorTensor": ([0, 1, 2, 3, 12, 10, 255, 6], [5, 1, 3, 4, 10, 6, 15, 0]),
    "SWhere": ([1, 0, 0, 1, 1, 0, 1, 0], *_INPUTS),
    "InplaceMaskedFillScalar": (_INPUTS[0], [1, 0, 0, 1, 1, 0, 1, 0]),
}


def _sigmoid(x: float) -> float:
    return 1 / (1 + math.exp(-x))


def _hard_sigmoid(x: float) -> float:
    return min(max(x / 6 + 0.5, 0), 1)


def _gelu(x: float) -> float:
    return x * (1 + math.tanh(math.sqrt(2 / math.pi) * (x + 0.044715 * x**3))) / 2


# One element of the result, from the inputs in order. A whole-number argument, such as a mode, is 1.
_FORMULAS: dict[str, Callable[..., float]] = {
    "Add Adds": lambda x, y, alpha: x + alpha * y,
    "Sub Subs": lambda x, y, alpha: x - alpha * y,
    "Rsub Rsubs": lambda x, y, alpha: y - alpha * x,
    "Mul Muls": operator.mul,
    "Div Divs": operator.truediv,
    "DivMod DivMods": lambda x, y, _: math.trunc(x / y),
    "FloorDivide FloorDivides": operator.floordiv,
    "RemainderTensorTensor RemainderTensorScalar": operator.mod,
    "FmodTensor FmodScalar": math.fmod,
    "Maximum ClampMin": max,
    "Minimum ClampMax": min,
    "PowTensorTensor PowTensorScalar PowScalarTensor": math.pow,
    "Addcmul": lambda x, y, z, value: x + value * y * z,
    "Addcdiv": lambda x, y, z, value: x + value * y / z,
    "Lerp Lerps": lambda x, end, weight: x + weight * (end - x),
    "Clamp Hardtanh": lambda x, low, high: min(max(x, low), high),
    **{f"{name}Tensor {name}Scalar": getattr(operator, name.lower()) for name in ("Eq", "Ne", "Gt", "Ge", "Lt", "Le")},
    "LogicalAnd BitwiseAndTensor": operator.and_,
    "LogicalOr BitwiseOrTensor": operator.or_,
    "LogicalXor BitwiseXorTensor": operator.xor,
    "LogicalNot": operator.not_,
    "SWhere": lambda condition, x, y: x if condition else y,
    "Abs": abs,
    "Neg": operator.neg,
    "Sign": lambda x: (x > 0) - (x < 0),
    "Square": lambda x: x * x,
    "Round": round,
    "Frac": lambda x: x - math.trunc(x),
    "Rsqrt": lambda x: x**-0.5,
    "Reciprocal": lambda x: 1 / x,
    **{
        name: getattr(math, name.lower())
        for names in (
            "Atan2 IsFinite IsInf Ceil Floor Trunc Sqrt Exp Exp2 Expm1 Log Log2 Log10 Log1p Erf Erfc",
            "Sin Cos Tan Asin Acos Atan Sinh Cosh Tanh Asinh Acosh Atanh",
        )
        for name in names.split()
    },
    "Relu": lambda x: max(x, 0),
    "LeakyRelu": lambda x, slope: x if x > 0 else slope * x,
    "Sigmoid": _sigmoid,
    "LogSigmoid": lambda x: math.log(_sigmoid(x)),
    "Silu": lambda x: x * _sigmoid(x),
    "Swish": lambda x, beta: x * _sigmoid(beta * x),
    "Gelu": _gelu,
    "GeluV2": lambda x, _: _gelu(x),
    "FastGelu": lambda x: x * _sigmoid(1.702 * x),
    "Elu": lambda x, alpha, scale, input_scale: scale * (x if x > 0 else alpha * math.expm1(x * input_scale)),
    "Celu": lambda x, alpha: x if x > 0 else alpha * math.expm1(x / alpha),
    "Selu": lambda x: 1.050701 * (x if x > 0 else 1.673263 * math.expm1(x)),
    "Mish": lambda x: x * math.tanh(math.log1p(math.exp(x))),
    "Softplus": lambda x, beta, threshold: x if beta * x > threshold else math.log1p(math.exp(beta * x)) / beta,
    "Hardsigmoid": _hard_sigmoid,
    "Hardswish": lambda x: x * _hard_sigmoid(x),
    "Threshold": lambda x, threshold, value: x if x > threshold else value,
    "InplaceCopy InplaceFillScalar": lambda _, value: value,
    "InplaceZero": lambda _: 0,
    "InplaceOne": lambda _: 1,
    "InplaceMaskedFillScalar": lambda x, mask, value: value if mask else x,
}


def case_of(op: Operator) -> list[Argument] | None:
    """The arguments of the first phase, without the last two."""
    name = op.in_place_of or op.name
    formula = next((each for names, each in _FORMULAS.items() if name in names.split()), None)
    arguments = _elementwise(op, name, formula) if formula else _others().get(name)
    if arguments is None or not op.name.startswith("Inplace"):
        return arguments
    # The result goes to the first tensor, and there is no other output.
    (result,) = [each for each in arguments if isinstance(each, Tensor) and each.expected is not None]
    first, *rest = [each for each in arguments if each is not result]
    return [replace(first, expected=result.expected), *rest] if isinstance(first, Tensor) else None


def _elementwise(op: Operator, name: str, formula: Callable[..., float]) -> list[Argument]:
    series = iter(next((each for names, each in _DOMAINS.items() if name in names.split()), _INPUTS))
    scalars, kind = iter(_SCALARS), "FLOAT" if op.computes_reals else "INT32"
    inputs = op.declared if op.name.startswith("Inplace") else op.declared[:-1]
    arguments: list[Argument] = []
    columns: list[Sequence[float]] = []
    for parameter in inputs:
        if parameter.kind == "Tensor":
            columns.append(next(series))
            arguments.append(
                Tensor(
                    (2, 4), columns[-1], type="BOOL" if parameter.role == "Mask" or parameter.name == "mask" else kind
                )
            )
        else:
            columns.append([next(scalars) if parameter.kind == "Scalar" else 1] * 8)
            arguments.append(Scalar(columns[-1][0]) if parameter.kind == "Scalar" else "1")
    return [*arguments, _output((2, 4), list(map(formula, *columns)), "BOOL" if op.result == "bool" else kind)]


def _output(shape: tuple[int, ...], expected: Sequence[float], kind: str = "FLOAT") -> Tensor:
    return Tensor(shape, [0] * len(expected), expected, kind)


def _flat(matrix: Matrix) -> list[float]:
    return [value for row in matrix for value in row]


def _others() -> dict[str, list[Argument]]:
    """Operators that are not elementwise. Each works along the rows of one matrix."""
    rows: Matrix = [[1, -2, 3], [0.5, 4, -1.5]]
    right: Matrix = [[2, 0.5], [1, -1], [-0.5, 3]]
    values, truths = _flat(rows), Tensor((2, 3), [1, 1, 1, 0, 1, 0], type="BOOL")
    x, y, gains = Tensor((2, 3), values), Tensor((3, 2), _flat(right)), [1, 0.5, 2]
    product = [sum(map(operator.mul, row, column)) for row in rows for column in zip(*right, strict=True)]
    addend = Tensor((2, 2), [1, 2, 3, 4])
    fused = [0.5 * old + 2 * new for old, new in zip(addend.values, product, strict=True)]
    cube_math_type, float_type, epsilon = "1", "ACL_FLOAT", 1e-5

    def by_row(
        reduce: Callable[[Sequence[float]], float], kind: str = "FLOAT", shape: tuple[int, ...] = (2,)
    ) -> Tensor:
        return _output(shape, [reduce(row) for row in rows], kind)

    def each(change: Callable[[Sequence[float], int], float]) -> Tensor:
        return _output((2, 3), [change(row, at) for row in rows for at in range(3)])

    def batched(tensor: Tensor) -> Tensor:
        return replace(tensor, shape=(1, *tensor.shape))

    def log_sum_exp(row: Sequence[float]) -> float:
        return math.log(sum(map(math.exp, row)))

    def deviation(row: Sequence[float]) -> float:
        return math.sqrt(pvariance(row) + epsilon)

    def root_mean_square(row: Sequence[float]) -> float:
        return math.sqrt(fmean(value * value for value in row) + epsilon)

    largest = by_row(lambda row: row.index(max(row)), "INT64")
    smallest = by_row(lambda row: row.index(min(row)), "INT64")
    return {
        "Matmul": [x, y, _output((2, 2), product), cube_math_type],
        "Mm": [x, y, _output((2, 2), product), cube_math_type],
        "BatchMatMul": [batched(x), batched(y), _output((1, 2, 2), product), cube_math_type],
        "Addmm": [addend, x, y, Scalar(0.5), Scalar(2), _output((2, 2), fused), cube_math_type],
        "Baddbmm": [*map(batched, (addend, x, y)), Scalar(0.5), Scalar(2), _output((1, 2, 2), fused), cube_math_type],
        "Mv": [x, Tensor((3,), gains), by_row(lambda row: sum(map(operator.mul, row, gains))), cube_math_type],
        "Cast": [x, "ACL_INT32", _output((2, 3), list(map(math.trunc, values)), "INT32")],
        "Arange": [Scalar(1), Scalar(3), Scalar(0.5), _output((4,), [1, 1.5, 2, 2.5])],
        "Cat": [[x, Tensor((1, 3), gains)], "0", _output((3, 3), [*values, *gains])],
        "Stack": [[x, Tensor((2, 3), y.values)], "0", _output((2, 2, 3), [*values, *y.values])],
        "Permute": [x, (1, 0), _output((3, 2), _flat(list(zip(*rows, strict=True))))],
        "ReduceSum": [x, (1,), "false", float_type, by_row(sum)],
        "Mean": [x, (1,), "false", float_type, by_row(fmean)],
        "Prod": [x, float_type, _output((1,), [math.prod(values)])],
        "ProdDim": [x, "1", "false", float_type, by_row(math.prod)],
        "Amax": [x, (1,), "false", by_row(max)],
        "Amin": [x, (1,), "false", by_row(min)],
        "Max": [x, _output((1,), [max(values)])],
        "Min": [x, _output((1,), [min(values)])],
        "MaxDim": [x, "1", "false", by_row(max), largest],
        "MinDim": [x, "1", "false", by_row(min), smallest],
        "ArgMax": [x, "1", "false", largest],
        "ArgMin": [x, "1", "false", smallest],
        "All": [truths, (1,), "false", _output((2,), [1, 0], "BOOL")],
        "Any": [truths, (1,), "false", _output((2,), [1, 1], "BOOL")],
        "LogSumExp": [x, (1,), "false", by_row(log_sum_exp)],
        "Cumsum": [x, "1", float_type, each(lambda row, at: list(accumulate(row))[at])],
        "Softmax": [x, "1", each(lambda row, at: math.exp(row[at] - log_sum_exp(row)))],
        "LogSoftmax": [x, "1", each(lambda row, at: row[at] - log_sum_exp(row))],
        "LayerNorm": [
            *(x, (3,), Tensor((3,), gains), Tensor((3,), [0.25] * 3), str(epsilon)),
            each(lambda row, at: (row[at] - fmean(row)) / deviation(row) * gains[at] + 0.25),
            by_row(fmean, shape=(2, 1)),
            by_row(lambda row: 1 / deviation(row), shape=(2, 1)),
        ],
        "RmsNorm": [
            *(x, Tensor((3,), gains), str(epsilon)),
            each(lambda row, at: row[at] / root_mean_square(row) * gains[at]),
            by_row(lambda row: 1 / root_mean_square(row), shape=(2, 1)),
        ],
    }
