"""Why a source cannot be read or built."""

from collections.abc import Sequence
from dataclasses import dataclass


@dataclass(frozen=True)
class Complaint:
    """One error in the source. `word` is the name that it is about; an error of the linker may have no file."""

    message: str
    file: str = ""
    line: int = 0
    word: str = ""
    help: str = ""
    notes: tuple[str, ...] = ()


class BuildError(Exception):
    """The source does not compile, or cannot be built as asked. The message is for the user."""

    def __init__(self, message: str, complaints: Sequence[Complaint] = ()) -> None:
        super().__init__(message)
        self.complaints = tuple(complaints)


class MachineError(BuildError):
    """The fault is this machine's, not the source's: it has no compiler, say, or no room."""


class SourceError(BuildError):
    """The source has errors."""

    def __init__(self, *complaints: Complaint) -> None:
        super().__init__("the source does not compile", complaints)


class UnsupportedError(BuildError):
    """The source uses real API that ascsim lacks."""

    def __init__(self, name: str, file: str = "", line: int = 0) -> None:
        super().__init__(f"ascsim does not implement {name}")
        self.name = name
        self.file = file
        self.line = line
