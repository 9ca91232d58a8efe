"""Compiles an operator's host code, and asks it for its definitions."""

import json
import os
import re
import subprocess
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any

from ascsim.build import cache, dependencies
from ascsim.build.compiler import Compiler, find_compiler
from ascsim.build.coverage import SWITCH, mark_branches
from ascsim.build.driver import check_source
from ascsim.build.installation import native_dir
from ascsim.build.link import fast_linker, library_rivals, link, runtime_flags
from ascsim.build.options import BuildOptions
from ascsim.build.prelude import language_flags
from ascsim.build.processors import usable_processors
from ascsim.build.typed.reading import Reader
from ascsim.diagnose.record import read_record
from ascsim.diagnose.sources import Names
from ascsim.operators.includes import reachable
from ascsim.operators.members import describer, member_names
from ascsim.operators.project import HostSource
from ascsim.operators.version import builder_version, toolkit_folders
from ascsim.source.errors import BuildError, SourceError, UnsupportedError
from ascsim.source.text import bytes_of, verbatim
from ascsim.source.tokens import Tokens, is_name, quoted

DESCRIBE_SECONDS = 60
_PRELUDE = "ascsim/host/prelude.h"
API_PRELUDE = "ascsim/host/api_prelude.h"
_PRECOMPILED = re.compile(r"^#pragma GCC pch_preprocess .*", re.MULTILINE)
_LIBRARY_SWITCH = re.compile(r"-D(NDEBUG|_GLIBCXX_\w+)(=.*)?")
# g++ leaves the inline functions of these headers to the support object. ascsim/host/prelude.h says why.
_SHARED_HEADERS = ["settings", "library", "op_def_registry", "op_impl_registry", "tilingdata_base"]
_SHARED_HEADERS += ["platform_ascendc", "platform_infos"]
_SUPPORT = """\
#include "ascsim/host/prelude.h"
extern "C" const ascsim::HostFunctions* ascsim_functions_of(const char* name) { return ascsim_host_functions(name); }
extern "C" int ascsim_describe(int, char** arguments) {
    std::FILE* file = std::fopen(arguments[1], "w");
    return file == nullptr || std::fputs(ascsim_host_description(), file) < 0 || std::fclose(file) != 0;
}
"""


