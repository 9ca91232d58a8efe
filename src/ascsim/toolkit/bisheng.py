"""`bisheng` and `ccec`: the device compiler's command line, on ascsim's build."""

import os
import re
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Collection, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import pairwise
from pathlib import Path

from ascsim.build.arguments import Command, Source, make_quoted, parse
from ascsim.build.compiler import Compiler, find_compiler
from ascsim.build.driver import SOURCE_SUFFIXES, check_source
from ascsim.build.installation import native_dir
from ascsim.build.link import TOOLKIT_LIBRARIES, fast_linker, runtime_flags, stamp
from ascsim.build.options import BuildOptions
from ascsim.build.prelude import chip_defines
from ascsim.build.unit import Unit, compile_source, user_flags
from ascsim.diagnose import destination
from ascsim.diagnose.output import replace_file
from ascsim.source.errors import BuildError
from ascsim.source.text import verbatim
from ascsim.source.tokens import files_entered
from ascsim.toolkit import messages

_HELP = """\
Usage: {name} [options] FILE...

ascsim's simulated compiler. It builds Ascend C into programs that run on this machine's CPU with every check on.

  --npu-arch=dav-2201, --npu-soc=CHIP   The chip.
  -c, -dc, -shared, -lib, -E            Write an object, a shared or static library, or preprocessed text.
  --aicore-only                         Write a binary for aclrtBinaryLoadFromFile.
  --run-mode=npu|sim|cpu                All run here; cpu defines ASCENDC_CPU_DEBUG.
  --cce-auto-sync[=off]                 The automatic synchronisation that the race check counts on.
  -o, -x, -D, -U, -I, -L, -l, -O, -g, -std=, -MD, -MF, -MT, -Wl, @FILE   As for Clang.
"""


def main(name: str, arguments: Sequence[str]) -> int:
    """Returns the exit status. Raises BuildError."""
    if {"--help", "-help"}.intersection(arguments):
        sys.stdout.write(_HELP.format(name=name))
        return 0
    compiler = find_compiler()
    if "--version" in arguments or list(arguments) == ["-v"]:
        from ascsim.diagnose.sarif import version

        print(f"{name} (simulated by ascsim {version()}), on {compiler.family} version {compiler.version}")
        return 0
    if any(each.startswith(("-print-", "--print-", "-dump")) for each in arguments):
        return subprocess.call([compiler.path, *arguments])
    command = parse(arguments)
    if not any(isinstance(each, Source) or not each.startswith("-") for each in command.inputs):
        raise BuildError("no input files")
    with tempfile.TemporaryDirectory(prefix="ascsim-") as folder:
        return Compilation(
            name, command, compiler, Path(folder), [each[1:] for each in arguments if each[:1] == "@"]
        ).run()


