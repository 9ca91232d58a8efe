"""Finds what our compilers accept and the device's compiler refuses."""

from __future__ import annotations

from ascsim.build.typed import register_functions
from ascsim.build.typed.code import THREAD_MARKS, Code, Function, space_in
from ascsim.source.syntax import Kind, Node, Type, TypeKind

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    # A template of the rule not-on-device, an offset, the word to underline, the template's {what}, and whether it is
    # an error.
    Found = tuple[str, int, str, str, bool]

STACK_BYTES = 32 << 10
_ON_CHIPS_WITH_THREADS = ("unsigned-cast", "double", "half-arithmetic")
_ARITHMETIC = ("+", "-", "*", "/", "+=", "-=", "*=", "/=")
_KEYWORDS = {
    Kind.THROW: ("throw", "exceptions"),
    Kind.TRY: ("try", "exceptions"),
    Kind.TYPEID: ("typeid", "typeid"),
    Kind.DYNAMIC_CAST: ("dynamic_cast", "dynamic_cast"),
    Kind.DELETE: ("delete", "dynamic memory"),
}
_C_LIBRARY = {
    **dict.fromkeys(("malloc", "calloc", "realloc", "free"), "dynamic memory"),
    **dict.fromkeys(("fopen", "fread", "fwrite", "fprintf"), "files"),
}
_STANDARD_LIBRARY = {
    *("vector", "string", "map", "unordered_map", "set", "unordered_set", "list", "deque", "queue", "priority_queue"),
    *("function", "shared_ptr", "unique_ptr", "make_shared", "make_unique", "sort", "stable_sort", "accumulate"),
    *("cout", "cerr", "cin", "ifstream", "ofstream", "fstream", "stringstream", "ostringstream", "thread", "mutex"),
}
_MATH = {
    *("exp", "exp2", "expm1", "log", "log2", "log10", "log1p", "pow", "atan2", "erf", "erfc", "cbrt", "hypot", "fmod"),
    *("lgamma", "tgamma", *(a + name + h for a in ("", "a") for name in ("sin", "cos", "tan") for h in ("", "h"))),
}


