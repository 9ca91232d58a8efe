"""The manual: its commands run and print what it shows, its links lead somewhere, and its generated pages are current.

A `sh` block must succeed. In a `text` block each `$` line is run, and `...` stands for output that is left out.
"""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
PAGES = {path.name: path for path in (ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md")))}
# What a reader of the page is taken to have.
GIVEN = {
    "batches.md": "",
    "diagnostics.md": "",
    "getting-started.md": "",
    "large-launches.md": "",
    "lint.md": "",
    "msprof.md": "ascsim build examples/add.asc -o demo",
    "projects.md": "cp -r tests/toolkit/projects/language/* . && echo 'npu-smi info' > run.sh",
    "README.md": "",
    "reports.md": "cp examples/add.asc add.cpp && ascsim prof add.cpp -o results && cp -r results before",
    "testing.md": "",
    "tuning.md": "",
    "why.md": "",
}
WITH_TESTS_OF_THEIR_OWN = {"audit.md", "custom-operators.md", "profiling.md", "python.md", "three-ways.md"}


def blocks(page):
    return re.findall(r"^```(\w*)\n(.*?)^```", PAGES[page].read_text(encoding="utf-8"), re.DOTALL | re.MULTILINE)


def test_no_pages_commands_go_untried():
    with_commands = {page for page in PAGES if any(kind == "sh" or text[:2] == "$ " for kind, text in blocks(page))}
    assert with_commands <= {*GIVEN, *WITH_TESTS_OF_THEIR_OWN}


@pytest.mark.parametrize("page", GIVEN)
def test_commands(page, tmp_path):
    for name in ("examples", "tests/cli", "tests/cases", "tests/toolkit/projects"):
        shutil.copytree(ROOT / name, tmp_path / name)
    path = f"{Path(sys.executable).parent}:{os.environ['PATH']}"

    def run(script, *flags):
        options = {"cwd": tmp_path, "env": os.environ | {"PATH": path}, "stdout": subprocess.PIPE, "text": True}
        return subprocess.run(["bash", *flags, "-c", script], stderr=subprocess.STDOUT, timeout=600, **options)

    assert run(GIVEN[page], "-e").returncode == 0
    for kind, text in blocks(page):
        if kind == "toml":
            (tmp_path / "jobs.toml").write_text(text)
        elif kind in ("sh", "python"):
            (tmp_path / "shown.py").write_text(text)
            done = run(text if kind == "sh" else "python shown.py", "-e")
            assert done.returncode == 0, done.stdout
        elif text.startswith("$ "):
            shown = re.sub(r"(?m)^\$ .*\n", "", text)
            printed = run("\n".join(re.findall(r"(?m)^\$ (.*)", text))).stdout
            assert re.fullmatch(".*".join(map(re.escape, shown.split("...\n"))), printed, re.DOTALL), printed


def anchors(path):
    headings = re.findall(r"(?m)^#+ (.*)", path.read_text(encoding="utf-8"))
    return {re.sub(r"[^\w -]", "", each.lower()).replace(" ", "-") for each in headings}


@pytest.mark.parametrize("page", PAGES.values(), ids=PAGES)
def test_links(page):
    prose = re.sub(r"(?ms)^```.*?^```|`[^`\n]*`", "", page.read_text(encoding="utf-8"))
    for file, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", prose):
        target = page.parent / file if file else page
        assert target.exists() and (not anchor or anchor in anchors(target)), f"{file}#{anchor}"


def test_the_readme_leads_to_every_page():
    assert {*re.findall(r"\(docs/([\w-]+\.md)", PAGES["README.md"].read_text()), "README.md"} == {*PAGES}


def test_generated_pages_are_current(tmp_path):
    subprocess.run([sys.executable, ROOT / "scripts/pages", tmp_path], check=True)
    stale = [path.name for path in tmp_path.iterdir() if path.read_bytes() != PAGES[path.name].read_bytes()]
    assert not stale, "run `python scripts/pages`"
