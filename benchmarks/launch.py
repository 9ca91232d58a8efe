"""Times launches on two threads, with every check on, against peers on one: numpy.add, and a plain C++ loop.

The two take turns, and each figure is a ratio of medians. Exits with 1 if a figure misses its limit.
"""

import argparse
import os
import sys
import tempfile
from pathlib import Path

import numpy as np
from timed import Table, Timer, build, in_turns, started, timing

MEGA = 1 << 20
HERE = Path(__file__).parent


def numpy_add(floats: int) -> Timer:
    x = (np.arange(floats) % 1000).astype(np.float32)
    y, out = x.copy(), np.zeros_like(x)
    return timing(lambda: np.add(x, y, out=out))


def measure_adds(table: Table, plain: Path, optimised: Path, rounds: int) -> None:
    for name, program, kernel, floats, tile, most in [
        ("Queued add, 4M floats, tiles of 2048", plain, "queued", 4 * MEGA, 2048, 2),
        ("Queued add, 256K floats, tiles of 64", plain, "queued", MEGA // 4, 64, 30),
        ("The same with SyncAll, which needs one thread", plain, "meeting", MEGA // 4, 64, 84),
        ("GetValue and SetValue, 4M floats, -O2", optimised, "scalar", 4 * MEGA, 1, 10),
        ("The same at -O0", plain, "scalar", 4 * MEGA, 1, 0),
        ("The same at -O2, in steps of 2", optimised, "scalar", 4 * MEGA, 2, 0),
        ("The same in steps of 1024", optimised, "scalar", 4 * MEGA, 1024, 0),
    ]:
        with started(program, kernel, floats, tile) as launch:
            table.ratio(name, *in_turns(rounds, launch, numpy_add(floats)), most=most)


def measure_products(table: Table, folder: Path, flags: list[str], rounds: int) -> None:
    program = build(HERE / "products.asc", folder, *flags)
    unchecked = (sys.executable, "-m", "ascsim", "run", "--no-checks", "--threads", 2, HERE / "products.asc", *flags)
    for name, command, checks, most in [
        ("32 x 512 x 512 by GetValue, -O2", [program], True, 5),
        ("The same with --no-checks", unchecked, False, 1),
        ("The same built with checks, and run without", [program], False, 0),
    ]:
        with started(*command, checks=checks) as launch, started(program, "plain") as peer:
            table.ratio(name, *in_turns(rounds, launch, peer), most=most)


def measure_threads(table: Table, program: Path, rounds: int) -> None:
    for floats in (MEGA // 4, 4 * MEGA):
        work = (program, "queued", floats, 64)
        crowded = ("taskset", "--cpu-list", min(os.sched_getaffinity(0)), *work)
        with started(*work, threads=1) as one, started(*work) as two, started(*crowded) as two_on_one_core:
            slow, quick, all_work = in_turns(rounds, one, two, two_on_one_core)
        # By Amdahl's law. All that a second core fails to halve counts as serial.
        serial = min(max(2 * quick / all_work - 1, 0), 1)
        on_many = slow / all_work / (serial + (1 - serial) / 64)
        allowed = f"{serial:.1%} is serial, which allows {on_many:.0f} times on 64 cores"
        table.show(f"One thread against two, {floats // 1024}K floats, tiles of 64", slow / quick, allowed, least=1.6)
    with started(program, "queued", 4096 * 64, 64) as few, started(program, "queued", 40960 * 64, 64) as many:
        table.ratio("Ten times the tiles", *in_turns(rounds, many, few), most=13)


def measure_memory(table: Table, plain: Path, optimised: Path) -> None:
    for name, program, kernel, tile in [
        ("tiles of 2048", plain, "queued", 2048),
        ("tiles of 8", plain, "queued", 8),
        ("GetValue and SetValue", optimised, "scalar", 1),
    ]:
        said: list[str] = []
        with started(program, kernel, 32 * MEGA, tile, said=said) as launch:
            in_turns(2, launch)
        allocated, peak = (int(word) / 1e6 for word in said)
        table.show(
            f"Peak MB, 32M floats, {name}", peak, f"{allocated:.0f} MB allocated", most=round(1.5 * allocated + 150)
        )


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--compiler")
    parser.add_argument("--rounds", type=int, default=41)
    options = parser.parse_args()
    compiler = ["--compiler", options.compiler] if options.compiler else []
    table = Table()
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        plain, optimised = (build(HERE / "launch.asc", folder, level, *compiler) for level in ("-O0", "-O2"))
        measure_adds(table, plain, optimised, options.rounds)
        measure_products(table, folder, ["-O2", *compiler], options.rounds)
        measure_threads(table, plain, options.rounds)
        measure_memory(table, plain, optimised)
    return table.status


if __name__ == "__main__":
    sys.exit(main())
