"""What a search varies: names, the places that define them, and the values to try."""

import ast
import operator
import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass

from ascsim.spec.chips import Chip
from ascsim.tune.definitions import Definition, SourceFile, TuneError, definitions_of, marked_definitions

MOST_VALUES = 10_000
LARGEST_DEFAULT_TILE = 65536

Value = int | str
Values = Mapping[str, Value]

_RANGE = re.compile(r"(-?\w+?)\s*\.\.\s*(-?\w+)(?:\s*:\s*([x*+]?)(\w+))?")
_INTEGER = re.compile(r"(-?(?:0[xX][\da-fA-F]+|0|[1-9]\d*))[uUlL]*")
_OPERATORS: dict[type, Callable[[int, int], int]] = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Div: operator.floordiv,
    ast.LShift: lambda value, bits: value << min(bits, 64),
}


@dataclass(frozen=True)
class Parameter:
    """With no definitions, it is a macro that only -D gives."""

    name: str
    values: tuple[Value, ...]
    definitions: tuple[Definition, ...]
    is_flag: bool  # The baseline has it from -D.
    current: Value | None  # The baseline's value, if it is known.


def gather(
    wanted: Sequence[str], files: Sequence[SourceFile], defines: Sequence[str], chip: Chip
) -> tuple[Parameter, ...]:
    """The parameters from each `NAME[=VALUES]` and from the marked lines. Raises TuneError."""
    flags = {name: value if equals else "1" for name, equals, value in (each.partition("=") for each in defines)}
    marked: dict[str, list[Definition]] = {}
    for file in files:
        for definition in marked_definitions(file):
            marked.setdefault(definition.name, []).append(definition)
    lists: dict[str, tuple[str, str]] = {}
    for text in wanted:
        name, equals, values = (each.strip() for each in text.partition("="))
        if not re.fullmatch(r"[A-Za-z_]\w*", name, re.ASCII) or (equals and not values):
            raise TuneError(f"--param takes NAME=A,B,C or NAME=FIRST..LAST, not {text!r}")
        if name in lists:
            raise TuneError(f"--param {name} is given twice; list its values once, as in {name}=A,B,C")
        lists[name] = (values, f"--param {name}")
    for name, definitions in marked.items():
        if not lists.get(name, ("",))[0]:
            listing = next((each for each in definitions if each.listed), definitions[0])
            lists[name] = (listing.listed, str(listing.location))
    return tuple(_parameter(name, *lists[name], marked.get(name, []), files, flags.get(name), chip) for name in lists)


def _parameter(
    name: str,
    text: str,
    origin: str,
    marked: list[Definition],
    files: Sequence[SourceFile],
    flag: str | None,
    chip: Chip,
) -> Parameter:
    definitions = marked or definitions_of(name, files)
    if sum(file.uses(name) for file in files) <= len(definitions):
        raise TuneError(f"{origin}: the source never uses {name}{_suggestion(name, files)}")
    written = [flag] if flag is not None else list(dict.fromkeys(each.value for each in definitions))
    current = _value(written[0]) if len(written) == 1 else None
    try:
        values = parse_values(text) if text else _usual_values(name, written[0] if written else "", chip)
    except ValueError as error:
        raise TuneError(f"{origin}: {error}") from None
    is_macro = all(each.is_macro for each in definitions)
    return Parameter(name, tuple(dict.fromkeys(values)), tuple(definitions), flag is not None and is_macro, current)


def _suggestion(name: str, files: Sequence[SourceFile]) -> str:
    import difflib

    words = {word.upper(): word for file in files for word in re.findall(r"[A-Za-z_]\w*", file.code) if word != name}
    close = difflib.get_close_matches(name.upper(), words, n=1, cutoff=0.7)
    return f"; did you mean {words[close[0]]}?" if close else ""