class Compilation:
    """Carries out a command line."""

    def __init__(
        self, name: str, command: Command, compiler: Compiler, scratch: Path, read: Sequence[str] = ()
    ) -> None:
        """`read` names the files that the command line itself came from."""
        self._read = read
        self._name = name
        self._command = command
        self._compiler = compiler
        self._scratch = scratch
        self.units: dict[Source, list[Unit]] = {}

    def run(self) -> int:
        command = self._command
        self._check_files()
        if command.stage == "preprocess":
            return self._preprocess()
        for source in command.sources:
            self.units[source] = compile_source(self._file(source), self._compiler, self._options(source))
        self._spare({file for unit in self._all_units() for file in files_entered(unit.text)})
        if status := messages.refuse(self._name, self._all_units()):
            return status
        for output, sources in self._outputs().items():
            if command.stage == "compile" and not command.device_only:
                self._write(output, self._object(self.units[sources[0]]).read_bytes(), sources)
            elif command.stage == "archive":
                self._write(output, self._archive().read_bytes(), sources)
            else:
                self._write(output, self._link().read_bytes(), sources, 0o777)
        return 0

    def _outputs(self) -> dict[Path, Sequence[Source]]:
        """Each file of compiled code, and what it is made from."""
        command = self._command
        if command.stage in ("preprocess", "check"):
            return {}
        if command.stage != "compile":
            return {command.output or Path("a.a" if command.stage == "archive" else "a.out"): command.sources}
        groups = [command.sources] if command.device_only else [[each] for each in command.sources]
        return {command.output or Path(f"{each[0].path.stem}.o"): each for each in groups if each}

    def _spare(self, inputs: Collection[Path | str]) -> None:
        """As any compiler, it replaces whatever has its output's name, unless it has read that."""
        for path in filter(None, (self._command.output, self._command.dependency_file, *self._outputs())):
            if os.path.exists(path):
                destination.check_apart(path, inputs)

    def _check_files(self) -> None:
        command, output = self._command, self._command.output
        self._spare([*_files_named(command), *self._read])
        # What an earlier build made must not pass for this one's.
        for path in self._outputs():
            destination.withdraw(path, destination.COMPILED)
        for source in command.sources:
            if str(source.path) != "-":
                check_source(source.path, any_name=True)
        if command.stage in ("compile", "preprocess", "check") and not command.sources:
            raise BuildError(
                f"no input is a source: a name must end in one of {', '.join(SOURCE_SUFFIXES)}, or follow -x"
            )
        if output and command.stage == "compile" and len(command.sources) > 1:
            raise BuildError("cannot specify -o when generating multiple output files")
        for path in filter(None, (output, command.dependency_file)):
            if path.is_file() and path.suffix in SOURCE_SUFFIXES and command.stage != "preprocess":
                raise BuildError(f"the output {path} would overwrite an input or a source file")

    def _file(self, source: Source) -> Path:
        if str(source.path) != "-":
            return source.path.absolute()
        (self._scratch / "stdin").write_bytes(sys.stdin.buffer.read())
        return self._scratch / "stdin"

    def _options(self, source: Source) -> BuildOptions:
        options = self._command.options
        return replace(options, language=source.language, exports=options.exports or self._command.device_only)

    def _all_units(self) -> list[Unit]:
        return [unit for units in self.units.values() for unit in units]

    def _preprocess(self) -> int:
        command, options = self._command, self._command.options
        include = native_dir() / "include"
        finding = [*user_flags(options, include), f"-I{include}", *options.preprocessor_flags]
        flags = [*finding, *command.listing_flags]
        flags += ["-MD"] if command.writes_dependencies else []
        flags += ["-MF", str(self._dependency_file())] if command.writes_dependencies or command.dependency_file else []
        flags += [word for target in command.dependency_targets for word in ("-MT", target)]
        text = b""
        for source in command.sources:
            file = self._file(source)
            if source.language == "c" or (source.language is None and source.path.suffix == ".c"):
                language = ["-xc"]
            else:
                language = [*self._compiler.flags(options, kernels=False), "-DASCSIM_REWRITING", "-xc++"]
                language += [f"-D{define}" for define in chip_defines(options)]
            if any(each and each.is_file() for each in (command.output, command.dependency_file)):
                # With -P or -M the output does not say what was read. Errors are left to the run that follows.
                with suppress(BuildError):
                    marked = self._compiler.check(options.chip, [*language, *finding, "-E", file])
                    self._spare(files_entered(verbatim(marked)))
            text += self._compiler.check(options.chip, [*language, *flags, "-E", file])
        if command.output and str(command.output) != "-":
            replace_file(command.output, text)
        else:
            sys.stdout.buffer.write(text)
        return 0

    def _dependency_file(self, output: Path | None = None) -> Path:
        command = self._command
        return command.dependency_file or (output or command.output or Path(command.sources[0].path.name)).with_suffix(
            ".d"
        )

    def _object(self, units: list[Unit]) -> Path:
        """One object that any linker can use: both sides, what starts the cube side, and the chip's name."""
        if not units[0].facts:
            return units[0].object
        output = Path(tempfile.mkdtemp(dir=self._scratch), "unit.o")
        arguments: list[str | Path] = ["-r", "-nostdlib", *(unit.object for unit in units), "-xassembler", "-"]
        chip = self._command.options.chip
        self._compiler.check(chip, [*arguments, "-o", output], stamp(units, chip))
        return output

    def _archive(self) -> Path:
        members = [self._object(units) for units in self.units.values()]
        members += [Path(each) for each in self._command.inputs if isinstance(each, str) and each.endswith(".o")]
        done = subprocess.run(["ar", "qcs", self._scratch / "out.a", *members], capture_output=True)
        if done.returncode != 0:
            raise BuildError(os.fsdecode(done.stderr).strip())
        return self._scratch / "out.a"

    def _link(self) -> Path:
        command, options = self._command, self._command.options
        arguments: list[str | Path] = [*options.flags]
        for each in command.inputs:
            if isinstance(each, Source):
                arguments += [unit.object for unit in self.units[each]]
            elif _is_for_linker(each):
                arguments.append(each)
        arguments += ["-shared"] if command.stage == "shared" or command.device_only else []
        # A link of objects alone must not hide the chip that they, or a library, were built for.
        has_kernels = any(unit.facts for unit in self._all_units())
        assembly = stamp(self._all_units(), options.chip if has_kernels or command.names_chip else None)
        # Only the default linker is sure to know the user's options.
        linker = [] if any(str(each).startswith(("-Wl,", "-Xlinker", "-T")) for each in arguments) else fast_linker()
        output = self._scratch / "out"
        arguments = [*linker, *arguments, *runtime_flags(), "-xassembler", "-", "-o", output]
        self._compiler.check(options.chip, arguments, assembly)
        return output

    def _write(self, output: Path, content: bytes, sources: Sequence[Source], mode: int = 0o666) -> None:
        command = self._command
        if command.writes_dependencies and sources:
            files = dependencies([unit for source in sources for unit in self.units[source]])
            targets = " ".join(command.dependency_targets) or make_quoted(str(output))
            names = [make_quoted(file) for file in files]
            rules = [" \\\n  ".join([f"{targets}:", *names])]
            rules += [f"{name}:" for name in names[1:]] if "-MP" in command.listing_flags else []
            replace_file(self._dependency_file(output), os.fsencode("\n".join([*rules, ""])))
        try:
            replace_file(output, content, mode)
        except OSError as error:
            raise BuildError(f"cannot write {output}: {error.strerror}") from error


