"""A project with findings adopts ascsim: only new ones fail it."""

import json
import os
import random
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from ascsim.diagnose import baseline
from ascsim.diagnose.model import Finding, Location, Related

HERE = Path(__file__).parent
STORY = (HERE / "story.asc").read_text()
OLD = (HERE / "stored/1/old.asc").read_text()
HEED = ("--baseline", "ci/known.json")
UPDATE = (*HEED, "--update-baseline")
LINES = [
    "void a() {",
    "  load(x);",
    "  store(y, x);",
    "}",
    "void b() {",
    "  wait();",
    "  store(y, x);",
    "  done();",
    "}",
]


def finding(path, line, *, related=(), rule="pipe-race", severity="error", message="they race"):
    others = tuple(Related(Location(str(path), each), "here") for each in related)
    return Finding(rule, severity, message, Location(str(path), line), related=others)


def write(path, lines, end="\n", encoding="utf-8"):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(end.join(lines).encode(encoding))
    return path


def record(folder, *findings):
    baseline.update(folder / "known.json", [baseline.entry_of(each) for each in findings])
    return baseline.load(folder / "known.json")


def entries(path):
    return json.loads(path.read_text(encoding="utf-8"))["baseline"]


@pytest.mark.parametrize("seed", range(20))
def test_an_entry_follows_its_line_and_not_an_equal_one(tmp_path, seed):
    rng, path = random.Random(seed), write(tmp_path / "算子/k.h", LINES)
    line = rng.choice([3, 7])
    known = record(tmp_path, finding(path, line))
    edited = [(text.replace(", ", rng.choice([",", " ,\t"])), at) for at, text in enumerate(LINES, 1)]
    edited = edited[4:] + edited[:4] if rng.random() < 0.5 else edited
    for extra in ("", "// 注释", "int more;"):
        edited.insert(rng.randrange(len(edited)), (extra, None))
    edited[:0] = [("void c() {", None), ("store(y, x);", None), *((f"step{each}();", None) for each in range(4))]
    write(path, [f"{text}  // 改过" for text, _ in edited], "\r\n", rng.choice(["gbk", "utf-8-sig"]))
    held = [was for now, (_, was) in enumerate(edited, 1) if known.holds(finding(path, now))]
    assert held == [line]


def test_what_makes_a_finding_new(tmp_path):
    path = write(tmp_path / "a/k.h", LINES)
    known = record(tmp_path, finding(path, 3, related=[2]), finding(path, 8, severity="warning"))
    assert known.holds(finding(path, 3, related=[2], message="other sizes", severity="warning"))
    assert not known.holds(finding(path, 3, related=[6]))
    assert not known.holds(finding(path, 3, related=[2], rule="core-race"))
    assert not known.holds(finding(path, 8))
    assert known.holds(finding(write(tmp_path / "build/k.h", LINES), 3, related=[2]))
    other = write(tmp_path / "b/k.h", [*LINES, "int another_operator;"])
    assert not known.holds(finding(other, 3, related=[2]))
    path.unlink()
    assert known.holds(finding(other, 3, related=[2]))


def test_files_that_are_unreadable_or_outside(tmp_path):
    outside, lost = write(tmp_path / "opp/k.h", LINES), tmp_path / "lost.so"
    known = record(tmp_path / "project", finding(outside, 2), finding(lost, 0))
    assert str(tmp_path) not in (tmp_path / "project/known.json").read_text()
    assert known.holds(finding(write(tmp_path / "other/k.h", LINES), 2)) and known.holds(finding(lost, 0))
    assert not known.holds(finding(lost, 0, message="another fault"))


def test_an_update_adds_keeps_and_drops(tmp_path):
    path, file = write(tmp_path / "k.h", LINES), tmp_path / "known.json"
    with ThreadPoolExecutor(3) as pool:
        list(pool.map(lambda line: record(tmp_path, finding(path, line)), [2, 6, 8]))
    before = file.read_bytes()
    write(path, ["", *LINES])
    record(tmp_path, finding(path, 3, message="other sizes"))
    assert file.read_bytes() == before
    write(path, [each for each in LINES if "wait" not in each])
    record(tmp_path)
    assert [each["code"] for each in entries(file)] == ["done();", "load(x);"]


def test_the_stored_format_opens(cli):
    stored = HERE / "stored/1"
    assert cli("lint", stored / "old.asc").returncode == 1
    done = cli("lint", stored / "old.asc", "--baseline", stored / "baseline.json", result=True)
    assert (done.returncode, done.result["known"]) == (0, 1)