def parse_values(text: str) -> list[Value]:
    """From `A,B,C`, in which each may be `FIRST..LAST`, `FIRST..LAST:STEP` or `FIRST..LAST:xFACTOR`."""
    items, depth = [""], 0
    for letter in text.replace("<<", "\1").replace(">>", "\2"):
        depth += (letter in "([{<") - (letter in ")]}>")
        if letter == "," and depth == 0:
            items.append("")
        else:
            items[-1] += {"\1": "<<", "\2": ">>"}.get(letter, letter)
    values: list[Value] = []
    for item in (each.strip() for each in items):
        if not item or not item.isprintable() or re.search(r"[\d)]\s+\d|^\d+:\d", item):
            raise ValueError(f"cannot read the values {text!r}; write them as 1,2,4 or 1..8 or 256..4096:x2")
        values += _range(item) if ".." in item else [_value(item)]
        if len(values) > MOST_VALUES:
            raise ValueError(f"{text} has more than {MOST_VALUES} values; give a step, as in 256..65536:256")
    return values


def _range(text: str) -> Sequence[int]:
    parts = _RANGE.fullmatch(text)
    numbers = [_value(each or "1") for each in parts.group(1, 2, 4)] if parts else []
    match numbers:
        case [int(first), int(last), int(step)] if parts and first <= last and step > 0:
            if parts[3] not in ("x", "*"):
                return range(first, last + 1, step)[: MOST_VALUES + 1]
            if first > 0 and step > 1:
                return [value for power in range(64) if (value := first * step**power) <= last]
    raise ValueError(f"{text!r} is no rising range; write it as 1..8, 32..256:32 or 256..4096:x2")


def _value(text: str) -> Value:
    number = _INTEGER.fullmatch(text.strip())
    return int(number[1], 0) if number else text.strip()


def _evaluated(text: str) -> int | None:
    """The value of an expression of whole numbers, such as `8 * 1024`."""

    def value(node: ast.expr) -> int:
        if isinstance(node, ast.BinOp):
            return _OPERATORS[type(node.op)](value(node.left), value(node.right))
        return operator.index(ast.literal_eval(node))

    try:
        return value(ast.parse(re.sub(r"(?<=\d)[uUlL]+\b|'", "", text).strip(), mode="eval").body)
    except (SyntaxError, ValueError, TypeError, KeyError, ZeroDivisionError, RecursionError):
        return None


def _usual_values(name: str, written: str, chip: Chip) -> Sequence[Value]:
    """What people try for a value of this name."""
    if written in ("true", "false"):
        return ["false", "true"]
    current = _evaluated(written)
    if current is None or current < 0:
        raise ValueError(f"list the values to try for {name}, as in `// tunable: 1, 2, 4` or `--param {name}=1,2,4`")
    words = set(re.findall(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+", name))
    words = {word.lower() for word in words}
    is_count = bool(words & {"num", "number", "count", "cnt", "dim", "n"})
    is_size = bool(words & {"len", "length", "size", "bytes", "elements", "elems", "per"})
    powers = [1 << power for power in range(63)]
    if not is_size and (words & {"blocks", "cores", "blockdim"} or (words & {"block", "core"} and is_count)):
        counts = [each for each in powers if each < chip.vector_cores]
        return sorted({*counts, chip.cube_cores, chip.vector_cores, current} - {0})
    if current == 0 or (current == 1 and words & {"double", "use", "enable", "with"}):
        return [0, 1]
    if not is_size and current <= 8 and words & {"buffer", "buffers", "buf", "bufs", "depth", "stages"}:
        return sorted({1, 2, current})
    if current >= 32 and (is_size or (words & {"tile", "chunk"} and not words & {"m", "n", "k"})):
        lowest, highest = current // 4, max(current * 2, min(LARGEST_DEFAULT_TILE, current * 512))
    else:
        lowest, highest = current // 64 if is_count else current // 4, current * 4
    return sorted({current, *(each for each in powers if lowest <= each <= highest)})
