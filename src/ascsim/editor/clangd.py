"""The compile commands that clangd reads. They say what the true ones do, in words that Clang knows."""

import importlib.util
import json
import os
import re
import shlex
import sysconfig
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from ascsim.build.arguments import parse
from ascsim.build.installation import native_dir
from ascsim.build.options import BuildOptions
from ascsim.build.prelude import chip_defines
from ascsim.build.unit import user_flags
from ascsim.source.errors import BuildError

# ascsim/editor.h says why.
_AS_CUDA = ("-xcuda", "--cuda-host-only", "-nocudainc", "-nocudalib", "-Xclang", "-fcuda-allow-variadic-functions")
_DEVICE_COMPILERS = ("bisheng", "ccec")
_ASCEND_C = re.compile(rb"__global__|__aicore__|<<<|kernel_operator\.h")


def _ours(header: str) -> list[str]:
    return ["-include", str(native_dir() / "include/ascsim" / header)]


def host_command(flags: Sequence[str]) -> list[str]:
    """For C++ with no kernel in it."""
    return ["clang++", *_AS_CUDA, *_ours("editor.h"), "-Wno-c++11-narrowing", *flags, f"-I{native_dir() / 'include'}"]


def kernel_command(options: BuildOptions) -> list[str]:
    flags = [f"-std={options.standard.replace('c++', 'gnu++')}", *(f"-D{each}" for each in chip_defines(options))]
    names = {each.partition("=")[0] for each in options.defines}
    # As a build's prelude has them.
    flags += ["-DASCSIM_TYPE_MACROS" if "ORIG_DTYPE_" in names else "-DASCSIM_STANDARD_HEADERS", *_ours("prelude.h")]
    return host_command([*flags, *user_flags(options, native_dir() / "include"), *options.preprocessor_flags])


def plain_command(source: Path, options: BuildOptions) -> list[str]:
    """For a file that no build describes."""
    include = native_dir() / "include"
    if source.suffix == ".c":
        return ["clang", *user_flags(options, include), f"-I{include}"]
    options = replace(options, preprocessor_flags=tuple(f"-idirafter{each}" for each in _pytorch_folders()))
    if source.suffix in (".asc", ".cce") or _ASCEND_C.search(source.read_bytes()):
        return kernel_command(options)
    return host_command(["-std=gnu++17", *user_flags(options, include), *options.preprocessor_flags])


def _pytorch_folders() -> list[str]:
    torch = importlib.util.find_spec("torch")
    roots = (torch and torch.submodule_search_locations) or ()
    folders = [f"{root}/{each}" for root in roots for each in ("include", "include/torch/csrc/api/include")]
    return [*folders, sysconfig.get_path("include")]


def commands_in(database: Path, notes: list[str]) -> Iterator[tuple[Path, Path, list[str]]]:
    """Of each entry of CMake's: its source, the folder that it runs in, and its command for clangd."""
    try:
        entries = [
            (
                Path(each["directory"], each["file"]),
                Path(each["directory"]),
                each.get("arguments") or shlex.split(each["command"]),
            )
            for each in json.loads(os.fsdecode(database.read_bytes()))
        ]
    except (ValueError, LookupError, TypeError, AttributeError, RecursionError):
        notes.append(f"{database} is damaged, and was left out")
        return
    for source, folder, (compiler, *flags) in (each for each in entries if each[2]):
        own = [each for each in flags if os.path.normpath(folder / each) != os.path.normpath(source)]
        if Path(compiler).name not in _DEVICE_COMPILERS:
            yield source, folder, [compiler, *own] if source.suffix == ".c" else host_command(own)
            continue
        try:
            options = parse(flags).options
        except BuildError as error:
            notes.append(f"the command of {source} in {database} was left out: {error}")
            continue
        folders = tuple(str(folder / each) for each in (*options.include_dirs, *options.late_include_dirs))
        yield source, folder, kernel_command(replace(options, include_dirs=folders, late_include_dirs=()))
