import pytest


@pytest.fixture(scope="module")
def probe(request, build):
    """The program for the module's CALLS."""
    return request.module.CALLS.build(build)
