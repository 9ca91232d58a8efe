"""Finds each operator's kernel and its options in a project."""

import os
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import pairwise
from pathlib import Path
from typing import Any

from ascsim.build.arguments import parse
from ascsim.build.options import BuildOptions
from ascsim.operators.bundle import Bundle, Kernel, kernel_structs
from ascsim.operators.definition import Definition, chip_of, snake_case
from ascsim.operators.includes import reachable
from ascsim.operators.libraries import Library
from ascsim.operators.library_tilings import library_fields
from ascsim.operators.project import KernelSetting, Project
from ascsim.source.errors import BuildError, Complaint, SourceError, UnsupportedError
from ascsim.source.text import verbatim

# What only speeds the device's build, or keeps its files.
_IDLE_FLAGS = re.compile(
    r"--save-temp-files|--op_relocatable_kernel_binary.*|--kernel-template-input.*|--op_super_kernel.*"
)


@dataclass(frozen=True)
class Interface:
    """What a kernel is told of its operator. The fields are those of a Kernel."""

    operator: str
    family: str
    name: str
    columns: list[tuple[str, list[int], list[int]]]
    input_count: int
    compiled_rows: list[int]
    has_computed_shapes: bool


def _interface(definition: Definition) -> Interface:
    return Interface(
        operator=definition.name,
        family=definition.family,
        name=definition.kernel_name,
        columns=[(port.name, list(port.types), list(port.formats)) for port in definition.ports],
        input_count=len(definition.inputs),
        compiled_rows=list(definition.compiled_rows),
        has_computed_shapes=any(port.has_computed_shape for port in definition.outputs),
    )


def bundle_of(
    project: Project, definitions: Sequence[Definition], tilings: Mapping[str, Any], options: BuildOptions, family: str
) -> Bundle:
    """Only for the chips of `family` must a kernel be there, with options that ascsim has. Raises BuildError."""
    kernels = []
    files: dict[str, bytes] = {}
    for definition in definitions:
        settings = [each for each in project.kernel_settings if _applies(each, definition)]
        # What is said of one operator wins.
        settings.sort(key=lambda each: bool(each.operator))
        candidates = _candidates(definition, settings)
        file = next((path for path in candidates if path.is_file()), None)
        if file is None and definition.family == family:
            problem = f"the kernel of {definition.name} is not at {candidates[0] if candidates else 'any given place'}"
            advice = "a kernel's file is named after its operator: AddCustom has add_custom.cpp"
            raise SourceError(Complaint(problem, *definition.place, "OP_ADD", advice))
        if file is not None:
            flags = [flag for each in settings for flag in each.flags]
            try:
                kernel = kernel_of(_interface(definition), file, flags, tilings, options)
            except UnsupportedError:
                if definition.family == family:
                    raise
                continue
            borrow = partial(_borrow, kernel, project.libraries)
            files |= reachable([kernel.file, *kernel.forced_includes], kernel.include_dirs, borrow)
            kernels.append(kernel)
    return Bundle(kernels, {path: verbatim(content) for path, content in files.items()})


def _borrow(kernel: Kernel, libraries: Sequence[Library], spelling: str, includer: str) -> list[str]:
    header = next(filter(None, (each.kernel_header(spelling, includer) for each in libraries)), None)
    return [kernel.borrowed.setdefault(spelling, header)] if header else []


def _applies(setting: KernelSetting, definition: Definition) -> bool:
    families = [chip.family for chip in map(chip_of, setting.units) if chip]
    is_named = setting.operator in ("", definition.name, snake_case(definition.name))
    is_in_scope = setting.scope is None or Path(definition.place[0]).is_relative_to(setting.scope)
    return is_named and is_in_scope and (not setting.units or definition.family in families)


def _candidates(definition: Definition, settings: Sequence[KernelSetting]) -> list[Path]:
    named = [each.folder / each.file for each in reversed(settings) if each.folder and each.file]
    folders = [each.folder for each in reversed(settings) if each.folder and not each.file]
    return named[:1] or [
        folder / f"{definition.file_name}{suffix}" for folder in folders for suffix in (".cpp", ".asc")
    ]


def kernel_of(
    interface: Interface,
    file: Path,
    flags: Sequence[str],
    tilings: Mapping[str, Any],
    options: BuildOptions | None = None,
) -> Kernel:
    """`flags` are the project's, and `options` those of ascsim's own command. Raises BuildError."""
    options = options or BuildOptions()
    keys = [
        key for flag in flags if flag.startswith("--tiling_key=") for key in re.split("[,;]", flag.partition("=")[2])
    ]
    if not all(key.isdecimal() for key in keys):
        raise BuildError(f"--tiling_key takes numbers with commas between them, not {','.join(keys)}")
    given = parse(
        flag for flag in flags if not _IDLE_FLAGS.fullmatch(flag) and not flag.startswith("--tiling_key=")
    ).options
    forced = given.preprocessor_flags
    key_of = {
        name: found[1] or "" for name in tilings if (found := re.fullmatch(rf"{interface.operator}(?:_(\d+))?", name))
    }
    shapes = ["the outputs' shapes"] if interface.has_computed_shapes else []
    return Kernel(
        operator=interface.operator,
        family=interface.family,
        file=os.path.abspath(file),
        name=interface.name,
        parameters=[*(name for name, _, _ in interface.columns), *shapes, "workspace", "tiling"],
        input_count=interface.input_count,
        columns=interface.columns,
        compiled_rows=interface.compiled_rows,
        structs=kernel_structs({name: tilings[name] for name in key_of}, set(library_fields())),
        struct_names={key: tilings[name]["name"] for name, key in key_of.items()},
        defines=[*given.defines, *options.defines],
        undefines=[*given.undefines, *options.undefines],
        include_dirs=[*map(os.path.abspath, (*options.include_dirs, *given.include_dirs, *given.late_include_dirs))],
        forced_includes=[
            os.path.abspath(name) if os.path.exists(name) else name
            for flag, name in pairwise(forced)
            if flag == "-include"
        ],
        auto_sync=given.auto_sync and options.auto_sync,
        optimisation=options.optimisation,
        standard=options.standard if given.standard == BuildOptions().standard else given.standard,
        debug=options.debug,
        compiler=options.compiler,
        only_keys=[*map(int, keys)],
    )
