"""Hears what a job's processes look for, and stamps each file just before they get it."""

import ctypes
import errno
import fcntl
import os
import select
import signal
import socket
import stat
import struct
import threading
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import ascsim
from ascsim.build import cache
from ascsim.build.dependencies import Stamp, stamp_of
from ascsim.build.installation import native_dir
from ascsim.reuse import seccomp

MOST_PATHS = 100_000
# A job looks for this name in its scratch folder to say that its build is over, and its program about to start.
RUNNING = "running"
_RECEIVE, _SEND, _SET_FLAGS = 0xC0502100, 0xC0182101, 0x40082104
_CONTINUE = _WAKE_ON_THIS_PROCESSOR = 1
_NOTICE = struct.Struct("QIIiIQ6Q")
_AT_FDCWD = -100
# For each call, the arguments with a path that it reads, and with one that it makes: (its folder, the path).
_Where = tuple[int | None, int] | None
_PATHS: dict[str, tuple[_Where, _Where]] = {
    **dict.fromkeys(("open", "stat", "lstat", "access", "execve", "chdir"), ((None, 0), None)),
    **dict.fromkeys(("openat", "openat2", "fstatat", "statx", "faccessat", "faccessat2", "execveat"), ((0, 1), None)),
    **dict.fromkeys(("rename", "link", "symlink"), ((None, 0), (None, 1))),
    **dict.fromkeys(("renameat", "renameat2", "linkat"), ((0, 1), (2, 3))),
    **dict.fromkeys(("creat", "mkdir"), (None, (None, 0))),
    "mkdirat": (None, (0, 1)),
    "symlinkat": ((None, 0), (1, 2)),
}
_read_memory = ctypes.CDLL(None, use_errno=True).process_vm_readv
_read_memory.argtypes = [ctypes.c_int, ctypes.c_char_p, ctypes.c_long, ctypes.c_char_p, ctypes.c_long, ctypes.c_long]
_OPEN_FLAGS = {"open": 1, "openat": 2}
_SIGNALS = {"kill": 1, "tkill": 1, "tgkill": 2, "pidfd_send_signal": 1}


class Observer:
    """`seen` has the stamp of each path from outside the job. One that ends in a slash is a folder that was listed."""

    def __init__(self, scratch: Path, left_out: Iterable[str] = (), unmirror: Callable[[str], str] = str) -> None:
        """`unmirror` gives the real path for one in a stand-in folder."""
        self.seen: dict[str, Stamp] = {}
        self.by_program: set[str] = set()  # Those that the program has asked for, and not ascsim or the build.
        self.written: set[str] = set()
        self.doubt: str | None = None  # Why `seen` may not be all that the job depends on.
        self.has_killed = False  # The job has sent SIGKILL itself.
        self.has_missed_calls = False  # A signal has cut short a call that was waiting for us.
        self._unmirror = unmirror
        self._starter: int | None = None
        self._scratch = f"{os.path.realpath(scratch)}/"
        self._left_out = {*left_out, *map(str, Path(self._scratch).parents)}
        # A cache's entry follows from files that are looked at to find it, and ascsim itself has one digest.
        entries = cache.entries_dir()
        derived = [str(entries), str(native_dir()), *ascsim.__path__]
        self._derived = tuple({f"{each}/" for each in (*derived, *map(os.path.realpath, derived))})
        self._left_out |= {str(each) for each in entries.parents}

    @contextmanager
    def hearing(self, channel: socket.socket) -> Iterator[None]:
        """Serves whoever submits at the channel's other end. Leave it only when they have ended."""
        stop, stopping = os.pipe()
        thread = threading.Thread(target=self._serve, args=(channel, stop), daemon=True)
        thread.start()
        try:
            yield
        finally:
            os.write(stopping, b".")
            thread.join()
            channel.close()
            os.close(stop)
            os.close(stopping)

    def look(self, path: str, *, by_program: bool = False) -> None:
        """Counts a path as an input."""
        if path not in self.seen:
            if path.startswith(self._derived) and "/.." not in path:
                return  # Most calls end here.
            path = self._outside(path)
            if not path or self._is_own(path):
                return
            if len(self.seen) >= MOST_PATHS:
                self.doubt = f"it looks at more than {MOST_PATHS:,} files"
                return
            self.seen.setdefault(path, stamp_of(path))
        if by_program:
            self.by_program.add(path)

    def _outside(self, path: str) -> str:
        """Empty for what is no input."""
        path = self._unmirror(path)
        if path.startswith(self._scratch):
            path = os.path.realpath(path) + "/" * path.endswith("/")
        plain = os.path.normpath(path)
        folder = f"{plain}/"
        is_system = folder.startswith(("/proc/", "/sys/", "/dev/")) and not folder.startswith("/dev/shm/")
        # Python looks at a module's source before it takes the compiled one.
        is_derived = folder.startswith((self._scratch, *self._derived)) or "/__pycache__/" in folder
        is_left_out = plain in self._left_out and not path.endswith("/")
        return "" if is_system or is_derived or is_left_out else path

    def _is_own(self, path: str) -> bool:
        while self.written and path.strip("/"):
            if path in self.written:
                return True
            path = os.path.dirname(path)
        return False

    def _make(self, path: str) -> None:
        """What a job reads back of its own output is no input, but the folder for it is one."""
        if (path := self._outside(path)) and not os.path.isdir(path):
            self.look(os.path.dirname(path.rstrip("/")))
            self.written.add(path.rstrip("/"))

    def _serve(self, channel: socket.socket, stop: int) -> None:
        listeners = socket.recv_fds(channel, 1, 1)[1] if next(_readable(channel.fileno(), stop), False) else []
        if not listeners:
            self.doubt = "Linux does not tell which files it opens (that takes seccomp, and version 5.5)"
            self.has_killed = True  # For all that is known.
            return
        with open(listeners[0], "rb", buffering=0) as listener:
            with suppress(OSError):
                fcntl.ioctl(listener, _SET_FLAGS, _WAKE_ON_THIS_PROCESSOR)
            count, least, most = 0, 1 << 64, 0
            for _ in _readable(listener.fileno(), stop):
                # Either call fails if the caller has been killed.
                with suppress(OSError):
                    fcntl.ioctl(listener, _RECEIVE, notice := bytearray(_NOTICE.size))
                    serial, caller, _, number, architecture, _, *arguments = _NOTICE.unpack(notice)
                    count, least, most = count + 1, min(least, serial), max(most, serial)
                    failure = self._hear(caller, number, architecture, arguments)
                    fcntl.ioctl(listener, _SEND, bytearray(struct.pack("QqiI", serial, 0, 0, _CONTINUE)))
                    self.doubt = self.doubt or failure
            self.has_missed_calls |= most - least >= count > 0

    def _hear(self, caller: int, number: int, architecture: int, arguments: list[int]) -> str | None:
        """Why the call is not understood, if it is not."""
        if architecture != seccomp.ARCHITECTURE:
            return "it runs a program for another kind of processor"
        name = seccomp.CALLS[number]
        try:
            if name in _SIGNALS:
                self.has_killed |= _signed(arguments[_SIGNALS[name]]) == signal.SIGKILL
            elif name == "connect":
                family = int.from_bytes(_memory(caller, arguments[1], 2), "little")
                return "it uses the network" if family in (socket.AF_INET, socket.AF_INET6) else None
            elif name.startswith("getdents"):
                self.look(f"{_folder(caller, arguments[0])}/", by_program=self._is_program(caller))
            else:
                self._hear_paths(caller, name, arguments)
        except PermissionError:
            return "one of its processes cannot be observed"
        except (OSError, OverflowError):
            pass  # A bad address or descriptor, for which the call fails too.
        return None

    def _is_program(self, caller: int) -> bool:
        return self._starter not in (None, caller)

    def _hear_paths(self, caller: int, name: str, arguments: list[int]) -> None:
        read, made = (where and _path(caller, arguments, *where) for where in _PATHS[name])
        if read == self._scratch + RUNNING:
            self._starter = self._starter or caller
        if read and made and name.startswith("symlink"):
            read = os.path.join(os.path.dirname(made), _text(caller, arguments[0]))
        if read and name in _OPEN_FLAGS:
            flags = arguments[_OPEN_FLAGS[name]]
            is_new = flags & os.O_TRUNC or (flags & os.O_CREAT and not os.path.exists(read))
            if is_new or flags & os.O_ACCMODE == os.O_WRONLY:
                # An appended file still has what it held, which counts if the job goes on to read it.
                read, made = (None, read) if is_new else (os.path.dirname(read), None)
        if read:
            self.look(read.rstrip("/") or "/.", by_program=self._is_program(caller))
        if read and name.startswith("execve") and (interpreter := _interpreter(read)):
            self.look(interpreter, by_program=True)
        if made:
            self._make(made)


