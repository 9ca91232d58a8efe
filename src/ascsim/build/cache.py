"""A cache of folders by content, safe for concurrent, killed and damaged builds.

An entry is filled under a lock in a scratch folder, sealed with a list of its files, and renamed into place.
"""

import fcntl
import hashlib
import json
import os
import shutil
import stat
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from itertools import count
from pathlib import Path
from typing import Literal

from ascsim.source.errors import MachineError

FORMAT = "v1"
SEAL = "seal.json"
_SCRATCH = "scratch-"
LIMIT_BYTES = 4 << 30
# Another build may still be reading an entry that was used this recently.
IN_USE_SECONDS = 600
PRUNE_EVERY_SECONDS = 300
# Hashing a precompiled header would take longer than using it, so an entry with a larger file goes by sizes and times.
HASHED_BYTES = 4 << 20


def cache_dir() -> Path:
    """The cache's folder, which need not exist yet. With no home to write in, it is a private temporary one."""
    if moved := os.environ.get("ASCSIM_CACHE_DIR"):
        return Path(os.path.expanduser(moved)).absolute()
    usual = in_home("cache")
    if usual and can_write(usual):
        return usual
    # Not tempfile's folder, which goes when the command ends.
    for parent in filter(os.path.isabs, (os.environ.get("TMPDIR", ""), "/tmp", "/var/tmp")):
        with suppress(OSError):
            return own_folder(Path(parent), f"ascsim.{os.geteuid()}")
    return usual or Path("/tmp", f"ascsim.{os.geteuid()}")


def in_home(kind: Literal["cache", "data"]) -> Path | None:
    """ascsim's usual folder of that kind, unless the user has no home."""
    import platformdirs

    with suppress(RuntimeError):
        folder = platformdirs.user_cache_path("ascsim") if kind == "cache" else platformdirs.user_data_path("ascsim")
        return None if folder.parts[0] == "~" else folder.absolute()
    return None


def entries_dir() -> Path:
    """Where this user's entries are. Programs are run from there, so users who share a cache share no entry."""
    return own_name(cache_dir(), FORMAT)


def own_name(parent: Path, name: str) -> Path:
    """`name`, or if another user has taken that, a name with this user's id in it. Nothing is made."""
    user = os.geteuid()
    numbered = (f"{name}.{user}" + (f".{number}" if number else "") for number in count())
    folder = parent / name
    while os.path.lexists(folder) and not _is_own(folder):
        folder = parent / next(numbered)
    return folder


def own_folder(parent: Path, name: str) -> Path:
    """The same, made and closed to others. Raises OSError."""
    while True:
        folder = own_name(parent, name)
        parent.mkdir(parents=True, exist_ok=True)
        try:
            folder.mkdir(0o700)
        except FileExistsError:
            if not _is_own(folder):
                continue  # Another user was quicker.
            if folder.stat().st_mode & 0o077:
                # Some file systems keep no permissions.
                with suppress(OSError):
                    folder.chmod(0o700)
        return folder


def can_write(folder: Path) -> bool:
    """Whether it can be written, once it is made."""
    nearest = next(each for each in (folder, *folder.parents) if os.path.lexists(each))
    return os.path.isdir(nearest) and os.access(nearest, os.W_OK | os.X_OK, effective_ids=True)


def _is_own(folder: Path) -> bool:
    with suppress(OSError):
        status = folder.lstat()
        if status.st_uid == os.geteuid():
            return os.path.isdir(folder)
        # A network or shared file system may give all that we make another owner.
        with tempfile.TemporaryFile(dir=folder.parent) as made:
            return stat.S_ISDIR(status.st_mode) and os.fstat(made.fileno()).st_uid == status.st_uid
    return False


def digest(*parts: object) -> str:
    """A key for these parts. Any but bytes counts by its repr."""
    hasher = hashlib.sha256()
    for part in parts:
        data = part if isinstance(part, bytes) else ascii(part).encode()
        hasher.update(b"%d:" % len(data))
        hasher.update(data)
    return hasher.hexdigest()[:32]


