"""Looks for inputs that make conditions true, by trying values. What it finds is a path that really exists."""

import itertools
import math
import random
import zlib
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

from ascsim.lint.terms import INPUT, NAMED, TYPE, TYPE_NAMES, UNKNOWNS, VAGUE, Number, Term, compute, subterms, term

BLOCK_INDEX = term(INPUT, "GetBlockIdx()")
BLOCK_COUNT = term(INPUT, "GetBlockNum()")
CORE_TYPE = term(INPUT, "g_coreType")

_EFFORT = 40_000  # Terms evaluated in one search,
_TOTAL_EFFORT = 1_500_000  # and in all of a kernel's.


@dataclass(frozen=True)
class Witness:
    """Values that reach a fault. `independent` says that the path has conditions of its own, on other inputs."""

    values: Mapping[Term, Number]
    independent: bool = False

    def __str__(self) -> str:
        spelled = [
            f"{unknown.label} is {TYPE_NAMES[int(value)] if unknown.op == TYPE else value}"
            for unknown, value in self.values.items()
        ]
        return " and ".join(spelled[:4]) + (", among others" if spelled[4:] else "")


def _inputs(condition: object) -> set[Term]:
    return {each for each in subterms([condition]) if each.op in (INPUT, TYPE)}


def _evaluate(order: Sequence[Term], given: Mapping[Term, Number]) -> dict[object, Number | None]:
    """None stands for a value that cannot be told."""
    values: dict[object, Number | None] = {}
    for each in order:
        if each.op in UNKNOWNS:
            values[each] = zlib.crc32(each.label.encode()) if each.op == NAMED else given.get(each)
            continue
        operands = [one if isinstance(one, int | float) else values.get(one) for one in each.operands]
        known = [one for one in operands if one is not None]
        if each.op == "&&":
            result: Number | None = 0 if not all(known) else 1 if len(known) == len(operands) else None
        elif each.op == "?":
            result = None if operands[0] is None else operands[1 if operands[0] else 2]
        else:
            result = compute(each.op, known) if len(known) == len(operands) else None
        # An unsigned difference would wrap.
        values[each] = None if each.op == "-" and result is not None and result < 0 else result
    return values


def _candidates(order: Sequence[Term]) -> dict[Term, list[Number]]:
    numbers = {
        one for each in order if each.op not in UNKNOWNS for one in each.operands if isinstance(one, int | float)
    }
    near = {number + step for number in numbers for step in (-1, 0, 1) if number + step >= 0 or step == 0}
    named = [zlib.crc32(each.label.encode()) for each in order if each.op == NAMED]
    usual = sorted({0, 1, 2, 3, 1 << 20, *near, *named}, key=abs)
    special: dict[Term, list[Number]] = {BLOCK_INDEX: [each for each in usual if 0 <= each < 64], CORE_TYPE: [2, 1]}
    return {
        each: list(range(len(TYPE_NAMES))) if each.op == TYPE else special.get(each, usual)
        for each in order
        if each.op in (INPUT, TYPE)
    }


def _trials(candidates: Mapping[Term, Sequence[Number]], limit: int) -> Iterator[dict[Term, Number]]:
    if math.prod(map(len, candidates.values())) <= limit:
        yield from (dict(zip(candidates, values, strict=True)) for values in itertools.product(*candidates.values()))
        return
    chance = random.Random(0)
    for _ in range(limit):
        yield {each: values[int(chance.random() ** 3 * len(values))] for each, values in candidates.items()}


def _split(seeds: set[Term], conditions: dict[Term, set[Term]]) -> list[Term]:
    """Takes out the conditions that share inputs with the seeds, directly or through one another."""
    taken: list[Term] = []
    while more := [each for each, inputs in conditions.items() if inputs & seeds]:
        seeds = seeds.union(*(conditions.pop(each) for each in more))
        taken += more
    return taken


class Search:
    """The searches of one kernel, which share what they find and a limit on their effort."""

    def __init__(self) -> None:
        self._solved: dict[tuple[frozenset[Term], bool], dict[Term, Number] | None] = {}
        self._effort = 0

    @property
    def is_exhausted(self) -> bool:
        return self._effort > _TOTAL_EFFORT

    def _solve(self, conditions: Sequence[Term], *, strict: bool) -> dict[Term, Number] | None:
        """Unless `strict`, a condition that cannot be told is taken to hold."""
        key = (frozenset(conditions), strict)
        if key not in self._solved and not (strict and self.is_exhausted):
            self._solved[key] = None
            order = subterms(conditions)
            for given in _trials(_candidates(order), max(20, _EFFORT // len(order))):
                self._effort += len(order)
                values = _evaluate(order, given)
                holds = all(not strict if values[each] is None else values[each] for each in conditions)
                if holds and given.get(BLOCK_INDEX, 0) < given.get(BLOCK_COUNT, math.inf):
                    self._solved[key] = given
                    break
        return self._solved.get(key)

    def witness(self, path: Sequence[Term], fault: int | Term) -> Witness | None:
        """Inputs that take the path and make the fault's condition true."""
        if not fault:
            return None
        rest = {each: _inputs(each) for each in path}
        witness = self._witness_of(fault, rest) if isinstance(fault, Term) else Witness({})
        while rest and witness is not None:
            condition, inputs = rest.popitem()
            if self._solve([condition, *_split(inputs, rest)], strict=False) is None:
                return None
        return witness

    def _witness_of(self, fault: Term, rest: dict[Term, set[Term]]) -> Witness | None:
        """Takes the conditions that bear on the fault out of `rest`."""
        own = _inputs(fault)
        # What the lint has lost track of may be just what rules the fault out.
        if any(
            one.op == VAGUE for one in subterms(each for each in rest if not _is_loop(each) and not rest[each] & own)
        ):
            return None
        # The smaller question recurs at each use of a buffer, and usually settles it.
        if self._solve([fault, *(each for each in rest if rest[each] and rest[each] <= own)], strict=True) is None:
            return None
        others = {one for each in rest if not _is_loop(each) for one in rest[each]}
        values = self._solve([fault, *_split(own, rest)], strict=True)
        if values is None:
            return None
        ordered = dict(sorted(values.items(), key=lambda item: item[0] not in own))
        return Witness(ordered, independent=not others | set(values) <= own | {BLOCK_INDEX, BLOCK_COUNT, CORE_TYPE})


def _is_loop(condition: Term) -> bool:
    """Whether it is a loop's test before the first pass, such as `0 < count`."""
    return condition.op == "<" and condition.operands[0] == 0
