"""Reads the JSON files that describe operators. A complaint names its field and its line."""

import json
import math
import os
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ascsim.source.errors import BuildError, Complaint, SourceError
from ascsim.source.text import decode
from ascsim.spec.custom import ElementType, find_format, find_type

LARGEST_FILE = 16 << 20
DEEPEST_NESTING = 32
LONGEST_QUOTE = 40
ATTRIBUTE_KINDS = ("Bool", "Float", "Int", "String", "ListBool", "ListFloat", "ListInt", "ListListInt")
_TOKEN = re.compile(r'"(?:[^"\\]|\\.)*+"?|[\[\]{},]|[^\s\[\]{},:"]+', re.DOTALL)
_GREATEST_FLOAT = 3.4028234663852886e38


@dataclass(frozen=True)
class Field:
    """A value in a file. One that is absent is None."""

    value: Any
    path: tuple[str | int, ...]
    file: str
    text: str

    def refuse(self, problem: str, advice: str = "") -> SourceError:
        name = "".join(f"[{each}]" if isinstance(each, int) else f".{each}" for each in self.path).lstrip(".")
        word = next((each for each in reversed(self.path) if isinstance(each, str)), "")
        subject = f"`{name}`" if name else "the file"
        return _malformed(self.file, Complaint(f"{subject} {problem}", self.file, self._line(), word, advice))

    def expected(self, what: str) -> SourceError:
        if self.value is None:
            return self.refuse(f"is missing; it must be {what}")
        shown = json.dumps(self.value, ensure_ascii=False)
        return self.refuse(f"must be {what}, and is {shown[:LONGEST_QUOTE]}{'...' * (len(shown) > LONGEST_QUOTE)}")

    def _line(self) -> int:
        """Of the value, or of the nearest one around it that is there."""
        start, depth = 0, -1
        for path, offset in _values(self.text):
            if len(path) > depth and path == self.path[: len(path)]:
                start, depth = offset, len(path)
        return self.text.count("\n", 0, start) + 1

    def __getitem__(self, key: str) -> "Field":
        if not isinstance(self.value, dict):
            raise self.expected("an object")
        return Field(self.value.get(key), (*self.path, key), self.file, self.text)

    def holding(self, value: Any) -> "Field":
        return Field(value, self.path, self.file, self.text)

    def items(self, most: int) -> list["Field"]:
        if not isinstance(self.value, list):
            raise self.expected("a list")
        if len(self.value) > most:
            raise self.refuse(f"has {len(self.value)} items, and the limit is {most}")
        return [Field(each, (*self.path, index), self.file, self.text) for index, each in enumerate(self.value)]

    def otherwise(self, default: Any) -> "Field":
        return self.holding(default) if self.value is None else self

    def string(self) -> str:
        if not isinstance(self.value, str) or re.search("[\0\ud800-\udfff]", self.value):
            raise self.expected("a string")
        return self.value

    def identifier(self) -> str:
        if not isinstance(self.value, str) or not re.fullmatch(r"[A-Za-z_][A-Za-z0-9_]{0,127}", self.value):
            raise self.expected("a name of up to 128 ASCII letters, digits and underscores")
        return self.value

    def choice(self, choices: Sequence[str]) -> str:
        if (word := str(self.value).strip().lower()) not in choices:
            raise self.expected(f"one of {', '.join(choices)}")
        return word

    def integer(self) -> int:
        if type(self.value) is not int or not -(2**63) <= self.value < 2**63:
            raise self.expected("an integer of up to 64 bits")
        return self.value

    def element_type(self) -> ElementType:
        found = find_type(self.value) if isinstance(self.value, str) else None
        if found is None:
            raise self.expected("a type such as float16, float, bfloat16 or int32")
        return found

    def format(self) -> int:
        found = find_format(self.value) if isinstance(self.value, str) else None
        if found is None:
            raise self.expected("a format such as ND, NCHW or FRACTAL_NZ")
        return found

    def attribute_kind(self) -> str:
        """As an OpDef spells it."""
        value = self.value[0] if isinstance(self.value, list) and len(self.value) == 1 else self.value
        spelt = str(value).strip().lower().replace("_", "")
        spelt = {"str": "string", "datatype": "int", "type": "int"}.get(spelt, spelt)
        found = next((kind for kind in ATTRIBUTE_KINDS if kind.lower() == spelt), None)
        if found is None:
            raise self.expected("one of bool, int, float, string, list_bool, list_int, list_float, list_list_int")
        return found

    def attribute_value(self, kind: str) -> Any:
        """A number or a list may also be written inside a string."""
        if kind == "String":
            return self.string()
        field = self
        if isinstance(self.value, str):
            if kind == "Int" and (element := find_type(self.value)):
                return element.number
            with suppress(ValueError, RecursionError):
                field = self.holding(json.loads(self.value.lower().translate(str.maketrans("{}()", "[][]"))))
            with suppress(ValueError):
                field = self.holding(float(self.value.rstrip("fF"))) if kind == "Float" else field
        if kind.startswith("List"):
            return [each.attribute_value(kind.removeprefix("List")) for each in field.items(1 << 16)]
        if kind == "Int":
            return field.integer()
        if kind == "Bool" and field.value in (True, False):
            return bool(field.value)
        if kind == "Float" and type(field.value) in (int, float) and abs(field.value) <= _GREATEST_FLOAT:
            return float(field.value)
        raise self.expected("true or false" if kind == "Bool" else "a number that a float can hold")


