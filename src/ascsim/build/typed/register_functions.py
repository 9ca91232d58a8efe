"""Finds what the device's compiler refuses, or leaves undefined, in a register function of the 950."""

from __future__ import annotations

from ascsim.build.typed.code import Code, Function, space_in
from ascsim.source.syntax import Kind, Node, TypeKind

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Iterator

    from ascsim.build.typed.refusals import Found

UNALIGNED_REGISTERS = 4
_ENTRY, _HELPER = "/*simd_vf*/", "/*simd_callee*/"
_ARITHMETIC = ("+", "-", "*", "/", "+=", "-=", "*=", "/=")


def refusals_in(code: Code, function: Function) -> Iterator[Found]:
    marks = code.marks(function.node)
    for node in function.nodes:
        if node.kind == Kind.NAME and node.referenced.name == "asc_vf_call":
            yield from _in_start(code, node)
    if _ENTRY in marks:
        yield from _in_parameters(code, function.node)
    if _ENTRY in marks or _HELPER in marks:
        nodes = sorted(function.nodes, key=lambda node: node.offset)
        yield from _in_uses(code, function.node, nodes)
        yield from _addresses_of_variables(code, nodes)
        yield from _in_loops(nodes)
        yield from _varying_reals(nodes)
        yield from _surplus_unaligned_registers(nodes)


def _in_start(code: Code, start: Node) -> Iterator[Found]:
    """`start` is `asc_vf_call<function>`."""
    for name in start.operands[:1]:
        if name.kind == Kind.NAME and (started := name.referenced).kind in Kind.FUNCTIONS:
            marks = code.marks(started)
            if _ENTRY not in marks and "/*simt_vf*/" not in marks:
                yield "function-entry", name.offset, started.name, started.name, True


def _in_parameters(code: Code, function: Node) -> Iterator[Found]:
    for parameter in (child for child in function.children if child.kind == Kind.PARAMETER):
        written, space = parameter.type, space_in(code.head(parameter))
        place = parameter.offset, parameter.name, parameter.name
        if parameter.type_kind == TypeKind.RECORD and code.is_users(written.canonical.declaration):
            # Shipped operators pass structs, though the reference forbids it.
            yield "register-argument", *place, False
        elif parameter.type_kind in (TypeKind.REFERENCE, TypeKind.RVALUE_REFERENCE, TypeKind.ARRAY):
            if space != "__ubuf__":
                yield "register-argument", *place, True
        elif parameter.type_kind == TypeKind.POINTER and space != "__ubuf__":
            # An alias or a template's parameter may hold the qualifier.
            is_bare = written.kind == TypeKind.POINTER and written.pointee.kind in TypeKind.BUILT_IN
            if space or is_bare or written.canonical.pointee.kind == TypeKind.FUNCTION:
                yield "register-argument", *place, True


def _in_uses(code: Code, function: Node, nodes: list[Node]) -> Iterator[Found]:
    for node in nodes:
        if node.kind not in (Kind.CALL, Kind.NAME, Kind.MEMBER) or not code.is_users(target := node.referenced):
            continue
        if node.kind == Kind.CALL and target.kind in (Kind.FUNCTION, Kind.METHOD):
            marks = code.marks(target)
            if target.first_declaration.identity == function.first_declaration.identity:
                yield "feature", node.offset, target.name, "recursion", True
            elif code.is_for_device(target) and _HELPER not in marks and "constexpr" not in marks:
                yield "register-call", node.offset, target.name, target.name, True
        elif _ENTRY in code.marks(function) and _is_state_of_core(code, node, target):
            yield "register-state", node.offset, target.name, target.name, False


def _addresses_of_variables(code: Code, nodes: list[Node]) -> Iterator[Found]:
    """Registers are loaded and stored only in UB, where no variable is."""
    for call in nodes:
        if call.kind == Kind.CALL and not code.is_users(call.referenced):
            for address in (each.bare for each in call.operands if each.bare.kind == Kind.UNARY):
                name = address.operands[0].bare
                is_number = name.kind == Kind.NAME and name.referenced.type_kind in TypeKind.BUILT_IN
                if address.operator == "&" and is_number:
                    yield "register-state", name.offset, name.name, name.name, True