def obtain(kind: str, key: str, fill: Callable[[Path], None]) -> Path:
    """The folder of an intact entry. If there is none, `fill` is given an empty folder to write it in."""
    try:
        root = own_folder(cache_dir(), FORMAT)
        entry = root / f"{kind}-{key}"
        if _is_intact(entry):
            with suppress(OSError):
                os.utime(entry)
            return entry
        with _workplace(root / f"{_SCRATCH}{entry.name}") as scratch:
            if not _is_intact(entry):
                _create(entry, scratch / "entry", fill)
        _prune(root)
    except OSError as error:
        reason = error.strerror or error
        raise MachineError(f"cannot write to the cache {cache_dir()}: {reason}; ASCSIM_CACHE_DIR moves it") from error
    return entry


def _create(entry: Path, draft: Path, fill: Callable[[Path], None]) -> None:
    _remove(draft)
    draft.mkdir()
    fill(draft)
    (draft / SEAL).write_text(json.dumps(_fingerprints(draft)), encoding="ascii")
    _remove(entry)
    draft.rename(entry)


def _remove(path: Path) -> None:
    shutil.rmtree(path, ignore_errors=True)
    with suppress(OSError):
        path.unlink()


@contextmanager
def _workplace(scratch: Path, *, waits: bool = True) -> Iterator[Path]:
    """An entry's own scratch folder, under a lock. So a build that hangs holds up only builds of the same thing."""
    lock = scratch / "lock"
    while True:
        scratch.parent.mkdir(parents=True, exist_ok=True)
        with suppress(FileExistsError):
            scratch.mkdir()
        try:
            file = lock.open("a")
        except FileNotFoundError:
            continue
        with file:
            # The kernel drops this lock when its holder dies.
            fcntl.flock(file, fcntl.LOCK_EX | (0 if waits else fcntl.LOCK_NB))
            if not _is_at(lock, file.fileno()):
                continue  # Its last holder has removed it.
            try:
                yield scratch
            finally:
                _remove(scratch / "entry")
                with suppress(OSError):
                    lock.unlink()
                    scratch.rmdir()
            return


def _is_at(path: Path, descriptor: int) -> bool:
    try:
        return os.path.samestat(path.stat(), os.fstat(descriptor))
    except FileNotFoundError:
        return False


def remove_abandoned() -> None:
    """Removes what killed builds left."""
    for scratch in entries_dir().glob(f"{_SCRATCH}*"):
        with suppress(OSError), _workplace(scratch, waits=False):
            pass


def _fingerprints(entry: Path) -> dict[str, str]:
    paths = [os.path.join(folder, name) for folder, _, names in os.walk(entry) for name in names if name != SEAL]
    found = {path.removeprefix(str(entry)): os.stat(path) for path in paths}
    if any(status.st_size > HASHED_BYTES for status in found.values()):
        return {name: f"{status.st_mode} {status.st_size} {status.st_mtime_ns}" for name, status in found.items()}
    return {name: f"{status.st_mode} {digest(Path(f'{entry}{name}').read_bytes())}" for name, status in found.items()}


def _is_intact(entry: Path) -> bool:
    try:
        return bool(json.loads((entry / SEAL).read_bytes()) == _fingerprints(entry))
    except (OSError, ValueError):
        return False


def _prune(root: Path) -> None:
    """Removes what killed builds left, and the least recently used entries beyond the limit."""
    stamp = root / "pruned"
    now = time.time()
    if stamp.exists() and now - stamp.stat().st_mtime < PRUNE_EVERY_SECONDS:
        return
    stamp.touch()
    remove_abandoned()
    entries = []
    for entry in root.glob("*-*"):
        with suppress(OSError):
            entries.append((entry.stat().st_mtime, sum(file.lstat().st_size for file in entry.rglob("*")), entry))
    total = 0
    for used, size, entry in sorted(entries, reverse=True):
        total += size
        if total > LIMIT_BYTES and now - used > IN_USE_SECONDS and not entry.name.startswith(_SCRATCH):
            _remove(entry)
