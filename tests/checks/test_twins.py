"""Each program in twins/ is right with FAULT=0. With FAULT=N, its first error is at a line marked `// <- N: RULE`."""

import re
from collections import defaultdict
from pathlib import Path

import pytest

TWINS = sorted(Path(__file__).with_name("twins").glob("*.asc"))
FAULTS = defaultdict(set)
for twin in TWINS:
    for number, line in enumerate(twin.read_text().splitlines(), 1):
        for fault, rule in re.findall(r"(\d+): ([a-z-]+)", line.partition("// <-")[2]):
            FAULTS[twin, fault].add((rule, number))


@pytest.mark.parametrize("twin", TWINS, ids=lambda path: path.stem)
def test_right_twin_is_clean(build, compiler, twin):
    ran = build(twin, defines=["FAULT=0"], compiler=compiler).run()
    assert (ran.findings, ran.stdout) == ([], "sync: 0\nresult: ok\n"), ran


@pytest.mark.parametrize(("twin", "fault"), FAULTS, ids=[f"{twin.stem}-{fault}" for twin, fault in FAULTS])
def test_first_error_is_the_fault(build, twin, fault):
    ran = build(twin, defines=[f"FAULT={fault}"]).run()
    assert ran.errors, ran
    first = ran.errors[0]
    assert (first.rule, first.location.line) in FAULTS[twin, fault], ran
    assert f"sync: {first.acl_error or 0}\n" in ran.stdout, ran


@pytest.mark.parametrize(
    ("fault", "rule", "marker"), [(9, "out-of-bounds", "REGIST_MATMUL_OBJ"), (10, "invalid-argument", "<- bias")]
)
def test_a_matmul_that_a_device_may_get_right_has_a_warning(build, fault, rule, marker):
    program = build(Path(__file__).with_name("twins") / "matmul.asc", defines=[f"FAULT={fault}"])
    first = program.run().findings[0]
    assert (first.severity, first.rule, first.location.line) == ("warning", rule, program.line_of(marker))
