"""`ascsim calibrate`, on files in the layouts of the vendor's profiler."""

import json
import shutil
from pathlib import Path

import pytest
from profiled import profiled

from ascsim.profile.store import load

HERE = Path(__file__).parent
MIB = 1 << 20
TRUTH = {"core_set_up_ns": 1700, "core_start_ns": 40, "memory_efficiency": 0.6, "memory_latency_ns": 260}
RUNS = [("busy", 1, 1), ("busy", 40, 1), ("busy", 8, 900), ("read", 1, MIB, 1, 8192), ("read", 40, MIB, 1, 65536)]
OF_ONE_OPERATOR = "Op Name,Op Type,Task Duration(us),Block Dim,Mix Block Dim,Device Id,Pid,Current Freq,Rated Freq,"
OF_A_PROGRAM = "Device_id,Model ID,Task ID,Stream ID,Op Name,OP Type,OP State,Task Type,Task Start Time(us),Task Duration(us),Task Wait Time(us),Block Dim"


@pytest.fixture(scope="module")
def timed(build):
    return build(HERE / "timed.asc")


def write(path, *lines):
    """As a spreadsheet saves it again."""
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text("\r\n".join(lines), encoding="utf-8-sig", newline="")


def test_it_recovers_the_quantities_of_a_card_and_keeps_them_as_a_chip(cli, timed, tmp_path):
    words, times = [], {}
    for number, run in enumerate(RUNS):
        launch = profiled(timed, *run, costs=TRUTH | {"clock_ratio": 1500 / 1800}).launch
        row = f"_Z{len(launch.kernel)}{launch.kernel}j,vector,{launch.time_us},{run[1]},NA,0,7,1500,1800,"
        write(tmp_path / f"测 {number}/OPPROF_1/OpBasicInfo.csv", OF_ONE_OPERATOR, row)
        words += ["--measured", f"测 {number}", " ".join(map(str, [f"'{timed.path}'", *run]))]
        times[run] = launch.time_us
    done = cli("calibrate", "--chip", "910B3", "-o", "card.json", *words)
    assert done.returncode == 0 and f"{times[RUNS[0]]:.2f} us" in done.stdout, done.stderr
    found = json.loads((tmp_path / "card.json").read_text())["quantities"]
    assert {name: found[name] for name in TRUTH} == pytest.approx(TRUTH, rel=0.05)

    unseen = ("read", 16, MIB, 1, 16384)
    cli("prof", timed.path, "--chip", "card.json", "-o", "kept", "--", *unseen)
    expected = profiled(timed, *unseen, costs=TRUTH | {"clock_ratio": 1500 / 1800}).launch.time_us
    assert load(tmp_path / "kept").time_us == pytest.approx(expected, rel=0.02)
    assert abs(profiled(timed, *unseen).launch.time_us / expected - 1) > 0.15


def test_a_programs_launches_are_paired_in_order_with_a_warm_l2(cli, timed, tmp_path):
    run = ("reread", 4, MIB, 1, 65536)
    launches = profiled(timed, *run, costs={"kept_l2_share": 1}).profile.launches
    rows = [f"0,1,2,3,reader,reader,dynamic,AI_VECTOR_CORE,17.5\t,{each.time_us},0,4" for each in launches]
    others = ["0,1,2,3,Cast,Cast,dynamic,AI_CORE,1,3.5,0,1", "0,1,2,3,Unique,Unique,dynamic,AI_CPU,1,90,0,N/A"]
    write(tmp_path / "op_summary_1.csv", OF_A_PROGRAM, *others, *rows)
    done = cli("calibrate", "--chip", "910B3", "--measured", "op_summary_1.csv", " ".join(map(str, [timed.path, *run])))
    assert "of 3 launches was 0.0%" in done.stdout and "No quantity changes" in done.stdout, done.stdout
    assert "does not make 1 of the measured launches" in done.stderr


@pytest.mark.parametrize(
    ("lines", "words"),
    [
        (["a,b", "1,2"], "has no column `Op Name`"),
        ([OF_ONE_OPERATOR], "has no launch"),
        ([OF_ONE_OPERATOR, "busy,vector,N/A,1"], ":2: `Task Duration(us)` is 'N/A'"),
        ([OF_ONE_OPERATOR, "busy,vector,3,8"], "had 8 blocks on the device, and has 1 here"),
        ([OF_ONE_OPERATOR, "add,vector,3,1"], "runs busy, and the device's first kernel is add"),
    ],
)
def test_a_file_that_does_not_suit_is_named(cli, timed, tmp_path, lines, words):
    write(tmp_path / "in/OpBasicInfo.csv", *lines)
    done = cli("calibrate", "--chip", "a2", "-o", "card.json", "--measured", "in", f"{timed.path} busy 1 1")
    assert done.returncode == 2 and words in " ".join(done.stderr.split()) and not (tmp_path / "card.json").exists()


def test_a_stored_card_opens_and_another_file_is_neither_taken_nor_replaced(cli, timed, tmp_path):
    shutil.copy(HERE / "stored/1/card.json", tmp_path)
    assert "memory_efficiency = 0.6" in cli("prof", timed.path, "--chip", "card.json", "--", "busy", 1, 1).stdout
    (tmp_path / "own.json").write_text('{"name": 1}')
    assert "is not a chip that" in cli("prof", timed.path, "--chip", "own.json").stderr
    assert cli("calibrate", "--chip", "a2", "-o", "own.json", "--measured", "x", "y").returncode == 2
    assert (tmp_path / "own.json").read_text() == '{"name": 1}'
