import json
import os
import signal
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

from ascsim.tune.definitions import TuneError
from ascsim.tune.parameters import Parameter
from ascsim.tune.samplers import Guided
from ascsim.tune.work import Work

SOURCE = Path(__file__).with_name("scale.asc")


def statuses(done):
    return {tuple(each["params"].values()): each["status"] for each in done.result["trials"]}


def line_of(marker):
    return next(number for number, line in enumerate(SOURCE.read_text().splitlines(), 1) if marker in line)


def test_the_best_correct_variant_wins_and_the_rest_say_why(cli):
    words = ["tune", SOURCE, "--param", "TILE=4,256,8192,12000,32768", "--no-cache", "--", "check"]
    done = cli(*words, result=True)
    assert done.returncode == 0, done.stderr
    assert list(statuses(done).values()) == ["build-error", "ok", "ok", "program-failed", "findings"]
    small, same, large, ragged, huge = done.result["trials"]
    assert "a tile is at least a block" in small["reason"]
    assert "status 1: " in ragged["reason"] and "results are right" in ragged["reason"]
    assert huge["reason"].startswith(f"out-of-memory at {SOURCE}:{line_of('<- too large')}: ")
    assert [each["time_us"] for each in (small, ragged, huge)] == [None] * 3
    assert same["time_us"] == done.result["baseline"]["time_us"] > 2 * large["time_us"]
    assert (done.result["best"]["params"], done.result["best"]["time_us"]) == ({"TILE": 8192}, large["time_us"])
    assert f"{SOURCE}:{line_of('TILE = 256')}: set TILE to 8192 (now 256)" in done.stdout
    assert "results are right\n" not in done.stdout.replace(ragged["reason"], "")


def test_variants_within_the_models_error_are_ties(cli):
    done = cli("tune", SOURCE, "--param", "TILE=64,4096,8192", result=True)
    times = {trial["params"]["TILE"]: trial["time_us"] for trial in done.result["trials"]}
    second = max(4096, 8192, key=times.get)
    assert times[64] > 2 * times[second] and done.result["ties"] == [{"TILE": second}]
    assert f"TILE={second}  (tie)" in done.stdout and "TILE=64  (tie)" not in done.stdout


def test_flags_make_the_baseline_and_trials_are_remembered(cli):
    words = ["tune", SOURCE, "-DBLOCKS=8", "--param", "BLOCKS=2,8"]
    first, again, other = cli(*words, result=True), cli(*words, result=True), cli(*words, "--", "check", result=True)
    assert first.result["baseline"]["time_us"] == first.result["trials"][1]["time_us"]
    assert "No variant is faster" in first.stdout
    assert [[each["cached"] for each in done.result["trials"]] for done in (first, again, other)] == [
        [False, False],
        [True, True],
        [False, False],
    ]
    assert again.result["best"] == first.result["best"]


def test_a_variant_that_skips_data_is_rejected_with_no_check_in_the_program(cli):
    words = ["tune", SOURCE, "--param", "TILE=8192,12000"]
    done = cli(*words, result=True)
    assert statuses(done) == {(8192,): "ok", (12000,): "less-work"}
    assert f"read {2 * 5 * 12000 * 4} of {4 << 17} bytes" in done.result["trials"][1]["reason"]
    assert cli(*words, "--compare", "nothing", result=True).result["best"]["params"] == {"TILE": 12000}


@pytest.mark.parametrize(
    ("full", "variant", "is_short"),
    [
        (Work(1000, 1000, "a"), Work(900, 1000, "a"), False),
        (Work(1000, 1000, "a"), Work(1000, 1000, "b"), False),
        (Work(4000, 160, "a"), Work(4000, 32, "b"), False),  # Fewer partial sums.
        (Work(4000, 4, "a"), Work(3900, 4, "b"), True),
        (Work(0, 1000, "a"), Work(0, 900, "b"), True),
        (Work(1000, 1000, None), Work(900, 900, None), True),
    ],
)
def test_what_counts_as_less_work(full, variant, is_short):
    assert (variant.shortfall(full) is not None) == is_short


def test_a_script_checks_each_trial_in_its_own_folder(cli, tmp_path):
    (tmp_path / "out").mkdir()
    index = np.arange(1 << 17)
    (2 * ((index * index + index * 7919 + 104729) % 1001 - 500)).astype(np.float32).tofile(tmp_path / "golden.bin")
    check = ["--check", "cmp out/y.bin golden.bin"]
    done = cli("tune", SOURCE, "--param", "TILE=8192,12000", *check, "--", "file", result=True)
    assert statuses(done) == {(8192,): "ok", (12000,): "program-failed"}
    assert "the check exited with status 1" in done.stdout
    assert (tmp_path / "out/y.bin").read_bytes() == (tmp_path / "golden.bin").read_bytes()


