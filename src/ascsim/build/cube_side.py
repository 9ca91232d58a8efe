"""Keeps the cube side's object apart from the vector side's, whose symbols have the same names."""

import os
import re
import subprocess
from collections.abc import Collection, Sequence
from pathlib import Path

from ascsim.build import cache
from ascsim.build.errors import BuildError
from ascsim.build.functions import DeviceFunction
from ascsim.build.tokens import Tokens

_ENLIST = re.compile(r"_ZN6ascsim11KernelEntry.*6enlistEv")
_PRIVATE_TO_UNIT = ("__global__", "inline", "__inline__", "__inline", "static", "constexpr", "template")


def offers_functions(tokens: Tokens, functions: Sequence[DeviceFunction]) -> bool:
    """Whether another unit could call a device function of this one."""
    instantiates = any(tokens[at + 1] != "<" and tokens[at - 1] in (";", "}") for at in tokens.find("template"))
    return instantiates or any(not tokens.find(*_PRIVATE_TO_UNIT, within=each.head) for each in functions)


def make_private(path: Path, shared_functions: Collection[str]) -> list[str]:
    """Drops the cube side's initialisers and hides its functions. Variables stay one with the vector side's.

    The `shared_functions` link with the cube sides of other units, under a suffix. Returns the names of the functions
    that list this unit's kernels' bodies.
    """
    content = path.read_bytes()
    symbols = [line.split()[:2] for line in _run("nm", "-P", path).splitlines()]
    lists = {name: f"ascsim_enlist_{cache.digest(content, name)}" for name, _ in symbols if _ENLIST.fullmatch(name)}
    spelt = re.compile(
        "|".join(f"^{re.escape(name)}$|{len(name)}{re.escape(name)}" for name in shared_functions) or "^$"
    )
    functions = {name: f"{name}.cube" for name, kind in symbols if kind in "TWU" and spelt.search(name)}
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
