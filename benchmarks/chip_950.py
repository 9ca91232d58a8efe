"""Times an add on the 950, with every check on, against numpy.add, as launch.py does for A2."""

import argparse
import sys
import tempfile
from pathlib import Path

from launch import MEGA, numpy_add
from timed import Table, build, in_turns, started


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=21)
    rounds = parser.parse_args().rounds
    table = Table()
    with tempfile.TemporaryDirectory() as folder:
        for level in ("-O2", "-O0"):
            program = build(Path(__file__).with_suffix(".asc"), Path(folder), level, "--chip", "950")
            for way, most in (("registers", 6), ("threads", 25)):
                with started(program, way, 4 * MEGA) as launch:
                    times = in_turns(rounds, launch, numpy_add(4 * MEGA))
                table.ratio(f"Add by {way}, 4M floats, {level}", *times, most=most if level == "-O2" else 0)
    return table.status


if __name__ == "__main__":
    sys.exit(main())
