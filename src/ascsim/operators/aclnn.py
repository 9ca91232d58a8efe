"""The aclnn functions of a package: their headers, and the C++ that defines them on the package's tables."""

import math
import os
import re
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from ascsim.operators.definition import Attribute, Definition, Port, snake_case
from ascsim.operators.members import KEYWORDS
from ascsim.spec.chips import Chip, default_chip

_HANDLES = {
    "Tensor": "aclTensor",
    "Scalar": "aclScalar",
    "Scalars": "aclScalarList",
    "Integers": "aclIntArray",
    "Floats": "aclFloatArray",
    "Bools": "aclBoolArray",
}
_ATTRIBUTE_TYPES = {
    "Bool": "bool",
    "Float": "double",
    "Int": "int64_t",
    "String": "const char*",
    "ListBool": "const aclBoolArray*",
    "ListFloat": "const aclFloatArray*",
    "ListInt": "const aclIntArray*",
}
_ARRAYS = ("Integers", "Floats", "Bools")
# Each function has a second symbol, which its header names. So a built-in operator of the same name never stands in for
# it, though -lopapi may come first.
OWN = "__custom"
INNER = "aclnnInner"  # What hand-written functions call the generated ones by.
_LAST = ("workspaceSize", "executor")


@dataclass(frozen=True)
class Parameter:
    """One of the first phase. `slot` is its place among the definition's inputs, attributes and outputs."""

    name: str
    c_type: str
    slot: int
    defined: Port | Attribute
    is_output: bool = False


@dataclass(frozen=True)
class Function:
    """A first phase, and the second that goes with it."""

    first_phase: str
    second_phase: str
    parameters: tuple[Parameter, ...]
    takes_tensors: bool  # In the place of arrays of values.


def functions_of(definition: Definition, prefix: str = "aclnn") -> list[Function]:
    """The plain one comes first. There are none if aclnn has no type for a required attribute."""
    if any(each.is_required and each.kind not in _ATTRIBUTE_TYPES for each in definition.attributes):
        return []
    versioned: list[Port | Attribute] = [*definition.inputs, *definition.attributes]
    newest = max((each.version for each in versioned), default=0)
    has_arrays = any(port.form in _ARRAYS for port in definition.inputs)
    functions = []
    for version in range(newest + 1):
        name = f"{prefix}{definition.name}{f'V{version}' if version else ''}"
        for takes_tensors in (False, True) if has_arrays else (False,):
            parameters = tuple(_parameters(definition, version, takes_tensors))
            first_phase = f"{name}{'Tensor' if takes_tensors else ''}GetWorkspaceSize"
            functions.append(Function(first_phase, name, parameters, takes_tensors))
    return functions


def _parameters(definition: Definition, version: int, takes_tensors: bool) -> Iterator[Parameter]:
    taken = {*KEYWORDS, *_LAST}

    def named(name: str, suffix: str = "") -> str:
        name = (
            re.sub(r"_+(.)", lambda found: found[1].upper(), re.sub(r"\W|^(?=\d)", "_", name, flags=re.ASCII)) + suffix
        )
        while name in taken or not name.isidentifier():
            name = f"_{name}" if name[:1].isdigit() else f"{name}_"
        taken.add(name)
        return name

    written = {port.same_as for port in definition.outputs}
    for slot, port in enumerate(definition.inputs):
        handle = _handle(port, takes_tensors)
        if slot in written:
            yield Parameter(named(port.name, "Ref"), f"{handle}*", slot, port, is_output=True)
        elif port.version <= version:
            yield Parameter(
                named(port.name, "Optional" * (port.presence == "Optional")), f"const {handle}*", slot, port
            )
    for slot, attribute in enumerate(definition.attributes, len(definition.inputs)):
        c_type = _ATTRIBUTE_TYPES.get(attribute.kind)
        if c_type and attribute.version <= version:
            may_be_null = c_type.endswith("*") and not attribute.is_required
            yield Parameter(named(attribute.name, "Optional" * may_be_null), c_type, slot, attribute)
    for slot, port in enumerate(definition.outputs, len(definition.inputs) + len(definition.attributes)):
        if port.same_as < 0:
            optional = "Optional" * (port.presence == "Optional")
            name = named("out", optional) if len(definition.outputs) == 1 else named(port.name, f"Out{optional}")
            yield Parameter(name, f"const {_handle(port, takes_tensors)}*", slot, port, is_output=True)


