"""The table of built-in aclnn operators."""

import re
import tomllib
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path
from typing import Any

_TYPE_GROUPS = {
    "floats": "float half bfloat16",
    "integers": "int8 uint8 int16 int32 int64",
    "unsigned": "uint16 uint32 uint64",
    "complex": "complex64 complex128",
}
_ACL_NAMES = {"half": "ACL_FLOAT16", "bfloat16": "ACL_BF16"}
_KINDS = {"aclTensor*": "Tensor", "aclTensorList*": "Tensors", "aclScalar*": "Scalar", "aclIntArray*": "Integers"}


@dataclass(frozen=True)
class Parameter:
    """Its role is Input, Output, Operand (a scalar that is promoted) or Mask (a tensor that is not)."""

    name: str
    c_type: str
    role: str
    is_optional: bool
    default: str
    limits: tuple[int, ...]

    @property
    def kind(self) -> str:
        return _KINDS.get(self.c_type.removeprefix("const "), "Number")


@dataclass(frozen=True)
class Operator:
    """`declared` is what callers pass. `parameters` is what it works on: in place, the first is the output too."""

    name: str
    header: str
    declared: tuple[Parameter, ...]
    parameters: tuple[Parameter, ...]
    family: str
    types: tuple[str, ...]
    formula: str
    result: str
    same_type: bool
    in_place_of: str = ""

    @property
    def acl_types(self) -> list[str]:
        return [_ACL_NAMES.get(name, f"ACL_{name.upper()}") for name in self.types]

    @property
    def computes_reals(self) -> bool:
        return "float" in self.types

    @property
    def computes_integers(self) -> bool:
        return self.result != "float" and any("int" in name or name == "bool" for name in self.types)


def _read(name: str) -> dict[str, Any]:
    return tomllib.loads(Path(__file__).with_name(name).read_text(encoding="utf-8"))


def _parameter(text: str, row: Mapping[str, Any]) -> Parameter:
    c_type, _, name = text.rpartition(" ")
    roles = {"Output": row.get("outputs", ()), "Operand": row.get("promotes", ()), "Mask": row.get("masks", ())}
    role = next((role for role, names in roles.items() if name in names), "Input")
    default = row.get("defaults", {}).get(name, "")
    is_optional = bool(default) or name.endswith("Optional")
    limits = tuple(row.get("ranges", {}).get(name, ()))
    return Parameter(name, c_type, "Output" if c_type == "aclTensor*" else role, is_optional, default, limits)


def _forms(name: str, row: Mapping[str, Any]) -> Iterator[Operator]:
    parameters = tuple(_parameter(text, row) for text in row["parameters"].split(", "))
    types = tuple(each for word in row["types"].split() for each in _TYPE_GROUPS.get(word, word).split())
    details = (row["family"], types, row.get("formula", ""), row.get("result", "promoted"), row.get("same_type", False))
    operator = Operator(name, row["header"], parameters, parameters, *details)
    yield operator
    if "in_place" in row:
        first = replace(parameters[0], name="selfRef", c_type=row["in_place"])
        rest = [replace(first, role="Output") if each.role == "Output" else each for each in parameters[1:]]
        declared = (first, *(each for each in rest if each.role != "Output"))
        yield replace(operator, name=f"Inplace{name}", declared=declared, parameters=(first, *rest), in_place_of=name)


@cache
def all_operators() -> tuple[Operator, ...]:
    """Those that are implemented, in-place forms included."""
    return tuple(form for name, row in _read("operators.toml").items() for form in _forms(name, row))


@cache
def lacked_operators() -> Mapping[str, list[str]]:
    """The names of the real operators that are not implemented, by header."""
    return {header: names.split() for header, names in _read("operators_lacked.toml").items()}


@dataclass(frozen=True)
class Recipe:
    """How an operator of the graph engine is made of a built-in one. With no inputs, it takes a list."""

    type: str
    operator: str
    arguments: tuple[str, ...]
    attributes: tuple[str, ...]
    input_count: int
    output_count: int


def _recipe(name: str, text: str) -> Recipe:
    call, _, tolerated = text.partition(" | ")
    operator, *arguments = call.split()
    used = [found[1] for word in arguments if (found := re.search(r"[@'](\w+)", word))]
    counts = [len({word[1] for word in arguments if re.match(rf"[{letters}]\d", word)}) for letters in ("x#", "y")]
    return Recipe(name, operator, tuple(arguments), (*used, *tolerated.split()), *counts)


@cache
def all_recipes() -> Mapping[str, Recipe]:
    """By the graph engine's name."""
    table = _read("single_operators.toml")
    texts = {name: f"{name} x0 y0" for name in table["unary"].split()} | table["recipes"]
    return {name: _recipe(name, text) for name, text in sorted(texts.items())}
