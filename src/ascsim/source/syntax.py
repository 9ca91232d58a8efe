"""Clang's typed syntax tree, from the libclang that is installed with ascsim.

The package's own bindings take longer to import than a kernel takes to parse, so the few calls needed are here.
"""

from __future__ import annotations

import ctypes
from ctypes import POINTER, Structure, byref, c_char_p, c_int, c_longlong, c_uint, c_ulong, c_void_p

TYPE_CHECKING = False  # Importing `typing` would slow every build.
if TYPE_CHECKING:
    from collections.abc import Iterator, Sequence
    from typing import Any


class Kind:
    """Of a node, by libclang's numbers."""

    STRUCT, UNION, CLASS, FIELD, FUNCTION, VARIABLE, PARAMETER, METHOD = 2, 3, 4, 6, 8, 9, 10, 21
    UNEXPOSED_DECLARATION, NAMESPACE, LINKAGE, CONSTRUCTOR, DESTRUCTOR, CONVERSION = 1, 22, 23, 24, 25, 26
    FUNCTION_TEMPLATE, TYPEDEF, ALIAS, BASE = 30, 20, 36, 44
    IMPLICIT, NAME, MEMBER, CALL, PARENTHESES, UNARY, SUBSCRIPT, BINARY, COMPOUND = 100, 101, 102, 103, *range(111, 116)
    CONDITIONAL, C_CAST, STATIC_CAST, DYNAMIC_CAST, REINTERPRET_CAST, FUNCTIONAL_CAST = 116, 117, 124, 125, 126, 128
    TYPEID, THIS, THROW, NEW, DELETE, SIZEOF, LAMBDA = 129, 132, 133, 134, 135, 136, 144
    BLOCK, IF, TRY, DECLARATIONS, UNIT, STATIC_ASSERT, FRIEND = 202, 205, 224, 231, 350, 602, 603
    CASE, SWITCH, WHILE, DO, FOR, BREAK, RETURN = 203, 206, 207, 208, 209, 213, 214
    LIST, BOOLEAN, NULL, RANGE_FOR = 119, 130, 131, 225

    LOOPS = frozenset((WHILE, DO, FOR))
    RECORDS = frozenset((STRUCT, UNION, CLASS))
    FUNCTIONS = frozenset((FUNCTION, METHOD, CONSTRUCTOR, DESTRUCTOR, CONVERSION))
    CASTS = frozenset((C_CAST, STATIC_CAST, REINTERPRET_CAST, FUNCTIONAL_CAST))
    EXPRESSIONS = range(100, 200)


class TypeKind:
    BOOL, FLOAT, DOUBLE, HALF, POINTER, REFERENCE, RVALUE_REFERENCE, RECORD = 3, 21, 22, 32, 101, 103, 104, 105
    TYPEDEF, FUNCTION, ARRAY, ELABORATED = 107, 111, 112, 119

    BUILT_IN = range(2, 40)
    UNSIGNED = frozenset((BOOL, 4, 5, 8, 9, 10, 11))
    REAL = frozenset((FLOAT, DOUBLE, HALF))


# The bits of each kind of integer.
INTEGER_BITS = {4: 8, 5: 8, 8: 16, 9: 32, 10: 64, 11: 64, 13: 8, 14: 8, 16: 16, 17: 32, 18: 64, 19: 64}
_SPELLINGS = ".* ->* * / % + - << >> <=> < > <= >= == != & ^ | && || = *= /= %= += -= <<= >>= &= ^= |= ,"
_BINARY = ("", *_SPELLINGS.split())
_UNARY = ("", "++", "--", "++", "--", "&", "*", "+", "-", "~", "!", "", "", "", "")
_INCOMPLETE, _FOR_SAVING, _KEEP_GOING = 0x2, 0x10, 0x200
_ERROR = 3
_INTEGER_RESULT = 1
_libclang: Any = None
_visited: list[Node] = []


class _Text(Structure):
    _fields_ = (("data", c_void_p), ("flags", c_uint))

    def take(self) -> str:
        text = (_libclang.clang_getCString(self) or b"").decode("latin-1")
        _libclang.clang_disposeString(self)
        return str(text)


class _Location(Structure):
    _fields_ = (("owners", c_void_p * 2), ("position", c_uint))


class _Extent(Structure):
    _fields_ = (("owners", c_void_p * 2), ("start", c_uint), ("end", c_uint))


class _UnsavedFile(Structure):
    _fields_ = (("name", c_char_p), ("contents", c_char_p), ("length", c_ulong))


