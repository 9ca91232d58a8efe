"""custom_opp_*.run: a short script, and after it a zip archive of the package."""

import io
import os
import shlex
import zipfile
from collections.abc import Mapping, Sequence
from pathlib import Path, PurePosixPath

from ascsim.diagnose.output import replace_file
from ascsim.diagnose.text import printable
from ascsim.operators.install import install
from ascsim.operators.installed import MANIFEST
from ascsim.operators.parts import Manifest
from ascsim.source.errors import BuildError
from ascsim.toolkit.layout import obtain_toolkit

LARGEST_PACKAGE = 1 << 30
_USAGE = "usage: custom_opp_*.run [--install-path=DIR] [--force] [--quiet] [--list] [--check] (simulated by ascsim)"
_IDLE = ("--quiet", "-q", "--install", "--nox11", "--install-for-all")
_SCRIPT = """#!/bin/sh
# Installs custom operators that were built for ascsim. They do not run on a device.
for toolkit in "${{ASCEND_HOME_PATH:-}}" {toolkit}; do
    [ ! -x "$toolkit/libexec/operators" ] || exec "$toolkit/libexec/operators" install "$0" "$@"
done
echo "$0: ascsim's toolkit is gone; run this under 'ascsim exec'" >&2
exit 1
"""


def installer_of(files: Mapping[str, bytes], vendor: str, toolkit: Path) -> bytes:
    content = io.BytesIO(os.fsencode(_SCRIPT.format(toolkit=shlex.quote(str(toolkit)))))
    with zipfile.ZipFile(content, "a") as archive:
        for name, data in files.items():
            archive.writestr(zipfile.ZipInfo(f"{vendor}/{name}"), data)
    return content.getvalue()


def gather_installer(staged: Path, name: str, toolkit: Path, folders: Sequence[Path]) -> int:
    """Makes one of what a project's own build has installed, and puts it in each folder. Raises BuildError."""
    vendors = sorted(staged.glob("packages/vendors/*/"))
    if len(vendors) != 1:
        raise BuildError(f"a package has one folder under packages/vendors, and {staged} has {len(vendors)}")
    files = {str(path.relative_to(vendors[0])): path.read_bytes() for path in vendors[0].rglob("*") if path.is_file()}
    files[MANIFEST] = Manifest([], [], is_whole=True).dump()
    installer = installer_of(dict(sorted(files.items())), vendors[0].name, toolkit)
    for folder in folders:
        replace_file(folder / name, installer, 0o777)
    return 0


def run_installer(installer: Path, arguments: Sequence[str]) -> int:
    """Returns the exit status. Raises BuildError."""
    prefix, rest = None, iter(arguments)
    for argument in rest:
        flag, equals, value = argument.partition("=")
        if flag == "--install-path":
            prefix = value if equals else next(rest, "")
            if not prefix:
                raise BuildError("--install-path needs a folder")
        elif argument in ("-h", "--help"):
            print(_USAGE)
            return 0
        elif argument not in (*_IDLE, "--force", "--list", "--check"):
            raise BuildError(f"unknown argument: '{argument}'; {_USAGE}")
    vendor, files = _unpacked(installer)
    if "--list" in arguments or "--check" in arguments:
        print("\n".join(f"vendors/{vendor}/{name}" for name in files) if "--list" in arguments else "SUCCESS")
        return 0
    place = Path(os.path.expanduser(prefix)) if prefix else _usual_place()
    folder = install(files, vendor, place, may_replace="--force" in arguments)
    if "--quiet" not in arguments and "-q" not in arguments:
        advice = f"before you call it: source {shlex.quote(str(folder / 'bin/set_env.bash'))}\n" if prefix else ""
        print(printable(f"installed in {folder} (simulated by ascsim)\n{advice}SUCCESS"))
    return 0


def _usual_place() -> Path:
    """Never a real toolkit's, whose runtime could not load the package."""
    usual = Path(os.environ.get("ASCEND_OPP_PATH") or obtain_toolkit() / "opp")
    return (
        obtain_toolkit() / "opp"
        if (usual / "built-in/op_impl").is_dir() and not (usual.parent / "libexec/operators").is_file()
        else usual
    )


def _unpacked(installer: Path) -> tuple[str, dict[str, bytes]]:
    try:
        with zipfile.ZipFile(installer) as archive:
            members = archive.infolist()
            paths = [PurePosixPath(each.filename) for each in members]
            is_plain = all(len(each.parts) > 1 and not each.is_absolute() and ".." not in each.parts for each in paths)
            if not is_plain or sum(each.file_size for each in members) > LARGEST_PACKAGE:
                raise ValueError
            (vendor,) = {each.parts[0] for each in paths}
            files = {
                str(path.relative_to(vendor)): archive.read(each) for path, each in zip(paths, members, strict=True)
            }
            if MANIFEST not in files:
                raise ValueError
    except (zipfile.BadZipFile, ValueError, EOFError, RuntimeError, OSError) as error:
        raise BuildError(f"{installer} is damaged, so nothing is installed; build it again") from error
    return vendor, files
