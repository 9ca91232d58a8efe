"""What the places of the wrong elements say about a fault."""

import numpy as np

from ascsim.interop.memory import Array

_BLOCK_BYTES = 32


def pattern_of(wrong: Array, element_bytes: int) -> str:
    """A sentence, or nothing if they lie scattered or are all there is. `wrong` is true for at least one element."""
    flat, length = np.flatnonzero(wrong), wrong.shape[-1] if wrong.ndim else 1
    if flat.size == wrong.size:
        return ""
    rows, columns = np.divmod(flat, length)
    per_block = max(_BLOCK_BYTES // element_bytes, 1)
    if flat[0] >= wrong.size // per_block * per_block > 0:
        return f"Only the tail after the last whole {_BLOCK_BYTES} bytes is wrong."
    if columns.min() >= length // per_block * per_block > 0:
        return f"Only each row's tail after its last whole {_BLOCK_BYTES} bytes is wrong."
    if wrong.size > length and columns.min() == length - 1 > 0:
        return "Only the last element of a row is wrong."
    if wrong.size > length and rows[0] > 0 and flat.size > (wrong.size - rows[0] * length) // 2:
        return (
            f"The rows before row {rows[0]} are right, so look at what changes from one row, tile or core to the next."
        )
    span = flat[-1] - flat[0] + 1
    if span > 2 * flat.size or span > wrong.size - per_block:
        return ""
    if flat[0] > 0 and flat[-1] >= wrong.size - per_block:
        return f"The first {flat[0]} elements are right, so look at what changes from one tile or core to the next."
    return f"Only elements {flat[0]} to {flat[-1]} are wrong, which may be one tile or one core's share."