class Type(Structure):
    """As it is written. `canonical` is without aliases."""

    _fields_ = (("kind", c_int), ("data", c_void_p * 2))

    @property
    def canonical(self) -> Type:
        return _libclang.clang_getCanonicalType(self)  # type: ignore[no-any-return]

    @property
    def pointee(self) -> Type:
        return _libclang.clang_getPointeeType(self)  # type: ignore[no-any-return]

    @property
    def element(self) -> Type:
        return _libclang.clang_getArrayElementType(self)  # type: ignore[no-any-return]

    @property
    def declaration(self) -> Node:
        return _libclang.clang_getTypeDeclaration(self)  # type: ignore[no-any-return]

    @property
    def length(self) -> int:
        return int(_libclang.clang_getArraySize(self))

    @property
    def bytes(self) -> int:
        return int(_libclang.clang_Type_getSizeOf(self))

    @property
    def is_const(self) -> bool:
        return bool(_libclang.clang_isConstQualifiedType(self))


class Node(Structure):
    """A declaration, a statement or an expression. Offsets are into the unit's text; the precompiled lie beyond."""

    _fields_ = (("kind", c_int), ("extra", c_int), ("first", c_void_p), ("second", c_void_p), ("unit", c_void_p))
    origin = 0
    parent: Node | None = None
    _children: list[Node] | None = None
    _type_kind: int | None = None

    @property
    def children(self) -> list[Node]:
        if self._children is None:
            _libclang.clang_visitChildren(self, _collect, None)
            self._children = _visited.copy()
            _visited.clear()
            for child in self._children:
                child.parent = self
        return self._children

    @property
    def operands(self) -> list[Node]:
        return [child for child in self.children if child.kind in Kind.EXPRESSIONS]

    def descendants(self) -> Iterator[Node]:
        """Itself and all below it."""
        waiting = [self]
        while waiting:
            yield (node := waiting.pop())
            waiting += node.children

    @property
    def identity(self) -> int:
        """Of a declaration."""
        return int(self.first or 0)

    @property
    def span(self) -> tuple[int, int]:
        extent = _libclang.clang_getCursorExtent(self)
        return extent.start - Node.origin, extent.end - Node.origin

    @property
    def offset(self) -> int:
        """Of a declaration's name, or of an expression's start."""
        return int(_libclang.clang_getCursorLocation(self).position) - Node.origin

    @property
    def file(self) -> str:
        file = c_void_p()
        _libclang.clang_getFileLocation(_libclang.clang_getCursorLocation(self), byref(file), None, None, None)
        return str(_libclang.clang_getFileName(file).take())

    @property
    def name(self) -> str:
        return str(_libclang.clang_getCursorSpelling(self).take())

    @property
    def type(self) -> Type:
        return _libclang.clang_getCursorType(self)  # type: ignore[no-any-return]

    @property
    def type_kind(self) -> int:
        """Of its canonical type."""
        if self._type_kind is None:
            self._type_kind = _libclang.clang_getCanonicalType(_libclang.clang_getCursorType(self)).kind
        return self._type_kind or 0

    @property
    def operator(self) -> str:
        """Of a built-in operation."""
        if self.kind == Kind.UNARY:
            return str(_UNARY[_libclang.clang_getCursorUnaryOperatorKind(self)])
        is_binary = self.kind in (Kind.BINARY, Kind.COMPOUND)
        return str(_BINARY[_libclang.clang_getCursorBinaryOperatorKind(self)]) if is_binary else ""

    @property
    def referenced(self) -> Node:
        return _libclang.clang_getCursorReferenced(self)  # type: ignore[no-any-return]

    @property
    def definition(self) -> Node | None:
        found: Node = _libclang.clang_getCursorDefinition(self)
        return found if found.first else None

    @property
    def first_declaration(self) -> Node:
        return _libclang.clang_getCanonicalCursor(self)  # type: ignore[no-any-return]

    @property
    def owner(self) -> Node:
        """The class, namespace or function that declares it."""
        return _libclang.clang_getCursorSemanticParent(self)  # type: ignore[no-any-return]

    @property
    def is_instance(self) -> bool:
        """Whether it is made from a template."""
        return bool(_libclang.clang_getSpecializedCursorTemplate(self).first)

    @property
    def is_defaulted(self) -> bool:
        return bool(_libclang.clang_CXXMethod_isDefaulted(self))

    @property
    def is_virtual(self) -> bool:
        return bool(_libclang.clang_CXXMethod_isVirtual(self))

    @property
    def is_static_method(self) -> bool:
        return bool(_libclang.clang_CXXMethod_isStatic(self))

    @property
    def has_global_storage(self) -> bool:
        return bool(_libclang.clang_Cursor_hasVarDeclGlobalStorage(self) == 1)

    @property
    def constant(self) -> int | float | None:
        """An expression's value, if the compiler knows it."""
        # libclang crashes on a list in braces.
        if self.kind == Kind.LIST or not (result := _libclang.clang_Cursor_Evaluate(self)):
            return None
        is_integer = _libclang.clang_EvalResult_getKind(result) == _INTEGER_RESULT
        read = _libclang.clang_EvalResult_getAsLongLong if is_integer else _libclang.clang_EvalResult_getAsDouble
        value: int | float = read(result)
        _libclang.clang_EvalResult_dispose(result)
        return value

    @property
    def bare(self) -> Node:
        """An expression without its parentheses and implicit conversions."""
        node = self
        while node.kind in (Kind.IMPLICIT, Kind.PARENTHESES) and len(node.children) == 1:
            node = node.children[0]
        return node


