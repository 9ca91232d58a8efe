"""The example of the page on profiling, run as it is printed."""

import json
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
TUTORIAL = (ROOT / "docs/profiling.md").read_text().partition("## An example")[2].partition("\n## ")[0]


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("tutorial")
    for name in ("add_relu.asc", "host.h"):
        shutil.copy(ROOT / "examples" / name, folder)
    script = 'ascsim() { "$PYTHON" -m ascsim "$@"; }\n' + "".join(re.findall(r"```sh\n(.*?)```", TUTORIAL, re.DOTALL))
    script += "for name in before after; do ascsim report --input $name --output $name.json; done"
    environment = os.environ | {"PYTHON": sys.executable}
    done = subprocess.run(["bash", "-ec", script], cwd=folder, env=environment, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    (folder / "printed.txt").write_text(done.stdout)
    return folder


def launch_of(folder, name):
    return json.loads((folder / f"{name}.json").read_text())["launches"][0]


def test_it_prints_what_the_manual_shows(folder):
    shown = re.search(r"```text\n(.*?)```", TUTORIAL, re.DOTALL)[1]
    for part in shown.split("...\n"):
        assert part in (folder / "printed.txt").read_text()


def test_following_the_advice_gives_its_gain(folder):
    before, after = launch_of(folder, "before"), launch_of(folder, "after")
    advice = before["advice"][0]
    assert f"TILE = {advice['facts']['recommended_elements']};" in (folder / "faster.asc").read_text()
    gain = before["time_us"] / after["time_us"]
    assert gain >= 2.8
    assert gain == pytest.approx(advice["gain"], rel=0.2)  # As the page promises.
    assert f"{gain:.0f} times as fast" in TUTORIAL
    assert advice["id"] not in [each["id"] for each in after["advice"]]


def test_the_tuner_finds_as_good_a_variant(folder):
    tuned = json.loads((folder / "tuned.json").read_text())
    assert tuned["baseline"]["time_us"] == pytest.approx(launch_of(folder, "before")["time_us"], rel=1e-3)
    assert tuned["best"]["time_us"] <= launch_of(folder, "after")["time_us"] * 1.001
