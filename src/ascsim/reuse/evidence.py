"""What a result was made from, in a form to store beside it. It holds names and digests, never contents or values."""

import base64
import hashlib
import os
import re
import stat
import time
import zlib
from collections.abc import Collection, Iterable
from functools import lru_cache
from pathlib import Path

from msgspec import Struct

import ascsim
from ascsim.build.cache import digest
from ascsim.build.dependencies import Stamp, stamp_of
from ascsim.build.installation import native_dir
from ascsim.reuse.observer import Observer

HASHED_BYTES = 16 << 20  # A larger file is known by its size and times.
LONGEST_LIST_BYTES = 64 << 20
# A file may change again within one tick of the clock that stamps it.
_SETTLED_NANOSECONDS = 2 * 10**9
# These tell one terminal, login or worker from the next, or are set by ascsim for each job. Any other may matter.
_OF_THE_SESSION = re.compile(
    r"_|PWD|OLDPWD|SHLVL|TMPDIR|COLUMNS|LINES|PS[1-4]|PROMPT_COMMAND|HIST(FILE|SIZE|FILESIZE|CONTROL|TIMEFORMAT)"
    r"|TERM|TERMCAP|TERMINFO|COLORTERM|COLORFGBG|LS_COLORS|NO_COLOR|LC_TERMINAL(_VERSION)?|TTY|GPG_TTY|MOTD_SHOWN"
    r"|STY|WINDOW|WINDOWID|WINDOWPATH|TMUX|ZELLIJ|(WAYLAND_)?DISPLAY|XAUTHORITY|SESSION_MANAGER|SECURITYSESSIONID"
    r"|XDG_(SESSION_\w+|VTNR|SEAT|RUNTIME_DIR|ACTIVATION_TOKEN)|DESKTOP_STARTUP_ID|SHELL_SESSION_ID|GIT_ASKPASS"
    r"|INVOCATION_ID|JOURNAL_STREAM|SYSTEMD_EXEC_PID|WSL_INTEROP|SUDO_COMMAND"
    r"|(SSH|TERM|TMUX|ZELLIJ|DBUS|VTE|XTERM|GNOME|KONSOLE|KITTY|ALACRITTY|WEZTERM|GHOSTTY|TERMINATOR|TILIX|ITERM|WT)_\w+"
    r"|(VSCODE|STARSHIP|ATUIN|P9K|_P9K|DASK)_\w+"
    r"|ASCSIM_(OWNER|CACHE_DIR|RECORD_DIR|CHIP|THREADS|LANG|IGNORE|NO_SUPPRESSION_COMMENTS|(UPDATING_)?BASELINE)"
)


class Evidence(Struct, frozen=True):
    """Paths under `home` may move together with it."""

    ascsim: str
    environment: str
    home: str
    paths: str  # Compressed. Each starts with "=" if the program itself named it, and so would not follow a move.
    files: str  # A digest of what was at each.


class UnknownInputsError(Exception):
    """A result may depend on more than can be listed. The message says why."""


def code_digest(*, native: bool = True) -> str:
    """Of this ascsim's code and tables as they now are on disk, wherever that is."""
    tops = [Path(ascsim.__file__).parent, *([native_dir() / "include", native_dir() / "lib"] if native else [])]
    found = []
    for top in tops:
        for folder, folders, names in os.walk(top):
            folders[:] = sorted(set(folders) - {"__pycache__", "_native"})
            paths = (os.path.join(folder, name) for name in sorted(names))
            found += [(path.removeprefix(str(top)), _content(path, stamp_of(path))) for path in paths]
    return digest(found)


def environment_digest() -> str:
    variables = {name: value for name, value in os.environ.items() if not _OF_THE_SESSION.fullmatch(name)}
    # Each shell inside another may add the same folders again.
    paths = {name: [*dict.fromkeys(value.split(":"))] for name, value in variables.items() if name.endswith("PATH")}
    return digest(sorted((variables | paths).items()), os.getuid())


def _read(path: str, _: Stamp) -> str:
    try:
        with open(path, "rb", buffering=0) as file:
            return hashlib.file_digest(file, "sha256").hexdigest()
    except OSError as error:
        return f"unreadable {error.errno}"


_remembered = lru_cache(maxsize=8192)(_read)


def _content(path: str, stamp: Stamp) -> str:
    if not stat.S_ISREG(stamp.mode) or stamp.size > HASHED_BYTES:
        return str(stamp)
    return (_remembered if time.time_ns() - stamp.changed > _SETTLED_NANOSECONDS else _read)(path, stamp)


def _state(path: str, stamp: Stamp, left_out: Collection[str]) -> object:
    """All that a job can have learnt of a path, but for times."""
    if not stat.S_ISDIR(stamp.mode):
        return stamp.mode and (bool(stamp.mode & 0o111), _content(path, stamp))
    try:
        if not path.endswith("/"):
            return os.path.islink(path) and os.readlink(path), os.access(path, os.W_OK)
        return sorted(name for name in os.listdir(path) if name != "__pycache__" and path + name not in left_out)
    except OSError as error:
        return error.errno


def gather(observer: Observer, code: str, environment: str, home: str, left_out: Collection[str] = ()) -> Evidence:
    """Call it when the job has ended. Raises UnknownInputsError."""
    if observer.doubt:
        raise UnknownInputsError(observer.doubt)
    # The folders above are only passed through, and need not outlast a move.
    paths = sorted(path for path in observer.seen if path.endswith("/") or not f"{home}/".startswith(f"{path}/"))
    states = []
    for path in paths:
        stamp = observer.seen[path]
        states.append(_state(path, stamp, left_out))
        if stat.S_ISFIFO(stamp.mode):
            raise UnknownInputsError(f"it reads the pipe {path}")
        if stamp_of(path) != stamp:
            raise UnknownInputsError(f"{path} changed while it ran")
    listed = "\0".join("=" * (path in observer.by_program) + path for path in paths)
    packed = base64.b64encode(zlib.compress(os.fsencode(listed))).decode()
    return Evidence(code, environment, home, packed, digest(states))


class Present:
    """This machine as it is now. Each path is looked at once, so make a new one for each round of questions."""

    def __init__(self, left_out: Collection[str] = ()) -> None:
        self.code, self.environment = code_digest(), environment_digest()
        self._state = lru_cache(maxsize=8192)(lambda path: _state(path, stamp_of(path), left_out))

    def change(self, evidence: Evidence, home: str) -> str | None:
        """What is no longer as it was, if anything."""
        if evidence.ascsim != self.code:
            return "ascsim has changed"
        if evidence.environment != self.environment:
            return "an environment variable has changed"
        try:
            listed = zlib.decompressobj().decompress(base64.b64decode(evidence.paths), LONGEST_LIST_BYTES)
        except (ValueError, zlib.error):
            return "its list of files is damaged"
        entries = [each for each in os.fsdecode(listed).split("\0") if each]
        before = [each.removeprefix("=") for each in entries]
        start = f"{evidence.home}/"
        after = [home + each[len(start) - 1 :] if each.startswith(start) else each.lstrip("=") for each in entries]
        # After a copy the originals are still there, and a source may name one of them outright.
        either = [old if old == new or os.path.exists(old) else new for old, new in zip(before, after, strict=True)]
        is_same = self._are(after, evidence) and (either == after or self._are(either, evidence))
        return None if is_same else "a file has changed"

    def _are(self, paths: Iterable[str], evidence: Evidence) -> bool:
        return digest([self._state(path) for path in paths]) == evidence.files
