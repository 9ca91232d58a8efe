"""The interpreter's fourth layer: expressions."""

import re
from dataclasses import replace

from tree_sitter import Node

from ascsim.lint.buffers import Buffer, Tensor
from ascsim.lint.calls import Calls
from ascsim.lint.declarations import CLASSES, bare_name, read_declarator
from ascsim.lint.names import type_code
from ascsim.lint.objects import Argument, cells_in, converted, kind_of
from ascsim.lint.source import part, parts, text_of
from ascsim.lint.state import Array, Cell, Closure, Instance, Pointer, Scope, Type
from ascsim.lint.terms import (
    INPUT,
    NAMED,
    OPERATIONS,
    TYPE,
    VAGUE,
    Term,
    apply,
    arms,
    choose,
    compare,
    conjoin,
    is_op,
    negate,
    term,
    truth,
    vague,
)

_NAMES = (
    *("identifier", "qualified_identifier", "type_identifier", "primitive_type", "sized_type_specifier"),
    *("template_type", "template_function", "dependent_type", "dependent_name"),
)
_WRAPPERS = ("parenthesized_expression", "condition_clause", "initializer_pair", "parameter_declaration")
_CONSTANTS = {"true": 1, "false": 0, "null": 0, "nullptr": 0}
_COMPARISONS = ("==", "!=", "<", ">", "<=", ">=")


def _number(text: str) -> object:
    digits = text.replace("'", "").replace(" ", "").lower()
    try:
        if whole := re.fullmatch(r"([-+]?)(0x[\da-f]+|0b[01]+|\d+)[ulz]*", digits):
            is_octal = re.fullmatch(r"0\d+", whole[2]) is not None
            return int(whole[1] + whole[2], 8 if is_octal else 0)
        return float(digits.rstrip("fl"))
    except ValueError:
        return vague()


