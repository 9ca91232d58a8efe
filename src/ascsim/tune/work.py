"""How much work a run did, so that a variant cannot win by skipping some."""

import json
from contextlib import suppress
from pathlib import Path

from msgspec import Struct

from ascsim.build import cache

VARIABLES = {"ASCSIM_WORK": "1"}
# Beside larger data, an input this small is a tiling or a table, and how much of it is read may depend on the variant.
SMALL_INPUT_BYTES = 4096
# Results this much smaller than the input are partial sums or the like, of which there may be one for each block.
REDUCTION = 16


class Work(Struct, frozen=True):
    """Each byte counts once, however often kernels touch it."""

    read: int  # Of the memory that the host copied to the device.
    written: int  # Of the memory that the host copied back.
    results: str | None  # A digest of what it copied back.

    def shortfall(self, full: "Work") -> str | None:
        """What this run left out. With the same results, it can only have left out what does not matter."""
        if self.results is not None and self.results == full.results:
            return None
        if self.read < full.read:
            return f"its kernels read {self.read} of {full.read} bytes of input"
        if self.written < full.written and full.written * REDUCTION > full.read:
            return f"its kernels write {self.written} of {full.written} bytes of output"
        return None


def read_work(record: Path) -> Work:
    uses, digests = [], []
    for path in sorted(record.glob("*.jsonl"), key=lambda path: (len(path.name), path.name)):
        for line in path.read_bytes().splitlines():
            with suppress(ValueError):
                uses += [json.loads(line)] if line.startswith(b'{"type":"work"') else []
                digests += [line] if line.startswith(b'{"type":"returned"') else []
    # A program that shares memory with its kernels, or only times them, copies nothing.
    inputs = [each for each in uses if each["given"]]
    inputs = [each for each in inputs if each["bytes"] > SMALL_INPUT_BYTES] or inputs
    inputs = inputs or [each for each in uses if not each["written"]]
    outputs = [each for each in uses if each["returned"]] or uses
    read, written = sum(each["read"] for each in inputs), sum(each["written"] for each in outputs)
    return Work(read, written, cache.digest(*digests) if digests else None)
