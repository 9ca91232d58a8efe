"""A cache of folders by content, safe for concurrent, killed and damaged builds.

An entry is filled under a lock in a scratch folder, sealed with a list of its files, and renamed into place.
"""

import fcntl
import hashlib
import json
import os
import shutil
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from ascsim.build.errors import MachineError

FORMAT = "v1"
SEAL = "seal.json"
_SCRATCH = "scratch-"
LIMIT_BYTES = 2 << 30
# Another build may still be reading an entry that was used this recently.
IN_USE_SECONDS = 600
PRUNE_EVERY_SECONDS = 300
# Hashing a precompiled header would take longer than using it, so a larger file is known by its size and time.
HASHED_BYTES = 4 << 20


def cache_dir() -> Path:
    """The cache's folder, which need not exist yet."""
    if moved := os.environ.get("ASCSIM_CACHE_DIR"):
        return Path(moved).expanduser().absolute()
    import platformdirs

    return platformdirs.user_cache_path("ascsim")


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
    root = cache_dir() / FORMAT
    entry = root / f"{kind}-{key}"
    if _is_intact(entry):
        with suppress(OSError):
            os.utime(entry)
        return entry
    try:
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
    for scratch in (cache_dir() / FORMAT).glob(f"{_SCRATCH}*"):
        with suppress(OSError), _workplace(scratch, waits=False):
            pass


def _fingerprints(entry: Path) -> dict[str, str]:
    prints = {}
    for folder, _, names in os.walk(entry):
        for name in names:
            if name != SEAL:
                path = os.path.join(folder, name)
                prints[path.removeprefix(str(entry))] = _fingerprint(path)
    return prints


def _fingerprint(path: str) -> str:
    status = os.stat(path)
    if status.st_size > HASHED_BYTES:
        return f"{status.st_mode} {status.st_size} {status.st_mtime_ns}"
    with open(path, "rb") as file:
        return f"{status.st_mode} {digest(file.read())}"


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
