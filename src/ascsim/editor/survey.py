"""Finds what a folder holds: sources, operator projects, and the compile commands of CMake's builds."""

import os
from dataclasses import dataclass, field
from pathlib import Path

from ascsim.build.driver import SOURCE_SUFFIXES
from ascsim.source.errors import BuildError

MOST_FOLDERS = 20_000
DATABASE = "compile_commands.json"


@dataclass
class Survey:
    sources: list[Path] = field(default_factory=list)
    operators: list[Path] = field(default_factory=list)
    databases: list[Path] = field(default_factory=list)  # The newest comes last.


def survey(top: Path) -> Survey:
    """Raises BuildError."""
    found = Survey()
    for count, (name, inner, files) in enumerate(os.walk(top)):
        folder = Path(name)
        if count == MOST_FOLDERS:
            raise BuildError(f"{top} has more than {MOST_FOLDERS:,} folders; run this in the folder of one project")
        if (folder / DATABASE).is_file():
            found.databases.append(folder / DATABASE)
        # Builds and Python's environments hold copies, and other people's code.
        if folder != top and ("CMakeCache.txt" in files or "pyvenv.cfg" in files or "conda-meta" in inner):
            inner.clear()
            continue
        inner[:] = sorted(each for each in inner if not each.startswith("."))
        found.operators += [folder] if {"op_host", "op_kernel"} <= {*inner} else []
        sources = (folder / each for each in sorted(files) if each.endswith(SOURCE_SUFFIXES))
        found.sources += filter(Path.is_file, sources)
    found.databases.sort(key=os.path.getmtime)
    return found
