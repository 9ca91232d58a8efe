"""Sets a folder up. What the user may edit is written once; what depends on this machine is in .ascsim, and renewed."""

import json
import os
import shlex
import sys
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path

from ascsim.build.arguments import parse
from ascsim.build.installation import native_dir
from ascsim.build.options import BuildOptions
from ascsim.diagnose.output import replace_file
from ascsim.editor import clangd
from ascsim.editor.new_operator import operator_files
from ascsim.editor.references import reference_of
from ascsim.editor.survey import DATABASE, Survey, survey
from ascsim.operators.compile_commands import operator_commands
from ascsim.operators.definition import Definition
from ascsim.operators.folders import project_of
from ascsim.source.errors import BuildError

MOST_OPERATORS = 16
OWN = ".ascsim"
# Where each file of editors/ goes.
_PLACES = {
    ".clangd": "clangd.yaml",
    **{f".vscode/{name}.json": f"vscode/{name}.json" for name in ("extensions", "launch", "settings", "tasks")},
    ".vscode/ascendc.code-snippets": "vscode/ascendc.code-snippets",
    ".github/workflows/ascsim.yml": "github/ascsim.yml",
}


@dataclass
class Report:
    """`kept` has the files that were there already, and that differ from ours."""

    written: list[str] = field(default_factory=list)
    kept: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)


def set_up(folder: Path, options: BuildOptions, *, operator: str | None = None, names_chip: bool = False) -> Report:
    """Raises BuildError."""
    folder, report = Path(os.path.abspath(folder)), Report()
    if os.path.lexists(folder) and not folder.is_dir():
        raise BuildError(f"{folder} is not a folder")
    if operator is not None:
        _add_operator(folder, operator, options, report)
    found = survey(folder)
    folder.mkdir(parents=True, exist_ok=True)
    definitions = _write_commands(folder, found, options, names_chip, report)
    _write_programs(folder / OWN)
    files = {place: (native_dir() / "editors" / name).read_bytes() for place, name in _PLACES.items()}
    if definitions is not None and not os.path.lexists(folder / "reference.py"):
        files["reference.py"] = reference_of(definitions).encode()
    _write_new(folder, files, report)
    for place in (each for each in report.kept if each in _PLACES):
        replace_file(folder / OWN / "suggested" / Path(place).name, files[place])
    return report


def _add_operator(folder: Path, name: str, options: BuildOptions, report: Report) -> None:
    files = {path: text.encode() for path, text in operator_files(name, options.chip).items()}
    hosts = {*folder.glob("op_host/*.cpp")}
    if hosts - {folder / path for path in files}:
        raise BuildError(
            f"{folder} has an operator already; name a new folder, as in `ascsim init {name} --operator {name}`"
        )
    _write_new(folder, files, report)


def _write_new(folder: Path, files: Mapping[str, bytes], report: Report) -> None:
    for name, content in files.items():
        path = folder / name
        if not os.path.lexists(path):
            replace_file(path, content, 0o777 if path.suffix == ".sh" else 0o666)
            report.written.append(name)
        elif not path.is_file() or path.read_bytes() != content:
            report.kept.append(name)


def _write_programs(own: Path) -> None:
    """An editor may not have ascsim on its PATH."""
    replace_file(own / ".gitignore", b"# `ascsim init` writes this folder anew on each machine.\n*\n")
    for name, words in {"ascsim": [], "gdb": ["gdb"]}.items():
        command = shlex.join([sys.executable, "-P", "-m", "ascsim", *words])
        replace_file(own / name, os.fsencode(f'#!/bin/sh\nexec {command} "$@"\n'), 0o777)


def _write_commands(
    folder: Path, found: Survey, options: BuildOptions, names_chip: bool, report: Report
) -> list[Definition] | None:
    """Returns the definitions of the operator that the folder is, or None if its host code gives none yet."""
    generated = folder / OWN / "include"
    commands: dict[Path, tuple[Path, list[str]]] = {}
    for database in found.databases:
        commands |= {source: (place, words) for source, place, words in clangd.commands_in(database, report.notes)}
    if len(found.operators) > MOST_OPERATORS:
        report.notes.append(
            f"there are {len(found.operators)} operators here; run `ascsim init` in the folder of yours"
        )
    definitions: list[Definition] | None = []
    folders = []
    for number, operator in enumerate(found.operators if len(found.operators) <= MOST_OPERATORS else ()):
        folders.append(str(generated / str(number)))
        try:
            project = project_of([operator], options.chip, options.include_dirs)
        except BuildError as error:
            report.notes.append(_unread(operator, error))
            continue
        own = operator_commands(project, options, Path(folders[-1]), names_chip=names_chip)
        commands |= {path: (folder, clangd.host_command(flags)) for path, flags in own.hosts.items()}
        commands |= {path: (folder, clangd.kernel_command(parse(flags).options)) for path, flags in own.kernels.items()}
        report.notes += [_unread(operator, own.problem)] if own.problem else []
        if operator == folder:
            definitions = None if own.problem else own.definitions
    options = replace(options, include_dirs=(*options.include_dirs, *folders))
    # clangd gives a new file the command of the most similar one, so there must be one.
    for source in (*found.sources, folder / "new.asc"):
        if source not in commands:
            commands[source] = folder, clangd.plain_command(source, options)
    entries = [
        {"directory": str(place), "file": str(source), "arguments": [*words, str(source)]}
        for source, (place, words) in commands.items()
    ]
    replace_file(folder / OWN / DATABASE, os.fsencode(json.dumps(entries, indent=1, ensure_ascii=False)))
    return definitions


def _unread(operator: Path, error: BuildError) -> str:
    reason = str(error).partition("\n")[0]
    return f"run `ascsim init` again once `ascsim build {os.path.relpath(operator)}` gets past the host code: {reason}"
