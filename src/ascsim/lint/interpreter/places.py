"""The variable that a name, a member, an element or a pointer stands for."""

from dataclasses import replace

from tree_sitter import Node

from ascsim.lint.buffers import Address, Buffer, Tensor
from ascsim.lint.declarations import (
    bare_name,
    read_declarator,
)
from ascsim.lint.interpreter.names import member_of, resolve
from ascsim.lint.interpreter.unread import give_away
from ascsim.lint.interpreter.values import cells_in, converted, copy_of, kind_of, referent
from ascsim.lint.interpreter.walk import Argument, Walk
from ascsim.lint.source import part, parts, text_of
from ascsim.lint.state import Array, Cell, Instance, Pointer, Scope, Type
from ascsim.lint.terms import (
    INPUT,
    NAMED,
    TYPE,
    VAGUE,
    Term,
    arms,
    choose,
    is_op,
    term,
    truth,
    vague,
)


def operand(walk: Walk, node: Node, scope: Scope) -> Argument:
    while node.type in ("parenthesized_expression", "parameter_declaration") and len(node.named_children) == 1:
        node = node.named_children[0]
    found: object = None
    if node.type in ("identifier", "qualified_identifier", "type_identifier"):
        found = resolve(walk, node, scope)
    elif node.type == "field_expression":
        found = _field(
            walk, referent(walk, walk.evaluate(part(node, "argument"), scope)), bare_name(part(node, "field"))
        )
    elif node.type == "subscript_expression":
        owner = walk.evaluate(part(node, "argument"), scope)
        found = _element(walk, owner, [walk.evaluate(each, scope) for each in parts(node, "indices")])
    elif node.type == "pointer_expression" and operator_of(node) == "*":
        found = _element(walk, walk.evaluate(part(node, "argument"), scope), [0])
    if isinstance(found, Cell):
        return Argument(walk.path.read(found), found, node)
    return Argument(walk.evaluate(node, scope), None, node)


def _field(walk: Walk, owner: object, name: str) -> Cell:
    if isinstance(owner, Instance):
        found = member_of(walk, owner.scope, name, owner)
        return found if isinstance(found, Cell) else Cell()
    if isinstance(owner, Term) and owner.op in (INPUT, VAGUE):
        return _stored(walk, term(owner.op, f"{owner.label}.{name}", owner))
    values = [walk.path.read(_field(walk, referent(walk, each), name)) for each in arms(owner) if is_op(owner, "?")]
    return _any_of(walk, values)


def _stored(walk: Walk, place: Term) -> Cell:
    return walk.stored.setdefault(place, Cell(place))


def _any_of(walk: Walk, values: list[object]) -> Cell:
    """A variable that is one of several. A store to it is lost, so only objects are kept."""
    value: object = values[0] if values else None
    for other in values[1:]:
        value = choose(truth(vague()), other, value)
    return Cell(value if all(isinstance(each, Buffer | Instance | Array | Pointer) for each in values) else None)


def _element(walk: Walk, owner: object, indices: list[object]) -> Cell:
    index = indices[0] if len(indices) == 1 else vague()
    if isinstance(owner, Pointer) and index == 0:
        return owner.cell
    if isinstance(owner, Buffer):
        return Cell(owner)
    if isinstance(owner, Tensor):
        return Cell(owner.moved_by(index))
    if isinstance(owner, Array):
        if isinstance(index, int) and 0 <= index < len(owner.elements):
            return owner.elements[index]
        for cell in owner.elements:
            walk.model.touch(cell.value)
            if isinstance(cell.value, int | float | Term | Tensor | Address):
                walk.path.write(cell, vague())
        return _any_of(walk, [referent(walk, walk.path.read(cell)) for cell in owner.elements])
    if isinstance(owner, Term) and owner.op == INPUT and isinstance(index, int):
        return _stored(walk, owner if index == 0 else term(INPUT, f"{owner.label}[{index}]", owner))
    walk.model.touch(owner)
    return _any_of(walk, [referent(walk, each) for each in arms(owner)] if is_op(owner, "?") else [])


def store(walk: Walk, cell: Cell | None, value: object) -> None:
    if cell is None:
        give_away(walk, value, forget=False)
    else:
        walk.path.write(cell, converted(copy_of(walk, value), cell.kind))


def cast(walk: Walk, type_node: Node, value: object, scope: Scope) -> object:
    type_ = walk.evaluate(part(type_node, "type"), scope)
    if isinstance(type_, int | float) or (isinstance(type_, Term) and type_.op not in (NAMED, TYPE, VAGUE)):
        return vague()  # `(n) - 1` looks like a cast.
    is_pointer = read_declarator(part(type_node, "declarator")).is_pointer
    if isinstance(value, Address):
        return Address(replace(value.tensor, element=type_ if is_pointer else None))
    if not is_pointer:
        return converted(value, kind_of(type_))
    if isinstance(value, Pointer | Array) and not (isinstance(type_, Type) and type_.scope):
        # An object that is reached as words is about to be filled from the host's data.
        for cell in cells_in(value):
            if cell.value is None or isinstance(cell.value, int | float):
                walk.path.write(cell, vague())
        owner = referent(walk, value)
        for field, cell in owner.fields.items() if isinstance(owner, Instance) else ():
            if isinstance(cell.value, Term):
                walk.path.write(cell, term(INPUT, f"{owner.name if isinstance(owner, Instance) else ''}.{field.name}"))
        return value if any(isinstance(cell.value, Buffer) for cell in cells_in(value)) else vague()
    return value


def operator_of(node: Node) -> str:
    return text_of(part(node, "operator"))
