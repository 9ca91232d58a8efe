"""A launch that is refused runs nothing, so it is an error unless the program hears of it."""

from pathlib import Path

import pytest

UNNOTICED = ["noBlocks", "streamIsGone", "askedOnlyOnce", "codeIsDropped", "codeIsDroppedByTheCaller"]
NOTICED = ["lastErrorIsAskedFor", "codeIsTested", "codeIsTestedByTheCaller"]


@pytest.fixture(scope="module", params=["0", "2"])
def program(build, compiler, request):
    return build(Path(__file__).with_name("refused.asc"), compiler=compiler, optimisation=request.param)


@pytest.mark.parametrize("name", UNNOTICED)
def test_a_refusal_that_goes_unnoticed_is_an_error(program, name):
    ran = program.run(name)
    assert (ran.status, ran.exit_code) == ("findings", 0), ran
    (error,) = ran.errors
    assert error.rule == "invalid-argument" and error.location.line in program.lines_of(f"// <- {name}"), ran


@pytest.mark.parametrize("name", NOTICED)
def test_a_refusal_that_the_program_hears_of_is_a_warning(program, name):
    ran = program.run(name)
    assert (ran.status, ran.rules) == ("ok", ["invalid-argument"]), ran
