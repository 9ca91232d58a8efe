"""The interpreter's third layer: call expressions, and what the real API does."""

from abc import abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass, replace

from tree_sitter import Node

from ascsim.lint.buffers import BLOCK, USES, Buffer, SetUp, Tensor, buffers_among, formula_of, position_of
from ascsim.lint.declarations import Declaration, bare_name, split_name
from ascsim.lint.objects import MAX_DEPTH, Argument, Objects, converted, kind_of
from ascsim.lint.source import part, parts, text_of
from ascsim.lint.state import Cell, Closure, Instance, Named, Pointer, Scope, Type
from ascsim.lint.terms import INPUT, VAGUE, Term, apply, arms, term, vague
from ascsim.lint.witness import BLOCK_COUNT, BLOCK_INDEX
from ascsim.spec.api import find_name
from ascsim.spec.vector import all_vector_operations

_CASTS = ("static_cast", "reinterpret_cast", "const_cast")
_STOPS = ("Trap", "trap", "abort", "exit")
_HARMLESS = ("printf", "PRINTF", "fprintf", "min", "max", "move", "forward", "KERNEL_LOG")
_VIEWS = ("ReinterpretCast", "GetSize", "SetSize")
_WRITES_ARGUMENTS = ("GatherMask", "PopStackBuffer")
_VARIABLES = {
    "GetBlockIdx": BLOCK_INDEX,
    "get_block_idx": BLOCK_INDEX,
    "GetBlockNum": BLOCK_COUNT,
    "get_block_num": BLOCK_COUNT,
}
# Calls whose last argument counts the elements of every tensor, by their number of arguments.
_COUNTED = {
    **{
        call: 3 if each.sources == 1 else 4
        for each in all_vector_operations()
        for call in filter(None, [*each.calls, each.scalar])
    },
    "Duplicate": 3,
    "CreateVecIndex": 3,
    "Axpy": 4,
    "Cast": 4,
    "DataCopy": 3,
}


@dataclass(frozen=True)
class Launch:
    """A kernel with the template arguments and the constants that host code gives it. None is an unknown."""

    kernel: Declaration
    template_arguments: tuple[object, ...]
    arguments: tuple[object, ...]


