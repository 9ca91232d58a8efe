"""What the calls of Ascend C do. This is where the source meets the model of buffers."""

from collections.abc import Sequence
from dataclasses import replace

from tree_sitter import Node

from ascsim.lint.buffers import BLOCK, USES, Address, Buffer, SetUp, Tensor, buffers_among, formula_of, position_of
from ascsim.lint.declarations import (
    split_name,
)
from ascsim.lint.interpreter.names import template_arguments
from ascsim.lint.interpreter.registers import REGISTER_BYTES, STARTS, register_call, start_function
from ascsim.lint.interpreter.unread import give_away, or_unknown
from ascsim.lint.interpreter.walk import Argument, Walk
from ascsim.lint.source import part, parts, text_of
from ascsim.lint.state import Instance, Pointer, Scope, Type
from ascsim.lint.terms import (
    INPUT,
    NAMED,
    VAGUE,
    Term,
    apply,
    arms,
    term,
    vague,
)
from ascsim.lint.witness import BLOCK_COUNT, BLOCK_INDEX
from ascsim.spec.api import find_name
from ascsim.spec.vector import all_vector_operations

_STOPS = ("Trap", "trap", "abort", "exit")
_HARMLESS = ("printf", "PRINTF", "fprintf", "min", "max", "move", "forward", "KERNEL_LOG")
_VIEWS = ("ReinterpretCast", "GetSize", "SetSize")
_WRITES_ARGUMENTS = ("GatherMask", "PopStackBuffer")
_VARIABLES = {
    "GetBlockIdx": BLOCK_INDEX,
    "get_block_idx": BLOCK_INDEX,
    "GetBlockNum": BLOCK_COUNT,
    "get_block_num": BLOCK_COUNT,
    "GetVecLen": REGISTER_BYTES,
    "asc_get_vf_len": REGISTER_BYTES,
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


def static_tensor(
    walk: Walk, position: str, element: Sequence[object], count: Argument, name: str, node: Node, pool: Buffer | None
) -> Tensor:
    """A tensor whose place the kernel chooses. Such tensors may overlap, so their bounds are not checked."""
    buffer = walk.model.declare("LocalTensor", [term(NAMED, position)], name, node)
    tensor = Tensor(buffer, element[0] if element else None)
    size = apply("*", count.value, tensor.width or vague())
    spelled = tensor.element.name if isinstance(tensor.element, Type) else "T"
    formula = f"{text_of(count.node)} x sizeof({spelled})"
    walk.model.set_up(buffer, SetUp(node, formula, 1, size, pool), "Alloc")
    buffer.size.value = None
    return tensor


def call_method(
    walk: Walk, receiver: object, name: str, types: Sequence[object], arguments: Sequence[Argument], node: Node
) -> object:
    """A method that the file does not define."""
    choices = buffers_among(receiver)
    values = [each.value for each in arguments]
    if name in ("InitBuffer", "InitBufPool") and len(arguments) >= 2:
        return _set_up(walk, choices[0] if len(choices) == 1 else None, name, arguments, node)
    if choices and name in USES:
        return walk.model.use(choices, name, types[-1] if types else None, values, node)
    if len(choices) == 1:
        return _pool_method(walk, choices[0], name, types, arguments, node)
    if name not in _VIEWS:
        walk.model.touch(receiver, *values)
    if isinstance(receiver, Tensor) and name == "GetPhyAddr" and not values:
        return Address(replace(receiver, element=None))
    if isinstance(receiver, Tensor):
        return replace(receiver, element=types[0]) if name == "ReinterpretCast" and types else _data(node)
    if any(isinstance(each, Instance | Pointer) for each in arms(receiver)) or (
        name not in ("GetValue", *USES) and find_name(name) is None
    ):
        return _unread_method(walk, receiver, name, arguments)
    if name in USES[2:] or name == "Reset":
        walk.model.is_complete = False
    _forget_results(walk, name, arguments)
    return _data(node) if name == "GetValue" else vague()


def _data(node: Node) -> object:
    return term(INPUT, text_of(node)) if "GetValue" in text_of(node) else vague()


def _unread_method(walk: Walk, receiver: object, name: str, arguments: Sequence[Argument]) -> object:
    if not arguments and isinstance(receiver, Term) and receiver.op == INPUT:
        return term(INPUT, f"{receiver.label}.{name}()")
    return or_unknown(walk, None, [receiver], arguments)


def _pool_method(
    walk: Walk, pool: Buffer, name: str, types: Sequence[object], arguments: Sequence[Argument], node: Node
) -> object:
    if name in ("Reset", "Destroy", "DestroyWithoutPipeAll", "Init"):
        walk.model.reset(pool)
    elif name == "Alloc" and pool.kind == "LocalMemAllocator" and types:
        position = position_of(types[:1])
        element = types[1:] if position else types
        listed = parts(split_name(part(part(node, "function") or node, "field") or node)[1], "arguments")
        count = arguments[0] if arguments else Argument(types[-1], None, listed[-1])
        declared = node.parent and part(node.parent, "declarator" if node.parent.type == "init_declarator" else "left")
        if arguments or len(element) > 1:
            return static_tensor(walk, position or pool.position, element, count, text_of(declared), node, pool)
    elif name in ("InitBufHandle", "InitStartBufHandle", "FreeAllEvent", "FreeBuffer", "AllocBuffer"):
        walk.model.lose_track([pool], may_set_up=name.startswith("Init"))
    return term(VAGUE, name, pool, *(each.value for each in arguments), walk.model.set_up_count, node.start_byte)


def _set_up(walk: Walk, pool: Buffer | None, api: str, arguments: Sequence[Argument], node: Node) -> object:
    targets = buffers_among(arguments[0].value)
    if len(targets) != 1:
        if isinstance(arguments[0].value, Instance):
            give_away(walk, arguments[0].value)
        elif not (isinstance(arguments[0].value, Term) and arguments[0].value.op == INPUT):
            walk.model.lose_track(targets or walk.model.buffers)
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
        is_conditional=len(walk.path.conditions) > targets[0].ready.born,
        shares=shared[0] if len(shared) == 1 else None,
    )
    walk.model.set_up(targets[0], call, api)
    return 1


