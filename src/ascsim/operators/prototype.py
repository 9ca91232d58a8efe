"""The operators that an op.json describes."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ascsim.operators.definition import MOST_ROWS, snake_case
from ascsim.operators.documents import Field, read_document
from ascsim.operators.members import KEYWORDS
from ascsim.spec.custom import formats

MOST_OPERATORS = MOST_PARAMETERS = 256


@dataclass(frozen=True)
class Tensor:
    """Its words are spelled as in an OpDef."""

    name: str
    presence: str
    types: list[str]
    formats: list[str]


@dataclass(frozen=True)
class Attribute:
    name: str
    presence: str
    kind: str
    default: Any


@dataclass(frozen=True)
class Prototype:
    name: str
    inputs: list[Tensor]
    outputs: list[Tensor]
    attributes: list[Attribute]


def read_prototypes(path: Path) -> list[Prototype]:
    """Raises BuildError."""
    document = read_document(path)
    items = [document] if isinstance(document.value, dict) else document.items(MOST_OPERATORS)
    if not items:
        raise document.refuse("describes no operator")
    prototypes = [*map(_prototype, items)]
    _check_distinct([each["op"].holding(snake_case(each["op"].value)) for each in items])
    return prototypes


def _prototype(item: Field) -> Prototype:
    name = item["op"].identifier()
    if name in KEYWORDS or snake_case(name) in KEYWORDS:
        raise item["op"].refuse(f"gives a class or a kernel the name `{snake_case(name)}`, which C++ keeps for itself")
    inputs, attributes = (item[key].otherwise([]).items(MOST_PARAMETERS) for key in ("input_desc", "attr"))
    outputs = item["output_desc"].items(MOST_PARAMETERS)
    if not outputs:
        raise item["output_desc"].refuse("is empty; an operator needs an output")
    tensors = [*map(_tensor, (*inputs, *outputs))]
    for described, tensor in zip((*inputs, *outputs), tensors, strict=True):
        if len(tensor.types) != len(tensors[0].types):
            problem = f"lists {len(tensor.types)} types, and `{tensors[0].name}` lists {len(tensors[0].types)}"
            raise described["type"].refuse(
                problem, "each place in the lists is one combination that the operator takes"
            )
    made = Prototype(name, tensors[: len(inputs)], tensors[len(inputs) :], [*map(_attribute, attributes)])
    for group in (inputs, outputs, attributes):
        _check_distinct([each["name"] for each in group])
    return made


def _check_distinct(names: Sequence[Field]) -> None:
    for index, name in enumerate(names):
        if any(other.value == name.value for other in names[:index]):
            raise name.refuse(f"repeats `{name.value}`")


def _words(field: Field) -> list[Field]:
    """A list, or a string with commas."""
    words = [*map(field.holding, field.value.split(","))] if isinstance(field.value, str) else field.items(MOST_ROWS)
    if not words:
        raise field.refuse("is empty")
    return words


def _tensor(item: Field) -> Tensor:
    name = item["name"].identifier()
    presence = item["param_type"].otherwise("required").choice(("required", "optional", "dynamic"))
    types = [each.element_type().name for each in _words(item["type"])]
    layouts = [formats()[each.format()] for each in _words(item["format"].otherwise("ND"))]
    if len(layouts) != len(types) and 1 not in (len(layouts), len(types)):
        raise item["format"].refuse(
            f"lists {len(layouts)} formats for {len(types)} types", "give one format for each type"
        )
    count = max(len(types), len(layouts))
    return Tensor(name, presence.upper(), (types * count)[:count], (layouts * count)[:count])


def _attribute(item: Field) -> Attribute:
    name, kind, default = item["name"].identifier(), item["type"].attribute_kind(), item["default_value"]
    presence = item["param_type"].otherwise("required").choice(("required", "optional"))
    has_default = presence == "optional" and default.value is not None and (default.value != "" or kind == "String")
    return Attribute(name, presence.upper(), kind, default.attribute_value(kind) if has_default else None)
