"""Adds to a build folder's compile_commands.json the sources that cmake/commands.cmake has listed."""

import json
import os
import shlex
import shutil
import sys
from collections.abc import Iterator
from pathlib import Path

from ascsim.diagnose.output import replace_file
from ascsim.source.errors import BuildError
from ascsim.toolkit.ascendc import flags_in

_OURS = "CMakeFiles/ascsim_commands"


def complete_database(build: Path) -> None:
    """An earlier call's entries are replaced, and CMake's own are kept."""
    path = build / "compile_commands.json"
    before = path.read_bytes() if path.is_file() else b"[]"
    try:
        entries = [each for each in json.loads(os.fsdecode(before)) if not each.get("output", "").startswith(_OURS)]
    except ValueError as error:
        raise BuildError(f"{path} is damaged; remove it and run cmake again") from error
    known = {each["file"] for each in entries}
    for number, (source, command) in enumerate(_commands(build)):
        output = f"{_OURS}/{number}.o"
        words = shlex.join([*command, "-o", output, "-c", source])
        if source not in known:
            entries.append({"directory": str(build), "command": words, "file": source, "output": output})
    after = os.fsencode(json.dumps(entries, indent=2, ensure_ascii=False))
    if after != before:
        replace_file(path, after)


def _commands(build: Path) -> Iterator[tuple[str, list[str]]]:
    listed = os.fsdecode((build / _OURS / "listed.txt").read_bytes())
    (_, toolkit, _), *lines = (line.split("\t") for line in listed.splitlines())
    bisheng = f"{toolkit}/bin/bisheng"
    for kind, subject, settings in lines:
        if kind != "package":
            language = "c" if kind == "library" and subject.endswith(".c") else "asc"
            yield subject, [bisheng, *flags_in(Path(settings)), "-x", language]
            continue
        from ascsim.operators.compile_commands import operator_commands
        from ascsim.toolkit.npu_op import project_in

        try:
            found = operator_commands(*project_in(Path(settings), subject), build / _OURS)
        except BuildError:
            continue  # The package's own build says what is wrong.
        if found.problem:
            print(f"-- The kernels of {subject} get compile commands once its host code builds", file=sys.stderr)
        yield from ((str(path), [shutil.which("c++") or "c++", *flags]) for path, flags in found.hosts.items())
        yield from ((str(path), [bisheng, *flags, "-x", "asc"]) for path, flags in found.kernels.items())
