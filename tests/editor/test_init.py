"""`ascsim init`, and the compile commands of CMake's builds."""

import json
import re
import shlex
import shutil
import subprocess
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
EXAMPLES = sorted(
    str(path.relative_to(ROOT / "examples")) for end in ("asc", "cpp") for path in ROOT.glob(f"examples/**/*.{end}")
)
FAULTY = (
    '#include "kernel_operator.h"\n__global__ __vector__ void k() {\n    AscendC::TBuf<> b;\n    b.Get<half>();\n}\n'
)


@pytest.mark.parametrize("name", EXAMPLES)
def test_clangd_has_no_error_in_an_example(clangd, examples, name):
    assert clangd(examples / name) == []


@pytest.mark.parametrize("name", ["op_kernel/add_custom.cpp", "op_host/add_custom.cpp"])
def test_clangd_has_no_error_in_a_new_operator(clangd, operator, name):
    assert clangd(operator / name) == []


def test_clangd_finds_the_true_errors_of_a_file_that_is_newer_than_its_flags(clangd, cli, tmp_path):
    assert cli("init", "--chip", "950").returncode == 0
    text = (ROOT / "tests/editor/threads.asc").read_text()
    shutil.copy(ROOT / "tests/cases/case.h", tmp_path)
    (tmp_path / "later.asc").write_text(text.replace("Reg::Arange(", "Reg::Arrange(").replace(">>>(y)", ">>>(y, 1)"))
    misspelt, extra = clangd(tmp_path / "later.asc")
    assert "Arrange" in misspelt and "too many arguments" in extra


def test_nothing_is_overwritten(cli, tmp_path):
    own = {".clangd": b"# mine\n", ".vscode/tasks.json": "// 我的\r\n{}".encode("gbk"), "reference.py": b""}
    for name, content in own.items():
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_bytes(content)
    (tmp_path / ".vscode/launch.json").symlink_to("nowhere")
    first, second = cli("init"), cli("init")
    assert {name: (tmp_path / name).read_bytes() for name in own} == own
    assert not (tmp_path / ".vscode/nowhere").exists()
    assert "kept .clangd; ours is .ascsim/suggested/.clangd" in first.stdout
    assert "wrote .github/workflows/ascsim.yml" in first.stdout and "wrote" not in second.stdout


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["file"], "is not a folder"),
        (["--operator", "../x"], "an operator's name has letters and digits"),
        (["--operator", "Add"], "try AddCustom"),
        (["taken", "--operator", "MulCustom"], "has an operator already"),
    ],
)
def test_a_refusal_writes_nothing(cli, tmp_path, arguments, cause):
    (tmp_path / "file").touch()
    (tmp_path / "taken/op_host").mkdir(parents=True)
    (tmp_path / "taken/op_host/other.cpp").touch()
    before = {*tmp_path.rglob("*")}
    done = cli("init", *arguments)
    assert done.returncode == 2 and cause in done.stderr and {*tmp_path.rglob("*")} == before


def test_a_project_of_msopgen_gets_its_flags_and_a_reference(cli, clangd, tmp_path):
    cli(
        "exec",
        "--",
        "msopgen",
        "gen",
        "-i",
        ROOT / "examples/operator/op.json",
        "-c",
        "ai_core-Ascend910B3",
        "-out",
        "op",
    )
    assert cli("init", "op").returncode == 0
    assert "\ndef AxpyCustom(x, y, alpha):\n" in (tmp_path / "op/reference.py").read_text()
    assert [clangd(tmp_path / f"op/op_{side}/axpy_custom.cpp") for side in ("kernel", "host")] == [[], []]


def test_the_problem_matcher_reads_a_finding(cli, tmp_path):
    (tmp_path / "我的 kernel.asc").write_text(FAULTY)
    cli("init")
    tasks = {each["label"]: each for each in json.loads((tmp_path / ".vscode/tasks.json").read_text())["tasks"]}
    launches = json.loads((tmp_path / ".vscode/launch.json").read_text())["configurations"]
    assert {each["preLaunchTask"] for each in launches if "preLaunchTask" in each} < tasks.keys()
    task = tasks["ascsim: lint"]
    command = [task["command"].replace("${workspaceFolder}", str(tmp_path)), *task["args"]]
    lines = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True).stderr.splitlines()
    problem = {}
    for pattern, line in zip(task["problemMatcher"]["pattern"], lines, strict=False):
        found = re.fullmatch(pattern.pop("regexp"), line)
        problem |= {name: found[group] for name, group in pattern.items()}
    assert "`b`" in problem.pop("message")
    assert problem == {"severity": "error", "code": "uninitialized-buffer", "file": "我的 kernel.asc", "line": "4"}


def exported(cli, project, *options):
    done = cli("exec", "--", "cmake", "-DCMAKE_EXPORT_COMPILE_COMMANDS=ON", "-B", "build", *options, cwd=project)
    assert done.returncode == 0, done.stderr
    entries = json.loads((project / "build/compile_commands.json").read_text())
    return {str(Path(each["file"]).relative_to(project)): each for each in entries}


def compiles(entry):
    words = shlex.split(entry["command"])
    done = subprocess.run(words, cwd=entry["directory"], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return Path(entry["directory"], words[words.index("-o") + 1]).stat().st_size > 0


def test_cmake_exports_the_commands_of_ascend_c_sources(cli, clangd, tmp_path):
    project = shutil.copytree(ROOT / "tests/toolkit/projects/language", tmp_path / "my project")
    entries = exported(cli, project)
    assert entries.keys() == {"demo.asc", "mixed.asc", "side.asc", "plain.cpp"}
    # Only the project's CMakeLists.txt defines BASE.
    assert "-DBASE=1000" in entries["demo.asc"]["command"] and compiles(entries["demo.asc"])
    assert cli("init", project).returncode == 0 and clangd(project / "demo.asc") == []


def test_cmake_exports_the_commands_of_an_operator(cli, operator):
    entries = exported(cli, operator, "--preset", "default")
    kernel = entries["op_kernel/add_custom.cpp"]
    assert "-DDTYPE_X=half" in kernel["command"] and compiles(kernel) and "op_host/add_custom.cpp" in entries
