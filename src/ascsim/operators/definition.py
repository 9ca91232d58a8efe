"""An operator's definition, from the settings that its OpDef has made."""

from __future__ import annotations

import itertools
import math
import os
import re
import struct
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any, Literal

from ascsim.source.errors import Complaint, SourceError, UnsupportedError
from ascsim.source.text import bytes_of
from ascsim.spec.chips import Chip, UnknownChipError, all_chips, find_chip

MOST_ROWS = 20_000
ND = 2
_FLOAT, _INT64, _BOOL = 0, 9, 12
_OPTIONAL, _DYNAMIC = 1, 3
_FOLLOWED = {0: ("types", "formats", "shape"), 1: ("types",), 2: ("formats",), 3: ("shape",)}
# How each ScalarType is packed.
_FILLS = "QqIiHhBbfe"
_ZEROS = {"Bool": 0, "Float": 0.0, "Int": 0, "String": ""}

Settings = Mapping[str, Any]
Form = Literal["Tensor", "Scalar", "Scalars", "Integers", "Floats", "Bools"]


@dataclass(frozen=True)
class Port:
    """An input or an output. `types`, `formats` and `fills` have an item for each row of the definition."""

    name: str
    presence: Literal["Required", "Optional", "Dynamic"]
    form: Form  # How aclnn passes it.
    strided: Literal["Suspect", "Copied", "Allowed"]
    types: tuple[int, ...]
    formats: tuple[int, ...]
    version: int = 0
    same_as: int = -1  # For an output: the input that it is,
    shape_of: int = -1  # and the input whose shape it has.
    converted_to: int = -1  # For a scalar: its type,
    type_of: int = -1  # or the input whose type it takes.
    has_computed_shape: bool = False
    fills: tuple[int, ...] = ()


@dataclass(frozen=True)
class Attribute:
    """Its kind is spelled as in an OpDef: Int, ListFloat and so on."""

    name: str
    kind: str
    is_required: bool
    default: Any
    version: int = 0


@dataclass(frozen=True)
class Definition:
    """An operator, for one family of chips. A row is a combination of types and formats that it takes."""

    name: str
    family: str
    inputs: tuple[Port, ...]
    outputs: tuple[Port, ...]
    attributes: tuple[Attribute, ...]
    compiled_rows: tuple[int, ...]  # For each row, the one whose kernel serves it.
    file_name: str  # Of the kernel, without its suffix.
    kernel_name: str
    is_strict_on_formats: bool
    runs_when_empty: bool
    place: tuple[str, int]  # Of OP_ADD.

    @property
    def ports(self) -> tuple[Port, ...]:
        return self.inputs + self.outputs


def snake_case(name: str) -> str:
    """The name of an operator's files and kernel: Conv2DCustom gives conv2_d_custom."""
    return re.sub(r"(?<=[^A-Z_])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])", "_", name).lower()


def chip_of(unit: str) -> Chip | None:
    """The chip that stands for a compute unit such as ascend910b, if ascsim has one."""
    with suppress(UnknownChipError):
        return find_chip("950" if unit.lower() == "ascend910_95" else unit)
    return None


def unit_of(chip: Chip) -> str:
    """The compute unit that a chip belongs to."""
    aliases = (alias for each in all_chips() if each.family == chip.family for alias in each.aliases)
    is_ascend = chip.name.startswith("Ascend")
    return next((f"ascend{alias}" for alias in aliases if is_ascend and alias[0].isdigit()), chip.name.lower())


def definitions_of(settings: Settings) -> list[Definition]:
    """One for each family of chips that the operator is configured for. Raises BuildError."""
    if not settings["configs"] and (settings.get("AICPU") or settings.get("HostCPU")):
        raise UnsupportedError("operators for the AI CPU", *place_of(settings))
    known = {unit: config for unit, config in settings["configs"].items() if chip_of(unit)}
    return [*{each.family: each for each in definitions_by_unit({**settings, "configs": known}).values()}.values()]


def definitions_by_unit(settings: Settings) -> dict[str, Definition]:
    """A compute unit that ascsim lacks is its own family. Raises BuildError."""
    reader = _Reader(settings)
    if settings.get("MC2"):
        raise UnsupportedError("operators that communicate (MC2)", *reader.place)
    return {
        unit: reader.definition(chip.family if (chip := chip_of(unit)) else unit, config)
        for unit, config in settings["configs"].items()
    }


def place_of(settings: Settings) -> tuple[str, int]:
    """Of its OP_ADD."""
    return _text(settings["file"]), int(settings["line"])


def _text(value: str) -> str:
    return os.fsdecode(bytes_of(value))


