"""Times a half Matmul of 1024 cubed on two threads, with every check on, against NumPy's float32 product on one. Then
profiles one of 8192 cubed, whole and by chosen blocks.

The first two take turns, and their figure is a ratio of medians. Exits with 1 if a figure misses its limit.
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

os.environ.update(OPENBLAS_NUM_THREADS="1", OMP_NUM_THREADS="1", MKL_NUM_THREADS="1")
import numpy as np
from timed import Table, build, in_turns, started, timing

LARGE_SIDE = 8192


def profile(program: Path, *flags: str) -> tuple[float, float]:
    """The seconds that the command takes, and the microseconds that it predicts."""
    command = [sys.executable, "-m", "ascsim", "prof", program, "-o", program.with_name("profile"), *flags]
    start = time.perf_counter()
    subprocess.run([*command, "--", str(LARGE_SIDE)], input=b"\n", capture_output=True, check=True)
    seconds = time.perf_counter() - start
    return seconds, json.loads((program.with_name("profile") / "profile.json").read_bytes())["distinct"][0]["time_us"]


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=21)
    rounds = parser.parse_args().rounds
    a = np.tile(np.arange(1, 5, dtype=np.float32), (1024, 256))
    b, out = a.copy(), np.zeros_like(a)
    table = Table()
    with tempfile.TemporaryDirectory() as folder:
        program = build(Path(__file__).with_suffix(".asc"), Path(folder))
        with started(program) as launch:
            table.ratio(
                "Matmul, 1024 cubed", *in_turns(rounds, launch, timing(lambda: np.matmul(a, b, out=out))), most=0.8
            )
        (whole, predicted), (part, extrapolated) = profile(program), profile(program, "--blocks", "0,-1")
    table.ratio("prof of 8192 cubed, two blocks against all", part, whole, most=0.2)
    detail = f"{extrapolated:.0f} us against {predicted:.0f} us"
    table.show("Its predicted time's difference, in percent", abs(extrapolated / predicted - 1) * 100, detail, most=5)
    return table.status


if __name__ == "__main__":
    sys.exit(main())
