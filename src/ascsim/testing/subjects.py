"""What is tested: an operator of a project, or a function that launches kernels."""

import inspect
import os
from collections.abc import Callable, Mapping, Sequence
from typing import Any, Protocol

import ml_dtypes
import numpy as np

from ascsim.build.coverage import SWITCH
from ascsim.interop.aclnn import dtype_of
from ascsim.interop.errors import unsupported
from ascsim.interop.memory import Array
from ascsim.interop.native import caller, calling_from
from ascsim.interop.project import Operator
from ascsim.operators.definition import Attribute, Port
from ascsim.spec.chips import all_chips
from ascsim.spec.custom import formats
from ascsim.testing.cases import LAYOUTS, Case, as_float, laid_out, stand_in
from ascsim.testing.judging import listed
from ascsim.testing.space import Description, Setting, Space, SpaceError

_UNWRITTEN_BYTE = 0x42
_USUAL_REALS = (1.0, 0.5, 0.001)


class Subject(Protocol):
    name: str
    space: Space
    untried: list[str]  # What the space leaves out.

    def run(self, case: Case, arguments: dict[str, Any], expected: Sequence[Array | None]) -> list[tuple[str, Any]]:
        """The name and the value of each output."""

    def keys(self) -> list[int]:
        """The tiling keys that its kernel handles."""


class FunctionSubject:
    """`types` has the type of each array that the function takes, or a list of types that are tried in step."""

    def __init__(self, function: Callable[..., Any], types: Mapping[str, Any], description: Description) -> None:
        self._function, self.name, self.untried = function, getattr(function, "__name__", "the function"), list[str]()
        count = max((len(each) for each in types.values() if isinstance(each, list)), default=1)
        lists = {name: each if isinstance(each, list) else [each] * count for name, each in types.items()}
        if not lists or {*map(len, lists.values())} != {count} or count == 0:
            raise SpaceError("`types` must give each array a type, or lists of types of one length")
        inputs = [description.input(name, [*map(np.dtype, each)]) for name, each in lists.items()]
        others = [each for each in inspect.signature(function).parameters.values() if each.name not in types]
        others = [each for each in others if each.kind not in (each.VAR_KEYWORD, each.VAR_POSITIONAL)]
        wanted = [each.name for each in others if each.default is each.empty or description.has_values(each.name)]
        self.space = description.space(inputs, [*map(description.setting, wanted)])

    def run(self, case: Case, arguments: dict[str, Any], expected: Sequence[Array | None]) -> list[tuple[str, Any]]:
        outputs = listed(self._function(**arguments))
        return [(f"output {number}" if len(outputs) > 1 else "the output", each) for number, each in enumerate(outputs)]

    def keys(self) -> list[int]:
        return []


