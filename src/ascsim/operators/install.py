"""Installs a package's files under vendors/, whole or not at all."""

import ctypes
import fcntl
import os
import re
import shlex
import shutil
import tempfile
from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

from ascsim.diagnose.output import replace_file
from ascsim.operators.installed import HEADERS, LIBRARY, MANIFEST, PRIORITIES, TILING, priorities
from ascsim.operators.parts import Manifest, link_parts
from ascsim.source.errors import BuildError, MachineError

if TYPE_CHECKING:
    from ascsim.operators.package import Package

_HERE, _EXCHANGE = -100, 2  # AT_FDCWD and RENAME_EXCHANGE.
_TILING_LIBRARY = f"{TILING}/liboptiling.so"
_UNINSTALLER = "scripts/uninstall.sh"
_SCRATCH = ".ascsim-installing-"


def files_of(package: "Package") -> dict[str, bytes]:
    """What is installed, by its path in the vendor's folder. Raises BuildError."""
    headers = {f"{HEADERS}/{path.name}": path.read_bytes() for path in sorted(package.include_dir.iterdir())}
    version = b"simulated_by=ascsim\n"
    manifest = package.manifest()
    return headers | {
        LIBRARY: package.library().read_bytes(),
        manifest.parts[0].object: package.object().read_bytes(),
        MANIFEST: manifest.dump(),
        "version.info": version,
    }


def check_vendor(name: str) -> None:
    """Raises BuildError."""
    if not re.fullmatch(r"\w[\w.+-]{0,99}", name):
        raise BuildError(f"a vendor's name has letters, digits and underscores, and {name!r} does not")


def install(
    files: Mapping[str, bytes], vendor: str, prefix: Path, *, keeps_others: bool = True, may_replace: bool = False
) -> Path:
    """Returns the vendor's folder. Its operators of other names stay, as do other files. Raises BuildError.

    Where a library's own build has made the new package or the earlier one, the two cannot be joined. Operators that
    would then be lost are a reason to refuse, unless `may_replace` is set.
    """
    check_vendor(vendor)
    target = Path(os.path.abspath(prefix), "vendors", vendor)
    if ":" in str(target):
        raise BuildError(f"cannot install into {target}: a search path cannot hold a colon")
    try:
        target.parent.mkdir(parents=True, exist_ok=True)
        with _scratch_in(target.parent) as scratch:
            if target.exists() and not (target / MANIFEST).is_file() and any(target.iterdir()):
                raise BuildError(f"{target} holds files that ascsim did not install; move them, or install elsewhere")
            draft = scratch / vendor
            _fill(draft, {**files, **_scripts(target)})
            if keeps_others and (target / MANIFEST).is_file():
                new = _manifest_in(draft)
                if not new.is_whole and not _manifest_in(target).is_whole:
                    _keep(target, draft, new, leaving=new.names)
                elif not may_replace:
                    _refuse_losses(target, draft)
            if vendor not in (known := priorities(target.parent)):
                _list_vendors(target.parent / PRIORITIES, [vendor, *known])
            _swap(draft, target)
    except OSError as error:
        raise BuildError(f"cannot install into {target}: {error.strerror}; nothing there has changed") from error
    return target


def withdraw(projects: Sequence[Path], prefix: Path) -> list[str]:
    """Removes the operators that were installed from these folders, and returns their names. Raises BuildError."""
    vendors, folders = Path(os.path.abspath(prefix), "vendors"), [os.path.realpath(each) for each in projects]
    gone: list[str] = []
    try:
        for target in (vendors / name for name in priorities(vendors) if (vendors / name / MANIFEST).is_file()):
            with _scratch_in(vendors) as scratch:
                places = ((each["name"], os.path.realpath(each["place"][0])) for each in _manifest_in(target).operators)
                names = {name for name, file in places if any(map(Path(file).is_relative_to, folders))}
                if names:
                    _fill(scratch / target.name, {MANIFEST: Manifest([], []).dump()})
                    _keep(target, scratch / target.name, Manifest([], []), leaving=names)
                    _swap(scratch / target.name, target)
                    gone += names
    except OSError as error:
        raise BuildError(f"cannot remove the earlier build from {vendors}: {error.strerror}") from error
    return sorted(gone)


