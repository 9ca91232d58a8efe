"""Compares predicted times with the timings that Huawei publishes in asc-devkit's samples, which are inside the fit.

It then sums up published/operators.csv, whose predictions were made on the vendor's sources and cannot be made again here.
Exits with 1 if an error is over its limit, or if two variants are ranked the wrong way round.
"""

import csv
import itertools
import subprocess
import sys
import tempfile
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from ascsim.build.options import BuildOptions
from ascsim.diagnose.record import read_record
from ascsim.diagnose.sources import Names
from ascsim.run.profiling import Profiling
from ascsim.run.program import RunOptions
from ascsim.run.sources import build_sources
from ascsim.spec.chips import find_chip
from ascsim.spec.costs import error_range

PUBLISHED = Path(__file__).with_name("published")
MEDIAN_LIMIT, WORST_LIMIT, NEAR_TIE = 0.08, 0.25, 0.03


@dataclass
class Row:
    chip: str
    group: str
    case: str
    published: float
    predicted: float

    @property
    def error(self) -> float:
        return self.predicted / self.published - 1


def read(name: str) -> list[dict[str, str]]:
    with (PUBLISHED / name).open(encoding="utf-8") as file:
        return list(csv.DictReader(file))


def predicted(published: Sequence[dict[str, str]]) -> Iterator[Row]:
    """The rows are of chips of one family."""
    rows = " ".join(f"ROW({kernel})" for kernel in dict.fromkeys(each["kernel"] for each in published))
    options = BuildOptions(chip=find_chip(published[0]["chip"]), optimisation="2", defines=(f"ROWS={rows}",))
    program, _ = build_sources([PUBLISHED / "kernels.asc"], options)
    for each in published:
        chip = find_chip(each["chip"])
        running = RunOptions(chip=chip.name, checks=False, profiling=Profiling(details=False))
        with tempfile.TemporaryDirectory() as folder:
            command = [program, each["kernel"], each["blocks"]]
            done = subprocess.run(command, env=running.variables(Path(folder)), capture_output=True, check=True)
            (timing,) = read_record(Path(folder), Names()).timings[0]["launches"]
        # The loops were timed inside their kernel.
        time_us = int(done.stdout) / chip.system_cycle_megahertz if each["group"] == "banks" else timing["time"] / 1000
        yield Row(chip.name, each["group"], each["case"], float(each["published_us"]), time_us)


def pairs_of_variants(rows: Sequence[Row]) -> list[tuple[Row, Row]]:
    """The faster on a device comes first."""
    pairs = itertools.permutations(rows, 2)
    return [(a, b) for a, b in pairs if a.group == b.group and a.published * (1 + NEAR_TIE) < b.published]


def holds(rows: Sequence[Row]) -> bool:
    for row in rows:
        times = f"{row.published:10.1f} us, predicted {row.predicted:10.1f}"
        print(f"{row.chip:17} {row.group:16} {row.case:26} {times}: {row.error:+6.1%}")
    errors = np.abs([row.error for row in rows])
    print(f"{len(rows)} rows: median error {np.median(errors):.1%}, worst {errors.max():.1%}")
    pairs = pairs_of_variants(rows)
    wrong = [(a, b) for a, b in pairs if a.predicted >= b.predicted]
    print(f"{len(pairs) - len(wrong)} of {len(pairs)} pairs of variants are in the right order")
    for a, b in wrong:
        print(f"  {a.group}: {a.case} should be faster than {b.case}")
    return bool(np.median(errors) <= MEDIAN_LIMIT and errors.max() <= WORST_LIMIT and not wrong)


def sum_up_operators() -> None:
    rows = read("operators.csv")
    for key in (("split",), ("split", "chip", "kind")):
        for values in sorted({tuple(row[name] for name in key) for row in rows}):
            own = [row for row in rows if tuple(row[name] for name in key) == values]
            ratios = np.array([float(row["published_us"]) / float(row["predicted_us"]) for row in own])
            ranges = np.array([error_range(find_chip(row["chip"]), row["kind"]) for row in own])
            errors, inside = 1 / ratios - 1, (ranges[:, 0] <= ratios) & (ratios <= ranges[:, 1])
            print(
                f"{', '.join(values):36} {len(own):3} rows: median error {np.median(np.abs(errors)):.1%}, "
                f"{np.mean(np.abs(errors) <= 0.25):.0%} within 25%, mean {errors.mean():+.1%}, {inside.mean():.0%} in range"
            )


def main() -> int:
    rows = read("timings.csv")
    families = {find_chip(row["chip"]).family: None for row in rows}
    held = [holds([*predicted([row for row in rows if find_chip(row["chip"]).family == each])]) for each in families]
    sum_up_operators()
    return 0 if all(held) else 1


if __name__ == "__main__":
    sys.exit(main())
