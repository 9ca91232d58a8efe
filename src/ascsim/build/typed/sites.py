"""Finds where scalar code can lose an integer's high bits or leave an array, for ascsim/core/checked.h to watch."""

from __future__ import annotations

from ascsim.build.typed.code import Code, Function
from ascsim.source.syntax import INTEGER_BITS, Kind, Node, TypeKind

TYPE_CHECKING = False
if TYPE_CHECKING:
    # What is done, the spans of the two operands, the check's argument, and whether the right operand must be evaluated
    # first. A conversion has its operand twice.
    Site = tuple[str, tuple[int, int], tuple[int, int], str, bool]

# Adding less than this overflows only what was about to anyway, and loops do it all the time.
_SMALL_ADDEND = 1 << 16
_TYPE_NAMES = {8: "char", 16: "short", 32: "int"}
_LINKS = Kind.CASTS | {Kind.IMPLICIT, Kind.PARENTHESES, Kind.BINARY, Kind.COMPOUND, Kind.VARIABLE}


class Sites:
    def __init__(self, code: Code) -> None:
        self._code = code
        # The variables that hashes and random numbers are made in, or that hold packed bits. Those wrap on purpose.
        self._mixers: set[int] = set()
        self._mixing: set[tuple[int, int]] = set()

    def find(self, functions: list[Function]) -> list[Site]:
        """A template's text is changed once for all its instances, so they must agree."""
        agreed: dict[int, dict[Site, Node]] = {}
        for function in functions:
            for branch, nodes in function.branches.items():
                found = {site: node for node in nodes if (site := self._site(node))}
                earlier = agreed.setdefault(branch, found)
                agreed[branch] = {site: node for site, node in earlier.items() if site in found}
        sites = {site: node for found in agreed.values() for site, node in found.items()}
        return [site for site, node in sites.items() if site[0] == "[]" or not self._is_deliberate(node)]

    def _site(self, node: Node) -> Site | None:
        kind = node.kind
        if kind == Kind.SUBSCRIPT:
            site = self._subscript(node)
        elif kind in (Kind.BINARY, Kind.COMPOUND) and node.type_kind in INTEGER_BITS:
            site = self._operation(node)
        elif (kind == Kind.IMPLICIT or kind in Kind.CASTS) and node.type_kind in INTEGER_BITS:
            site = _conversion(node)
        else:
            return None
        return site if site and self._code.region(site[1][0]) and self._code.region(site[2][1] - 1) else None

    def _subscript(self, node: Node) -> Site | None:
        base, index = node.children
        array = base.bare
        if array.type_kind != TypeKind.ARRAY or index.type_kind not in INTEGER_BITS:
            return None
        # One of a single element stands for any number. A reference is to on-chip memory, which has its own check.
        length, value = array.type.canonical.length, index.constant
        is_reference = array.kind == Kind.NAME and array.referenced.type_kind == TypeKind.REFERENCE
        if length <= 1 or is_reference or (value is not None and 0 <= value < length):
            return None
        used = node
        while (user := used.parent) is not None and (user.kind in (Kind.PARENTHESES, Kind.MEMBER)):
            used = user
        operator = user.operator if user is not None and user.children[0] is used else ""
        if operator == "&" and user is not None and user.kind == Kind.UNARY:
            return None
        is_store = operator in ("=", "++", "--") or (bool(operator) and user is not None and user.kind == Kind.COMPOUND)
        use = "Row" if array.kind == Kind.SUBSCRIPT else "Store" if is_store else "Load"
        return "[]", base.span, index.span, use, False

    def _operation(self, node: Node) -> Site | None:
        operator, bits = node.operator, INTEGER_BITS[node.type_kind]
        left, right = node.children
        if operator in ("^", "^=", ">>", "*", "*=", "+", "+=") and _mixes(node):
            self._mixing.add(_whole(node).span)
            self._mixers |= _variables(left if operator == ">>" else _whole(node))
        if operator not in ("*", "+", "*=", "+=") or bits > 32 or right.type_kind not in INTEGER_BITS:
            return None
        values = left.constant, right.constant
        if values[0] is not None and values[1] is not None:
            exact = values[0] * values[1] if operator == "*" else values[0] + values[1]
            if exact == node.constant:
                return None
        elif operator[0] == "+" and bits == 32 and any(each is not None and each < _SMALL_ADDEND for each in values):
            return None
        if node.kind == Kind.BINARY:
            # As arguments, the two would be evaluated in another order.
            is_safe = not (self._has_effects(left) and self._has_effects(right))
            return (operator, left.span, right.span, "", False) if is_safe else None
        is_repeatable = all(each.kind != Kind.CALL for each in left.descendants()) and not self._has_effects(left)
        return (operator, left.span, right.span, _type_name(node), self._has_effects(right)) if is_repeatable else None

    def _has_effects(self, expression: Node) -> bool:
        for node in expression.descendants():
            if node.kind == Kind.COMPOUND or node.operator in ("=", "++", "--"):
                return True
            if node.kind == Kind.CALL and self._code.is_users(node.referenced) and node.constant is None:
                return True
        return False

    def _is_deliberate(self, node: Node) -> bool:
        user = node.parent
        while user is not None and (user.kind in (Kind.IMPLICIT, Kind.PARENTHESES) or user.operator == "+"):
            user = user.parent
        if user is not None and user.operator == "%":
            return True
        whole = _whole(node)
        return bool(self._mixing) and (whole.span in self._mixing or not self._mixers.isdisjoint(_variables(whole)))


