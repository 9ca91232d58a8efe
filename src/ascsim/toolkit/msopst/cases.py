"""Reads a file of test cases. One with lists of formats, shapes or types stands for each combination of them."""

import itertools
import json
import math
import os
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ascsim.operators.documents import Field, read_document
from ascsim.operators.single import MOST_DIMENSIONS, MOST_ITEMS
from ascsim.source.errors import UnsupportedError
from ascsim.spec.custom import ElementType, formats

MOST_CASES = 1000
MOST_COMBINATIONS = 10_000
MOST_ELEMENTS = 1 << 31
DISTRIBUTIONS = ("uniform", "normal", "beta", "laplace", "triangular", "relu", "sigmoid", "softmax", "tanh")
USUAL_RANGE = [0.1, 1.0]
USUAL_THRESHOLDS = (0.01, 0.05)
_VARIED = ("format", "shape", "type", "data_distribute", "value_range")
_LACKED_KEYS = ("st_mode", "run_torch_api", "fuzz_impl")
_OF_LISTS = ("shape", "typical_shape", "ori_shape", "value_range")


@dataclass(frozen=True)
class Tensor:
    """An optional input that is left out has the type UNDEFINED. `value` has no value unless the file gives data."""

    name: str
    type: ElementType
    format: int
    shape: tuple[int, ...]
    distribution: str
    range: tuple[float, float]
    value: Field
    is_const: bool

    @property
    def is_absent(self) -> bool:
        return self.type.name == "UNDEFINED"

    def to_json(self) -> dict[str, Any]:
        spelt = {"FLOAT": "float32", "BF16": "bfloat16", "DOUBLE": "float64"}.get(
            self.type.name, self.type.name.lower()
        )
        return {"name": self.name, "format": formats()[self.format], "shape": [*self.shape], "type": spelt}


@dataclass(frozen=True)
class Attribute:
    name: str
    kind: str
    value: Any
    written: Any  # As in the file, where a type is its name.


@dataclass(frozen=True)
class Case:
    """One call of an operator."""

    name: str
    operator: str
    inputs: Sequence[Tensor]
    outputs: Sequence[Tensor]
    attributes: Sequence[Attribute]
    expectation: tuple[Path, str] | None  # The file and the name of the function that computes the right outputs.
    thresholds: tuple[float, float]
    expects_failure: bool


def read_cases(path: Path, wanted: Sequence[str] = ()) -> list[Case]:
    """Those of these names, or all. Raises BuildError."""
    document = read_document(path)
    items: dict[str, Field] = {}
    for item in document.items(MOST_CASES):
        if items.setdefault(item["case_name"].identifier(), item) is not item:
            raise item["case_name"].refuse("repeats the name of another case")
    if not items:
        raise document.refuse("has no case")
    for name in wanted:
        if name not in items:
            raise document.refuse(f"has no case {name}")
    return [case for name in dict.fromkeys(wanted or items) for case in _cases(name, items[name])]


def thresholds_of(field: Field) -> tuple[float, float]:
    """The list may be written inside a string. Raises BuildError."""
    value = field.value
    with suppress(ValueError, RecursionError):
        value = json.loads(value) if isinstance(value, str) else value
    if not (_is_pair(value) and all(0 <= each <= 1 for each in value)):
        raise field.expected("two numbers from 0 to 1, such as [0.01,0.05]")
    return value[0], value[1]


def _is_pair(value: Any) -> bool:
    return isinstance(value, list) and len(value) == 2 and all(type(each) in (int, float) for each in value)


