"""New variables, arrays and objects, with their constructors."""

from collections.abc import Sequence
from dataclasses import replace

from tree_sitter import Node

from ascsim.lint.buffers import KINDS, position_of
from ascsim.lint.declarations import (
    Declarator,
    bare_name,
)
from ascsim.lint.interpreter.api import static_tensor
from ascsim.lint.interpreter.functions import MAX_DEPTH, enter, fits
from ascsim.lint.interpreter.places import operand
from ascsim.lint.interpreter.unread import give_away, skip_call
from ascsim.lint.interpreter.values import bind, kind_of
from ascsim.lint.interpreter.walk import Argument, Walk
from ascsim.lint.source import part, text_of
from ascsim.lint.state import Array, Cell, Instance, Named, Scope, Type
from ascsim.lint.terms import (
    INPUT,
    NAMED,
    TYPE_BYTES,
    Term,
    vague,
)

MAX_ELEMENTS = 128


def create(walk: Walk, type_: object, declarator: Declarator, scope: Scope, prefix: str = "") -> Cell:
    """A variable with its initialiser."""
    node, name = declarator.name, prefix + text_of(declarator.name)
    initialiser = declarator.value or declarator.parameters
    is_list = initialiser is not None and initialiser.type.endswith("_list")
    nodes = [] if initialiser is None else initialiser.named_children if is_list else [initialiser]
    if node is None:
        return walk.path.cell()
    if declarator.extents:
        return walk.path.cell(_array(walk, type_, declarator, nodes, scope, name))
    arguments = [operand(walk, each, scope) for each in nodes]
    is_plain = not (declarator.is_reference or declarator.is_pointer)
    if is_plain and (built := construct(walk, type_, arguments, name, node, is_zeroed=is_list)) is not None:
        return walk.path.cell(built)
    if len(arguments) == 1:
        return bind(walk, type_, declarator, arguments[0])
    kind = kind_of(type_) if is_plain else ""
    return walk.path.cell(0 if is_list and not nodes and (kind or declarator.is_pointer) else None, kind)


def _array(walk: Walk, type_: object, declarator: Declarator, nodes: list[Node], scope: Scope, name: str) -> object:
    extent, *inner = declarator.extents
    length = len(nodes) if extent is None else walk.evaluate(extent, scope)
    if not isinstance(length, int) or not 0 < length <= MAX_ELEMENTS:
        return vague()
    elements = []
    for index in range(length):
        walk.step()
        element = replace(declarator, extents=tuple(inner), value=nodes[index] if index < len(nodes) else None)
        known = len(walk.model.buffers)
        elements.append(create(walk, type_, element, scope, name.removesuffix(text_of(declarator.name))))
        for buffer in walk.model.buffers[known:]:
            buffer.name = f"{name}[{index}]{buffer.name.removeprefix(name)}"
    return Array(elements)


def construct(
    walk: Walk, type_: object, arguments: Sequence[Argument], name: str, node: Node, *, is_zeroed: bool = False
) -> object:
    """A new object, or None if the type has none to follow or the one argument is to be copied."""
    kind = type_.label if isinstance(type_, Term) and type_.op == NAMED else ""
    type_ = Type(kind) if kind in KINDS else type_
    if not isinstance(type_, Type):
        for each in arguments if len(arguments) > 1 or kind else ():
            give_away(walk, each.value, forget=False)
        return None
    if type_.scope is None:
        if type_.name == "LocalTensor" and len(arguments) == 3:
            position = position_of([arguments[0].value])
            return static_tensor(walk, position, type_.arguments, arguments[2], name, node, None)
        if type_.name in KINDS and not arguments:
            return walk.model.declare(type_.name, type_.arguments, name, node)
        for each in arguments if type_.name not in KINDS and type_.name not in TYPE_BYTES else ():
            give_away(walk, each.value, forget=False)
        return None
    only = arguments[0].value if len(arguments) == 1 else None
    constructors = type_.scope.members.get(type_.name, [])
    if (isinstance(only, Instance) and only.scope is type_.scope) or (isinstance(only, Term) and not constructors):
        is_aggregate = is_zeroed and isinstance(only, Term) and only.op != INPUT
        if not is_aggregate:
            return None
    instance = Instance(type_.scope, name)
    walk.model.callers.append(node)
    _initialise(walk, instance, type_.scope, arguments)
    walk.model.callers.pop()
    return instance


def _initialise(walk: Walk, instance: Instance, owner: Scope, arguments: Sequence[Argument]) -> None:
    """Builds the part of an object that one class declares."""
    name = owner.definition.name if owner.definition else ""
    if any(text_of(each.body).strip("{ }") for each in owner.members.get(f"~{name}", [])):
        skip_call(walk, owner.members[f"~{name}"], [])
    constructors = [each for each in owner.members.get(name, []) if each.kind == "function" and each.body]
    fitting = [each for each in constructors if fits(each, arguments)]
    scope = Scope(owner, namespace=owner.namespace, this=instance)
    listed: dict[str, Node] = {}
    if len(fitting) == 1 and len(walk.model.callers) < MAX_DEPTH:
        scope = enter(walk, fitting[0], Named((), owner, instance), arguments)
        lists = [each for each in fitting[0].node.named_children if each.type == "field_initializer_list"]
        listed = {
            bare_name(one.named_children[0]): one.named_children[-1] for each in lists for one in each.named_children
        }
    for base in owner.bases:
        given = listed[base.name].named_children if base.name in listed else []
        if base.scope is not None:
            _initialise(walk, instance, base.scope, [operand(walk, each, scope) for each in given])
    _create_fields(walk, instance, owner, scope, listed, [] if constructors else arguments)
    if len(fitting) == 1 and name not in listed:
        with walk.path.region("return"):
            walk.execute(fitting[0].body, scope)
    elif constructors and (fitting or arguments):
        skip_call(walk, constructors, [instance, *(each.value for each in arguments)])


def _create_fields(
    walk: Walk, instance: Instance, owner: Scope, scope: Scope, listed: dict[str, Node], given: Sequence[Argument]
) -> None:
    fields = [each for namesakes in owner.members.values() for each in namesakes if each.kind == "field"]
    fields.sort(key=lambda each: (each.declarator.name or each.node).start_byte)
    designated = {text_of(part(each.node, "designator")).lstrip(". "): each for each in given}
    positional = [each for each in given if each.node.type != "initializer_pair"]
    for index, field in enumerate(fields):
        type_ = walk.evaluate(part(field.node, "type"), scope)
        argument = positional[index] if index < len(positional) else designated.get(field.name)
        if argument is not None:
            instance.fields[field] = bind(walk, type_, field.declarator, argument)
        else:
            declarator = replace(field.declarator, value=listed.get(field.name, field.declarator.value))
            instance.fields[field] = create(
                walk, type_, declarator, scope, f"{instance.name}." if instance.name else ""
            )
