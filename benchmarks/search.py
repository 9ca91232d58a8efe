"""Times the small cases of `ascsim test` against bare calls of the same operator from Python, on inputs of such sizes.

The two take turns, and the figure is a ratio of medians. Exits with 1 if it is under its limit.
"""

import sys
import time
from pathlib import Path

import numpy as np
from timed import Table, in_turns

import ascsim
from ascsim.testing.search import search
from ascsim.testing.space import Description
from ascsim.testing.subjects import OperatorSubject

PROJECT = Path(__file__).parents[1] / "examples/operator"
MOST_ELEMENTS, ROUNDS, SECONDS = 1024, 7, 1


def reference(x, y, alpha):
    return alpha * x + y


def main() -> int:
    operator = ascsim.load(PROJECT).AxpyCustom
    description = Description({"x": "n", "y": "n"}, {"n": (1, MOST_ELEMENTS)})
    subject = OperatorSubject(operator, description, reference)
    generator = np.random.default_rng(0)
    inputs = [generator.random(int(MOST_ELEMENTS**share), np.float32) for share in generator.random(500)]

    def searched() -> float:
        start = time.perf_counter()
        outcome = search(subject, reference, SECONDS, 0, None)
        if outcome.failures:
            sys.exit("the search failed a right operator")
        return (time.perf_counter() - start) / outcome.cases

    def bare() -> float:
        start = time.perf_counter()
        for each in inputs:
            operator(each, each, alpha=2)
        return (time.perf_counter() - start) / len(inputs)

    search(subject, reference, 15, 0, None)  # Each type and key is built when it is first called.
    case, call = in_turns(ROUNDS, searched, bare)
    table = Table()
    table.show("small cases a second", call / case, f"{case * 1e6:.0f} us, bare {call * 1e6:.0f} us", least=0.5)
    return table.status


if __name__ == "__main__":
    sys.exit(main())
