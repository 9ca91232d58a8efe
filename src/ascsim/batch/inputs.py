"""The files that a job reads: to know whether it has changed, to copy them, and to send them along."""

import hashlib
import os
import shutil
from collections.abc import Collection, Iterator
from pathlib import Path

from ascsim.batch.job import Input, Job
from ascsim.build import cache
from ascsim.build.driver import LARGEST_SOURCE_BYTES
from ascsim.operators.includes import reachable

MOST_FILES = 100_000
LARGEST_SENT_BYTES = 512 << 20
_TEXT_SUFFIXES = (".asc", ".cpp", ".cc", ".cxx", ".cce", ".c", ".h", ".hpp")
_NEVER_READ = (".git", "__pycache__")


class TooLargeError(Exception):
    """A job has more input than it may."""


def tree(top: str, left_out: Collection[str]) -> Iterator[str]:
    """A file, or a folder and all under it, with links followed but for those that lead in a circle."""
    pending = [(top, frozenset[str]())]
    for count, (path, above) in enumerate(pending):
        if count > MOST_FILES:
            raise TooLargeError(f"{top} holds more than the {MOST_FILES:,} files that a job may have")
        if os.path.isfile(path) and path not in left_out:
            yield path
        elif os.path.isdir(path) and (real := os.path.realpath(path)) not in above:
            yield path
            names = (name for name in sorted(os.listdir(path)) if name not in _NEVER_READ)
            pending += [(os.path.join(path, name), above | {real}) for name in names]


def paths_of(job: Job, left_out: Collection[str]) -> list[str]:
    """Headers count if any #include names them, whatever the conditions around it. Raises OSError and TooLargeError."""
    flags = job.flags
    built = [path for top in job.sources for path in tree(top, left_out)]
    copied = [path for top in filter(None, [job.folder, *dict(job.files).values()]) for path in tree(top, left_out)]
    texts = [path for path in built if path.lower().endswith(_TEXT_SUFFIXES)]
    if any(os.path.isfile(path) and os.path.getsize(path) > LARGEST_SOURCE_BYTES for path in texts):
        raise TooLargeError(f"a source is larger than the {LARGEST_SOURCE_BYTES >> 20} MiB that it may be")
    # A macro may name a header, as in -DKERNEL='"add.h"'.
    named = [define.partition("=")[2].strip('"<>') for define in flags.defines]
    places = {*map(os.path.dirname, texts), *flags.include_dirs}
    texts += filter(os.path.isfile, (os.path.join(place, name) for place in places for name in named))
    headers = reachable(texts, flags.include_dirs)
    libraries = (
        os.path.join(folder, f"lib{name}{suffix}")
        for folder in flags.library_dirs
        for name in flags.libraries
        for suffix in (".a", ".so")
    )
    return sorted({*built, *copied, *headers, *filter(os.path.isfile, libraries), *filter(None, [job.baseline])})


def digest_of(path: str) -> bytes:
    if os.path.isdir(path):
        return b""
    with open(path, "rb") as file:
        return hashlib.file_digest(file, "sha256").digest()


def digest_of_sent(sent: Input) -> bytes:
    return b"" if sent.content is None else hashlib.sha256(sent.content).digest()


def pack(paths: Collection[str]) -> tuple[Input, ...]:
    """Raises OSError and TooLargeError."""
    if sum(map(os.path.getsize, paths)) > LARGEST_SENT_BYTES:
        raise TooLargeError(f"its files are larger than the {LARGEST_SENT_BYTES >> 20} MiB that a job may send")
    return tuple(
        Input(path, None if os.path.isdir(path) else Path(path).read_bytes(), os.access(path, os.X_OK))
        for path in paths
    )


def unpack(inputs: Collection[Input]) -> Path:
    """A folder under which the files lie as on their own machine, so that "../x.h" still leads there.

    It is in the cache, so jobs with the same files share their build. Raises MachineError.
    """

    def fill(folder: Path) -> None:
        (folder / "root").mkdir()
        for each in inputs:
            path = folder / "root" / os.path.normpath(each.path).lstrip("/")
            (path if each.content is None else path.parent).mkdir(parents=True, exist_ok=True)
            if each.content is not None:
                path.write_bytes(each.content)
                path.chmod(0o755 if each.is_executable else 0o644)

    key = cache.digest(*(part for each in inputs for part in (each.path, each.content, each.is_executable)))
    return cache.obtain("sent", key, fill) / "root"


def copy(top: str, destination: Path, left_out: Collection[str]) -> None:
    """The copies can be written, whatever the originals allow."""
    for path in tree(top, left_out):
        target = destination / os.path.relpath(path, top)
        (target if os.path.isdir(path) else target.parent).mkdir(parents=True, exist_ok=True)
        if not os.path.isdir(path):
            shutil.copy2(path, target)
            target.chmod(0o755 if os.access(path, os.X_OK) else 0o644)