def _number(value: Any) -> Any:
    """A real comes as text, in hexadecimal."""
    if isinstance(value, list):
        return [_number(each) for each in value]
    return float.fromhex(value) if isinstance(value, str) else value


def _fill(kind: int, value: Any) -> int:
    """The 8 bytes that repeat the value."""
    code, number = _FILLS[kind], _number(value)
    if code in "fe":
        with suppress(OverflowError):
            return int.from_bytes((struct.pack(f"<{code}", number) * 4)[:8], "little")
        return _fill(kind, math.copysign(math.inf, number))
    width = struct.calcsize(f"<{code}")
    return int.from_bytes(((int(number) % 256**width).to_bytes(width, "little") * 8)[:8], "little")


class _Reader:
    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._name: str = settings["name"]
        self.place = place_of(settings)

    def _refuse(self, problem: str, advice: str = "") -> SourceError:
        return SourceError(Complaint(f"the definition of {self._name} {problem}", *self.place, "OP_ADD", advice))

    def definition(self, family: str, config: Settings) -> Definition:
        inputs, outputs = (self._merged(side, config) for side in ("inputs", "outputs"))
        self._input_names = [each["name"] for each in inputs]
        given = [*inputs, *outputs]
        # One that is copied makes all the others so.
        copies = any(each.get("AutoContiguous") for each in inputs)
        choices = self._choices(given)
        ports = [self._port(given, index, choices, copies) for index in range(len(given))]
        file_name = config.get("opFile.value", snake_case(self._name))
        return Definition(
            name=self._name,
            family=family,
            inputs=tuple(ports[: len(inputs)]),
            outputs=tuple(ports[len(inputs) :]),
            attributes=tuple(map(self._attribute, self._settings["attributes"])),
            compiled_rows=self._compiled_rows(given, choices),
            file_name=file_name,
            kernel_name=config.get("opInterface.value", snake_case(self._name)),
            is_strict_on_formats=self._settings.get("FormatMatchMode") == 1,
            runs_when_empty=bool(self._settings["core"].get("LaunchWithZeroEleOutputTensors")),
            place=self.place,
        )

    def _merged(self, side: str, config: Settings) -> list[Settings]:
        """A chip's own list of types or formats takes the place of the general one, whichever form each has."""
        ports = {each["name"]: dict(each) for each in self._settings[side]}
        for own in config[side]:
            port = ports.setdefault(own["name"], {})
            for names in (("DataType", "DataTypeList"), ("Format", "FormatList")):
                for name in names if own.keys() & names else ():
                    port.pop(name, None)
            port |= own
        return list(ports.values())

    def _input(self, port: Settings, name: str) -> int:
        if name not in self._input_names:
            raise self._refuse(f"has `{port['name']}` follow `{name}`, which is not an input")
        return self._input_names.index(name)

    def _source(self, given: Sequence[Settings], index: int, what: str) -> int:
        """The port at the end of a chain of Follow."""
        for _ in given:
            port = given[index]
            name = port.get("Follow") if what in _FOLLOWED.get(port.get("FollowType", 0), ()) else None
            if what == "types" and isinstance(port.get("To"), str) and not port.keys() & {"DataType", "DataTypeList"}:
                name = port["To"]
            if name is None or (what == "shape" and index < len(self._input_names)):
                return index
            index = self._input(port, name)
        raise self._refuse(f"has `{given[index]['name']}` follow itself")

    def _listed(self, port: Settings, what: str) -> tuple[list[int], bool]:
        """A port's own types or formats, and whether they go with every row of the others'."""
        aligned, free = ("DataType", "DataTypeList") if what == "types" else ("Format", "FormatList")
        if port.get(aligned) or port.get(free):
            return port.get(aligned) or port[free], not port.get(aligned)
        if what == "formats":
            return port.get("UnknownShapeFormat") or [ND], not port.get("UnknownShapeFormat")
        if isinstance(port.get("To"), int):
            return [port["To"]], True
        raise self._refuse(f"gives `{port['name']}` no type", "add `.DataType({ge::DT_FLOAT})`")

    def _choices(self, given: Sequence[Settings]) -> list[dict[tuple[int, str], int]]:
        """For each row, the place in each port's list of types and of formats."""
        own = [(index, what) for index in range(len(given)) for what in ("types", "formats")]
        lists = {key: self._listed(given[key[0]], key[1]) for key in own if self._source(given, *key) == key[0]}
        aligned = {key: len(values) for key, (values, is_free) in lists.items() if not is_free}
        first = next(iter(aligned), None)
        for key, count in aligned.items():
            if first and count != aligned[first]:
                one, other = (f"{aligned[each]} {each[1]} for `{given[each[0]]['name']}`" for each in (first, key))
                advice = "DataType and Format list one item for each combination, so all must be equally long"
                raise self._refuse(f"lists {one} and {other}", advice)
        free = {key: len(values) for key, (values, is_free) in lists.items() if is_free}
        counts = [aligned[first] if first else 1, *free.values()]
        if math.prod(counts) > MOST_ROWS:
            raise self._refuse(f"has {math.prod(counts)} combinations of types and formats; the limit is {MOST_ROWS}")
        return [
            dict.fromkeys(aligned, row) | dict(zip(free, places))
            for row, *places in itertools.product(*map(range, counts))
        ]

    def _column(
        self, given: Sequence[Settings], index: int, what: str, choices: Sequence[Mapping[tuple[int, str], int]]
    ) -> tuple[int, ...]:
        source = self._source(given, index, what)
        values = self._listed(given[source], what)[0]
        return tuple(values[choice[source, what]] for choice in choices)

    def _port(
        self, given: Sequence[Settings], index: int, choices: Sequence[Mapping[tuple[int, str], int]], copies: bool
    ) -> Port:
        port, is_input = given[index], index < len(self._input_names)
        types, formats = (self._column(given, index, what, choices) for what in ("types", "formats"))
        kind = port.get("ParamType")
        made = Port(
            name=port["name"],
            presence="Optional" if kind == _OPTIONAL else "Dynamic" if kind == _DYNAMIC else "Required",
            form=self._form(port, types) if is_input else "Tensor",
            strided="Allowed" if port.get("IgnoreContiguous") else "Copied" if copies and is_input else "Suspect",
            types=types,
            formats=formats,
            version=port.get("Version", 0),
        )
        if is_input:
            to = port.get("To", -1)
            return (
                replace(made, type_of=self._input(port, to)) if isinstance(to, str) else replace(made, converted_to=to)
            )
        same_as = self._input_names.index(made.name) if made.name in self._input_names else -1
        shape_of = self._source(given, index, "shape")
        fills = [_fill(*each) for each in port.get("InitValue", ())]
        source = self._source(given, index, "types")
        if len(fills) not in (0, 1, len(self._listed(given[source], "types")[0])):
            raise self._refuse(f"gives `{made.name}` {len(fills)} initial values, and not one for each type")
        return replace(
            made,
            strided="Allowed" if same_as >= 0 else made.strided,
            same_as=same_as,
            shape_of=-1 if shape_of == index else shape_of,
            has_computed_shape=bool(port.get("OutputShapeDependOnCompute")),
            fills=tuple(fills[choice[source, "types"] % len(fills)] for choice in choices) if fills else (),
        )

    @staticmethod
    def _form(port: Settings, types: Sequence[int]) -> Form:
        if port.get("Scalar") or port.get("ScalarList"):
            return "Scalar" if port.get("Scalar") else "Scalars"
        if not port.get("ValueDepend") or port.get("ParamType") == _DYNAMIC:
            return "Tensor"
        kinds = set(types)
        return "Bools" if kinds == {_BOOL} else "Floats" if _FLOAT in kinds and _INT64 not in kinds else "Integers"

    def _compiled_rows(
        self, given: Sequence[Settings], choices: Sequence[Mapping[tuple[int, str], int]]
    ) -> tuple[int, ...]:
        def rows(is_for_query: bool) -> Iterator[tuple[int, ...]]:
            columns = []
            for index in range(len(given)):
                for what, setting in (("types", "DataTypeForBinQuery"), ("formats", "FormatForBinQuery")):
                    source = self._source(given, index, what)
                    values, query = self._listed(given[source], what)[0], given[source].get(setting, ())
                    values = query if is_for_query and len(query) == len(values) else values
                    columns.append([values[choice[source, what]] for choice in choices])
            return zip(*columns) if columns else iter([()])

        first: dict[tuple[int, ...], int] = {}
        for number, row in enumerate(rows(False)):
            first.setdefault(row, number)
        return tuple(first.get(row, number) for number, row in enumerate(rows(True)))

    def _attribute(self, attribute: Settings) -> Attribute:
        name, kind = attribute["name"], attribute.get("kind")
        if kind is None:
            raise self._refuse(f"gives the attribute `{name}` no type", "add `.Int()`, `.Float()` or their kin")
        default = attribute.get("default", _ZEROS.get(kind, []))
        default = _text(default) if kind == "String" else _number(default)
        return Attribute(name, kind, attribute.get("AttrType") != _OPTIONAL, default, attribute.get("Version", 0))
