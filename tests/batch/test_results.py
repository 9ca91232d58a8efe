"""What a batch keeps, and what it does again."""

import fcntl
import json
import resource
import shutil
from pathlib import Path

import pytest
from batch.programs import lines_in

STORED = Path(__file__).with_name("stored")


def write_programs(folder, **codes):
    folder.mkdir(exist_ok=True)
    for name, code in codes.items():
        (folder / f"{name}.c").write_text(code if "main" in code else f"int main() {{ return {code}; }}\n")


def judged(done):
    """The sources that this run has judged."""
    return sorted(line.split()[2].rstrip(":") for line in done.stderr.splitlines() if line.startswith("["))


@pytest.fixture
def batch(scene):
    write_programs(scene.folder / "in", a="0", b='#include "../code.h"\nint main() { return CODE; }\n', c="0")
    (scene.folder / "code.h").write_text("#define CODE 3\n")

    def batch(*words, **options):
        done = scene.run("batch", *(words or ["in"]), "-o", "out.jsonl", **options)
        assert not scene.leftovers()
        return done

    batch.output = scene.folder / "out.jsonl"
    batch.codes = lambda: sorted((line["source"], line["exit_code"]) for line in lines_in(batch.output))
    return batch


def test_only_what_has_changed_is_judged_again(scene, batch):
    assert (batch().returncode, batch.codes()) == (1, [("in/a.c", 0), ("in/b.c", 3), ("in/c.c", 0)])
    before = batch.output.read_bytes()
    (scene.folder / "in/a.c").touch()
    again = batch(scene.folder / "in", "in/a.c")
    assert (again.returncode, judged(again), batch.output.read_bytes()) == (1, [], before)
    assert again.stdout.startswith("3 jobs: 2 right, 1 wrong")

    (scene.folder / "code.h").write_text("#define CODE 0\n")
    write_programs(scene.folder / "in", d="0")
    done = batch()
    assert (done.returncode, judged(done)) == (0, ["in/b.c", "in/d.c"])
    assert batch.codes() == [(f"in/{name}.c", 0) for name in "abcd"]
    assert judged(batch("in/a.c", "-DOTHER")) == judged(batch("in/a.c", "-DOTHER", "--fresh")) == ["in/a.c"]
    assert len(batch.codes()) == 4


@pytest.mark.parametrize("tail", [b'{"sch', b'{"schema": 1, "source": "in/c.c", "sta', b"\0" * 100])
def test_a_line_that_was_cut_short(batch, tail):
    batch("in/a.c", "in/b.c")
    whole = batch.output.read_bytes()
    batch.output.write_bytes(whole + tail)
    assert judged(batch()) == ["in/c.c"]
    assert batch.output.read_bytes().startswith(whole) and len(batch.codes()) == 3


def test_results_that_an_editor_has_saved(batch):
    batch("in/a.c", "in/b.c")
    batch.output.write_bytes(b"\xef\xbb\xbf" + batch.output.read_bytes().replace(b"\n", b"\r\n").rstrip())
    assert judged(batch()) == ["in/c.c"] and len(batch.codes()) == 3


@pytest.mark.parametrize(
    ("content", "words"),
    [
        ("my notes\n", "out.jsonl:1 is no result"),
        ('{"prompt": "write a kernel"}\n', "out.jsonl:1 is no result"),
        ("[" * 100_000, "out.jsonl:1 is no result"),
        ('{"schema": 2}\n', "install a newer ascsim"),
    ],
    ids=["text", "other-json", "deep", "newer"],
)
def test_another_file_is_left_alone(batch, content, words):
    batch.output.write_text(content)
    done = batch("in", "--fresh")
    assert (done.returncode, batch.output.read_text()) == (2, content) and words in done.stderr


def test_two_batches_cannot_share_a_file(batch):
    with batch.output.open("w") as file:
        fcntl.flock(file, fcntl.LOCK_EX)
        assert "another batch is writing" in batch().stderr


def test_a_full_disk_loses_no_result(scene, batch):
    batch()
    whole = batch.output.read_bytes()
    lines = whole.splitlines(keepends=True)
    batch.output.write_bytes(
        lines[0] + json.dumps(json.loads(lines[0]) | {"job": "other", "x": "x" * 10**6}).encode() + b"\n"
    )
    before = batch.output.read_bytes()
    room = len(before) + 100
    done = batch(preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (room, room)))
    assert (done.returncode, batch.output.read_bytes()) == (2, before)
    assert "cannot write" in done.stderr and "not finished" in done.stderr
    assert len(judged(batch())) == 2


@pytest.mark.parametrize(
    ("variable", "words"), [("ASCSIM_CACHE_DIR", "cannot write to the cache"), ("ASCSIM_CXX", "was not found")]
)
def test_the_machines_fault_is_no_jobs_verdict(scene, batch, variable, words):
    done = batch(env={variable: str(scene.folder / "code.h/none")})
    assert (done.returncode, batch.codes()) == (2, []) and words in done.stderr


@pytest.mark.parametrize("version", sorted(each.name for each in STORED.iterdir()))
def test_the_results_of_each_format_open_whole(scene, version):
    shutil.copytree(STORED / version, scene.folder, dirs_exist_ok=True)
    output, stored = scene.folder / "results.jsonl", STORED / version / "results.jsonl"
    write_programs(scene.folder, other="0")
    assert "holds 3 of other jobs left as they are" in scene.run("batch", "other.c", "-o", output).stderr
    assert output.read_bytes().startswith(stored.read_bytes())

    # Each is known as its job's, but another ascsim made it, from inputs that it did not list.
    done = scene.run("batch", "jobs.toml", "-o", output)
    assert "3 to be judged again, because an earlier ascsim" in done.stderr
    now = {line["job"]: line for line in lines_in(output)}
    for line in lines_in(stored):
        same = line.keys() - {"seconds", "fingerprint"}
        assert {key: now[line["job"]][key] for key in same} == {key: line[key] for key in same}
    assert len(now) == len(lines_in(output)) == 4
