import pytest
from leftovers import Scene


@pytest.fixture
def scene(tmp_path):
    with Scene(tmp_path) as scene:
        yield scene
