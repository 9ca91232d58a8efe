"""Keeps trials from writing over each other's output files, and the user's."""

import os
import shutil
from collections.abc import Collection
from contextlib import suppress
from pathlib import Path

MOST_ENTRIES = 20_000


def snapshot(folder: Path) -> dict[Path, int]:
    """When each file under a folder last changed, the nearest first, leaving out hidden folders."""
    times: dict[Path, int] = {}
    pending = [folder]
    for each in pending:
        with suppress(OSError), os.scandir(each) as entries:
            for entry in entries:
                if len(times) + len(pending) > MOST_ENTRIES:
                    return times
                if entry.is_dir(follow_symlinks=False):
                    pending += [] if entry.name.startswith(".") else [Path(entry.path)]
                elif entry.is_file():
                    times[Path(entry.path)] = entry.stat().st_mtime_ns
    return times


def mirror(folder: Path, written: Collection[Path], root: Path) -> Path:
    """A stand-in for the folder under `root`. It links to all there and above, but has its own written files."""
    own = {folder, *folder.parents, *(parent for path in written for parent in path.parents)}
    for real in sorted(own):
        stand_in = root / real.relative_to(real.anchor)
        stand_in.mkdir(parents=True, exist_ok=True)
        names = []
        with suppress(OSError):
            names = os.listdir(real)
        for name in names:
            with suppress(FileNotFoundError):
                if real / name in written:
                    shutil.copyfile(real / name, stand_in / name)
                elif real / name not in own:
                    (stand_in / name).symlink_to(real / name)
    return root / folder.relative_to(folder.anchor)
