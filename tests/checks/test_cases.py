"""Built with -DFAULT, each case's first error has its rule, at a marked line."""

from pathlib import Path

import pytest

CASES = {path: path.read_text().splitlines()[0] for path in sorted((Path(__file__).parents[1] / "cases").glob("*.asc"))}
FAULTY = {path: line.removeprefix("// rule: ").split(" | ") for path, line in CASES.items() if line != "// rule: none"}


@pytest.mark.parametrize("case", FAULTY, ids=lambda path: path.stem)
def test_first_error_is_the_fault(build, case):
    program = build(case, defines=["FAULT"])
    ran = program.run()
    assert ran.status == "findings", ran
    first = ran.errors[0]
    assert first.rule in FAULTY[case], ran
    assert first.location.line in program.lines_of("// <- fault"), ran
    assert f"sync: {first.acl_error or 0}\n" in ran.stdout, ran
