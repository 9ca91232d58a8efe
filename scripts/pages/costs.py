"""The page of the timing model's quantities, from the chip table."""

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
