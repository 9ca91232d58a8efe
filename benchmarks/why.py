"""Times `ascsim.why`, with the text of its story, against the call from Python that made the element.

The two take turns, and each figure is a ratio of medians. Exits with 1 if one is over its limit.
"""

import sys
import time
from pathlib import Path

import numpy as np
from timed import Table, in_turns

import ascsim

ROOT = Path(__file__).parents[1]
ROUNDS, LIMIT = 7, 10
generator = np.random.default_rng(0)


def numbers(shape, dtype):
    return generator.uniform(-1, 1, shape).astype(dtype)


def launching(kernel, result, *arguments):
    def call():
        kernel(*arguments)
        return result

    return call


def calls():
    """A title, and a call that returns its result."""
    norm = ascsim.load(ROOT / "examples/rms_norm").RmsNormCustom
    x, gamma = numbers((2048, 1024), np.float16), numbers(1024, np.float16)
    yield "RMSNorm, 2048 by 1024", lambda: norm(x, gamma)
    a, z = numbers(1 << 22, np.float32), np.zeros(1 << 22, np.float32)
    yield "add, 4M floats", launching(ascsim.load(ROOT / "examples/add.asc").add[8], z, a, -a, z, a.size)
    left, right, c = numbers((256, 256), np.float16), numbers((256, 128), np.float16), np.zeros((256, 128), np.float32)
    matmul = ascsim.load(ROOT / "examples/matmul.asc").matmul[4]
    yield "product, 256 by 128 by 256", launching(matmul, c, left, right, c)
    flows, total = ascsim.load(ROOT / "tests/debug/flows.asc"), np.zeros(2, np.float32)
    yield "sum of 4M floats", launching(flows.atomic_sum[8], total, a, total, 128)
    yield "scalar sum of 1,000", launching(flows.scalar_sum[1], total, a[:1000], total, 1000, 1000)
    yield "RMSNorm, 8 by 1024", lambda: norm(x[:8], gamma)


def main() -> int:
    table = Table()
    for title, call in calls():
        results = [call()]

        def called(call=call, results=results) -> float:
            start = time.perf_counter()
            results[0] = call()
            return time.perf_counter() - start

        def explained(results=results) -> float:
            start = time.perf_counter()
            str(ascsim.why(results[0], results[0].size // 3))
            return time.perf_counter() - start

        explained()
        launch, story = in_turns(ROUNDS, called, explained)
        table.show(title, story / launch, f"{story * 1e3:.1f} ms, the call {launch * 1e3:.1f} ms", most=LIMIT)
    return table.status


if __name__ == "__main__":
    sys.exit(main())
