"""Tells what a call expression calls: the file's own code, Ascend C, a constructor, a cast or a launch."""

from collections.abc import Sequence
from dataclasses import replace

from tree_sitter import Node

from ascsim.lint.buffers import Tensor
from ascsim.lint.declarations import (
    bare_name,
    split_name,
)
from ascsim.lint.interpreter.api import call_function, call_method
from ascsim.lint.interpreter.functions import call_closure, call_own
from ascsim.lint.interpreter.names import member_of, resolve, template_arguments
from ascsim.lint.interpreter.objects import construct
from ascsim.lint.interpreter.places import cast, operand
from ascsim.lint.interpreter.unread import or_unknown
from ascsim.lint.interpreter.values import converted, kind_of, referent
from ascsim.lint.interpreter.walk import Argument, Launch, Walk
from ascsim.lint.source import part, parts, text_of
from ascsim.lint.state import Cell, Closure, Instance, Named, Scope, Type
from ascsim.lint.terms import (
    INPUT,
    Term,
    term,
    vague,
)

_CASTS = ("static_cast", "reinterpret_cast", "const_cast")


def call_expression(walk: Walk, node: Node, scope: Scope) -> object:
    function = part(node, "function")
    if function is None:
        return vague()
    if function.type == "field_expression":
        return _method(walk, node, function, scope)
    arguments = [operand(walk, each, scope) for each in parts(node, "arguments")]
    is_name = function.type.endswith(("identifier", "template_function", "_type"))
    name = bare_name(function) if is_name else ""
    if name in _CASTS and arguments and parts(function, "arguments"):
        return cast(walk, parts(function, "arguments")[0], arguments[0].value, scope)
    found = resolve(walk, function, scope) if is_name else Cell(walk.evaluate(function, scope))
    if any(child.type == "kernel_call_syntax" for child in node.children):
        return _launch(walk, found, arguments)
    if isinstance(found, Named) and found.declarations[0].kind == "function":
        result = call_own(walk, found, arguments, node)
        return call_function(walk, name, function, arguments, node, scope) if result is None else result
    callee = walk.path.read(found) if isinstance(found, Cell) else walk.evaluate(function, scope)
    if isinstance(callee, Closure):
        return call_closure(walk, callee, arguments, node)
    if isinstance(callee, Type) and (found is not None or kind_of(callee) or callee.name == "LocalTensor"):
        built = construct(walk, callee, arguments, "", node)
        return built or (converted(arguments[0].value, kind_of(callee)) if len(arguments) == 1 else vague())
    if isinstance(callee, Instance) and isinstance(named := member_of(walk, callee.scope, "operator()", callee), Named):
        return or_unknown(walk, call_own(walk, named, arguments, node), [callee], arguments)
    if isinstance(callee, Tensor):
        walk.model.touch(callee)
        return vague()
    if found is None:
        return call_function(walk, name, function, arguments, node, scope)
    if isinstance(callee, Term) and len(arguments) == 1 and isinstance(arguments[0].value, int | float):
        return vague()
    return or_unknown(walk, None, [callee, scope.this], arguments)


def _launch(walk: Walk, found: object, arguments: Sequence[Argument]) -> object:
    kernels = [each for each in found.declarations if each.is_kernel] if isinstance(found, Named) else []
    if isinstance(found, Named) and len(kernels) == 1 and not walk.path.is_dead:
        values = tuple(_constant(walk, each.value) for each in arguments)
        walk.launches.append(Launch(kernels[0], tuple(_constant(walk, each) for each in found.arguments), values))
    return vague()


def _constant(walk: Walk, value: object) -> object:
    if isinstance(value, Instance):
        known = {field: _constant(walk, walk.path.read(cell)) for field, cell in value.fields.items()}
        fields = {field: Cell(term(INPUT, field.name) if each is None else each) for field, each in known.items()}
        return Instance(value.scope, value.name, fields)
    is_constant = isinstance(value, int | float | Type) or (isinstance(value, Term) and value.op == "named")
    return value if is_constant else None


def _method(walk: Walk, node: Node, function: Node, scope: Scope) -> object:
    receiver = referent(walk, walk.evaluate(part(function, "argument"), scope))
    arguments = [operand(walk, each, scope) for each in parts(node, "arguments")]
    field = part(function, "field") or function
    name, types = bare_name(field), template_arguments(walk, field, scope)
    if isinstance(receiver, Instance):
        is_own = receiver is scope.this and (text_of(part(function, "argument")) == "this" or split_name(field)[0])
        found = resolve(walk, field, scope) if is_own else None
        if not (isinstance(found, Named) and found.scope.definition):
            found = member_of(walk, receiver.scope, name, receiver)
        if isinstance(found, Named):
            return or_unknown(
                walk, call_own(walk, replace(found, arguments=types), arguments, node), [receiver], arguments
            )
        if name not in ("InitBuffer", "InitBufPool"):
            return or_unknown(walk, None, [receiver], arguments)
    return call_method(walk, receiver, name, types, arguments, node)
