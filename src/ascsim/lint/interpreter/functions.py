"""Calls of the file's own functions: choosing an overload, passing the arguments, and following the body."""

from collections.abc import Sequence
from dataclasses import replace

from tree_sitter import Node

from ascsim.lint.buffers import KINDS, Buffer, Tensor
from ascsim.lint.declarations import (
    Declaration,
    Declarator,
    bare_name,
    read_declarator,
    split_name,
)
from ascsim.lint.interpreter.names import bind_template, specialisation, template_parameter_name
from ascsim.lint.interpreter.places import operand
from ascsim.lint.interpreter.unread import forget_arguments, or_unknown, skip_call
from ascsim.lint.interpreter.values import bind, kind_of
from ascsim.lint.interpreter.walk import Argument, Walk
from ascsim.lint.source import part, parts, text_of
from ascsim.lint.state import Closure, Named, Scope, Type
from ascsim.lint.terms import (
    INPUT,
    NAMED,
    TYPE_BYTES,
    term,
    vague,
)

MAX_DEPTH = 40
RESULT = "return"  # The name of a function's result in its scope.


def fits(function: Declaration, arguments: Sequence[Argument]) -> bool:
    declared = (function.prototype or function).parameters
    required = sum(each.type == "parameter_declaration" for each in declared)
    is_variadic = "..." in text_of(function.declarator.parameters)
    return required <= len(arguments) and (len(arguments) <= len(declared) or is_variadic)


def call_own(walk: Walk, named: Named, arguments: Sequence[Argument], node: Node) -> object | None:
    """Calls one of the file's functions. None if none takes that many arguments."""
    fitting = [each for each in named.declarations if not each.is_kernel and fits(each, arguments)]
    if not fitting:
        return None
    if len(fitting) > 1:
        fitting = [each for each in fitting if _suits(each, arguments)] or fitting
    function = specialisation(walk, replace(named, declarations=tuple(fitting)))
    is_variadic = function is not None and "..." in text_of(function.declarator.parameters)
    if (
        function is None
        or function.body is None
        or is_variadic
        or len(walk.model.callers) >= MAX_DEPTH
        or node in walk.model.callers
    ):
        forget_arguments(walk, fitting, arguments)
        return skip_call(walk, fitting, [named.this, *(each.value for each in arguments)])
    return run_function(walk, function, named, arguments, node)


def run_function(walk: Walk, function: Declaration, named: Named, arguments: Sequence[Argument], node: Node) -> object:
    scope = enter(walk, function, named, arguments)
    kind = "" if function.declarator.is_pointer else kind_of(walk.evaluate(part(function.node, "type"), scope))
    return run_body(walk, function.body, scope, node, kind)


def run_body(walk: Walk, body: Node | None, scope: Scope, node: Node, kind: str = "") -> object:
    result = scope.names[RESULT] = walk.path.cell(None, kind)
    walk.model.callers.append(node)
    with walk.path.region("return"):
        walk.execute(body, scope)
    walk.model.callers.pop()
    return walk.path.read(result)


def enter(walk: Walk, function: Declaration, named: Named, arguments: Sequence[Argument]) -> Scope:
    scope = Scope(named.scope, namespace=function.namespace, this=named.this)
    if function.class_template is not None:
        bind_template(walk, function.class_template, [cell.value for cell in named.scope.names.values()], scope)
    prototype = function.prototype or function
    given = [*named.arguments, *[None] * 32]
    for index, node in enumerate(function.template.named_children if function.template else []):
        if given[index] is None and arguments:
            given[index] = _deduced(template_parameter_name(node), function, arguments)
    bind_template(walk, prototype.template, given, scope)
    bind_template(walk, function.template, [scope.names[name].value for name in _template_names(prototype)], scope)
    bind_parameters(walk, function.parameters, prototype.parameters, arguments, scope)
    return scope


def bind_parameters(
    walk: Walk, parameters: Sequence[Node], defaults: Sequence[Node], arguments: Sequence[Argument], scope: Scope
) -> None:
    """A parameter with no argument and no default is an input."""
    for index, (parameter, declared) in enumerate(zip(parameters, defaults, strict=False)):
        declarator = read_declarator(part(parameter, "declarator"))
        name, type_ = text_of(declarator.name), walk.evaluate(part(parameter, "type"), scope)
        default = part(declared, "default_value")
        if index < len(arguments) and arguments[index].value is not None:
            scope.names[name] = bind(walk, type_, declarator, _passed(walk, arguments[index], declarator, parameter))
        elif default is not None and index >= len(arguments):
            scope.names[name] = bind(walk, type_, declarator, operand(walk, default, scope))
        elif type_ == Type("TPipe"):
            scope.names[name] = walk.path.cell(walk.model.declare("TPipe", (), name, parameter))
        else:
            scope.names[name] = walk.path.cell(term(INPUT, name))


def _passed(walk: Walk, argument: Argument, declarator: Declarator, parameter: Node) -> Argument:
    """A buffer that is passed by value is copied, so an InitBuffer in the callee misses the caller's."""
    buffer = argument.value
    is_by_value = not (declarator.is_reference or declarator.is_pointer or declarator.extents)
    if not (is_by_value and isinstance(buffer, Buffer) and walk.path.read(buffer.ready) == 0):
        return argument
    if buffer.kind != "TBuf" or "InitBuffer" not in text_of(_function_around(parameter)):
        return argument
    copy = walk.model.declare(buffer.kind, [term(NAMED, buffer.position)], text_of(declarator.name), parameter)
    return Argument(copy, None, argument.node)


def _function_around(node: Node) -> Node:
    while node.parent is not None and node.type not in ("function_definition", "lambda_expression"):
        node = node.parent
    return node


def _template_names(function: Declaration) -> list[str]:
    return [template_parameter_name(each) for each in (function.template.named_children if function.template else [])]


def _deduced(name: str, function: Declaration, arguments: Sequence[Argument]) -> object:
    """A template parameter that a function's parameters name: known from a tensor, and else lost."""
    found = None
    for parameter, argument in zip(function.parameters, arguments, strict=False):
        type_ = part(parameter, "type")
        listed = [text_of(each) for each in parts(split_name(type_)[1], "arguments")] if type_ else []
        if listed == [name] and isinstance(argument.value, Tensor):
            return argument.value.element
        if name in (*listed, text_of(type_)):
            found = vague()
    return found


def _suits(function: Declaration, arguments: Sequence[Argument]) -> bool:
    """Whether no parameter's type rules its argument out."""
    for parameter, argument in zip(function.parameters, arguments, strict=False):
        name, value = bare_name(part(parameter, "type")), argument.value
        actual = value.kind if isinstance(value, Buffer) else "LocalTensor" if isinstance(value, Tensor) else None
        if isinstance(value, int | float):
            actual = "int32_t"
        known = (*KINDS, "LocalTensor", "GlobalTensor")
        if actual and name != actual and (name in known or (name in TYPE_BYTES and actual in known)):
            return name == "TQueBind" and actual == "TQue"
    return True


def call_closure(walk: Walk, closure: Closure, arguments: Sequence[Argument], node: Node) -> object:
    if len(walk.model.callers) >= MAX_DEPTH:
        return or_unknown(walk, None, [closure], arguments)
    scope, declarator = closure.scope.inner(), part(closure.node, "declarator")
    parameters = parts(declarator, "parameters") if declarator else []
    bind_parameters(walk, parameters, parameters, arguments, scope)
    return run_body(walk, part(closure.node, "body"), scope, node)