def read_document(path: Path) -> Field:
    """UTF-8, UTF-16 or GBK. Raises BuildError."""
    try:
        if path.is_dir() or not path.exists():
            raise BuildError(f"{path}: {'is a folder' if path.is_dir() else 'no such file'}")
        with path.open("rb") as file:
            data = file.read(LARGEST_FILE + 1)
    except OSError as error:
        raise BuildError(f"cannot read {path}: {error.strerror}") from error
    if len(data) > LARGEST_FILE:
        raise BuildError(f"{path} is larger than the limit of {LARGEST_FILE >> 20} MiB")
    name, text = os.path.abspath(path), decode(data)
    for at, offset in _values(text):
        if len(at) > DEEPEST_NESTING:
            line = text.count("\n", 0, offset) + 1
            raise _malformed(name, Complaint(f"the file nests deeper than the limit of {DEEPEST_NESTING}", name, line))
    try:
        return Field(json.loads(text, parse_int=_integer), (), name, text)
    except json.JSONDecodeError as error:
        before = [at for at, offset in _values(text) if offset < error.pos and at][-1:]
        after = "".join(f"[{each}]" if isinstance(each, int) else f".{each}" for at in before for each in at)
        problem = (
            f"the file is not JSON: {error.msg[0].lower()}{error.msg[1:].removesuffix(' at')}"
            if text.strip()
            else "the file is empty"
        )
        problem += f", at column {error.colno}, near `{after.lstrip('.')}`" if after else ""
        raise _malformed(name, Complaint(problem, name, error.lineno)) from error


def _integer(digits: str) -> int | float:
    return int(digits) if len(digits) < 100 else math.inf


def _malformed(file: str, complaint: Complaint) -> SourceError:
    error = SourceError(complaint)
    error.args = (f"{os.path.basename(file)} is malformed: {complaint.message}",)
    return error


def _values(text: str) -> Iterator[tuple[tuple[str | int, ...], int]]:
    """The path and the offset of each value, as far as the text makes sense."""
    path: list[str | int] = []
    wants_key = False
    for found in _TOKEN.finditer(text):
        token = found[0]
        if token in "]}":
            del path[-1:]
            wants_key = False
        elif token == "," and path:
            last = path[-1]
            path[-1], wants_key = (last + 1, False) if isinstance(last, int) else (last, True)
        elif wants_key:
            path[-1], wants_key = token.strip('"')[:LONGEST_QUOTE], False
        else:
            yield tuple(path), found.start()
            path += [0] if token == "[" else [""] if token == "{" else []
            wants_key = token == "{"