def _handle(port: Port, takes_tensors: bool) -> str:
    if port.form == "Tensor" and port.presence == "Dynamic":
        return "aclTensorList"
    return "aclTensor" if takes_tensors and port.form in _ARRAYS else _HANDLES[port.form]


def _declarations(function: Function) -> tuple[str, str]:
    listed = "".join(f"{each.c_type} {each.name}, " for each in function.parameters)
    second = "void* workspace, uint64_t workspaceSize, aclOpExecutor* executor, aclrtStream stream"
    return (
        f"aclnnStatus {function.first_phase}({listed}uint64_t* workspaceSize, aclOpExecutor** executor)",
        f"aclnnStatus {function.second_phase}({second})",
    )


def headers_of(definition: Definition, prefix: str = "aclnn") -> dict[str, str]:
    """The text of each, by its name."""
    headers = {}
    functions = functions_of(definition, prefix)
    for name in dict.fromkeys(function.second_phase for function in functions):
        own = [function for function in functions if function.second_phase == name]
        named = {each.first_phase: _declarations(each)[0] for each in own} | {name: _declarations(own[0])[1]}
        declared = "".join(f'ASCSIM_ACL {text} __asm__("{each}{OWN}");\n\n' for each, text in named.items())
        headers[f"{prefix}_{snake_case(name.removeprefix(prefix))}.h"] = (
            f"/* Generated from the definition of {definition.name}. */\n#pragma once\n\n"
            '#include "aclnn/acl_meta.h"\n\n'
            f'#ifdef __cplusplus\nextern "C" {{\n#endif\n\n{declared}#ifdef __cplusplus\n}}\n#endif\n'
        )
    return headers


def _literal(value: Any) -> str:
    if isinstance(value, str):
        return '"' + "".join(f"\\{byte:03o}" for byte in os.fsencode(value)) + '"'
    if isinstance(value, float):
        special = '__builtin_nan("")' if math.isnan(value) else "__builtin_inf()"
        return repr(value) if math.isfinite(value) else "-" * (value < 0) + special
    return "INT64_MIN" if value == -(2**63) else f"{int(value)}{'u' * (value >= 2**63)}"


class _Tables:
    """Collects constant arrays, and gives each a name."""

    def __init__(self) -> None:
        self.lines: list[str] = []

    def array(self, kind: str, items: Iterable[str]) -> str:
        if not (listed := ", ".join(items)):
            return "nullptr"
        self.lines.append(f"const {kind} table{len(self.lines)}[] = {{{listed}}};")
        return f"table{len(self.lines) - 1}"

    def port(self, port: Port) -> str:
        kinds = [f"PortTable::{each}" for each in (port.presence, port.form, port.strided)]
        numbers = map(_literal, (port.same_as, port.shape_of, port.converted_to, port.type_of, port.has_computed_shape))
        columns = (("int16_t", port.types), ("int16_t", port.formats), ("uint64_t", port.fills))
        arrays = [self.array(kind, map(_literal, column)) for kind, column in columns]
        return f"{{{', '.join([_literal(port.name), *kinds, *numbers, *arrays])}}}"

    def attribute(self, attribute: Attribute) -> str:
        kind, default = attribute.kind, attribute.default
        items = [] if kind == "String" else default if kind.startswith("List") else [default]
        if kind == "ListListInt":
            items = [number for each in items for number in (len(each), *each)]
        is_real = kind.endswith("Float")
        array = self.array("double" if is_real else "int64_t", map(_literal, items))
        fields = [_literal(attribute.name), f"AttributeKind::{kind}", _literal(attribute.is_required)]
        fields += [
            _literal(default if kind == "String" else ""),
            *(("nullptr", array) if is_real else (array, "nullptr")),
        ]
        return f"{{{', '.join(fields)}, {len(items)}}}"

    def operator(self, each: Definition) -> str:
        fields = [_literal(each.name), _literal(each.family), self.array("PortTable", [*map(self.port, each.ports)])]
        fields += map(_literal, (len(each.inputs), len(each.outputs), len(each.compiled_rows)))
        fields.append(self.array("AttributeTable", [*map(self.attribute, each.attributes)]))
        fields += map(_literal, (len(each.attributes), each.is_strict_on_formats, each.runs_when_empty))
        return f"{{{', '.join(fields)}}}"


