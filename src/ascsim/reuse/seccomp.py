"""Has the kernel tell us of each file that our own jobs look for, by a seccomp filter that refuses nothing.

Run as a script, it puts the filter on a command. So it imports nothing of ascsim's.
"""

import ctypes
import os
import signal
import socket
import struct
import sys

_CALLS = {
    "x86_64": {
        "open": 2,
        "stat": 4,
        "lstat": 6,
        "access": 21,
        "connect": 42,
        "execve": 59,
        "kill": 62,
        "chdir": 80,
        "rename": 82,
        "mkdir": 83,
        "creat": 85,
        "link": 86,
        "symlink": 88,
        "getdents": 78,
        "getdents64": 217,
        "tkill": 200,
        "tgkill": 234,
        "openat": 257,
        "mkdirat": 258,
        "fstatat": 262,
        "renameat": 264,
        "linkat": 265,
        "symlinkat": 266,
        "faccessat": 269,
        "renameat2": 316,
        "execveat": 322,
        "statx": 332,
    },
    "aarch64": {
        "mkdirat": 34,
        "symlinkat": 36,
        "linkat": 37,
        "renameat": 38,
        "faccessat": 48,
        "chdir": 49,
        "openat": 56,
        "getdents64": 61,
        "fstatat": 79,
        "kill": 129,
        "tkill": 130,
        "tgkill": 131,
        "connect": 203,
        "execve": 221,
        "renameat2": 276,
        "execveat": 281,
        "statx": 291,
    },
}
_MACHINE = os.uname().machine
_NUMBERS = _CALLS.get(_MACHINE, {}) | {"pidfd_send_signal": 424, "openat2": 437, "faccessat2": 439}
CALLS = {number: name for name, number in _NUMBERS.items()}
ARCHITECTURE, _SECCOMP = {"x86_64": (0xC000003E, 317), "aarch64": (0xC00000B7, 277)}.get(_MACHINE, (0, 0))

_LOAD, _IF_EQUAL, _IF_ANY_BIT, _RETURN = 0x20, 0x15, 0x45, 0x06
_ALLOW, _NOTIFY = 0x7FFF0000, 0x7FC00000
_SET_FILTER, _NO_NEW_PRIVILEGES, _AT_EMPTY_PATH = 1, 38, 0x1000
_KEEP_SPEED, _NEW_LISTENER, _WAIT_KILLABLE = 4, 8, 32


def _program() -> bytes:
    """Each step is an operation, how far to jump if it holds and if not, and a number."""
    steps = [(_LOAD, 0, 0, 4), (_IF_EQUAL, 1, 0, ARCHITECTURE), (_RETURN, 0, 0, _NOTIFY), (_LOAD, 0, 0, 0)]
    # An fstat names no file.
    steps += [(_IF_EQUAL, 0, 4, _NUMBERS["fstatat"]), (_LOAD, 0, 0, 40), (_IF_ANY_BIT, 0, 1, _AT_EMPTY_PATH)]
    steps += [(_RETURN, 0, 0, _ALLOW), (_RETURN, 0, 0, _NOTIFY)]
    steps += [(_IF_EQUAL, len(CALLS) - index, 0, number) for index, number in enumerate(CALLS)]
    steps += [(_RETURN, 0, 0, _ALLOW), (_RETURN, 0, 0, _NOTIFY)]
    return b"".join(struct.pack("HBBI", *step) for step in steps)


def submit(channel: socket.socket) -> None:
    """From now on, this process and all that it starts are heard at the channel's other end, if Linux allows that."""
    with channel:
        major, minor = (int("0" + part.partition("-")[0]) for part in os.uname().release.split(".")[:2])
        # Before 5.5 a call that was heard of could not go on.
        if not _SECCOMP or (major, minor) < (5, 5):
            return
        code = ctypes.create_string_buffer(_program())
        program = struct.pack("HP", len(code) // 8, ctypes.addressof(code))
        flags = _KEEP_SPEED | _NEW_LISTENER | (_WAIT_KILLABLE if (major, minor) >= (5, 19) else 0)
        libc = ctypes.CDLL(None)
        libc.prctl(_NO_NEW_PRIVILEGES, *map(ctypes.c_ulong, (1, 0, 0, 0)))
        listener = libc.syscall(*map(ctypes.c_long, (_SECCOMP, _SET_FILTER, flags)), program)
        if listener >= 0:
            socket.send_fds(channel, [b"."], [listener])
            os.close(listener)


def submitting(channel: socket.socket) -> list[str]:
    """The words that do so for the command after them, which must be passed the channel."""
    return [sys.executable, "-IS", __file__, str(channel.fileno())]


if __name__ == "__main__":
    for ignored in (signal.SIGPIPE, signal.SIGXFSZ):
        signal.signal(ignored, signal.SIG_DFL)
    submit(socket.socket(fileno=int(sys.argv[1])))
    os.execvp(sys.argv[2], sys.argv[2:])
