"""Entries of the cache that also depend on files which only the tool that makes them can list."""

import json
import os
import stat
import time
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import NamedTuple

from ascsim.build import cache

_USED = "used.json"
_CLOCK_OF_FILES = 5  # CLOCK_REALTIME_COARSE


class Stamp(NamedTuple):
    """Changes when a file does. All is 0 where there is none."""

    mode: int = 0
    size: int = 0
    modified: int = 0
    changed: int = 0


def stamp_of(path: str) -> Stamp:
    """A folder's follows its entries only if its path ends in a slash."""
    try:
        found = os.stat(path)
    except (OSError, ValueError):
        return Stamp()
    if stat.S_ISDIR(found.st_mode) and not path.endswith("/"):
        return Stamp(found.st_mode)
    return Stamp(found.st_mode, found.st_size, found.st_mtime_ns, found.st_ctime_ns)


def folders_in(*variables: str) -> list[str]:
    """Those of a compiler's search paths, where an empty one is the current folder."""
    listed = (each for name in variables if os.environ.get(name) for each in os.environ[name].split(os.pathsep))
    return [os.path.abspath(each) for each in listed]


def header_rivals(folders: Sequence[str] = ()) -> Callable[[str], Iterable[str]]:
    """Where another header of the same name may be found first."""
    places = [*folders, *folders_in("CPATH", "CPLUS_INCLUDE_PATH")]
    return lambda path: (os.path.join(place, *path.split("/")[-depth:]) for place in places for depth in (1, 2))


def obtain(
    kind: str, key: str, fill: Callable[[Path], Iterable[str]], rivals: Callable[[str], Iterable[str]] = lambda _: ()
) -> Path:
    """Like `cache.obtain`, but `fill` returns the files that it used. `rivals` are the paths that would hide one."""
    is_new = False

    def stamps(paths: Sequence[str]) -> list[tuple[str, Stamp]]:
        others = dict.fromkeys(rival for path in paths for rival in rivals(path))
        return [(path, stamp_of(path)) for path in (*paths, *filter(os.path.isfile, others))]

    def fill_and_list(folder: Path) -> None:
        nonlocal is_new
        started = time.clock_gettime_ns(_CLOCK_OF_FILES)
        entries = f"{cache.entries_dir()}/"
        paths = [path for path in dict.fromkeys(fill(folder)) if not path.startswith(entries)]
        found, is_new = stamps(paths), True
        # A file that changed meanwhile may have been read before or after.
        is_steady = not any(started <= stamp.changed <= time.time_ns() for _, stamp in found)
        (folder / _USED).write_text(json.dumps([paths, is_steady and cache.digest(found)]), encoding="ascii")

    key = cache.digest(key, _USED)
    while True:
        entry = cache.obtain(kind, key, fill_and_list)
        paths, before = json.loads((entry / _USED).read_bytes())
        if is_new or before == (now := cache.digest(stamps(paths))):
            return entry
        # Entries never change, since others may be using them. One that is outdated leads to the next.
        key = cache.digest(key, now)


def read_rules(path: Path) -> list[str]:
    """The files of a dependency list that has an empty rule for each. Only some tools escape their names."""
    names = (line[:-1] for line in os.fsdecode(path.read_bytes()).split("\n")[1:] if line.endswith(":"))
    path.unlink()
    plain = (each if os.path.exists(each) else each.replace("\\", "").replace("$$", "$") for each in names)
    return [os.path.join(os.getcwd(), each) for each in plain if os.path.isfile(each)]
