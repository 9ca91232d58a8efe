"""Reads from a kernel's preprocessed text which tiling keys it handles, and how. See ascsim/operator_kernel.h."""

import ast
import itertools
import operator
import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace

from ascsim.build.functions import device_functions
from ascsim.build.kinds import KINDS, TASK_TYPE
from ascsim.source.errors import Complaint, SourceError
from ascsim.source.tokens import Tokens, is_name
from ascsim.spec.custom import element_types, formats

MOST_SHOWN = 16
DEEPEST_CONSTANT = 16
LONGEST_RANGE = 1 << 16
_LIST = 1
_OF_INPUT, _OF_OUTPUT = 100_000_000, 900_000_000
_TEMPLATE_KINDS = {0: "Vector", 1: "Cube", 4: "MixVector", 5: "MixCube", 6: "Mix1To1", 7: "Mix1To2"}
_OPERATORS: dict[type, Callable[[int, int], int]] = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Div: operator.floordiv,
    ast.Mod: operator.mod,
    ast.BitOr: operator.or_,
    ast.BitAnd: operator.and_,
    ast.RShift: operator.rshift,
    ast.LShift: lambda value, bits: value << min(bits, 64),
}


class UnhandledKeyError(Exception):
    """The message says why no kernel handles the key."""


@dataclass(frozen=True)
class Choice:
    """What a key selects."""

    kind: str | None = None  # An ascsim::KernelKind.
    struct: str | None = None
    arguments: dict[str, str] = field(default_factory=dict)  # Of the kernel's template.
    ignores_key: bool = False


@dataclass(frozen=True)
class _Parameter:
    name: str
    sort: str  # UINT, BOOL, DATATYPE and so on.
    bits: int
    values: list[int]

    def spelled(self, value: int) -> str:
        kind = element_types().get(value)
        return kind.kernel if self.sort == "DATATYPE" and kind else str(value)


@dataclass(frozen=True)
class _Selection:
    values: list[list[int]]  # For each parameter.
    kind: int | None
    struct: str | None


def shown(items: Sequence[object]) -> str:
    more = f" and {len(items) - MOST_SHOWN} more" if len(items) > MOST_SHOWN else ""
    return ", ".join(map(str, items[:MOST_SHOWN])) + more