def _cases(name: str, item: Field) -> Iterator[Case]:
    for key in _LACKED_KEYS:
        if item[key].value is not None:
            raise UnsupportedError(f"msopst's `{key}`", item.file, 1)
    inputs, outputs = (item[side].items(MOST_ITEMS) for side in ("input_desc", "output_desc"))
    counts = [_count([each[key] for each in (*inputs, *outputs)]) for key in _VARIED]
    if math.prod(counts) > MOST_COMBINATIONS:
        raise item.refuse(f"has {math.prod(counts)} combinations, and the limit is {MOST_COMBINATIONS}")
    choices = (dict(zip(_VARIED, places, strict=True)) for places in itertools.product(*map(range, counts)))
    combinations = ([_tensor(each, choice) for each in (*inputs, *outputs)] for choice in choices)
    # A format is often repeated for each type.
    unique = {repr([(each.to_json(), each.distribution, each.range) for each in row]): row for row in combinations}
    for number, tensors in enumerate(unique.values(), 1):
        yield Case(
            name=f"{name}_case_{number:03}",
            operator=item["op"].identifier(),
            inputs=tensors[: len(inputs)],
            outputs=tensors[len(inputs) :],
            attributes=[*map(_attribute, item["attr"].otherwise([]).items(MOST_ITEMS))],
            expectation=_expectation(item["calc_expect_func_file"]),
            thresholds=thresholds_of(item["error_threshold"].otherwise([*USUAL_THRESHOLDS])),
            expects_failure=item["expect"].otherwise("success").choice(("success", "failed")) == "failed",
        )


def _alternatives(field: Field) -> list[Field]:
    if field.value == "fuzz":
        raise UnsupportedError("msopst's `fuzz`", field.file, 1)
    is_several = isinstance(field.value, list) and field.value
    if is_several and (field.path[-1] not in _OF_LISTS or isinstance(field.value[0], list)):
        return field.items(MOST_ITEMS)
    return [field]


def _count(fields: Sequence[Field]) -> int:
    """The tensors' lists go in step. A single value goes with each item of the others."""
    most = max((len(_alternatives(each)) for each in fields), default=1)
    for each in fields:
        if len(_alternatives(each)) not in (1, most):
            raise each.refuse(f"has {len(_alternatives(each))} items, and another tensor's has {most}")
    return most


def _tensor(item: Field, choice: dict[str, int]) -> Tensor:
    def chosen(key: str, follows: str = "") -> Field:
        alternatives = _alternatives(item[key])
        return alternatives[choice[follows or key] % len(alternatives)]

    for key in ("format", "shape"):
        if chosen(f"ori_{key}", key).value not in (None, [], chosen(key).value):
            raise UnsupportedError(f"msopst's `ori_{key}`, where it differs from `{key}`", item.file, 1)
    element = chosen("type").element_type()
    shape = chosen("shape").otherwise([]) if element.name == "UNDEFINED" else chosen("shape")
    lengths = [each.integer() for each in shape.items(MOST_DIMENSIONS)]
    if any(length < 0 for length in lengths):
        shape = chosen("typical_shape", "shape")
        lengths = [each.integer() for each in shape.items(MOST_DIMENSIONS)]
    if any(length < 0 for length in lengths) or math.prod(length or 1 for length in lengths) > MOST_ELEMENTS:
        raise shape.expected(f"lengths that make up to {MOST_ELEMENTS} elements")
    ends = chosen("value_range").otherwise(USUAL_RANGE)
    if not (_is_pair(ends.value) and 0 <= ends.value[1] - ends.value[0] < math.inf):
        raise ends.expected("the least and the greatest value")
    return Tensor(
        name=item["name"].otherwise("").string(),
        type=element,
        format=chosen("format").format(),
        shape=tuple(lengths),
        distribution=chosen("data_distribute").otherwise("uniform").choice(DISTRIBUTIONS),
        range=(ends.value[0], ends.value[1]),
        value=item["value"],
        is_const=item["is_const"].otherwise(False).attribute_value("Bool"),
    )


def _attribute(item: Field) -> Attribute:
    if item["type"].value == "list_string":
        raise UnsupportedError("an attribute that is a list of strings", item.file, 1)
    kind = item["type"].attribute_kind()
    return Attribute(item["name"].string(), kind, item["value"].attribute_value(kind), item["value"].value)


def _expectation(field: Field) -> tuple[Path, str] | None:
    if field.value in (None, ""):
        return None
    name, _, function = field.string().rpartition(":")
    if not (name and function.isidentifier()):
        raise field.expected("a file and a function, such as ./test_add.py:calc_expect_func")
    return file_of(field.holding(name)), function


def file_of(field: Field) -> Path:
    """A path counts from the file of cases, or else from the current folder. Raises BuildError."""
    for folder in (os.path.dirname(field.file), os.getcwd()):
        if os.path.isfile(path := os.path.join(folder, os.path.expanduser(field.string()))):
            return Path(os.path.abspath(path))
    raise field.refuse(f"names {field.value}, and there is no such file")
