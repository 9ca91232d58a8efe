import numpy as np
import pytest


@pytest.fixture(scope="module")
def probe(build, request):
    """The program beside the test module, built for the 950."""
    return build(request.path.with_name(request.path.stem.removeprefix("test_950_") + ".asc"), chip="950")


@pytest.fixture(scope="module")
def attempt(probe):
    """Runs a scenario on arrays that follow one another in its input."""

    def attempt(name, arrays=(), output_bytes=1024, numbers=()):
        data = b"".join(each.tobytes() for each in arrays) or np.ones(1024, np.float32).tobytes()
        return probe.run(name, output_bytes, *numbers, stdin=data + bytes(-len(data) % 32))

    return attempt


@pytest.fixture(scope="module")
def result_of(attempt):
    """The output of a scenario that has no finding, with the type and the shape of `like`."""

    def result_of(name, arrays, like, numbers=()):
        ran = attempt(name, arrays, like.nbytes + -like.nbytes % 32, numbers)
        assert (ran.status, ran.findings) == ("ok", []), ran
        return np.frombuffer(ran.output[: like.nbytes], like.dtype).reshape(like.shape)

    return result_of
