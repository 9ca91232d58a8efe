"""Undocumented names and older header paths that shipped kernels use."""

from pathlib import Path

import numpy as np
import pytest

ROWS = np.arange(256).reshape(-1, 8)
EXPECTED = [[0, 1, 2, 3, 4, -1, -1, -1], ROWS[:8].sum(1), ROWS[:8].max(1), ROWS[:8, 0], [ROWS[:8].sum()] * 8]


@pytest.fixture(scope="module")
def program(build):
    return build(Path(__file__).with_name("internals.asc"))


@pytest.mark.parametrize("which", range(len(EXPECTED)))
def test_an_internal_call_computes_what_its_public_one_does(program, which):
    ran = program.run(str(which))
    assert ran.findings == [], ran
    assert [float(each) for each in ran.stdout.split()] == list(EXPECTED[which])


def test_a_matmul_policy_of_the_kernels_own_is_unsupported(program):
    ran = program.run("5")
    assert ran.status == "unsupported" and "MatmulPolicy" in repr(ran), ran