def test_lint_fails_only_on_a_new_finding_in_another_checkout(cli, tmp_path):
    (tmp_path / "first/.git").mkdir(parents=True)
    write(tmp_path / "first/src/k.asc", [OLD])
    done = cli("lint", "src", *UPDATE, cwd=tmp_path / "first")
    assert done.returncode == 0 and "1 added" in done.stderr
    assert [each["file"] for each in entries(tmp_path / "first/ci/known.json")] == ["../src/k.asc"]
    second = (tmp_path / "first").rename(tmp_path / "第二 个")
    new = "__global__ __vector__ void fresh() {\n    AscendC::TBuf<> scratch;\n    scratch.Get<float>();\n}\n"
    write(second / "src/k.asc", [OLD.replace("__global__", f"{new}\n__global__")])
    done = cli("lint", "src", *HEED, "--sarif", "out.sarif", cwd=second, result=True)
    assert done.returncode == 1 and "1 error, 1 known from the baseline" in done.stderr
    (new,), (known,) = done.result["findings"], done.result["known_findings"]
    assert (new["location"]["line"], known["location"]["line"]) == (5, 10)
    results = json.loads((second / "out.sarif").read_text())["runs"][0]["results"]
    assert [each["baselineState"] for each in results] == ["new", "unchanged"]


def test_it_reaches_all_that_a_command_starts(cli, tmp_path):
    (tmp_path / ".git").mkdir()
    write(tmp_path / "story.asc", [STORY])
    assert cli("build", "story.asc", "-DRACE", "-o", "demo").returncode == 0
    script = ("--", "sh", "-ec", "cd /; mssanitizer $OLDPWD/demo; echo went on")
    assert "went on" not in cli("exec", *script).stdout
    for options in (UPDATE, HEED):
        done = cli("exec", *options, *script, result=True)
        assert (done.returncode, done.result["known"]) == (0, 1) and "went on" in done.stdout
    variables = os.environ | {"ASCSIM_BASELINE": str(tmp_path / "ci/known.json")}
    direct = subprocess.run([tmp_path / "demo"], env=variables, capture_output=True, text=True)
    assert direct.returncode == 0 and "1 known from the baseline" in direct.stderr
    write(tmp_path / "story.asc", ["// Moved down.", STORY])
    assert cli("run", "story.asc", "-DRACE", env={"ASCSIM_BASELINE": "ci/known.json"}).returncode == 0
    assert cli("run", "story.asc", "-DFORGET", *HEED).returncode == 1


def test_a_batch(cli, tmp_path):
    (tmp_path / ".git").mkdir()
    write(tmp_path / "story.asc", [STORY])
    write(tmp_path / "lib/old.asc", [OLD])
    jobs = [{"source": "story.asc", "flags": "-DRACE"}]
    jobs += [{"name": "lint", "folder": "lib", "command": f"{sys.executable} -m ascsim lint ."}]
    write(tmp_path / "jobs.json", [json.dumps({"jobs": jobs})])
    batch = ("batch", "jobs.json", "-o", "out.jsonl", "-j1")
    assert cli(*batch, *UPDATE).returncode == 0
    stored = entries(tmp_path / "ci/known.json")
    assert [each["file"] for each in stored] == ["../lib/old.asc", "../story.asc"]
    done = cli(*batch, *HEED)
    assert done.returncode == 0 and "2 right, 0 wrong; 2 with findings known from the baseline" in done.stdout
    write(tmp_path / "ci/known.json", [json.dumps({"schema": 1, "baseline": stored[:1]})])
    assert "1 right, 1 wrong" in cli(*batch, *HEED).stdout


@pytest.mark.parametrize(
    ("content", "options", "message"),
    [
        (None, HEED, "there is no baseline"),
        (None, ["--update-baseline"], "needs --baseline"),
        ('{"mine": 1}', UPDATE, "would overwrite a file that is not a baseline"),
        ('{"schema": 1, "baseline": [\n<<<<<<< HEAD', UPDATE, "is damaged"),
        ('{"schema": 1, "baseline": [{"file": 3}]}', HEED, "is damaged"),
        ('{"schema": 2, "baseline": []}', UPDATE, "install a newer ascsim"),
        ('{"schema": 1, "baseline": []}', [*HEED, "--json", "ci/known.json"], "would overwrite"),
    ],
)
def test_a_wrong_file_is_refused_and_left_alone(cli, tmp_path, content, options, message):
    path = write(tmp_path / "ci/known.json", [content]) if content else None
    done = cli("lint", HERE / "stored/1/old.asc", *options)
    assert done.returncode == 2 and message in done.stderr
    assert not path or path.read_text() == content
