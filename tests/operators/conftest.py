import multiprocessing
import zlib
from concurrent.futures import ProcessPoolExecutor

import numpy as np
import pytest
from operators import harness


@pytest.fixture(scope="session")
def aclnn(tmp_path_factory):
    """harness.call, in the worker."""
    record = [str(tmp_path_factory.mktemp("record"))]
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn"), harness.record_to, record) as worker:
        yield lambda *arguments: worker.submit(harness.call, *arguments).result(timeout=60)


@pytest.fixture
def rng(request):
    return np.random.default_rng(zlib.crc32(request.node.name.encode()))
