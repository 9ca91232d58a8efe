"""`msobjdump`, which lists the kernels of a program or library."""

from collections.abc import Sequence
from pathlib import Path

from ascsim.diagnose.sources import Names
from ascsim.diagnose.symbols import UNKNOWN, lines_of
from ascsim.diagnose.text import printable
from ascsim.source.errors import BuildError, UnsupportedError
from ascsim.toolkit.binaries import bare_name, with_kernels
from ascsim.toolkit.flags import read_flags

USAGE = """\
usage: msobjdump [--dump-elf] FILE
       msobjdump --list-elf FILE

Simulated by ascsim: it lists the kernels of a program or library that ascsim has built.

  -d, --dump-elf FILE   Each kernel's name, signature and source file.
  -l, --list-elf FILE   Only the names.
"""
_FLAGS = {"--dump-elf": "dump", "-d": "dump", "--list-elf": "list", "-l": "list"}
_LACKED = ("--extract-elf", "-e", "--out-dir", "-o", "--verbose", "-V")


def main(arguments: Sequence[str]) -> int:
    """Raises BuildError or OSError."""
    if not arguments or {"-h", "--help"} & set(arguments):
        print(USAGE, end="")
        return 0
    if lacked := [flag for each in arguments if (flag := each.partition("=")[0]) in _LACKED]:
        raise UnsupportedError(f"msobjdump {lacked[0]}")
    given = read_flags(arguments if arguments[0].startswith("-") else ["--dump-elf", *arguments], _FLAGS)
    if len(given) != 1:
        raise BuildError("give either --dump-elf or --list-elf")
    ((action, path),) = given.items()
    binaries = with_kernels(Path(path).expanduser())
    kernels = [(binary, signature) for binary in binaries for signature in binary.kernels]
    if action == "list":
        print(printable("\n".join(dict.fromkeys(bare_name(signature) for _, signature in kernels))))
        return 0
    print(".ascend.meta META INFO\nSIMULATED_BY: ascsim")
    for number, (binary, signature) in enumerate(kernels):
        calls = [call for each in binary.reached_from(binary.kernels[signature]) for call in each.calls]
        places = lines_of([(str(binary.path), call.offset) for call in calls], Names())
        source = next((each.file for each in places if each != UNKNOWN), UNKNOWN.file)
        fields = f"SIGNATURE: {signature}\nSOURCE: {source}\nELF FILE: {binary.path}"
        print(printable(f".ascend.meta. [{number}]: {bare_name(signature)}\n{fields}"))
    return 0
