"""The check of the native layers can fail."""

import subprocess
import sys
from pathlib import Path

import pytest


@pytest.mark.parametrize(
    ("name", "line", "complaint"),
    [
        ("high/b.cpp", '#include "low/a.h"', ""),
        ("low/b.cpp", '#include "high/a.h"', "b.cpp:1: low may not include from high"),
        ("low/b.cpp", '#include "../high/a.h"', "low may not include from high"),
        ("include/b.h", "#include <low/a.h>", "include may not include from low"),
        ("other/b.cpp", "", "other is not in layers.txt"),
    ],
)
def test_includes_run_one_way(tmp_path, name, line, complaint):
    for path, text in {"layers.txt": "low\nhigh\n", "low/a.h": "", "high/a.h": "", name: line}.items():
        (tmp_path / path).parent.mkdir(exist_ok=True)
        (tmp_path / path).write_text(text)
    script = Path(__file__).parents[2] / "scripts/layers.py"
    done = subprocess.run([sys.executable, script, tmp_path], capture_output=True, text=True)
    assert (done.returncode, complaint in done.stderr) == (int(bool(complaint)), True)
