"""A variant is accepted only with the baseline's results, and a cached trial only while its inputs are unchanged."""

import shutil
import tracemalloc
from pathlib import Path

import numpy as np
import pytest

from ascsim.tune.numbers import Tolerance, difference
from ascsim.tune.outputs import Held, Outputs, Piece

SOURCE = Path(__file__).with_name("results.asc")
KINDS = ["sum", "scalar", "partials", "half", "integer", "count", "nan", "padding", "unreturned", "glimpsed", "mapped"]


def tune(cli, *words, values="1,2", **options):
    done = cli("tune", SOURCE, "--param", f"VARIANT={values}", *words, result=True, **options)
    done.statuses = [each["status"] for each in done.result["trials"]]
    done.cached = [each["cached"] for each in done.result["trials"]]
    return done


@pytest.mark.parametrize("kind", KINDS)
def test_rounding_is_accepted_and_another_result_is_not(cli, kind):
    done = tune(cli, "--", kind)
    assert done.statuses == ["ok", "different-results"], done.stderr
    assert done.result["best"]["params"] == {"VARIANT": 1}


def test_the_other_ways_to_compare(cli):
    assert tune(cli, "--compare", "results", "--", "sum").statuses == ["different-results"] * 2
    assert tune(cli, "--compare", "work", "--", "sum").statuses == ["ok"] * 2
    assert tune(cli, "--rtol", "0.02", "--", "sum").statuses == ["ok"] * 2


def test_without_a_baseline_variants_must_agree(cli):
    done = tune(cli, "--", "sum", "fail")
    assert (done.statuses, done.result["best"], done.returncode) == (["different-results"] * 2, None, 4)
    assert tune(cli, "--", "sum", "fail", values="2,3").statuses == ["ok"] * 2


def test_a_trial_runs_again_when_what_its_check_reads_changes(cli, tmp_path):
    (tmp_path / "check.sh").write_text('. ./limit.sh; test "$LIMIT$MORE" = 1\n')
    (tmp_path / "limit.sh").write_text("LIMIT=1\n")
    words = ("--check", "sh check.sh", "--", "sum")
    assert [tune(cli, *words, values="1").cached for _ in range(2)] == [[False], [True]]
    assert tune(cli, *words, values="1", env={"MORE": ""}).cached == [False]
    # The baseline is checked first, and still passes.
    (tmp_path / "limit.sh").write_text("if test -e seen; then LIMIT=2; else LIMIT=1; fi; : > seen\n")
    assert tune(cli, *words, values="1").statuses == ["program-failed"]


def test_a_fault_of_the_machine_rejects_no_variant(cli, tmp_path):
    (tmp_path / "a.cpp").write_text("#define N 1\nint main() { return N - N; }\n")
    (tmp_path / "cxx").write_text('#!/bin/sh\ncase "$*" in *TUNED_N=2*) kill -9 $$;; esac\nexec c++ "$@"\n')
    (tmp_path / "cxx").chmod(0o755)
    done = cli("tune", "a.cpp", "--param", "N=2", "--compiler", "./cxx", result=True)
    assert (done.returncode, done.result["status"]) == (2, "build-error") and "was killed" in done.result["message"]


def test_an_operator_is_rebuilt_for_a_header_that_only_the_compiler_finds(cli, tmp_path):
    shutil.copytree(Path(__file__).parents[2] / "examples", tmp_path, dirs_exist_ok=True)
    (tmp_path / "far").mkdir()
    for part in ("op_host", "op_kernel"):
        path = tmp_path / "operator" / part / "axpy_custom.cpp"
        path.write_text(f"#include <{part}.h>\n{path.read_text()}")
        (tmp_path / f"far/{part}.h").write_text("")
    variables = {"CPATH": str(tmp_path / "far")}
    assert cli("run", "operator", "operator/main.cpp", env=variables).returncode == 0
    for part in ("op_kernel", "op_host"):
        (tmp_path / f"far/{part}.h").write_text(f"#error changed {part}\n")
        assert f"changed {part}" in cli("run", "operator", "operator/main.cpp", env=variables).stderr


@pytest.fixture
def differ(tmp_path):
    def saved(name, values, held, blocks):
        held = np.repeat(np.broadcast_to(np.uint8(held), values.shape), values.itemsize)
        (tmp_path / name).write_bytes(values.tobytes() + held.tobytes())
        return Outputs(seen=[[Piece(tmp_path / name, 0, values.nbytes, blocks)]])

    def differ(old, new, held=Held.FLOAT, new_held=None, blocks=(1, 1), dtype=np.float32):
        expected = saved("old", np.asarray(old, dtype), held, blocks[0])
        found = saved("new", np.asarray(new, dtype), held if new_held is None else new_held, blocks[1])
        tracemalloc.start()
        reason = difference(expected, found, Tolerance(), 1 << 20)
        differ.peak = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        return reason

    return differ


def test_what_counts_as_the_same_numbers(differ):
    assert not differ([1, 2, 1e-9, np.inf, -0.0], [1, 2.00001, 1e-9, np.inf, 0])
    assert not differ([5, 6, 7, 8, 1e-7], [5, 6, 7, 8, -1e-7])
    assert differ([np.inf], [-np.inf]) and differ([np.inf], [1]) and differ([np.nan], [1])
    assert differ([-1e30, -1e30, -1e30, 1], [-1e30, -1e30, -1e30, 2]) == "in output 1, float 3 is 2, not 1"
    assert differ([0x3F800000, 7], [0x3F800000, 8], dtype=np.uint32)
    assert not differ([0x3F80], [0x3F81], Held.BFLOAT, dtype=np.uint16)
    assert differ([0x3F80], [0x3F90], Held.BFLOAT, dtype=np.uint16)
    assert differ([100], [101], Held.EXACT, dtype=np.int8)


def test_padding_and_unwritten_bytes(differ):
    assert not differ([1, 2], [1, 3], [Held.FLOAT, Held.NOTHING], Held.FLOAT)
    assert "not written" in differ([1, 0], [1, 0], Held.FLOAT, [Held.FLOAT, Held.NOTHING])
    assert not differ([1, 2], [1, 2, 9]) and not differ([1, 2, 0], [1, 2]) and differ([1, 2, 3], [1, 2])


def test_partial_results_count_by_their_total(differ):
    assert not differ([1, 2, 3, 4], [3, 7], blocks=(4, 2)) and differ([1, 2, 3, 4], [3, 8], blocks=(4, 2))
    assert not differ([1, 2, 3, 4], [2, 4], blocks=(4, 2))
    assert not differ([1, 2, 3, 4], [3, 7], Held.INTEGER_4, blocks=(4, 2), dtype=np.int32)
    assert not differ([1, 2, 3, 4], [3, 7])
    assert differ([5, 5], [5, 5, 6, 6], blocks=(2, 4))
    # The same places with other numbers are other results, whatever their total.
    assert differ([1, 2, 3, 4], [2, 1, 3, 4], blocks=(4, 2))
    assert differ([1, 2, 3, 4], [3, 7, 0, 0], new_held=[Held.FLOAT] * 2 + [Held.FROM_HOST] * 2)


def test_a_large_output_is_read_in_chunks(differ):
    old = np.ones(1 << 24, np.float32)
    new = old * np.float32(1.000001)
    new[-1] = 2
    assert differ(old, new) == f"in output 1, float {len(old) - 1} is 2, not 1" and differ.peak < old.nbytes / 2
