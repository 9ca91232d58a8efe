"""The manual: its commands run and print what it shows, its links lead somewhere, its Chinese guides keep in step with
the English ones, and its generated pages are current.

A `sh` block must succeed. In a `text` block each `$` line is run, and `...` stands for output that is left out.
"""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from manual import DOCS, FENCE, ROOT, blocks, commands_of, shows

PAGES = {path.name: path for path in (ROOT / "README.md", *sorted(DOCS.glob("*.md")))}
CHINESE = {"README.md": ROOT / "README.zh.md"} | {path.name: path for path in sorted(DOCS.glob("zh/*.md"))}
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
WITH_TESTS_OF_THEIR_OWN = {
    "audit.md",
    "custom-operators.md",
    "profiling.md",
    "python.md",
    "three-ways.md",
    "tutorial.md",
}


def is_transcript(block):
    return block.text.startswith("$ ")


def test_no_pages_commands_go_untried():
    tried = {name for name, page in PAGES.items() if any(b.kind == "sh" or is_transcript(b) for b in blocks(page))}
    assert tried <= {*GIVEN, *WITH_TESTS_OF_THEIR_OWN}


@pytest.mark.parametrize("page", GIVEN)
def test_commands(page, tmp_path):
    for name in ("examples", "tests/cli", "tests/cases", "tests/toolkit/projects"):
        shutil.copytree(ROOT / name, tmp_path / name)
    path = f"{Path(sys.executable).parent}:{os.environ['PATH']}"

    def run(script, *flags, language="en"):
        variables = os.environ | {"PATH": path, "ASCSIM_LANG": language}
        options = {"cwd": tmp_path, "env": variables, "stdout": subprocess.PIPE, "encoding": "utf-8"}
        return subprocess.run(["bash", *flags, "-c", script], stderr=subprocess.STDOUT, timeout=600, **options)

    assert run(GIVEN[page], "-e").returncode == 0
    for block, twin in zip(blocks(PAGES[page]), blocks(CHINESE.get(page, PAGES[page])), strict=True):
        if block.kind == "toml":
            (tmp_path / "jobs.toml").write_text(block.text)
        elif block.kind in ("sh", "python"):
            (tmp_path / "shown.py").write_text(block.text)
            done = run(block.text if block.kind == "sh" else "python shown.py", "-e")
            assert done.returncode == 0, done.stdout
        elif is_transcript(block):
            for text, language in ({twin.text: "zh"} | {block.text: "en"}).items():
                printed = run(commands_of(text), language=language).stdout
                assert shows(text, printed), printed


def prose_of(page):
    return FENCE.sub("", page.read_text(encoding="utf-8"))


def anchors(page):
    headings = re.findall(r"(?m)^#+ (.*)", prose_of(page))
    return {re.sub(r"[^\w -]", "", each.lower()).replace(" ", "-") for each in headings}


@pytest.mark.parametrize("page", [*PAGES.values(), *CHINESE.values()], ids=lambda page: str(page.relative_to(ROOT)))
def test_links(page):
    for file, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", re.sub(r"`[^`\n]*`", "", prose_of(page))):
        target = page.parent / file if file else page
        assert target.exists() and (not anchor or anchor in anchors(target)), f"{file}#{anchor}"


@pytest.mark.parametrize("page", ["architecture.md", "mechanisms.md"])
def test_the_files_that_explain_the_design_exist(page):
    paths = re.findall(r"`((?:native|src|scripts)/[\w./-]*)`", prose_of(PAGES[page]))
    assert paths and [path for path in paths if not (ROOT / path).exists()] == []


def test_the_architecture_has_every_folder():
    folders = [*ROOT.glob("native/*/"), *(each.parent for each in ROOT.glob("src/ascsim/*/__init__.py"))]
    rows = re.findall(r"(?m)^\| `([\w/]+)` \|", prose_of(PAGES["architecture.md"]))
    assert sorted(rows) == sorted(str(each.relative_to(ROOT)) for each in folders)


def test_the_readmes_lead_to_every_page():
    assert {*re.findall(r"\(docs/([\w-]+\.md)", prose_of(PAGES["README.md"])), "README.md"} == {*PAGES}
    assert {*re.findall(r"\(docs/zh/([\w-]+\.md)", prose_of(CHINESE["README.md"])), "README.md"} == {*CHINESE}


@pytest.mark.parametrize("page", CHINESE)
def test_a_chinese_guide_keeps_in_step(page):
    def outline(path):
        """The marks of its headings and of its tables' rows, and what a reader types."""
        typed = [commands_of(block.text) if block.kind == "text" else block for block in blocks(path)]
        return re.findall(r"(?m)^(?:#+|\|) ", prose_of(path)), typed

    assert outline(CHINESE[page]) == outline(PAGES[page])


def test_generated_pages_are_current(tmp_path):
    subprocess.run([sys.executable, ROOT / "scripts/pages", tmp_path], check=True)
    stale = [path.name for path in tmp_path.iterdir() if path.read_bytes() != PAGES[path.name].read_bytes()]
    assert not stale, "run `python scripts/pages`"
