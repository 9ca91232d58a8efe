"""Reads the command line of the device's compiler.

Every flag is honoured, known to change no result, or refused.
"""

import os
import re
import shlex
from collections import deque
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from ascsim.build.driver import LINKED_SUFFIXES, SOURCE_SUFFIXES
from ascsim.build.options import NO_FINAL_FLUSH, BuildOptions
from ascsim.source.errors import BuildError, UnsupportedError
from ascsim.source.text import without_bom
from ascsim.spec.chips import Chip, UnknownChipError, default_chip, find_chip

DEEPEST_RESPONSE_FILE = 20

_STAGES = {
    **dict.fromkeys(("-E", "-M", "-MM"), "preprocess"),
    "-fsyntax-only": "check",
    **dict.fromkeys(("-c", "-dc"), "compile"),
    **dict.fromkeys(("-lib", "--cce-build-static-lib"), "archive"),
    **dict.fromkeys(("-shared", "--shared"), "shared"),
}
_LANGUAGES = {"asc": "asc", "cce": "asc", "c++": "c++", "c": "c", "none": None}
_JOINED_OR_SEPARATE = (
    *("-isystem", "-iquote", "-idirafter", "-include", "-imacros", "-MF", "-MT", "-MQ"),
    *("-o", "-x", "-D", "-U", "-I", "-L", "-l"),
)
_SEPARATE = ("-Xlinker", "-Xpreprocessor", "-mllvm", "-target", "-z", "-u", "-T", "--param")
_LONG = ("--npu-arch", "--npu-soc", "--run-mode", "--cce-aicore-arch", "--cce-soc-version", "--sysroot", "--std")
# Hints, diagnostics, hardening and the placing of code, none of which changes what a correct program computes.
_HARMLESS = re.compile(
    r"""-W(?![lap],).*|-w|-s|-pedantic(-errors)?|-pipe|-pthread|-v|-Qunused-arguments|-m64|-mtune=.*
      | -f(no-)?(PI[CE]|pi[ce]|lto(=.*)?|fat-lto-objects|plt|common|inline.*|omit-frame-pointer|strict-aliasing
          | stack-protector.*|stack-clash-protection|stack-check|cf-protection.*|(function|data)-sections|builtin.*
          | unroll-loops|(tree-|slp-)?vectorize|fast-math|math-errno|finite-math-only|trapping-math|signed-char
          | fp-contract=.*|(color-|caret-|ansi-escape-codes|show-column|diagnostics-).*|(error-limit|max-errors)=.*
          | message-length=.*|semantic-interposition|(asynchronous-)?unwind-tables|(debug|file|macro)-prefix-map=.*
          | jump-tables|honor-(nans|infinities)|strict-overflow|stack-size-section|standalone-debug|ident)
      | -fexceptions|-frtti|--gcc-toolchain=.*|-stdlib=libstdc\+\+
      | -forward-options-to-host-compiler|--?sanitizer|--cce-(enable-)?sanitizer|--cce-res-usage|--cce-fatobj-link
      | --cce-(aicore-)?(enable-)?print|--cce-simd-vf-fusion(=.*)?
      | --cce-simd-at-voss(=.*)?
      | --cce-disable-kernel-global-attr-check|--cce-aicore-(input-parameter-size=.*|jump-expand.*)
      | --cce-ignore-always-inline(=.*)?
      | --cce-long-call(=.*)?|--cce-mask-opt|--cce-aicore-block-local-init|--cce-soc-core-type=(AICore|VecCore)""",
    re.VERBOSE,
)
# The back end's options tune the device's code, but for those that touch caches, ordering or arithmetic.
_HARMLESS_FOR_BACK_END = re.compile(
    r"""--?cce-(aicore-)?(dcci-insert-for-scalar=false|dcci-before-kernel-end=true|vf-[\w-]+(=.*)?
          | (?![^=]*(dcci|cache|sync|bar|prec|ftz|denorm|sat|fast-math|simt))[\w-]+(=.*)?)
      | -api-deps-filter|-trunc-to-buildin-type-only""",
    re.VERBOSE,
)
_PASSED_ON = re.compile(
    r"""-f(no-)?(visibility.*|wrapv|trapv|permissive|access-control|openmp|operator-names|char8_t|threadsafe-statics
          | (constexpr|template|bracket)-.*|gnu-keywords|ms-extensions|(input|exec)-charset=.*)
      | -m(arch|cpu)=.*|-m(no-)?(sse[\d.]*|ssse3|avx\w*|fma|f16c|bmi2?|popcnt)|--sysroot=.*""",
    re.VERBOSE,
)
# Kernels have neither exceptions nor types at run time, but the code that launches them here does.
_HOST_ONLY = re.compile(r"-fno-(exceptions|rtti)|-std=(c|gnu|iso)[\d:]+\w?")
_LINKER = re.compile(r"-Wl,.*|-rdynamic|-(no-)?pie|-static-lib(stdc\+\+|gcc)|-nostartfiles|-fuse-ld=.*")
_UNSUPPORTED = re.compile(
    r"--(cce|asc|npu|aicpu|aicore).*|-f(no-)?sanitize.*|-S|-emit-llvm|-static|-m32|-r|--coverage|-pg"
    r"|-f(unsigned-char|no-signed-char|short-.*|pack-struct.*|profile-.*|test-coverage)|-stdlib=.*|-nostd.*|--target=.*"
)


