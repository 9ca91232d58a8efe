"""What an installed operator was built from, so that a call can tell when that has since changed."""

import os
from collections.abc import Iterable, Mapping
from contextlib import suppress
from pathlib import Path

from ascsim.build.cache import digest
from ascsim.operators.definition import Definition


def origins_of(
    definitions: Iterable[Definition], files: Mapping[str, bytes], projects: Iterable[Path]
) -> dict[str, dict[str, str]]:
    """For each operator, the digest of each of the package's files but those of its other projects."""
    digests, folders = {path: digest(content) for path, content in files.items()}, set(projects)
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
