"""Counts the scalar operations that an optimising compiler would leave in each block of device code.

Constants are folded, what a loop does not change is computed before it, an expression that is repeated is computed
once, and a small pure function is inlined with what is known of its arguments. See ascsim/core/work.h.
"""

from __future__ import annotations

from ascsim.build.typed.code import Code, Function
from ascsim.source.syntax import INTEGER_BITS, Kind, Node, TypeKind

TYPE_CHECKING = False
if TYPE_CHECKING:
    # Where its statement starts, its operations, its instructions, and whether it is a loop's body.
    Counted = tuple[int, int, int, bool]
    # The depth of the innermost loop that changes it, or _CONSTANT; and a name that only equal values have, or None.
    Value = tuple[int, object]

# In simple operations, for a unit that issues in order and waits for each result. The vendor publishes none of these.
_BRANCH, _ACCESS, _REAL, _BY_CONSTANT, _DIVISION, _WIDE_DIVISION = 2, 2, 3, 4, 20, 36
# A call of the API makes its masks, counts and strides from its numbers. That folds away only if all are constants.
_PACKING, _CALL_INSTRUCTIONS = 8, 12
_LARGEST_FORMULA = 80
_CONSTANT = -1
_LITERALS = frozenset((*range(106, 111), Kind.BOOLEAN, Kind.NULL, Kind.SIZEOF))
_LOOPS = Kind.LOOPS | {Kind.RANGE_FOR}
_ASSIGNING = ("=", "++", "--")
_UNPRICED = ("/*simd_vf*/", "/*simd_callee*/")


class _Block:
    def __init__(self, statement: Node | None, loops: tuple[_Block, ...], *, is_loop: bool = False) -> None:
        self.statement, self.is_loop = statement, is_loop
        self.loops = loops  # For each loop around it, the block that holds that loop.
        self.operations = self.instructions = 0
        self.computed: set[object] = set()


