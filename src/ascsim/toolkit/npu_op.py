"""Builds a package from what the npu_op_* functions of cmake/operators.cmake were told."""

import os
import re
import tempfile
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from ascsim.build.link import TOOLKIT_LIBRARIES, search_at_run_time
from ascsim.build.options import BuildOptions
from ascsim.diagnose.output import replace_file
from ascsim.operators.folders import kernel_settings, project_of
from ascsim.operators.host import host_options
from ascsim.operators.install import check_vendor, files_of, install, uninstall
from ascsim.operators.package import Package, build_package, run_tool
from ascsim.operators.project import HostSource, KernelSetting, Project
from ascsim.source.errors import BuildError
from ascsim.spec.chips import UnknownChipError, default_chip, find_chip
from ascsim.toolkit import messages
from ascsim.toolkit.installer import installer_of
from ascsim.toolkit.scripts import expected_installer, usual_installer

# What the vendor's template links into every host library.
_OURS = (*TOOLKIT_LIBRARIES, "ascsim", "intf_pub", "intf_pub_cxx17")
_CONFIG = """# Written by ascsim.
if(NOT TARGET {vendor}::{vendor})
  get_filename_component(_prefix "${{CMAKE_CURRENT_LIST_DIR}}/../../.." ABSOLUTE)
  foreach(_name {vendor} {kind})
    add_library({vendor}::${{_name}} {linkage} IMPORTED)
    set_target_properties(
      {vendor}::${{_name}}
      PROPERTIES IMPORTED_LOCATION "${{_prefix}}/lib/{file}"
                 INTERFACE_INCLUDE_DIRECTORIES "${{_prefix}}/include;${{_toolkit}}/include"
                 INTERFACE_LINK_DIRECTORIES "${{_toolkit}}/lib64"
                 INTERFACE_LINK_LIBRARIES "${{_toolkit}}/lib64/libascsim.so;-pthread")
  endforeach()
endif()
"""


class _Calls:
    """Each line is what is said, whom it is said of, and words."""

    def __init__(self, path: Path) -> None:
        self._lines = defaultdict(list)
        for line in os.fsdecode(path.read_bytes()).split("\n"):
            what, whom, *words = [*line.split("\t"), ""] if line else ["", ""]
            self._lines[what, whom].append([*filter(None, words)])

    def lines(self, what: str, whom: str) -> list[list[str]]:
        return self._lines[what, whom]

    def words(self, what: str, *whom: str) -> list[str]:
        return [word for each in whom for line in self._lines[what, each] for word in line]


def make_package(settings: Path, vendor: str, toolkit: Path) -> int:
    """Returns the exit status. Raises BuildError."""
    check_vendor(vendor)
    calls = _Calls(settings)
    status = 1
    try:
        status = _make(calls, vendor, toolkit)
    finally:
        if status != 0:
            _withdraw(calls, vendor)
    return status


def project_in(settings: Path, vendor: str) -> tuple[Project, BuildOptions]:
    """What a package is built from, and how. Raises BuildError."""
    return _described(_Calls(settings), vendor)


def _described(calls: _Calls, vendor: str) -> tuple[Project, BuildOptions]:
    try:
        chip = find_chip(os.environ.get("ASCSIM_CHIP") or default_chip().name)
    except UnknownChipError as error:
        raise BuildError(str(error)) from error
    folders = [Path(each) for each in calls.words("folder", vendor)]
    project = replace(project_of(folders, chip), vendor=vendor) if folders else _project(calls, vendor)
    return project, BuildOptions(chip=chip)


def _withdraw(calls: _Calls, vendor: str) -> None:
    """What an earlier build made must not pass for this one's."""
    kind, destination, *others = calls.words("package", vendor)
    if kind in ("SHARED", "STATIC"):
        Path(destination, "lib", _library_file(calls, vendor, kind)).unlink(missing_ok=True)
    elif kind == "TREE":
        uninstall(Path(destination, "packages/vendors", *calls.words("vendor", vendor)))
    else:
        for folder in (destination, *others):
            Path(folder, _installer_file(calls, vendor)).unlink(missing_ok=True)


def _installer_file(calls: _Calls, package: str) -> str:
    return (
        "".join(calls.words("installer", package))
        or expected_installer(Path(*calls.words("source", "*")))
        or usual_installer()
    )


def _library_file(calls: _Calls, vendor: str, kind: str) -> str:
    name = next(iter(calls.words("output_name", vendor)), "cust_opapi" if kind == "SHARED" else vendor)
    return f"lib{name}.so" if kind == "SHARED" else f"lib{name}.a"