def _readable(wanted: int, stop: int) -> Iterator[bool]:
    """Each time that it is, until `stop` is too or the other end has gone."""
    waiting = select.poll()
    for each in (wanted, stop):
        waiting.register(each, select.POLLIN)
    while len(events := waiting.poll()) == 1 and events[0][0] == wanted and events[0][1] & select.POLLIN:
        yield True


def _signed(argument: int) -> int:
    return (argument & 0x7FFFFFFF) - (argument & 0x80000000)


def _memory(process: int, address: int, count: int) -> bytes:
    """Fewer bytes, where its memory ends."""
    buffer = (ctypes.c_char * count)()
    here, there = struct.pack("PN", ctypes.addressof(buffer), count), struct.pack("PN", address, count)
    if (got := _read_memory(process, here, 1, there, 1, 0)) < 0:
        number = ctypes.get_errno()
        # Only a bad address or an ended process means that the call reads nothing either.
        raise OSError(number if number in (errno.EFAULT, errno.ESRCH) else errno.EPERM, "")
    return buffer.raw[:got]


def _text(process: int, address: int) -> str:
    text = _memory(process, address, 256)
    return os.fsdecode((text if b"\0" in text else _memory(process, address, 4096)).partition(b"\0")[0])


def _folder(process: int, descriptor: int) -> str:
    number = _signed(descriptor)
    return os.readlink(f"/proc/{process}/cwd" if number == _AT_FDCWD else f"/proc/{process}/fd/{number}")


def _path(process: int, arguments: list[int], folder: int | None, index: int) -> str:
    path = _text(process, arguments[index])
    if not path or path.startswith("/"):
        return path
    return os.path.join(_folder(process, _AT_FDCWD if folder is None else arguments[folder]), path)


def _interpreter(path: str) -> str | None:
    """The kernel opens a script's interpreter by itself."""
    with suppress(OSError):
        if stat.S_ISREG(os.stat(path).st_mode):
            with open(path, "rb", buffering=0) as file:
                start = file.read(256)
            words = start[2:].partition(b"\n")[0].split() if start.startswith(b"#!") else []
            return os.fsdecode(words[0]) if words and words[0].startswith(b"/") and b"\0" not in words[0] else None
    return None