def _fill(folder: Path, files: Mapping[str, bytes]) -> None:
    for name, content in files.items():
        path = folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content)
        path.chmod(0o755 if name.endswith((".so", ".sh", ".bash")) else 0o644)
    (folder / LIBRARY).parent.mkdir(parents=True, exist_ok=True)
    (folder / _TILING_LIBRARY).parent.mkdir(parents=True, exist_ok=True)
    own = next((folder / TILING).glob("lib/**/*.so"), folder / LIBRARY)
    if _TILING_LIBRARY not in files:
        (folder / _TILING_LIBRARY).symlink_to(os.path.relpath(own, folder / TILING))


def _refuse_losses(target: Path, draft: Path) -> None:
    lost = sorted(each.name for each in (target / HEADERS).glob("*.h") if not (draft / HEADERS / each.name).exists())
    if lost:
        advice = "build them all into one package, or give the installer --force to replace them"
        raise BuildError(f"{target} has the operators of {', '.join(lost)}, which this package lacks; {advice}")


def _manifest_in(folder: Path) -> Manifest:
    try:
        return Manifest.load((folder / MANIFEST).read_bytes())
    except ValueError:
        raise BuildError(f"{folder / MANIFEST} is damaged; remove its package, and build that again") from None


def _keep(target: Path, draft: Path, new: Manifest, leaving: Collection[str]) -> None:
    """Adds to the draft all that the target holds, but for the operators that are leaving."""
    earlier = _manifest_in(target)
    kept = earlier.without(leaving)
    advice = f"build them all in one command, or first remove them with {target / _UNINSTALLER}"
    refusal = BuildError(f"{target} has {', '.join(kept.names)}, which cannot be linked with this package; {advice}")
    if kept.operators and (not kept.parts or (new.operators and not new.parts)):
        raise refusal
    headers = (str(each.relative_to(target)) for each in (target / HEADERS).glob("aclnn_*.h"))
    dropped = {LIBRARY, *(earlier.files - kept.files if earlier.parts else headers)}
    for path in target.rglob("*"):
        name = str(path.relative_to(target))
        if (path.is_symlink() or path.is_file()) and name not in dropped and not os.path.lexists(draft / name):
            (draft / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy2(path, draft / name, follow_symlinks=False)
    if kept.operators:
        (draft / MANIFEST).write_bytes(new.before(kept).dump())
        try:
            link_parts(new.before(kept), draft)
        except MachineError:
            raise
        except BuildError as error:
            raise BuildError(str(refusal), error.complaints) from error


def _list_vendors(path: Path, vendors: Sequence[str]) -> None:
    """The file's other lines stay."""
    lines = path.read_bytes().splitlines(keepends=True) if path.exists() else []
    others = (line for line in lines if not re.match(rb"\s*load_priority\s*=", line))
    replace_file(path, [os.fsencode(f"load_priority={','.join(vendors)}\n"), *others])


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


def _prepending(name: str, folder: str) -> str:
    """Harnesses read the `export NAME=` line without a shell. An empty entry would mean the current folder."""
    joined, alone = f"export {name}={folder}:${{{name}}}", f"{name}={folder}; export {name}"
    return f'if [ -n "${{{name}:-}}" ]; then\n    {joined}\nelse\n    {alone}\nfi\n'


def _scripts(target: Path) -> dict[str, bytes]:
    paths = {"ASCEND_CUSTOM_OPP_PATH": target, "LD_LIBRARY_PATH": (target / LIBRARY).parent}
    exports = "".join(_prepending(name, shlex.quote(str(path))) for name, path in paths.items())
    removal = f"rm -rf -- {shlex.quote(str(target))}\n"
    scripts = {"bin/set_env.bash": exports, _UNINSTALLER: removal}
    return {name: os.fsencode(f"#!/bin/bash\n{text}") for name, text in scripts.items()}
