"""An operator inside a large library, which borrows host code and a kernel's header from another."""

import shutil

import numpy as np
from operators.custom.calling import PROJECTS, call, place, place_of

LIBRARY = PROJECTS / "library"
X = np.arange(64, dtype=np.float32)


def test_it_runs(package):
    called = call(package(LIBRARY / "math/twice").library(), "Twice", X, np.zeros_like(X))
    assert called.is_clean, called
    np.testing.assert_array_equal(called.output, 2 * X)


def test_a_finding_names_the_other_operators_header(package):
    called = call(package(LIBRARY / "math/twice").library(), "Twice", X, np.zeros(8, np.float32))
    (finding,) = called.result.findings
    assert (finding.rule, place_of(finding)) == (
        "out-of-bounds",
        place(LIBRARY / "math/shared/op_kernel/move.h", "store"),
    )


def test_a_log_that_is_only_a_message(package):
    called = call(package(LIBRARY / "math/twice").library(), "Twice", X[:3], X[:3])
    assert called.code != 0
    assert "only whole blocks" in called.result.findings[0].message


def test_it_runs_when_the_library_is_gone(package, tmp_path):
    library = package(shutil.copytree(LIBRARY, tmp_path / "copy") / "math/twice").library()
    shutil.rmtree(tmp_path / "copy")
    np.testing.assert_array_equal(call(library, "Twice", X, np.zeros_like(X)).output, 2 * X)