class Arithmetic:
    def __init__(self, code: Code) -> None:
        self._code = code
        self._formulas: dict[int, Node | None] = {}
        self._blocks: list[_Block] = []
        self._changed: dict[int, int] = {}  # For each variable that is assigned, the deepest loop that does it.
        self._known: dict[int, Value] = {}

    def count(self, functions: list[Function]) -> list[Counted]:
        """A template's text is changed once for all its instances, so the dearest counts."""
        found: dict[int, Counted] = {}
        for function in functions:
            body = next((child for child in function.node.children if child.kind == Kind.BLOCK), None)
            marks = self._code.marks(function.node)
            if body is None or any(mark in marks for mark in _UNPRICED) or self._formula(function.node):
                continue
            self._blocks, self._changed, self._known = [], {}, {}
            self._note_changes(body, 0)
            self._run(body, self._open(body, ()))
            for block in self._blocks:
                if block.statement is not None and (block.operations or block.instructions):
                    start = block.statement.span[0]
                    counted = start, block.operations, block.instructions, block.is_loop
                    found[start] = max(found.get(start, counted), counted)
        return [each for each in found.values() if self._code.region(each[0])]

    def _open(self, statement: Node, loops: tuple[_Block, ...], *, is_loop: bool = False) -> _Block:
        # Nothing may come between a loop and its pragma, nor before a label or a declaration.
        has_room = statement.kind in (Kind.BLOCK, Kind.IF, Kind.RETURN) or statement.kind in Kind.EXPRESSIONS
        self._blocks.append(block := _Block(statement if has_room else None, loops, is_loop=is_loop))
        return block

    def _note_changes(self, node: Node, depth: int) -> None:
        kind = node.kind
        depth += kind in _LOOPS
        if kind == Kind.COMPOUND or (kind in (Kind.BINARY, Kind.UNARY) and node.operator in _ASSIGNING):
            target = node.children[0].bare
            changed = [target] if target.kind in (Kind.NAME, Kind.MEMBER) else []
            # A struct whose fields are only ever given constants is one.
            if target.kind == Kind.MEMBER and node.children[-1].constant is None:
                changed += (each.bare for each in target.operands if each.bare.kind == Kind.NAME)
            for identity in (each.referenced.identity for each in changed):
                self._changed[identity] = max(self._changed.get(identity, 0), depth)
        if kind not in (Kind.NAME, Kind.LAMBDA):
            for child in node.children:
                self._note_changes(child, depth)

    def _formula(self, declared: Node) -> Node | None:
        """The function's definition, if it is small and only computes a number from its arguments."""
        if declared.identity not in self._formulas:
            self._formulas[declared.identity] = None
            node = declared.definition
            if node is not None and node.kind in (Kind.FUNCTION, Kind.METHOD) and self._code.is_users(node):
                nodes = [each for each, _ in zip(node.descendants(), range(_LARGEST_FORMULA), strict=False)]
                is_small = len(nodes) < _LARGEST_FORMULA and any(each.kind == Kind.RETURN for each in nodes)
                if is_small and all(map(self._is_pure, nodes)) and not self._code.is_kernel(node):
                    self._formulas[declared.identity] = node
        return self._formulas[declared.identity]

    def _is_pure(self, node: Node) -> bool:
        if node.kind == Kind.CALL:
            return self._formula(node.referenced) is not None
        return node.kind not in _LOOPS and node.kind != Kind.COMPOUND and node.operator not in _ASSIGNING

    def _run(self, node: Node, block: _Block) -> None:
        kind = node.kind
        if kind in Kind.EXPRESSIONS:
            self._value(node, block)
        elif kind == Kind.VARIABLE:
            values = [self._value(child, block) for child in node.operands]
            is_number = node.type_kind in TypeKind.BUILT_IN
            is_fixed = node.identity not in self._changed and (is_number or values[-1:] == [(_CONSTANT, None)])
            self._known[node.identity] = values[-1] if values and is_fixed else (len(block.loops), None)
        elif kind in _LOOPS:
            self._loop(node, block)
        elif kind == Kind.IF:
            self._choice(node, block)
        elif kind == Kind.SWITCH:
            self._switch(node, block)
        elif kind not in Kind.FUNCTIONS and kind not in Kind.RECORDS and kind != Kind.STATIC_ASSERT:
            for child in node.children:
                self._run(child, block)

    def _loop(self, node: Node, block: _Block) -> None:
        parts = node.children[::-1] if node.kind == Kind.DO else node.children
        *head, body = parts
        # As in `do { } while (0)`.
        if node.kind == Kind.DO and head[0].constant == 0:
            return self._run(body, block)
        turn = self._open(body, (*block.loops, block), is_loop=True)
        turn.operations = turn.instructions = _BRANCH
        for part in head:
            self._run(part, block if part.kind == Kind.DECLARATIONS else turn)
        return self._run(body, turn)

    def _choice(self, node: Node, block: _Block) -> None:
        parts = node.children
        first = next((place for place, part in enumerate(parts) if part.kind in Kind.EXPRESSIONS), 0)
        for part in parts[:first]:
            self._run(part, block)
        condition, *branches = parts[first:]
        if self._value(condition, block)[0] != _CONSTANT:
            self._charge(block, (len(block.loops), None), _BRANCH)
        elif (value := condition.constant) is not None and len(branches) == 2:
            branches = [branches[not value]]
        elif value == 0:
            branches = []
        for branch in branches:
            self._run(branch, block if block.statement is None else self._open(branch, block.loops))

    def _switch(self, node: Node, block: _Block) -> None:
        cases = _Block(node, block.loops)
        for part in node.children:
            self._run(part, cases)
        count = sum(part.kind == Kind.CASE for part in node.children[-1].children)
        block.operations += _BRANCH + cases.operations // max(count, 1)
        block.instructions += cases.instructions // max(count, 1)

    def _value(self, node: Node, block: _Block) -> Value:
        kind = node.kind
        if kind in _LITERALS:
            return _CONSTANT, node.constant
        if kind == Kind.NAME:
            return self._variable(node, block)
        if kind == Kind.CALL:
            return self._call(node, block)
        if kind == Kind.LAMBDA:
            return 0, None
        operands = node.operands
        values = [self._value(each, block) for each in operands]
        if kind == Kind.MEMBER:
            if node.referenced.kind != Kind.FIELD:
                return self._variable(node, block)
            # A kernel's object is too large for registers, and any call may change it.
            name = self._variable(node, block)[1]
            return self._charge(block, (len(block.loops), name and (name, *(each[1] for each in values))), 1)
        if not values:
            return (0, None) if kind == Kind.THIS else (_CONSTANT, node.constant)
        depth, names = max(each[0] for each in values), tuple(each[1] for each in values)
        operator = node.operator
        if kind == Kind.SUBSCRIPT or (kind == Kind.UNARY and operator == "*"):
            return self._charge(block, (len(block.loops), None), _ACCESS)
        if kind == Kind.LIST:
            return depth, None
        if not operator and kind != Kind.CONDITIONAL:
            is_real = node.type_kind in TypeKind.REAL
            converts = is_real != (operands[-1].type_kind in TypeKind.REAL) and node.type_kind in TypeKind.BUILT_IN
            return self._charge(block, (depth, names[-1] and (names, is_real)), _REAL) if converts else values[-1]
        if operator in ("=", ","):
            return values[-1]
        if kind == Kind.COMPOUND or operator in _ASSIGNING:
            return self._charge(block, (len(block.loops), None), _price(node, operator, values[-1]))
        if depth == _CONSTANT:
            return _CONSTANT, node.constant
        # As in `isLast && false`, or a choice by a constant.
        if (operator in ("&&", "||") or kind == Kind.CONDITIONAL) and (value := node.constant) is not None:
            return _CONSTANT, value
        name = None if None in names else (operator, names)
        return self._charge(block, (depth, name), _price(node, operator, values[-1]))

    def _variable(self, node: Node, block: _Block) -> Value:
        identity = node.referenced.identity
        if identity in self._changed:
            return min(self._changed[identity], len(block.loops)), None
        if identity in self._known:
            depth, name = self._known[identity]
            return min(depth, len(block.loops)), name if depth == _CONSTANT else name or str(identity)
        return (0, str(identity)) if (value := node.constant) is None else (_CONSTANT, value)

    def _call(self, node: Node, block: _Block) -> Value:
        if node.type_kind in TypeKind.BUILT_IN and (value := node.constant) is not None:
            return _CONSTANT, value
        called, here = node.referenced, (len(block.loops), None)
        values = [self._value(each, block) for each in node.operands]
        if called.kind in Kind.FUNCTIONS and (formula := self._formula(called)) is not None:
            parameters = [child.identity for child in formula.children if child.kind == Kind.PARAMETER]
            self._known.update(zip(parameters[::-1], values[::-1], strict=False))
            return self._inlined(formula, block)
        if called.kind not in Kind.FUNCTIONS or self._code.is_users(called):
            return here
        if called.kind == Kind.CONVERSION or (called.kind == Kind.CONSTRUCTOR and node.type.bytes <= 2):
            return self._charge(block, here, _REAL * bool(values))  # To or from one of the narrow reals.
        if called.kind == Kind.CONSTRUCTOR:
            return (_CONSTANT, None) if all(depth == _CONSTANT for depth, _ in values) else here
        if called.name.startswith("operator"):
            return self._charge(block, here, _REAL if node.type.bytes <= 2 else 1)
        block.instructions += _CALL_INSTRUCTIONS
        given = [(depth, _is_tensor(each)) for (depth, _), each in zip(values[1:], node.operands[1:], strict=True)]
        if any(is_tensor for _, is_tensor in given) and called.kind == Kind.FUNCTION:
            block.operations += _PACKING * any(depth != _CONSTANT and not is_tensor for depth, is_tensor in given)
        return here

    def _inlined(self, node: Node, block: _Block) -> Value:
        """Both sides of each of its choices are computed."""
        if node.kind in Kind.EXPRESSIONS:
            return self._value(node, block)
        if node.kind == Kind.VARIABLE:
            self._run(node, block)
            return _CONSTANT, None
        values = [self._inlined(child, block) for child in node.children if child.kind != Kind.PARAMETER]
        return max((depth for depth, _ in values), default=_CONSTANT), None

    def _charge(self, block: _Block, value: Value, operations: int) -> Value:
        depth, name = value
        if depth == _CONSTANT:
            return value
        home = block.loops[depth] if depth < len(block.loops) else block
        if name is None or name not in home.computed:
            home.computed.add(name)
            home.operations += operations
            home.instructions += min(operations, _BY_CONSTANT)
        return value


def _is_tensor(operand: Node) -> bool:
    kind = operand.type_kind
    return kind == TypeKind.POINTER or (
        kind == TypeKind.RECORD and operand.type.canonical.declaration.name.endswith("Tensor")
    )


def _price(node: Node, operator: str, right: Value) -> int:
    divides = operator[:1] in ("/", "%")
    if node.type_kind in TypeKind.REAL:
        return _DIVISION if divides else _REAL
    if not divides:
        return 1
    depth, divisor = right
    if depth == _CONSTANT:
        return 1 if isinstance(divisor, int) and divisor & (divisor - 1) == 0 else _BY_CONSTANT
    return _WIDE_DIVISION if INTEGER_BITS.get(node.type_kind) == 64 else _DIVISION
