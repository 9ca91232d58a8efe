"""Keeps the cube side's object apart from the vector side's, whose symbols have the same names."""

import os
import re
import subprocess
from collections.abc import Sequence
from pathlib import Path

from ascsim.build import cache
from ascsim.build.functions import DeviceFunction, device_declarations
from ascsim.source.errors import BuildError
from ascsim.source.tokens import Tokens

_ENLIST = re.compile(r"_ZN6ascsim11KernelEntry.*6enlistEv")
# A visibility is the one property that an object file keeps of a symbol which it only refers to.
_MARK = "protected"
_PRIVATE_TO_UNIT = ("__global__", "inline", "__inline__", "__inline", "static", "constexpr", "template")


def offers_functions(tokens: Tokens, functions: Sequence[DeviceFunction]) -> bool:
    """Whether another unit could call a device function of this one."""
    instantiates = any(tokens[at + 1] != "<" and tokens[at - 1] in (";", "}") for at in tokens.find("template"))
    heads = [each.head for each in functions]
    specialises = any(
        tokens[head.start + 2] == ">" and not tokens.find(*_PRIVATE_TO_UNIT, within=head[1:]) for head in heads
    )
    return instantiates or specialises or any(not tokens.find(*_PRIVATE_TO_UNIT, within=head) for head in heads)


def mark_shared(tokens: Tokens) -> None:
    """Has the compiler mark the symbol of each device function, whether this unit defines it or only calls it."""
    for qualifier, head in device_declarations(tokens):
        if given := [
            at + 2 for at in tokens.find("visibility", "__visibility__", within=head) if tokens[at + 1] == "("
        ]:
            tokens.replace(given[0], f'"{_MARK}"')
            continue
        # An attribute in this form must follow those in the standard's.
        place = tokens.partner(qualifier)
        while tokens[place + 1] == tokens[place + 2] == "[":
            place = tokens.partner(place + 1)
        tokens.replace(place, f'{tokens.current(place)} __attribute__((visibility("{_MARK}")))')


def make_private(path: Path, *, has_marks: bool) -> list[str]:
    """Drops the cube side's initialisers and hides its functions. Variables stay one with the vector side's.

    The functions that `mark_shared` has marked link with the cube sides of other units, under a suffix. Returns the
    names of the functions that list this unit's kernels' bodies.
    """
    content = path.read_bytes()
    symbols = [line.split()[:2] for line in _run("nm", "-P", path).splitlines()]
    lists = {name: f"ascsim_enlist_{cache.digest(content, name)}" for name, _ in symbols if _ENLIST.fullmatch(name)}
    rows = map(str.split, _run("readelf", "--syms", "--wide", path).splitlines() if has_marks else ())
    marked = {row[-1] for row in rows if row[5:6] == [_MARK.upper()]}
    functions = {name: f"{name}.cube" for name, kind in symbols if kind in "TWUw" and name in marked.difference(lists)}
    variables = [name for name, kind in symbols if kind in "BD"]
    hide = [f"--remove-section={name}" for name in (".group", ".init_array", ".rela.init_array")]
    hide += [f"--redefine-sym={old}={new}" for old, new in (functions | lists).items()]
    hide += [f"--keep-global-symbol={name}" for name in ("ascsim_none", *functions.values(), *variables)]
    _run("objcopy", *hide, *(f"--weaken-symbol={name}" for name in variables), path)
    _run("objcopy", *(f"--globalize-symbol={name}" for name in lists.values()), path)
    return sorted(lists.values())


def _run(*command: str | Path) -> str:
    try:
        return os.fsdecode(subprocess.run(command, check=True, capture_output=True).stdout)
    except (OSError, subprocess.CalledProcessError) as error:
        raise BuildError(f"kernels for cube cores need a working {command[0]}; install binutils") from error
