"""Compiles one source file into a cached object."""

import json
import re
from dataclasses import dataclass, replace
from functools import cache as remembered
from functools import cached_property
from pathlib import Path
from typing import Any

from ascsim.build import cache
from ascsim.build.compiler import Compiler
from ascsim.build.errors import BuildError
from ascsim.build.installation import native_dir
from ascsim.build.options import BuildOptions
from ascsim.build.prelude import Prelude, chip_defines, obtain_prelude, take_switches

_ASCEND_C = re.compile(r'__global__|__aicore__|<< ?<|/(?:kernel_operator|cpu_debug_launch|ascsim/keywords)\.h"')
_FACTS = "facts.json"
_CLASH = re.compile(r"redefinition|redeclared|ambiguous|conflict")


@dataclass(frozen=True)
class Unit:
    """A cache entry with an object file."""

    folder: Path

    @property
    def object(self) -> Path:
        return self.folder / "unit.o"

    @cached_property
    def facts(self) -> dict[str, Any]:
        """What `translate` learned about it. Host code has none."""
        path = self.folder / _FACTS
        return dict(json.loads(path.read_bytes())) if path.exists() else {}


def compile_source(source: Path, compiler: Compiler, options: BuildOptions) -> list[Unit]:
    """The source as the vector side, and also as the cube side if it has kernels for cube cores."""
    unit = _compile_side(source, compiler, options)
    if not unit.facts.get("uses_cube_cores"):
        return [unit]
    return [unit, _compile_side(source, compiler, replace(options, cube_side=True))]


def _compile_side(source: Path, compiler: Compiler, options: BuildOptions) -> Unit:
    """Compiles Ascend C with rewriting and checks, and a unit of host code alone as it is."""
    if source.suffix == ".c":
        return _compile_host(source, compiler, options, "c")
    prelude = obtain_prelude(compiler, options)
    text, switches = _preprocess(source, prelude, options)
    given = {define.partition("=")[0] for define in options.defines}
    # The source itself defines a macro that our headers read, such as ASCENDC_DUMP.
    if own := [switch for switch in switches if switch.partition("=")[0] not in given]:
        return _compile_side(source, compiler, replace(options, defines=(*options.defines, *own)))
    if source.suffix.lower() != ".asc" and not _ASCEND_C.search(text):
        return _compile_host(source, compiler, options, "c++")
    try:
        return _compile_kernels(text, prelude, options)
    except BuildError as error:
        # The prelude has standard headers that the source may not include, and whose names it may use itself.
        if not any(_CLASH.search(each.message) for each in error.complaints[:1]):
            raise
    prelude = obtain_prelude(compiler, options, standard_headers=False)
    return _compile_kernels(_preprocess(source, prelude, options)[0], prelude, options)


def _user_flags(options: BuildOptions) -> list[str]:
    folders = [f"-I{Path(folder).absolute()}" for folder in options.include_dirs]
    return [*(f"-D{define}" for define in options.defines), *folders]


def _preprocess(source: Path, prelude: Prelude, options: BuildOptions) -> tuple[str, list[str]]:
    compiler = prelude.compiler
    flags = [*compiler.flags(options, kernels=True), *(f"-D{each}" for each in chip_defines(options))]
    flags += [] if compiler.is_clang else ["-fno-working-directory"]
    arguments = [*flags, *_user_flags(options), *prelude.preprocessor_flags, "-E", "-xc++", source]
    return take_switches(compiler.check(options.chip, arguments).decode("latin-1"))


@remembered
def _driver_version() -> str:
    return cache.digest(*(path.read_bytes() for path in sorted(Path(__file__).parent.glob("*.py"))))


def _compile_kernels(text: str, prelude: Prelude, options: BuildOptions) -> Unit:
    def fill(folder: Path) -> None:
        from ascsim.build.translate import translate

        facts = translate(text, prelude, options, Unit(folder).object)
        (folder / _FACTS).write_text(json.dumps(facts), encoding="ascii")

    key = cache.digest(
        text.encode("latin-1"), prelude.folder.name, options.auto_sync, options.chip.family, _driver_version()
    )
    return Unit(cache.obtain("unit", key, fill))


def _compile_host(source: Path, compiler: Compiler, options: BuildOptions, language: str) -> Unit:
    flags = [flag for flag in compiler.flags(options, kernels=False) if language != "c" or not flag.startswith("-std=")]
    arguments: list[str | Path] = [
        *flags,
        *_user_flags(options),
        "-I",
        native_dir() / "include",
        f"-x{language}",
        source,
    ]

    def fill(folder: Path) -> None:
        compiler.check(options.chip, [*arguments, "-c", "-o", Unit(folder).object])

    text = compiler.check(options.chip, [*arguments, "-E"])
    return Unit(cache.obtain("unit", cache.digest(text, compiler.identity, flags), fill))