def _files_named(command: Command) -> list[Path]:
    """The sources, and what the linker may read: objects, libraries, and the files of its own options."""
    words = [each for each in command.inputs if isinstance(each, str)]
    folders = [each[2:] for each in words if each.startswith("-L")]
    names = [f"lib{each[2:]}{suffix}" for each in words if each.startswith("-l") for suffix in (".so", ".a")]
    # A library's own name is no input.
    options = (re.sub(r"(-soname|-h|--out-implib)[,=][^,]*", "", each) for each in words if each.startswith("-Wl,"))
    named = [each for before, each in pairwise(["", *words]) if before != "-Xlinker"]
    named += [part for each in options for part in re.split("[,=]", each)]
    libraries = (Path(folder, name) for folder in folders for name in names)
    return [*(each.path for each in command.sources), *map(Path, named), *libraries]


def _is_for_linker(argument: str) -> bool:
    if argument.startswith("-fuse-ld="):
        # The vendor's toolkit brings its own lld.
        return shutil.which(f"ld.{argument.partition('=')[2]}") is not None
    if argument in ("-Wl,-s", "-Wl,-S", "-Wl,--strip-all", "-Wl,--strip-debug"):
        return False  # Findings need their lines.
    return not (argument.startswith("-l") and argument[2:] in TOOLKIT_LIBRARIES)


def dependencies(units: Sequence[Unit]) -> list[str]:
    """The source, the headers that it read, and one of ours, which an upgrade renews. None is in the cache."""
    cached = str(units[0].folder.parent)
    first = files_entered(units[0].text.partition("\n")[0])
    files = sorted({file for unit in units for file in files_entered(unit.text)} - first)
    ours = [str(native_dir() / "include/ascsim/prelude.h")]
    return [file for file in (*first, *files, *ours) if os.path.isfile(file) and not file.startswith(cached)]