class Refusals:
    def __init__(self, code: Code, our_headers: str, *, has_threads: bool) -> None:
        self._has_threads = has_threads
        self._code = code
        self._our_headers = our_headers
        self._verdicts: dict[int, tuple[str, str, str, bool] | None] = {}
        self._variables: list[tuple[Node, Node]] = []

    def find(self, functions: list[Function]) -> list[Found]:
        allowed = _ON_CHIPS_WITH_THREADS if self._has_threads else ()
        # A kernel of threads has plain pointers, and all that it calls runs in them.
        is_pure = self._has_threads and any(self._code.is_thread_kernel(each.node) for each in functions)
        found: set[Found] = set()
        for function in functions:
            is_in_threads = is_pure or any(mark in self._code.head(function.node) for mark in THREAD_MARKS)
            skipped = (*allowed, *["host-math"] * is_in_threads, *["address-space"] * is_pure)
            found.update(each for each in self._in_function(function) if each[0] not in skipped)
            if self._has_threads:
                found.update(register_functions.refusals_in(self._code, function))
        found -= {(*each[:-1], False) for each in found if each[-1]}
        return sorted({*found, *self._variables_of_host()})

    def _in_function(self, function: Function) -> Iterator[Found]:
        declared = function.node
        if declared.is_virtual:
            yield "feature", declared.offset, "virtual", "virtual functions", True
        if self._code.is_kernel(declared):
            for parameter in declared.children:
                if parameter.kind == Kind.PARAMETER and not self._is_plain_data(parameter.type.canonical):
                    yield "argument", parameter.offset, parameter.name, parameter.name, True
        for node in function.nodes:
            kind = node.kind
            if kind == Kind.IMPLICIT or kind in Kind.CASTS:
                yield from self._in_conversion(node)
            elif kind in (Kind.BINARY, Kind.COMPOUND):
                yield from self._in_operation(node)
            elif kind in (Kind.CALL, Kind.NAME):
                yield from self._in_use(node, declared)
            elif kind == Kind.VARIABLE:
                yield from self._in_variable(node)
            elif kind in _KEYWORDS:
                yield "feature", node.offset, *_KEYWORDS[kind], True
            elif kind == Kind.NEW and not self._is_placement(node):
                yield "feature", node.offset, "new", "dynamic memory", True

    def _is_placement(self, new: Node) -> bool:
        start, end = new.span
        return self._code.text[start:end].partition("new")[2].lstrip().startswith("(")

    def _is_plain_data(self, passed: Type) -> bool:
        if passed.kind == TypeKind.ARRAY:
            return self._is_plain_data(passed.element)
        if passed.kind != TypeKind.RECORD:
            return passed.kind not in (TypeKind.REFERENCE, TypeKind.RVALUE_REFERENCE)
        record = passed.declaration
        if not self._code.is_users(record):
            return not self._is_standard(record)
        parts = (child.type.canonical for child in record.children if child.kind in (Kind.FIELD, Kind.BASE))
        return not any(child.is_virtual for child in record.children) and all(map(self._is_plain_data, parts))

    def _is_standard(self, declaration: Node) -> bool:
        return _standard_name(declaration) in _STANDARD_LIBRARY and not declaration.file.startswith(self._our_headers)

    def _in_conversion(self, node: Node) -> Iterator[Found]:
        target = node.type_kind
        if node.kind == Kind.REINTERPRET_CAST:
            start, operand = node.span[0], node.children[-1]
            if space := self._dropped_space(node.type, self._code.text[start : operand.span[0]], operand):
                yield "address-space", start, "reinterpret_cast", space, True
        elif node.children and (operand := node.children[-1]).kind in Kind.EXPRESSIONS:
            source = operand.type_kind
            if source == target or not (target in TypeKind.REAL or source == TypeKind.DOUBLE):
                return
            if source in TypeKind.UNSIGNED and operand.constant is None and not _is_promotion(node):
                word = operand.bare.name if operand.bare.kind in (Kind.NAME, Kind.MEMBER) else ""
                yield "unsigned-cast", operand.offset, word, "", True
            elif source == TypeKind.DOUBLE and _is_declared_double(operand):
                yield "double", operand.offset, "", "", True

    def _in_operation(self, node: Node) -> Iterator[Found]:
        operands = node.children
        if any(each.type_kind in TypeKind.REAL for each in operands) and node.operator not in ("=", ","):
            if node.operator in _ARITHMETIC and any(map(_is_half, operands)) and node.constant is None:
                yield "half-arithmetic", node.offset, "", "", True
            if any(map(_is_declared_double, operands)):
                yield "double", node.offset, "", "", True

    def _in_variable(self, variable: Node) -> Iterator[Found]:
        if variable.type_kind == TypeKind.POINTER and (values := variable.operands):
            if space := self._dropped_space(variable.type, self._code.head(variable), values[-1]):
                yield "address-space", variable.offset, variable.name, space, True
        elif (own := _stack_bytes(variable)) and (
            before := _stack_bytes_before(variable)
        ) <= STACK_BYTES < before + own:
            yield "stack", variable.offset, variable.name, f"{before + own:,}", True

    def _dropped_space(self, target: Type, written: str, value: Node) -> str:
        """The address space of a pointer that is converted to one which surely has none."""
        if target.kind != TypeKind.POINTER or space_in(written) or "decltype" in written:
            return ""
        pointee = target.pointee
        # An alias or a template's parameter of the user's may hold the qualifier.
        is_named = pointee.kind in (TypeKind.ELABORATED, TypeKind.TYPEDEF)
        is_bare = is_named and (
            pointee.declaration.kind in Kind.RECORDS or not self._code.is_users(pointee.declaration)
        )
        return self._space_of(value) if is_bare or pointee.kind in TypeKind.BUILT_IN else ""

    def _space_of(self, pointer: Node) -> str:
        node = pointer.bare
        # In `GM_ADDR* list`, the qualifier belongs to the pointers in the list.
        if node.type_kind != TypeKind.POINTER or node.type.canonical.pointee.kind == TypeKind.POINTER:
            return ""
        if node.kind in Kind.CASTS:
            return space_in(self._code.text[node.span[0] : node.children[-1].span[0]])
        if node.kind == Kind.BINARY and node.operator in ("+", "-"):
            return self._space_of(node.children[0])
        return space_in(self._code.head(node.referenced)) if node.kind in (Kind.NAME, Kind.MEMBER) else ""

    def _in_use(self, use: Node, user: Node) -> Iterator[Found]:
        target = use.referenced
        is_call = use.kind == Kind.CALL and target.kind in Kind.FUNCTIONS
        if not is_call and not (use.kind == Kind.NAME and target.kind == Kind.VARIABLE and target.has_global_storage):
            return
        if target.identity not in self._verdicts:
            self._verdicts[target.identity] = self._verdict_on(target)
        if verdict := self._verdicts[target.identity]:
            yield verdict[0], use.offset, *verdict[1:]
        elif not is_call:
            self._variables.append((use, target))
        elif target.first_declaration.identity == user.first_declaration.identity and not self._is_constexpr(user):
            yield "feature", use.offset, target.name, "recursion", False

    def _is_constexpr(self, function: Node) -> bool:
        return any(word in self._code.head(function) for word in ("constexpr", "consteval"))

    def _verdict_on(self, target: Node) -> tuple[str, str, str, bool] | None:
        name = target.name
        if self._code.is_users(target):
            name = name.partition("<")[0]
            return ("host-call", name, name, True) if self._is_host_function(target) else None
        if target.kind == Kind.METHOD or target.file.startswith(self._our_headers):
            return None
        if name in _C_LIBRARY:
            return "feature", name, _C_LIBRARY[name], True
        if name in _MATH or name.removesuffix("f") in _MATH:
            return "host-math", name, name, False
        name = _standard_name(target)
        return ("feature", name, f"std::{name}", True) if name in _STANDARD_LIBRARY else None

    def _is_host_function(self, target: Node) -> bool:
        code, definition = self._code, target.definition
        if target.kind not in Kind.FUNCTIONS or definition is None or target.is_defaulted:
            return False
        if self._is_constexpr(definition) or code.is_for_device(target) or code.is_for_device(definition):
            return False
        # Template libraries that run on devices keep state in unmarked static methods.
        is_exempt = target.is_static_method and target.owner.is_instance
        # A lambda's, and an inherited constructor, have no head of their own.
        start = definition.offset
        is_written = code.text.startswith(target.name.partition("<")[0][:8], start) and "using" not in code.head(target)
        return is_written and not is_exempt

    def _variables_of_host(self) -> Iterator[Found]:
        """A variable that only kernels use may be the device's own."""
        code = self._code
        uses = [
            (use, variable)
            for use, variable in self._variables
            if code.is_users(variable)
            and variable.owner.kind in (Kind.UNIT, Kind.NAMESPACE, Kind.LINKAGE)
            and not any(word in code.head(variable) for word in ("const", "/*"))
        ]
        if uses:
            names = (node for function in code.on_host() for node in function.nodes if node.kind == Kind.NAME)
            of_host = {node.referenced.first_declaration.identity for node in names}
            for use, variable in uses:
                if variable.first_declaration.identity in of_host:
                    yield "host-variable", use.offset, variable.name, variable.name, True


