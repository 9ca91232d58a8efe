from pathlib import Path

import pytest


@pytest.fixture(scope="session")
def probe(build):
    return build(Path(__file__).with_name("probe.asc"))