def test_a_hang_and_a_run_with_no_kernel_are_rejected(cli):
    done = cli("tune", SOURCE, "--param", "MISCHIEF=1,2", "--timeout", "2", result=True)
    assert statuses(done) == {(1,): "no-launch", (2,): "program-failed"}
    assert (done.returncode, done.result["best"]) == (4, None)


def test_a_failing_baseline_does_not_stop_the_search(cli):
    done = cli("tune", SOURCE, "-DBLOCKS=3", "--param", "BLOCKS=2,3", "--", "check", result=True)
    assert (done.returncode, done.result["baseline"]["time_us"]) == (0, None)
    assert "build with -DBLOCKS=2" in done.stdout


@pytest.mark.parametrize(("stop", "code", "ended"), [([], 130, "interrupted"), (["--seconds", "6"], 0, "seconds")])
def test_stopping_keeps_what_has_finished(cli, tmp_path, stop, code, ended):
    words = ["tune", SOURCE, "--param", "MISCHIEF=0,2", "-j1", "--timeout", "200", "--json", "t.json"]
    cli(*words, "--trials", "1", "--search", "grid")
    command = [sys.executable, "-m", "ascsim", *words, *stop]
    with subprocess.Popen(command, cwd=tmp_path, stderr=subprocess.PIPE, text=True, start_new_session=True) as process:
        next(line for line in process.stderr if line.startswith("[1/2]"))
        if not stop:
            os.killpg(process.pid, signal.SIGINT)
        assert process.wait(60) == code
    result = json.loads((tmp_path / "t.json").read_text())
    assert (result["ended"], len(result["trials"]), result["best"]["params"]) == (ended, 1, {"MISCHIEF": 0})


def test_a_large_space_goes_to_optuna(cli):
    done = cli(
        "tune", SOURCE, "--param", "TILE", "--param", "BUFFERS", "--param", "BLOCKS", "--trials", "3", result=True
    )
    assert "176 variants; Optuna tries 3" in done.stderr
    assert (done.result["ended"], len(statuses(done))) == ("trials", 3)


def guided(sizes, trials, seed):
    """The points tried on a bowl whose bottom is at 13 on each axis, and of which one corner fails."""
    sampler = Guided([Parameter(f"P{i}", tuple(range(n)), (), False, None) for i, n in enumerate(sizes)], 2, seed)
    tried = []
    while len(tried) < trials and (points := sampler.ask(0)):
        for point in points:
            sampler.tell(point, None if min(point) > 14 else 1 + sum((each - 13) ** 2 for each in point))
        tried += points
    return tried


def test_optuna_is_seeded_never_repeats_and_closes_in():
    tried = guided([20, 20, 20], 60, seed=1)
    assert len(set(tried)) == 60 and tried[:20] == guided([20, 20, 20], 20, seed=1) != guided([20, 20, 20], 20, seed=2)
    assert min(sum((each - 13) ** 2 for each in point) for point in tried) <= 3
    assert len(set(guided([3, 4], 100, seed=0))) == 12


def test_without_optuna_the_message_says_what_to_do(monkeypatch):
    monkeypatch.setitem(sys.modules, "optuna", None)
    with pytest.raises(TuneError, match=r"pip install optuna.*--search grid"):
        guided([20, 20], 1, seed=0)


def test_what_cannot_be_tuned_is_an_error(cli, tmp_path):
    (tmp_path / "dead.cpp").write_text("#if 0\nint x = TILE;\n#endif\nint main() {}\n")
    (tmp_path / "broken.cpp").write_text("constexpr int TILE = 1;  // tunable\nint main() { return TILE + x; }\n")
    for words, message in (
        ([SOURCE], "there is nothing to tune"),
        (["missing.asc"], "no such file"),
        ([sys.executable], "already built"),
        (["broken.cpp"], "broken.cpp:2"),
        (["dead.cpp", "--param", "TILE=1,2"], "every value of TILE gives the same program"),
    ):
        done = cli("tune", *words, result=True)
        assert (done.returncode, done.result["status"]) == (2, "build-error") and message in done.stderr
