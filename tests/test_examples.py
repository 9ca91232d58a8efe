import re
from pathlib import Path

import pytest

EXAMPLES = sorted((Path(__file__).parents[1] / "examples").glob("*.asc"))


@pytest.mark.parametrize("example", EXAMPLES, ids=lambda path: path.stem)
def test_example_is_right_and_clean(build, compiler, example):
    ran = build(example, compiler=compiler).run()
    assert (ran.status, ran.findings) == ("ok", []), ran
    assert re.fullmatch(r"([1-9]\d*) of \1 \w+ are right\n", ran.stdout)