@dataclass(frozen=True)
class Source:
    path: Path
    language: str | None


@dataclass
class Command:
    """A command line. `inputs` has the sources and the linker's own arguments, in their order."""

    options: BuildOptions = field(default_factory=BuildOptions)
    stage: str = "link"
    inputs: list[Source | str] = field(default_factory=list)
    output: Path | None = None
    names_chip: bool = False
    device_only: bool = False
    listing_flags: list[str] = field(default_factory=list)  # What shapes the preprocessor's output.
    writes_dependencies: bool = False
    dependency_file: Path | None = None
    dependency_targets: list[str] = field(default_factory=list)

    @property
    def sources(self) -> list[Source]:
        return [each for each in self.inputs if isinstance(each, Source)]


def parse(arguments: Iterable[str]) -> Command:
    """Raises BuildError."""
    return _Parser(_expand(arguments, 0)).parse()


def make_quoted(path: str) -> str:
    """A file's name in a rule of Make."""
    return re.sub(r"([ \t#])", r"\\\1", path).replace("$", "$$")


def _expand(arguments: Iterable[str], depth: int) -> list[str]:
    expanded = []
    for argument in arguments:
        if not argument.startswith("@"):
            expanded.append(argument)
            continue
        if depth == DEEPEST_RESPONSE_FILE:
            raise BuildError(f"response files nest more than {DEEPEST_RESPONSE_FILE} deep at {argument}")
        try:
            text = os.fsdecode(without_bom(Path(argument[1:]).read_bytes()))
            if "\0" in text:
                raise ValueError("it is not UTF-8 text")
            expanded += _expand(shlex.split(text), depth + 1)
        except (OSError, ValueError) as error:
            reason = error.strerror if isinstance(error, OSError) else error
            raise BuildError(f"cannot read the response file {argument[1:]}: {reason}") from error
    return expanded


