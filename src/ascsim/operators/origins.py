"""What an installed operator was built from, so that a call can tell when that has since changed."""

import os
import re
from collections.abc import Iterable, Mapping
from contextlib import suppress
from pathlib import Path

from ascsim.build.cache import digest
from ascsim.operators.bundle import holds
from ascsim.operators.definition import Definition

_CMAKE_CACHE = "CMakeCache.txt"


def digests_of(files: Mapping[str, bytes]) -> dict[str, str]:
    return {path: digest(content) for path, content in files.items()}


def origins_of(
    definitions: Iterable[Definition], files: Mapping[str, bytes], projects: Iterable[Path]
) -> dict[str, dict[str, str]]:
    """For each operator, the digest of each of the package's files but those of its other projects."""
    digests, folders = digests_of(files), set(projects)
    origins = {}
    for each in definitions:
        others = tuple(f"{folder}{os.sep}" for folder in folders if not Path(each.place[0]).is_relative_to(folder))
        origins[each.name] = {path: known for path, known in digests.items() if not path.startswith(others)}
    return origins


def first_changed(origins: Mapping[str, str]) -> str | None:
    """A file that is gone has not changed: a package is meant to outlive its project's folder."""
    for path, known in origins.items():
        with suppress(OSError):
            if os.path.isfile(path) and digest(Path(path).read_bytes()) != known:
                return path
    return None


def originals_of(files: Mapping[str, bytes]) -> dict[str, str]:
    """For each file that a CMake build has copied into its own folder, the source of the same name and content."""
    build = next((each for path in files for each in Path(path).parents if (each / _CMAKE_CACHE).is_file()), None)
    home = build and re.search(rb"(?m)^CMAKE_HOME_DIRECTORY:\w+=(.*)", (build / _CMAKE_CACHE).read_bytes())
    if not build or not home:
        return {}
    copies = [path for path in files if Path(path).is_relative_to(build)]
    namesakes: dict[str, list[str]] = {os.path.basename(path): [] for path in copies}
    for folder, folders, names in os.walk(os.fsdecode(home[1])):
        if _CMAKE_CACHE in names:
            folders.clear()
            continue
        folders[:] = sorted(each for each in folders if each != ".git")
        for name in namesakes.keys() & names:
            namesakes[name].append(os.path.join(folder, name))
    originals = {}
    for copy in copies:
        same = [each for each in namesakes[os.path.basename(copy)] if holds(each, files[copy])]
        if same:
            originals[copy] = max(same, key=lambda each: len({*Path(each).parts} & {*Path(copy).parts}))
    return originals
