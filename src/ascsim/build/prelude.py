"""The precompiled header, and the stand-ins that let a unit be preprocessed without reading it.

Preprocessing starts from the prelude's macros, include guards among them, and finds an empty file for each of our
headers that the prelude holds. What comes out is the user's own code, which is then compiled on top of the prelude.
"""

import json
import os
import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache as remembered
from pathlib import Path

from ascsim.build import cache, dependencies
from ascsim.build.compiler import Compiler
from ascsim.build.installation import headers, native_dir
from ascsim.build.options import BuildOptions
from ascsim.source.errors import BuildError
from ascsim.source.text import bytes_of, verbatim
from ascsim.source.tokens import files_entered, quoted

_LIBRARY_SWITCH = re.compile(r"NDEBUG|_GLIBCXX_\w+|_LIBCPP_\w+|_\w+_SOURCE|_FILE_OFFSET_BITS")
_SWITCH = re.compile(r'__ascsim_switch__ "(\w+)" ?([^;]*);')
_CONDITION = re.compile(rb"\n#(?:if|elif)[^\n]*")


@dataclass(frozen=True)
class Prelude:
    """A cache entry with the precompiled header, its macros and the stand-ins."""

    compiler: Compiler
    folder: Path
    language_flags: tuple[str, ...]
    version: str

    @property
    def header(self) -> Path:
        return native_dir() / "include/ascsim/prelude.h"

    @property
    def stand_ins(self) -> Path:
        return self.folder / "include"

    @property
    def preprocessor_flags(self) -> list[str | Path]:
        return ["-include", self.folder / "macros.h", "-I", self.stand_ins, "-I", native_dir() / "include"]

    def before(self, text: str) -> tuple[list[str | Path], str]:
        """The flags and the input that compile preprocessed text on top of the prelude."""
        header = self.folder / "prelude.pch"
        if not self.compiler.is_clang:
            return ["-xc++-cpp-output"], f"#pragma GCC pch_preprocess {quoted(header)}\n{text}"
        return ["-xc++", "-include-pch", header, "-Xclang", "-fno-validate-pch"], self.undefining(text) + text

    def undefining(self, text: str) -> str:
        """Clang expands macros even in preprocessed text, so a name that the user has undefined must be so again."""
        macros = set(json.loads((self.folder / "macros.json").read_bytes()))
        return "".join(f"#undef {name}\n" for name in sorted(macros.intersection(re.findall(r"\w+", text))))


def language_flags(flags: Sequence[str]) -> tuple[str, ...]:
    """Those that change what the source means: its standard and its macros."""
    return tuple(flag for flag in flags if flag.startswith(("-std=", "-D")))


def take_switches(text: str) -> tuple[str, list[str]]:
    """Preprocessed text without the stand-in's report, and the report: the switches that kernel_operator.h met."""
    return _SWITCH.sub("", text), [f"{name}={value.strip()}" for name, value in _SWITCH.findall(text)]


def chip_defines(options: BuildOptions) -> list[str]:
    """What the device's compiler predefines."""
    macros = {**options.side_macros, "ASCSIM_CUBE_SIDE": 1} if options.cube_side else options.side_macros
    return ["__CCE__=1", *(f"{name}={value}" for name, value in macros.items())]


def obtain_prelude(
    compiler: Compiler, options: BuildOptions, *, standard_headers: bool = True, tiling_headers: bool = False
) -> Prelude:
    """The prelude for these options. It is shared by all that differ only in macros which it does not read."""
    include = native_dir() / "include"
    text, tested, version = _header_facts()
    defines = [define for define in chip_defines(options) if _name(define).encode() in text]
    defines += [each for each in options.defines if _name(each) in tested or _LIBRARY_SWITCH.fullmatch(_name(each))]
    defines += ["ASCSIM_STANDARD_HEADERS"] if standard_headers else []
    defines += ["ASCSIM_TILING_HEADERS"] if tiling_headers else []
    defines += ["ASCSIM_TYPE_MACROS"] if any(each.startswith("ORIG_DTYPE_") for each in options.defines) else []
    flags = [*compiler.flags(options, kernels=True), *(f"-D{define}" for define in defines), f"-I{include}"]

    def run(*arguments: str | Path) -> str:
        done = compiler.run([*flags, *arguments, include / "ascsim/prelude.h"])
        if done.returncode != 0:
            raise BuildError(f"{compiler.path} cannot compile ascsim's headers:\n{os.fsdecode(done.stderr).rstrip()}")
        return verbatim(done.stdout)

    def fill(folder: Path) -> list[str]:
        timeless = ["-Xclang", "-fno-pch-timestamp", "-fpch-instantiate-templates"] if compiler.is_clang else []
        run("-xc++-header", *timeless, "-o", folder / "prelude.pch")
        macros = run("-xc++", "-DASCSIM_REWRITING", "-E", "-dM")
        (folder / "macros.h").write_bytes(bytes_of(macros))
        (folder / "macros.json").write_text(json.dumps(re.findall(r"#define (\w+)", macros)), encoding="ascii")
        held = files_entered(run("-xc++", "-E"))
        for name, content in headers().items():
            stand_in = folder / "include" / name
            stand_in.parent.mkdir(parents=True, exist_ok=True)
            origin = bytes_of(f"#line 1 {quoted(include / name)}\n")
            stand_in.write_bytes(b"" if os.path.normpath(include / name) in held else origin + content)
        switches = sorted(name for name in tested if name.startswith("ASCENDC_") or name == "NDEBUG")
        echoes = [f'#ifdef {name}\n__ascsim_switch__ "{name}" {name};\n#endif\n' for name in switches]
        (folder / "include/kernel_operator.h").write_text("".join(["#pragma once\n", *echoes]), encoding="ascii")
        return sorted(path for path in held if os.path.isabs(path) and not path.startswith(str(include)))

    key = cache.digest(compiler.identity, flags, version)
    folder = dependencies.obtain("prelude", key, fill, dependencies.header_rivals())
    return Prelude(compiler, folder, language_flags(flags), version)


@remembered
def _header_facts() -> tuple[bytes, set[str], str]:
    """The text of our headers, the macros that they test, and a digest of all that a prelude is made from."""
    text = b"".join(headers().values())
    tested = set(re.findall(r"\w+", b"".join(_CONDITION.findall(text)).decode()))
    return text, tested, cache.digest(list(headers()), text, Path(__file__).read_bytes())


def _name(define: str) -> str:
    return define.partition("=")[0]
