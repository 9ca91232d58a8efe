"""A launch's on-chip memory map, with types."""

import msgspec
from msgspec import Struct

from ascsim.profile.model import Launch, Place
from ascsim.profile.store import ProfileError


class Block(Struct):
    """A buffer, or a pool, which has no kind."""

    name: str
    kind: str = "pool"
    memory: str = ""
    offset: int = 0
    bytes: int = 0
    index: int = 0
    position: str = ""
    location: Place | None = None


class Memory(Struct):
    """`used` is the top of the highest block."""

    name: str
    size: int
    used: int
    blocks: list[Block]


class _Stored(Struct):
    sizes: dict[str, int]
    pools: list[Block]
    buffers: list[Block]


def memories(launch: Launch) -> list[Memory]:
    """The memories that hold a block. Raises ProfileError."""
    if not launch.memory:
        return []
    try:
        stored = msgspec.convert(launch.memory, _Stored)
    except msgspec.ValidationError as error:
        raise ProfileError(f"the profile's memory map is damaged ({error}); run `ascsim prof` again") from None
    blocks: dict[str, list[Block]] = {}
    for block in (*stored.pools, *stored.buffers):
        if block.kind != "unset":
            blocks.setdefault(block.memory, []).append(block)
    return [
        Memory(name, stored.sizes.get(name, 0), max(block.offset + block.bytes for block in each), each)
        for name, each in blocks.items()
    ]
