"""A path as data: its steps, and the APIs and concepts that each needs."""

import re
import tomllib
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any, Literal, TypeVar

import msgspec
from msgspec import Meta, Struct

from ascsim.audit.files import AuditError, Tree
from ascsim.spec.operators import Operator, all_operators, lacked_operators

DATA = Path(__file__).with_name("data")
SHIPPED = ("aclnn", "kernel-launch")
MOST_STEPS = 200

Language = Literal["en", "zh"]
Text = str | Annotated[dict[Language, str], Meta(min_length=1)]
Owner = Literal["runtime", "seam", "operator-library", "compiler"]
Impact = Literal["blocking", "partial", "minor"]
Value = TypeVar("Value")


def said(text: Text, language: Language) -> str:
    return text if isinstance(text, str) else text.get(language) or next(iter(text.values()))


class Module(Struct, forbid_unknown_fields=True):
    """A subject of the docs. `topic` is a pattern for the names of its pages."""

    title: Text
    topic: str = ""


class Api(Struct, forbid_unknown_fields=True):
    """`parameters` serve where the repository names none. `when` is a type that the operator must take."""

    owner: Owner | None = None
    module: str = "general"
    parameters: list[str] | None = None
    alternatives: list[str] = []
    when: str = ""
    listed_if_unneeded: bool = False
    breaks: Text = ""


class Concept(Struct, forbid_unknown_fields=True):
    """One paragraph or row of the docs must match all the `explained` patterns, or anything in them a `named` one."""

    title: Text
    owner: Owner | None = None
    module: str = "general"
    named: list[str] = []
    explained: list[str] = []
    shown: list[str] = []  # What one example must match all of, to show what nothing explains.
    example_is_enough: bool = False
    impact: Impact = "blocking"  # At the worst.
    breaks: Text = ""


class Step(Struct, forbid_unknown_fields=True):
    """`goal` completes "I want to". `owner` is that of needs which name none."""

    title: Text
    goal: Text = ""
    owner: Owner = "runtime"
    apis: list[str] = []
    concepts: list[str] = []


class Needs(Struct, forbid_unknown_fields=True, kw_only=True):
    modules: dict[str, Module] = {}
    apis: dict[str, Api] = {}
    concepts: dict[str, Concept] = {}


class PathFile(Needs, kw_only=True):
    schema: int = 1
    name: str = ""
    verify: Literal["aclnn", "kernel-launch"] | None = None
    steps: Annotated[list[Step], Meta(min_length=1, max_length=MOST_STEPS)]


@dataclass(frozen=True)
class Op:
    """The operator that a path calls. `known` is ascsim's own entry for it."""

    name: str
    header: str
    known: Operator | None


def find_op(given: str) -> Op:
    name = given.removeprefix("aclnn")
    if not re.fullmatch(r"[A-Za-z][A-Za-z0-9_]{0,99}", name):
        raise AuditError(f"{given!r} is not an operator's name, such as Add or Matmul")
    ops = [Op(each.name, each.header, each) for each in all_operators()]
    ops += [Op(each, header, None) for header, names in lacked_operators().items() for each in names]
    alike = [each for each in ops if each.name == name] or [each for each in ops if each.name.lower() == name.lower()]
    return alike[0] if alike else Op(name, re.sub(r"(?<=[a-z0-9])(?=[A-Z])", "_", name).lower(), None)


def load(given: str, op: Op) -> PathFile:
    """A shipped path by its name, or a user's file. Either may use and replace the shipped needs."""
    file = DATA / f"{given}.toml" if given in SHIPPED else Path(given)
    if not file.is_file():
        raise AuditError(f"{given} is no path: give {', '.join(SHIPPED)} or a TOML file of your own")
    path, shared = _read(file, PathFile, op), _read(DATA / "needs.toml", Needs, op)
    path.name = path.name or file.stem
    path.modules = shared.modules | path.modules
    path.apis = shared.apis | path.apis
    path.concepts = shared.concepts | path.concepts
    first_phase = path.apis[f"aclnn{op.name}GetWorkspaceSize"]
    if op.known and first_phase.parameters is None:
        first_phase.parameters = [*(each.name for each in op.known.declared), "workspaceSize", "executor"]
    try:
        _complete(path)
    except (ValueError, re.error) as error:
        raise AuditError(f"{file} is not a valid path: {error}") from None
    return path


def _read(file: Path, kind: type[Value], op: Op) -> Value:
    text = Tree(file.parent).read(file.name)
    if text is None:
        raise AuditError(f"cannot read {file} as text")
    try:
        table: dict[str, Any] = tomllib.loads(text.replace("{op}", op.name).replace("{header}", op.header))
        if table.get("schema", 1) != 1:
            raise AuditError(f"{file} has format version {table['schema']}, and this ascsim reads version 1")
        return msgspec.convert(table, kind)
    except (ValueError, msgspec.ValidationError, RecursionError) as error:
        raise AuditError(f"{file} is not a valid path: {error}") from None


def _complete(path: PathFile) -> None:
    """Checks what the steps name, and gives each need an owner."""
    for number, step in enumerate(path.steps, 1):
        if not step.apis and not step.concepts:
            raise ValueError(f"step {number} needs no API and no concept")
        for name in set(step.concepts) - set(path.concepts):
            raise ValueError(f"step {number} needs the concept {name!r}, which has no [concepts] table")
        apis = [path.apis.setdefault(name, Api()) for name in step.apis]
        for name in (*step.apis, *(name for api in apis for name in api.alternatives)):
            if not re.fullmatch(r"[A-Za-z_]\w{0,199}", name, re.ASCII):
                raise ValueError(f"step {number} needs {name!r}, which is not a function's name")
        needs: list[Api | Concept] = [*apis, *(path.concepts[name] for name in step.concepts)]
        for need in needs:
            need.owner = need.owner or step.owner
            re.compile(f"(?i:{path.modules.setdefault(need.module, Module(need.module)).topic})")
    for name, concept in path.concepts.items():
        if bool(concept.named) == bool(concept.explained):
            raise ValueError(f"the concept {name!r} needs either `named` or `explained`")
        for pattern in (*concept.named, *concept.explained, *concept.shown):
            try:
                re.compile(pattern)
            except re.error as error:
                raise ValueError(f"the concept {name!r} has the bad pattern {pattern!r} ({error})") from None
