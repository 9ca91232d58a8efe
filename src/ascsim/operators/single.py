"""The models of single operators, from the JSON that atc reads. native/operators/single/models.cpp reads them."""

import json
import os
import struct
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ascsim.operators.definition import chip_of
from ascsim.operators.documents import ATTRIBUTE_KINDS, Field, read_document
from ascsim.operators.installed import LIBRARY, MANIFEST, installed_packages, places_searched
from ascsim.operators.ops_info import installed_operators
from ascsim.source.errors import UnsupportedError
from ascsim.spec.chips import Chip
from ascsim.spec.custom import element_types
from ascsim.spec.operators import all_recipes

MOST_MODELS = 10_000
MOST_ITEMS = 1024
MOST_DIMENSIONS = 25
LONGEST_NAME = 200
_FIRST_LINE = "ascsim single-operator model 1"
_ABSENT = -1


@dataclass(frozen=True)
class _Tensor:
    field: Field
    type: int
    format: int
    shape: Sequence[int] = ()
    ranges: Sequence[int] = ()


def models_of(path: Path, chip: Chip) -> dict[str, str]:
    """The text of each, by its file's name. Raises BuildError."""
    document = read_document(path)
    items = document.items(MOST_MODELS)
    if not items:
        raise document.refuse("describes no operator")
    installed = _installed(chip)
    models: dict[str, str] = {}
    for number, item in enumerate(items):
        name, text = _model(number, item, installed)
        if models.setdefault(f"{name}.om", text) != text:
            raise item["name"].refuse("repeats the name of another model")
    return models


def _installed(chip: Chip) -> dict[str, tuple[Path, Mapping[str, Any]]]:
    """The package and the definition of each custom operator. One for this chip wins, and then the first."""
    found = []
    for package in installed_packages():
        with suppress(OSError, ValueError, LookupError):
            found += [(package, each) for each in json.loads((package / MANIFEST).read_bytes())["operators"]]
        with suppress(OSError, ValueError, LookupError, AttributeError):
            for unit, each in installed_operators(package):
                found.append((package, each | {"family": own.family if (own := chip_of(unit)) else unit}))
    found.sort(key=lambda each: each[1]["family"] != chip.family)
    return {
        each["name"]: (package, each | {"fits": each["family"] == chip.family}) for package, each in reversed(found)
    }


def _model(number: int, item: Field, installed: Mapping[str, tuple[Path, Mapping[str, Any]]]) -> tuple[str, str]:
    operator = item["op"].identifier()
    inputs, outputs = (
        [*map(_tensor, item[key].otherwise([]).items(MOST_ITEMS))] for key in ("input_desc", "output_desc")
    )
    attributes = item["attr"].otherwise([]).items(MOST_ITEMS)
    lines = [_FIRST_LINE, f"operator {operator}", *map(_attribute, attributes)]
    if operator in installed:
        package, definition = installed[operator]
        _check(item, definition, inputs, outputs, attributes)
        lines.append(f"package {_listed(os.fsencode(package / LIBRARY))}")
    elif operator not in all_recipes():
        problem = f"is {operator}, which is neither installed nor among ascsim's built-in operators"
        error = item["op"].refuse(
            f"{problem}; searched {places_searched()}", "install its package, and source its bin/set_env.bash"
        )
        error.args = (f"the operator {operator} is not installed; searched {places_searched()}",)
        raise error
    for side, tensors in (("input", inputs), ("output", outputs)):
        lines += [f"{side} {each.type} {each.format} {_listed(each.shape)} {_listed(each.ranges)}" for each in tensors]
    words = (str(word) for each in (*inputs, *outputs) for word in (each.type, each.format, *each.shape))
    name = item["name"].otherwise("_".join([str(number), operator, *words])[:LONGEST_NAME]).string()
    if "/" in name or not 0 < len(name.encode()) <= LONGEST_NAME:
        raise item["name"].expected(f"a file's name of up to {LONGEST_NAME} bytes")
    return name, "\n".join([*lines, "end", ""])


def _listed(numbers: Sequence[int]) -> str:
    return " ".join(map(str, [len(numbers), *numbers]))


