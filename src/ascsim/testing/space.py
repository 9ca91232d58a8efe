"""What a search may give its subject: the types, shapes and values of each argument."""

import inspect
import math
import numbers
import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np

ANY_AXES = "..."
MOST_ELEMENTS = 1 << 22  # Of one array.
_AXIS = re.compile(r"(?:([1-9]\d*)\*)?([^\W\d]\w*)|(\d+)")


class SpaceError(ValueError):
    """The description of the inputs makes no sense. The message is for the user."""


class ReferenceFailedError(Exception):
    """The reference has raised, as it may for an input that it is not meant for."""


class Axis(NamedTuple):
    """So many times a named size, a fixed length if it has no name, or ANY_AXES."""

    name: str
    factor: int = 1


@dataclass(frozen=True)
class Input:
    name: str
    axes: tuple[Axis, ...]
    dtypes: tuple[np.dtype[Any], ...]  # For each combination of types.
    bounds: tuple[float, float] | None
    is_optional: bool = False
    is_list: bool = False
    takes_strides: bool = False


@dataclass(frozen=True)
class Setting:
    """An argument that is no array. It is one of `choices`, or else a number within `bounds`."""

    name: str
    choices: tuple[Any, ...] = ()
    bounds: tuple[Any, Any] = (0, 0)


@dataclass(frozen=True)
class Space:
    inputs: tuple[Input, ...]
    settings: tuple[Setting, ...]
    sizes: Mapping[str, tuple[int, int]]
    chips: tuple[str, ...]  # An empty name stands for the current one.
    derived: Mapping[str, "Derived"] = field(default_factory=dict)  # By argument, in the user's order.

    @property
    def combinations(self) -> int:
        return len(self.inputs[0].dtypes) if self.inputs else 1

    def names(self) -> list[str]:
        return list(dict.fromkeys(axis.name for each in self.inputs for axis in each.axes if axis.name))

    def bounds_of(self, name: str) -> tuple[int, int]:
        return self.sizes.get(name, (0, MOST_ELEMENTS))


class Derived(NamedTuple):
    """A function of named sizes and other arguments. It gives a range as a tuple, or else the value itself."""

    function: Callable[..., Any]
    parameters: tuple[str, ...]


class Description:
    """The user's `shapes`, `sizes` and `values`. Everything here raises SpaceError."""

    def __init__(self, shapes: Any = None, sizes: Any = None, values: Any = None) -> None:
        self._shapes, self._sizes, self._values = map(_table, ("shapes", "sizes", "values"), (shapes, sizes, values))

    def has_values(self, name: str) -> bool:
        return name in self._values

    def input(self, name: str, dtypes: Sequence[np.dtype[Any]], **kind: bool) -> Input:
        given = self._values.get(name)
        bounds = None if given is None or callable(given) else _bounds(f"values[{name!r}]", given)
        return Input(name, _axes(name, self._shapes.get(name, ANY_AXES)), tuple(dtypes), bounds, **kind)

    def setting(self, name: str, usual: Sequence[Any] = (), *, is_real: bool = False) -> Setting:
        given = self._values.get(name, list(usual))
        if callable(given):
            return Setting(name, (None,))
        if isinstance(given, tuple):
            low, high = _bounds(f"values[{name!r}]", given)
            if not math.isfinite(high - low):
                raise SpaceError(f"values[{name!r}] must have finite ends")
            return Setting(
                name, bounds=(float(low), float(high)) if is_real or isinstance(low + high, float) else given
            )
        if not isinstance(given, list) or not given:
            raise SpaceError(f"`{name}` needs values: give values[{name!r}] a range (low, high), or a list of choices")
        return Setting(name, tuple(given))

    def space(self, inputs: Sequence[Input], settings: Sequence[Setting], chips: Sequence[str] = ("",)) -> Space:
        sizes = {name: _bounds(f"sizes[{name!r}]", given) for name, given in self._sizes.items()}
        functions = {name: each for name, each in self._values.items() if callable(each)}
        derived = {name: Derived(each, tuple(inspect.signature(each).parameters)) for name, each in functions.items()}
        space = Space(tuple(inputs), tuple(settings), sizes, tuple(chips), derived)
        arrays = [each.name for each in inputs]
        arguments = [*arrays, *(each.name for each in settings)]
        known = [*space.names(), *(name for name in arguments if name not in derived)]
        for name, (_, parameters) in derived.items():
            _require_known(f"values[{name!r}]", dict.fromkeys(parameters), "size or earlier argument", known)
            known.append(name)
        _require_known("shapes", self._shapes, "input", arrays)
        _require_known("values", self._values, "argument", arguments)
        _require_known("sizes", sizes, "size", space.names())
        for name, (low, high) in sizes.items():
            if low < 0 or not all(isinstance(each, numbers.Integral) for each in (low, high)):
                raise SpaceError(f"sizes[{name!r}] must be whole numbers from 0 on")
        for each in inputs:
            least = math.prod(axis.factor * (space.bounds_of(axis.name)[0] if axis.name else 1) for axis in each.axes)
            if least > MOST_ELEMENTS:
                raise SpaceError(f"`{each.name}` has at least {least:,} elements, and the limit is {MOST_ELEMENTS:,}")
        return space


def _table(name: str, given: Any) -> Mapping[str, Any]:
    if given is not None and not isinstance(given, Mapping):
        raise SpaceError(f"`{name}` must be a dict, not {type(given).__name__}")
    return given or {}


def _require_known(table: str, given: Mapping[str, Any], what: str, known: Sequence[str]) -> None:
    for name in given:
        if name not in known:
            raise SpaceError(f"`{table}` names {name!r}, which is no {what}; there is {', '.join(known) or 'none'}")


def _bounds(what: str, given: Any) -> tuple[Any, Any]:
    is_pair = isinstance(given, (tuple, list)) and len(given) == 2
    if not is_pair or not all(isinstance(each, numbers.Real) for each in given) or not given[0] <= given[1]:
        raise SpaceError(f"{what} must be a range (low, high), not {given!r}")
    return given[0], given[1]


def _axes(name: str, spelling: Any) -> tuple[Axis, ...]:
    words = spelling.replace(",", " ").split() if isinstance(spelling, str) else [repr(spelling)]
    axes = []
    for word in words:
        if word == ANY_AXES:
            axes.append(Axis(ANY_AXES))
        elif isinstance(spelling, str) and (found := _AXIS.fullmatch(word)):
            axes.append(Axis(found[2] or "", int(found[1] or found[3] or 1)))
        else:
            raise SpaceError(f'shapes[{name!r}] has {word}; write a text of axes, such as "... rows 8*cols 3"')
    return tuple(axes)
