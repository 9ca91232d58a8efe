"""The value of each kind of expression."""

import re
from collections.abc import Callable

from tree_sitter import Node

from ascsim.lint.buffers import Address, Buffer
from ascsim.lint.declarations import (
    CLASSES,
)
from ascsim.lint.interpreter.calls import call_expression
from ascsim.lint.interpreter.names import inline_class, named_value, type_code
from ascsim.lint.interpreter.objects import construct
from ascsim.lint.interpreter.places import cast, operand, operator_of, store
from ascsim.lint.interpreter.unread import give_away
from ascsim.lint.interpreter.values import converted, kind_of
from ascsim.lint.interpreter.walk import Walk
from ascsim.lint.source import part, parts, text_of
from ascsim.lint.state import Cell, Closure, Pointer, Scope, Type
from ascsim.lint.terms import (
    INPUT,
    OPERATIONS,
    TYPE,
    VAGUE,
    apply,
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


def evaluate(walk: Walk, node: Node | None, scope: Scope) -> object:
    if node is None or walk.path.is_dead:
        return vague()
    walk.step()
    kind = node.type
    if kind in _NAMES:
        return named_value(walk, node, scope)
    if kind == "number_literal":
        return _number(text_of(node))
    if kind in _CONSTANTS:
        return _CONSTANTS[kind]
    if kind in _WRAPPERS and node.named_children:
        return evaluate(walk, node.named_children[-1], scope)
    if kind == "type_descriptor":
        return vague() if part(node, "declarator") else evaluate(walk, part(node, "type"), scope)
    if kind in CLASSES:
        return inline_class(walk, node, scope)
    if kind in ("field_expression", "subscript_expression") or (
        kind == "pointer_expression" and operator_of(node) == "*"
    ):
        return operand(walk, node, scope).value
    if kind == "call_expression":
        return call_expression(walk, node, scope)
    if kind in _EXPRESSIONS:
        return _EXPRESSIONS[kind](walk, node, scope)
    for child in node.named_children if kind.endswith(("_list", "_expression")) else ():
        give_away(walk, evaluate(walk, child, scope), forget=False)
    return vague()


def _this(_walk: Walk, _node: Node, scope: Scope) -> object:
    return Pointer(Cell(scope.this))


def _pointer_expression(walk: Walk, node: Node, scope: Scope) -> object:
    target = operand(walk, part(node, "argument") or node.children[0], scope)
    if is_op(target.value, INPUT):
        return target.value
    return Pointer(target.cell or Cell(target.value))


def _lambda_expression(_walk: Walk, node: Node, scope: Scope) -> object:
    return Closure(node, scope)


def _comma_expression(walk: Walk, node: Node, scope: Scope) -> object:
    return [evaluate(walk, each, scope) for each in node.named_children][-1]


def _compound_literal_expression(walk: Walk, node: Node, scope: Scope) -> object:
    type_ = evaluate(walk, part(node, "type"), scope)
    arguments = [operand(walk, each, scope) for each in parts(node, "value")]
    built = construct(walk, type_, arguments, "", node, is_zeroed=True)
    return built or (converted(arguments[0].value, kind_of(type_)) if kind_of(type_) and arguments else vague())


def _cast_expression(walk: Walk, node: Node, scope: Scope) -> object:
    return cast(walk, part(node, "type") or node, evaluate(walk, part(node, "value"), scope), scope)


def _sizeof_expression(walk: Walk, node: Node, scope: Scope) -> object:
    operand = evaluate(walk, part(node, "type") or part(node, "value"), scope)
    is_element = is_op(operand, TYPE) or (isinstance(operand, Type) and isinstance(type_code(operand), int))
    return apply("sizeof", type_code(operand)) if is_element else term(VAGUE, text_of(node), operand)


def _unary_expression(walk: Walk, node: Node, scope: Scope) -> object:
    value, operator = evaluate(walk, part(node, "argument"), scope), operator_of(node)
    if operator in ("!", "not"):
        return negate(value)
    return value if operator == "+" else apply("-", 0, value) if operator == "-" else apply("^", value, -1)


def _binary_expression(walk: Walk, node: Node, scope: Scope) -> object:
    operator = {"and": "&&", "or": "||"}.get(operator_of(node), operator_of(node))
    left, right_node = evaluate(walk, part(node, "left"), scope), part(node, "right") or node.children[-1]
    if operator in ("&&", "||"):
        turn = truth if operator == "&&" else negate
        with walk.path.region():
            walk.path.assume(turn(left))
            right = evaluate(walk, right_node, scope)
        return turn(conjoin([turn(left), turn(right)]))
    argument = operand(walk, right_node, scope)
    if (
        operator == ">>"
        and argument.cell
        and not argument.cell.is_constant
        and not isinstance(left, int)
        and not is_op(left, INPUT)
    ):
        store(walk, argument.cell, vague())  # It may be read from a stream.
    return _binary(operator, left, argument.value)


def _conditional_expression(walk: Walk, node: Node, scope: Scope) -> object:
    condition = walk.path.decide(evaluate(walk, part(node, "condition"), scope))
    values = []
    for field, taken in ("consequence", condition), ("alternative", negate(condition)):
        with walk.path.region():
            walk.path.assume(taken)
            values.append(evaluate(walk, part(node, field), scope))
    return choose(condition, *values)


def _assignment_expression(walk: Walk, node: Node, scope: Scope) -> object:
    value = evaluate(walk, part(node, "right"), scope)
    target = operand(walk, part(node, "left") or node.children[0], scope)
    if (operator := operator_of(node)) != "=":
        value = _binary(operator.removesuffix("="), target.value, value)
    if isinstance(target.value, Buffer) and not isinstance(value, Pointer):
        walk.model.lose_track([target.value])
    store(walk, target.cell, value)
    return value


def _update_expression(walk: Walk, node: Node, scope: Scope) -> object:
    target = operand(walk, part(node, "argument") or node.children[0], scope)
    value = apply("+", target.value, 1 if operator_of(node) == "++" else -1)
    store(walk, target.cell, value)
    return target.value if node.children[0].is_named else value


def _binary(operator: str, left: object, right: object) -> object:
    if operator == "+" and isinstance(left, Address):
        return Address(left.tensor.moved_by(right))
    if operator in _COMPARISONS:
        return compare(operator, left, right)
    return apply(operator, left, right) if operator in OPERATIONS else vague()


# By the grammar's name for a node.
_EXPRESSIONS: dict[str, Callable[[Walk, Node, Scope], object]] = {
    "this": _this,
    "pointer_expression": _pointer_expression,
    "lambda_expression": _lambda_expression,
    "comma_expression": _comma_expression,
    "compound_literal_expression": _compound_literal_expression,
    "cast_expression": _cast_expression,
    "sizeof_expression": _sizeof_expression,
    "unary_expression": _unary_expression,
    "binary_expression": _binary_expression,
    "conditional_expression": _conditional_expression,
    "assignment_expression": _assignment_expression,
    "update_expression": _update_expression,
}
