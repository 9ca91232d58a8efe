"""Times a half Matmul of 1024 cubed, with every check on, against NumPy's single-threaded float32 product.

The two take turns, and the figure is a ratio of medians. Exits with 1 if it is over its limit.
"""

import argparse
import os
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

os.environ.update(OPENBLAS_NUM_THREADS="1", OMP_NUM_THREADS="1", MKL_NUM_THREADS="1")
import numpy as np

LIMIT = 4


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=21)
    rounds = parser.parse_args().rounds
    a = np.tile(np.arange(1, 5, dtype=np.float32), (1024, 256))
    b, out = a.copy(), np.zeros_like(a)
    launches, peers = [], []
    with tempfile.TemporaryDirectory() as folder:
        program = Path(folder, "matmul")
        subprocess.run(
            [sys.executable, "-m", "ascsim", "build", Path(__file__).with_suffix(".asc"), "-o", program], check=True
        )
        with subprocess.Popen([program], stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as process:
            for _ in range(rounds):
                print(file=process.stdin, flush=True)
                launches.append(float(process.stdout.readline()))
                start = time.perf_counter()
                np.matmul(a, b, out=out)
                peers.append(time.perf_counter() - start)
            process.communicate()
    if process.returncode != 0:
        sys.exit("the kernel gave a wrong result")
    ours, theirs = statistics.median(launches), statistics.median(peers)
    print(f"Matmul {ours * 1e3:.1f} ms, NumPy {theirs * 1e3:.1f} ms: {ours / theirs:.2f} times (limit {LIMIT})")
    return 0 if ours / theirs <= LIMIT else 1


if __name__ == "__main__":
    sys.exit(main())
