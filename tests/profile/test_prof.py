"""`ascsim prof` and the profile that it stores."""

import json
import os
import shutil
from pathlib import Path

import pytest

from ascsim.profile.store import load

HERE = Path(__file__).parent
SMALL = ("--", "total=163840", "tile=512")


@pytest.fixture(scope="module")
def program(build):
    return build(HERE / "stream.asc").path


def test_it_takes_a_built_program_and_its_arguments(cli, program, tmp_path):
    done = cli("prof", program, "--output", "结果 1", "--core", "aiv7,aiv99", *SMALL, result=True)
    assert (done.returncode, done.result["status"]) == (0, "ok")
    assert "predicted" in done.stdout
    assert "no launch has a core aiv99" in done.stderr
    assert [timeline.core for timeline in load(tmp_path / "结果 1").launches[0].timelines] == ["aiv7"]


def test_the_result_on_standard_output_is_alone_there(cli, program):
    assert json.loads(cli("prof", program, "--json", "-", *SMALL).stdout)["status"] == "ok"


def test_a_quantity_can_be_changed(cli, program, tmp_path):
    cli("prof", program, "--output", "slow", "--set", "memory_gbps=100", *SMALL)
    profile = load(tmp_path / "slow")
    # It reads two arrays of floats.
    assert profile.time_us > 2 * 163840 * 4 / 100 / 1000
    assert "memory_gbps = 100" in profile.machine.note


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["--set", "memory_gbs=1"], "did you mean memory_gbps"),
        (["--set", "memory_gbps=nan"], "expected memory_gbps=NUMBER"),
        (["--set", "memory_gbps=0"], "expected memory_gbps=NUMBER"),
        (["--core", "3"], "a core such as aiv3"),
        (["--output", "/dev/null"], "a profile is a folder"),
        (["--output", "/dev/null/inside"], "cannot write"),
    ],
)
def test_a_wrong_option_is_named(cli, program, arguments, words):
    done = cli("prof", program, *arguments, *SMALL)
    assert (done.returncode, words in done.stderr) == (2, True), done.stderr


def test_a_run_with_no_launch_keeps_the_earlier_profile(cli, program, tmp_path):
    cli("prof", program, "--output", "kept", *SMALL)
    earlier = (tmp_path / "kept/profile.json").read_bytes()
    done = cli("prof", shutil.which("true"), "--output", "kept")
    assert "nothing to profile; the profile in kept is an earlier one" in done.stderr
    assert (tmp_path / "kept/profile.json").read_bytes() == earlier


def test_names_that_are_not_utf_8_are_stored_as_text(cli, tmp_path):
    name = os.fsdecode("加法.asc".encode("gbk"))
    text = '#include "asc_profiling_annotate.h"\n' + (HERE.parents[1] / "examples/add.asc").read_text()
    text = text.replace("Compute();", 'ASC_PROF_START("计算"); Compute(); ASC_PROF_END("计算");')
    (tmp_path / name).write_bytes(text.replace("\n", "\r\n").encode("gbk"))
    assert cli("prof", name, "--output", "out").returncode == 0
    profile = load(tmp_path / "out")
    assert (list(profile.sources), profile.launches[0].regions[0].name) == (["加法.asc"], "计算")


@pytest.mark.parametrize("stored", sorted((HERE / "stored").iterdir()), ids=lambda path: path.name)
@pytest.mark.parametrize("form", ["text", "json", "html", "trace"])
def test_a_profile_of_each_format_version_opens(cli, stored, form):
    done = cli("report", "--input", stored, "--format", form)
    assert (done.returncode, "add_relu" in done.stdout) == (0, True)
    assert load(stored).launches[0].advice[0].id == "small-tiles"
