"""The toolkit directory, its variables, npu-smi, and `ascsim exec` itself."""

import os
import re
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from ascsim.spec.chips import all_chips
from ascsim.toolkit import npu_smi


def test_the_exports_are_quoted_and_can_be_repeated(toolkit, tmp_path):
    home = tmp_path / 'it\'s $(touch run) `touch run` "x"'
    script = (
        '. "$ASCEND_HOME_PATH/../set_env.sh"; . "$ASCEND_TOOLKIT_HOME/bin/setenv.bash"; echo "$PATH"; bisheng --version'
    )
    done = toolkit.shell(script, tmp_path, {"XDG_DATA_HOME": str(home)})
    path, version = done.stdout.splitlines()
    (root,) = home.glob("ascsim/*/latest")
    assert path == f"{root}/bin:{os.environ['PATH']}"
    assert "simulated by ascsim" in version
    assert not (tmp_path / "run").exists()


def test_it_is_made_by_many_at_once_repaired_and_kept_apart_from_the_cache(toolkit, tmp_path):
    variables = {"XDG_DATA_HOME": str(tmp_path / "data"), "ASCSIM_CACHE_DIR": str(tmp_path / "cache")}
    script = 'test -f "$ASCEND_HOME_PATH/x86_64-linux/include/acl/acl.h"; npu-smi -v >&2; echo "$ASCEND_HOME_PATH"'
    with ThreadPoolExecutor(3) as pool:
        (said,) = set(pool.map(lambda _: toolkit.shell(script, env=variables).stdout, range(3)))
    root = Path(said.strip())
    assert root.is_relative_to(tmp_path / "data")
    (root / "bin/npu-smi").write_text("#!/bin/sh\nexit 1 # from an older release\n")
    (root / "include").unlink()
    (root / "include").mkdir()
    shutil.rmtree(root / "lib64")
    (root / "opp/vendors/mine").mkdir()
    assert toolkit.shell(script, env=variables).stdout == said
    assert (root / "lib64/libascendcl.so").is_file()
    assert (root / "opp/vendors/mine").is_dir()


def test_it_falls_back_to_the_cache_and_then_says_why_it_cannot(cli, tmp_path):
    (tmp_path / "file").touch()
    variables = {"XDG_DATA_HOME": str(tmp_path / "file"), "ASCSIM_CACHE_DIR": str(tmp_path / "cache")}
    assert f"ASCEND_HOME_PATH={tmp_path}/cache/" in cli("env", env=variables).stdout
    done = cli("env", env=variables | {"ASCSIM_CACHE_DIR": str(tmp_path / "a:b")})
    assert (done.returncode, done.stdout) == (2, "")
    assert "XDG_DATA_HOME moves it" in done.stderr


@pytest.mark.parametrize(
    "chip", [chip for chip in all_chips() if chip.name.startswith("Ascend")], ids=lambda chip: chip.name
)
def test_the_documented_recipes_find_the_chip_in_npu_smi(chip, monkeypatch, capsys):
    def ask(*arguments):
        assert npu_smi.main(["info", *arguments]) == 0
        return capsys.readouterr().out

    def fields(*arguments):
        return dict(re.findall(r"\t(.+?) +: (.*)", ask(*arguments)))

    monkeypatch.setenv("ASCSIM_CHIP", chip.name)
    monkeypatch.setenv("ASCSIM_DEVICE_COUNT", "2")
    assert fields("-l") == {"Total Count": "2", "NPU ID": "1", "Chip Count": "1"}
    board = fields("-t", "board", "-i", "1", "-c", "0")
    if "_" in chip.soc_name:
        assert f"{board['Chip Name']}_{board['NPU Name']}" == chip.soc_name
    else:
        assert board["Chip Type"] + board["Chip Name"] == chip.soc_name
        assert "Ascend" + ask().splitlines()[6].split()[2] == chip.soc_name
    assert "simulated" in ask()


def test_npu_smi_refuses_what_it_cannot_answer(toolkit):
    assert toolkit.exec("npu-smi", "set", "-t", "reset").result["unsupported"] == ["npu-smi set -t reset"]
    assert toolkit.shell("npu-smi info -t board -i 99").returncode == 2


@pytest.mark.parametrize(
    ("words", "status", "message"),
    [
        (["sh", "-c", "exit 7"], 4, "exited with status 7"),
        (["sh", "-c", "kill -9 $$"], 4, "signal 9"),
        (["no-such-command"], 2, "cannot run no-such-command"),
        ([], 2, "no command"),
    ],
)
def test_exec_says_how_a_command_failed(toolkit, words, status, message):
    done = toolkit.exec(*words)
    assert done.returncode == status
    assert message in done.result["message"]


def test_exec_passes_words_and_streams_untouched(toolkit):
    command = [sys.executable, "-m", "ascsim", "exec", "sh", "-c", 'cat; echo "$@"', "sh", "-O", "--", "--json", "a  b"]
    done = subprocess.run(command, input=b"\xff\n", capture_output=True, env=toolkit.variables)
    assert (done.returncode, done.stdout, done.stderr) == (0, b"\xff\n-O -- --json a  b\n", b"")


def test_a_time_limit_ends_all_that_the_command_started(toolkit):
    done = toolkit.exec("sh", "-c", "(setsid sleep 600 & echo $!); sleep 600", options=["--timeout", "0.1"])
    assert (done.returncode, done.result["message"]) == (4, "the command did not end within 0.1 s")
    status = Path(f"/proc/{done.stdout.strip()}/stat")
    assert not status.exists() or status.read_text().split()[2] == "Z"
