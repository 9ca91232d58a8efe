"""Compares two runs' outputs as numbers. A new order of sums may change floats a little, and nothing else."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, zip_longest
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ascsim.tune.outputs import CHUNK_BYTES, Held, Output, Outputs, chunks, size_of
from ascsim.tune.work import REDUCTION

Array = NDArray[Any]
BLOCK_BYTES = 32
MOST_PARTIAL_BYTES = 16 << 20


class _Format(NamedTuple):
    name: str
    width: int
    tolerance: float  # Relative. An integer has none.
    # Of a guess at a type: the least and the greatest size of an ordinary number. Integers look smaller or larger.
    ordinary: tuple[float, float] | None = None


_HALF, _BFLOAT = _Format("half", 2, 4e-3), _Format("bfloat16", 2, 2e-2)
_FLOAT, _DOUBLE = _Format("float", 4, 1e-4), _Format("double", 8, 1e-10)
_FORMATS = {
    Held.HALF: _HALF,
    Held.BFLOAT: _BFLOAT,
    Held.FLOAT: _FLOAT,
    Held.DOUBLE: _DOUBLE,
    Held.INTEGER_4: _Format("integer", 4, 0),
    Held.INTEGER_8: _Format("integer", 8, 0),
    Held.MAYBE_HALF: _HALF._replace(ordinary=(1e-3, 65504)),
    Held.MAYBE_BFLOAT: _BFLOAT._replace(ordinary=(1e-15, 1e15)),
    Held.SCALAR_4: _FLOAT._replace(ordinary=(1e-15, 1e15)),
    Held.SCALAR_8: _DOUBLE._replace(ordinary=(1e-30, 1e30)),
    # A built-in operator, which runs on the host, may have worked on a kernel's sums.
    Held.FROM_HOST: _FLOAT._replace(ordinary=(1e-15, 1e15)),
}


@dataclass(frozen=True)
class Tolerance:
    relative: float | None = None  # In place of each float type's own.
    absolute: float = 0

    def agree(self, expected: Array, found: Array, scale: Array | float, kind: _Format) -> Array:
        """Which elements do. `scale` is for those near 0, whose error comes from the larger numbers that cancelled."""
        is_same: Array = (expected == found) | ((expected != expected) & (found != found))
        if not kind.tolerance:
            return is_same
        relative = kind.tolerance if self.relative is None else self.relative
        is_near = np.abs(expected - found) <= relative * (np.abs(expected) + scale) + self.absolute
        # An index that is kept among floats, as by Sort or ReduceMax, looks like one too small to be normal.
        is_index = (expected != 0) & (np.abs(expected) < np.finfo(np.float32).tiny)
        is_index |= (expected == 0) & (np.abs(found) < np.finfo(np.float32).tiny)
        agrees: Array = is_same | (is_near & np.isfinite(expected) & ~is_index)
        return agrees


def difference(expected: Outputs, found: Outputs, tolerance: Tolerance, input_bytes: int) -> str | None:
    """The first way in which the outputs are not the expected ones, if there is any."""
    comparison = _Comparison(tolerance, input_bytes)
    with np.errstate(all="ignore"):
        if not expected.seen:
            others = (expected.left, found.left) if expected.left else (expected.scratch, found.scratch)
            return comparison.of_all(*others)
        reasons = chain([comparison.of_all(expected.seen, found.seen)], comparison.of_unseen(expected.left, found.left))
        return next(filter(None, reasons), None)


@dataclass(frozen=True)
class _Comparison:
    tolerance: Tolerance
    input_bytes: int

    def of_all(self, expected: Sequence[Output], found: Sequence[Output]) -> str | None:
        if len(expected) != len(found):
            expected, found = [[*chain(*expected)]], [[*chain(*found)]]
        for number, (ours, theirs) in enumerate(zip(expected, found, strict=True), 1):
            is_alike = [piece.size for piece in ours] == [piece.size for piece in theirs]
            pairs = (([a], [b]) for a, b in zip(ours, theirs, strict=True)) if is_alike else [(ours, theirs)]
            if reason := next(filter(None, (self._of_one(*pair) for pair in pairs)), None):
                return f"in output {number}, {reason}"
        return None

    def of_unseen(self, expected: Sequence[Output], found: Sequence[Output]) -> Iterator[str | None]:
        """Beside what the host sees, these may be workspaces, whose size and number a variant is free to change."""
        for ours, theirs in zip(expected, found, strict=False):
            if size_of(ours) == size_of(theirs) and (reason := self._of_one(ours, theirs)):
                counts = {_count_written(each) for each in (ours, theirs)}
                if len(counts) == 1 or not self._is_small(max(counts)):
                    yield f"in an output that is not copied back, {reason}"

    def _is_small(self, written_bytes: int) -> bool:
        return written_bytes * REDUCTION <= self.input_bytes

    def _of_one(self, expected: Output, found: Output) -> str | None:
        blocks = [sum(piece.blocks for piece in each[:1]) for each in (expected, found)]
        is_resized = size_of(expected) != size_of(found)
        reason = self._by_element(expected, found)
        if blocks[0] == blocks[1] and not (is_resized and reason):
            return reason
        ours, theirs = _partials(expected), _partials(found)
        if not (ours and theirs) or ours[1] != theirs[1] or len(ours[0]) == len(theirs[0]):
            return reason
        (old, kind), new = ours, theirs[0]
        is_small = self._is_small(min(len(old), len(new)) * kind.width)
        if all(blocks) and len(old) * blocks[1] == len(new) * blocks[0] and len(old) % blocks[0] == 0:
            old, new = old.reshape(blocks[0], -1), new.reshape(blocks[1], -1)
            # A block that has one number to give copies out a whole 32 bytes.
            lanes = slice(1 if is_small and old.shape[1] * kind.width == BLOCK_BYTES else None)
            if self._fold_alike(old[:, lanes], new[:, lanes], kind, extremes=is_small):
                return None
            return (reason or "the partial results of its blocks have another total") if is_small else reason
        # A host that fetches another number of them, as one for each tile, expects to combine them.
        is_alike = is_resized and is_small and self._fold_alike(old[:, None], new[:, None], kind, extremes=False)
        return None if is_alike else reason

    def _fold_alike(self, old: Array, new: Array, kind: _Format, *, extremes: bool) -> bool:
        """Whether the rows have the same sum, or else the same greatest or least."""
        scale = np.sqrt(np.square(old.astype(float)).sum(0))
        if self.tolerance.agree(old.sum(0), new.sum(0), scale, kind).all():
            return True
        # Rows that are all alike have the same extremes, whatever they stand for.
        if not extremes or any(len(each) > 1 and (each == each[0]).all() for each in (old, new)):
            return False
        return any(fold(old, 0).any() and (fold(old, 0) == fold(new, 0)).all() for fold in (np.max, np.min))

    def _by_element(self, expected: Output, found: Output) -> str | None:
        """What the expected run left unwritten may hold anything, and so may what lies beyond its end."""
        for index, (ours, theirs) in enumerate(zip_longest(chunks(expected), chunks(found), fillvalue=(b"", b""))):
            if not ours[0]:
                break
            if ours == theirs:
                continue
            size, start = len(ours[0]), index * CHUNK_BYTES
            old, held, new, new_held = (_bytes(each[:size], size) for each in (*ours, *theirs))
            is_wrong = (old != new) & (held != Held.NOTHING)
            is_lacked = (held > Held.FROM_HOST) & (new_held == Held.NOTHING)
            is_lacked[len(theirs[0]) :] = False  # Zeros at the end are padding.
            if is_lacked.any():
                return f"byte {start + is_lacked.argmax()} is not written"
            for code in np.unique(held[is_wrong]):
                if code in _FORMATS and (reason := self._of_type(old, new, held == code, is_wrong, Held(code), start)):
                    return reason
            if is_wrong.any():
                return f"byte {start + (at := is_wrong.argmax())} is {new[at]}, not {old[at]}"
        return None

    def _of_type(self, old: Array, new: Array, chosen: Array, is_wrong: Array, code: Held, start: int) -> str | None:
        """Compares the whole elements among the chosen bytes, and clears them in `is_wrong`."""
        width = _FORMATS[code].width
        places = np.flatnonzero(chosen.reshape(-1, width).all(1))
        ours, kind = _decoded(old.reshape(-1, width)[places], _FORMATS[code])
        theirs = _numbers(new.reshape(-1, width)[places], kind)
        sizes = np.abs(ours[np.isfinite(ours) & (ours != 0)]) if kind.tolerance else ours[:0]
        # Not the mean, which a few huge numbers, such as a mask's, would blow up.
        scale = float(np.quantile(sizes, 0.25, method="lower")) if len(sizes) else 0
        agrees = self.tolerance.agree(ours, theirs, scale, kind)
        is_wrong.reshape(-1, width)[places] = False
        if agrees.all():
            return None
        at = agrees.argmin()
        return f"{kind.name} {start // width + places[at]} is {theirs[at]:.10g}, not {ours[at]:.10g}"


def _bytes(data: bytes, size: int) -> Array:
    """Filled up to whole elements of any type."""
    return np.frombuffer(data.ljust(-(-size // 8) * 8, b"\0"), np.uint8)


def _numbers(raw: Array, kind: _Format) -> Array:
    if not kind.tolerance:
        return raw.ravel().view(f"<i{kind.width}").astype(np.int64)
    if kind.name == _BFLOAT.name:
        return (raw.ravel().view("<u2").astype(np.uint32) << 16).view(np.float32).astype(float)
    return raw.ravel().view(f"<f{kind.width}").astype(float)


def _decoded(raw: Array, kind: _Format) -> tuple[Array, _Format]:
    """What may be floats is taken for integers unless each is 0 or of an ordinary size."""
    numbers = _numbers(raw, kind)
    if kind.ordinary:
        sizes = np.abs(numbers)
        if not ((sizes == 0) | ((kind.ordinary[0] <= sizes) & (sizes <= kind.ordinary[1]))).all():
            return _decoded(raw, _Format("integer", kind.width, 0))
    return numbers, kind._replace(ordinary=None)


def _count_written(output: Output) -> int:
    return sum(int((np.frombuffer(held, np.uint8) > Held.FROM_HOST).sum()) for _, held in chunks(output))


def _partials(output: Output) -> tuple[Array, _Format] | None:
    """All that kernels wrote of it, if that is of one type."""
    if size_of(output) > MOST_PARTIAL_BYTES:
        return None
    values, held = (np.frombuffer(b"".join(each[part] for each in chunks(output)), np.uint8) for part in (0, 1))
    is_written = held > Held.FROM_HOST
    codes = np.unique(held[is_written])
    if len(codes) != 1 or not (kind := _FORMATS.get(Held(codes[0]))) or is_written.sum() % kind.width:
        return None
    return _decoded(values[is_written], kind)
