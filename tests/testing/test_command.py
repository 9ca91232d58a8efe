"""`ascsim test`, on the example operator. The manual's tutorial has a wrong result and its script."""

import math
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

EXAMPLE = Path(__file__).parents[2] / "examples/operator"
REFERENCE = "def axpy_custom(x, y, alpha):\n    return alpha * x + y\n"


def changed(folder, old, new):
    """A copy of the example with one type, and the number of its kernel's changed line."""
    shutil.copytree(EXAMPLE, folder)
    (kernel,), (host,) = (folder / "op_kernel").glob("*.cpp"), (folder / "op_host").glob("*.cpp")
    host.write_text(host.read_text().replace("ge::DT_FLOAT16, ", "").replace("ge::FORMAT_ND, ", ""))
    text = kernel.read_text()
    kernel.write_text(text.replace(old, new))
    return text[: text.index(old)].count("\n") + 1


def test_a_right_operator_passes_and_what_was_never_reached_is_listed(cli, tmp_path):
    line = changed(tmp_path / "op", "inQueue.EnQue(in);", "inQueue.EnQue(in);\nif (count >= 99999)\nreturn;")
    (tmp_path / "r.py").write_text(REFERENCE + "values = {'alpha': [2.0]}\n")
    done = cli("test", "op", "--reference", "r.py", "--seconds", 3, result=True)
    assert (done.returncode, done.result["status"], done.result["failures"]) == (0, "ok", []), done.stderr
    assert done.result["unreached_keys"] == {"AxpyCustom": [1]}
    places = {(Path(each["file"]).parent.name, each["line"]) for each in done.result["unreached"]}
    assert places == {("op_kernel", line + 2), ("op_host", 13)}


def test_a_finding_is_shrunk_and_its_script_replaces_nothing(cli, tmp_path):
    line = changed(tmp_path / "算 子", "DataCopyPad(zGm[start], out", "DataCopyPad(zGm[start * 8], out")
    (tmp_path / "r.py").write_text(REFERENCE + "values = {'alpha': [2.0]}\n")
    (tmp_path / "failure_1.py").write_text("mine")
    done = cli("test", "算 子", "--reference", "r.py", "--chip", "910B3", result=True)
    failure = done.result["failures"][0]
    assert (done.returncode, done.result["status"]) == (1, "findings")
    assert failure["inputs"]["x"] == {"shape": [257], "dtype": "float32"}
    assert (failure["findings"][0]["rule"], failure["suspects"][0]["line"]) == ("out-of-bounds", line)
    assert (failure["script"], (tmp_path / "failure_1.py").read_text()) == ("failure_2.py", "mine")
    assert "hypothesis" not in done.stderr
    repeated = subprocess.run([sys.executable, tmp_path / "failure_2.py"], capture_output=True, text=True, timeout=300)
    assert repeated.returncode == 1 and "out-of-bounds" in repeated.stderr


@pytest.mark.parametrize(
    ("reference", "words"),
    [
        (None, "cannot read the reference r.py"),
        ("def f(:\n", "the reference r.py fails: SyntaxError"),
        ("def other(x): ...\n", "has no function named AxpyCustom"),
        ("def AxpyCustom(a, b): ...\n", "the reference must be AxpyCustom(x, y)"),
    ],
)
def test_a_bad_reference_is_named(cli, tmp_path, reference, words):
    if reference:
        (tmp_path / "r.py").write_text(reference)
    done = cli("test", EXAMPLE, "--reference", "r.py", result=True)
    assert (done.returncode, done.result["status"]) == (2, "build-error") and words in done.stderr


def with_host(folder, old, new):
    """The same, with a larger tile and a change to the host's code."""
    changed(folder, "TPipe", "TPipe")
    (host,) = (folder / "op_host").glob("*.cpp")
    host.write_text(host.read_text().replace(old, new).replace("TILE = 256", "TILE = 4096"))


def repeats(script, words):
    done = subprocess.run([sys.executable, script], capture_output=True, text=True, timeout=300)
    return done.returncode == 1 and words in done.stderr


def test_a_length_past_32_bits_fails_where_it_is_asked_for(cli, tmp_path):
    with_host(tmp_path / "op", "GetShapeSize() != total", "GetShapeSize() < total")
    (tmp_path / "r.py").write_text(
        REFERENCE + "values = {'alpha': [2.0]}\nshapes = {'x': 'n', 'y': 'n'}\nsizes = {'n': (1, 2**33)}\n"
    )
    done = cli("test", "op", "--reference", "r.py", "--chip", "910B3", "--seconds", 1, result=True)
    (failure,) = done.result["failures"]
    assert 2**32 < failure["inputs"]["x"]["shape"][0] < 2**32 + 100
    assert (failure["findings"][0]["rule"], Path(failure["suspects"][0]["file"]).parent.name) == (
        "integer-wrap",
        "op_host",
    )
    assert repeats(tmp_path / failure["script"], "integer-wrap")


def test_an_input_that_is_taken_with_its_strides_is_tried_with_some(cli, tmp_path):
    with_host(tmp_path / "op", 'Input("x")', 'Input("x").IgnoreContiguous()')
    (tmp_path / "r.py").write_text(REFERENCE + "values = {'alpha': [2.0]}\n")
    done = cli("test", "op", "--reference", "r.py", "--chip", "910B3", "--seconds", 2, result=True)
    failure = done.result["failures"][0]
    assert done.result["status"] == "wrong-result" and "and strides for" in done.stderr
    assert math.prod(failure["inputs"]["x"]["shape"]) <= 4
    assert repeats(tmp_path / failure["script"], "elements differ")
