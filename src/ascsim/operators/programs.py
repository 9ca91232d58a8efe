"""Builds a host program with the operators that it calls: from their projects, or as they are installed."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from ascsim.build.driver import Program, build, check_source
from ascsim.build.options import BuildOptions
from ascsim.operators.includes import reachable
from ascsim.operators.installed import HEADERS, LIBRARY, installed_packages, places_searched
from ascsim.operators.project import Project
from ascsim.source.errors import BuildError, Complaint, SourceError
from ascsim.source.text import verbatim

_HEADER = re.compile(r"aclnn_\w+\.h")


def build_with_operators(sources: Sequence[Path], options: BuildOptions) -> tuple[Program, Sequence[Mapping[str, Any]]]:
    """Each folder is a project. Also returns what the device's compiler would refuse in them. Raises BuildError."""
    folders = [each for each in sources if each.is_dir()]
    files = [each for each in sources if each not in folders]
    if not folders:
        return _build_with_installed(files, options), ()
    from ascsim.operators.folders import project_of

    project = project_of(folders, options.chip, options.include_dirs)
    if not files:
        raise BuildError(f"an operator needs a program that calls it, as in `ascsim run {folders[0]} main.cpp`")
    return build_with_project(project, files, options)


def build_with_project(
    project: Project, files: Sequence[Path], options: BuildOptions
) -> tuple[Program, Sequence[Mapping[str, Any]]]:
    """The package becomes part of the program. Raises BuildError."""
    from ascsim.operators.package import build_package

    for file in files:
        check_source(file)
    package = build_package(project, options)
    folders = (str(package.include_dir), str(package.include_dir.parent))
    options = replace(options, chip=package.chip, include_dirs=(*options.include_dirs, *folders))
    return _build_with_installed([*files, package.object()], _without_package_library(options)), package.refusals


def _without_package_library(options: BuildOptions) -> BuildOptions:
    return replace(options, libraries=tuple(each for each in options.libraries if each != "cust_opapi"))


def _build_with_installed(files: Sequence[Path], options: BuildOptions) -> Program:
    vendors = _installed_for(files, options)
    options = _without_package_library(options) if vendors else options
    options = replace(options, include_dirs=(*options.include_dirs, *(str(each / HEADERS) for each in vendors)))
    try:
        return build([*files, *(each / LIBRARY for each in vendors)], options)
    except SourceError as error:
        raise SourceError(*map(_explained, error.complaints)) from error


def _installed_for(files: Sequence[Path], options: BuildOptions) -> list[Path]:
    """The packages with the headers that the files want and do not have."""
    read = reachable([str(each) for each in files if each.suffix != ".o"], options.include_dirs)
    wanted = {name for content in read.values() for name in _HEADER.findall(verbatim(content))}
    wanted -= {Path(path).name for path in read}
    packages = installed_packages() if wanted else []
    holders = ([each for each in packages if (each / HEADERS / name).is_file()][:1] for name in sorted(wanted))
    return sorted({each for found in holders for each in found}, key=packages.index)


def _explained(complaint: Complaint) -> Complaint:
    header = _HEADER.search(complaint.message)
    if header is None or not re.search("file not found|No such file", complaint.message):
        return complaint
    message = f"no operator with the header {header[0]} is installed; searched {places_searched()}"
    advice = "name its project's folder among the sources, or install it and source its bin/set_env.bash"
    return replace(complaint, message=message, word=header[0], help=advice)
