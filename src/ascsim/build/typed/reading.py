"""Has a unit read by types, in a process that is held to a compiler's limits."""

import importlib.util
import marshal
import os
import re
import sys
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache as remembered
from pathlib import Path
from typing import Any

import ascsim
from ascsim.build import cache
from ascsim.build.compiler import Compiler
from ascsim.build.installation import is_our_header, native_dir
from ascsim.build.limits import run_within_limits
from ascsim.build.typed.checks import with_checks
from ascsim.source.errors import MachineError
from ascsim.source.text import HEADER_SUFFIXES, bytes_of, verbatim
from ascsim.source.tokens import Lines

_START = "import sys; sys.path.append(sys.argv[1]); from ascsim.build.typed.reader import main; main(sys.argv[2])"
_ASCEND_C = re.compile(r"/\*(?:global|aicore|sim[dt]_vf|sim[dt]_callee)\*/|::ascsim::Launch\(")
_FLAGS = ("-w", "-ferror-limit=0", "-fno-spell-checking", "-fsigned-char", "-nostdinc", "-Wno-everything")


@dataclass(frozen=True)
class Refusal:
    """`name` is a rule and its template, whose {what} is `what`. `word` is what to underline."""

    name: str
    file: str
    line: int
    word: str = ""
    what: str = ""
    is_error: bool = True


@dataclass(frozen=True)
class Reading:
    """`checked` is the text with its scalar code checked."""

    refusals: list[Refusal]
    checked: str


@dataclass(frozen=True)
class Reader:
    """Reads units on top of one header, as `compiler` would find it with `flags`. `version` is that of the header."""

    compiler: Compiler
    header: Path
    flags: tuple[str, ...]
    version: str
    watches_integers: bool = True

    def read(self, plain: str, preamble: str = "", *, is_host: bool = False, has_threads: bool = False) -> Reading:
        """`plain` is preprocessed. Raises BuildError if reading it passes a limit."""
        text = preamble + plain
        lines = Lines(text)
        stretches = [each for each in lines.stretches() if not is_our_header(each[0])]
        with_kernels = {file for file, start, end in stretches if is_host or _ASCEND_C.search(text, start, end)}
        regions = [(start, end, file.endswith(HEADER_SUFFIXES), file in with_kernels) for file, start, end in stretches]
        precompiled = ("-include-pch", self._precompiled(), "-Xclang", "-fno-validate-pch")
        job = {"regions": regions, "is_host": is_host, "our_headers": verbatim(os.fsencode(native_dir() / "include"))}
        job["has_threads"] = has_threads
        output = self._run(bytes_of(text), Path("unit.cpp"), ["-xc++", *precompiled], job)
        if output is None:
            return Reading([gave_up(lines.place(len(text) - 1), "libclang has crashed")], plain)
        found = marshal.loads(output)
        refusals = [Refusal(f"not-on-device/{name}", *lines.place(at), *rest) for name, at, *rest in found["refusals"]]
        if misread := found["misread"]:
            return Reading([*refusals, gave_up(lines.place(misread[0]), misread[1])], plain)
        sites = [site for site in found["sites"] if self.watches_integers or site[0] == "[]"]
        return Reading(refusals, with_checks(text, sites, found["blocks"]).removeprefix(preamble))

    def _precompiled(self) -> Path:
        def fill(folder: Path) -> None:
            listed = os.fsdecode(self.compiler.run(["-xc++", "-E", "-v", "-"]).stderr)
            folders = listed.partition("<...> search starts here:\n")[2].partition("End of search list")[0].splitlines()
            flags = [f"-I{native_dir() / 'include'}", *(f"-isystem{each.strip()}" for each in folders)]
            flags += ["-xc++-header", "-fpch-instantiate-templates"]
            job = {"header": os.fsencode(folder / "header.pch")}
            if self._run(self.header.read_bytes(), self.header, flags, job) is None:
                raise MachineError(f"libclang cannot precompile ascsim's headers in {folder}")

        key = cache.digest(self.compiler.identity, self.header, self.flags, self.version, _libclang())
        return cache.obtain("typed-prelude", key, fill) / "header.pch"

    def _run(self, text: bytes, name: Path, flags: Sequence[str | Path], job: dict[str, Any]) -> bytes | None:
        arguments = [os.fsencode(flag) for flag in (*_FLAGS, *self.flags, *flags)]
        job = job | {"text": text, "name": os.fsencode(name), "arguments": arguments}
        package_home = Path(ascsim.__file__).parents[1]
        command: list[str | Path] = [sys.executable, "-I", "-S", "-c", _START, package_home, _libclang()]
        done = run_within_limits(command, marshal.dumps(job), os.environ)
        return done.stdout if done.returncode == 0 else None


def gave_up(place: tuple[str, int], reason: str) -> Refusal:
    return Refusal("unchecked/types", *place, what=reason, is_error=False)


@remembered
def _libclang() -> Path:
    package = importlib.util.find_spec("clang")
    for folder in (package and package.submodule_search_locations) or ():
        if (library := Path(folder, "native/libclang.so")).is_file():
            return library
    raise MachineError("the package libclang is missing from this installation; install ascsim again with pip")