class HostCompiler:
    """Host code is written for g++, so that is used unless another compiler is chosen."""

    def __init__(self, options: BuildOptions, sources: Sequence[HostSource]) -> None:
        self.chip = options.chip
        self.compiler = self._find(options.compiler)
        switches = sorted({flag for each in sources for flag in each.flags if _LIBRARY_SWITCH.fullmatch(flag)})
        standard = "c++20" if options.standard.endswith("20") else "c++17"
        self._flags = self.compiler.flags(BuildOptions(standard=standard, debug=options.debug), kernels=False)
        self._flags += [*switches, "-DASCSIM_DESCRIBES_TILINGS", "-fno-omit-frame-pointer"]
        self._flags += ["-Wno-c++11-narrowing", "-fno-strict-return"] if self.compiler.is_clang else ["-fno-gnu-unique"]
        self._flags += [] if self.compiler.is_clang else ["-DASCSIM_SHARES_INLINE_FUNCTIONS", "-DASCSIM_OMITS_BODIES"]
        self._identity = cache.digest(self.compiler.identity, self._flags, builder_version())

    @staticmethod
    def _find(choice: str | None) -> Compiler:
        if not (choice or os.environ.get("ASCSIM_CXX")):
            with suppress(BuildError):
                return find_compiler("gcc")
        return find_compiler(choice)

    def _on(self, prelude: str) -> list[str | Path]:
        def fill(folder: Path) -> None:
            (folder / prelude).parent.mkdir(parents=True)
            include = native_dir() / "include"
            header: list[str | Path] = [f"-I{include}", "-xc++-header", include / prelude]
            self.compiler.check(self.chip, [*self._flags, *header, "-o", folder / f"{prelude}.gch"])

        folder = cache.obtain("host-prelude", cache.digest(self._identity, prelude), fill)
        if self.compiler.is_clang:
            return ["-include-pch", folder / f"{prelude}.gch", "-Xclang", "-fno-validate-pch"]
        return [f"-I{folder}", "-include", prelude, "-fpch-preprocess"]

    def _run(self, prelude: str, flags: Sequence[str], text: str, *more: str | Path) -> bytes:
        ours = [f"-I{folder}" for folder in toolkit_folders()]
        arguments = [*self._flags, *(self._on(prelude) if prelude else ()), *flags, *ours, "-xc++", "-", *more]
        return self.compiler.check(self.chip, arguments, bytes_of(text))

    def compile_text(self, text: str, prelude: str = _PRELUDE) -> Path:
        """An object from generated code. With no prelude, it is quicker."""

        def fill(folder: Path) -> None:
            self._run(prelude, ["-g0"], text, "-c", "-o", folder / "unit.o")

        return cache.obtain("host", cache.digest(self._identity, prelude, text), fill) / "unit.o"

    def compile(self, source: HostSource, prelude: str = _PRELUDE) -> Path:
        """An object. It is known by the files that the source may read, so finding it runs no compiler."""
        check_source(source.path)
        files = files_of(source)
        included = f"#include {quoted(source.path.absolute())}\n"

        def fill(folder: Path) -> list[str]:
            listing: list[str | Path] = ["-MD", "-MP", "-MF", folder / "unit.d"]
            output: list[str | Path] = ["-c", "-o", folder / "unit.o"]
            if prelude == _PRELUDE:
                text = verbatim(self._run(prelude, source.flags, included, *listing, "-E"))
                self._compile_checked(source, included, _PRECOMPILED.sub("", text), output)
            else:
                self._run(prelude, source.flags, included, *listing, *output)
            return dependencies.read_rules(folder / "unit.d")

        key = cache.digest(self._identity, prelude, source, list(files), *files.values())
        return dependencies.obtain("host", key, fill, dependencies.header_rivals()) / "unit.o"

    def _compile_checked(self, source: HostSource, included: str, text: str, output: Sequence[str | Path]) -> None:
        """With its scalar code checked, if that compiles. `text` is `included`, preprocessed."""
        tokens = Tokens(text if "GetTilingData" in text else "")
        ending = describer(member_names(tokens, _tiling_types(tokens)))
        reader = Reader(
            self.compiler, native_dir() / "include" / _PRELUDE, language_flags(self._flags), builder_version()
        )
        marked = _with_branches_marked(text) if f"-D{SWITCH}" in source.flags else text
        if (checked := reader.read(marked, is_host=True).checked) != text:
            with suppress(SourceError):
                self._run(_PRELUDE, [], checked + ending, *output)
                return
        self._run(_PRELUDE, source.flags, included + ending, *output)

    def compile_all(self, sources: Sequence[HostSource], prelude: str = _PRELUDE) -> list[Path]:
        with ThreadPoolExecutor(usable_processors()) as pool:
            return list(pool.map(partial(self.compile, prelude=prelude), sources))

    def support(self) -> Path:
        """The object that every package has."""
        text = "".join(f'#pragma implementation "{name}.h"\n' for name in _SHARED_HEADERS) + _SUPPORT

        def fill(folder: Path) -> None:
            # The pragmas have no effect on headers that are precompiled.
            include = f"-I{native_dir() / 'include'}"
            flags = [*self._flags, "-UASCSIM_OMITS_BODIES", include]
            arguments: list[str | Path] = [*flags, "-xc++", "-", "-c", "-o", folder / "unit.o"]
            self.compiler.check(self.chip, arguments, text.encode())

        return cache.obtain("host", cache.digest(self._identity, text), fill) / "unit.o"

    def describe(self, objects: Sequence[Path], link_flags: Sequence[str]) -> dict[str, Any]:
        """The settings of each definition and the registered tiling classes, as ascsim/host/library.h gives them."""

        def fill(folder: Path) -> list[str]:
            program = folder / "describe"
            flags = [*link_flags, *runtime_flags(), "-Wl,--defsym=main=ascsim_describe"]
            linked = link(self.compiler, self.chip, [*fast_linker(), *objects, *flags], program)
            variables = os.environ | {"ASCSIM_CHIP": self.chip.name, "ASCSIM_RECORD_DIR": str(folder)}
            try:
                done = subprocess.run(
                    [program, folder / "definitions.json"], env=variables, capture_output=True, timeout=DESCRIBE_SECONDS
                )
            except subprocess.TimeoutExpired as error:
                raise BuildError(f"the operators' definitions do not end within {DESCRIBE_SECONDS} s") from error
            if done.returncode != 0:
                if lacked := read_record(folder, Names(())).unsupported:
                    raise UnsupportedError(lacked[0].name)
                said = os.fsdecode(done.stderr).strip()[-400:]
                raise BuildError(
                    f"the host code fails while it defines its operators (status {done.returncode}) {said}"
                )
            program.unlink()
            return linked

        key = cache.digest(objects, link_flags, self.chip.name)
        entry = dependencies.obtain("definitions", key, fill, library_rivals(link_flags))
        return dict(json.loads((entry / "definitions.json").read_bytes()))


def host_options(options: str) -> list[str]:
    """Of options between tabs, those of the preprocessor. Others are about warnings, hardening and visibility."""
    return [*map("".join, re.findall(r"(?:^|\t)(-[DUI])\t?([^\t]+)", options))]


def files_of(source: HostSource) -> dict[str, bytes]:
    """The user's files that it may read."""
    forced = [after for flag, after in zip(source.flags, source.flags[1:], strict=False) if flag == "-include"]
    return reachable([str(source.path), *forced], [flag[2:] for flag in source.flags if flag.startswith("-I")])


def contents_of(link_flags: Sequence[str]) -> list[bytes]:
    """Of the archives and objects that are linked by their paths."""
    return [Path(each).read_bytes() for each in link_flags if each.endswith((".a", ".o")) and os.path.isfile(each)]


def _with_branches_marked(text: str) -> str:
    tokens = Tokens(text)
    mark_branches(tokens, [range(len(tokens))])
    return tokens.text()


def _tiling_types(tokens: Tokens) -> list[str]:
    """The names in each GetTilingData<...>."""
    names: list[str] = []
    for index in tokens.find("GetTilingData"):
        end = next((each for each in tokens.outermost(index) if tokens[each] in ("(", ";")), index)
        names += filter(is_name, (tokens[each] for each in range(index + 1, end)))
    return names
