"""Measures `ascsim batch`: two workers against one, a job against a lone `ascsim run`, and the command's own memory.

Peers take turns, and each figure is a ratio of medians. Exits with 1 if one misses its limit.
"""

import argparse
import itertools
import json
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

EXAMPLE = (Path(__file__).parents[1] / "examples/add.asc").read_text()
ASCSIM = [sys.executable, "-m", "ascsim"]
LEAST_SPEED_UP, MOST_COST, MOST_GROWTH = 1.7, 1.2, 1.1
# The command says its own peak, which its workers do not count in.
WITH_PEAK = """
import atexit, resource
atexit.register(lambda: print(resource.getrusage(resource.RUSAGE_SELF).ru_maxrss))
from ascsim.cli import main
main()
"""
_serial = itertools.count(time.time_ns())


def new_programs(root: Path, count: int) -> Path:
    """A folder of programs that no cache holds."""
    folder = Path(tempfile.mkdtemp(dir=root))
    for number in range(count):
        (folder / f"{number}.asc").write_text(f"{EXAMPLE}\nlong serial = {next(_serial)};\n")
    return folder


def seconds(*commands: list[object]) -> float:
    start = time.perf_counter()
    for words in commands:
        subprocess.run([*ASCSIM, *map(str, words)], check=True, capture_output=True)
    return time.perf_counter() - start


def batch(folder: Path, workers: int) -> float:
    return seconds(["batch", folder, "--output", folder / "results.jsonl", "--fresh", "--jobs", workers])


def lone(folder: Path) -> float:
    return seconds(*(["run", source] for source in folder.glob("*.asc")))


def peak_megabytes(root: Path, count: int) -> float:
    manifest = root / f"{count}.jsonl"
    manifest.write_text("".join(json.dumps({"name": f"job {n}", "source": "/bin/true"}) + "\n" for n in range(count)))
    words = ["batch", manifest, "--output", root / f"results-{count}.jsonl", "--junit", root / "junit.xml"]
    done = subprocess.run([sys.executable, "-c", WITH_PEAK, *words], check=True, capture_output=True)
    return int(done.stdout.split()[-1]) / 1000


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--jobs", type=int, default=30)
    arguments = parser.parse_args()
    jobs, rounds = arguments.jobs, []
    with tempfile.TemporaryDirectory() as name:
        root = Path(name)
        lone(new_programs(root, 1))
        for _ in range(arguments.rounds):
            one, two, alone = (new_programs(root, jobs) for _ in range(3))
            rounds.append((batch(one, 1), batch(two, 2), lone(alone), batch(alone, 1), lone(alone)))
        few, many = peak_megabytes(root, 500), peak_megabytes(root, 5000)
    one, two, alone, cached, cached_alone = (statistics.median(each) / jobs for each in zip(*rounds, strict=True))
    print(f"two workers {1 / two:.1f} jobs/s, one {1 / one:.1f}: {one / two:.2f} times (at least {LEAST_SPEED_UP})")
    for kind, job, peer in (("new", one, alone), ("cached", cached, cached_alone)):
        print(f"a {kind} job {job:.3f} s, `ascsim run` {peer:.3f} s: {job / peer:.2f} times (limit {MOST_COST})")
    print(f"5,000 jobs {many:.1f} MB, 500 jobs {few:.1f} MB: {many / few:.2f} times (limit {MOST_GROWTH})")
    is_cheap = max(one / alone, cached / cached_alone) <= MOST_COST
    return 0 if one / two >= LEAST_SPEED_UP and is_cheap and many / few <= MOST_GROWTH else 1


if __name__ == "__main__":
    sys.exit(main())
