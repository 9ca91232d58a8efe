"""The tutorial's commands, as typed."""

import os
import re
import shutil
import subprocess
import sys
import tomllib
from pathlib import Path

import pytest

PROJECT = Path(__file__).parents[3] / "pyproject.toml"


@pytest.fixture(scope="module")
def typed(tmp_path_factory):
    """Runs a command line with the console scripts that the project declares."""
    home = tmp_path_factory.mktemp("tutorial")
    shutil.copy(Path(__file__).with_name("staged.asc"), home / "add.cpp")
    for name, entry in tomllib.loads(PROJECT.read_text())["project"]["scripts"].items():
        module, function = entry.split(":")
        (home / name).write_text(f"#!{sys.executable}\nimport {module}\n{module}.{function}()\n")
        (home / name).chmod(0o755)

    def typed(line, status=0):
        variables = os.environ | {"PATH": f"{home}:{os.environ['PATH']}"}
        done = subprocess.run(line, shell=True, cwd=home, env=variables, capture_output=True, text=True)
        assert done.returncode == status, done.stderr
        assert "Traceback" not in done.stderr
        return done

    typed("asc-build --profiling --annotate add.cpp -o add")
    typed.first = typed("asc-prof --output ./results --sample-interval 10ms --events all --annotate ./add")
    return typed


def test_the_version_says_what_it_is(typed):
    assert typed("asc-prof --version").stdout.startswith("asc-prof (ascsim ")


def test_the_sample_interval_is_said_to_have_no_effect(typed):
    assert "--sample-interval has no effect, because every instruction is recorded" in typed.first.stderr
    assert "Predicted total time" in typed.first.stdout + typed.first.stderr
    assert "expected a time such as 10ms" in typed("asc-prof --sample-interval ./add", status=2).stderr


def test_the_report_is_a_page(typed):
    page = typed("asc-report --input ./results --format html --annotate --output report.html && cat report.html").stdout
    assert page.startswith("<!DOCTYPE html>")
    assert '"name":"compute"' in page


def test_the_tile_analyzer_recommends_a_size_that_fits(typed):
    output = typed("asc-tile-analyzer --input ./results").stdout
    assert re.search(r"1 KiB +128 +in +add.cpp:\d+ +DataCopy\(in", output)
    assert "UB use: 4 KiB of 192 KiB" in output
    assert re.search(r"inQueue +VECIN queue +2 x 1 KiB", output)
    found = re.search(r"Tile Size Recommendation\n +Current tile: +256 elements.*\n +Recommended tile: +(\d+)", output)
    assert 256 < int(found[1]) <= 192 * 1024 // 4 // 4


def test_a_programs_arguments_follow_it_and_large_tiles_are_kept(typed):
    output = typed("asc-prof --output large ./add 8192 >/dev/null && asc-tile-analyzer --input large").stdout
    assert re.search(r"32 KiB +4 +out", output)
    assert "Keep the tile size" in output


def test_the_dma_profiler_lists_each_lines_copies(typed):
    output = typed("asc-dma-profiler --input ./results").stdout
    assert re.search(r"DMA Transfer Efficiency: +[\d.]+% <- low", output)
    assert re.search(r"GM to UB +5 MiB", output)
    busy, bandwidth = re.search(r"out +128 KiB +128 +1 KiB +([\d.]+) us +([\d.]+) GB/s", output).groups()
    assert float(bandwidth) == pytest.approx(128 * 1024 / float(busy) / 1000, abs=0.1)
    assert "small-tiles" in output


@pytest.mark.parametrize("name", ["asc-report", "asc-tile-analyzer", "asc-dma-profiler"])
def test_mistakes_are_named(typed, name):
    assert "there is no profile in absent" in typed(f"{name} --input absent", status=2).stderr
    assert f"see `{name} --help`" in typed(f"{name} --wrong", status=2).stderr


def test_cmake_takes_the_profiling_flag(typed):
    project = "cmake_minimum_required(VERSION 3.16)\\nfind_package(ASC REQUIRED)\\nproject(p NONE)\\n"
    flags = "-DASCEND_PROFILING=ON -DNEVER_READ=ON"
    warning = typed(f"printf '{project}' > CMakeLists.txt && ascsim exec -- cmake -B build {flags}").stderr
    assert "NEVER_READ" in warning
    assert "ASCEND_PROFILING" not in warning
