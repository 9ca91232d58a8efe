import multiprocessing
import os
import zlib
from concurrent.futures import ProcessPoolExecutor
from unittest import mock

import numpy as np
import pytest
from conftest import SANITIZED
from operators import harness


@pytest.fixture(scope="session")
def aclnn(tmp_path_factory):
    """harness.call, in the worker."""
    record = [str(tmp_path_factory.mktemp("record"))]
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn"), harness.record_to, record) as worker:
        with mock.patch.dict(os.environ, SANITIZED):
            worker.submit(int).result()
        yield lambda *arguments: worker.submit(harness.call, *arguments).result(timeout=60)


@pytest.fixture
def rng(request):
    return np.random.default_rng(zlib.crc32(request.node.name.encode()))
