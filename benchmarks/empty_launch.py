"""Times an empty launch with its synchronisation, under `ascsim run`, against a one-element numpy.add.

The two take turns, and the figure is a ratio of medians. Exits with 1 if a figure is over its limit.
"""

import argparse
import os
import statistics
import subprocess
import sys
import tempfile
import timeit
from pathlib import Path

import numpy as np

ASCSIM = [sys.executable, "-m", "ascsim"]
LAUNCHES = 100_000


def time_numpy() -> float:
    x, y, out = (np.ones(1, np.float32) for _ in range(3))
    names = {"add": np.add, "x": x, "y": y, "out": out}
    return timeit.timeit("add(x, y, out)", globals=names, number=10_000) / 10_000


def measure(program: Path, blocks: int, rounds: int, count: int) -> tuple[float, float, list[int], int]:
    """Seconds for a launch and for NumPy, the program's bytes after each round, and the peak bytes of `ascsim run`."""
    command = [*ASCSIM, "run", program, "--", str(blocks)]
    process = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True)
    launches, peers, resident = [], [], []
    for _ in range(rounds):
        print(count, file=process.stdin, flush=True)
        seconds, size = process.stdout.readline().split()
        launches.append(float(seconds))
        resident.append(int(size))
        peers.append(time_numpy())
    process.stdin.close()
    _, status, usage = os.wait4(process.pid, 0)
    process.returncode = status
    if status != 0:
        sys.exit("the program failed")
    return statistics.median(launches), statistics.median(peers), resident, usage.ru_maxrss * 1024


def main() -> int:
    argparse.ArgumentParser(description=__doc__).parse_args()
    verdicts = []

    def show(name: str, value: float, limit: float, detail: str = "") -> None:
        verdicts.append(value <= limit)
        print(f"{name:<46}{value:8.1f}  limit {limit:<5.0f}{'' if value <= limit else 'OVER  '}{detail}")

    with tempfile.TemporaryDirectory() as folder:
        program = Path(folder) / "empty_launch"
        subprocess.run([*ASCSIM, "build", Path(__file__).with_suffix(".asc"), "-o", program], check=True)
        for blocks in (1, 8):
            launch, numpy, resident, peak = measure(program, blocks, LAUNCHES // 2500, 2500)
            times = f"{launch * 1e6:.1f} us, NumPy {numpy * 1e6:.2f} us"
            show(f"Empty launch, {blocks} block{'s' * (blocks > 1)}", launch / numpy, 200, times)
        show("MB gained from launch 2,500 to 100,000", (resident[-1] - resident[0]) / 1e6, 1)
        show("Peak MB of `ascsim run`", peak / 1e6, 150)
    return 0 if all(verdicts) else 1


if __name__ == "__main__":
    sys.exit(main())
