"""`--expect`. The command leaves the expected results in a folder. For each result of such a size that the program
takes back, the library runs `main`, which leaves a verdict beside them."""

from __future__ import annotations

import json
import os
import socket
import sys
import time
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

import numpy as np

from ascsim.debug.evidence import Output
from ascsim.debug.listing import allowed_errors, differing, listing, usual_tolerances
from ascsim.debug.numbers import Array, bits_of, decoded
from ascsim.debug.patterns import pattern_of
from ascsim.debug.replays import NoStoryError, Replays
from ascsim.debug.slices import Slice
from ascsim.debug.suspects import diagnose
from ascsim.diagnose.model import Location, Mismatch, Result, Status, Suspect
from ascsim.diagnose.sources import Names
from ascsim.diagnose.symbols import lines_of
from ascsim.process import owner

_FOLDER, _SIZES = "ASCSIM_EXPECTED", "ASCSIM_EXPECTED_SIZES"
# A loop that gives many wrong results would otherwise pay for a search each time.
_MOST_EXPLAINED = 4


class Expectations:
    """Raises ValueError for a file that holds no result."""

    def __init__(self, files: Sequence[Path], folder: Path) -> None:
        self._files, self._folder = files, folder
        arrays = [*map(_read, files)]
        for number, array in enumerate(arrays):
            np.save(folder / f"{number}.npy", array)
        self._arrays = [(array.size, array.nbytes, _is_raw(array)) for array in arrays]
        # A reference is often computed in a wider type than the kernel's.
        sizes = {
            size
            for count, own, is_raw in self._arrays
            for size in ([own] if is_raw else [own, *(count << n for n in range(4))])
        }
        self.variables = {_FOLDER: str(folder), _SIZES: " ".join(map(str, sizes))}

    def judge(self, result: Result, names: Names) -> None:
        """A file is held against the last copy from each place, and the nearest of those counts."""
        for number, file in enumerate(self._files):
            verdicts = {each["place"]: each for each in _verdicts(self._folder, number)}
            if not verdicts and result.status == Status.OK:
                count, size, is_raw = self._arrays[number]
                amount = f"{size:,} bytes" if is_raw else f"{count:,} elements"
                result.failure = f"the program copied back no result of {amount}, which is the size of {file}"
            # What no kernel has written has no suspects, and may be an input.
            best = min(verdicts.values(), key=lambda each: (each.get("suspects") == [], each["wrong"]), default=None)
            if best is not None and best["wrong"]:
                suspects = (Suspect(names.location(path, line), reason) for path, line, reason in best["suspects"])
                result.mismatches.append(Mismatch(str(file), best["message"], tuple(suspects)))


def _read(file: Path) -> Array:
    try:
        array = np.load(file) if file.suffix == ".npy" else np.fromfile(file, "V1")
    except OSError as error:
        raise ValueError(f"cannot read {file}: {error.strerror or error}") from None
    except (ValueError, EOFError):
        raise ValueError(f"{file} is no .npy file of numbers") from None
    if not isinstance(array, np.ndarray) or array.dtype.kind not in "biufV" or array.size == 0:
        raise ValueError(f"{file} holds no real numbers")
    return np.ascontiguousarray(array, array.dtype.newbyteorder("="))


def _is_raw(array: Array) -> bool:
    """NumPy also saves bfloat16 with no type."""
    return array.dtype.kind == "V"


def _verdicts(folder: Path, number: int) -> list[dict[str, Any]]:
    return [json.loads(path.read_bytes()) for path in sorted(folder.glob(f"{number}-*.json"))]


def _stored_dtype(replays: Replays, address: int, size: int) -> str | None:
    """The type with which a kernel has written there."""
    launch = replays.last_writer_of(address)
    outline = replays.outline(launch) if launch else None
    if (
        outline is None
        or not (
            own := outline[(outline["writes"] != 0) & (outline["end"] > address) & (outline["begin"] < address + size)]
        ).size
    ):
        return None
    if dtype := replays.dtypes[int(own["type"][0])]:
        return dtype
    # A scalar store and the library's own copies name none, so it is that of what they are made from.
    nodes = Slice(replays, max(address, int(own["begin"][0])), "uint8", None, None).nodes
    if not nodes or not nodes[-1].step.is_scalar:
        return nodes[-1].dtype if nodes else None
    width = nodes[-1].step.result.bits
    return next((each.dtype for each in reversed(nodes[:-1]) if bits_of(each.dtype) == width), None)


def _verdict(replays: Replays, address: int, content: Array, file: Array, explains: bool) -> dict[str, Any] | None:
    """None if the file is not of this result's size."""
    if content.tobytes() == file.tobytes():
        return {"wrong": 0}
    dtype = None if _is_raw(file) or file.nbytes != content.size else file.dtype.name
    with suppress(NoStoryError):
        dtype = dtype or _stored_dtype(replays, address, content.size)
    notes = [] if dtype else ["Its type is not known, so bytes are compared. A .npy file would give it."]
    dtype = dtype if dtype and dtype != "int4" else "uint8"
    actual, expected = decoded(content, dtype), decoded(file, dtype) if _is_raw(file) else file.ravel()
    if actual.size != expected.size or (notes and not _is_raw(file)):
        return None
    shape = file.shape if file.size == actual.size else actual.shape
    rtol, atol = usual_tolerances(dtype)
    wrong = differing(actual, expected, rtol, atol)
    if not wrong.any():
        return {"wrong": 0}
    runs, *elements = listing(np.flatnonzero(wrong), actual.reshape(shape), expected.reshape(shape))
    lines = [f"{wrong.sum()} of {wrong.size} {dtype} elements differ (rtol={rtol:g}, atol={atol:g}): {runs}", *elements]
    size, suspects = bits_of(dtype) // 8, list[Suspect]()
    lines += [*notes, pattern_of(wrong.reshape(shape), size)]
    if explains:
        got, wanted, allowed = actual.astype(float), expected.astype(float), allowed_errors(expected, rtol, atol)
        addresses, contents = address + size * np.arange(wrong.size), content.reshape(-1, size)
        found = diagnose(replays, Output("result", shape, dtype, addresses, contents, got, wanted, allowed, wrong), 0)
        lines, suspects = [*lines, found.pattern], found.suspects
    listed = [(os.path.abspath(each.location.file), each.location.line, each.reason) for each in suspects]
    return {"wrong": float(wrong.mean()), "message": "\n".join(filter(None, lines)), "suspects": listed}


def _locate(places: Sequence[tuple[str, int]]) -> list[Location]:
    return lines_of(places, Names())


def main() -> None:
    """The arguments are a socket to a copy of the program, and the address and the size of its result."""
    connection, address, size = map(int, sys.argv[1:])
    folder = Path(os.environ[_FOLDER])
    with suppress(NoStoryError, owner.Stopped), owner.heeding_signals():
        replays = Replays(socket.socket(fileno=connection), _locate)
        content = replays.read(address, size)
        for path in sorted(folder.glob("*.npy")) if content is not None else ():
            assert content is not None
            explains = sum(bool(each.get("suspects")) for each in _verdicts(folder, int(path.stem))) < _MOST_EXPLAINED
            if verdict := _verdict(replays, address, content, np.load(path), explains):
                draft = folder / f"{os.getpid()}.draft"
                draft.write_text(json.dumps(verdict | {"place": f"{os.getppid()} {address}"}))
                draft.replace(folder / f"{path.stem}-{time.time_ns()}.json")
