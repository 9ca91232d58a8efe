"""The steps that CMake starts for kernels: compiling a source of `ascendc_library`, and writing what describes it."""

import json
import os
import shlex
import tempfile
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from ascsim.build.arguments import parse
from ascsim.build.compiler import find_compiler
from ascsim.build.exports import Export, launch_declaration
from ascsim.diagnose.output import replace_file
from ascsim.source.errors import BuildError
from ascsim.source.text import bytes_of
from ascsim.toolkit.bisheng import Compilation


def main(arguments: Sequence[str]) -> int:
    """Returns the exit status. Raises BuildError."""
    match arguments:
        case ["compile", settings, source, output, target]:
            return _compile(Path(settings), source, Path(output), target)
        case ["headers", version_header, *objects]:
            _write_headers(Path(version_header), [Path(each) for each in objects])
            return 0
        case ["commands", build]:
            from ascsim.toolkit.compile_commands import complete_database

            complete_database(Path(build))
            return 0
    raise BuildError("this build folder is from another version of ascsim; run cmake again")


def flags_in(settings: Path) -> list[str]:
    """Each line is a kind and a value, as the ascendc_* functions were given it."""
    flags = []
    for line in os.fsdecode(settings.read_bytes()).splitlines():
        kind, _, value = line.partition(" ")
        if value and kind == "define":
            flags.append(f"-D{value.removeprefix('-D')}")
        elif value and kind == "include":
            flags.append(f"-I{value}")
        elif value and kind == "flags":
            flags += shlex.split(value)
        elif value:
            flags += (
                shlex.split(value.removeprefix("SHELL:")) if value.startswith("SHELL:") or " -" in value else [value]
            )
    return flags


def _compile(settings: Path, source: str, output: Path, target: str) -> int:
    language = [] if source.endswith(".c") else ["-xasc"]
    files = ["-MD", "-MF", f"{output}.d", "-MQ", target, "-o", str(output)]
    command = parse([*flags_in(settings), "-dc", *files, *language, source])
    command.options = replace(command.options, exports=True)
    with tempfile.TemporaryDirectory(prefix="ascsim-") as folder:
        compilation = Compilation("bisheng", command, find_compiler(), Path(folder))
        if status := compilation.run():
            return status
    unit = compilation.units[command.sources[0]][0]
    compiled = unit.object.read_bytes()
    exports = [Export(**each) for each in unit.facts.get("exports", ())]
    declarations = {export.name: launch_declaration(export, compiled) for export in exports}
    replace_file(output.with_suffix(".json"), json.dumps(declarations).encode())
    return 0


def _write_headers(version_header: Path, objects: Sequence[Path]) -> None:
    """The build system knows only `version_header`, so each header includes it and it changes whenever one does."""
    declarations: dict[str, str] = {}
    for path in objects:
        declarations |= json.loads(path.with_suffix(".json").read_bytes())
    headers = {}
    for name, declaration in declarations.items():
        types = '#include "ascsim/core/scalar_types.h"\n' if "half /*" in declaration else ""
        text = f'// Written by ascsim from the kernel\'s source.\n#pragma once\n\n#include "{version_header.name}"\n'
        headers[os.fsdecode(bytes_of(f"aclrtlaunch_{name}.h"))] = f"{text}{types}\n{declaration}\n"
    listing = "".join(f"// {line}\n" for declaration in declarations.values() for line in declaration.splitlines())
    headers[version_header.name] = f'#include "ascsim/launch_arguments.h"\n\n{listing}'
    for stale in version_header.parent.glob("aclrtlaunch_*.h"):
        if stale.name not in headers:
            stale.unlink()
    for name, text in headers.items():
        path, content = version_header.with_name(name), bytes_of(text)
        if not path.exists() or path.read_bytes() != content:
            replace_file(path, content)
