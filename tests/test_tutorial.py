"""The tutorial, followed from an empty folder in each language.

A block with a title is saved under that name, or applied to that file if it is a `diff`. A `sh` block must succeed. In
a `text` block each `$` line is run, and `...` stands for output that is left out.
"""

import json
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from manual import DOCS, blocks, commands_of

PAGES = {"en": DOCS / "tutorial.md", "zh": DOCS / "zh/tutorial.md"}
FIGURE = re.compile(r" +(\d+\.\d+)")


def shows_roughly(transcript, printed):
    """Predicted figures may be off by a tenth, so that a small change of the timing model leaves the tutorial true."""
    shown = re.sub(r"(?m)^\$ .*\n", "", transcript)
    shown, printed = (re.sub(r"[#.]{20}", "BAR", each) for each in (shown, printed))
    parts = (FIGURE.pattern.join(map(re.escape, FIGURE.split(part)[::2])) for part in shown.split("...\n"))
    found = re.fullmatch(".*".join(parts), printed, re.DOTALL)
    return found and [*map(float, found.groups())] == pytest.approx([*map(float, FIGURE.findall(shown))], rel=0.1)


class Reader:
    """Types into one terminal, which keeps its folder from one command to the next."""

    def __init__(self, folder, language):
        self.folder, self.place = folder, folder.with_name("place")
        path = f"{Path(sys.executable).parent}:{os.environ['PATH']}"
        self.environment = os.environ | {"PATH": path, "ASCSIM_LANG": language, "PLACE": str(self.place)}
        # Idle threads of NumPy and PyTorch spin, which only costs CI time.
        self.environment |= {"VIRTUAL_ENV": sys.prefix, "OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"}

    def type(self, script, *flags):
        command = ["bash", *flags, "-c", f"trap 'pwd > \"$PLACE\"' EXIT\n{script}"]
        options = {"cwd": self.folder, "env": self.environment, "stdout": subprocess.PIPE, "encoding": "utf-8"}
        done = subprocess.run(command, stderr=subprocess.STDOUT, timeout=600, **options)
        self.folder = Path(self.place.read_text().rstrip("\n"))
        return done

    def edit(self, name, diff):
        text = (self.folder / name).read_text()
        for change in diff.split("...\n"):
            old, new = ("".join(re.findall(rf"(?m)^[{mark}](.*\n)", change)) for mark in "-+")
            assert text.count(old) == 1, old
            text = text.replace(old, new)
        (self.folder / name).write_text(text)

    def follow(self, block):
        if block.kind == "diff":
            self.edit(block.title, block.text)
        elif block.title:
            (self.folder / block.title).write_text(block.text)
        elif block.kind == "sh":
            done = self.type(block.text, "-e")
            assert done.returncode == 0, done.stdout
        elif block.text.startswith("$ "):
            done = self.type(commands_of(block.text), "-e")
            assert shows_roughly(block.text, done.stdout), done.stdout
            assert done.returncode == (1 if "[truncated-copy]" in block.text else 0), done.stdout


@pytest.fixture
def empty_folder(tmp_path_factory):
    """Both languages get the same path, so the second finds the first's builds in the cache."""
    folder = tmp_path_factory.getbasetemp() / "tutorial/empty"
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir(parents=True)
    return folder


@pytest.mark.parametrize("language", PAGES)
def test_from_an_empty_folder_to_pytorch(language, empty_folder):
    reader = Reader(empty_folder, language)
    for block in blocks(PAGES[language]):
        reader.follow(block)

    def overlap(profile):
        """How many pipes work at a time, on average."""
        report = reader.type(f"ascsim report --input {profile} --format json").stdout
        (launch,) = json.loads(report)["launches"]
        return sum(launch["pipes"][pipe] for pipe in ("mte2", "vector", "mte3")) / launch["time_us"]

    assert overlap("two-buffers") > 1.25 * overlap("one-buffer")
    (launch,) = json.loads(reader.type("ascsim report --input two-buffers --format json").stdout)["launches"]
    place = next(each["location"] for each in launch["advice"] if each["id"] == "idle-cores")
    assert "SetBlockDim" in (reader.folder / place["file"]).read_text().splitlines()[place["line"] - 1]
