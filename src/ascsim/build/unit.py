"""Compiles one source file into a cached object."""

import json
import os
import re
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cache as remembered
from functools import cached_property, partial
from pathlib import Path
from typing import Any

from ascsim.build import cache
from ascsim.build.compiler import Compiler
from ascsim.build.coverage import SWITCH
from ascsim.build.installation import is_our_header, native_dir
from ascsim.build.options import NO_FINAL_FLUSH, BuildOptions, workspace_parameter
from ascsim.build.prelude import Prelude, chip_defines, obtain_prelude, take_switches
from ascsim.source.errors import BuildError, SourceError
from ascsim.source.text import bytes_of, verbatim
from ascsim.source.tokens import Tokens, files_entered, own_files_entered

_KERNEL_HEADERS = ("/kernel_operator.h", "/cpu_debug_launch.h", "/ascsim/keywords.h")
_MAY_BE_ASCEND_C = re.compile(r"__global__|aicore|<< ?<")
_LAUNCH = re.compile(r"<< ?<")
_CUBE_KERNEL = re.compile(r"__mix__|__cube__|KERNEL_TYPE_(MIX_)?AIC|REGIST_MATMUL_OBJ")
_TILING_API = re.compile(r'^#include ["<]tiling/tiling_api\.h', re.MULTILINE)
_FACTS = "facts.json"
_CLASH = re.compile(r"redefinition|redeclared|ambiguous|conflict")


@dataclass(frozen=True)
class Unit:
    """A cache entry with an object file."""

    folder: Path
    text: str = field(default="", compare=False, repr=False)  # The source, preprocessed.

    @property
    def object(self) -> Path:
        return self.folder / "unit.o"

    @cached_property
    def facts(self) -> dict[str, Any]:
        """What `translate` learned about it. Host code has none."""
        path = self.folder / _FACTS
        return dict(json.loads(path.read_bytes())) if path.exists() else {}


def compile_source(source: Path, compiler: Compiler, options: BuildOptions) -> list[Unit]:
    """The source as the vector side, and also as the cube side if cube cores may run any of it."""
    cube_side: Callable[[], Unit] = partial(_compile_side, source, compiler, replace(options, cube_side=True))
    if _mentions(source, _CUBE_KERNEL) and not options.chip.unified_core:
        from concurrent.futures import ThreadPoolExecutor

        # The cube side is likely to be needed, so it is compiled meanwhile.
        with ThreadPoolExecutor(1) as pool:
            cube = pool.submit(cube_side)
            unit = _compile_side(source, compiler, options)
        cube_side = cube.result
    else:
        unit = _compile_side(source, compiler, options)
    if options.cube_only and unit.facts.get("uses_vector_cores"):
        return compile_source(source, compiler, replace(options, cube_only=False))
    if unit.facts.get("uses_cube_cores"):
        return [unit, cube_side()]
    if unit.facts.get("offers_functions") and not options.chip.unified_core:
        # It may be meant for vector cores alone. If a cube core does call it, the linker says so.
        with suppress(BuildError):
            return [unit, cube_side()]
    return [unit]


def _mentions(source: Path, pattern: re.Pattern[str]) -> bool:
    """A guess from the file's own text, for choices that change only the speed of a build."""
    with suppress(OSError):
        return source.is_file() and pattern.search(verbatim(source.read_bytes())) is not None
    return False


def _compile_side(source: Path, compiler: Compiler, options: BuildOptions) -> Unit:
    """Compiles Ascend C with rewriting and checks, and a unit of host code alone as it is."""
    if options.language == "c" or (options.language is None and source.suffix == ".c"):
        return _compile_host(source, compiler, options, "c")
    is_old = re.search(r"98|03|0x|11|14|1y", options.standard)
    # The tiling API is larger than most programs, and too rarely used to be in every prelude.
    tiles = _mentions(source, _TILING_API)
    usable = replace(options, standard="c++17") if is_old else options
    prelude = obtain_prelude(compiler, usable, standard_headers=options.standard_headers, tiling_headers=tiles)
    text, switches = _preprocess(source, prelude, options)
    given = {define.partition("=")[0] for define in options.defines}
    # The source itself defines a macro that our headers read, such as ASCENDC_DUMP.
    if own := [switch for switch in switches if switch.partition("=")[0] not in given]:
        return _compile_side(source, compiler, replace(options, defines=(*options.defines, *own)))
    if options.language != "asc" and source.suffix.lower() != ".asc" and not _is_ascend_c(text, prelude):
        return _compile_host(source, compiler, options, "c++")
    if is_old:
        raise BuildError(f"{source} is Ascend C, which needs C++17 or later, not -std={options.standard}")
    try:
        return _compile_kernels(source, text, prelude, options)
    except BuildError as error:
        # The prelude has standard headers that the source may not include, and whose names it may use itself.
        if not any(_CLASH.search(each.message) for each in error.complaints[:1]):
            raise
    prelude = obtain_prelude(compiler, options, standard_headers=False)
    text = _preprocess(source, prelude, options)[0]
    return _compile_kernels(source, text, prelude, options)


def _is_ascend_c(text: str, prelude: Prelude) -> bool:
    """Whether it includes the API, or has a device qualifier or a launch outside its strings."""
    named = (file for file in files_entered(text) if file.endswith(_KERNEL_HEADERS))
    if any(Path(file).is_relative_to(os.path.normpath(prelude.stand_ins)) or is_our_header(file) for file in named):
        return True
    if not _MAY_BE_ASCEND_C.search(text):
        return False
    from ascsim.build.functions import bracketed_qualifier
    from ascsim.build.kernels import launches

    tokens = Tokens(text)
    is_qualified = any(bracketed_qualifier(tokens, index) for index in tokens.find("["))
    return is_qualified or bool(launches(tokens) or tokens.find("__global__", "__aicore__"))


