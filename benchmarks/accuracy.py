"""Compares predicted times with the Atlas A2 timings that Huawei publishes in asc-devkit's samples.

With --fit, it also fits the chip table's "fitted" quantities to them, and predicts each row from a fit that leaves its
fold out. Exits with 1 if an error is over its limit, or if two variants are ranked the wrong way round.
"""

import argparse
import csv
import itertools
import pickle
import subprocess
import sys
import tempfile
from array import array
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from ascsim.build.options import BuildOptions
from ascsim.diagnose.record import read_record
from ascsim.diagnose.sources import Names
from ascsim.profile.recorded import entries_of
from ascsim.profile.replay import CoreTrace, replay
from ascsim.run.program import RunOptions
from ascsim.run.sources import build_sources
from ascsim.spec.chips import find_chip
from ascsim.spec.costs import all_costs, costs_of

PUBLISHED = Path(__file__).with_name("published")
CHIP = find_chip("Ascend910B1")
# The loops that were timed inside a kernel ran at this one's clock.
CHIP_OF_LOOPS = find_chip("Ascend910B2")
MEDIAN_LIMIT, WORST_LIMIT, LEFT_OUT_LIMIT, NEAR_TIE = 0.08, 0.25, 0.10, 0.03
FOLDS = 4
# How far a fit starts from the table's values, and how strongly it is held to where it starts.
START_SPREAD, PULL = 0.15, 0.02


@dataclass
class Row:
    group: str
    case: str
    published: float
    predicted: float
    trace: tuple | None

    def under(self, costs: dict[str, float]) -> float:
        prices, cores, resident = self.trace
        return replay(prices, cores, CHIP, costs, resident_blocks=resident) / 1000


def measure(program: Path, published: dict[str, str], *, keeps_trace: bool) -> Row:
    is_loop = published["group"] == "banks"
    chip = CHIP_OF_LOOPS if is_loop else CHIP
    options = RunOptions(chip=chip.name, environment={"ASCSIM_PROFILE": "trace" if keeps_trace else "times"})
    with tempfile.TemporaryDirectory() as folder:
        command = [program, *published["arguments"].split()]
        done = subprocess.run(command, env=options.variables(Path(folder)), capture_output=True, check=True)
        (timing,) = read_record(Path(folder), Names()).timings[0]["launches"]
    trace = None
    if keeps_trace and not is_loop:
        cores = [
            CoreTrace(array("I", each["steps"]), array("Q", each["payloads"]), timing["cores"][0]["is_cube"])
            for each in timing["excerpts"]
        ]
        trace = [entry.price for entry in entries_of(timing)], cores, timing["resident_blocks"]
    predicted = int(done.stdout) / chip.system_cycle_megahertz if is_loop else timing["time"] / 1000
    return Row(published["group"], published["case"], float(published["published_us"]), predicted, trace)


def fit(rows: list[Row], start: dict[str, float]) -> dict[str, float]:
    """Gauss-Newton on the logarithms of the quantities and of the times."""
    first = np.log(list(start.values()))

    def errors(point: np.ndarray) -> np.ndarray:
        costs = costs_of(CHIP) | dict(zip(start, np.exp(point), strict=True))
        with ThreadPoolExecutor(2) as pool:
            return np.log(list(pool.map(lambda row: row.under(costs) / row.published, rows)))

    point, steps = first, 0.04 * np.eye(len(start))
    for _ in range(4):
        here = errors(point)
        slopes = np.array([(errors(point + step) - here) / step.sum() for step in steps]).T
        matrix = np.vstack([slopes, PULL * np.eye(len(start))])
        move = np.linalg.lstsq(matrix, -np.concatenate([here, PULL * (point - first)]), rcond=None)[0]
        point = point + np.clip(move, -0.3, 0.3)
    return dict(zip(start, np.exp(point), strict=True))


def left_out_errors(rows: list[Row]) -> list[float]:
    """Each fit starts away from the table's values, which have seen every row."""
    table = {cost.name: cost.on(CHIP) for cost in all_costs() if cost.source.startswith("fitted")}
    print("fitted to all rows:", *(f"{name} = {value:.4g}" for name, value in fit(rows, table).items()), sep="\n  ")
    random, errors = np.random.default_rng(0), []
    for fold in range(FOLDS):
        start = {name: value * np.exp(random.choice([-1, 1]) * START_SPREAD) for name, value in table.items()}
        costs = costs_of(CHIP) | fit([row for index, row in enumerate(rows) if index % FOLDS != fold], start)
        for row in rows[fold::FOLDS]:
            errors.append(row.under(costs) / row.published - 1)
            print(f"left out: {row.group}, {row.case}: {errors[-1]:+.1%}", flush=True)
    return errors


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--fit", action="store_true")
    parser.add_argument("--traces", type=Path, help="keep the traces in this file, for the next fit")
    given = parser.parse_args()
    if given.traces and given.traces.exists():
        rows = pickle.loads(given.traces.read_bytes())
        for row in rows:
            row.predicted = row.under(costs_of(CHIP)) if row.trace else row.predicted
    else:
        program, _ = build_sources([PUBLISHED / "kernels.asc"], BuildOptions(chip=CHIP, optimisation="2"))
        with (PUBLISHED / "timings.csv").open() as file:
            rows = [
                measure(program, each, keeps_trace=given.fit or bool(given.traces)) for each in csv.DictReader(file)
            ]
        if given.traces:
            given.traces.write_bytes(pickle.dumps(rows))

    for row in rows:
        error = row.predicted / row.published - 1
        print(f"{row.group:16} {row.case:26} {row.published:10.1f} us, predicted {row.predicted:10.1f}: {error:+6.1%}")
    launches = [row for row in rows if row.group != "banks"]
    errors = np.abs([row.predicted / row.published - 1 for row in launches])
    print(f"{len(launches)} launches: median error {np.median(errors):.1%}, worst {errors.max():.1%}")
    pairs = [
        (a, b)
        for a, b in itertools.permutations(rows, 2)
        if a.group == b.group and a.published * (1 + NEAR_TIE) < b.published
    ]
    wrong = [(a, b) for a, b in pairs if a.predicted >= b.predicted]
    print(f"{len(pairs) - len(wrong)} of {len(pairs)} pairs of variants are in the right order")
    for a, b in wrong:
        print(f"  {a.group}: {a.case} should be faster than {b.case}")
    passed = np.median(errors) <= MEDIAN_LIMIT and errors.max() <= WORST_LIMIT and not wrong
    if given.fit:
        left_out = np.abs(left_out_errors(launches))
        print(f"left out of the fit: median error {np.median(left_out):.1%}, worst {left_out.max():.1%}")
        passed = passed and np.median(left_out) <= LEFT_OUT_LIMIT
    return 0 if passed else 1


if __name__ == "__main__":
    sys.exit(main())
