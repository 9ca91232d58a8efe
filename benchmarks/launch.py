"""Times launches, with every check on, against single-threaded numpy.add on as many floats.

The two take turns, and each figure is a ratio of medians. Exits with 1 if a figure is over its limit.
"""

import argparse
import statistics
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path

import numpy as np

MEGA = 1 << 20


@dataclass
class Measured:
    first: float
    launch: float
    numpy: float
    allocated: int
    peak: int


def build(folder: Path, optimisation: str, compiler: list[str]) -> Path:
    program = folder / f"launch-O{optimisation}"
    source = Path(__file__).with_suffix(".asc")
    command = [sys.executable, "-m", "ascsim", "build", source, f"-O{optimisation}", *compiler, "-o", program]
    subprocess.run(command, check=True)
    return program


def time_numpy(x: np.ndarray, y: np.ndarray, out: np.ndarray) -> float:
    np.add(x, y, out=out)  # The launch has just emptied the caches.
    start = time.perf_counter()
    np.add(x, y, out=out)
    return time.perf_counter() - start


def start(program: Path, kernel: str, floats: int, tile: int) -> subprocess.Popen:
    command = [program, kernel, str(floats), str(tile)]
    return subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True)


def time_launch(process: subprocess.Popen) -> float:
    print(file=process.stdin, flush=True)
    return float(process.stdout.readline())


def finish(process: subprocess.Popen) -> list[int]:
    """The bytes that the program allocated, and its peak."""
    memory, _ = process.communicate()
    if process.returncode != 0:
        sys.exit(f"the {process.args[1]} kernel gave a wrong result")
    return [int(each) for each in memory.split()]


def measure_growth(program: Path, rounds: int) -> tuple[float, float]:
    """The ratio of ten times the tiles to one: of medians, and of first launches."""
    with start(program, "queued", 4096 * 64, 64) as few, start(program, "queued", 40960 * 64, 64) as many:
        short, long = zip(*((time_launch(few), time_launch(many)) for _ in range(rounds)), strict=True)
        finish(few)
        finish(many)
    return statistics.median(long) / statistics.median(short), long[0] / short[0]


def measure(program: Path, kernel: str, floats: int, tile: int, rounds: int) -> Measured:
    x = (np.arange(floats) % 1000).astype(np.float32)
    y, out = x.copy(), np.zeros_like(x)
    launches, peers = [], []
    with start(program, kernel, floats, tile) as process:
        for _ in range(rounds):
            launches.append(time_launch(process))
            peers.append(time_numpy(x, y, out))
        memory = finish(process)
    return Measured(launches[0], statistics.median(launches), statistics.median(peers), *memory)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--compiler")
    parser.add_argument("--rounds", type=int, default=21)
    options = parser.parse_args()
    compiler = ["--compiler", options.compiler] if options.compiler else []
    verdicts = []

    def show(name: str, value: float, limit: float, detail: str) -> None:
        verdicts.append(value <= limit)
        print(f"{name:<46}{value:8.1f}  limit {limit:<5.0f}{'' if value <= limit else 'OVER  '}{detail}")

    with tempfile.TemporaryDirectory() as folder:
        plain, optimised = (build(Path(folder), level, compiler) for level in "02")
        for name, work, limit in [
            ("Queued add, 4M floats, tiles of 2048", (plain, "queued", 4 * MEGA, 2048), 4),
            ("Queued add, 256K floats, tiles of 64", (plain, "queued", MEGA // 4, 64), 120),
            ("GetValue and SetValue, 4M floats, -O2", (optimised, "scalar", 4 * MEGA, 0), 60),
        ]:
            run = measure(*work, options.rounds)
            times = f"{run.launch * 1e3:.2f} ms, NumPy {run.numpy * 1e3:.3f} ms; first launch {run.first * 1e3:.2f} ms"
            show(name, run.launch / run.numpy, limit, times)

        growth, first = measure_growth(plain, options.rounds)
        show("Ten times the tiles", growth, 13, f"first launch {first:.1f}")

        for name, work in [
            ("Peak MB, 32M floats, tiles of 2048", (plain, "queued", 32 * MEGA, 2048)),
            ("Peak MB, 32M floats, tiles of 8", (plain, "queued", 32 * MEGA, 8)),
            ("Peak MB, 32M floats, GetValue and SetValue", (optimised, "scalar", 32 * MEGA, 0)),
        ]:
            run = measure(*work, 2)
            show(name, run.peak / 1e6, 1.5 * run.allocated / 1e6 + 150, f"{run.allocated / 1e6:.0f} MB allocated")
    return 0 if all(verdicts) else 1


if __name__ == "__main__":
    sys.exit(main())
