"""An output replaces only a file of its own kind, and an earlier verdict never passes for a new one."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from conftest import TESTS

from ascsim.diagnose import destination
from ascsim.diagnose.output import OutputError
from ascsim.profile import store
from ascsim.toolkit.layout import obtain_toolkit

SINGLE = [
    {"op": "Add"}
    | {
        f"{side}_desc": [{"format": "ND", "shape": [8], "type": "float"}] * count
        for side, count in (("input", 2), ("output", 1))
    }
]
# A command line, the file that it writes, and that file's kind.
WRITERS = {
    "ascsim run fine.c --json out": ("out", destination.RESULT),
    "ascsim exec --sarif out -- true": ("out", destination.SARIF),
    "ascsim lint fine.asc --json out": ("out", destination.RESULT),
    "ascsim doctor --json out": ("out", destination.RESULT),
    "ascsim tiling 100 --json out": ("out", destination.RESULT),
    "ascsim batch fine.c -o /dev/null --junit out": ("out", destination.JUNIT),
    "ascsim build fine.c -o out": ("out", destination.PROGRAM),
    "asc-build fine.c --shared -o out": ("out", destination.PROGRAM),
    "asc-prof {example} -o out": ("out/profile.json", destination.PROFILE),
    **{
        f"ascsim report -i {{profile}} -o out -f {form}": ("out", destination.REPORT)
        for form in ("text", "html", "json", "trace")
    },
    "asc-report -i {profile} --compare {profile} -o out": ("out", destination.REPORT),
    "asc-tile-analyzer -i {profile} -o out": ("out", destination.REPORT),
    "asc-dma-profiler -i {profile} -o out": ("out", destination.REPORT),
    "ascsim audit-docs repo --no-run -o a": ("a/audit.json", destination.AUDIT),
    "ascsim audit-docs repo --no-run -o b": ("b/report.md", destination.AUDIT_REPORT),
    "ascsim audit-docs repo --no-run -o c --lang zh": ("c/todo.md", destination.AUDIT_TASKS),
    "ascsim audit-docs repo --no-run -o d --lang zh": ("d/verify/CMakeLists.txt", destination.AUDIT_SOURCE),
    "atc --singleop=single.json --output=out --soc_version=Ascend910B3": (
        "out/0_Add_0_2_8_0_2_8_0_2_8.om",
        destination.MODEL,
    ),
}
KINDS = {kind for _, kind in WRITERS.values()}
EXAMPLE = TESTS.parent / "examples/add.asc"


@pytest.fixture(scope="module")
def profile(tmp_path_factory):
    folder = tmp_path_factory.mktemp("profile")
    subprocess.run([sys.executable, "-m", "ascsim", "prof", EXAMPLE, "-o", folder], check=True, capture_output=True)
    return folder


@pytest.fixture
def run(tmp_path, profile):
    for name in ("fine.c", "fine.asc"):
        (tmp_path / name).write_text("int main() {}\n")
    (tmp_path / "broken.c").write_text("int main() { return nothing; }\n")
    (tmp_path / "single.json").write_text(json.dumps(SINGLE))
    (tmp_path / "repo/docs").mkdir(parents=True)
    (tmp_path / "repo/docs/README.md").write_text("# Docs\n")
    variables = os.environ | {"PATH": f"{Path(sys.executable).parent}:{obtain_toolkit()}/bin:{os.environ['PATH']}"}

    def run(line):
        words = [each.format(profile=profile, example=EXAMPLE) for each in line.split()]
        done = subprocess.run(words, cwd=tmp_path, env=variables, capture_output=True, text=True, timeout=300)
        assert "Traceback" not in done.stderr
        return done

    return run


@pytest.mark.parametrize("line", WRITERS)
def test_only_its_own_kind_is_replaced(run, tmp_path, line):
    name, kind = WRITERS[line]
    path = tmp_path / name
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text("mine")
    before = sorted(tmp_path.rglob("*"))
    refused = run(line)
    assert refused.returncode != 0 and name in refused.stderr and not refused.stdout
    assert path.read_text() == "mine" and sorted(tmp_path.rglob("*")) == before
    path.write_text("")
    for _ in ("over an empty file", "over its own"):
        assert run(line).returncode == 0
    assert {each for each in KINDS if destination.holds(path, each)} == {kind}


@pytest.mark.parametrize(
    "content",
    [
        b'{"schema": 1, "status": "ok", "message": null, "exit_code": 0, "job": "a line of a batch"}\n',
        b'{\n "schema": 1,\n "status": "draft"\n}\n',
        b'{\n "$schema": "sarif-2.1.0.json",\n "runs": [{"tool": {"driver": {\n "name": "other"}}}]}',
        b'<?xml version="1.0"?>\n<testsuites>\n<testsuite name="pytest" />',
        b"<!DOCTYPE html><title>Mine</title>",
        b"# To do for Monday\n\n- shop\n",
        b"Profile of my kernel\n",
        Path("/bin/sh").read_bytes(),
    ],
    ids=range(8),
)
def test_what_only_looks_alike_is_refused(tmp_path, content):
    (tmp_path / "file").write_bytes(content)
    (tmp_path / "link").symlink_to("file")
    for kind in KINDS:
        with pytest.raises(OutputError):
            destination.claim(tmp_path / "link", kind)
    assert (tmp_path / "file").read_bytes() == content


# How release 0.1 began the files that users keep.
RELEASED = [
    (destination.RESULT, '{\n "schema": 1,\n "status": "ok",\n "message": null,\n "exit_code": 0,\n'),
    (destination.RESULT, '{\n "schema": 1,\n "chip": "Ascend910B4-1",\n "ended": "complete",\n "baseline": {\n'),
    (destination.JUNIT, '<?xml version="1.0" encoding="utf-8"?>\n<testsuites>\n<testsuite name="ascsim" tests="1"'),
    (destination.PROFILE, '{"schema":1,"chip":"Ascend910B4-1","machine":{'),
    (destination.AUDIT, '{\n "schema": 1,\n "repository": "runtime",\n "path": "aclnn",\n "operator": "Add",\n'),
    (destination.AUDIT_TASKS, "# To do for runtime\n\n## Tasks\n\n"),
]


@pytest.mark.parametrize(("kind", "text"), RELEASED)
def test_the_first_releases_files_are_ours_however_they_were_saved(tmp_path, kind, text):
    for saved in (text, "\ufeff" + text.replace("\n", "\r\n")):
        (tmp_path / "file").write_bytes(saved.encode())
        assert destination.holds(tmp_path / "file", kind)


def test_saving_a_profile_from_python(profile, tmp_path):
    (tmp_path / "profile.json").write_text('{"name": "mine"}')
    with pytest.raises(OSError, match="not a profile"):
        store.save(store.load(profile), tmp_path)


def test_two_outputs_need_two_names(run):
    assert "another output" in run("ascsim run fine.c --json out --sarif ./out").stderr
    assert run("ascsim run fine.c --json /dev/null --sarif /dev/null").returncode == 0


def test_standard_output_in_a_file_is_added_to(run, tmp_path):
    script = f"echo first > log; {sys.executable} -m ascsim run fine.c --json /dev/stdout >> log"
    subprocess.run(script, shell=True, cwd=tmp_path, check=True)
    assert (tmp_path / "log").read_text().startswith("first\n{")


def test_a_wrong_command_line_leaves_no_earlier_ok(run, tmp_path):
    assert run("ascsim run fine.c --json result --sarif log").returncode == 0
    assert run("ascsim run fine.c --what --chip none --json result --sarif log").returncode == 2
    assert json.loads((tmp_path / "result").read_text())["status"] == "build-error"
    assert '"executionSuccessful": false' in (tmp_path / "log").read_text()


@pytest.mark.parametrize("line", ["ascsim build", "ascsim build --shared", "bisheng", "bisheng -c", "bisheng -lib"])
def test_a_failed_build_leaves_no_program(run, tmp_path, line):
    assert run(f"{line} fine.c -o out").returncode == 0
    assert run(f"{line} broken.c -o out").returncode != 0
    assert not (tmp_path / "out").exists()


def test_the_compiler_replaces_anything_but_its_inputs(run, tmp_path):
    files = {"part.inc": "// mine\n", "flags": "-O1\n", "a.c": '#include "part.inc"\nint main() {}\n', "notes": "mine"}
    files["names"] = "{ local: *; };\n"
    for name, text in files.items():
        (tmp_path / name).write_text(text)
    assert run("bisheng -shared fine.c -o libfine.so -Wl,-soname,libfine.so").returncode == 0
    shutil.copy(tmp_path / "libfine.so", tmp_path / "copy")
    for line in (
        *(f"{stage} a.c -o part.inc" for stage in ("", "-c", "-E", "-E -P")),
        "-c a.c -MD -MF part.inc",
        "@flags a.c -o flags",
        "a.c -shared -Wl,--version-script=names -o names",
        "a.c -shared -L. -lfine -o libfine.so",
    ):
        assert "would overwrite an input" in run(f"bisheng {line}").stderr, line
    assert {name: (tmp_path / name).read_text() for name in files} == files
    assert (tmp_path / "libfine.so").read_bytes() == (tmp_path / "copy").read_bytes()
    assert run("bisheng -shared fine.c -o libfine.so -Wl,-soname,libfine.so").returncode == 0
    assert run("bisheng a.c -o notes").returncode == 0