_Visitor = ctypes.CFUNCTYPE(c_int, Node, Node, c_void_p)


def _visit(node: Node, _parent: Node, _data: object) -> int:
    _visited.append(node)
    return 1


_collect = _Visitor(_visit)
# The result and the parameters of each call. Where the parameters are left out, they are structs or null pointers.
_SIGNATURES: dict[str, tuple[Any, ...]] = {
    "createIndex": (c_void_p,),
    "parseTranslationUnit": (c_void_p, c_void_p, c_char_p, c_void_p, c_int, POINTER(_UnsavedFile), c_uint, c_uint),
    "saveTranslationUnit": (c_int, c_void_p, c_char_p, c_uint),
    "getTranslationUnitCursor": (Node, c_void_p),
    "getFile": (c_void_p, c_void_p, c_char_p),
    "getLocationForOffset": (_Location, c_void_p, c_void_p, c_uint),
    "getNumDiagnostics": (c_uint, c_void_p),
    "getDiagnostic": (c_void_p, c_void_p, c_uint),
    "getDiagnosticSeverity": (c_int, c_void_p),
    "getDiagnosticLocation": (_Location, c_void_p),
    "getDiagnosticSpelling": (_Text, c_void_p),
    "getCString": (c_char_p,),
    "getCursorExtent": (_Extent,),
    "getCursorLocation": (_Location,),
    "Cursor_Evaluate": (c_void_p,),
    "EvalResult_getKind": (c_int, c_void_p),
    "EvalResult_getAsLongLong": (c_longlong, c_void_p),
    "EvalResult_getAsDouble": (ctypes.c_double, c_void_p),
    "EvalResult_dispose": (None, c_void_p),
    **dict.fromkeys(("getArraySize", "Type_getSizeOf"), (c_longlong,)),
    **dict.fromkeys(("getCursorSpelling", "getFileName"), (_Text,)),
    **dict.fromkeys(("getCursorType", "getCanonicalType", "getPointeeType", "getArrayElementType"), (Type,)),
    **dict.fromkeys(("getCursorReferenced", "getCursorDefinition", "getCanonicalCursor"), (Node,)),
    **dict.fromkeys(("getCursorSemanticParent", "getSpecializedCursorTemplate", "getTypeDeclaration"), (Node,)),
}


def load(library: str) -> None:
    global _libclang
    _libclang = ctypes.PyDLL(library)
    for name, (result, *parameters) in _SIGNATURES.items():
        function = getattr(_libclang, f"clang_{name}")
        function.restype = result
        if parameters:
            function.argtypes = parameters


class Syntax:
    """A parsed text. A process has one, which lives as long as it does."""

    def __init__(self, text: bytes, arguments: Sequence[bytes], name: bytes, *, is_header: bool = False) -> None:
        words = (c_char_p * len(arguments))(*arguments)
        flags = _KEEP_GOING | (_INCOMPLETE | _FOR_SAVING if is_header else 0)
        index = _libclang.clang_createIndex(1, 0)
        unsaved = _UnsavedFile(name, text, len(text))
        self._unit = _libclang.clang_parseTranslationUnit(index, name, words, len(words), unsaved, 1, flags)
        if not self._unit:
            raise OSError("libclang could not parse the unit")
        file = _libclang.clang_getFile(self._unit, name)
        Node.origin = _libclang.clang_getLocationForOffset(self._unit, file, 0).position
        self.root: Node = _libclang.clang_getTranslationUnitCursor(self._unit)

    def save(self, path: bytes) -> None:
        if _libclang.clang_saveTranslationUnit(self._unit, path, 0) != 0:
            raise OSError("libclang could not write its precompiled header")

    def errors(self) -> Iterator[tuple[int, str]]:
        """The offset and the words of each."""
        for number in range(_libclang.clang_getNumDiagnostics(self._unit)):
            error = _libclang.clang_getDiagnostic(self._unit, number)
            if _libclang.clang_getDiagnosticSeverity(error) >= _ERROR:
                offset = _libclang.clang_getDiagnosticLocation(error).position - Node.origin
                yield offset, _libclang.clang_getDiagnosticSpelling(error).take()
