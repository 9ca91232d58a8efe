"""The kernels of a built program or library, and the calls that each can make. binutils reads the machine code."""

import mmap
import os
import re
import subprocess
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import pairwise
from pathlib import Path

from ascsim.source.errors import BuildError, MachineError

# Every kernel has this function of ascsim/launch.h, whose first template argument is a class inside the kernel.
_ENTRY = re.compile(r"ascsim::KernelEntry<(.*?)::Kernel[0-9a-f]{8}, .*>::runOnCore\(void const\*\)")
_MANGLED_ENTRY = b"_ZN6ascsim11KernelEntry"
_FUNCTION = re.compile(r"([0-9a-f]+) <(.+)>:")
_INSTRUCTION = re.compile(r" *([0-9a-f]+):\t(?:(?:notrack|bnd|addr32) )?(\S+)(?:.*?([0-9a-f]+) <([^+>]+)>$)?")
_CALLS = ("call", "callq", "bl", "blr")


@dataclass(frozen=True)
class Call:
    offset: int  # Its return address, by which the library knows it.
    callee: str  # Empty for a call through a pointer.
    target: int | None  # None if the callee is in another file.


@dataclass
class Function:
    address: int
    name: str
    calls: list[Call] = field(default_factory=list)
    mentions: list[int] = field(default_factory=list)  # The functions that it calls, jumps to or points at.


class Binary:
    """`kernels` has each kernel's entry points by its signature. One for both kinds of core has two."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self.functions = _functions(_output(["objdump", "-d", "--no-show-raw-insn", "--", path]))
        self.kernels: dict[str, list[Function]] = defaultdict(list)
        for function in self.functions.values():
            if entry := _ENTRY.fullmatch(function.name):
                self.kernels[entry[1]].append(function)

    def reached_from(self, entries: Iterable[Function]) -> list[Function]:
        """Callers come before their callees."""
        reached = list(entries)
        seen = {each.address for each in reached}
        for function in reached:
            new = [each for each in dict.fromkeys(function.mentions) if each not in seen]
            seen.update(new)
            reached += [self.functions[each] for each in new]
        return reached


def with_kernels(path: Path) -> list[Binary]:
    """The file, or if it has no kernel, the libraries that it is linked with. Raises BuildError or OSError."""
    if not path.is_file() and path.stat():
        raise BuildError(f"{path} is not a file; give a built program or library")
    with path.open("rb") as file:
        if file.read(4) != b"\x7fELF":
            raise BuildError(f"{path} is not a built program or library")
        file.seek(16)
        if file.read(1) == b"\x01":
            raise BuildError(f"{path} is an object file; give the program or library that it is linked into")
    files = [path] if _has_kernels(path) else [each for each in _libraries(path) if _has_kernels(each)]
    if binaries := [binary for binary in map(Binary, files) if binary.kernels]:
        return binaries
    raise BuildError(
        f"{path} has no kernel that ascsim built, or it has been stripped; "
        "for a kernel that is loaded at run time, give the file that the log names"
    )


def _has_kernels(path: Path) -> bool:
    with path.open("rb") as file, mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as whole:
        return whole.find(_MANGLED_ENTRY) >= 0


def _libraries(path: Path) -> Iterator[Path]:
    listing = subprocess.run(["ldd", path.absolute()], capture_output=True).stdout
    return map(Path, re.findall(r"(?m)^\t(?:.* => )?(.*/.*) \(0x\w+\)$", os.fsdecode(listing)))


def _output(command: Sequence[str | Path], text: str = "") -> list[str]:
    try:
        done = subprocess.run(command, input=os.fsencode(text), capture_output=True, env=os.environ | {"LC_ALL": "C"})
    except FileNotFoundError:
        raise MachineError(f"{command[0]} was not found; install binutils") from None
    if done.returncode != 0:
        raise BuildError(os.fsdecode(done.stderr).strip() or f"{command[0]} failed")
    return os.fsdecode(done.stdout).split("\n")


def _functions(listing: Sequence[str]) -> dict[int, Function]:
    functions: dict[int, Function] = {}
    steps: list[tuple[Function, re.Match[str]]] = []
    for line in listing:
        if heading := _FUNCTION.fullmatch(line):
            current = functions[int(heading[1], 16)] = Function(int(heading[1], 16), heading[2])
        elif functions and (instruction := _INSTRUCTION.match(line)):
            steps.append((current, instruction))
    # A library calls its own inline functions through a table, so those are found by name.
    by_symbol = {each.name: address for address, each in functions.items()}
    symbols = list({*by_symbol, *(step[4].partition("@")[0] for _, step in steps if step[4])})
    names = dict(zip(symbols, _output(["c++filt"], "\n".join(symbols)), strict=False))
    for (function, step), (_, following) in pairwise(steps):
        symbol, indirection, _ = (step[4] or "").partition("@")
        target = by_symbol.get(symbol) if indirection or not symbol else int(step[3], 16)
        target = target if target in functions else None
        function.mentions += [] if target is None else [target]
        if step[2] in _CALLS:
            function.calls.append(Call(int(following[1], 16), names.get(symbol, ""), target))
    for function in functions.values():
        function.name = names[function.name]
    return functions


def bare_name(signature: str) -> str:
    """`Add` for `void AscendC::Add<float>(...)`."""
    text = signature.replace("(anonymous namespace)::", "")
    if returns_array := re.fullmatch(r"[^()]* \([&*](.*)\) (?:\[\d*\])+", text):
        text = returns_array[1]
    if operator := re.search(r"operator ?(\(\)|[^(<]+|<<?=?)(?=[<( ])(?!.*\)::)", text):
        return operator[0].strip()
    while (plainer := re.sub(r"<[^<>()]*>|\([^<>()]*\)|\[[^\[\]]*\]", "", text)) != text:
        text = plainer
    return text.removesuffix(" const").split()[-1].rpartition("::")[2] if text.strip() else ""
