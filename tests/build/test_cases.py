from pathlib import Path

import pytest

CASES = sorted((Path(__file__).parents[1] / "cases").glob("*.asc"))


@pytest.mark.parametrize("case", CASES, ids=lambda case: case.stem)
def test_case_is_clean_as_it_stands(build, compiler, case):
    ran = build(case, compiler=compiler).run()
    assert ran.status == "ok", ran
    assert ran.stdout.endswith("sync: 0\nresult: ok\n")
