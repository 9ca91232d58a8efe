"""A job as data, which travels from the command to whichever process runs it."""

from collections.abc import Callable
from typing import Any

from msgspec import Struct
from msgspec.structs import replace

PROGRAM_SECONDS = 60
COMMAND_SECONDS = 300  # A command builds as well.
# A compiler's needs are not the program's, so a tight limit on memory must not fail a build.
LEAST_BUILD_BYTES = 4 << 30

Line = dict[str, Any]  # A job's result, as the results file has it.
UNJUDGED = "unjudged"  # The only key of a line for a job that the machine gave no fair run. It holds the reason.
SENT = "<sent>"  # The root of a job whose files were sent to a cluster.


class BatchError(Exception):
    """The batch cannot start or go on. No job is at fault."""


class Flags(Struct, frozen=True):
    """The options of `ascsim run` that decide a verdict. Folders are absolute."""

    chip: str | None = None
    compiler: str | None = None
    defines: tuple[str, ...] = ()
    include_dirs: tuple[str, ...] = ()
    library_dirs: tuple[str, ...] = ()
    libraries: tuple[str, ...] = ()
    optimisation: str | None = None
    standard: str | None = None
    auto_sync: bool | None = None
    debug: bool = False
    ignore: tuple[str, ...] = ()
    no_suppression_comments: bool = False

    def then(self, later: "Flags") -> "Flags":
        """As if the later ones followed these on a command line."""
        given = {name: getattr(later, name) for name in self.__struct_fields__}
        lists = {name: getattr(self, name) + value for name, value in given.items() if isinstance(value, tuple)}
        chosen = {name: value for name, value in given.items() if value is not None}
        switches = {name: getattr(self, name) or given[name] for name in ("debug", "no_suppression_comments")}
        return replace(self, **(chosen | lists | switches))


class Limits(Struct, frozen=True):
    """Seconds and bytes."""

    timeout: float | None = None
    build_timeout: float = 300
    max_memory: int = 4 << 30
    max_output: int = 16 << 20
    max_disk: int = 4 << 30


class Job(Struct, frozen=True):
    """Either `sources` are built and run, or `command` runs with the toolkit. Paths are absolute."""

    source: str  # What the result calls it.
    name: str | None = None
    variant: str | None = None  # Tells apart the jobs of one entry: the chip, if it lists several.
    sources: tuple[str, ...] = ()
    command: tuple[str, ...] = ()
    arguments: tuple[str, ...] = ()
    folder: str | None = None  # The job's own folder starts as a copy of it.
    files: tuple[tuple[str, str], ...] = ()  # Each one's place in the job's folder, and where it is copied from.
    flags: Flags = Flags()
    limits: Limits = Limits()
    predicts: bool = False
    baseline: str | None = None
    updates_baseline: bool = False  # Then every finding is known, and the result has an entry for each.

    @property
    def timeout(self) -> float:
        return self.limits.timeout or (COMMAND_SECONDS if self.command else PROGRAM_SECONDS)

    def moved(self, move: Callable[[str], str]) -> "Job":
        """With each of its paths changed."""
        folders = {name: tuple(map(move, getattr(self.flags, name))) for name in ("include_dirs", "library_dirs")}
        return replace(
            self,
            sources=tuple(map(move, self.sources)),
            folder=self.folder and move(self.folder),
            baseline=self.baseline and move(self.baseline),
            files=tuple((place, move(path)) for place, path in self.files),
            flags=replace(self.flags, **folders),
        )


class Input(Struct, frozen=True):
    """A file that a job needs, for a machine that does not have it. A folder has no content."""

    path: str
    content: bytes | None
    is_executable: bool = False


class Order(Struct, frozen=True):
    """A job, with what its worker must know of the command that gave it."""

    job: Job
    home: str  # The command's folder, from which results spell files.
    root: str  # The folder that holds the job's files and the results, which may move together.
    left_out: tuple[str, ...] = ()  # The batch's own outputs, which may lie in a folder that is copied.
    inputs: tuple[Input, ...] | None = None  # None if the worker can read the command's disk.
    language: str = "en"