def _is_state_of_core(code: Code, use: Node, target: Node) -> bool:
    if use.kind == Kind.MEMBER:
        return target.kind == Kind.FIELD and all(owner.bare.kind == Kind.THIS for owner in use.operands)
    is_variable = target.kind == Kind.VARIABLE and target.has_global_storage
    return is_variable and not any(word in code.head(target) for word in ("const", "/*"))


def _enclosing(node: Node, kinds: Iterable[int]) -> Node | None:
    outer = node.parent
    while outer is not None and outer.kind not in kinds:
        outer = outer.parent
    return outer


def _variables(expression: Node) -> set[int]:
    return {node.referenced.identity for node in expression.descendants() if node.kind == Kind.NAME}


def _changed(node: Node) -> Node | None:
    """The name of the variable that an expression sets."""
    if node.kind == Kind.COMPOUND or node.operator in ("=", "++", "--"):
        target = node.operands[0].bare
    elif node.kind == Kind.CALL and node.name == "UpdateMask":
        target = node.operands[-1].bare
    else:
        return None
    return target if target.kind == Kind.NAME else None


def _in_loops(nodes: list[Node]) -> Iterator[Found]:
    for node in nodes:
        if node.kind == Kind.BREAK:
            if (left := _enclosing(node, (*Kind.LOOPS, Kind.SWITCH))) is not None and left.kind != Kind.SWITCH:
                yield "register-break", node.offset, "break", "", True
        elif node.kind == Kind.FOR and len(node.children) == 4:
            _, condition, step, body = node.children
            tested, stepped = _variables(condition), _variables(step)
            # A loop with no counter is run in software.
            controls = tested | stepped if tested & stepped else set()
            for name in filter(None, map(_changed, body.descendants())):
                if name.referenced.identity in controls:
                    yield "register-loop", name.offset, name.name, name.name, False


def _varying_reals(nodes: list[Node]) -> Iterator[Found]:
    """The compiler moves scalar arithmetic on reals out of the function, which it cannot if an operand varies there."""
    varying = {name.referenced.identity for node in nodes if (name := _changed(node)) and _enclosing(node, Kind.LOOPS)}

    def varies(expression: Node) -> bool:
        parts = expression.descendants()
        return any(map(_reads_memory, parts)) or not varying.isdisjoint(_variables(expression))

    for node in nodes:
        if node.kind == Kind.VARIABLE and any(map(varies, node.operands)):
            varying.add(node.identity)
        elif node.operator in _ARITHMETIC and node.type_kind in TypeKind.REAL and varies(node):
            yield "register-reals", node.span[0], "", "", True


def _reads_memory(node: Node) -> bool:
    is_access = node.kind == Kind.SUBSCRIPT or (node.kind == Kind.UNARY and node.operator == "*")
    if not is_access or node.operands[0].bare.type_kind != TypeKind.POINTER:
        return False
    # As in `*(float*)&bits`, which only reads a variable as another type.
    return not any(each.kind == Kind.UNARY and each.operator == "&" for each in node.operands[0].descendants())


def _surplus_unaligned_registers(nodes: list[Node]) -> Iterator[Found]:
    """A register is alive at least from its first use to its last."""
    uses: dict[tuple[bool, int], list[Node]] = {}
    for call in nodes:
        if call.kind == Kind.CALL and "unalign" in call.name.lower():
            for name in (argument.bare for argument in call.operands):
                if name.kind == Kind.NAME and name.type.canonical.declaration.name == "Carry":
                    uses.setdefault(("store" in call.name.lower(), name.referenced.identity), []).append(name)
    for (stores, _), (first, *_) in uses.items():
        alive = sum(each[0].offset <= first.offset <= _end_of(each) for key, each in uses.items() if key[0] == stores)
        if alive == UNALIGNED_REGISTERS + 1:
            yield "unaligned-registers", first.offset, first.name, first.name, True


def _end_of(uses: list[Node]) -> int:
    """A register that a loop neither begins nor finishes carries bytes from each of its turns to the next."""
    if (loop := _enclosing(uses[-1], Kind.LOOPS)) is None:
        return uses[-1].offset
    start, end = loop.span
    calls = (_enclosing(use, (Kind.CALL,)) for use in uses if use.offset >= start)
    return uses[-1].offset if any(call and call.name.lower().endswith(("pre", "post")) for call in calls) else end
