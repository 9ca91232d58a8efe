"""The table of a chip's operators, which op_build writes as an .ini file and a project's scripts turn into JSON."""

import json
import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

from ascsim.operators.definition import Attribute, Definition, Port, Settings, chip_of
from ascsim.spec.chips import Chip
from ascsim.spec.custom import element_types, find_type, formats

_INSTALLED = "op_impl/ai_core/tbe/config/*/aic-*.json"
_TYPE_SPELLINGS = {"FLOAT": "float32", "BF16": "bfloat16"}
_KINDS = {"Bool": "bool", "Float": "float", "Int": "int", "String": "str"}
_KINDS |= {kind: f"l{kind[1:]}" for kind in ("ListBool", "ListFloat", "ListInt", "ListListInt")}
# Our own entry, with all that a call needs of the definition. Hand-written aclnn code has no other source for it.
_TABLE = "ascsimTable1"
# The enumerators of ascsim/host/tables.h.
_PRESENCES = ("Required", "Optional", "Dynamic")
_FORMS = ("Tensor", "Scalar", "Scalars", "Integers", "Floats", "Bools")
_STRIDED = ("Suspect", "Copied", "Allowed")
# What AddConfig gives when the definition sets none.
_FLAGS = {
    "dynamicCompileStatic.flag": "true",
    "dynamicFormat.flag": "true",
    "dynamicRankSupport.flag": "true",
    "dynamicShapeSupport.flag": "true",
    "needCheckSupport.flag": "false",
    "precision_reduce.flag": "true",
}


def section_of(definition: Definition, config: Settings) -> str:
    """`config` has what ExtendCfgInfo was given for the chip."""
    entries: dict[str, str] = {}
    for side, ports in (("input", definition.inputs), ("output", definition.outputs)):
        for index, port in enumerate(ports):
            entries |= {f"{side}{index}.{key}": value for key, value in _port(port)}
    if definition.attributes:
        entries["attr.list"] = ",".join(each.name for each in definition.attributes)
    for attribute in definition.attributes:
        entries |= {f"attr_{attribute.name}.{key}": value for key, value in _attribute(attribute)}
    entries |= _FLAGS | {"opFile.value": definition.file_name, "opInterface.value": definition.kernel_name}
    entries[f"{_TABLE}.value"] = ",".join(map(str, _table_words(definition)))
    entries |= {key: value for key, value in config.items() if isinstance(value, str)}
    return f"[{definition.name}]\n" + "".join(
        f"{key}={' '.join(value.splitlines())}\n" for key, value in entries.items()
    )


def _port(port: Port) -> Iterator[tuple[str, str]]:
    types = (element_types()[each].name for each in port.types)
    layouts = ",".join(formats()[each] for each in port.formats)
    yield "name", port.name
    yield "dtype", ",".join(_TYPE_SPELLINGS.get(name, name.lower()) for name in types)
    yield from (("format", layouts), ("unknownshape_format", layouts), ("shape", "all"))
    yield "paramType", port.presence.lower()
    if port.form in ("Integers", "Floats", "Bools"):
        yield "valueDepend", "required"
    if port.has_computed_shape:
        yield "outputShapeDependOnCompute", "true"


def _attribute(attribute: Attribute) -> Iterator[tuple[str, str]]:
    yield from (("type", _KINDS[attribute.kind]), ("value", "all"))
    yield "paramType", "required" if attribute.is_required else "optional"
    if not attribute.is_required:
        yield "defaultValue", _default(attribute)


def _default(attribute: Attribute) -> str:
    """The scripts paste it into Python."""
    if attribute.kind == "Bool":
        return "true" if attribute.default else "false"
    if attribute.kind == "String":
        return str(attribute.default)
    return repr(attribute.default).replace(" ", "").replace("inf", "1e999").replace("nan", "1e999*0")


def _table_words(definition: Definition) -> Iterator[float]:
    """As native/operators/custom/installed_table.cpp reads them. A list follows its length."""

    def listed(*lists: Sequence[float]) -> Iterator[float]:
        return (each for items in lists for each in (len(items), *items))

    yield from map(len, (definition.inputs, definition.outputs, definition.compiled_rows, definition.attributes))
    yield from map(int, (definition.is_strict_on_formats, definition.runs_when_empty))
    for port in definition.ports:
        yield from listed(os.fsencode(port.name))
        yield from (_PRESENCES.index(port.presence), _FORMS.index(port.form), _STRIDED.index(port.strided))
        yield from (port.same_as, port.shape_of, port.converted_to, port.type_of, int(port.has_computed_shape))
        yield from listed(port.types, port.formats, port.fills)
    for attribute in definition.attributes:
        kind, default = attribute.kind, attribute.default
        items = [] if kind == "String" else default if kind.startswith("List") else [default]
        items = [*listed(*items)] if kind == "ListListInt" else items
        yield from listed(os.fsencode(attribute.name))
        yield from ([*_KINDS].index(kind), int(attribute.is_required))
        numbers = ([], items) if kind.endswith("Float") else ([*map(int, items)], [])
        yield from listed(os.fsencode(default if kind == "String" else ""), *numbers)


def installed_table(vendors: Iterable[Path], operator: str, chip: Chip) -> str:
    """The words of the first vendor's definition for the chip, or nothing."""
    for path in (each for vendor in vendors for each in sorted(vendor.glob(_INSTALLED))):
        with suppress(OSError, ValueError, LookupError, TypeError, AttributeError):
            if (own := chip_of(path.parent.name)) and own.family == chip.family:
                return str(json.loads(path.read_bytes())[operator][_TABLE]["value"].replace(",", " "))
    return ""


def installed_operators(vendor: Path) -> Iterator[tuple[str, dict[str, Any]]]:
    """Each operator's compute unit, and what atc checks of it, spelt as in a Definition. Raises OSError, ValueError."""
    for path in sorted(vendor.glob(_INSTALLED)):
        for name, entry in json.loads(path.read_bytes()).items():
            inputs, outputs = _ports(entry, "input"), _ports(entry, "output")
            names = filter(None, entry.get("attr", {}).get("list", "").split(","))
            attributes = [_read_attribute(each, entry[f"attr_{each}"]) for each in names]
            rows = [*range(len(outputs[0]["types"]))]
            yield (
                path.parent.name,
                {"name": name, "inputs": inputs, "outputs": outputs, "attributes": attributes, "compiled_rows": rows},
            )


def _ports(entry: Mapping[str, Any], side: str) -> list[dict[str, Any]]:
    ports: list[dict[str, Any]] = []
    while port := entry.get(f"{side}{len(ports)}"):
        types = [found.number if (found := find_type(each)) else -1 for each in port["dtype"].split(",")]
        ports.append({"name": port["name"], "presence": port["paramType"].capitalize(), "types": types})
    return ports


def _read_attribute(name: str, entry: Mapping[str, str]) -> dict[str, Any]:
    kind = next((kind for kind, spelling in _KINDS.items() if spelling == entry["type"]), entry["type"])
    return {"name": name, "kind": kind, "is_required": entry.get("paramType") == "required"}