class _Parser:
    def __init__(self, arguments: list[str]) -> None:
        self._rest = deque(filter(None, arguments))
        self._command = Command()
        self._language: str | None = None
        self._stages: set[str] = set()
        self._arch: Chip | None = None
        self._soc: Chip | None = None
        self._is_for_one_side = False

    def parse(self) -> Command:
        while self._rest:
            self._take(self._rest.popleft())
        command = self._command
        command.stage = next((stage for stage in _STAGES.values() if stage in self._stages), "link")
        command.names_chip = bool(self._arch or self._soc)
        self._set(chip=self._chip())
        return command

    def _chip(self) -> Chip:
        """An architecture is several chips. A named one is taken if it is among them."""
        named = [self._soc, _find_chip(os.environ.get("ASCSIM_CHIP") or default_chip().name), self._arch]
        return next(chip for chip in named if chip and (not self._arch or chip.npu_arch == self._arch.npu_arch))

    def _set(self, **changes: Any) -> None:
        self._command.options = replace(self._command.options, **changes)

    def _add(self, name: str, *values: str) -> None:
        self._set(**{name: (*getattr(self._command.options, name), *values)})

    def _value(self, option: str) -> str:
        if not self._rest:
            raise BuildError(f"argument to '{option}' is missing")
        return self._rest.popleft()

    def _take(self, argument: str) -> None:
        name, equals, value = argument.partition("=")
        if argument == "-" or not argument.startswith("-"):
            is_source = self._language or argument == "-" or Path(argument).suffix.lower() in SOURCE_SUFFIXES
            is_source = is_source and Path(argument).suffix not in LINKED_SUFFIXES
            self._command.inputs.append(Source(Path(argument), self._language) if is_source else argument)
        elif self._take_flag(argument):
            pass
        elif argument in _SEPARATE:
            self._take_pair(argument, self._value(argument))
        elif name in _LONG:
            self._take_pair(name, value if equals else self._value(name))
        elif option := next((each for each in _JOINED_OR_SEPARATE if argument.startswith(each)), None):
            self._take_pair(option, argument.removeprefix(option) or self._value(option))
        elif _UNSUPPORTED.fullmatch(argument):
            raise UnsupportedError(f"the compiler option {argument}")
        else:
            raise BuildError(f"unknown argument: '{argument}'")

    def _take_flag(self, flag: str) -> bool:
        command = self._command
        if flag in _STAGES:
            self._stages.add(_STAGES[flag])
            command.listing_flags += [flag] if flag.startswith("-M") else []
            self._set(relocatable=command.options.relocatable or flag == "-dc")
        elif flag in ("-MD", "-MMD"):
            command.writes_dependencies = True
        elif flag in ("-MP", "-MG", "-P", "-C", "-dM", "-dD"):
            command.listing_flags.append(flag)
        elif flag in ("--asc-aicore-lang", "--cce-aicore-lang"):
            self._language = "asc"
        elif flag == "--cce-no-dcache-flush":
            self._define("-D", NO_FINAL_FLUSH)
        elif flag == "--enable-simt":
            # Each kernel's qualifiers say as much.
            self._set(default_kind="Vector")
        elif flag == "--cce-soc-core-type=CubeCore":
            self._set(default_kind="Cube", cube_only=True)
        elif flag in ("--aicore-only", "--cce-aicore-only"):
            command.device_only = True
        elif found := re.fullmatch(r"--cce-auto-sync(?:=(on|off|true|false))?", flag):
            self._set(auto_sync=found[1] not in ("off", "false"))
        elif found := re.fullmatch(r"--cce-disable-(asc|vf-stack)-reserved-ubuf", flag):
            self._add("freed_ub", found[1])
        elif found := re.fullmatch(r"-O(\d*|[sgz]|fast)", flag):
            level = {"": "1", "z": "s", "fast": "3"}.get(found[1], found[1])
            self._set(optimisation=level if level in set("012sg") else "3")
        elif re.fullmatch(r"-g(\d|gdb\d?|dwarf(-\d)?|line-tables-only)?", flag):
            self._set(debug=flag not in ("-g0", "-g1", "-gline-tables-only"))
        elif found := re.fullmatch(r"-std=((?:c|gnu)\+\+\w\w)", flag):
            self._set(standard=found[1])
        elif flag.startswith("-Wp,"):
            words = flag.split(",")[1:]
            self._rest.extendleft(reversed([words[0], "-MF", *words[1:]] if words[0] in ("-MD", "-MMD") else words))
        elif _LINKER.fullmatch(flag):
            command.inputs.append(flag)
        elif _PASSED_ON.fullmatch(flag) or _HOST_ONLY.fullmatch(flag):
            self._add("flags" if _PASSED_ON.fullmatch(flag) else "host_flags", flag)
        elif re.fullmatch(r"-X(aicore|host)-(start|end)", flag):
            self._is_for_one_side = flag.endswith("start")
        else:
            return bool(_HARMLESS.fullmatch(flag))
        return True

    def _take_pair(self, option: str, value: str) -> None:
        command = self._command
        match option:
            case "-o":
                command.output = Path(value)
            case "-x":
                if value not in _LANGUAGES:
                    raise UnsupportedError(f"the language {value} (-x)")
                self._language = _LANGUAGES[value]
            case "-D" | "-U":
                self._define(option, value)
            case "-I":
                self._add("include_dirs", value)
            case "-isystem" | "-idirafter" | "-iquote":
                # A system header's kernels would not be rewritten.
                self._add("include_dirs" if option == "-iquote" else "late_include_dirs", value)
            case "-include" | "-imacros" | "-Xpreprocessor":
                self._add("preprocessor_flags", option, value)
            case "-MF":
                command.dependency_file = Path(value)
            case "-MT" | "-MQ":
                command.dependency_targets.append(value if option == "-MT" else make_quoted(value))
            case "-L" | "-l":
                command.inputs.append(option + value)
            case "-Xlinker" | "-z" | "-u" | "-T":
                command.inputs += [option, value]
            case "--npu-arch":
                self._arch = _find_chip(value)
            case "--npu-soc" | "--cce-soc-version":
                self._soc = _find_chip(value)
            case "--cce-aicore-arch":
                self._take_core_arch(value)
            case "--run-mode":
                if value not in ("npu", "sim", "cpu"):
                    raise BuildError(f"the run mode must be npu, sim or cpu, not '{value}'")
                self._add("defines", *(("ASCENDC_CPU_DEBUG=1", "__CCE_KT_TEST__=1") if value == "cpu" else ()))
            case "--std":
                self._rest.appendleft(f"-std={value}")
            case "--sysroot":
                self._add("flags", f"--sysroot={value}")
            case "-mllvm" if value == "-cce-aicore-dcci-before-kernel-end=false":
                self._define("-D", NO_FINAL_FLUSH)
            case "-mllvm" if _HARMLESS_FOR_BACK_END.fullmatch(value):
                pass
            case "--param":
                pass
            case _:
                raise UnsupportedError(f"the compiler option {option} {value}")

    def _define(self, option: str, value: str) -> None:
        name = re.match(r"[A-Za-z_$][\w$]*", value)
        if name is None:
            raise BuildError(f"macro name must be an identifier: {option}{value}")
        if self._is_for_one_side:
            raise UnsupportedError(f"a macro for the host or the device alone ({option}{value})")
        others = [each for each in self._command.options.defines if re.split(r"[=(]", each)[0] != name[0]]
        self._set(defines=(*others, value) if option == "-D" else tuple(others))
        self._set(undefines=tuple(each for each in self._command.options.undefines if each != name[0]))
        if option == "-U":
            self._add("undefines", name[0])

    def _take_core_arch(self, value: str) -> None:
        """This older option also says which cores run a kernel that does not say so itself."""
        side = "Cube" if value.endswith("-cube") else "Vector" if value.endswith("-vec") else "Mix1To2"
        with suppress(UnknownChipError):
            self._arch = find_chip(value)
        self._arch = self._arch or _find_chip(re.sub(r"-(cube|vec)$", "", value))
        self._set(default_kind="Undeclared" if self._arch.unified_core else side, cube_only=side == "Cube")


def _find_chip(name: str) -> Chip:
    try:
        return find_chip(name)
    except UnknownChipError as error:
        raise BuildError(str(error)) from error
