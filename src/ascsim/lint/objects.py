"""The interpreter's second layer: variables, objects, and calls of the file's own functions."""

from abc import abstractmethod
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from tree_sitter import Node

from ascsim.lint.buffers import KINDS, Buffer, SetUp, Tensor, position_of
from ascsim.lint.declarations import Declaration, Declarator, bare_name, is_const, read_declarator, split_name
from ascsim.lint.names import Names, template_parameter_name
from ascsim.lint.source import part, parts, text_of
from ascsim.lint.state import Array, Cell, Closure, Instance, Named, Pointer, Scope, Type
from ascsim.lint.terms import INPUT, NAMED, TYPE_BYTES, Term, apply, arms, is_op, subterms, term, truth, vague

MAX_DEPTH = 40
MAX_ELEMENTS = 128
RESULT = "return"  # The name of a function's result in its scope.

_SETS_UP = {"InitBuffer", "InitBufPool"}
_CHANGES_COUNTS = {*_SETS_UP, "AllocTensor", "EnQue", "DeQue", "FreeTensor", "SetFlag", "set_flag", "Reset"}


@dataclass(frozen=True)
class Argument:
    """A value, with its variable if it has one, and its source."""

    value: object
    cell: Cell | None
    node: Node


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


class Objects(Names):
    @abstractmethod
    def execute(self, node: Node | None, scope: Scope) -> None: ...

    @abstractmethod
    def argument(self, node: Node, scope: Scope) -> Argument: ...

    def give_away(self, value: object, *, may_set_up: bool = True, forget: bool = True) -> None:
        """A value reaches code that is not followed."""
        cells = list(cells_in(value))
        values = [one for each in (value, *(cell.value for cell in cells)) for one in arms(each)]
        self.model.touch(*values)
        if any(isinstance(each, Closure) for each in values):
            values = list(self.model.buffers)
        if buffers := [each for each in values if isinstance(each, Buffer)]:
            self.model.lose_track(buffers, may_set_up=may_set_up)
        for cell in cells if forget else ():
            if isinstance(cell.value, int | float | Term) and not cell.is_constant:
                self.path.write(cell, vague())

    def skip_call(self, functions: Sequence[Declaration], given: Sequence[object]) -> object:
        """Stands for a call of one of these that is not followed."""
        words = self.index.words_reached(list(functions))
        is_unread = any(each.body is None for each in functions)
        if is_unread or words & _CHANGES_COUNTS:
            self.model.is_complete = False
        for value in given:
            self.give_away(value, may_set_up=is_unread or bool(words & _SETS_UP))
        return vague()

    def create(self, type_: object, declarator: Declarator, scope: Scope, prefix: str = "") -> Cell:
        """A variable with its initialiser."""
        node, name = declarator.name, prefix + text_of(declarator.name)
        initialiser = declarator.value or declarator.parameters
        is_list = initialiser is not None and initialiser.type.endswith("_list")
        nodes = [] if initialiser is None else initialiser.named_children if is_list else [initialiser]
        if node is None:
            return self.path.cell()
        if declarator.extents:
            return self.path.cell(self._array(type_, declarator, nodes, scope, name))
        arguments = [self.argument(each, scope) for each in nodes]
        is_plain = not (declarator.is_reference or declarator.is_pointer)
        if is_plain and (built := self.construct(type_, arguments, name, node, is_zeroed=is_list)) is not None:
            return self.path.cell(built)
        if len(arguments) == 1:
            return self.bind(type_, declarator, arguments[0])
        kind = kind_of(type_) if is_plain else ""
        return self.path.cell(0 if is_list and not nodes and (kind or declarator.is_pointer) else None, kind)

    def _array(self, type_: object, declarator: Declarator, nodes: list[Node], scope: Scope, name: str) -> object:
        extent, *inner = declarator.extents
        length = len(nodes) if extent is None else self.evaluate(extent, scope)
        if not isinstance(length, int) or not 0 < length <= MAX_ELEMENTS:
            return vague()
        elements = []
        for index in range(length):
            self.step()
            element = replace(declarator, extents=tuple(inner), value=nodes[index] if index < len(nodes) else None)
            known = len(self.model.buffers)
            elements.append(self.create(type_, element, scope, name.removesuffix(text_of(declarator.name))))
            for buffer in self.model.buffers[known:]:
                buffer.name = f"{name}[{index}]{buffer.name.removeprefix(name)}"
        return Array(elements)

    def bind(self, type_: object, declarator: Declarator, argument: Argument) -> Cell:
        """A variable or a parameter that is given one value."""
        if declarator.is_reference and argument.cell is not None:
            return argument.cell
        is_plain = not (declarator.is_pointer or declarator.extents)
        kind = kind_of(type_) if is_plain else ""
        value = argument.value if declarator.is_reference else self.copy(argument.value)
        return self.path.cell(converted(value, kind), kind)

    def copy(self, value: object) -> object:
        if not isinstance(value, Instance):
            return value
        fields = {
            field: cell if field.declarator.is_reference else self.path.cell(self.copy(cell.value), cell.kind)
            for field, cell in value.fields.items()
        }
        return Instance(value.scope, value.name, fields)

    def construct(
        self, type_: object, arguments: Sequence[Argument], name: str, node: Node, *, is_zeroed: bool = False
    ) -> object:
        """A new object, or None if the type has none to follow or the one argument is to be copied."""
        kind = type_.label if isinstance(type_, Term) and type_.op == NAMED else ""
        type_ = Type(kind) if kind in KINDS else type_
        if not isinstance(type_, Type):
            for each in arguments if len(arguments) > 1 or kind else ():
                self.give_away(each.value, forget=False)
            return None
        if type_.scope is None:
            if type_.name == "LocalTensor" and len(arguments) == 3:
                position = position_of([arguments[0].value])
                return self.static_tensor(position, type_.arguments, arguments[2], name, node, None)
            if type_.name in KINDS and not arguments:
                return self.model.declare(type_.name, type_.arguments, name, node)
            for each in arguments if type_.name not in KINDS and type_.name not in TYPE_BYTES else ():
                self.give_away(each.value, forget=False)
            return None
        only = arguments[0].value if len(arguments) == 1 else None
        constructors = type_.scope.members.get(type_.name, [])
        if (isinstance(only, Instance) and only.scope is type_.scope) or (isinstance(only, Term) and not constructors):
            is_aggregate = is_zeroed and isinstance(only, Term) and only.op != INPUT
            if not is_aggregate:
                return None
        instance = Instance(type_.scope, name)
        self.model.callers.append(node)
        self._initialise(instance, type_.scope, arguments)
        self.model.callers.pop()
        return instance

    def _initialise(self, instance: Instance, owner: Scope, arguments: Sequence[Argument]) -> None:
        """Builds the part of an object that one class declares."""
        name = owner.definition.name if owner.definition else ""
        if any(text_of(each.body).strip("{ }") for each in owner.members.get(f"~{name}", [])):
            self.skip_call(owner.members[f"~{name}"], [])
        constructors = [each for each in owner.members.get(name, []) if each.kind == "function" and each.body]
        fitting = [each for each in constructors if self._fits(each, arguments)]
        scope = Scope(owner, namespace=owner.namespace, this=instance)
        listed: dict[str, Node] = {}
        if len(fitting) == 1 and len(self.model.callers) < MAX_DEPTH:
            scope = self._enter(fitting[0], Named((), owner, instance), arguments)
            lists = [each for each in fitting[0].node.named_children if each.type == "field_initializer_list"]
            listed = {
                bare_name(one.named_children[0]): one.named_children[-1]
                for each in lists
                for one in each.named_children
            }
        for base in owner.bases:
            given = listed[base.name].named_children if base.name in listed else []
            if base.scope is not None:
                self._initialise(instance, base.scope, [self.argument(each, scope) for each in given])
        self._create_fields(instance, owner, scope, listed, [] if constructors else arguments)
        if len(fitting) == 1 and name not in listed:
            with self.path.region("return"):
                self.execute(fitting[0].body, scope)
        elif constructors and (fitting or arguments):
            self.skip_call(constructors, [instance, *(each.value for each in arguments)])

    def _create_fields(
        self, instance: Instance, owner: Scope, scope: Scope, listed: dict[str, Node], given: Sequence[Argument]
    ) -> None:
        fields = [each for namesakes in owner.members.values() for each in namesakes if each.kind == "field"]
        fields.sort(key=lambda each: (each.declarator.name or each.node).start_byte)
        designated = {text_of(part(each.node, "designator")).lstrip(". "): each for each in given}
        positional = [each for each in given if each.node.type != "initializer_pair"]
        for index, field in enumerate(fields):
            type_ = self.evaluate(part(field.node, "type"), scope)
            argument = positional[index] if index < len(positional) else designated.get(field.name)
            if argument is not None:
                instance.fields[field] = self.bind(type_, field.declarator, argument)
            else:
                declarator = replace(field.declarator, value=listed.get(field.name, field.declarator.value))
                instance.fields[field] = self.create(
                    type_, declarator, scope, f"{instance.name}." if instance.name else ""
                )

    def static_tensor(
        self, position: str, element: Sequence[object], count: Argument, name: str, node: Node, pool: Buffer | None
    ) -> Tensor:
        """A tensor whose place the kernel chooses. Such tensors may overlap, so their bounds are not checked."""
        buffer = self.model.declare("LocalTensor", [term(NAMED, position)], name, node)
        tensor = Tensor(buffer, element[0] if element else None)
        size = apply("*", count.value, tensor.width or vague())
        spelled = tensor.element.name if isinstance(tensor.element, Type) else "T"
        formula = f"{text_of(count.node)} x sizeof({spelled})"
        self.model.set_up(buffer, SetUp(node, formula, 1, size, pool), "Alloc")
        buffer.size.value = None
        return tensor

    def _fits(self, function: Declaration, arguments: Sequence[Argument]) -> bool:
        declared = (function.prototype or function).parameters
        required = sum(each.type == "parameter_declaration" for each in declared)
        is_variadic = "..." in text_of(function.declarator.parameters)
        return required <= len(arguments) and (len(arguments) <= len(declared) or is_variadic)

    def call(self, named: Named, arguments: Sequence[Argument], node: Node) -> object | None:
        """Calls one of the file's functions. None if none takes that many arguments."""
        fitting = [each for each in named.declarations if not each.is_kernel and self._fits(each, arguments)]
        if not fitting:
            return None
        if len(fitting) > 1:
            fitting = [each for each in fitting if _suits(each, arguments)] or fitting
        function = self.specialisation(replace(named, declarations=tuple(fitting)))
        is_variadic = function is not None and "..." in text_of(function.declarator.parameters)
        if (
            function is None
            or function.body is None
            or is_variadic
            or len(self.model.callers) >= MAX_DEPTH
            or node in self.model.callers
        ):
            self.forget_arguments(fitting, arguments)
            return self.skip_call(fitting, [named.this, *(each.value for each in arguments)])
        return self.run(function, named, arguments, node)

    def forget_arguments(self, functions: Sequence[Declaration], arguments: Sequence[Argument]) -> None:
        """What is passed by reference to a function that is not followed may change."""
        for function in functions:
            for parameter, argument in zip(function.parameters, arguments, strict=False):
                if argument.cell and "&" in text_of(parameter) and not is_const(parameter):
                    self.give_away(Pointer(argument.cell), may_set_up=False)

    def run(self, function: Declaration, named: Named, arguments: Sequence[Argument], node: Node) -> object:
        scope = self._enter(function, named, arguments)
        kind = "" if function.declarator.is_pointer else kind_of(self.evaluate(part(function.node, "type"), scope))
        return self.run_body(function.body, scope, node, kind)

    def run_body(self, body: Node | None, scope: Scope, node: Node, kind: str = "") -> object:
        result = scope.names[RESULT] = self.path.cell(None, kind)
        self.model.callers.append(node)
        with self.path.region("return"):
            self.execute(body, scope)
        self.model.callers.pop()
        return self.path.read(result)

    def _enter(self, function: Declaration, named: Named, arguments: Sequence[Argument]) -> Scope:
        scope = Scope(named.scope, namespace=function.namespace, this=named.this)
        if function.class_template is not None:
            self.bind_template(function.class_template, [cell.value for cell in named.scope.names.values()], scope)
        prototype = function.prototype or function
        given = [*named.arguments, *[None] * 32]
        for index, node in enumerate(function.template.named_children if function.template else []):
            if given[index] is None and arguments:
                given[index] = _deduced(template_parameter_name(node), function, arguments)
        self.bind_template(prototype.template, given, scope)
        self.bind_template(function.template, [scope.names[name].value for name in _template_names(prototype)], scope)
        self.bind_parameters(function.parameters, prototype.parameters, arguments, scope)
        return scope

    def bind_parameters(
        self, parameters: Sequence[Node], defaults: Sequence[Node], arguments: Sequence[Argument], scope: Scope
    ) -> None:
        """A parameter with no argument and no default is an input."""
        for index, (parameter, declared) in enumerate(zip(parameters, defaults, strict=False)):
            declarator = read_declarator(part(parameter, "declarator"))
            name, type_ = text_of(declarator.name), self.evaluate(part(parameter, "type"), scope)
            default = part(declared, "default_value")
            if index < len(arguments) and arguments[index].value is not None:
                scope.names[name] = self.bind(type_, declarator, self._passed(arguments[index], declarator, parameter))
            elif default is not None and index >= len(arguments):
                scope.names[name] = self.bind(type_, declarator, self.argument(default, scope))
            elif type_ == Type("TPipe"):
                scope.names[name] = self.path.cell(self.model.declare("TPipe", (), name, parameter))
            else:
                scope.names[name] = self.path.cell(term(INPUT, name))

    def _passed(self, argument: Argument, declarator: Declarator, parameter: Node) -> Argument:
        """A buffer that is passed by value is copied, so an InitBuffer in the callee misses the caller's."""
        buffer = argument.value
        is_by_value = not (declarator.is_reference or declarator.is_pointer or declarator.extents)
        if not (is_by_value and isinstance(buffer, Buffer) and self.path.read(buffer.ready) == 0):
            return argument
        if buffer.kind != "TBuf" or "InitBuffer" not in text_of(_function_around(parameter)):
            return argument
        copy = self.model.declare(buffer.kind, [term(NAMED, buffer.position)], text_of(declarator.name), parameter)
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
