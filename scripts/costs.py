"""Writes docs/costs.md from the chip table: `costs.py [FILE]`."""

import sys
from pathlib import Path

from ascsim.diagnose.output import replace_file
from ascsim.spec.costs import all_costs

HEAD = """# The timing model's quantities

These are from `src/ascsim/spec/chips.toml`. The value is the 910B1's, and holds for every chip that is not named beside
it. `ascsim prof --set NAME=VALUE` changes one for a run. A source is *published* by the vendor, *derived* from
published figures by arithmetic, *fitted* to [published timings](timing-model.md#accuracy), or *assumed*.

| Name | Value | Is | Source |
|---|---|---|---|
"""


def page() -> str:
    rows = []
    for cost in all_costs():
        others = "".join(f"; {name}: {value:.10g}" for name, value in cost.exceptions.items())
        rows.append(f"| `{cost.name}` | {cost.value:.10g}{others} | {cost.about} | {cost.source} |\n")
    return HEAD + "".join(rows)


if __name__ == "__main__":
    target = Path(sys.argv[1]) if len(sys.argv) > 1 else Path(__file__).resolve().parents[1] / "docs/costs.md"
    replace_file(target, page().encode())
