"""What the places of the wrong elements say about a fault."""

from __future__ import annotations

import numpy as np

from ascsim.debug.evidence import Output
from ascsim.debug.numbers import Array
from ascsim.debug.replays import Launch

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


def stores_of(outline: Array, addresses: Array) -> Array:
    """For each address, the access of the outline that writes it last, or -1."""
    order = np.argsort(addresses, kind="stable")
    writes = np.flatnonzero(outline["writes"])
    firsts, ends = (np.searchsorted(addresses, outline[name][writes], sorter=order) for name in ("begin", "end"))
    stores = np.full(addresses.size, -1)
    for number, first, end in zip(writes.tolist(), firsts.tolist(), ends.tolist()):
        stores[first:end] = number
    stores[order] = stores.copy()
    return stores


def pattern_of_stores(launch: Launch, outline: Array, stores: Array, output: Output) -> str:
    """A sentence, if the wrong elements are only those of one core, or of some of each core's tiles."""
    used, faulty = np.unique(stores[stores >= 0]), np.unique(stores[output.wrong])
    if faulty[0] < 0:
        missed = int((stores < 0).sum())
        return (
            f"No kernel writes {missed:,} of the elements." if missed < stores.size else "No kernel writes any of it."
        )
    cores, blamed = outline["core"][used], np.unique(outline["core"][faulty])
    if blamed.size == 1 and np.unique(cores).size > 1:
        is_last = blamed[0] == cores.max()
        return f"Only core {launch.core_name(int(blamed[0]))}{', the last,' * int(is_last)} writes wrong elements."
    firsts = used[np.unique(cores, return_index=True)[1]]
    lasts = used[::-1][np.unique(cores[::-1], return_index=True)[1]]
    if faulty.size < used.size and firsts.size < used.size:
        if np.isin(faulty, firsts).all():
            return "Only the first tile of a core is wrong."
        if np.isin(faulty, lasts).all() and used.size > 2 * lasts.size:
            return "Only the last tile of a core is wrong."
        if not np.isin(faulty, firsts).any():
            return "The first tile of each core is right, so look at what changes or stays from one tile to the next."
    own = outline[stores[output.wrong]]
    if faulty.size > 1 and ((own["end"] - output.addresses[output.wrong]) * 4 <= own["end"] - own["begin"]).all():
        return "Only the end of each tile is wrong."
    return ""
