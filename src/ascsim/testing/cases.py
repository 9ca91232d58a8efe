"""One call's arguments, as a few numbers from which its arrays are made."""

import itertools
import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cache
from typing import Any

import ml_dtypes
import numpy as np
from hypothesis import strategies

from ascsim.interop.aclnn import Strided
from ascsim.interop.memory import Array
from ascsim.testing.space import ANY_AXES, MOST_ELEMENTS, Input, ReferenceFailedError, Setting, Space

MOST_AXES = 8
MOST_MEMBERS = 3
FILLINGS = ("random", "whole", "extreme", "tiny", "even")
LAYOUTS = ("packed", "padded rows", "every other element", "transposed")
# In elements: around 32 bytes, a repeat, usual tiles, and what gives each of 40 or 48 cores a block or a repeat.
_UNITS = (1, 8, 16, 32, 64, 128, 256, 1024, 2048, 4096, 40 * 8, 48 * 8, 40 * 64, 48 * 64)
_EDGES = [(unit, more) for unit in _UNITS for more in (0, 1, -1) if unit > 1 or more == 0]
_SHARE_OF_EMPTY = 1 / 32
_USUAL_REALS, _USUAL_INTEGERS = (-4.0, 4.0), (-100, 100)


@dataclass(frozen=True)
class Case:
    combination: int  # Of types.
    chip: str
    sizes: Mapping[str, tuple[int, ...]]  # One length for each name, and any number for ANY_AXES.
    settings: Mapping[str, Any]
    members: Mapping[str, int]  # How many arrays an optional input or a list has.
    seed: int
    filling: str = FILLINGS[0]
    layout: str = LAYOUTS[0]  # Of the inputs that take strides.

    def shape_of(self, given: Input) -> tuple[int, ...]:
        return tuple(axis.factor * length for axis in given.axes for length in self.sizes.get(axis.name, (1,)))

    def elements(self, space: Space) -> int:
        return sum(math.prod(self.shape_of(each)) * self.members.get(each.name, 1) for each in space.inputs)

    def weight(self, space: Space) -> tuple[int, ...]:
        """The smaller is the easier to read."""
        lengths = [length for each in self.sizes.values() for length in each]
        return (
            self.elements(space),
            len(lengths),
            sum(lengths),
            LAYOUTS.index(self.layout),
            FILLINGS.index(self.filling),
        )

    def arguments(self, space: Space, *, are_stand_ins: bool = False) -> dict[str, Any]:
        """Raises ReferenceFailedError if one of the user's functions does."""
        generator = np.random.Generator(np.random.SFC64(self.seed))
        inputs = {each.name: each for each in space.inputs}

        def filled(each: Input, given: Any) -> Any:
            shape, dtype = self.shape_of(each), each.dtypes[self.combination]
            if are_stand_ins:
                return stand_in(shape, dtype)
            if given is None or isinstance(given, tuple):
                return _filled(generator, shape, dtype, given, self.filling)
            return np.broadcast_to(given, shape).astype(dtype, order="C")

        def value(name: str, given: Any) -> Any:
            if (each := inputs.get(name)) is None:
                return _drawn(generator, *given) if isinstance(given, tuple) else given
            arrays = [filled(each, given) for _ in range(self.members.get(name, 1))]
            return arrays if each.is_list else next(iter(arrays), None)

        made = {name: value(name, each.bounds) for name, each in inputs.items()} | dict(self.settings)
        for name, (function, parameters) in space.derived.items():
            known = {size: lengths[0] for size, lengths in self.sizes.items()} | made
            try:
                if not (are_stand_ins and name in inputs):
                    made[name] = value(name, function(**{each: known[each] for each in parameters}))
            except Exception as error:
                raise ReferenceFailedError from error
        return made


def _drawn(generator: np.random.Generator, low: Any, high: Any) -> float:
    is_real = isinstance(low + high, float)
    return as_float(generator.uniform(low, high)) if is_real else int(generator.integers(low, high, endpoint=True))


def stand_in(shape: Sequence[int], dtype: Any) -> Array:
    """It has a shape and a type, and takes no memory."""
    return np.broadcast_to(np.zeros((), dtype), shape)


