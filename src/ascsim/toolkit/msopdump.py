"""`msopdump`, which writes a listing of each kernel's calls. The log of a failed kernel gives the offset of one."""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from functools import cache
from pathlib import Path

from ascsim.diagnose import destination
from ascsim.diagnose.model import Location
from ascsim.diagnose.output import replace_file
from ascsim.diagnose.sources import Names, source_line, source_lines
from ascsim.diagnose.symbols import Symbols
from ascsim.diagnose.text import LONGEST_QUOTE, printable, table
from ascsim.language import say
from ascsim.language.setting import wrap
from ascsim.source.errors import SourceError
from ascsim.source.tokens import Tokens
from ascsim.toolkit.binaries import Binary, Call, Function, bare_name, with_kernels
from ascsim.toolkit.flags import read_flags

USAGE = """\
usage: msopdump --model PROGRAM [--output_dir DIR]

Simulated by ascsim: it writes DIR/KERNEL.asm for each kernel of a program or library. The file lists the kernel's
calls, not machine code. The `instruction offset` in the log of a failed kernel is the row of the faulting call.
"""
LONGEST_STATEMENT = 12  # In lines.
LONGEST_FILE_NAME = 200  # In bytes.
# The compiler tells the library of each load and store through a pointer by such a call.
_ACCESS = re.compile(r"__tsan_(?:unaligned_|volatile_)*(read|write|mem)(\d*)")
_ACCESSES = {"read": "scalar-load", "write": "scalar-store", "mem": "scalar-copy"}
# What the compiler adds for exceptions and for its own checks.
_ADDED = ("_Unwind_", "__cxa_", "__clang_call_terminate", "__stack_chk_fail", "__tsan_func_")


def main(arguments: Sequence[str]) -> int:
    """Raises BuildError or OSError."""
    if not arguments or {"-h", "--help"} & set(arguments):
        print(USAGE, end="")
        return 0
    flags = {"--model": "model", "--output_dir": "output", "--output-dir": "output"}
    given = read_flags(arguments, flags, ("model",))
    output = Path(given.get("output", ".")).expanduser()
    # Overloads and the instances of a template share a name, and so a file.
    listings: dict[Path, list[str]] = defaultdict(list)
    for binary in with_kernels(Path(given["model"]).expanduser()):
        for signature, entries in binary.kernels.items():
            name = bare_name(signature).encode()[:LONGEST_FILE_NAME].decode(errors="ignore")
            listings[output / f"{name}.asm"] += _listing(binary, signature, entries)
    for path in listings:
        destination.check(path, destination.LISTING)
    for path, lines in listings.items():
        replace_file(path, printable("\n".join([*_heading(), *lines, ""])).encode())
        print(printable(say("Wrote {path}, which lists calls, not machine code.", path=path)))
    return 0


def _heading() -> list[str]:
    about = say(
        "This lists the kernel's calls, not machine code: ascsim builds kernels for the CPU. A row has a call's "
        "offset, its name, its operands as the source writes them, and its source line. Rows are in the order of "
        "their offsets, which need not be the order in which they run. If the log's offset has no row, the kernel "
        "stopped in its own scalar code, between the rows with the nearest offsets."
    )
    return ["; Written by ascsim's msopdump.", *wrap(about, 100, "; ", "; ")]


def _listing(binary: Binary, signature: str, entries: Sequence[Function]) -> Iterator[str]:
    functions = binary.reached_from(entries)
    offsets = [call.offset for function in functions for call in function.calls]
    symbols = Symbols({0: str(binary.path)}, [(0, each) for each in offsets], Names())
    lines = {offset: frames[0] for offset in offsets if (frames := symbols.frames((0, offset)))}
    yield from ("", f"; {say('Kernel {kernel} in {file}', kernel=signature, file=binary.path)}")
    for function in functions:
        if rows := [*_rows(function, lines)]:
            yield from ("", f"{re.sub(r'::Kernel[0-9a-f]{8}::body_.*', '', function.name)}:")
            yield from (f"  {row}" for row in table(rows))


def _rows(function: Function, lines: Mapping[int, Location]) -> Iterator[list[str]]:
    for call in function.calls:
        if (place := lines.get(call.offset)) and not call.callee.startswith(_ADDED):
            code = (source_line(place) or "").strip()[:LONGEST_QUOTE]
            yield [f"{call.offset:#x}", *_described(call, place), f"; {place}: {code}".removesuffix(": ")]


def _described(call: Call, place: Location) -> tuple[str, str]:
    """Its name and its operands."""
    if access := _ACCESS.match(call.callee):
        return _ACCESSES[access[1]], access[2] and f"{access[2]} B"
    name = bare_name(call.callee)
    return name or "indirect-call", _operands(name, place)


@cache
def _operands(name: str, place: Location) -> str:
    """Empty unless the line names the call once: a line table does not tell two calls on one line apart."""
    first = max(place.line - LONGEST_STATEMENT, 0)
    text = "\n".join(source_lines(place.file)[first : place.line + LONGEST_STATEMENT])
    # Comments go, and the lines stay where they are.
    text = re.sub(r'("(?:\\.|[^"\\\n])*")|//[^\n]*|(?s:/\*.*?\*/)', lambda it: it[1] or "\n" * it[0].count("\n"), text)
    try:
        tokens = Tokens(f'# {first + 1} "source"\n{text}\n')
        found = [each for index in tokens.find(name) if (each := _call_at(tokens, index, place.line)) is not None]
    except SourceError:
        return ""
    return found[0][:LONGEST_QUOTE] if len(set(found)) == 1 else ""


def _call_at(tokens: Tokens, name: int, line: int) -> str | None:
    """The operands of the call with its name here, if it lies on that line. A method's object is the first."""
    opener = next((each for each in tokens.outermost(name) if tokens[each] in ("(", ";")), name)
    is_call = tokens[opener] == "(" and (opener == name + 1 or tokens[name + 1] == "<")
    # g++ may give a long call the line of its closing bracket.
    if not is_call or not tokens.place(name)[1] <= line <= tokens.place(tokens.partner(opener))[1]:
        return None
    dot = name - 1 - (tokens[name - 1] == "template")
    start = dot
    while tokens[start] in (".", "->") or (start < dot and tokens[start] in ("(", "[")):
        start = min(start - 1, tokens.partner(start - 1))
        start -= tokens[start - 1] in (".", "->")
    return ", ".join(filter(None, [tokens.spelling(range(start, dot)), tokens.spelling(tokens.inside(opener))]))
