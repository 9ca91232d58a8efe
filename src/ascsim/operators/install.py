"""Installs a package's files under vendors/, whole or not at all."""

import ctypes
import fcntl
import os
import re
import shlex
import shutil
import tempfile
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

from ascsim.build.errors import BuildError
from ascsim.diagnose.output import replace_file
from ascsim.operators.installed import HEADERS, LIBRARY, MANIFEST, PRIORITIES, priorities

if TYPE_CHECKING:
    from ascsim.operators.package import Package

_HERE, _EXCHANGE = -100, 2  # AT_FDCWD and RENAME_EXCHANGE.
_TILING_LIBRARY = "op_impl/ai_core/tbe/op_tiling/liboptiling.so"
_SCRATCH = ".ascsim-installing-"


def files_of(package: "Package") -> dict[str, bytes]:
    """What is installed, by its path in the vendor's folder. Raises BuildError."""
    headers = {f"{HEADERS}/{path.name}": path.read_bytes() for path in sorted(package.include_dir.iterdir())}
    version = b"simulated_by=ascsim\n"
    return headers | {
        LIBRARY: package.library().read_bytes(),
        MANIFEST: package.manifest().encode(),
        "version.info": version,
    }


def check_vendor(name: str) -> None:
    """Raises BuildError."""
    if not re.fullmatch(r"\w[\w.+-]{0,99}", name):
        raise BuildError(f"a vendor's name has letters, digits and underscores, and {name!r} does not")


def install(files: Mapping[str, bytes], vendor: str, prefix: Path) -> Path:
    """Returns the vendor's folder, which takes the place of an earlier one. Raises BuildError."""
    check_vendor(vendor)
    target = Path(os.path.abspath(prefix), "vendors", vendor)
    if ":" in str(target):
        raise BuildError(f"cannot install into {target}: a search path cannot hold a colon")
    try:
        target.parent.mkdir(parents=True, exist_ok=True)
        with _scratch_in(target.parent) as scratch:
            if target.exists() and not (target / MANIFEST).is_file() and any(target.iterdir()):
                raise BuildError(f"{target} holds files that ascsim did not install; move them, or install elsewhere")
            for name, content in {**files, **_scripts(target)}.items():
                path = scratch / vendor / name
                path.parent.mkdir(parents=True, exist_ok=True)
                path.write_bytes(content)
                path.chmod(0o755 if name.endswith((".so", ".sh", ".bash")) else 0o644)
            (scratch / vendor / _TILING_LIBRARY).parent.mkdir(parents=True, exist_ok=True)
            (scratch / vendor / _TILING_LIBRARY).symlink_to("../" * _TILING_LIBRARY.count("/") + LIBRARY)
            if vendor not in (known := priorities(target.parent)):
                replace_file(target.parent / PRIORITIES, os.fsencode(f"load_priority={','.join([vendor, *known])}\n"))
            _swap(scratch / vendor, target)
    except OSError as error:
        raise BuildError(f"cannot install into {target}: {error.strerror}; nothing there has changed") from error
    return target


def uninstall(target: Path) -> None:
    """Removes a vendor's folder at one stroke, if ascsim filled it. Raises OSError."""
    if (target / MANIFEST).is_file():
        with _scratch_in(target.parent) as scratch:
            target.rename(scratch / target.name)


@contextmanager
def _scratch_in(vendors: Path) -> Iterator[Path]:
    """Installations take turns, and each removes what a killed one left."""
    lock = os.open(vendors, os.O_RDONLY | os.O_DIRECTORY)
    try:
        fcntl.flock(lock, fcntl.LOCK_EX)
        for left in vendors.glob(f"{_SCRATCH}*"):
            shutil.rmtree(left, ignore_errors=True)
        with tempfile.TemporaryDirectory(prefix=_SCRATCH, dir=vendors, ignore_cleanup_errors=True) as scratch:
            yield Path(scratch)
    finally:
        os.close(lock)


def _swap(new: Path, target: Path) -> None:
    if not os.path.lexists(target):
        new.rename(target)
        return
    exchange = getattr(ctypes.CDLL(None), "renameat2", None)
    if exchange and exchange(_HERE, os.fsencode(new), _HERE, os.fsencode(target), _EXCHANGE) == 0:
        return
    # Some file systems cannot exchange two folders.
    earlier = target.rename(new.with_name(".earlier"))
    try:
        new.rename(target)
    except OSError:
        earlier.rename(target)
        raise


def _scripts(target: Path) -> dict[str, bytes]:
    paths = {"ASCEND_CUSTOM_OPP_PATH": target, "LD_LIBRARY_PATH": (target / LIBRARY).parent}
    exports = "".join(
        f'export {name}={shlex.quote(str(path))}"${{{name}:+:${name}}}"\n' for name, path in paths.items()
    )
    removal = f"rm -rf -- {shlex.quote(str(target))}\n"
    scripts = {"bin/set_env.bash": exports, "scripts/uninstall.sh": removal}
    return {name: os.fsencode(f"#!/bin/bash\n{text}") for name, text in scripts.items()}
