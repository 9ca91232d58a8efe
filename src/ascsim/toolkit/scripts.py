"""What a project's scripts say of their author's machine."""

import os
import platform
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path

INSTALLER_VARIABLE = "ASCSIM_INSTALLER_NAME"
LARGEST_SCRIPT = 1 << 20
_INSTALLER = re.compile(r"custom_opp_[A-Za-z]+_(?:aarch64|x86_64)\.run")
# An indented one is usually a default, for when the variables that ascsim sets are missing.
_FIXED_TOOLKIT = re.compile(
    r"""(?:source|\.|export \w+=|\w+=)\s*["']?"""
    r"""(/[^\s"':$]*/(?:ascend-toolkit(?:/latest)?|Ascend/latest|Ascend/cann))\b"""
)


def _lines(paths: Iterable[Path]) -> Iterator[tuple[Path, int, str]]:
    for path in paths:
        with suppress(OSError, ValueError):
            if path.is_file() and path.stat().st_size <= LARGEST_SCRIPT:
                numbered = enumerate(os.fsdecode(path.read_bytes()).split("\n"), 1)
                yield from ((path, number, line) for number, line in numbered if not line.lstrip().startswith("#"))


def usual_installer() -> str:
    system = "linux"
    with suppress(OSError):
        system = re.sub(r"\W", "_", platform.freedesktop_os_release()["ID"])
    return f"custom_opp_{system}_{platform.machine()}.run"


def installer_named_in(scripts: Iterable[Path]) -> str | None:
    """A script that names several chooses among them by the machine."""
    names = {name for _, _, line in _lines(scripts) for name in _INSTALLER.findall(line)}
    return names.pop() if len(names) == 1 else None


def expected_installer(project: Path) -> str | None:
    """The name that the user's command, or a script in or beside a project's folder, will look for."""
    nearby = (each for folder in (project, project.parent) for each in folder.glob("*.sh"))
    return os.path.basename(os.environ.get(INSTALLER_VARIABLE, "")) or installer_named_in(nearby)


def advice_on_toolkits(scripts: Iterable[Path]) -> str | None:
    """The one thing to change where a script insists on a toolkit that is not there."""
    for path, number, line in _lines(scripts):
        if (found := _FIXED_TOOLKIT.match(line)) and not os.path.exists(found[1]):
            return f'{path}:{number} names {found[1]}, which this machine lacks; write "$ASCEND_HOME_PATH" in its place'
    return None
