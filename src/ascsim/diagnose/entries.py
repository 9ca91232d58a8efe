"""The shape of each kind of line in a record. The program that writes one can also write over it."""

from typing import Annotated, Any, NotRequired, TypedDict

import msgspec

_Place = tuple[int, int]
_Count = Annotated[int, msgspec.Meta(ge=0, le=2**63 - 1)]


class _Located(TypedDict):
    at: _Place
    stack: NotRequired[list[_Place]]


class _Begin(TypedDict):
    version: int
    chip: str


class _Module(TypedDict):
    id: int
    path: Annotated[str, msgspec.Meta(pattern=r"^[^\x00]*\Z")]


class _Related(_Located):
    role: str
    api: str | None
    detail: str | None


class _Finding(_Located):
    id: int
    name: str
    error: bool
    on_device: str
    acl_error: int | None
    kernel: str | None
    core: str | None
    thread: NotRequired[str | None]
    launch: int | None
    api: str
    facts: dict[str, Any]
    related: NotRequired[list[_Related]]


class _Recount(TypedDict):
    id: int
    count: int
    core: NotRequired[str | None]


class _Unsupported(_Located):
    name: str


class _Operand(msgspec.Struct, forbid_unknown_fields=True):
    name: str
    access: str
    memory: str
    offset: int
    bytes: int
    runs: int


class _Step(_Located):
    core: str
    pipe: str
    api: str
    detail: str
    operands: list[_Operand]


class _Trace(TypedDict):
    finding: int
    instructions: list[_Step]


class _Block(_Located):
    id: int
    memory: str
    offset: _Count
    bytes: _Count
    declared: _Place


class _Pool(_Block):
    parent: int
    shares: int
    resets: int


class _Event(_Located):
    event: str
    api: str
    pipe: str
    count: int


class _Buffer(_Block):
    pool: int
    kind: str
    index: int
    position: str
    events: list[_Event]


class _Memory(TypedDict):
    launch: int
    kernel: str
    core: str
    sizes: dict[str, int]
    pools: list[_Pool]
    buffers: list[_Buffer]


class _Noticed(_Located):
    count: _Count


class _Launch(TypedDict):
    launch: NotRequired[int]


class _Tiling(_Located):
    launch: int
    key: int
    template_arguments: dict[str, Any]
    workspace_bytes: int
    values: dict[str, Any]


_SHAPES: dict[str, Any] = {
    "begin": _Begin,
    "module": _Module,
    "finding": _Finding,
    "count": _Recount,
    "noticed": _Noticed,
    "unsupported": _Unsupported,
    "trace": _Trace,
    "memory": _Memory,
    "launch": _Launch,
    "tiling": _Tiling,
}


def check(entries: dict[str, list[dict[str, Any]]]) -> None:
    """Raises ValueError."""
    for kind, shape in _SHAPES.items():
        for entry in entries[kind]:
            try:
                msgspec.convert(entry, shape)
            except msgspec.ValidationError as error:
                raise ValueError(f"in a line of type {kind}: {error}") from None
