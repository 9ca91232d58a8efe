"""A result is kept while all that it was made from is unchanged, and no longer."""

import json
import os
import shutil
import signal
import socket
import subprocess
import sys
from pathlib import Path
from xml.etree import ElementTree

import pytest
from batch.programs import lines_in
from leftovers import wait_until

import ascsim

READER = '#include <stdio.h>\nint main(int n, char** w) { FILE* f = fopen(w[1], "r"); return f ? getc(f) - 48 : 0; }\n'


def write(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)


def write_jobs(folder, **jobs):
    entries = [{"name": name} | ({"command": job} if isinstance(job, str) else job) for name, job in jobs.items()]
    (folder / "jobs.json").write_text(json.dumps(entries))


def judged(done):
    return sorted(
        line.partition("] ")[2].split()[1].rstrip(":") for line in done.stderr.splitlines() if line.startswith("[")
    )


def codes(folder):
    return {line["name"]: line["exit_code"] for line in lines_in(folder / "out.jsonl")}


@pytest.fixture
def batch(scene):
    return lambda *words, **options: scene.run("batch", "jobs.json", "-o", "out.jsonl", *words, **options)


def archive(folder, value):
    write(folder, {"value.c": f"int value(void) {{ return {value}; }}\n"})
    subprocess.run("cc -fPIC -c value.c && ar rcs libvalue.a value.o", shell=True, cwd=folder, check=True)


def test_every_file_that_was_looked_for_counts(scene, batch):
    far = scene.root / "far"

    def set_all(value):
        texts = dict.fromkeys(("path/status.h", "macro.h"), f"#define STATUS {value}\n")
        texts |= {"data": str(value), "static-data": str(value), "linked": str(value), "judge.sh": f"exit {value}\n"}
        write(far, texts | {"judging.py": f"STATUS = {value}{' ' * value}\n", "shell": f"#!/bin/sh\nexit {value}\n"})
        archive(far / "lib", value)

    set_all(0)
    write(far, {"listed/a": "", "judge.py": "import judging\nexit(judging.STATUS)\n", "script": f"#!{far}/shell\n"})
    for name in ("script", "shell"):
        (far / name).chmod(0o755)
    returns = "\nint main() { return STATUS; }\n"
    sources = {
        "cpath.c": "#include <status.h>" + returns,
        "macro.c": f"#define TEXT(x) #x\n#define IN(x) TEXT({far}/x)\n#include IN(macro.h)" + returns,
        "has.c": '#if __has_include("new.h")\n#define STATUS 1\n#else\n#define STATUS 0\n#endif' + returns,
        "reader.c": READER,
        "linked.c": "int value(void);\nint main() { return value(); }\n",
    }
    write(scene.folder, sources)
    subprocess.run(["cc", "-static", scene.folder / "reader.c", "-o", far / "static"], check=True)
    changing = {
        **{name: {"source": f"{name}.c"} for name in ("cpath", "macro", "has")},
        "data": {"source": "reader.c", "args": [f"{far}/data"]},
        "absent": {"source": "reader.c", "args": [f"{far}/absent"]},
        "library": {"source": "linked.c", "flags": "-lvalue"},
        "static": f"{far}/static {far}/static-data",
        "script": f"cd {far} && sh judge.sh",
        "interpreter": f"{far}/script",
        "module": f"{sys.executable} {far}/judge.py",
        "listing": f"test $(ls {far}/listed | wc -l) = 1",
        "link": f"ln -s {far} here && exit $(cat here/linked)",
    }
    write_jobs(scene.folder, **changing, steady={"source": "reader.c", "args": ["none"]}, log=f"date >> {far}/../log")
    variables = {"CPATH": f"{far}/path", "LIBRARY_PATH": f"{far}/lib", "PYTHONDONTWRITEBYTECODE": "1"}
    assert batch(env=variables).returncode == 0
    assert judged(batch(env=variables)) == []

    set_all(1)
    write(scene.root, {"far/absent": "1", "far/listed/b": "", "home/new.h": ""})
    assert judged(batch(env=variables)) == sorted(changing)
    assert codes(scene.folder) == dict.fromkeys(changing, 1) | {"steady": 0, "log": 0}


def test_a_variable_counts_but_not_the_terminal_and_neither_is_stored(scene, batch):
    write_jobs(scene.folder, reads='test "$ANSWER" = a-secret-word')
    assert batch(env={"ANSWER": "a-secret-word"}).returncode == 0
    assert b"a-secret-word" not in (scene.folder / "out.jsonl").read_bytes()
    terminal = {"TERM": "other", "SSH_TTY": "/dev/pts/9", "TMUX_PANE": "%7", "SHLVL": "5", "OLDPWD": "/"}
    assert judged(batch(env={"ANSWER": "a-secret-word", **terminal})) == []
    done = batch(env={"ANSWER": "wrong"})
    assert done.returncode == 1 and "because an environment variable has changed" in done.stderr


