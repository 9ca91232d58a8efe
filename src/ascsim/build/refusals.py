"""Finds what our compilers accept and the device's compiler refuses."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property

from ascsim.build.functions import DEVICE_QUALIFIERS, DeviceFunction, statement_start
from ascsim.build.installation import header_words, is_our_header
from ascsim.build.operations import Kind, Operation
from ascsim.build.reach import Reach
from ascsim.source.text import HEADER_SUFFIXES
from ascsim.source.tokens import Tokens, is_name

_HALF = ("half", "_Float16", "__fp16", "float16_t", "bfloat16_t")
_FLOAT = ("float", "float32_t")
_UNSIGNED = re.compile(r"uint(?:8|16|32|64)_t|unsigned|size_t")
_KEYWORDS = {"throw": "exceptions", "try": "exceptions", "typeid": "typeid", "dynamic_cast": "dynamic_cast"}
_CALLS = {
    **dict.fromkeys(("malloc", "calloc", "realloc", "free"), "dynamic memory"),
    **dict.fromkeys(("fopen", "fread", "fwrite", "fprintf"), "files"),
}
_STANDARD_LIBRARY = {
    *("vector", "string", "map", "unordered_map", "set", "unordered_set", "list", "deque", "queue", "priority_queue"),
    *("function", "shared_ptr", "unique_ptr", "make_shared", "make_unique", "sort", "stable_sort", "accumulate"),
    *("cout", "cerr", "cin", "ifstream", "ofstream", "fstream", "stringstream", "ostringstream", "thread", "mutex"),
}
_MATH = re.compile(r"(?:exp(?:2|m1)?|log(?:2|10|1p)?|pow|a?(?:sin|cos|tan)h?|atan2|erfc?|cbrt|hypot|fmod|[lt]gamma)f?")
_NOT_FUNCTIONS = {"if", "for", "while", "switch", "catch", "constexpr", "noexcept", "__attribute__", "operator"}


@dataclass(frozen=True)
class Refusal:
    """`variant` names a template of the rule not-on-device, whose {what} is `what`. `word` is what to underline."""

    variant: str
    file: str
    line: int
    word: str = ""
    what: str = ""
    is_error: bool = True


class Refusals:
    """Looks at a unit's device functions: at their tokens, and at the operations that the compiler made of them."""

    def __init__(self, tokens: Tokens, functions: Iterable[DeviceFunction]) -> None:
        self._tokens = tokens
        self._functions = [each for each in functions if not is_our_header(tokens.place(each.body.start - 1)[0])]
        self._unsigned_casts = self._find_unsigned_casts()

    @property
    def needs_operations(self) -> bool:
        """Whether the operations can add anything. Clang takes a second compile to list them."""
        return bool(self._functions and (self._unsigned_casts or self._tokens.find("double", *_HALF)))

    def find(self, operations: Iterable[Operation]) -> list[Refusal]:
        found = [*self._in_tokens(), *self._in_operations(operations)]
        return sorted(set(found), key=lambda each: (each.file, each.line, each.variant))

    def _in_tokens(self) -> Iterator[Refusal]:
        host_functions = self._host_functions()
        own_names = {function.name for function in self._functions}
        for function in self._functions:
            found = [*self._in_function(function, host_functions, own_names)]
            if found and not self._is_unused_helper(function):
                yield from found

    def _is_unused_helper(self, function: DeviceFunction) -> bool:
        """Whether it is a header's, and no kernel reaches it. The device's compiler makes no code of such a one."""
        is_in_header = self._tokens.place(function.head.start)[0].endswith(HEADER_SUFFIXES)
        return is_in_header and bool(self._kernels) and function.body.start not in self._reached

    @cached_property
    def _kernels(self) -> list[DeviceFunction]:
        return [each for each in self._functions if self._tokens.find("__global__", within=each.head)]

    @cached_property
    def _reached(self) -> set[int]:
        return set().union(*map(Reach(self._tokens, self._functions).of, self._kernels))

    def _in_function(
        self, function: DeviceFunction, host_functions: set[str], own_names: set[str]
    ) -> Iterator[Refusal]:
        tokens = self._tokens
        for index in tokens.find("virtual", within=function.head):
            yield Refusal("feature", *tokens.place(index), "virtual", "virtual functions")
        for index in function.body:
            token, before, after = tokens[index], tokens[index - 1], tokens[index + 1]
            is_call = after == "(" and before not in (".", "->") and (before == "return" or not is_name(before))
            if token in _KEYWORDS:
                yield Refusal("feature", *tokens.place(index), token, _KEYWORDS[token])
            elif (token == "new" and after != "(") or (token == "delete" and before != "="):
                yield Refusal("feature", *tokens.place(index), token, "dynamic memory")
            elif is_call and token in _CALLS and token not in own_names and self._is_of_c(index, function):
                yield Refusal("feature", *tokens.place(index), token, _CALLS[token])
            elif token in _STANDARD_LIBRARY and before == "::" and tokens[index - 2] == "std":
                yield Refusal("feature", *tokens.place(index), token, f"std::{token}")
            elif is_call and token == function.name and before != "::" and self._cannot_overload(function):
                yield Refusal("feature", *tokens.place(index), token, "recursion", is_error=False)
            elif is_call and token in host_functions and self._is_only_called(token, function):
                yield Refusal("host-call", *tokens.place(index), token, token)
            elif is_call and token not in own_names and _MATH.fullmatch(token) and self._is_of_c(index, function):
                yield Refusal("host-math", *tokens.place(index), token, token, is_error=False)

    def _is_of_c(self, index: int, function: DeviceFunction) -> bool:
        """Whether a call is of the C library's function, and not of something else with its name."""
        name, before, scope = self._tokens[index], self._tokens[index - 1], self._tokens[index - 2]
        is_standard = before != "::" or scope == "std" or not is_name(scope)
        types = (self._tokens[each - 1] for each in self._tokens.find(name))
        is_declared = any(is_name(each) and each not in ("return", "else", "do") for each in types)
        return is_standard and not is_declared and self._is_only_called(name, function)

    def _cannot_overload(self, function: DeviceFunction) -> bool:
        """Whether a call of the function's own name can only be a call of itself, at run time."""
        is_alone = sum(each.name == function.name for each in self._functions) == 1
        is_plain = not self._tokens.find("template", "constexpr", within=function.head)
        return is_alone and is_plain and function.name not in header_words()

    def _is_only_called(self, name: str, function: DeviceFunction) -> bool:
        """Whether no variable or parameter of this function hides the name."""
        uses = self._tokens.find(name, within=range(function.head.start, function.body.stop))
        return all(self._tokens[index + 1] == "(" for index in uses)

    def _host_functions(self) -> set[str]:
        """The names that the user defines as functions, and never with a device qualifier or constexpr."""
        tokens = self._tokens
        host: set[str] = set()
        others: set[str] = set()
        index = template_end = 0
        while index < len(tokens):
            name = tokens[index - 1]
            if name in ("struct", "class", "union", "using"):
                others.add(tokens[index])
                if tokens[index - 2] == ">" and tokens[index + 1] == "{":
                    template_end = max(template_end, tokens.partner(index + 1))
            if tokens[index] == "(" and is_name(name) and name not in _NOT_FUNCTIONS and tokens[index - 2] != ",":
                head = range(statement_start(tokens, index), index)
                after = tokens.partner(index) + 1
                after += tokens[after] == "const"
                is_marked = tokens.find("constexpr", "consteval", "[", *DEVICE_QUALIFIERS, within=head)
                # Template libraries that run on devices keep state in unmarked static methods.
                if is_marked or (tokens[head.start] == "static" and index < template_end):
                    others.add(name)
                elif tokens[after] == "{" and len(head) > 1:
                    (others if is_our_header(tokens.place(index)[0]) else host).add(name)
                index = tokens.partner(after) if tokens[after] == "{" else index
            index += 1
        # A member or a constant with such a name may be what a call means.
        variables = {
            tokens[at] for at in tokens.find(*host) if tokens[at + 1] in (";", "=", "{") and is_name(tokens[at - 1])
        }
        return host - others - variables - header_words()

    def _in_operations(self, operations: Iterable[Operation]) -> Iterator[Refusal]:
        kinds = defaultdict(set)
        for operation in operations:
            kinds[operation.file, operation.line].add(operation.kind)
        if not kinds:
            return
        tokens = self._tokens
        for function in self._functions:
            lines = defaultdict(list)
            for index in function.body:
                lines[tokens.place(index)].append(index)
            whole = range(function.parameters.start, function.body.stop)
            # The device's compiler takes a literal such as 0.5 as a float, so only a declared double counts.
            declares_double = any(map(self._declares_or_casts, tokens.find("double", within=whole)))
            for place, indices in lines.items():
                here = kinds.get(place, ())
                if Kind.HALF_ARITHMETIC in here or (Kind.HALF_PROMOTED in here and not self._may_cast(indices)):
                    yield Refusal("half-arithmetic", *place)
                is_local = Kind.DOUBLE in here and declares_double and self._names_a_double(indices, whole)
                if is_local or (Kind.DOUBLE_LOADED in here and not tokens.find("auto", within=whole)):
                    yield Refusal("double", *place)
                if Kind.UNSIGNED_TO_FLOAT in here:
                    for index in self._unsigned_casts.intersection(indices):
                        yield Refusal("unsigned-cast", *place, tokens[index], tokens[index], is_error=False)

    def _declares_or_casts(self, double: int) -> bool:
        """Whether this `double` is more than an argument of sizeof or of a trait."""
        before, owner = self._tokens[double - 1], self._tokens[double - 2]
        return owner == "static_cast" or (owner != "sizeof" and self._tokens[double + 1] != ">" and before != "<")

    def _names_a_double(self, indices: list[int], function: range) -> bool:
        tokens = self._tokens
        names = {"double"}
        for index in tokens.find("double", within=function):
            names.add(next((tokens[each] for each in range(index + 1, index + 4) if is_name(tokens[each])), "double"))
        return any(tokens[index] in names for index in indices)

    def _may_cast(self, indices: list[int]) -> bool:
        """Whether a statement on this line may widen a half on purpose, which is the accepted way."""
        tokens = self._tokens
        start, stop = indices[0], indices[-1]
        while tokens[start - 1] not in (";", "{", "}", ""):
            start -= 1
        while tokens[stop] not in (";", "{", "}", ""):
            stop += 1
        for index in range(start, stop):
            before, after = tokens[index - 1], tokens[index + 1]
            if not is_name(tokens[index]) or tokens[index] in _HALF:
                continue
            in_parentheses = before == "(" and after == ")" and not is_name(tokens[index - 2])
            is_c_cast = in_parentheses or (after == ")" and (is_name(tokens[index + 2]) or tokens[index + 2] == "("))
            is_named_cast = tokens[index] == "static_cast" and tokens[index + 2] not in _HALF
            is_constructor = after in ("(", "{") and before not in (".", "->") and tokens[index] not in header_words()
            if is_c_cast or is_named_cast or is_constructor or (tokens[index] in _FLOAT and after in ("(", ")", "{")):
                return True
        return False

    def _find_unsigned_casts(self) -> set[int]:
        """The variables in `(float)x` and `static_cast<float>(x)` that are unsigned wherever they are declared."""
        tokens = self._tokens
        casts = set()
        for function in self._functions:
            for index in tokens.find(*_FLOAT, within=function.body):
                if tokens[index + 1] == ")":
                    operand = index + 2 + (tokens[index + 2] == "(")
                elif tokens[index - 2] == "static_cast" or tokens[index + 1] == "(":
                    operand = index + 2 + (tokens[index + 1] == ">")
                else:
                    continue
                while tokens[operand + 1] in (".", "->"):
                    operand += 2
                if is_name(tokens[operand]) and tokens[operand + 1] not in ("(", "[", "::"):
                    casts.add(operand)
        return {index for index in casts if self._is_unsigned(tokens[index])}

    def _is_unsigned(self, name: str) -> bool:
        before = {self._tokens[index - 1] for index in self._tokens.find(name)}
        types = [token for token in before if is_name(token) and token not in ("return", "else")]
        return bool(types) and all(map(_UNSIGNED.fullmatch, types))
