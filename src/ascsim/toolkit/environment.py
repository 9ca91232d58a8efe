"""The variables that lead builds and programs to the toolkit directory."""

import shlex
from collections.abc import Mapping
from pathlib import Path

_HOMES = (
    *("ASCEND_HOME_PATH", "ASCEND_TOOLKIT_HOME", "ASCEND_INSTALL_PATH", "ASCEND_HOME_DIR", "ASCEND_AICPU_PATH"),
    *("ASCEND_CANN_PACKAGE_PATH", "DDK_PATH", "ASCEND_HOME"),
)


def _settings(root: Path) -> dict[str, str]:
    folders = {"ASCEND_OPP_PATH": "opp", "NPU_HOST_LIB": "lib64", "TOOLCHAIN_HOME": "toolkit"}
    return dict.fromkeys(_HOMES, str(root)) | {name: str(root / folder) for name, folder in folders.items()}


def _search_paths(root: Path) -> dict[str, str]:
    return {
        "PATH": f"{root}/bin",
        "LD_LIBRARY_PATH": f"{root}/lib64",
        "PYTHONPATH": f"{root}/python/site-packages",
        "CMAKE_PREFIX_PATH": f"{root}/lib64/cmake:{root}/tools/tikicpulib/lib/cmake",
    }


def variables(root: Path, inherited: Mapping[str, str]) -> dict[str, str]:
    """What to set in an environment."""
    paths = {name: ":".join(filter(None, [first, inherited.get(name)])) for name, first in _search_paths(root).items()}
    return _settings(root) | paths


def shell_code(root: Path, more: Mapping[str, str] | None = None) -> str:
    """The same for any POSIX shell. Running it twice changes nothing, and `set -eu` does not stop it."""
    lines = [f"export {name}={shlex.quote(value)};" for name, value in {**_settings(root), **(more or {})}.items()]
    for name, first in _search_paths(root).items():
        quoted = shlex.quote(first)
        prepend = f'export {name}={quoted}"${{{name}:+:${name}}}"'
        lines.append(f'case "${{{name}:-}}:" in {quoted}:*) ;; *) {prepend} ;; esac;')
    # Last, so that an `eval` with no quotes, which joins the lines, still runs them all.
    return "\n".join([*lines, "# ascsim's simulated toolkit, not the vendor's.", ""])