def _conversion(node: Node) -> Site | None:
    bits = INTEGER_BITS[node.type_kind]
    if bits == 64 or not node.children or INTEGER_BITS.get((operand := node.children[-1]).type_kind, 0) <= bits:
        return None
    if (value := operand.constant) is not None and -(1 << (bits - 1)) <= value < 1 << bits:
        return None
    # An object's own conversion has no text to wrap.
    if operand.bare.kind == Kind.CALL and operand.bare.referenced.kind == Kind.CONVERSION:
        return None
    return "()", operand.span, operand.span, _type_name(node), False


def _type_name(node: Node) -> str:
    sign = "unsigned" if node.type_kind in TypeKind.UNSIGNED else "signed"
    return f"{sign} {_TYPE_NAMES[INTEGER_BITS[node.type_kind]]}"


def _mixes(node: Node) -> bool:
    """Whether it is a step of a hash, or takes a word apart."""
    operator = node.operator[0]
    values = [each.constant for each in node.children]
    constants = [int(value) for value in values if value is not None]
    if len(constants) == 2:
        return False
    if operator == "^":
        return not any(0 <= value < 256 for value in constants)
    if operator == ">":
        return values[1] in (8, 16, 24, 32, 40, 48, 56)
    if any(abs(value) > _SMALL_ADDEND and value & 1 and value & (value + 1) for value in constants):
        return True
    # As in h = h * 31 + c.
    whole = _whole(node)
    is_scaled = operator == "*" and any(value >= 31 and value & 1 for value in constants)
    return is_scaled and whole.operator in ("=", "*=") and _variables(whole.children[0]) <= _variables(node)


def _whole(node: Node) -> Node:
    """The formula that it is a part of, with the variable that takes its result."""
    while (parent := node.parent) is not None and parent.kind in _LINKS and node.kind != Kind.VARIABLE:
        node = parent
    return node


def _variables(formula: Node) -> set[int]:
    """Those that it computes with, which leaves out indices, arguments and constants."""
    found, waiting = set(), [formula]
    while waiting:
        node = waiting.pop()
        if node.kind == Kind.VARIABLE:
            found.add(node.offset)
        elif node.kind in (Kind.NAME, Kind.MEMBER) and node.constant is None:
            found.add(node.referenced.offset)
        waiting += node.children if node.kind in _LINKS else node.children[:1] if node.kind == Kind.SUBSCRIPT else ()
    return found