def test_another_compiler_behind_the_same_name(scene, batch):
    write(scene.folder, {"a.c": "int main() { return (char)-1 > 0; }\n"})
    write_jobs(scene.folder, a={"source": "a.c"})
    write(scene.root, {"cxx": f'#!/bin/sh\nexec c++ $(cat {scene.root}/flags) "$@"\n'})
    (scene.root / "cxx").chmod(0o755)
    # Only the flag's effect on the object differs, not the preprocessed text.
    for status, flag in ((0, "-fsigned-char"), (1, "-funsigned-char")):
        write(scene.root, {"flags": flag})
        batch(env={"ASCSIM_CXX": str(scene.root / "cxx")})
        assert codes(scene.folder) == {"a": status}


def test_the_digest_of_ascsim_is_of_its_code(tmp_path, monkeypatch):
    from ascsim.reuse.evidence import Evidence, Present, code_digest

    shutil.copytree(Path(ascsim.__file__).parent, tmp_path / "ascsim", ignore=shutil.ignore_patterns("_native"))
    before = code_digest()
    monkeypatch.setattr(ascsim, "__file__", str(tmp_path / "ascsim/__init__.py"))
    assert code_digest() == before
    with (tmp_path / "ascsim/spec/chips.toml").open("a") as file:
        file.write("\n")
    assert Present().change(Evidence(before, "", "", "", ""), "") == "ascsim has changed"


def test_sources_and_results_move_together_but_an_absolute_path_does_not(scene, batch):
    texts = {"in/a.c": '#include "../code.h"\nint main() { return CODE; }\n', "code.h": "#define CODE 0\n", "data": "0"}
    write(scene.folder, texts | {"reader.c": READER})
    copied = {"command": "cat data", "files": ["data"]}
    write_jobs(scene.folder, a={"source": "in/a.c"}, b=copied, c=f"cat {scene.folder}/data")
    assert batch().returncode == 0
    moved = scene.folder.rename(scene.root / "moved")
    assert judged(batch(cwd=moved)) == ["c"] and codes(moved) == {"a": 0, "b": 0, "c": 1}


def test_a_file_that_is_edited_while_the_batch_runs(scene, batch):
    write(scene.folder, {"a.c": "int main() { return 1; }\n", "data": "0"})
    pause = f"cat {scene.folder}/data; touch {scene.root}/started; until test -e {scene.root}/go; do sleep 0.05; done"
    write_jobs(scene.folder, first=pause, later={"source": "a.c"})
    process = scene.start("batch", "jobs.json", "-o", "out.jsonl", "-j1")
    wait_until((scene.root / "started").exists)
    write(scene.root, {"home/a.c": "int main() { return 0; }\n", "home/data": "1", "go": ""})
    assert "first will be judged again next time" in process.communicate()[1]
    assert judged(batch()) == ["first"] and codes(scene.folder)["later"] == 0
    write(scene.folder, {"a.c": "int main() { return 1; }\n"})
    assert judged(batch()) == ["later"] and codes(scene.folder)["later"] == 1


def test_a_job_with_unknown_inputs_is_not_kept(scene, batch):
    with socket.create_server(("127.0.0.1", 0)) as server:
        asks = [sys.executable, "-c", f"import socket; socket.create_connection({server.getsockname()})"]
        write_jobs(scene.folder, asks={"command": asks}, full="cat /bin/sh > /dev/full")
        assert "next time: it uses the network" in batch().stderr
        assert judged(batch()) == ["asks", "full"]


def test_where_nothing_can_be_observed_nothing_is_kept(scene, batch):
    # Linux gives a process one listener at most, so a batch inside a job has none.
    write_jobs(scene.folder, inner="true")
    inner = f"{sys.executable} -m ascsim batch jobs.json -o out.jsonl"
    outer = [{"command": f"{inner} && {inner}", "files": ["jobs.json"]}]
    write(scene.folder, {"outer.json": json.dumps(outer)})
    assert scene.run("batch", "outer.json", "-o", "out.jsonl").returncode == 0
    assert "1 to be judged again, because Linux does not tell" in lines_in(scene.folder / "out.jsonl")[0]["stderr"]


