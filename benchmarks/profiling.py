"""Times `ascsim prof` against `ascsim run`, and measures the page of a launch with ten million instructions.

The two take turns, with builds cached, and each figure is a ratio of medians.
Exits with 1 if a figure is over its limit.
"""

import argparse
import json
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

ROOT = Path(__file__).parents[1]
LIMIT, PAGE_LIMIT_MB = 3, 10
STREAM = ROOT / "tests/profile/stream.asc"
CASES = {
    "examples/add.asc": [ROOT / "examples/add.asc"],
    "examples/add_relu.asc": [ROOT / "examples/add_relu.asc"],
    "examples/attention.asc": [ROOT / "examples/attention.asc"],
    "small tiles, one buffer, barriers": [STREAM, "--", "total=163840", "tile=32", "buffers=1", "barriers=1"],
    "a scalar loop over 10M elements": [STREAM, "--", "total=10485760", "scalar=1"],
    "ten million instructions": [STREAM, "--", "total=20971520", "tile=8"],
}


def seconds(*words: object) -> float:
    start = time.perf_counter()
    subprocess.run([sys.executable, "-m", "ascsim", *map(str, words)], check=True, stdout=subprocess.DEVNULL)
    return time.perf_counter() - start


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=7)
    rounds = parser.parse_args().rounds
    worst = 0.0
    with tempfile.TemporaryDirectory() as folder:
        for name, words in CASES.items():
            seconds("run", *words)
            commands = (["run"], ["prof", "--output", folder])
            times = [[seconds(*command, *words) for command in commands] for _ in range(rounds)]
            usual, prof = map(statistics.median, zip(*times, strict=True))
            worst = max(worst, prof / usual)
            print(f"{name}: prof {prof:.2f} s, run {usual:.2f} s: {prof / usual:.2f} times (limit {LIMIT})", flush=True)
        for output in ("page.html", "page.json"):
            seconds("report", "--input", folder, "--output", Path(folder, output))
        instructions = json.loads(Path(folder, "page.json").read_text())["launches"][0]["instructions"]
        megabytes = Path(folder, "page.html").stat().st_size / 1e6
    print(f"the page of {instructions:,} instructions: {megabytes:.2f} MB (limit {PAGE_LIMIT_MB})")
    return 0 if worst <= LIMIT and megabytes < PAGE_LIMIT_MB and instructions >= 10**7 else 1


if __name__ == "__main__":
    sys.exit(main())
