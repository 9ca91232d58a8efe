"""A profile as data. It is stored as it stands here, so a later release may add fields only with defaults."""

from typing import Any, Literal

from msgspec import Struct, field

SCHEMA = 1

Pipe = Literal["scalar", "vector", "mte2", "mte3", "cube", "mte1", "fixpipe"]
# What an idle pipe waits for: a pipe of its core, another core, the start of the launch, or nothing that comes.
Cause = Pipe | Literal["core", "launch", "end"]
Kind = Literal["vector", "cube"]
Limit = Literal["memory", "vector", "cube"]

PIPES_OF: dict[Kind, tuple[Pipe, ...]] = {
    "vector": ("scalar", "vector", "mte2", "mte3"),
    "cube": ("scalar", "cube", "mte1", "mte2", "mte3", "fixpipe"),
}


class Place(Struct, frozen=True):
    """A source line. Line 0 is not known."""

    file: str
    line: int

    def __str__(self) -> str:
        return f"{self.file}:{self.line}" if self.line else self.file


class Machine(Struct):
    """The chip as the model sees it. `note` is a sentence on how far its times can be trusted."""

    calibration: Literal["measured", "scaled", "none"]
    note: str
    megahertz: int
    vector_cores: int
    cube_cores: int
    memory_gbps: float  # What copies can reach, all cores together.
    l2_gbps: float
    l2_bytes: int


class Core(Struct):
    """One core's share of a launch."""

    name: str  # Such as "aiv3".
    kind: Kind
    block: int
    sub_block: int
    start_us: float  # From the start of the launch.
    time_us: float
    pipes: dict[Pipe, float]  # Busy microseconds.
    waits: dict[Pipe, float]  # Microseconds that each pipe waited for flags, barriers and other cores.
    stalls: dict[Pipe, float]  # Microseconds that the scalar unit waited for room in each pipe's queue.
    instructions: dict[Pipe, int]
    # By route, such as "gm_to_ub", "l1_to_l0a" and "l0c_to_gm"; and by unit: "vector_read", "vector_write",
    # "scalar_read" and "scalar_write" in UB, and "l0a_read", "l0b_read", "l0c_read" and "l0c_write" by the cube.
    bytes: dict[str, int]
    l2: dict[str, int]  # Lines: "read_hits", "read_misses", "write_hits" and "write_misses".
    operations: int  # Arithmetic operations of the vector or cube unit. A multiply-add is two.
    compute_us: dict[str, float]  # Busy time of the vector or cube unit, by the element type's name in the API.
    conflict_us: float  # The part of the vector time that bank conflicts cost.


class Line(Struct):
    """The instructions of a source line. Times are busy times, and all figures are means over the cores."""

    file: str
    line: int
    time_us: float
    pipes: dict[Pipe, float]
    calls: list[str]
    count: float
    bytes: float  # To or from global memory.
    wait_us: float  # How long pipes waited at this line's flags, queues and barriers.
    copies: float = 0  # How many of `count` move those bytes.
    l2_hit_rate: float | None = None  # Of its reads.


class Region(Struct):
    """The instructions issued between ASC_PROF_START and ASC_PROF_END. Figures are as for a line."""

    name: str
    parent: int | None  # An earlier index in the launch's regions.
    location: Place
    time_us: float  # With the regions inside it,
    self_us: float  # and without.
    pipes: dict[Pipe, float]
    count: float


class Advice(Struct):
    """A change worth making. `gain` is the time now over `time_us`, the time predicted after it."""

    id: str
    message: str
    location: Place
    evidence: str
    gain: float
    time_us: float
    facts: dict[str, int | float | str] = field(default_factory=dict)  # Such as "recommended_elements".


class Site(Struct, frozen=True):
    """What a span of a timeline is, or the call at which it waited."""

    call: str
    location: Place
    region: int | None  # An index in the launch's regions.
    detail: str  # Such as "8192 B, GM to UB".


class Span(Struct, array_like=True, gc=False):
    """Nanoseconds from the start of the launch in which a pipe was busy, and the reason for the gap before them."""

    start: float
    end: float
    site: int  # An index in the launch's sites.
    cause: Cause | None  # None if there is no gap.
    waited_at: int | None  # The site of the flag, queue call or barrier, if there is one.


class Timeline(Struct):
    """One core's pipes over time. A pipe's spans are in order, and do not overlap."""

    core: str
    spans: dict[Pipe, list[Span]]
    spans_end_us: float | None  # Where spans stop being kept, if the core has too many.
    bin_us: float
    load: dict[Pipe, list[int]]  # The busy percentage of each bin, over the whole launch.


class Roofline(Struct):
    """One unit's work against its limits. Rates are in operations a nanosecond, which is GFLOP/s."""

    unit: Kind
    operations: int
    bytes: int  # To and from global memory, by this unit's cores.
    rate: float
    peak_rate: float  # With all the chip's cores, for this mix of types.


class Tiling(Struct):
    """What a custom operator's tiling function chose. A field of a nested struct has a name such as "cube.baseM"."""

    operator: str
    key: int
    template_arguments: dict[str, str]
    workspace_bytes: int
    values: dict[str, int | float | str | list[int | float | str]]  # A real that is not finite is a string.


class Launch(Struct, kw_only=True):
    """One launch. Shares are from 0 to 1, and None where the launch has nothing of the sort."""

    kernel: str
    blocks: int
    time_us: float
    bound: Pipe
    pipes: dict[Pipe, float]  # Busy microseconds, a mean over the cores that have the pipe.
    dma_efficiency: float | None
    vector_utilization: float | None
    cube_utilization: float | None
    l2_hit_rate: float | None
    balance: float  # The mean time of the cores over the longest.
    start_up_us: float  # The part of the time that any launch on this many cores takes.
    instructions: int
    memory_bytes: int  # What passes L2, to or from the chip's memory.
    regions: list[Region]
    lines: list[Line]  # The longest first.
    advice: list[Advice]  # The greatest gain first.
    roofline: list[Roofline]
    notes: list[str]  # Sentences that a report must show, such as that Matmul's schedule is ascsim's own.
    cores: list[Core]
    location: Place | None = None  # Of the call that launched it.
    tiling: Tiling | None = None
    blocks_run: int | None = None  # If only some ran, and the figures of the others are extrapolated.
    range_us: tuple[float, float] | None = None  # Where a device's time mostly lay, for other kernels of its kind.
    best_us: float | None = None  # The least that its bytes and arithmetic allow on the whole chip,
    best_limit: Limit | None = None  # and which of them sets that.
    # A program's later launches have none of these.
    sites: list[Site] = field(default_factory=list)
    timelines: list[Timeline] = field(default_factory=list)
    memory: dict[str, Any] | None = None  # One core's buffers, as `--memory` gives them, without events.


class Profile(Struct, kw_only=True):
    """All that a report needs."""

    schema: int = SCHEMA
    chip: str
    machine: Machine
    program: str  # As the user named it.
    status: str  # The run's, as in its result.
    distinct: list[Launch]  # Launches that are alike are kept once,
    order: list[int]  # and this gives the index of each launch in turn.
    sources: dict[str, list[str]]  # The lines of each file that a launch names.

    @property
    def launches(self) -> list[Launch]:
        return [self.distinct[index] for index in self.order]

    @property
    def time_us(self) -> float:
        return sum(launch.time_us for launch in self.launches)