@pytest.mark.parametrize("job", [{"source": "a.c"}, {"command": "bisheng a.c -o a || true", "files": ["a.c"]}])
def test_a_killed_compiler_or_a_bad_cache_is_no_verdict(scene, batch, job):
    killed = '#!/bin/sh\ncase "$*" in *a.c*) kill -9 $$;; esac\nexec c++ "$@"\n'
    write(scene.folder, {"a.c": "int main() {}\n", "cxx": killed})
    (scene.folder / "cxx").chmod(0o755)
    write_jobs(scene.folder, a=job)
    for name, path, words in (("ASCSIM_CXX", "cxx", "was killed"), ("ASCSIM_CACHE_DIR", "a.c/x", "cannot write to")):
        done = batch(env={name: str(scene.folder / path)})
        assert (done.returncode, codes(scene.folder)) == (2, {}) and words in done.stderr


def test_a_program_that_is_killed_from_outside_gets_no_verdict(scene):
    write_jobs(scene.folder, victim="exec sleep 86398", own="kill -9 $$")
    process = scene.start("batch", "jobs.json", "-o", "out.jsonl", "--junit", "junit.xml", "-j1")
    killed = []
    for _ in range(3):
        (victim,) = wait_until(lambda: [p for p in scene.processes() if p not in killed and p.name() == "sleep"])
        victim.kill()
        killed.append(victim)
    assert "victim gets no verdict" in process.communicate()[1]
    assert (process.returncode, codes(scene.folder)) == (2, {"own": -signal.SIGKILL})
    assert not (scene.folder / "junit.xml").exists()


def test_a_time_out_that_load_caused_is_no_verdict(scene, batch):
    # It needs 0.6 s of the 1 s that it may have, but starts on a processor that it shares with five others.
    write(scene.folder, {"a.c": "#include <time.h>\nint main() { while (clock() < 0.6 * CLOCKS_PER_SEC) {} }\n"})
    subprocess.run(["cc", "a.c", "-o", "a"], cwd=scene.folder, check=True)
    processor = min(os.sched_getaffinity(0))
    write_jobs(scene.folder, a={"command": ["taskset", "-c", str(processor), f"{scene.folder}/a"], "timeout": 1})
    spin = ["taskset", "-c", str(processor), "sh", "-c", "while :; do :; done"]
    load = [subprocess.Popen(spin, start_new_session=True) for _ in range(5)]
    try:
        done = batch()
    finally:
        for process in load:
            process.kill()
            process.wait()
    assert (done.returncode, codes(scene.folder)) == (0, {"a": 0})


def test_suppressed_findings_are_shown_and_comments_can_be_switched_off(scene, batch):
    faulty = scene.run("explain", "pipe-race", "--example", "faulty").stdout
    write(scene.folder, {"race.asc": faulty.replace(";", "; /* ascsim: ignore[pipe-race] */")})
    write_jobs(
        scene.folder, strict={"source": "race.asc", "flags": "--no-suppression-comments"}, lax={"source": "race.asc"}
    )
    for _ in ("judged", "kept"):
        done = batch("--junit", "junit.xml", "-j1")
        assert done.stdout.startswith("2 jobs: 1 right, 1 wrong; 1 with suppressed findings")
        assert done.stdout.split()[-4:] == ["Suppressed", "Jobs", "pipe-race", "1"]
        case = ElementTree.parse(scene.folder / "junit.xml").find("*/testcase[@name='lax']")
        assert case.find("*/property").get("name") == "suppressed" and "pipe-race" in case.find("system-err").text
    assert batch("--no-suppression-comments").stdout.startswith("2 jobs: 0 right, 2 wrong\n")


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGKILL])
def test_an_interrupted_batch_leaves_no_earlier_report(scene, batch, number):
    write_jobs(scene.folder, a="true")
    assert batch("--junit", "junit.xml").returncode == 0
    write_jobs(scene.folder, a=f"touch {scene.root}/started; sleep 1000")
    process = scene.start("batch", "jobs.json", "-o", "out.jsonl", "--junit", "junit.xml")
    wait_until((scene.root / "started").exists)
    process.send_signal(number)
    process.communicate()
    assert not (scene.folder / "junit.xml").exists() and codes(scene.folder) == {}


def test_installing_an_operator_counts(scene, batch):
    operator = Path(__file__).parents[2] / "examples/operator"
    write_jobs(scene.folder, caller={"source": str(operator / "main.cpp")})
    variables = {"XDG_DATA_HOME": str(scene.root / "data")}
    assert batch(env=variables).returncode == 1
    assert scene.run("build", operator, env=variables).returncode == 0
    assert batch(env=variables).returncode == 0
    assert judged(batch(env=variables)) == []
