"""Takes what a process cannot write to the record's folder, because it is another user's or the disk is full.

The folder stays private. The socket has no permissions, so it serves only the processes under this one.
"""

import os
import socket
import threading
from contextlib import suppress
from pathlib import Path
from typing import Self

from ascsim import _hold_signals
from ascsim.diagnose.handover import RESULT_SUFFIX, peer_of, relay_address
from ascsim.process import family

# Past this, a process's launches are no longer listed. Its findings still are.
MOST_BYTES_WITH_LAUNCHES = 64 << 20
_OF_EACH_LAUNCH = (b'{"type":"launch"', b'{"type":"tiling"')


class Relay:
    """A sender waits for one byte. Then it names the file that it goes on with, on a line, and sends the rest."""

    def __init__(self, record: Path) -> None:
        self.records: dict[str, bytearray] = {}
        self.results: list[bytearray] = []
        self.failure: str | None = None
        self._address = relay_address(record)
        self._readers: dict[socket.socket, threading.Thread] = {}
        self._acceptor = threading.Thread(target=self._accept, daemon=True)
        self._is_closing = False

    def __enter__(self) -> Self:
        self._listener = socket.socket(socket.AF_UNIX)
        self._listener.bind(self._address)
        self._listener.listen()
        self._acceptor.start()
        return self

    def __exit__(self, *_: object) -> None:
        """What was sent is still read. A process that is left in the background is not waited for."""
        self._is_closing = True
        with suppress(OSError):
            self._listener.shutdown(socket.SHUT_RDWR)
        self._acceptor.join()
        for connection, reader in self._readers.copy().items():
            with suppress(OSError):
                connection.shutdown(socket.SHUT_RD)
            reader.join()

    def _accept(self) -> None:
        _hold_signals()
        with self._listener:
            try:
                while True:
                    self._admit(self._listener.accept()[0])
            except (OSError, RuntimeError) as error:
                self.failure = None if self._is_closing else f"a process could not hand in its findings: {error}"

    def _admit(self, connection: socket.socket) -> None:
        process, _ = peer_of(connection)
        if not family.is_descendant(process):
            connection.close()
            return
        reader = threading.Thread(target=self._read, args=(connection, process), daemon=True)
        reader.start()
        self._readers[connection] = reader

    def _read(self, connection: socket.socket, process: int) -> None:
        content = bytearray()
        with suppress(OSError), connection, connection.makefile("rb") as lines:
            connection.send(b"\n", socket.MSG_NOSIGNAL)
            name = os.fsdecode(lines.readline().strip())
            if name == RESULT_SUFFIX:
                self.results.append(content)
            else:
                self.records[name or f"{process}+{id(content)}"] = content
            for line in lines:
                if len(content) < MOST_BYTES_WITH_LAUNCHES or not line.startswith(_OF_EACH_LAUNCH):
                    content += line
