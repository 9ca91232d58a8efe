"""Asks a host library that a project's own compiler has built what it registers."""

import json
import os
import subprocess
import sys
from pathlib import Path
from typing import Any

from ascsim.build.link import library as runtime_library
from ascsim.operators.host import DESCRIBE_SECONDS
from ascsim.operators.installed import TILING, places_searched, vendor_folders
from ascsim.source.errors import BuildError

_BUILT_IN_TILING = "op_impl/built-in/ai_core/tbe/op_tiling"
# It runs apart, because the user's initialisers may print, crash or hang. ascsim/host/library.h has the two functions.
_ASKER = """\
import ctypes, os, sys
answer = os.fdopen(os.dup(1), "wb")
os.dup2(2, 1)
system = ctypes.CDLL(None)
system.dlopen.restype = system.dlsym.restype = ctypes.c_void_p
system.dlerror.restype = ctypes.c_char_p
ctypes.CDLL(sys.argv[1], os.RTLD_GLOBAL)
handle = system.dlopen(os.fsencode(sys.argv[2]), os.RTLD_LAZY) or sys.exit(os.fsdecode(system.dlerror()))
library = ctypes.CDLL(None, handle=handle)
if hasattr(library, "ascsim_host_functions"):
    library.ascsim_host_functions.restype = ctypes.c_void_p
    library.ascsim_host_description.restype = ctypes.c_char_p
    if not sys.argv[3] or library.ascsim_host_functions(sys.argv[3].encode()):
        answer.write(library.ascsim_host_description())
answer.close()
os._exit(0)
"""


def describe(library: Path, operator: str = "") -> dict[str, Any] | None:
    """Its definitions and tiling classes, or None if it registers nothing, or not the operator. Raises BuildError."""
    command: list[str | Path] = [sys.executable, "-ISc", _ASKER, runtime_library(), library.absolute(), operator]
    try:
        done = subprocess.run(command, capture_output=True, timeout=DESCRIBE_SECONDS)
    except subprocess.TimeoutExpired as error:
        raise BuildError(f"the definitions of {library} do not end within {DESCRIBE_SECONDS} s") from error
    if done.returncode != 0:
        said = os.fsdecode(done.stderr).strip()[-400:] or f"its code fails with status {done.returncode}"
        raise BuildError(f"cannot load {library}: {said}")
    return dict(json.loads(done.stdout)) if done.stdout else None


class NoTilingLibraryError(BuildError):
    """No installed library has an operator's host code."""


def installed_description(operator: str) -> dict[str, Any]:
    """That of the first installed tiling library that has the operator. Raises NoTilingLibraryError."""
    failures = ""
    folders = [vendor / TILING for vendor in vendor_folders()]
    # A library of the vendor's may put its own in the place of the toolkit's.
    folders += [Path(each, _BUILT_IN_TILING) for each in [os.environ.get("ASCEND_OPP_PATH")] if each]
    for folder in folders:
        libraries = [*folder.glob("*.so"), *sorted(folder.glob("lib/**/*.so"))]
        for library in dict.fromkeys(each.resolve() for each in libraries if each.exists()):
            try:
                if described := describe(library, operator):
                    return described
            except BuildError as error:
                failures += f"; {error}"
    raise NoTilingLibraryError(
        f"no tiling library has {operator}, so its tiling structs are unknown; install the host code before its "
        f"kernels are built; searched {places_searched()}{failures}"
    )
