"""Times the queued add of launch.asc from Python, on npu tensors, against the same launch from C++.

The two take turns, and each figure is a ratio of medians. Exits with 1 if a figure is over its limit.
"""

import os
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import torch
from timed import build, in_turns, started

import ascsim
import ascsim.torch

TOTAL, TILE, BLOCKS, ROUNDS = 4 << 20, 2048, 8, 21
CALLS = 10_000
SOURCE = Path(__file__).with_name("launch.asc")


def against_cpp(program: Path, call: Callable[[], object]) -> list[float]:
    def from_python() -> float:
        start = time.perf_counter()
        call()
        torch.npu.synchronize()
        return time.perf_counter() - start

    with started(program, "queued", TOTAL, TILE) as from_cpp:
        return in_turns(ROUNDS, from_python, from_cpp)


def resident_mb() -> float:
    return int(Path("/proc/self/statm").read_text().split()[1]) * os.sysconf("SC_PAGE_SIZE") / 1e6


def growth(call: Callable[[], object]) -> tuple[float, float]:
    """Megabytes, and microseconds a call. As many calls come first, which fill the lists of recent tasks and memory."""
    for _ in range(2):
        before, start = resident_mb(), time.perf_counter()
        for _ in range(CALLS):
            call()
        torch.npu.synchronize()
    return resident_mb() - before, (time.perf_counter() - start) / CALLS * 1e6


def main() -> int:
    torch.set_num_threads(1)
    os.environ["ASCSIM_THREADS"] = "2"
    kernel = ascsim.load(SOURCE).Queued[BLOCKS]
    add = ascsim.torch.custom_op(
        "benchmark::add(Tensor x, Tensor y) -> Tensor",
        kernel,
        arguments=lambda x, y, z: (x, y, z, x.numel() // BLOCKS, min(TILE, x.numel() // BLOCKS)),
    )
    x = (torch.arange(TOTAL) % 1000).float().npu()
    y, z = x.clone(), torch.empty_like(x)
    verdicts = []

    def show(name: str, value: float, limit: float, detail: str) -> None:
        verdicts.append(value <= limit)
        print(f"{name:<50}{value:6.2f}  limit {limit:<3.0f}{'' if value <= limit else 'OVER  '}{detail}")

    with tempfile.TemporaryDirectory() as folder:
        program = build(SOURCE, Path(folder))
        for name, call in [
            ("4M floats, into an npu tensor", lambda: kernel(x, y, z, TOTAL // BLOCKS, TILE)),
            ("4M floats, by an operator that makes its output", lambda: add(x, y)),
        ]:
            ours, theirs = against_cpp(program, call)
            show(name, ours / theirs, 2, f"{ours * 1e3:.2f} ms, C++ {theirs * 1e3:.2f} ms")
    if not torch.equal(z, x + y) or not torch.equal(add(x, y), z):
        sys.exit("the kernel gave a wrong result")

    small, array = x[:512].clone(), x[:512].cpu().numpy()
    out = array.copy()
    for name, call in [
        (f"MB after {CALLS} calls of an operator", lambda: add(small, small)),
        (f"MB after {CALLS} launches on NumPy arrays", lambda: kernel(array, array, out, 64, 64)),
    ]:
        megabytes, microseconds = growth(call)
        show(name, megabytes, 2, f"{microseconds:.0f} us a call")
    return 0 if all(verdicts) else 1


if __name__ == "__main__":
    sys.exit(main())