def laid_out(array: Array, layout: str) -> Array:
    """The same elements, as a view of other memory whose gaps hold a value that spoils results."""
    if layout == "transposed":
        return np.ascontiguousarray(array.T).T.view(Strided)
    length = array.shape[-1]
    storage = np.full((*array.shape[:-1], 2 * length + 3), 66, array.dtype)
    view = storage[..., :length] if layout == "padded rows" else storage[..., : 2 * length : 2]
    view[...] = array
    return view.view(Strided)


def is_real(dtype: np.dtype[Any]) -> bool:
    return dtype.kind not in "biu"


@cache
def limits_of(dtype: np.dtype[Any]) -> Any:
    """NumPy does not know bfloat16."""
    return ml_dtypes.finfo(dtype) if is_real(dtype) else np.iinfo(dtype)


def _filled(
    generator: np.random.Generator,
    shape: tuple[int, ...],
    dtype: np.dtype[Any],
    bounds: tuple[float, float] | None,
    filling: str,
) -> Array:
    if dtype.kind == "b":
        return np.asarray(generator.random(shape) < (0.5 if filling != "even" else generator.integers(2)))
    limits = limits_of(dtype)
    ends = bounds or (_USUAL_REALS if is_real(dtype) else _USUAL_INTEGERS)
    if not is_real(dtype):
        low, high = (int(min(max(end, limits.min), limits.max)) for end in ends)
        if filling in ("extreme", "even"):
            choices = np.array([low, high, *(each for each in (0, 1, -1) if low <= each <= high)], dtype)
            return np.full(shape, generator.choice(choices, shape if filling == "extreme" else None), dtype)
        return np.asarray(generator.integers(low, high, shape, dtype, endpoint=True))
    least, most = max(ends[0], float(limits.min)), min(ends[1], float(limits.max))
    if filling == "extreme":
        special = (0.0, -0.0, 1.0, -1.0, float(limits.tiny), -float(limits.tiny))
        extremes = [least, most, *ends, *(each for each in special if least <= each <= most)]
        values = generator.choice(extremes + [math.nan] * (math.isinf(ends[0]) and math.isinf(ends[1])), shape)
    else:
        share = generator.random(() if filling == "even" else shape)
        values = least * (1 - share) + most * share
        if filling in ("whole", "tiny"):
            values = np.minimum(np.maximum(np.rint(values) if filling == "whole" else values / 1024, least), most)
    with np.errstate(over="ignore"):
        return np.full(shape, values, dtype)


def _numbers(setting: Setting) -> strategies.SearchStrategy[Any]:
    low, high = setting.bounds
    if setting.choices:
        return strategies.sampled_from(range(len(setting.choices))).map(setting.choices.__getitem__)
    if isinstance(low, float):
        # An attribute is a float on the device, so the reference must get the same number.
        steps = strategies.integers(0, 64).map(lambda step: low + (high - low) * step / 64)
        return (steps | strategies.sampled_from([min(max(each, low), high) for each in (0.0, 1.0)])).map(as_float)
    return strategies.integers(low, high)


def as_float(value: float) -> float:
    return float(np.float32(value))