class Keys:
    """`row` has the type and the format of each input and then of each output."""

    def __init__(self, tokens: Tokens, row: Sequence[tuple[int, int]], input_count: int, kernel: str) -> None:
        self._tokens = tokens
        self._kernel = kernel
        self._row = row
        self._input_count = input_count
        self._tested = [self._evaluate(tokens.inside(index + 2)) for index in tokens.find("__ascsim_key__")]
        declared = tokens.find("__ascsim_declared__")[-1:]
        self._parameters = [self._parameter(*each) for index in declared for each in self._calls(index)]
        selected = tokens.find("__ascsim_selected__")[-1:]
        # Shipped operators part them with semicolons as well as with commas.
        inside = (index for each in selected for index in self._tokens.inside(each + 1))
        self._selections = [self._selection(each) for each in inside if self._tokens[each] == "ASCENDC_TPL_ARGS_SEL"]

    @property
    def is_template(self) -> bool:
        return bool(self._parameters)

    def handled(self) -> Iterator[int]:
        """Every key, in the source's order."""
        if not self.is_template:
            yield from dict.fromkeys(key for key in self._tested or [0] if key is not None)
            return
        for selection in self._selections:
            lists = zip(self._parameters, selection.values, strict=True)
            usable = [[value for value in values if self._suits(each, value)] for each, values in lists]
            for values in itertools.product(*usable):
                key = 0
                for each, value in reversed([*zip(self._parameters, values, strict=True)]):
                    key = key << each.bits | (each.values.index(value) if each.sort == "UINT" else value)
                yield key

    def choose(self, key: int) -> Choice:
        """Raises UnhandledKeyError."""
        tokens = self._tokens
        own = [
            tokens[parts[-1].stop - 1]
            for parts in map(self._arguments, tokens.find("__ascsim_key_type__"))
            if parts and self._evaluate(parts[0]) == key
        ]
        general = [tokens[tokens.partner(index + 1) - 1] for index in self._task_types()]
        structs = [tokens.spelling(tokens.inside(index + 1)) for index in tokens.find("__ascsim_struct__")]
        choice = Choice(KINDS.get([*own, *general, ""][0]), structs[0] if structs else None)
        if self.is_template:
            return self._choose_template(key, choice)
        if self._tested and key not in self._tested and None not in self._tested:
            raise UnhandledKeyError(f"TILING_KEY_IS tests for {shown([*self.handled()])}")
        return replace(choice, ignores_key=not self._tested)

    def _task_types(self) -> list[int]:
        """Its file may hold other kernels, with types of their own."""
        tokens, found = self._tokens, self._tokens.find(TASK_TYPE)
        functions = [each for each in device_functions(tokens) if each.name != self._kernel] if found else []
        others = [each.body for each in functions if tokens.find("__global__", within=each.head)]
        return [index for index in found if not any(index in body for body in others)]

    def _choose_template(self, key: int, choice: Choice) -> Choice:
        values = []
        for each in self._parameters:
            key, value = divmod(key, 1 << each.bits)
            if each.sort == "UINT" and value >= len(each.values):
                raise UnhandledKeyError(f"it stands for no value of `{each.name}`; make it with GET_TPL_TILING_KEY")
            values.append(each.values[value] if each.sort == "UINT" else value)
        if key:
            raise UnhandledKeyError(
                "it has more bits than ASCENDC_TPL_ARGS_DECL gives; make it with GET_TPL_TILING_KEY"
            )
        pairs = [*zip(self._parameters, values, strict=True)]
        meaning = ", ".join(f"{each.name} = {each.spelled(value)}" for each, value in pairs)
        fitting = (each for each in self._selections if all(map(operator.contains, each.values, values)))
        if (selection := next(fitting, None)) is None:
            raise UnhandledKeyError(f"it stands for {meaning}, and no ASCENDC_TPL_ARGS_SEL has that")
        for each, value in pairs:
            if not self._suits(each, value):
                raise UnhandledKeyError(f"it stands for {meaning}, and `{each.name}` does not follow its tensor")
        kinds = [selection.kind, *(value for each, value in pairs if each.sort == "KERNEL_TYPE")]
        kind = next((_TEMPLATE_KINDS[each] for each in kinds if each in _TEMPLATE_KINDS), choice.kind)
        names = [each.name for each in self._parameters]
        # A name that is also a macro has lost its own spelling.
        names = [name if names.count(name) == 1 else f"{name}#{number}" for number, name in enumerate(names)]
        arguments = dict(zip(names, (each.spelled(value) for each, value in pairs), strict=True))
        return Choice(kind, selection.struct or choice.struct, arguments)

    def _suits(self, parameter: _Parameter, value: int) -> bool:
        """A type or a format may be tied to that of a tensor."""
        if parameter.sort == "UINT":
            return value in parameter.values
        tied = next((each for each in parameter.values if each >= _OF_INPUT), None)
        port = -1 if tied is None else tied - _OF_OUTPUT + self._input_count if tied >= _OF_OUTPUT else tied - _OF_INPUT
        return not 0 <= port < len(self._row) or self._row[port][parameter.sort == "FORMAT"] == value

    def _arguments(self, call: int) -> list[range]:
        tokens = self._tokens
        span = tokens.inside(call + 1)
        commas = [index for index in tokens.outermost(span.start, span.stop) if tokens[index] == ","]
        parts = map(range, [span.start, *(each + 1 for each in commas)], [*commas, span.stop])
        return [part for part in parts if part]

    def _calls(self, outer: int) -> list[tuple[int, list[range]]]:
        return [(part.start, self._arguments(part.start)) for part in self._arguments(outer)]

    def _numbers(self, parts: Sequence[range]) -> list[int]:
        numbers = []
        for part in parts:
            if (number := self._evaluate(part)) is None:
                problem = f"`{self._tokens.spelling(part)}` is not a number that a template key can hold"
                raise SourceError(Complaint(problem, *self._tokens.place(part.start), help="use a literal or a macro"))
            numbers.append(number)
        return numbers

    def _unsigned(self, parts: Sequence[range]) -> list[int]:
        mode, *numbers = self._numbers(parts) or [_LIST]
        if mode == _LIST or not numbers:
            return numbers
        ends, rest = numbers[1 : 1 + 2 * numbers[0]], numbers[1 + 2 * numbers[0] :]
        ranges = (range(low, high + 1)[:LONGEST_RANGE] for low, high in zip(ends[::2], ends[1::2], strict=False))
        return [*itertools.chain(*ranges), *rest]

    def _parameter(self, call: int, parts: list[range]) -> _Parameter:
        found = re.fullmatch(r"ASCENDC_TPL_(\w+)_DECL", self._tokens[call])
        if found is None or len(parts) < 2:
            raise SourceError(Complaint("expected a parameter of a template key here", *self._tokens.place(call)))
        name = self._tokens.spelling(parts[0])
        if found[1] == "UINT":
            return _Parameter(name, "UINT", min(self._numbers(parts[1:2])[0], 64), self._unsigned(parts[2:]))
        return _Parameter(name, found[1], 1 if found[1] == "BOOL" else 8, self._numbers(parts[1:]))

    def _selection(self, outer: int) -> _Selection:
        tokens = self._tokens
        kind, struct, listed = None, None, []
        for call, parts in self._calls(outer):
            sort = tokens[call].removeprefix("ASCENDC_TPL_").removesuffix("_SEL")
            if sort == "KERNEL_TYPE":
                kind = next(iter(self._numbers(parts)), None)
            elif sort == "TILING_STRUCT":
                struct = tokens.spelling(tokens.inside(call + 1))
            elif sort != "DETERMINISTIC" and parts:
                values = self._unsigned(parts[1:]) if sort == "UINT" else self._numbers(parts[1:])
                listed.append((tokens.spelling(parts[0]), values))
        by_name = dict(listed)
        if len(by_name) == len(listed) and all(each.name in by_name for each in self._parameters):
            return _Selection([by_name[each.name] for each in self._parameters], kind, struct)
        if len(listed) != len(self._parameters):
            problem = f"this selects {len(listed)} parameters, and {len(self._parameters)} are declared"
            raise SourceError(Complaint(problem, *tokens.place(outer), "ASCENDC_TPL_ARGS_SEL"))
        return _Selection([values for _, values in listed], kind, struct)

    def _evaluate(self, span: range, depth: int = 0) -> int | None:
        """The value of an expression of integers and named constants, if it is that simple."""
        spelling = re.sub(
            r"static_cast\s*<[\w\s:]+>|\(\s*(?:u?int\d+_t|int|unsigned)\s*\)", "", self._tokens.spelling(span)
        )
        words = re.findall(r"[\w':]+|<<|>>|\S", re.sub(r"\s*::\s*", "::", spelling))
        with suppress(ValueError, SyntaxError, LookupError, ArithmeticError, RecursionError):
            text = " ".join(str(self._value(word, depth)) if re.match(r"[\w:]", word) else word for word in words)
            return _computed(ast.parse(text, mode="eval").body)
        return None

    def _value(self, word: str, depth: int) -> int:
        """Raises ValueError."""
        *scopes, word = word.split("::")
        if not is_name(word):
            digits = word.replace("'", "").rstrip("uUlL")
            return int(digits, 8) if digits.isdecimal() and digits[0] == "0" else int(digits, 0)
        known = {"true": 1, "false": 0} | {f"C_DT_{each.name}": each.number for each in element_types().values()}
        known |= {f"C_FORMAT_{name}": number for number, name in enumerate(formats())}
        if word in known:
            return known[word]
        tokens = self._tokens
        places = [index for index in tokens.find(word) if tokens[index + 1] == "=" and depth < DEEPEST_CONSTANT]
        if len(places) > 1 and scopes:
            places = [index for index in places if self._lies_in(index, scopes[-1])] or places
        values = set()
        for index in places:
            end = next((each for each in tokens.outermost(index) if tokens[each] in (";", ",", "}")), index)
            values.add(self._evaluate(range(index + 2, end), depth + 1))
        # Which of several is meant, only the compiler knows.
        (value,) = {each for each in values if each is not None}
        return value

    def _lies_in(self, index: int, scope: str) -> bool:
        """Whether a token is inside a namespace, class or enumeration of that name."""
        tokens = self._tokens
        for name in tokens.find(scope, within=range(index)):
            if tokens[name - 1] in ("namespace", "struct", "class", "enum"):
                brace = next((each for each in tokens.outermost(name) if tokens[each] in ("{", ";")), name)
                if tokens.partner(brace) > index:
                    return True
        return False


def _computed(node: ast.expr) -> int:
    if isinstance(node, ast.BinOp):
        return _OPERATORS[type(node.op)](_computed(node.left), _computed(node.right))
    if isinstance(node, ast.Constant) and isinstance(node.value, int):
        return node.value
    raise ValueError(node)
