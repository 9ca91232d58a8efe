"""Lists a unit's floating-point operations by line, from the compiler's intermediate code.

Only the compiler knows the types in an expression, after templates, aliases and `auto`, and which are constants.
"""

import os
import re
from collections.abc import Iterator
from dataclasses import dataclass
from enum import Enum, auto

from ascsim.source.text import bytes_of


class Kind(Enum):
    HALF_ARITHMETIC = auto()
    HALF_PROMOTED = auto()  # Arithmetic on a half or bfloat16_t that was just widened, with a cast or without.
    DOUBLE = auto()  # Arithmetic in double, or a conversion to or from it.
    DOUBLE_LOADED = auto()  # The same, on a double that was read from memory.
    UNSIGNED_TO_FLOAT = auto()


@dataclass(frozen=True)
class Operation:
    kind: Kind
    file: str
    line: int


LLVM_FLAGS = ("-S", "-emit-llvm", "-Xclang", "-disable-llvm-passes", "-fno-sanitize=thread", "-o", "-")
_LLVM_INSTRUCTION = re.compile(r"^define |^  (%[\w.]+) = (\w+) (.*), !dbg (!\d+)", re.MULTILINE)
_LLVM_NODE = re.compile(r"^(!\d+) = (?:distinct )?!DI\w+\((.*)\)$", re.MULTILINE)


def read_llvm(text: str) -> Iterator[Operation]:
    """From Clang's code before any pass has run."""
    nodes = dict(_LLVM_NODE.findall(text))

    def field(node: str, name: str) -> str:
        found = re.search(rf'\b{name}: ("[^"]*"|[^,]*)', nodes.get(node, ""))
        return found[1].strip('"') if found else ""

    widened: dict[str, str] = {}  # The location of each half's widening, by its result.
    loaded: set[str] = set()
    for result, opcode, rest, location in _LLVM_INSTRUCTION.findall(text):
        operands = set(re.findall(r"%[\w.]+", rest))
        is_arithmetic = opcode in ("fadd", "fsub", "fmul", "fdiv")
        kinds = []
        if not result:
            widened, loaded = {}, set()
        elif opcode == "load" and rest.startswith(("double,", "volatile double,")):
            loaded.add(result)
        elif opcode == "fpext" and rest.startswith("half ") and rest.endswith("float"):
            widened[result] = location
        elif opcode == "call" and "@_ZNK10bfloat16_tcvfEv(" in rest:
            widened[result] = ""
        elif is_arithmetic and (rest.startswith("half ") or location in map(widened.get, operands)):
            # From version 16, Clang computes in float, and puts the widening at the operator.
            kinds = [Kind.HALF_ARITHMETIC]
        elif is_arithmetic and operands & widened.keys():
            kinds = [Kind.HALF_PROMOTED]
        elif opcode == "uitofp" and rest.endswith("float"):
            kinds = [Kind.UNSIGNED_TO_FLOAT]
        elif re.fullmatch(r"f(?:add|sub|mul|div|cmp|p\w+)|[su]itofp", opcode) and re.search(r"\bdouble\b", rest):
            kinds = [Kind.DOUBLE, Kind.DOUBLE_LOADED] if operands & loaded else [Kind.DOUBLE]
        for kind in kinds:
            file = field(field(location, "scope"), "file")
            path = os.path.join(field(file, "directory"), field(file, "filename"))
            path = re.sub(r"\\([0-9A-F]{2}|\\)", lambda hit: chr(int(hit[1], 16)) if hit[1] != "\\" else "\\", path)
            yield Operation(kind, _normal(path), int(field(location, "line") or 0))


_GIMPLE_VARIABLE = re.compile(r"(?:^  |[(,] ?)(?:const |volatile )*([\w ]+?) ([\w.]+)(?=[;,)])", re.MULTILINE)
_GIMPLE_STATEMENT = re.compile(
    r"^  \[(.*?):(\d+):\d+[^\]]*\] gimple_(?:assign|cond|call) <([\w ]+), (.*)>$", re.MULTILINE
)
_GIMPLE_TYPES = {"_Float16": "half", "__fp16": "half", "float16_t": "half", "float32_t": "float"}


def read_gimple(text: str) -> Iterator[Operation]:
    """From the dump that g++ writes for -fdump-tree-ssa-lineno-raw."""
    for function in text.split("\n;; Function "):
        if re.search(r"half|_Float16|__fp16|float16_t|double|float_expr", function):
            yield from _read_gimple_function(function)


def _read_gimple_function(text: str) -> Iterator[Operation]:
    declared = _GIMPLE_VARIABLE.findall(text.partition("<bb ")[0])
    types = {name: _GIMPLE_TYPES.get(spelling, spelling) for spelling, name in declared}
    widened: set[str] = set()
    computed: set[str] = set()
    for file, line, code, rest in _GIMPLE_STATEMENT.findall(text):
        values = [value.removesuffix("(D)") for value in rest.split(", ")]
        # A version of a variable is its name and a number.
        of = [types.get(value) or types.get(value.rpartition("_")[0], "") for value in values]
        is_arithmetic = code in ("plus_expr", "minus_expr", "mult_expr", "rdiv_expr")
        is_conversion = code in ("nop_expr", "convert_expr", "float_expr", "fix_trunc_expr")
        kinds = []
        if is_arithmetic and "half" in of:
            kinds = [Kind.HALF_ARITHMETIC]
        elif is_arithmetic and widened.intersection(values[1:]):
            kinds = [Kind.HALF_PROMOTED]
        elif values[0].startswith("_") and of[0] == "float" and _widens(code, values, of, types):
            widened.add(values[0])
        elif code == "float_expr" and of[0] == "float" and re.search("unsigned|uint|size_t", of[1]):
            kinds = [Kind.UNSIGNED_TO_FLOAT]
        elif (is_arithmetic or is_conversion or re.fullmatch("(?:[lg][te]|eq|ne)_expr", code)) and "double" in of:
            computed.add(values[0])
            is_loaded = any(kind == "double" and value not in computed for value, kind in zip(values, of, strict=True))
            kinds = [Kind.DOUBLE, Kind.DOUBLE_LOADED] if is_loaded else [Kind.DOUBLE]
        yield from (Operation(kind, _normal(file), int(line)) for kind in kinds)


def _widens(code: str, values: list[str], of: list[str], types: dict[str, str]) -> bool:
    if code == "__conv_op ":
        return "bfloat16_t" in types.get(values[1].rpartition("&")[2], "")
    return code in ("nop_expr", "convert_expr") and of[1] == "half"


def _normal(latin1_path: str) -> str:
    return os.path.normpath(os.fsdecode(bytes_of(latin1_path)))
