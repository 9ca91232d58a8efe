"""Finds a project's sources and options in folders that have op_host/ and op_kernel/."""

import json
import os
import re
import shlex
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from ascsim.operators.cmake_calls import UNKNOWN, calls_of, sections
from ascsim.operators.definition import unit_of
from ascsim.operators.kernel_table import TABLE_NAME, table_settings
from ascsim.operators.libraries import NO_PRODUCT, SOURCE_SUFFIXES, Library
from ascsim.operators.opbase import add_opbase, is_opbase
from ascsim.operators.project import HostSource, KernelSetting, Project
from ascsim.source.errors import BuildError, Complaint, SourceError, UnsupportedError
from ascsim.spec.chips import Chip

MOST_NAMED = 4
_HANDWRITTEN_API = re.compile(r"aclnn_\w+")
# A library keeps what is for one generation of chips in a folder or file such as arch22.
_GENERATION = re.compile(r"(?:^|[/_])arch(\d\d)(?=[/_.])")
_GENERATIONS = {2201: ("22", "32")}
_LIBRARY_KEYWORDS = ("OPTYPE", "ACLNNTYPE", "COMPUTE_UNIT", "TILING_DIR", "DISABLE_IN_OPP", "DEPENDENCIES")


def project_of(folders: Sequence[Path], chip: Chip, include_dirs: Sequence[str] = ()) -> Project:
    """One package for them all. Raises BuildError."""
    project = Project()
    for folder in dict.fromkeys(Path(os.path.abspath(each)) for each in folders):
        _check(folder)
        _add(project, folder, chip)
    for checkout in filter(is_opbase, (Path(os.path.abspath(each)) for each in include_dirs)):
        add_opbase(project, checkout)
    return project


def _check(folder: Path) -> None:
    for part in ("op_host", "op_kernel"):
        if not (folder / part).is_dir():
            inner = sorted(str(each.parent.relative_to(folder)) for each in folder.glob(f"*/{part}"))
            advice = f"; name one of the folders in it, such as {', '.join(inner[:MOST_NAMED])}" if inner else ""
            raise BuildError(f"{folder} is not an operator project: it has no {part}/{advice}")


def _add(project: Project, folder: Path, chip: Chip) -> None:
    variables = _presets(folder) | {"ASCEND_COMPUTE_UNIT": unit_of(chip), "CMAKE_BUILD_TYPE": "Release"}
    calls = calls_of(folder, variables)
    # A project of its own has all that it needs.
    library = None if any(each.name == "project" for each in calls) else Library.around(folder)
    host_flags = [f"-I{folder / part}" for part in ("op_host", "op_kernel")]
    settings = [KernelSetting(folder=folder / "op_kernel")]
    for table in library.named(TABLE_NAME, folder)[:1] if library else ():
        settings += table_settings(Path(table), unit_of(chip))
    own = [*_GENERATIONS.get(chip.npu_arch, (str(chip.npu_arch)[:2],))]
    project.vendor = variables.get("vendor_name") or project.vendor
    for where, name, arguments in calls:
        settings += kernel_settings(name, arguments, folder / "op_kernel")
        host_flags += () if where.is_relative_to(folder / "op_kernel") else _host_flags(name, arguments, where)
        project.vendor = arguments[0] if name == "vendor_name" and arguments else project.vendor
        given = sections(arguments, *_LIBRARY_KEYWORDS)
        places = dict(zip(given["COMPUTE_UNIT"], given["TILING_DIR"], strict=False))
        own += _GENERATION.findall(f"{places.get(unit_of(chip))}/")
    if any(UNKNOWN in flag for flag in (*host_flags, *(flag for each in settings for flag in each.flags))):
        raise UnsupportedError("an option that comes from execute_process; `ascsim exec` builds such a project")
    project.kernel_settings += [replace(each, scope=folder) for each in settings]
    project.libraries += [library] if library else []

    def source_of(path: Path, *more: str) -> HostSource:
        source = HostSource(path, (*host_flags, *more))
        return library.with_headers(source) if library else source

    sources = [*_sources(folder / "op_host")]
    if not sources:
        raise BuildError(f"{folder / 'op_host'} has no C++ file")
    named = {os.path.basename(word) for each in calls for word in each.arguments}
    api_folders = [each for each in (folder / "op_api", folder / "op_host/op_api") if each.is_dir()]
    for path in (*sources, *(path for each in api_folders for path in _sources(each))):
        if path not in sources or _HANDWRITTEN_API.fullmatch(path.stem):
            project.api_sources.append(source_of(path, *(f"-I{each}" for each in api_folders)))
        elif any(each not in own for each in _GENERATION.findall(str(path.relative_to(folder)))):
            project.spare_sources.append(source_of(path))
        # A library's own build finds its sources by their endings, and takes this ending only when it is told to.
        elif library and path.stem.endswith("_proto") and path.name not in named:
            project.optional_sources.append(source_of(path))
        else:
            project.host_sources.append(source_of(path))
    for path in library.definers_for(api_folders) if library else ():
        if all(each.path != path for each in project.api_sources):
            project.api_sources.append(source_of(path, *(f"-I{each}" for each in api_folders)))