def _bodies(definition: Definition, prefix: str = "aclnn", taken: Collection[str] = ()) -> Iterator[str]:
    """Of the functions whose names are not taken."""
    slots = len(definition.ports) + len(definition.attributes)
    for function in functions_of(definition, prefix):
        # One more, because an array cannot be empty.
        arguments = ["{nullptr, 0, 0, false}"] * (slots + 1)
        for each in function.parameters:
            before = {"double": "nullptr, 0, ", "bool": "nullptr, ", "int64_t": "nullptr, "}.get(each.c_type, "")
            arguments[each.slot] = f"{{{before}{each.name}}}"
        first, second = _declarations(function)
        if function.first_phase not in taken:
            yield (
                f"ASCSIM_EXPORT {first} {{\n"
                f"    const ascsim::OperatorArgument ascsimArguments[] = {{{', '.join(arguments)}}};\n"
                f'    return ascsim_plan_operator(ASCSIM_CALL(__func__), &ascsim_package, "{definition.name}", '
                f"ascsimArguments, {int(function.takes_tensors)}, workspaceSize, executor);\n}}"
            )
            yield _alias(function.first_phase)
        if not function.takes_tensors and function.second_phase not in taken:
            call = "ascsim_execute_operator(ASCSIM_CALL(__func__), workspace, workspaceSize, executor, stream)"
            yield f"ASCSIM_EXPORT {second} {{ return {call}; }}"
            yield _alias(function.second_phase)


def _alias(name: str) -> str:
    return f'ASCSIM_EXPORT decltype({name}) {name}{OWN} __attribute__((alias("{name}")));'


def package_source(
    definitions: Sequence[Definition],
    exported: Collection[Definition],
    handwritten: Collection[str] = (),
    called: Collection[str] = (),
) -> str:
    """The tables of all the definitions, and the functions of one definition of each operator.

    Those that are `handwritten` are left out, and inner ones are there if they are `called`.
    """
    tables = _Tables()
    operators = tables.array("OperatorTable", [*map(tables.operator, definitions)])
    fields = f"packageVersion, {operators}, {len(definitions)}, ascsim_functions_of, ascsim_bundle, ascsim_bundle_end"
    lines = ['#include "aclnn/acl_meta.h"', '#include "ascsim/host/tables.h"', "namespace ascsim {", *tables.lines]
    lines += ['extern "C" const HostFunctions* ascsim_functions_of(const char*);']
    lines += ['extern "C" const char ascsim_bundle[], ascsim_bundle_end[];']
    lines += [f"ASCSIM_EXPORT const PackageTable ascsim_package = {{{fields}}};"]
    lines += ["static const bool isRegistered = (ascsim_register_package(&ascsim_package), true);", "}"]
    lines += ["using ascsim::ascsim_package;"]
    for definition in exported:
        lines += _bodies(definition, taken=handwritten)
        if any(each.startswith(INNER + definition.name) for each in called):
            lines += _bodies(definition, INNER, handwritten)
    return "\n".join([*lines, ""])


def detached_sources(
    definitions: Sequence[Definition], exported: Definition, prefix: str, chip: Chip
) -> dict[str, str]:
    """The C++11 for each of one operator's headers, by its name. The rest is found where it is installed."""
    tables = _Tables()
    operators = tables.array("OperatorTable", [*map(tables.operator, definitions)])
    lines = [f"/* Generated from the definition of {exported.name}. */"]
    lines += [
        '#include "aclnn/acl_meta.h"',
        '#include "ascsim/host/tables.h"',
        "namespace {",
        "using namespace ascsim;",
    ]
    fields = f"packageVersion, {operators}, {len(definitions)}, nullptr, nullptr, nullptr"
    lines += [*tables.lines, f"const PackageTable ascsim_package = {{{fields}}};"]
    lines += [
        "const bool isRegistered __attribute__((unused)) = (ascsim_register_package(&ascsim_package), true);",
        "}",
    ]
    if chip != default_chip():
        lines.append(f"ASCSIM_EXPORT __attribute__((weak)) const char ascsim_built_for[] = {_literal(chip.name)};")
    # The first file has the functions of every version.
    texts = ["\n".join([*lines, *_bodies(exported, prefix), ""])]
    return {f"{name[:-2]}.cpp": texts.pop() if texts else "" for name in headers_of(exported, prefix)}
