"""What is done with a value, whatever source it came from: converting, copying, and giving it to a variable."""

from collections.abc import Iterator

from ascsim.lint.declarations import (
    Declarator,
)
from ascsim.lint.interpreter.walk import Argument, Walk
from ascsim.lint.state import Array, Cell, Instance, Pointer, Type
from ascsim.lint.terms import (
    INPUT,
    TYPE_BYTES,
    Term,
    apply,
    arms,
    is_op,
    subterms,
    truth,
)


def kind_of(type_: object) -> str:
    """How values of a type are converted."""
    if not isinstance(type_, Type) or type_.name not in TYPE_BYTES:
        return ""
    return "bool" if type_.name == "bool" else "int" if "int" in type_.name else "float"


def converted(value: object, kind: str) -> object:
    if kind == "bool":
        is_flag = is_op(value, INPUT) or not isinstance(value, int | float | Term)
        return value if is_flag else truth(value)
    if kind == "int" and isinstance(value, Term):
        is_real = value.op != "?" and any(each.op == "float" for each in subterms([value]))
        return apply("int", value) if is_real else value
    return apply(kind, value) if kind and isinstance(value, int | float | Term) else value


def cells_in(value: object, seen: set[Cell] | None = None) -> Iterator[Cell]:
    """Every variable that can be reached from a value."""
    seen = set() if seen is None else seen
    for each in arms(value):
        inner = [each.cell] if isinstance(each, Pointer) else each.elements if isinstance(each, Array) else []
        for cell in each.fields.values() if isinstance(each, Instance) else inner:
            if cell not in seen:
                seen.add(cell)
                yield cell
                yield from cells_in(cell.value, seen)


def bind(walk: Walk, type_: object, declarator: Declarator, argument: Argument) -> Cell:
    """A variable or a parameter that is given one value."""
    if declarator.is_reference and argument.cell is not None:
        return argument.cell
    is_plain = not (declarator.is_pointer or declarator.extents)
    kind = kind_of(type_) if is_plain else ""
    value = argument.value if declarator.is_reference else copy_of(walk, argument.value)
    return walk.path.cell(converted(value, kind), kind)


def copy_of(walk: Walk, value: object) -> object:
    if not isinstance(value, Instance):
        return value
    fields = {
        field: cell if field.declarator.is_reference else walk.path.cell(copy_of(walk, cell.value), cell.kind)
        for field, cell in value.fields.items()
    }
    return Instance(value.scope, value.name, fields)


def referent(walk: Walk, value: object) -> object:
    """What a pointer points to. Any other value stands for itwalk."""
    return walk.path.read(value.cell) if isinstance(value, Pointer) else value
