"""Compiles one source file into a cached object."""

import re
from dataclasses import dataclass
from functools import cache as remembered
from pathlib import Path

from ascsim.build import cache
from ascsim.build.compiler import Compiler
from ascsim.build.errors import BuildError
from ascsim.build.installation import native_dir
from ascsim.build.options import BuildOptions
from ascsim.build.prelude import Prelude, chip_defines, obtain_prelude
from ascsim.build.tokens import Tokens

_ASCEND_C = re.compile(r'__global__|__aicore__|<< ?<|/(?:kernel_operator|cpu_debug_launch|ascsim/keywords)\.h"')
_CLASH = re.compile(r"redefinition|redeclared|ambiguous|conflict")


@dataclass(frozen=True)
class Unit:
    """A cache entry with an object file."""

    folder: Path

    @property
    def object(self) -> Path:
        return self.folder / "unit.o"


def compile_unit(source: Path, compiler: Compiler, options: BuildOptions) -> Unit:
    """Compiles Ascend C with rewriting and checks, and a unit of host code alone as it is."""
    if source.suffix == ".c":
        return _compile_host(source, compiler, options, "c")
    prelude = obtain_prelude(compiler, options)
    text = _preprocess(source, prelude, options)
    if source.suffix != ".asc" and not _ASCEND_C.search(text):
        return _compile_host(source, compiler, options, "c++")
    try:
        return _compile_kernels(text, prelude, options)
    except BuildError as error:
        # The prelude has standard headers that the source may not include, and whose names it may use itself.
        if not _CLASH.search(str(error)):
            raise
    prelude = obtain_prelude(compiler, options, standard_headers=False)
    return _compile_kernels(_preprocess(source, prelude, options), prelude, options)


def _user_flags(options: BuildOptions) -> list[str]:
    folders = [f"-I{Path(folder).absolute()}" for folder in options.include_dirs]
    return [*(f"-D{define}" for define in options.defines), *folders]


def _run(compiler: Compiler, options: BuildOptions, arguments: list[str | Path], text: bytes = b"") -> bytes:
    done = compiler.run(arguments, text)
    if done.returncode != 0:
        from ascsim.build.failures import explain_failure

        raise explain_failure(done.stderr, options.chip)
    return done.stdout


def _preprocess(source: Path, prelude: Prelude, options: BuildOptions) -> str:
    compiler = prelude.compiler
    flags = [*compiler.flags(options, kernels=True), *(f"-D{each}" for each in chip_defines(options))]
    flags += [] if compiler.is_clang else ["-fno-working-directory"]
    arguments = [*flags, *_user_flags(options), *prelude.preprocessor_flags, "-E", "-xc++", source]
    return _run(compiler, options, arguments).decode("latin-1")


@remembered
def _driver_version() -> str:
    return cache.digest(*(path.read_bytes() for path in sorted(Path(__file__).parent.glob("*.py"))))


def _compile_kernels(text: str, prelude: Prelude, options: BuildOptions) -> Unit:
    compiler = prelude.compiler
    flags = compiler.flags(options, kernels=True)

    def fill(folder: Path) -> None:
        from ascsim.build.rewrite import rewrite

        tokens = Tokens(text)
        rewrite(tokens, auto_sync=options.auto_sync)
        on_prelude, rewritten = prelude.before(tokens.text())
        _run(
            compiler, options, [*flags, *on_prelude, "-c", "-", "-o", Unit(folder).object], rewritten.encode("latin-1")
        )

    key = cache.digest(text.encode("latin-1"), prelude.folder.name, flags, options.auto_sync, _driver_version())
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
        _run(compiler, options, [*arguments, "-c", "-o", Unit(folder).object])

    text = _run(compiler, options, [*arguments, "-E"])
    return Unit(cache.obtain("unit", cache.digest(text, compiler.identity, flags), fill))