class OperatorSubject:
    def __init__(self, operator: Operator, description: Description, reference: Callable[..., Any]) -> None:
        self.operator = operator.rebuilt(SWITCH)
        self.definition, self.name = self.operator.definition, operator.__name__
        self.untried = list[str]()
        self._rows = self._usable_rows()
        self._on_chips = {self.operator.chip.name: self.operator}
        parameters = inspect.signature(reference).parameters
        takes_any = any(each.kind == each.VAR_KEYWORD for each in parameters.values())
        inputs, settings = [], []
        for port in self.definition.inputs:
            is_optional = port.presence == "Optional"
            if is_optional and not takes_any and port.name not in parameters:
                self.untried.append(f"the optional input `{port.name}`, which the reference does not take")
            elif port.form == "Tensor":
                dtypes = [self._dtype(port, row) for row in self._rows]
                kind = {"is_optional": is_optional, "is_list": port.presence == "Dynamic"}
                is_in_place = any(each.name == port.name for each in self.definition.outputs)
                kind["takes_strides"] = port.strided == "Allowed" and not is_in_place and port.presence != "Dynamic"
                inputs.append(description.input(port.name, dtypes, **kind))
            else:
                settings.append(description.setting(port.name))
        taken = (
            each for each in self.definition.attributes if takes_any or each.name in parameters or each.is_required
        )
        settings += [_setting(each, description) for each in taken]
        self.space = description.space(inputs, settings, self._chips())
        names = [each.name for each in inputs] + [each.name for each in settings]
        try:
            inspect.signature(reference).bind(**dict.fromkeys(names))
        except TypeError as error:
            raise SpaceError(f"the reference must be {self.name}({', '.join(names)}); it is {error}") from None

    @staticmethod
    def _dtype(port: Port, row: int) -> np.dtype[Any]:
        name = dtype_of(port.types[row])
        return np.dtype(getattr(ml_dtypes, name, name))

    def _usable_rows(self) -> list[int]:
        """One for each combination of types that NumPy has, in a format whose elements lie in their order."""
        ports = [each for each in self.definition.ports if each.form == "Tensor"]
        usable: dict[tuple[int, ...], int] = {}
        left_out: dict[tuple[int, ...], str] = {}
        for row in range(len(self.definition.compiled_rows)):
            types = tuple(port.types[row] for port in ports)
            names = [dtype_of(each) for each in types]
            layouts = [formats()[port.formats[row]] for port in ports]
            odd = [name for name in names if not name.startswith(("float", "bfloat", "bool", "int", "uint"))]
            odd += [name for name in names if name.endswith(("int4", "int2", "int1")) or name.startswith("float4")]
            odd += [name for name in layouts if "FRACTAL" in name or "C0" in name]
            if odd:
                left_out[types] = f"arrays of {odd[0]}"
            else:
                usable.setdefault(types, row)
        self.untried += dict.fromkeys(reason for types, reason in left_out.items() if types not in usable)
        if not usable:
            raise unsupported(f"the search with {self.untried[0]}")
        return list(usable.values())

    def _chips(self) -> list[str]:
        """One of its family for each count of cores, unless a chip was asked for."""
        own = self.operator.chip
        if self.operator.names_chip or os.environ.get("ASCSIM_CHIP"):
            return [own.name]
        others = (each for each in all_chips() if each.family == own.family and each.vector_cores != own.vector_cores)
        return [own.name, *{each.vector_cores: each.name for each in reversed(list(others))}.values()]

    def blanks(self, case: Case, expected: Sequence[Array | None]) -> dict[str, Any]:
        """The shape and the type of each output that the caller gives, or a list of them."""
        outputs, row = self.definition.outputs, self._rows[case.combination]
        is_one_list = len(outputs) == 1 and outputs[0].presence == "Dynamic"
        if not is_one_list and any(port.presence == "Dynamic" for port in outputs):
            raise unsupported("the search with a dynamic output beside others")
        if not is_one_list and len(expected) != len(outputs):
            names = ", ".join(port.name for port in outputs)
            raise SpaceError(f"the reference returns {len(expected)} outputs, and {self.name} has {names}")
        blanks = [
            None if each is None else (each.shape, self._dtype(port, row))
            for port, each in zip(outputs * len(expected), expected, strict=False)
        ]
        if is_one_list:
            return {outputs[0].name: blanks}
        return {port.name: each for port, each in zip(outputs, blanks, strict=True) if port.same_as < 0}

    def run(self, case: Case, arguments: dict[str, Any], expected: Sequence[Array | None]) -> list[tuple[str, Any]]:
        blanks = self.blanks(case, expected).items()
        given = {name: [*map(_blank, each)] if isinstance(each, list) else _blank(each) for name, each in blanks}
        # Each step of the call would otherwise look for the user's line through all of Hypothesis's frames.
        with calling_from(*caller()):
            outputs = listed(self._on(case.chip)(**self.as_passed(case, arguments), **given))
        names = [port.name for port in self.definition.outputs]
        is_list = self.definition.outputs[0].presence == "Dynamic"
        return [(f"{names[0]}[{at}]" if is_list else names[at], each) for at, each in enumerate(outputs)]

    def _on(self, chip: str) -> Operator:
        if chip not in self._on_chips:
            self._on_chips[chip] = self.operator.rebuilt(chip=chip)
        return self._on_chips[chip]

    def as_passed(self, case: Case, arguments: dict[str, Any]) -> dict[str, Any]:
        names = [each.name for each in self.space.inputs if each.takes_strides and case.layout != LAYOUTS[0]]
        return arguments | {name: laid_out(arguments[name], case.layout) for name in names if np.ndim(arguments[name])}

    def try_sizes(self, case: Case, arguments: dict[str, Any], expected: Sequence[Array | None]) -> None:
        given = {
            name: [stand_in(*item) for item in each] if isinstance(each, list) else each and stand_in(*each)
            for name, each in self.blanks(case, expected).items()
        }
        self._on(case.chip).try_sizes(**arguments, **given)

    def keys(self) -> list[int]:
        return self.operator.tiling_keys(self._rows)


def _blank(given: tuple[tuple[int, ...], np.dtype[Any]] | None) -> Array | None:
    if given is None:
        return None
    array = np.empty(*given)
    array.reshape(-1).view(np.uint8).fill(_UNWRITTEN_BYTE)
    return array


def _setting(attribute: Attribute, description: Description) -> Setting:
    """Without values from the user, only reals and truth values vary. An integer may be an axis or a mode."""
    default = [] if attribute.is_required else [attribute.default]
    if attribute.kind == "Float":
        others = [each * factor for each in default if each for factor in (0.5, 2)] or _USUAL_REALS
        setting = description.setting(attribute.name, [*default, *others], is_real=True)
        choices = tuple(each and as_float(each) for each in setting.choices)
        return Setting(setting.name, choices, setting.bounds)
    return description.setting(attribute.name, [False, True] if attribute.kind == "Bool" else default)