def _sources(top: Path) -> Iterator[Path]:
    for folder, inner, names in os.walk(top):
        inner[:] = sorted(name for name in inner if name != "op_api" and not NO_PRODUCT.fullmatch(name))
        yield from (Path(folder, name) for name in sorted(names) if name.endswith(SOURCE_SUFFIXES) and name[0] != ".")


def _presets(folder: Path) -> dict[str, str]:
    """The variables that the project's own build would start with. Raises BuildError."""
    path = folder / "CMakePresets.json"
    if not path.exists():
        return {}
    try:
        document = json.loads(path.read_bytes().decode("utf-8-sig", "replace"))
    except json.JSONDecodeError as error:
        raise SourceError(Complaint(f"{path.name} is not JSON: {error.msg}", str(path), error.lineno)) from error
    except (OSError, ValueError, RecursionError) as error:
        raise BuildError(f"cannot read {path}: {getattr(error, 'strerror', None) or error}") from error
    try:
        presets = document.get("configurePresets", [])
        # A project's build.sh asks for the preset "default".
        chosen = [each for each in presets if each.get("name") == "default"] or presets
        given = _inherited(chosen[0], {each.get("name"): each for each in presets}) if chosen else {}
        values = {name: each["value"] if isinstance(each, dict) else each for name, each in given.items()}
    except (AttributeError, LookupError, TypeError, RecursionError) as error:
        raise BuildError(f"{path} does not have configurePresets and their cacheVariables as CMake wants") from error
    if wrong := next((name for name, each in values.items() if not isinstance(each, str | bool | None)), None):
        raise BuildError(f"{path}: {wrong} must be a string")
    texts = {name: str(each).replace("${sourceDir}", str(folder)) for name, each in values.items() if each is not None}
    return {name: text for name, text in texts.items() if name.isidentifier() and text.isprintable()}


def _inherited(preset: Mapping[str, Any], presets: Mapping[str, Any]) -> dict[str, Any]:
    """Its own variables win, and then those of its first parent."""
    parents = preset.get("inherits", [])
    variables: dict[str, Any] = {}
    for name in reversed([parents] if isinstance(parents, str) else parents):
        variables |= _inherited(presets[name], presets) if name in presets else {}
    return variables | dict(**preset.get("cacheVariables", {}))


def _host_flags(name: str, arguments: Sequence[str], folder: Path) -> list[str]:
    values = arguments[name.startswith("target_") :]
    values = [each for each in values if each not in ("PRIVATE", "PUBLIC", "INTERFACE", "SYSTEM") and "$<" not in each]
    if name.endswith("include_directories"):
        # Those that name the author's toolkit are not here.
        return [f"-I{folder / each}" for each in values if each and (folder / each).is_dir() and each != "/include"]
    if name.endswith(("compile_definitions", "add_definitions")):
        return [f"-D{each.removeprefix('-D')}" for each in values if re.match(r"(-D)?[A-Za-z_]", each)]
    is_for_host = name in ("target_compile_options", "add_compile_options")
    return [each for each in values if is_for_host and re.match(r"-D[A-Za-z_]", each)]


def kernel_settings(name: str, arguments: Sequence[str], base: Path) -> list[KernelSetting]:
    """What a call of CMake says of kernels. Their paths start from `base`."""
    if name in ("add_ops_compile_options", "npu_op_kernel_options"):
        given = sections(arguments[name.startswith("npu") :], "OP_NAME", "COMPUTE_UNIT", "OPTIONS")
        operator = _first(given, "OP_NAME") or _first(given, "")
        setting = KernelSetting("" if operator == "ALL" else operator, tuple(given["COMPUTE_UNIT"]))
        return [replace(setting, flags=_flags(given["OPTIONS"], base))]
    if name == "npu_op_kernel_sources":
        given = sections(arguments[1:], "OP_TYPE", "OP_NAME", "KERNEL_DIR", "COMPUTE_UNIT", "KERNEL_FILE")
        operator, folder = _first(given, "OP_TYPE") or _first(given, "OP_NAME"), base / _first(given, "KERNEL_DIR")
        return [KernelSetting(operator, tuple(given["COMPUTE_UNIT"]), folder, _first(given, "KERNEL_FILE"))]
    if name == "add_kernel_sources":
        given = sections(
            arguments, "KERNEL_SRC", "COMPUTE_UNITS", "SIMPLIFIED_KEY", "AUTO_SYNC", "IMPL_MODE", "OPTIONS"
        )
        file = _first(given, "KERNEL_SRC").removesuffix(".cpp")
        flags = ["--cce-auto-sync=off"] * (_first(given, "AUTO_SYNC").lower() == "false") + given["OPTIONS"]
        return [KernelSetting("", tuple(given["COMPUTE_UNITS"]), base, file and f"{file}.cpp", _flags(flags, base))]
    return []


def _first(given: Mapping[str, Sequence[str]], keyword: str) -> str:
    return next(iter(given[keyword]), "")


def _flags(options: Sequence[str], base: Path) -> tuple[str, ...]:
    """One option may hold several."""
    flags: list[str] = []
    for option in options:
        try:
            flags += shlex.split(option) if re.search(r"\s-|^-\w+\s", option) else [option]
        except ValueError as error:
            raise BuildError(f"the kernel option {option} has a quotation mark with no partner") from error
    return tuple(f"-I{base / flag[2:]}" if flag.startswith("-I") and flag[2:] else flag for flag in flags)