def _cube_text(source: Path, text: str, prelude: Prelude, options: BuildOptions) -> str:
    """The source as the cube side sees it, if that could change the cores of a kernel that names none."""
    chip = options.chip
    if options.cube_side or chip.unified_core or options.default_kind != "Undeclared" or "__global__" not in text:
        return ""
    return _with_macros(chip.cube_macros, source, text, prelude, options)


def _host_text(source: Path, text: str, prelude: Prelude, options: BuildOptions) -> str:
    """The source as a real host's compile sees it, if it has launches and that could change its host code."""
    has_launches = options.standard_headers and (_LAUNCH.search(text) or _mentions(source, _LAUNCH))
    return _with_macros({}, source, text, prelude, options) if has_launches else ""


def _with_macros(macros: Mapping[str, int], source: Path, text: str, prelude: Prelude, options: BuildOptions) -> str:
    """The source with these in place of its side's macros. Empty if it mentions none that differ."""
    own = options.side_macros
    differing = re.compile("|".join(macros.keys() ^ own.keys()))
    entered = (Path(file) for file in own_files_entered(text) if not is_our_header(file))
    files = (file for file in entered if not file.is_relative_to(os.path.normpath(prelude.folder)))
    if not any(map(differing.search, options.defines)) and not any(_mentions(file, differing) for file in files):
        return ""
    # The vector side's prelude serves, so that nothing waits for another.
    changes = [*(f"#undef {name}" for name in own), *(f"#define {name} {value}" for name, value in macros.items()), ""]
    header = cache.obtain("macros", cache.digest(changes), lambda folder: _write(folder / "side.h", changes)) / "side.h"
    try:
        return _preprocess(
            source, prelude, replace(options, preprocessor_flags=("-include", str(header), *options.preprocessor_flags))
        )[0]
    except SourceError:
        return ""  # It is for vector cores alone, and may say so with #error.


def _write(path: Path, lines: list[str]) -> None:
    path.write_text("\n".join(lines), encoding="ascii")


def user_flags(options: BuildOptions, ours: Path) -> list[str]:
    """The macros and folders asked for. A folder of our headers, such as the toolkit's, is looked for under `ours`."""
    include = os.path.realpath(native_dir() / "include")
    flags = [f"-D{define}" for define in options.defines] + [f"-U{name}" for name in options.undefines]
    for folder in (*options.include_dirs, *options.late_include_dirs):
        real = Path(os.path.realpath(folder))
        is_ours = real.is_relative_to(include)
        flags.append(f"-I{ours / real.relative_to(include) if is_ours else Path(folder).absolute()}")
    return flags


def preprocess(source: Path, compiler: Compiler, options: BuildOptions) -> str:
    """The user's own code, as the vector side sees it."""
    prelude = obtain_prelude(compiler, options, standard_headers=options.standard_headers)
    return _preprocess(source, prelude, options)[0]


def _preprocess(source: Path, prelude: Prelude, options: BuildOptions) -> tuple[str, list[str]]:
    compiler = prelude.compiler
    flags = [*compiler.flags(options, kernels=True), *(f"-D{each}" for each in chip_defines(options))]
    flags += [] if compiler.is_clang else ["-fno-working-directory"]
    arguments = [*flags, *user_flags(options, prelude.stand_ins), *prelude.preprocessor_flags]
    arguments += [*options.preprocessor_flags, "-E", "-xc++", source]
    return take_switches(verbatim(compiler.check(options.chip, arguments)))


@remembered
def driver_version() -> str:
    package = Path(__file__).parents[1]
    files = sorted([*package.glob("build/**/*.py"), *package.glob("source/*.py")])
    return cache.digest(*(path.read_bytes() for path in files))


def _compile_kernels(source: Path, text: str, prelude: Prelude, options: BuildOptions) -> Unit:
    cube_text, host_text = _cube_text(source, text, prelude, options), _host_text(source, text, prelude, options)

    def fill(folder: Path) -> None:
        from ascsim.build.translate import translate

        facts = translate(text, prelude, options, Unit(folder).object, cube_text, host_text)
        (folder / _FACTS).write_text(json.dumps(facts), encoding="ascii")

    choices = (options.auto_sync, options.watches_integers, options.freed_ub, options.chip.family, options.default_kind)
    linking = (options.exports, options.relocatable)
    switches = workspace_parameter(options), SWITCH in options.defines, NO_FINAL_FLUSH in options.defines
    texts = map(bytes_of, (text, cube_text, host_text))
    key = cache.digest(*texts, prelude.folder.name, choices, linking, switches, driver_version())
    return Unit(cache.obtain("unit", key, fill), text)


def _compile_host(source: Path, compiler: Compiler, options: BuildOptions, language: str) -> Unit:
    flags = [flag for flag in compiler.flags(options, kernels=False) if language != "c" or "++" not in flag]
    flags += [flag for flag in options.host_flags if language == "c" or not flag.startswith("-std=")]
    include = native_dir() / "include"
    arguments: list[str | Path] = [*flags, *user_flags(options, include), "-I", include, *options.preprocessor_flags]
    text = compiler.check(options.chip, [*arguments, f"-x{language}", source, "-E"])

    def fill(folder: Path) -> None:
        # From the text that is its key, since the source may have been saved again meanwhile.
        kind = "-xcpp-output" if language == "c" else "-xc++-cpp-output"
        compiler.check(options.chip, [*flags, kind, "-", "-c", "-o", Unit(folder).object], text)

    return Unit(cache.obtain("unit", cache.digest(text, compiler.identity, flags), fill), verbatim(text))
