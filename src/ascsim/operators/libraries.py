"""What an operator inside a large library, such as ops-math, takes from the library around it."""

import json
import re
from contextlib import suppress
from pathlib import Path

from ascsim.operators.project import KernelSetting

DEEPEST_OPERATOR = 4
_SHARED_HEADERS = ("common/inc", "common/include")
_KERNEL_TABLE = "scripts/kernel/binary_config/ascendc_config.json"
_SIBLING_HEADER = re.compile(r"(?:\.\./){1,4}(\w+)/((?:\w+/)*[\w.]+)")


def _shared_in(root: Path) -> list[Path]:
    return [root / name for name in _SHARED_HEADERS if (root / name).is_dir()]


def _root(folder: Path) -> Path | None:
    return next((each for each in folder.parents[:DEEPEST_OPERATOR] if _shared_in(each)), None)


def library_folders(folder: Path) -> list[Path]:
    """Where the headers that its operators share are."""
    root = _root(folder)
    return [*(each for shared in _shared_in(root) for each in (shared, shared / "op_host")), root] if root else []


def api_folders(folder: Path) -> list[Path]:
    """Where the headers that only its hand-written aclnn code needs are."""
    tops = (
        folder,
        folder / "op_host",
        *library_folders(folder),
        *(each / "common/stub" for each in library_folders(folder)),
    )
    return [each / "op_api" for each in tops if (each / "op_api").is_dir()]


def sibling(folder: Path, name: str) -> Path | None:
    """Another operator of the library. The nearest wins, as experimental operators repeat the names of others."""
    if (root := _root(folder)) is None or not re.fullmatch(r"\w+", name):
        return None
    tops = (each for each in folder.parents if each.is_relative_to(root))
    found = (each for top in tops for each in (top / name, *sorted(top.glob(f"*/{name}"))))
    return next((each for each in found if (each / "op_host").is_dir() or (each / "op_kernel").is_dir()), None)


def installed_header(kernel: Path, spelling: str) -> Path | None:
    """A library installs every op_kernel/ side by side under its operator's name, so kernels include "../other/x.h"."""
    folder = next((each.parent for each in kernel.parents if each.name == "op_kernel"), None)
    if folder is None or not (found := _SIBLING_HEADER.fullmatch(spelling)) or not (other := sibling(folder, found[1])):
        return None
    header = other / "op_kernel" / found[2]
    return header if header.is_file() else None


def library_settings(folder: Path) -> list[KernelSetting]:
    """The options that the library's table gives each kernel."""
    settings = []
    if root := _root(folder):
        with suppress(OSError, ValueError, LookupError, TypeError, AttributeError, RecursionError):
            for row in json.loads((root / _KERNEL_TABLE).read_bytes()):
                if row.get("auto_sync") is False:
                    units = tuple(map(str, row.get("compute_units", ())))
                    settings.append(KernelSetting(row["name"], units, flags=("--cce-auto-sync=off",)))
    return settings