class Calls(Objects):
    launches: list[Launch]

    @abstractmethod
    def cast(self, type_node: Node, value: object, scope: Scope) -> object: ...

    def referent(self, value: object) -> object:
        """What a pointer points to. Any other value stands for itself."""
        return self.path.read(value.cell) if isinstance(value, Pointer) else value

    def call_expression(self, node: Node, scope: Scope) -> object:
        function = part(node, "function")
        if function is None:
            return vague()
        if function.type == "field_expression":
            return self._method(node, function, scope)
        arguments = [self.argument(each, scope) for each in parts(node, "arguments")]
        is_name = function.type.endswith(("identifier", "template_function", "_type"))
        name = bare_name(function) if is_name else ""
        if name in _CASTS and arguments and parts(function, "arguments"):
            return self.cast(parts(function, "arguments")[0], arguments[0].value, scope)
        found = self.resolve(function, scope) if is_name else Cell(self.evaluate(function, scope))
        if any(child.type == "kernel_call_syntax" for child in node.children):
            return self._launch(found, arguments)
        if isinstance(found, Named) and found.declarations[0].kind == "function":
            result = self.call(found, arguments, node)
            return self._library(name, function, arguments, node, scope) if result is None else result
        callee = self.path.read(found) if isinstance(found, Cell) else self.evaluate(function, scope)
        if isinstance(callee, Closure):
            return self._call_closure(callee, arguments, node)
        if isinstance(callee, Type) and (found is not None or kind_of(callee) or callee.name == "LocalTensor"):
            built = self.construct(callee, arguments, "", node)
            return built or (converted(arguments[0].value, kind_of(callee)) if len(arguments) == 1 else vague())
        if isinstance(callee, Instance) and isinstance(named := self.member(callee.scope, "operator()", callee), Named):
            return self._or_unknown(self.call(named, arguments, node), [callee], arguments)
        if isinstance(callee, Tensor):
            self.model.touch(callee)
            return vague()
        if found is None:
            return self._library(name, function, arguments, node, scope)
        if isinstance(callee, Term) and len(arguments) == 1 and isinstance(arguments[0].value, int | float):
            return vague()
        return self._or_unknown(None, [callee, scope.this], arguments)

    def _or_unknown(self, result: object, given: Sequence[object], arguments: Sequence[Argument]) -> object:
        """With no result, the call is of code that the lint has not read."""
        if result is not None:
            return result
        self.model.is_complete = False
        for value in (*given, *(Pointer(each.cell) if each.cell else each.value for each in arguments)):
            self.give_away(value)
        return vague()

    def _call_closure(self, closure: Closure, arguments: Sequence[Argument], node: Node) -> object:
        if len(self.model.callers) >= MAX_DEPTH:
            return self._or_unknown(None, [closure], arguments)
        scope, declarator = closure.scope.inner(), part(closure.node, "declarator")
        parameters = parts(declarator, "parameters") if declarator else []
        self.bind_parameters(parameters, parameters, arguments, scope)
        return self.run_body(part(closure.node, "body"), scope, node)

    def _launch(self, found: object, arguments: Sequence[Argument]) -> object:
        kernels = [each for each in found.declarations if each.is_kernel] if isinstance(found, Named) else []
        if isinstance(found, Named) and len(kernels) == 1 and not self.path.is_dead:
            values = tuple(self._constant(each.value) for each in arguments)
            self.launches.append(Launch(kernels[0], tuple(map(self._constant, found.arguments)), values))
        return vague()

    def _constant(self, value: object) -> object:
        if isinstance(value, Instance):
            known = {field: self._constant(self.path.read(cell)) for field, cell in value.fields.items()}
            fields = {field: Cell(term(INPUT, field.name) if each is None else each) for field, each in known.items()}
            return Instance(value.scope, value.name, fields)
        is_constant = isinstance(value, int | float | Type) or (isinstance(value, Term) and value.op == "named")
        return value if is_constant else None

    def _method(self, node: Node, function: Node, scope: Scope) -> object:
        receiver = self.referent(self.evaluate(part(function, "argument"), scope))
        arguments = [self.argument(each, scope) for each in parts(node, "arguments")]
        field = part(function, "field") or function
        name, types = bare_name(field), self.template_arguments(field, scope)
        if isinstance(receiver, Instance):
            is_own = receiver is scope.this and (text_of(part(function, "argument")) == "this" or split_name(field)[0])
            found = self.resolve(field, scope) if is_own else None
            if not (isinstance(found, Named) and found.scope.definition):
                found = self.member(receiver.scope, name, receiver)
            if isinstance(found, Named):
                return self._or_unknown(
                    self.call(replace(found, arguments=types), arguments, node), [receiver], arguments
                )
            if name not in ("InitBuffer", "InitBufPool"):
                return self._or_unknown(None, [receiver], arguments)
        choices = buffers_among(receiver)
        values = [each.value for each in arguments]
        if name in ("InitBuffer", "InitBufPool") and len(arguments) >= 2:
            return self._set_up(choices[0] if len(choices) == 1 else None, name, arguments, node)
        if choices and name in USES:
            return self.model.use(choices, name, types[-1] if types else None, values, node)
        if len(choices) == 1:
            return self._pool_method(choices[0], name, types, arguments, node)
        if name not in _VIEWS:
            self.model.touch(receiver, *values)
        if isinstance(receiver, Tensor):
            return replace(receiver, element=types[0]) if name == "ReinterpretCast" and types else self._data(node)
        if any(isinstance(each, Instance | Pointer) for each in arms(receiver)) or (
            name not in ("GetValue", *USES) and find_name(name) is None
        ):
            return self._unread_method(receiver, name, arguments)
        if name in USES[2:] or name == "Reset":
            self.model.is_complete = False
        self._forget_results(name, arguments)
        return self._data(node) if name == "GetValue" else vague()

    def _data(self, node: Node) -> object:
        return term(INPUT, text_of(node)) if "GetValue" in text_of(node) else vague()

    def _unread_method(self, receiver: object, name: str, arguments: Sequence[Argument]) -> object:
        if not arguments and isinstance(receiver, Term) and receiver.op == INPUT:
            return term(INPUT, f"{receiver.label}.{name}()")
        return self._or_unknown(None, [receiver], arguments)

    def _pool_method(
        self, pool: Buffer, name: str, types: Sequence[object], arguments: Sequence[Argument], node: Node
    ) -> object:
        if name in ("Reset", "Destroy", "DestroyWithoutPipeAll", "Init"):
            self.model.reset(pool)
        elif name == "Alloc" and pool.kind == "LocalMemAllocator" and types:
            position = position_of(types[:1])
            element = types[1:] if position else types
            listed = parts(split_name(part(part(node, "function") or node, "field") or node)[1], "arguments")
            count = arguments[0] if arguments else Argument(types[-1], None, listed[-1])
            declared = node.parent and part(
                node.parent, "declarator" if node.parent.type == "init_declarator" else "left"
            )
            if arguments or len(element) > 1:
                return self.static_tensor(position or pool.position, element, count, text_of(declared), node, pool)
        elif name in ("InitBufHandle", "InitStartBufHandle", "FreeAllEvent", "FreeBuffer", "AllocBuffer"):
            self.model.lose_track([pool], may_set_up=name.startswith("Init"))
        return term(VAGUE, name, pool, *(each.value for each in arguments), self.model.set_up_count, node.start_byte)

    def _set_up(self, pool: Buffer | None, api: str, arguments: Sequence[Argument], node: Node) -> object:
        targets = buffers_among(arguments[0].value)
        if len(targets) != 1:
            if isinstance(arguments[0].value, Instance):
                self.give_away(arguments[0].value)
            elif not (isinstance(arguments[0].value, Term) and arguments[0].value.op == INPUT):
                self.model.lose_track(targets or self.model.buffers)
            return 1
        sizes = arguments[1:2] if api == "InitBufPool" else arguments[1:3]
        shared = buffers_among(arguments[2].value) if api == "InitBufPool" and arguments[2:] else []
        count = sizes[0].value if len(sizes) == 2 else 1
        if api == "InitBufPool" and arguments[2:] and len(shared) != 1:
            pool = None
        call = SetUp(
            node,
            formula_of([each.node for each in sizes]),
            count,
            sizes[-1].value,
            pool,
            is_conditional=len(self.path.conditions) > targets[0].ready.born,
            shares=shared[0] if len(shared) == 1 else None,
        )
        self.model.set_up(targets[0], call, api)
        return 1

    def _library(self, name: str, function: Node, arguments: Sequence[Argument], node: Node, scope: Scope) -> object:
        """A function that the file does not define."""
        values = [each.value for each in arguments]
        types = self.template_arguments(function, scope)
        if (value := self._value_of(name, arguments)) is not None:
            return value
        self.model.touch(*values)
        if name in _STOPS:
            self.path.jump("stop")
        elif name in ("SetFlag", "WaitFlag"):
            self.model.flag(name, types[0] if types else None, node)
        elif name == "set_flag":
            self.model.is_complete = False
        elif name == "GetTPipePtr" and self.model.pipe is not None:
            return self.model.pipe
        elif _COUNTED.get(name) == len(values) and (not types or all(isinstance(each, Type) for each in types)):
            self._counted(name, values, node)
        elif name not in _HARMLESS and find_name(name) is None:
            has_unread_base = scope.this is not None and _has_unread_base(scope.this.scope)
            is_macro = name.isupper()
            if is_macro and not arguments:
                self.model.lose_track(self.model.buffers)
            return self._or_unknown(None, [scope.this] if has_unread_base or is_macro else [], arguments)
        self._forget_results(name, arguments)
        return term(INPUT, f"{name}()") if name.startswith("Get") and not arguments and not types else vague()

    def _forget_results(self, name: str, arguments: Sequence[Argument]) -> None:
        """Real API gives results through pointers, and its queries also through references."""
        is_query = (name.startswith("Get") and name != "GetValue") or "Tiling" in name or name in _WRITES_ARGUMENTS
        for each in arguments:
            if isinstance(each.value, Pointer):
                self.give_away(each.value, may_set_up=False)
            elif is_query and each.cell is not None:
                self.give_away(Pointer(each.cell), may_set_up=False)

    def _value_of(self, name: str, arguments: Sequence[Argument]) -> object:
        """The result of a function that only computes, or None."""
        values = [each.value for each in arguments]
        if name == "__ascsim_input" and arguments:
            return term(INPUT, text_of(arguments[0].node).strip('"'))
        if name in ("move", "forward") and len(values) == 1:
            return values[0]
        if len(values) != 2 or any(isinstance(each, Tensor) for each in values):
            return BLOCK if name == "GetDataBlockSizeInBytes" else _VARIABLES.get(name)
        if name in ("min", "max"):
            return apply(name, *values)
        if name in ("Ceil", "DivCeil", "CeilDivision", "AlignUp"):
            quotient = apply("/", apply("+", values[0], apply("-", values[1], 1)), values[1])
            return apply("*", quotient, values[1]) if name == "AlignUp" else quotient
        return None

    def _counted(self, api: str, values: Sequence[object], node: Node) -> None:
        tensors = [each for each in values if isinstance(each, Tensor)]
        count = values[-1]
        width = tensors[0].width if tensors else None
        if api == "DataCopy" and isinstance(count, int) and width and count * width % BLOCK != 0:
            size = count * width
            facts = {"bytes": size, "copied": size - size % BLOCK, "lost": size % BLOCK, "multiple": BLOCK // width}
            element = tensors[0].element
            spelled = element.name if isinstance(element, Type) else ""
            self.model.report(
                "truncated-copy/count", node, "wrong-data", {}, is_error=True, api=api, type=spelled, **facts
            )
        for tensor in tensors:
            self.model.access(tensor, count, node, api)


def _has_unread_base(scope: Scope) -> bool:
    return any(base.scope is None or _has_unread_base(base.scope) for base in scope.bases)