def _tensor(item: Field) -> _Tensor:
    element = item["type"].element_type()
    if element.name == "UNDEFINED":
        return _Tensor(item, _ABSENT, _ABSENT)
    shape = [each.integer() for each in item["shape"].items(MOST_DIMENSIONS)]
    if shape != [-2] and any(length < -1 for length in shape):
        raise item["shape"].expected("lengths, with -1 for any length, or [-2] for any shape")
    ranges = []
    for pair in item["shape_range"].otherwise([]).items(MOST_DIMENSIONS):
        if len(ends := pair.items(MOST_ITEMS)) != 2:
            raise pair.expected("the least and the greatest length")
        ranges += [each.integer() for each in ends]
    if len(ranges) // 2 not in (0, len(shape), shape.count(-1)):
        raise item["shape_range"].refuse(f"has {len(ranges) // 2} ranges, and the shape {shape.count(-1)} open lengths")
    return _Tensor(item, element.number, item["format"].format(), shape, ranges)


def _attribute(item: Field) -> str:
    if str(item["type"].value).lower() == "list_string":
        raise UnsupportedError("an attribute that is a list of strings", item.file, 1)
    name, kind = item["name"].string(), item["type"].attribute_kind()
    value = item["value"].attribute_value(kind)
    values = [] if kind == "String" else value if kind.startswith("List") else [value]
    if kind == "ListListInt":
        values = [number for each in values for number in (len(each), *each)]
    is_real = kind.endswith("Float")
    numbers = [struct.unpack("I", struct.pack("f", each))[0] if is_real else int(each) for each in values]
    lists = ([], numbers) if is_real else (numbers, [])
    rest = " ".join(map(_listed, (*lists, value.encode() if kind == "String" else b"")))
    return f"attribute {_listed(name.encode())} {ATTRIBUTE_KINDS.index(kind)} {rest}"


def _check(
    item: Field, definition: Mapping[str, Any], inputs: list[_Tensor], outputs: list[_Tensor], attributes: list[Field]
) -> None:
    name = definition["name"]
    if not definition["fits"]:
        raise item["op"].refuse(f"is {name}, which is not built for the chip of --soc_version")
    rows = set(range(len(definition["compiled_rows"])))
    for key, side, tensors in (("input_desc", "inputs", inputs), ("output_desc", "outputs", outputs)):
        for port, tensor in _paired(item[key], name, definition[side], tensors):
            fitting = {row for row in rows if port["types"][row] == tensor.type}
            if not fitting:
                names = dict.fromkeys(element_types()[port["types"][row]].name.lower() for row in sorted(rows))
                raise tensor.field["type"].expected(
                    f"a type that {name} has for `{port['name']}` here: {', '.join(names)}"
                )
            rows = fitting
    kinds = {each["name"]: each["kind"] for each in definition["attributes"]}
    for given in attributes:
        if given["name"].value not in kinds:
            raise given["name"].expected(f"an attribute of {name}, which has {', '.join(kinds) or 'none'}")
        if given["type"].attribute_kind() != kinds[given["name"].value]:
            raise given["type"].expected(f"{kinds[given['name'].value]}, as {name} defines it")
    for each in definition["attributes"]:
        if each["is_required"] and all(given["name"].value != each["name"] for given in attributes):
            raise item["attr"].refuse(f"lacks `{each['name']}`, which {name} requires")


def _paired(
    field: Field, name: str, ports: Sequence[Mapping[str, Any]], tensors: Sequence[_Tensor]
) -> Iterator[tuple[Mapping[str, Any], _Tensor]]:
    """Where there is a list of tensors, the call shows which is whose."""
    if any(port["presence"] == "Dynamic" for port in ports):
        return
    if len(tensors) > len(ports):
        raise field.refuse(f"has {len(tensors)} tensors, and {name} takes {len(ports)}")
    for index, port in enumerate(ports):
        if index < len(tensors) and tensors[index].type != _ABSENT:
            yield port, tensors[index]
        elif port["presence"] == "Required":
            raise field.refuse(f"lacks `{port['name']}`, which {name} requires")
