"""Symbolic values: numbers, unknowns, and operations on them that fold as far as they can."""

import itertools
import operator
from collections.abc import Callable, Iterable
from typing import Any
from weakref import WeakValueDictionary

Number = int | float

# The kinds of unknown.
INPUT = "input"  # The host or the data may make it anything.
VAGUE = "vague"  # The lint has lost track of it, so no conclusion may rest on it.
NAMED = "named"  # A constant from a header that was not read: unlike any other.
TYPE = "type"  # An element type, as its code.
UNKNOWNS = (INPUT, VAGUE, NAMED, TYPE)

TYPE_BYTES = {
    "float": 4,
    "half": 2,
    "bfloat16_t": 2,
    "int32_t": 4,
    "int16_t": 2,
    "int8_t": 1,
    "uint8_t": 1,
    "int64_t": 8,
    "uint16_t": 2,
    "uint32_t": 4,
    "uint64_t": 8,
    "bool": 1,
    "double": 8,
    **dict.fromkeys(("fp8_e4m3fn_t", "fp8_e5m2_t", "fp8_e8m0_t", "hifloat8_t"), 1),
    "complex32": 4,
    "complex64": 8,
}
TYPE_NAMES = list(TYPE_BYTES)


class Term:
    """An operation or an unknown. Equal terms are one object, and a term's serial is above its operands'."""

    __slots__ = ("__weakref__", "op", "operands", "serial")
    _serials = itertools.count()

    def __init__(self, op: str, operands: tuple[Any, ...]) -> None:
        self.op = op
        self.operands = operands
        self.serial = next(self._serials)

    @property
    def label(self) -> str:
        return str(self.operands[0])


_terms: WeakValueDictionary[tuple[Any, ...], Term] = WeakValueDictionary()


def term(op: str, *operands: Any) -> Term:
    """An unknown's first operand is its label, and the rest tell it from others of that label."""
    found = _terms.get((op, operands))
    if found is None:
        found = _terms[op, operands] = Term(op, operands)
    return found


def vague() -> Term:
    return Term(VAGUE, ("?",))


def is_op(value: object, op: str) -> bool:
    return isinstance(value, Term) and value.op == op


def _divide(a: Number, b: Number) -> Number:
    return a / b if isinstance(a, float) or isinstance(b, float) else abs(a) // abs(b) * (1 if a * b >= 0 else -1)


def _shift(a: int, b: int) -> int:
    if b > 64:
        raise OverflowError
    return a << b


OPERATIONS: dict[str, Callable[..., Any]] = {
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    "/": _divide,
    "%": lambda a, b: a - b * _divide(a, b),
    "&": operator.and_,
    "|": operator.or_,
    "^": operator.xor,
    "<<": _shift,
    ">>": operator.rshift,
    "==": lambda a, b: int(a == b),
    "<": lambda a, b: int(a < b),
    "!": lambda a: int(not a),
    "min": min,
    "max": max,
    "int": int,
    "float": float,
    "sizeof": lambda code: TYPE_BYTES[TYPE_NAMES[code]],
}


def compute(op: str, operands: Iterable[Number]) -> Number | None:
    """None if C++ gives no result, or one that overflows."""
    try:
        result: Number = OPERATIONS[op](*operands)
    except (ArithmeticError, TypeError, ValueError, LookupError):
        return None
    return result if abs(result) < 1 << 64 else None


def apply(op: str, *operands: object) -> Number | Term:
    """An operation of OPERATIONS."""
    numbers = [each for each in operands if isinstance(each, int | float)]
    if len(numbers) == len(operands):
        result = compute(op, numbers)
        return vague() if result is None else result
    if not all(isinstance(each, int | float | Term) for each in operands):
        return vague()
    first, last = operands[0], operands[-1]
    if op in ("==", "<") and (first is last or (op == "==" and is_op(first, NAMED) and is_op(last, NAMED))):
        return int(op == "==" and first is last)
    if isinstance(first, Term) and isinstance(last, int) and last == {"+": 0, "-": 0, "*": 1, "/": 1}.get(op):
        return first
    if isinstance(last, Term) and isinstance(first, int) and first == {"+": 0, "*": 1}.get(op):
        return last
    return term(op, *operands)


def compare(op: str, left: object, right: object) -> Number | Term:
    """Any comparison, in terms of == and <."""
    if op in (">", "<="):
        left, right = right, left
    if op in ("==", "!=") and isinstance(right, int) and right == 0:
        return truth(left) if op == "!=" else negate(left)
    result = apply("==" if op in ("==", "!=") else "<", left, right)
    return negate(result) if op in ("!=", "<=", ">=") else result


def truth(value: object) -> int | Term:
    """A value as 0 or 1. An object stands for a pointer to it."""
    if isinstance(value, Term):
        return value if value.op in ("==", "<", "!", "&&") else term("!", term("==", value, 0))
    return int(bool(value))


def negate(value: object) -> int | Term:
    condition = truth(value)
    if isinstance(condition, int):
        return 1 - condition
    inner: Term = condition.operands[0]
    return inner if condition.op == "!" else term("!", condition)


def conjuncts(condition: Term) -> tuple[Term, ...]:
    return condition.operands if condition.op == "&&" else (condition,)


def conjoin(values: Iterable[object]) -> int | Term:
    kept: dict[Term, None] = {}
    for condition in map(truth, values):
        if isinstance(condition, Term):
            kept |= dict.fromkeys(conjuncts(condition))
        elif not condition:
            return 0
    if any(each.op == "!" and each.operands[0] in kept for each in kept):
        return 0
    return term("&&", *kept) if len(kept) > 1 else next(iter(kept), 1)


def choose(condition: int | Term, then: object, otherwise: object) -> object:
    """`condition ? then : otherwise`, whose arms may be objects."""
    if isinstance(condition, int):
        return then if condition else otherwise
    if isinstance(otherwise, Term) and otherwise.op == "?":
        if otherwise.operands[0] is condition:
            otherwise = otherwise.operands[2]
        elif otherwise.operands[0] is negate(condition):
            otherwise = otherwise.operands[1]
    return then if then == otherwise else term("?", condition, then, otherwise)


def arms(value: object) -> list[object]:
    """What a value may be, through its choices."""
    found: dict[object, None] = {}
    pending = [value]
    while pending:
        if (each := pending.pop()) not in found:
            found[each] = None
            pending += each.operands[1:] if isinstance(each, Term) and each.op == "?" else ()
    return [each for each in found if not is_op(each, "?")]


def subterms(roots: Iterable[object]) -> list[Term]:
    """Every term in these, operands first."""
    found = set()
    pending = list(roots)
    while pending:
        if isinstance(each := pending.pop(), Term) and each not in found:
            found.add(each)
            pending += () if each.op in UNKNOWNS else each.operands
    return sorted(found, key=lambda each: each.serial)


def largest(value: object) -> int:
    """The most that a sum of numbers and choices can be. Anything else counts as 0."""
    most: dict[object, int] = {}

    def of(each: object) -> int:
        return each if isinstance(each, int) else most.get(each, 0)

    for each in subterms([value]):
        if each.op in ("+", "?"):
            most[each] = (sum if each.op == "+" else max)(map(of, each.operands[-2:]))
    return of(value)