def _make(calls: _Calls, vendor: str, toolkit: Path) -> int:
    kind, destination, *others = calls.words("package", vendor)
    package = build_package(*_described(calls, vendor), lasts=True)
    if status := messages.refuse(vendor, (), package.refusals):
        return status
    headers = {path.name: path.read_bytes() for path in package.include_dir.iterdir()}
    for folder in calls.words("generated", vendor):
        _write(Path(folder), headers)
    if kind in ("SHARED", "STATIC"):
        file = _library_file(calls, vendor, kind)
        files = {f"include/{each}": text for each, text in headers.items()} | _library(package, kind, file, toolkit)
        _write(Path(destination), files)
        return 0
    files = files_of(package)
    for place, *paths in calls.lines("files", vendor):
        if ".." in Path(place).parts:
            raise BuildError(f"the PACKAGE_PATH {place[2:]} leaves the package")
        files |= {str(Path(place, Path(each).name)): Path(each).read_bytes() for each in paths}
    (folder_name,) = calls.words("vendor", vendor)
    if kind == "TREE":
        install(files, folder_name, Path(destination, "packages"), keeps_others=False)
    else:
        for folder in (destination, *others):
            _write(Path(folder), {_installer_file(calls, vendor): installer_of(files, folder_name, toolkit)})
    return 0


def _project(calls: _Calls, vendor: str) -> Project:
    members = calls.words("members", vendor)
    members = [*dict.fromkeys([*members, *calls.words("members", *members)])]
    generated = [Path(each) for each in calls.words("generated", vendor)]

    def sources(libraries: Sequence[str]) -> list[HostSource]:
        """A file that is in several libraries is compiled once, with the flags of all."""
        flags: dict[Path, list[str]] = defaultdict(list)
        for library in libraries:
            for path in map(Path, calls.words("sources", library)):
                if not any(map(path.is_relative_to, generated)) and path.suffix not in (".h", ".hpp"):
                    flags[path] += _flags(calls, library)
        return [HostSource(path, tuple(dict.fromkeys(each))) for path, each in flags.items()]

    hosts = [each for each in members if calls.words("kind", each) in (["TILING"], ["GRAPH"])]
    callers = [each for each in members if calls.words("kind", each) == ["ACLNN"]]
    project = Project(vendor, calls.words("units", vendor), sources([vendor, *hosts]))
    known = {each.path for each in project.host_sources}
    project.api_sources = [each for each in sources(callers) if each.path not in known]
    project.link_flags = _link_flags(calls, [*hosts, *callers])
    for library in members:
        for base in map(Path, calls.words("base", library)):
            project.kernel_settings.append(KernelSetting(folder=base))
            for name, *arguments in (*calls.lines("kernel", "*"), *calls.lines("kernel", library)):
                project.kernel_settings += kernel_settings(name, arguments, base)
    if not project.kernel_settings:
        raise BuildError(f"the package {vendor} has no kernels; give npu_op_package_add its npu_op_kernel_library")
    return project


def _flags(calls: _Calls, library: str) -> list[str]:
    options = host_options("\t".join(calls.words("COMPILE_OPTIONS", library)))
    flags = [f"-I{each}" for each in calls.words("INCLUDE_DIRECTORIES", library)]
    return [*flags, *(f"-D{each}" for each in calls.words("COMPILE_DEFINITIONS", library)), *options]


def _link_flags(calls: _Calls, libraries: Sequence[str]) -> list[str]:
    flags = [f"-L{each}" for each in calls.words("LINK_DIRECTORIES", *libraries)]
    for item in dict.fromkeys(calls.words("links", *libraries)):
        name = re.sub(r"^-l|^lib|\.(so|a)$", "", os.path.basename(item))
        if name not in _OURS and not item.startswith(("-Wl,", "::@")):
            flags.append(item if item.startswith(("-", "/")) else f"-l{item}")
            flags += map(str, search_at_run_time(Path(item).parent)) if item.endswith(".so") else ()
    return flags


def _library(package: Package, kind: str, file: str, toolkit: Path) -> dict[str, bytes]:
    vendor = package.vendor
    if kind == "SHARED":
        content = package.library(file).read_bytes()
    else:
        with tempfile.TemporaryDirectory(prefix="ascsim-") as folder:
            run_tool("ar", "rcsD", Path(folder, file), package.object())
            content = Path(folder, file).read_bytes()
    config = _CONFIG.format(vendor=vendor, kind=kind.lower(), linkage=kind, file=file)
    found = os.fsencode(f"set(_toolkit [==[{toolkit}]==])\n{config}")
    return {f"lib/{file}": content, f"lib/cmake/{vendor}/{vendor}-config.cmake": found}


def _write(folder: Path, files: Mapping[str, bytes]) -> None:
    """A file that is as it was keeps its time, so that nothing is built again for it."""
    for name, content in files.items():
        if not (folder / name).is_file() or (folder / name).read_bytes() != content:
            replace_file(folder / name, content, 0o777 if name.endswith((".run", ".so")) else 0o666)
