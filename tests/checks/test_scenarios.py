"""Each kernel in scenarios/ must make exactly the findings that its comments state, at their lines.

`// <- error RULE` marks a finding, and `// <- related` a place that one must point to. `// <- for NAME: error RULE`
marks one in code outside the scenario. The scenario's first line may give the code of the synchronisation, y[0] and a
time limit.
"""

import re
from dataclasses import dataclass, field
from pathlib import Path

import pytest
from conftest import SANITIZED

FOLDER = Path(__file__).with_name("scenarios")


@dataclass
class Scenario:
    source: Path
    name: str
    settings: dict = field(default_factory=dict)
    findings: set = field(default_factory=set)
    related: set = field(default_factory=set)


def read_scenarios(source):
    scenarios = {}

    def named(name):
        return scenarios.setdefault(name, Scenario(source, name))

    for number, line in enumerate(source.read_text().splitlines(), 1):
        if start := re.match(r"(?:HOST_|MIX_)?SCENARIO\((\w+)", line):
            current = named(start[1])
            current.settings = dict(re.findall(r"(sync|y\[0\]|timeout): ([\d.]+)", line))
        if mark := re.search(r"// <- (?:for (\w+): )?(.*)", line):
            scenario = named(mark[1]) if mark[1] else current
            if mark[2] == "related":
                scenario.related.add(number)
            else:
                scenario.findings |= {(*each.split(), number) for each in mark[2].split(", ")}
    return list(scenarios.values())


SCENARIOS = [scenario for source in sorted(FOLDER.glob("*.asc")) for scenario in read_scenarios(source)]


@pytest.mark.parametrize("scenario", SCENARIOS, ids=lambda each: each.name)
def test_scenario(build, compiler, scenario):
    timeout = float(scenario.settings.get("timeout", 60))
    ran = build(scenario.source, compiler=compiler).run(scenario.name, timeout=timeout)

    assert {(each.severity, each.rule, each.location.line) for each in ran.findings} == scenario.findings, ran
    assert scenario.related <= {place.location.line for each in ran.findings for place in each.related}, ran
    assert f"sync: {scenario.settings.get('sync', 0)}\n" in ran.stdout, ran
    if "y[0]" in scenario.settings:
        assert f"y[0]: {scenario.settings['y[0]']}\n" in ran.stdout, ran


def test_findings_are_merged_over_cores_and_name_the_lowest(build):
    ran = build(FOLDER / "order.asc").run("barrier_in_memory_not_zeroed")
    (finding,) = ran.findings
    assert (finding.core, finding.on_device, finding.acl_error) == ("aiv0", "wrong-data", None)
    assert finding.count == 2


def test_every_run_gives_the_same_findings(build):
    probe = build(FOLDER / "order.asc")
    assert len({probe.run("sum_read_while_others_add").text for _ in range(3)}) == 1


def test_trying_a_doubtful_value_prints_nothing_twice(build, compiler):
    ran = build(FOLDER / "doubts.asc", compiler=compiler).run("remainders_by_zero_are_never_used", memory=True)
    assert ran.stdout == "core 0 is here\ncore 1 is here\nsync: 0\ny[0]: 6\n", ran
    # AddressSanitizer has its own notices about fibers.
    assert ran.stderr == "" or (SANITIZED and "ascsim" not in ran.stderr and "core" not in ran.stderr), ran
    assert (ran.status, len(ran.launches)) == ("ok", 1)


@pytest.mark.parametrize(
    "scenario", [each for each in SCENARIOS if each.source.stem == "doubts"], ids=lambda each: each.name
)
def test_an_optimiser_changes_no_verdict_on_a_doubtful_value(build, compiler, scenario):
    ran = build(scenario.source, compiler=compiler, optimisation="2").run(scenario.name)
    assert {each.rule for each in ran.errors} == {rule for kind, rule, _ in scenario.findings if kind == "error"}, ran
