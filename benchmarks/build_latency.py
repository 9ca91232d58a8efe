"""Times `ascsim run` after an edit and with no edit, against plain g++ and against importing NumPy.

It also times the build of a fused Matmul kernel against that of the vector add.

Exits with 1 if a ratio is over its limit.
"""

import argparse
import itertools
import os
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

EXAMPLES = Path(__file__).parents[1] / "examples"
EMPTY = "#include <algorithm>\n#include <chrono>\n#include <cstdio>\n#include <vector>\nint main() {}\n"
EDIT_LIMIT, NO_EDIT_LIMIT, MATMUL_LIMIT = 5, 3, 2.5


def seconds(*command):
    start = time.perf_counter()
    subprocess.run(command, check=True, stdout=subprocess.DEVNULL)
    return time.perf_counter() - start


def compare(title, ours, peer, limit, rounds):
    """The two take turns, so that both meet the same load."""
    mine, theirs = map(statistics.median, zip(*((ours(), peer()) for _ in range(rounds)), strict=True))
    print(f"{title:<28} {mine:6.3f} s against {theirs:6.3f} s: {mine / theirs:4.1f} times (limit {limit})")
    return mine / theirs <= limit


def measure(compiler, rounds):
    edits = itertools.count(1)

    def run():
        return seconds(sys.executable, "-m", "ascsim", "run", "--compiler", compiler, "add.asc")

    def edit_and_run():
        Path("add.asc").write_text((EXAMPLES / "add.asc").read_text().replace("3.0f - i", f"{next(edits)}.0f - i"))
        return run()

    def edit_and_build(name):
        Path("edited.asc").write_text((EXAMPLES / name).read_text() + f"int edit = {next(edits)};\n")
        options = ["--compiler", compiler, f"-I{EXAMPLES}", "-o", "edited"]
        return seconds(sys.executable, "-m", "ascsim", "build", *options, "edited.asc")

    print(f"{compiler + ', empty cache':<28} {edit_and_run():6.3f} s")
    return [
        compare(f"{compiler}, after an edit", edit_and_run, lambda: seconds("g++", "empty.cpp"), EDIT_LIMIT, rounds),
        compare(
            f"{compiler}, no edit", run, lambda: seconds(sys.executable, "-c", "import numpy"), NO_EDIT_LIMIT, rounds
        ),
        compare(
            f"{compiler}, building Matmul",
            lambda: edit_and_build("matmul_relu.asc"),
            lambda: edit_and_build("add.asc"),
            MATMUL_LIMIT,
            rounds,
        ),
    ]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--compiler", action="append", help="clang, gcc or a path; the default is both")
    parser.add_argument("--rounds", type=int, default=9)
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        os.environ["ASCSIM_CACHE_DIR"] = os.path.join(folder, "cache")
        Path("empty.cpp").write_text(EMPTY)
        held = [
            each for compiler in arguments.compiler or ("clang", "gcc") for each in measure(compiler, arguments.rounds)
        ]
    sys.exit(0 if all(held) else 1)


if __name__ == "__main__":
    main()
