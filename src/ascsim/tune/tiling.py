"""The tiling calculator, for kernels that stream element by element through UB."""

import operator
from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass, replace
from typing import Any, SupportsIndex

from ascsim.spec.chips import KIB, Chip, default_chip, find_chip

SCHEMA = 1
BLOCK_BYTES = 32  # UB addresses and plain copies come in these.
LINE_BYTES = 512  # Copies are fastest when they start on these.
SMALLEST_SHARE_BYTES = 4 * KIB  # A core takes longer to start than to copy less.
GOOD_COPY_BYTES = 16 * KIB
SCRATCH_BYTES = 8 * KIB
MOST_BUFFERS = 64
MOST_BLOCKS = 65535
MOST_ELEMENTS = 1 << 62

_INTEGERS = {f"{sign}int{bits}": bits for bits in (8, 16, 32, 64) for sign in ("", "u")}
_BITS = {"half": 16, "float": 32, "bfloat16": 16, **_INTEGERS, "int4": 4, "bool": 8, "double": 64}
_ALIASES = {"float16": "half", "fp16": "half", "float32": "float", "fp32": "float", "bf16": "bfloat16"}
_ALIASES |= {"float64": "double", "int4b": "int4", "int": "int32"}

Tensors = SupportsIndex | Sequence[object]


@dataclass(frozen=True)
class Share:
    """Consecutive blocks that each take `elements`, the first of them from `offset`."""

    first_block: int
    blocks: int
    offset: int
    elements: int
    full_tiles: int
    tail: int  # The elements of a last, shorter tile, or 0.


@dataclass(frozen=True)
class Buffer:
    """One tensor's space in UB: `InitBuffer(queue, count, bytes)`."""

    role: str
    dtype: str
    count: int
    bytes: int


@dataclass(frozen=True)
class Tiling:
    """How to split a kernel's work. Sizes are in elements, unless they are named bytes."""

    chip: str
    elements: int
    tile: int
    tiles: int  # On the busiest core, with its tail.
    tail: int  # On that core.
    blocks: int
    ub_used_bytes: int
    ub_bytes: int
    reserved_bytes: int
    largest_tile: int  # Whatever the number of elements.
    shares: tuple[Share, ...]
    buffers: tuple[Buffer, ...]
    problems: tuple[str, ...]  # Why a proposed tile cannot work.
    notes: tuple[str, ...]

    @property
    def ok(self) -> bool:
        return not self.problems

    def spans(self, block: int) -> Iterator[tuple[int, int]]:
        """The offset and the length of each tile of a block."""
        for share in self.shares:
            if 0 <= block - share.first_block < share.blocks:
                start = share.offset + (block - share.first_block) * share.elements
                end = start + share.elements
                yield from ((offset, min(self.tile, end - offset)) for offset in range(start, end, self.tile))

    def to_json(self) -> dict[str, Any]:
        fields = {name: list(value) if isinstance(value, tuple) else value for name, value in asdict(self).items()}
        return {"schema": SCHEMA, "ok": self.ok, **fields}