def call_function(
    walk: Walk, name: str, function: Node, arguments: Sequence[Argument], node: Node, scope: Scope
) -> object:
    """A function that the file does not define."""
    values = [each.value for each in arguments]
    types = template_arguments(walk, function, scope)
    if (value := _value_of(name, arguments)) is not None:
        return value
    walk.model.touch(*values)
    if (mask := register_call(walk, name, types, arguments, node) if name not in STARTS else None) is not None:
        return mask
    if name in STARTS:
        start_function(walk, name, types[0] if types else None, arguments, node)
    elif name in _STOPS:
        walk.path.jump("stop")
    elif name in ("SetFlag", "WaitFlag"):
        walk.model.flag(name, types[0] if types else None, node)
    elif name in ("set_flag", "asc_sync_notify"):
        walk.model.is_complete = False
    elif name == "GetTPipePtr" and walk.model.pipe is not None:
        return walk.model.pipe
    elif _COUNTED.get(name) == len(values) and (not types or all(isinstance(each, Type) for each in types)):
        _counted(walk, name, values, node)
    elif name not in _HARMLESS and find_name(name) is None:
        has_unread_base = scope.this is not None and _has_unread_base(scope.this.scope)
        is_macro = name.isupper()
        if is_macro and not arguments:
            walk.model.lose_track(walk.model.buffers)
        return or_unknown(walk, None, [scope.this] if has_unread_base or is_macro else [], arguments)
    _forget_results(walk, name, arguments)
    return term(INPUT, f"{name}()") if name.startswith("Get") and not arguments and not types else vague()


def _forget_results(walk: Walk, name: str, arguments: Sequence[Argument]) -> None:
    """Real API gives results through pointers, and its queries also through references."""
    is_query = (name.startswith("Get") and name != "GetValue") or "Tiling" in name or name in _WRITES_ARGUMENTS
    for each in arguments:
        if isinstance(each.value, Pointer):
            give_away(walk, each.value, may_set_up=False)
        elif is_query and each.cell is not None:
            give_away(walk, Pointer(each.cell), may_set_up=False)


def _value_of(name: str, arguments: Sequence[Argument]) -> object:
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


def _counted(walk: Walk, api: str, values: Sequence[object], node: Node) -> None:
    tensors = [each for each in values if isinstance(each, Tensor)]
    count = values[-1]
    width = tensors[0].width if tensors else None
    if api == "DataCopy" and isinstance(count, int) and width and count * width % BLOCK != 0:
        size = count * width
        facts = {"bytes": size, "copied": size - size % BLOCK, "lost": size % BLOCK, "multiple": BLOCK // width}
        element = tensors[0].element
        spelled = element.name if isinstance(element, Type) else ""
        walk.model.report("truncated-copy/count", node, "wrong-data", {}, is_error=True, api=api, type=spelled, **facts)
    for tensor in tensors:
        walk.model.access(tensor, count, node, api)


def _has_unread_base(scope: Scope) -> bool:
    return any(base.scope is None or _has_unread_base(base.scope) for base in scope.bases)
