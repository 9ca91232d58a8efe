"""Whether a program discards the integer that a call returns, going by its x86-64 machine code."""

import re
import subprocess
from collections.abc import Iterator, Mapping, Sequence
from itertools import islice

from ascsim.diagnose.symbols import Place

_BYTES_AT_ONCE = 128
_MOST_INSTRUCTIONS = 64
_RESULT = re.compile(r"%(?:rax|eax|ax|al)\b")
_INSTRUCTION = re.compile(r"(?m)^ *[0-9a-f]+:\t(?:(?:notrack|bnd|addr32|repz) )?(\w+) *(\S*)")
_OVERWRITING = ("mov", "lea", "pop", "set", "cvt")
_READING_UNNAMED = ("cltq", "cltd", "cwtl", "cqto", "div", "idiv", "mul")


def is_discarded(returns: Sequence[Place], modules: Mapping[int, str]) -> bool:
    """`returns` has the call's return address, and then its callers'. False where the code cannot be read."""
    for module, offset in returns:
        if module not in modules or offset <= 0:
            return False
        for name, operands in islice(_instructions(modules[module], offset), _MOST_INSTRUCTIONS):
            if name.startswith("ret"):
                break  # The caller gets it.
            sources, _, target = operands.rpartition(",")
            if _RESULT.search(operands) or name in _READING_UNNAMED:
                overwrites = name.startswith(_OVERWRITING) and not _RESULT.search(sources)
                return bool(_RESULT.fullmatch(target)) and (overwrites or (name == "xor" and sources == target))
            if name.startswith("call") or (name.startswith("jmp") and operands.startswith("*")):
                return True
        else:
            return False
    return False


def _instructions(path: str, address: int) -> Iterator[tuple[str, str]]:
    """Each one's name and operands, following jumps that always happen."""
    while True:
        span = [f"--start-address={address}", f"--stop-address={address + _BYTES_AT_ONCE}"]
        try:
            done = subprocess.run(["objdump", "-d", "--no-show-raw-insn", *span, "--", path], capture_output=True)
        except OSError:
            return
        listing = _INSTRUCTION.findall(done.stdout.decode(errors="replace")) if b"x86-64" in done.stdout else []
        for name, operands in listing:
            yield name, operands
            if name.startswith("jmp") and not operands.startswith("*"):
                address = int(operands, 16)
                break
        else:
            return
