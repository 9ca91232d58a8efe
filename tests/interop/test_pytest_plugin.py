import re
import subprocess
import sys
from pathlib import Path

import pytest

KERNELS = Path(__file__).with_name("kernels.asc")
START = f"""\
import numpy as np, pytest, ascsim
module = ascsim.load({str(KERNELS)!r})
out = np.zeros(2048, np.int32)
"""


@pytest.fixture
def run(tmp_path):
    def run(text, *options):
        (tmp_path / "test_it.py").write_text(text)
        command = [sys.executable, "-m", "pytest", "-v", "-p", "ascsim.interop.pytest_plugin", *options]
        done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, timeout=300)
        done.outcomes = dict(re.findall(r"^test_it.py::test_(\S+) ([A-Z]+)", done.stdout, re.MULTILINE))
        return done

    return run


def test_an_error_fails_its_own_test_with_its_diagnostic(run, line_of):
    done = run(
        START
        + """
def test_raised():
    module.fault[1](out, 1, 0)

def test_expected():
    with pytest.raises(ascsim.KernelError):
        module.fault[1](out, 1, 0)

def test_never_raised():
    from ascsim.interop.native import lib
    lib.aclrtFree(out.ctypes.data)

def test_warned():
    module.fault[1](out, 4, 0)
"""
    )
    assert done.outcomes == {"raised": "FAILED", "expected": "PASSED", "never_raised": "FAILED", "warned": "PASSED"}
    assert re.search(rf"error\[kernel-crash\].*\nE +--> .*kernels.asc:{line_of('crash')}", done.stdout)
    assert "error[invalid-argument]" in done.stdout
    assert f"kernels.asc:{line_of('leak')}: KernelWarning: warning[leak]" in done.stdout
    assert "interop/module.py" not in done.stdout


def test_several_chips(run):
    text = (
        START
        + """
def test_large():
    module.fault[1](out, 5, 0)

@pytest.mark.ascsim_chips("910B3", "950")
def test_marked(ascsim_chip):
    module.sync[1](out, None)
    assert out[2] == (2201 if ascsim_chip == "Ascend910B3" else 3510)
"""
    )
    outcomes = run(text).outcomes
    later = next(name for name in outcomes if "950" in name).removeprefix("marked")
    assert outcomes == {"large": "FAILED", "marked[Ascend910B3]": "PASSED", f"marked{later}": "PASSED"}
    assert run(text, "--ascsim-chip", "950,910b1").outcomes == {
        f"large{later}": "PASSED",
        "large[Ascend910B1]": "FAILED",
        f"marked{later}": "PASSED",
        "marked[Ascend910B1]": "SKIPPED",
    }
    assert "unknown chip '999'" in run(text, "--ascsim-chip", "999").stderr


def test_other_projects_pay_nothing(run):
    done = run("import sys\ndef test_it():\n    assert 'ascsim.interop.native' not in sys.modules\n")
    assert done.outcomes == {"it": "PASSED"}