class Expressions(Calls):
    _memory: dict[Term, Cell]  # What has been stored through inputs, such as the fields of a tiling.

    def evaluate(self, node: Node | None, scope: Scope) -> object:
        if node is None or self.path.is_dead:
            return vague()
        self.step()
        kind = node.type
        if kind in _NAMES:
            return self.named_value(node, scope)
        if kind == "number_literal":
            return _number(text_of(node))
        if kind in _CONSTANTS:
            return _CONSTANTS[kind]
        if kind in _WRAPPERS and node.named_children:
            return self.evaluate(node.named_children[-1], scope)
        if kind == "type_descriptor":
            return vague() if part(node, "declarator") else self.evaluate(part(node, "type"), scope)
        if kind in CLASSES:
            return self.inline_class(node, scope)
        if kind in ("field_expression", "subscript_expression") or (
            kind == "pointer_expression" and _operator(node) == "*"
        ):
            return self.argument(node, scope).value
        if kind == "call_expression":
            return self.call_expression(node, scope)
        handler = getattr(self, f"_{kind}", None)
        if handler is not None:
            return handler(node, scope)
        for child in node.named_children if kind.endswith(("_list", "_expression")) else ():
            self.give_away(self.evaluate(child, scope), forget=False)
        return vague()

    def argument(self, node: Node, scope: Scope) -> Argument:
        while node.type in ("parenthesized_expression", "parameter_declaration") and len(node.named_children) == 1:
            node = node.named_children[0]
        found: object = None
        if node.type in ("identifier", "qualified_identifier", "type_identifier"):
            found = self.resolve(node, scope)
        elif node.type == "field_expression":
            found = self._field(
                self.referent(self.evaluate(part(node, "argument"), scope)), bare_name(part(node, "field"))
            )
        elif node.type == "subscript_expression":
            owner = self.evaluate(part(node, "argument"), scope)
            found = self._element(owner, [self.evaluate(each, scope) for each in parts(node, "indices")])
        elif node.type == "pointer_expression" and _operator(node) == "*":
            found = self._element(self.evaluate(part(node, "argument"), scope), [0])
        if isinstance(found, Cell):
            return Argument(self.path.read(found), found, node)
        return Argument(self.evaluate(node, scope), None, node)

    def _field(self, owner: object, name: str) -> Cell:
        if isinstance(owner, Instance):
            found = self.member(owner.scope, name, owner)
            return found if isinstance(found, Cell) else Cell()
        if isinstance(owner, Term) and owner.op in (INPUT, VAGUE):
            return self._stored(term(owner.op, f"{owner.label}.{name}", owner))
        values = [self.path.read(self._field(self.referent(each), name)) for each in arms(owner) if is_op(owner, "?")]
        return self._any_of(values)

    def _stored(self, place: Term) -> Cell:
        return self._memory.setdefault(place, Cell(place))

    def _any_of(self, values: list[object]) -> Cell:
        """A variable that is one of several. A store to it is lost, so only objects are kept."""
        value: object = values[0] if values else None
        for other in values[1:]:
            value = choose(truth(vague()), other, value)
        return Cell(value if all(isinstance(each, Buffer | Instance | Array | Pointer) for each in values) else None)

    def _element(self, owner: object, indices: list[object]) -> Cell:
        index = indices[0] if len(indices) == 1 else vague()
        if isinstance(owner, Pointer) and index == 0:
            return owner.cell
        if isinstance(owner, Buffer):
            return Cell(owner)
        if isinstance(owner, Tensor):
            return Cell(replace(owner, offset=apply("+", owner.offset, apply("*", index, owner.width or vague()))))
        if isinstance(owner, Array):
            if isinstance(index, int) and 0 <= index < len(owner.elements):
                return owner.elements[index]
            for cell in owner.elements:
                self.model.touch(cell.value)
                if isinstance(cell.value, int | float | Term | Tensor):
                    self.path.write(cell, vague())
            return self._any_of([self.referent(self.path.read(cell)) for cell in owner.elements])
        if isinstance(owner, Term) and owner.op == INPUT and isinstance(index, int):
            return self._stored(owner if index == 0 else term(INPUT, f"{owner.label}[{index}]", owner))
        self.model.touch(owner)
        return self._any_of([self.referent(each) for each in arms(owner)] if is_op(owner, "?") else [])

    def store(self, cell: Cell | None, value: object) -> None:
        if cell is None:
            self.give_away(value, forget=False)
        else:
            self.path.write(cell, converted(self.copy(value), cell.kind))

    def _this(self, _: Node, scope: Scope) -> object:
        return Pointer(Cell(scope.this))

    def _pointer_expression(self, node: Node, scope: Scope) -> object:
        target = self.argument(part(node, "argument") or node.children[0], scope)
        if is_op(target.value, INPUT):
            return target.value
        return Pointer(target.cell or Cell(target.value))

    def _lambda_expression(self, node: Node, scope: Scope) -> object:
        return Closure(node, scope)

    def _comma_expression(self, node: Node, scope: Scope) -> object:
        return [self.evaluate(each, scope) for each in node.named_children][-1]

    def _compound_literal_expression(self, node: Node, scope: Scope) -> object:
        type_ = self.evaluate(part(node, "type"), scope)
        arguments = [self.argument(each, scope) for each in parts(node, "value")]
        built = self.construct(type_, arguments, "", node, is_zeroed=True)
        return built or (converted(arguments[0].value, kind_of(type_)) if kind_of(type_) and arguments else vague())

    def _cast_expression(self, node: Node, scope: Scope) -> object:
        return self.cast(part(node, "type") or node, self.evaluate(part(node, "value"), scope), scope)

    def cast(self, type_node: Node, value: object, scope: Scope) -> object:
        type_ = self.evaluate(part(type_node, "type"), scope)
        if isinstance(type_, int | float) or (isinstance(type_, Term) and type_.op not in (NAMED, TYPE, VAGUE)):
            return vague()  # `(n) - 1` looks like a cast.
        if not read_declarator(part(type_node, "declarator")).is_pointer:
            return converted(value, kind_of(type_))
        if isinstance(value, Pointer | Array) and not (isinstance(type_, Type) and type_.scope):
            # An object that is reached as words is about to be filled from the host's data.
            for cell in cells_in(value):
                if cell.value is None or isinstance(cell.value, int | float):
                    self.path.write(cell, vague())
            owner = self.referent(value)
            for field, cell in owner.fields.items() if isinstance(owner, Instance) else ():
                if isinstance(cell.value, Term):
                    self.path.write(
                        cell, term(INPUT, f"{owner.name if isinstance(owner, Instance) else ''}.{field.name}")
                    )
            return value if any(isinstance(cell.value, Buffer) for cell in cells_in(value)) else vague()
        return value

    def _sizeof_expression(self, node: Node, scope: Scope) -> object:
        operand = self.evaluate(part(node, "type") or part(node, "value"), scope)
        is_element = is_op(operand, TYPE) or (isinstance(operand, Type) and isinstance(type_code(operand), int))
        return apply("sizeof", type_code(operand)) if is_element else term(VAGUE, text_of(node), operand)

    def _unary_expression(self, node: Node, scope: Scope) -> object:
        value, operator = self.evaluate(part(node, "argument"), scope), _operator(node)
        if operator in ("!", "not"):
            return negate(value)
        return value if operator == "+" else apply("-", 0, value) if operator == "-" else apply("^", value, -1)

    def _binary_expression(self, node: Node, scope: Scope) -> object:
        operator = {"and": "&&", "or": "||"}.get(_operator(node), _operator(node))
        left, right_node = self.evaluate(part(node, "left"), scope), part(node, "right") or node.children[-1]
        if operator in ("&&", "||"):
            turn = truth if operator == "&&" else negate
            with self.path.region():
                self.path.assume(turn(left))
                right = self.evaluate(right_node, scope)
            return turn(conjoin([turn(left), turn(right)]))
        argument = self.argument(right_node, scope)
        if (
            operator == ">>"
            and argument.cell
            and not argument.cell.is_constant
            and not isinstance(left, int)
            and not is_op(left, INPUT)
        ):
            self.store(argument.cell, vague())  # It may be read from a stream.
        return _binary(operator, left, argument.value)

    def _conditional_expression(self, node: Node, scope: Scope) -> object:
        condition = self.path.decide(self.evaluate(part(node, "condition"), scope))
        values = []
        for field, taken in ("consequence", condition), ("alternative", negate(condition)):
            with self.path.region():
                self.path.assume(taken)
                values.append(self.evaluate(part(node, field), scope))
        return choose(condition, *values)

    def _assignment_expression(self, node: Node, scope: Scope) -> object:
        value = self.evaluate(part(node, "right"), scope)
        target = self.argument(part(node, "left") or node.children[0], scope)
        if (operator := _operator(node)) != "=":
            value = _binary(operator.removesuffix("="), target.value, value)
        if isinstance(target.value, Buffer) and not isinstance(value, Pointer):
            self.model.lose_track([target.value])
        self.store(target.cell, value)
        return value

    def _update_expression(self, node: Node, scope: Scope) -> object:
        target = self.argument(part(node, "argument") or node.children[0], scope)
        value = apply("+", target.value, 1 if _operator(node) == "++" else -1)
        self.store(target.cell, value)
        return target.value if node.children[0].is_named else value


def _operator(node: Node) -> str:
    return text_of(part(node, "operator"))


def _binary(operator: str, left: object, right: object) -> object:
    if operator in _COMPARISONS:
        return compare(operator, left, right)
    return apply(operator, left, right) if operator in OPERATIONS else vague()