def cases(space: Space, most_elements: int, *, filled: int | None = None) -> strategies.SearchStrategy[Case]:
    """Sizes are spread over their orders of magnitude, and often lie at or beside a multiple that kernels tile by.

    The `filled` axis, 0 or -1, takes at least half of the room that is left, so that a core or a row has many tiles.
    """
    combinations = strategies.integers(0, space.combinations - 1)
    layouts = strategies.sampled_from(LAYOUTS)
    chips = strategies.sampled_from(space.chips)
    ranks = strategies.sampled_from([1, 2, 1, 3, 2, 1, 4, *range(5, MOST_AXES + 1)])
    edges, shares = strategies.sampled_from(_EDGES), strategies.integers(0, 1023)
    settings = {each.name: _numbers(each) for each in space.settings}
    members = {
        each.name: strategies.integers(1, MOST_MEMBERS) if each.is_list else strategies.sampled_from([1, 0])
        for each in space.inputs
        if each.is_list or each.is_optional
    }

    def room_for(name: str, sizes: Mapping[str, tuple[int, ...]]) -> int:
        least = {each: (space.bounds_of(each)[0],) for each in space.names()}
        smallest = Case(0, "", {**least, **sizes, name: (*sizes.get(name, ()), 1)}, {}, {}, 0)
        users = (each for each in space.inputs if any(axis.name == name for axis in each.axes))
        rooms = []
        for each in users:
            room = most_elements / math.prod(max(length, 1) for length in smallest.shape_of(each))
            rooms.append(int(room ** (1 / sum(axis.name == name for axis in each.axes))))
        return min(rooms)

    @strategies.composite
    def case(draw: strategies.DrawFn) -> Case:
        sizes: dict[str, tuple[int, ...]] = {}
        # The last axes are the ones that kernels tile, so they choose first.
        for name in reversed(space.names()):
            low, high = space.bounds_of(name)
            axes = range(draw(ranks) if name == ANY_AXES else 1)
            for axis in reversed(axes):
                share = draw(shares) / 1023
                # One empty axis wastes what the others have chosen, so few are.
                least = low if filled is None and share < _SHARE_OF_EMPTY else min(max(low, 1), high)
                most = max(least, min(high, room_for(name, sizes)))
                length = least + int((most - least + 2) ** share) - 1
                if filled is not None and (name, axis) == (space.names()[filled], axes[filled]):
                    length = int(most * (1 - share / 2))
                unit, more = draw(edges)
                length = length // unit * unit + more if length >= unit else length
                sizes[name] = (min(max(length, least), most), *sizes.get(name, ()))
        chosen = {name: draw(each) for name, each in settings.items()}
        counts = {name: draw(each) for name, each in members.items()}
        made = Case(draw(combinations), draw(chips), sizes, chosen, counts, draw(shares))
        return replace(made, layout=draw(layouts)) if any(each.takes_strides for each in space.inputs) else made

    return case()


def smaller(case: Case, space: Space) -> Iterator[Case]:
    """Those with fewer axes, and then with one axis shorter, the shortest first. Failing lengths lie scattered, as the
    ragged ones do, so a search that halves would miss the smallest."""
    for name, lengths in case.sizes.items():
        low, high = space.bounds_of(name)
        if len(lengths) > 1:
            fewer = [(math.prod(lengths),), *(lengths[:at] + lengths[at + 1 :] for at in range(len(lengths)))]
            yield from (replace(case, sizes={**case.sizes, name: each}) for each in fewer if max(each) <= high)
    for name, lengths in case.sizes.items():
        low = space.bounds_of(name)[0]
        for at, length in enumerate(lengths):
            powers = (base << shift for shift in range(length.bit_length()) for base in (2, 3))
            near = {*range(low, low + 130), *(each + more for each in powers for more in (-1, 0, 1))}
            near |= {length - (length >> shift) for shift in range(1, length.bit_length())}
            for shorter in sorted(each for each in near if low <= each < length):
                yield replace(case, sizes={**case.sizes, name: (*lengths[:at], shorter, *lengths[at + 1 :])})


def larger(case: Case, space: Space) -> Iterator[Case]:
    """With random values, no axis of one element, and one axis or all of them somewhat longer."""
    for more, chosen in itertools.product(
        (0, 2, 6, 16, 38, 64, 262), [*([name] for name in case.sizes), list(case.sizes)]
    ):
        sizes = {
            name: tuple(max(length, min(2, space.bounds_of(name)[1])) for length in each)
            for name, each in case.sizes.items()
        }
        for name in chosen:
            sizes[name] = (*sizes[name][:-1], min(case.sizes[name][-1] + more, space.bounds_of(name)[1]))
        grown = replace(case, sizes=sizes, filling=FILLINGS[0])
        if grown.elements(space) <= min(MOST_ELEMENTS, 16 * max(case.elements(space), 1 << 12)):
            yield grown
    yield replace(case, filling=FILLINGS[0])