def _standard_name(declaration: Node) -> str:
    return declaration.name.partition("<")[0].removeprefix("basic_")


def _is_promotion(conversion: Node) -> bool:
    """As in `1.0f / length`, which the vendor's own libraries and samples have."""
    user = conversion.parent
    is_operand = user is not None and (user.kind == Kind.CONDITIONAL or user.operator not in ("", "="))
    return is_operand and conversion.kind == Kind.IMPLICIT


def _is_half(operand: Node) -> bool:
    """Whether it is a 16-bit float that no cast has widened."""
    node = operand.bare
    if node.kind == Kind.CALL and node.referenced.kind == Kind.CONVERSION:
        return node.referenced.owner.name == "bfloat16_t"
    return node.type_kind == TypeKind.HALF and node.constant is None


def _is_declared_double(operand: Node) -> bool:
    """The device's compiler takes a literal such as 0.5 as a float, also through `auto` or a template."""
    node = operand.bare
    is_dereferenced = node.kind == Kind.UNARY and node.operator == "*"
    is_stored = is_dereferenced or node.kind in (Kind.NAME, Kind.MEMBER, Kind.SUBSCRIPT)
    if node.type_kind != TypeKind.DOUBLE or not (is_stored or node.kind in Kind.CASTS):
        return False
    return node.type.kind in (TypeKind.DOUBLE, TypeKind.ELABORATED) and operand.constant is None


def _stack_bytes(variable: Node) -> int:
    """Of a local array of numbers. Other objects have other sizes on a device, and constants may lie elsewhere."""
    if variable.kind != Kind.VARIABLE or variable.type_kind != TypeKind.ARRAY or variable.has_global_storage:
        return 0
    array = element = variable.type.canonical
    while element.kind == TypeKind.ARRAY:
        element = element.element
    return array.bytes if element.kind in TypeKind.BUILT_IN and not array.is_const else 0


def _stack_bytes_before(variable: Node) -> int:
    """Of the arrays that are in scope where it is declared."""
    total, node = 0, variable
    while (parent := node.parent) is not None and node.kind not in Kind.FUNCTIONS:
        for earlier in parent.children:
            if earlier is node:
                break
            total += sum(map(_stack_bytes, earlier.children if earlier.kind == Kind.DECLARATIONS else [earlier]))
        node = parent
    return total