def tiling(
    elements: SupportsIndex,
    dtype: object = "float",
    *,
    inputs: Tensors = 2,
    outputs: Tensors = 1,
    temporaries: Tensors = 0,
    buffers: SupportsIndex = 2,
    chip: str | None = None,
    blocks: SupportsIndex | None = None,
    tile: SupportsIndex | None = None,
    reserve: SupportsIndex = 0,
) -> Tiling:
    """Splits `elements` over a chip's vector cores, and each core's share into tiles that fit UB.

    `inputs`, `outputs` and `temporaries` are each a number of tensors of `dtype`, or a list of types. Inputs and
    outputs have `buffers` buffers each, and temporaries one. `reserve` bytes of UB are left free. With `tile`, that
    size is checked, and `problems` says what is wrong with it. Raises ValueError for what has no answer.
    """
    target = find_chip(chip) if chip else default_chip()
    capacity = target.memory_bytes["UB"]
    total = _whole("elements", elements, 1, MOST_ELEMENTS)
    depth = _whole("buffers", buffers, 1, MOST_BUFFERS)
    reserved = _whole("reserve", reserve, 0, capacity)
    usual = _type_name(dtype)
    tensors = [("input", each, depth) for each in _types("inputs", inputs, usual)]
    tensors += [("output", each, depth) for each in _types("outputs", outputs, usual)]
    copied = [_BITS[name] for _, name, _ in tensors]
    tensors += [("temporary", each, 1) for each in _types("temporaries", temporaries, usual)]
    if not copied:
        raise ValueError("a kernel needs at least one input or output")
    if (count := sum(count for *_, count in tensors)) > MOST_BUFFERS:
        raise ValueError(f"that makes {count} buffers, and a TPipe holds at most {MOST_BUFFERS}")

    step = BLOCK_BYTES * 8 // min(_BITS[name] for _, name, _ in tensors)
    line = max(step, LINE_BYTES * 8 // min(copied))
    fitting = (capacity - reserved) * 8 // sum(_BITS[name] * count for _, name, count in tensors)
    largest = fitting // line * line or fitting // step * step
    if largest == 0:
        raise ValueError(f"not even {step} elements of each buffer fit in {capacity - reserved} bytes of UB")

    if blocks is None:
        wanted = min(target.vector_cores, max(1, total * max(copied) // 8 // SMALLEST_SHARE_BYTES))
    else:
        wanted = _whole("blocks", blocks, 1, MOST_BLOCKS)
    grain = line if _parts(total, line) >= wanted or blocks is None else step
    split = _split(total, wanted, grain)
    longest = split[0][1]
    chosen = min(largest, _parts(longest, grain) * grain) if tile is None else _whole("tile", tile, 1, MOST_ELEMENTS)
    shares = tuple(_shares(split, chosen))
    space = tuple(Buffer(role, name, count, _buffer_bytes(chosen, name)) for role, name, count in tensors)
    used = sum(each.count * each.bytes for each in space)

    problems = []
    if used > capacity - reserved:
        problems.append(f"The buffers take {used} bytes, and UB has {capacity - reserved}. Tiles of {largest} fit.")
    if chosen * min(copied) % (BLOCK_BYTES * 8):
        problems.append(
            f"A tile of {chosen} is no multiple of {BLOCK_BYTES} bytes, so DataCopy would drop the end of each. "
            f"Use a multiple of {step}."
        )
    fields = (_parts(longest, chosen), shares[0].tail, sum(share.blocks for share in shares), used, capacity, reserved)
    plan = Tiling(target.name, total, chosen, *fields, largest, shares, space, tuple(problems), ())
    return plan if problems else replace(plan, notes=tuple(_notes(plan, target, copied, wanted, blocks)))


def _whole(name: str, value: SupportsIndex, lowest: int, highest: int) -> int:
    try:
        number = operator.index(value)
    except TypeError:
        raise ValueError(f"{name} must be a whole number, not {value!r}") from None
    if not lowest <= number <= highest:
        raise ValueError(f"{name} must be from {lowest} to {highest}, not {number}")
    return number


def _type_name(dtype: object) -> str:
    """Takes the API's names, and NumPy's and PyTorch's types."""
    text = str(getattr(dtype, "__name__", dtype)).strip().lower().removeprefix("torch.").removesuffix("_t")
    if (name := _ALIASES.get(text, text)) not in _BITS:
        raise ValueError(f"unknown type {text!r}; the types are {', '.join(_BITS)}")
    return name


def _types(name: str, tensors: Tensors, usual: str) -> list[str]:
    if isinstance(tensors, Sequence):
        return [_type_name(each) for each in (tensors.split(",") if isinstance(tensors, str) else tensors)]
    return [usual] * _whole(name, tensors, 0, MOST_BUFFERS)


def _parts(total: int, size: int) -> int:
    return -(-total // size)


def _buffer_bytes(tile: int, dtype: str) -> int:
    return _parts(tile * _BITS[dtype], BLOCK_BYTES * 8) * BLOCK_BYTES


def _split(total: int, blocks: int, grain: int) -> list[tuple[int, int]]:
    """Groups of blocks, and the elements of each block. Shares differ by one grain, and the last ends with the data."""
    grains = _parts(total, grain)
    blocks = min(blocks, grains)
    each, longer = divmod(grains, blocks)
    excess = grains * grain - total
    groups = [(longer, (each + 1) * grain), (blocks - longer - bool(excess), each * grain)]
    return [group for group in (*groups, (int(excess > 0), each * grain - excess)) if group[0]]


def _shares(split: list[tuple[int, int]], tile: int) -> Iterator[Share]:
    block = offset = 0
    for blocks, elements in split:
        yield Share(block, blocks, offset, elements, *divmod(elements, tile))
        block, offset = block + blocks, offset + blocks * elements


def _notes(plan: Tiling, chip: Chip, copied: list[int], wanted: int, asked: object) -> Iterator[str]:
    if plan.elements * min(copied) % (BLOCK_BYTES * 8):
        yield f"The last block's last tile is no multiple of {BLOCK_BYTES} bytes: copy it with DataCopyPad."
    if plan.blocks < wanted and asked is not None:
        yield f"There is work for only {plan.blocks} of the {wanted} blocks."
    if plan.blocks > chip.vector_cores:
        yield f"The chip has {chip.vector_cores} vector cores, so some blocks wait for others to end."
    if plan.tiles > 1 and plan.tile * min(copied) % (LINE_BYTES * 8):
        yield f"Tiles start off the {LINE_BYTES}-byte grid, which makes copies slower."
    if plan.tiles > 1 and plan.tile * max(copied) < GOOD_COPY_BYTES * 8 and plan.tile < plan.largest_tile:
        yield f"Copies under {GOOD_COPY_BYTES // KIB} KiB are slow, and tiles of {plan.largest_tile} fit."
    if plan.tiles == 1 and plan.buffers[0].count > 1:
        yield "Each core has one tile, so a second buffer overlaps nothing."
    if chip.family in ("a2", "a3") and plan.ub_used_bytes > plan.ub_bytes - SCRATCH_BYTES:
        yield (
            f"The buffers reach the last {SCRATCH_BYTES // KIB} KiB of UB, which Select and some high-level calls use. "
            f"For those, reserve {SCRATCH_BYTES} bytes."
        )
