import json
import os
import shutil
from xml.etree import ElementTree

import pytest
from batch.programs import lines_in
from conftest import TESTS

ECHO = """
#include <stdio.h>
#include "greeting.h"
int main(int count, char** words) {
    char text[64] = "";
    FILE* file = fopen("input/x.txt", "r+");
    if (file) fgets(text, sizeof text, file), fseek(file, 0, SEEK_SET), fputs("spoilt", file);
    printf("%s %d %s %s", GREETING, NUMBER, words[count - 1], text);
}
"""
MANIFEST = """
[defaults]
flags = "-I 'my headers' -DNUMBER=1"
args = ["usual"]

[[jobs]]
source = "echo.c"

[[jobs]]
name = "更多"
source = "echo.c"
flags = ["-DNUMBER=2", "-O2"]
args = "'a b'"
files = ["input"]

[[jobs]]
source = "missing.asc"

[[jobs]]
name = "script"
folder = "project"
command = 'bash run.sh "$@" && npu-smi info'
chips = ["910B4", "ascend910b1"]
"""


def write_jobs(folder):
    files = {
        "jobs.toml": MANIFEST,
        "echo.c": ECHO,
        "my headers/greeting.h": '#define GREETING "hello"\n',
        "input/x.txt": "data",
        "project/run.sh": "bisheng -DFORGET story.asc -o story && ./story; echo $1 > made.txt\n",
        "project/story.asc": (TESTS / "cli/story.asc").read_text(),
    }
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text, encoding="utf-8")
    shutil.copy(TESTS / "cases/case.h", folder / "project")


def assert_jobs_ran(folder, output):
    lines = {(line["name"] or line["source"], line["chip"]): line for line in lines_in(output)}
    assert lines["jobs/echo.c", None]["stdout"] == "hello 1 usual "
    assert lines["更多", None]["stdout"] == "hello 2 a b data"
    assert lines["jobs/missing.asc", None]["message"] == "jobs/missing.asc: no such file"
    for chip in ("Ascend910B4", "Ascend910B1"):
        line = lines["script", chip]
        assert chip.removeprefix("Ascend") in line["stdout"]
        assert [(each["rule"], each["location"]["file"]) for each in line["findings"]] == [
            ("uninitialized-buffer", "jobs/project/story.asc")
        ]
    assert (folder / "input/x.txt").read_text() == "data" and not (folder / "project/made.txt").exists()


def test_sources_flags_files_commands_and_chips(scene):
    write_jobs(scene.folder / "jobs")
    assert scene.run("batch", "jobs/jobs.toml", "-o", "out.jsonl").returncode == 1
    assert not scene.leftovers()
    assert_jobs_ran(scene.folder / "jobs", scene.folder / "out.jsonl")


def test_unsupported_is_not_wrong_and_time_is_predicted(scene):
    shutil.copy(TESTS.parent / "examples/add.asc", scene.folder)
    (scene.folder / "lacks.asc").write_text('#include "hccl/hccl.h"\nint main() {}\n')
    done = scene.run("batch", ".", "--predict", "-o", "-")
    lines = {line["source"]: line for line in map(json.loads, done.stdout.splitlines())}
    assert (done.returncode, lines["lacks.asc"]["status"], lines["lacks.asc"]["time_us"]) == (0, "unsupported", None)
    scene.run("prof", "add.asc", "-o", "profile")
    report = json.loads(scene.run("report", "--input", "profile", "--format", "json").stdout)
    assert lines["add.asc"]["time_us"] == pytest.approx(report["launches"][0]["time_us"], abs=0.002)


def test_a_build_that_never_ends_and_names_that_are_not_markup(scene):
    name = '<a>&"\x1b\udcb2\udce2.asc'
    (scene.folder / name).write_text('#include "/dev/stdin"\n#include "pipe"\n')
    os.mkfifo(scene.folder / "pipe")
    done = scene.run("batch", ".", "--build-timeout", 2, "-o", "out.jsonl", "--junit", "out.xml")
    assert not scene.leftovers() and "\x1b" not in done.stderr
    (line,) = lines_in(scene.folder / "out.jsonl")
    assert (line["source"], line["status"], line["limit"]) == (name, "build-error", "time")
    assert ElementTree.parse(scene.folder / "out.xml").find(".//testcase").get("name") == '<a>&"\ufffd测.asc'


@pytest.mark.parametrize(
    ("name", "text", "words"),
    [
        ("m.toml", "[[jobs]]\nsorce = 'a.c'", "m.toml, job 1: Object contains unknown field `sorce`"),
        ("m.toml", "[[jobs]\n", "line 1"),
        ("m.toml", "jobs = " + "[" * 100_000, "nested too deeply"),
        ("m.json", '[{"source": "a.c", "chip": "910Z"}]', "unknown chip '910Z'"),
        ("m.json", '{"jobs": [{"source": "a.c", "max_memory": "lots"}]}', "expected a size"),
        ("m.json", '[{"source": "a.c", "timeout": -1}]', "`timeout`"),
        ("m.json", '[{"source": "a.c", "flags": "--gdb"}]', "in `flags`"),
        ("m.json", '[{"source": "a\\u0000.c"}]', "`source`"),
        ("m.json", '[{"source": "a.c", "files": ["none"]}]', "none: no such file"),
        ("m.json", '[{"source": "a.c"}, {"source": "a.c", "args": "1"}]', "give each a `name`"),
        ("m.json", "[]", "nothing to judge"),
        ("m.jsonl", '{"source": "a.c"}\n\n{"name": "x"}\n', "m.jsonl:3: a job needs"),
        ("m.jsonl", '{"source": "a.c"}\n{"sour\n', "m.jsonl:2: "),
    ],
    ids=range(13),
)
def test_a_mistake_is_named_before_anything_runs(scene, name, text, words):
    (scene.folder / name).write_text(text)
    done = scene.run("batch", name, "-o", "out.jsonl")
    assert done.returncode == 2 and words in done.stderr
    assert not (scene.folder / "out.jsonl").exists()


@pytest.mark.parametrize("encoding", ["utf-8-sig", "gbk", "utf-16"])
def test_a_manifest_from_windows(scene, encoding):
    (scene.folder / "m.toml").write_bytes(
        '# 作业\r\n[[jobs]]\r\nname = "测试"\r\ncommand = "true"\r\n'.encode(encoding)
    )
    assert scene.run("batch", "--manifest", "m.toml", "-o", "out.jsonl").returncode == 0
    assert lines_in(scene.folder / "out.jsonl")[0]["name"] == "测试"
