"""What an operator inside a large library, such as ops-math, takes from the library around it."""

import json
from contextlib import suppress
from pathlib import Path

from ascsim.operators.project import KernelSetting

DEEPEST_OPERATOR = 4
_SHARED_HEADERS = "common/inc"
_KERNEL_TABLE = "scripts/kernel/binary_config/ascendc_config.json"


def _root(folder: Path) -> Path | None:
    return next((each for each in folder.parents[:DEEPEST_OPERATOR] if (each / _SHARED_HEADERS).is_dir()), None)


def library_folders(folder: Path) -> list[Path]:
    """Where the headers that its operators share are."""
    root = _root(folder)
    return [root / _SHARED_HEADERS, root / _SHARED_HEADERS / "op_host", root] if root else []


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
