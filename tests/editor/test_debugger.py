"""Whole debugging sessions, through gdb's machine interface as VS Code has them, and at gdb's own prompt."""

import json
import re
import sys
from pathlib import Path

import pytest
from editor.machine_interface import Session

HERE = Path(__file__).parent


@pytest.fixture
def editor(gdb, operator):
    """gdb as the launch file starts it."""
    launch = json.loads((operator / ".vscode/launch.json").read_text())["configurations"][0]
    with Session([launch["miDebuggerPath"].replace("${workspaceFolder}", str(operator))], operator) as session:
        for each in launch["setupCommands"]:
            session.ask(each["text"])
        yield session


def test_a_whole_session(editor, build):
    program = build(HERE / "session.asc", debug=True)

    def line(mark):
        return program.line_of(f"// <- {mark}")

    editor.ask(f"-file-exec-and-symbols {json.dumps(str(program.path))}")
    editor.ask("-exec-arguments strays")
    editor.ask("-break-insert -f twice")
    assert editor.go("-exec-run")["bkptno"] == "1"
    assert editor.stack() == [("twice", line("first"))]
    assert editor.frames[0]["fullname"] == str(program.source)

    # Each step stays in this file, though nearly every line calls the API.
    walked = []
    while line("load") not in walked:
        assert editor.go("-exec-step")["reason"] == "end-stepping-range"
        walked.append(editor.stack()[0][1])
        assert editor.frames[0]["fullname"] == str(program.source) and len(walked) < 20
    marks = [line(each) for each in ("calls init", "init", "calls process", "process", "load")]
    assert [each for each in dict.fromkeys(walked) if each in marks] == marks

    editor.ask(f'-break-insert -f -c "$core(\\"aiv1\\")" session.asc:{line("add")}')
    assert editor.go("-exec-continue")["bkptno"] == "2"
    assert editor.stack() == [("Doubler::Process", line("add")), ("twice", line("calls process"))]
    # The second core has the elements 16 to 31 of 0, 0.5, 1 and so on, in the first half of its buffer.
    summary, elements = editor.variable("in")
    assert summary.startswith("LocalTensor<half> of 32 at UB+0, 16 unwritten")
    assert elements == {f"[{i}]": f"{(16 + i) / 2:g}" for i in range(16)} | {"[16..31]": "<16 unwritten>"}
    assert editor.variable("out")[1] == {"[0..15]": "<16 unwritten>"}
    editor.go("-exec-next")
    assert [*editor.variable("out")[1].values()] == [str(i) for i in range(16, 32)]
    assert editor.variable("out.GetValue(3)")[0] == "19"
    assert editor.variable("start", frame=1)[0] == "16"
    variables = editor.ask("-stack-list-variables --thread 1 --frame 1 0")["variables"]
    assert {each["name"] for each in variables} == {"x", "y", "strays", "pipe", "kernel", "start"}

    assert re.search(
        r"\* +aiv1 +1 +running +Add at .*\n +aiv2..3 +2..3 +not started", editor.console("ascend info cores")
    )
    assert re.search(r"kernel.inQueue +VECIN, 2 x 64 bytes: in use, free", editor.console("ascend info queues"))
    assert re.search(r"kernel.inQueue\[0\] +UB\+0 +64 +32 +in use", editor.console("ascend info buffers"))

    assert editor.go("-exec-continue")["reason"] == "signal-received"
    assert "error[out-of-bounds]" in editor.said and "[kernel twice, core aiv2]" in editor.said
    assert editor.stack() == [("Doubler::Process", line("load")), ("twice", line("calls process"))]
    level = editor.frames[1]["level"]
    assert editor.variable("start", frame=level)[0] == "4096"
    (listed,) = editor.ask(f"-stack-list-arguments 0 {level} {level}")["stack-args"]
    assert (listed["level"], listed["args"][-3:]) == (level, ["x", "y", "strays"])
    assert editor.go("-exec-continue") == {"reason": "exited", "exit-code": "01"}


def test_registers_and_threads(editor, build):
    program = build(HERE / "threads.asc", debug=True, chip="950")

    def line(mark):
        return program.line_of(f"// <- {mark}")

    editor.ask(f"-file-exec-and-symbols {json.dumps(str(program.path))}")
    editor.ask(f"-break-insert threads.asc:{line('calls registers')}")
    editor.go("-exec-run")
    assert editor.go("-exec-step")["reason"] == "end-stepping-range"
    assert [name for name, _ in editor.stack()] == ["Count", "squares"]
    editor.go(f"-exec-until threads.asc:{line('store')}")
    assert [*editor.variable("numbers")[1].values()] == [str(100 + i) for i in range(64)]
    assert "lanes 0..39 on" in editor.variable("mask")[0]
    editor.go("-exec-finish")
    while editor.stack()[0][1] != line("calls threads"):
        assert editor.stack() == [("squares", line("calls registers"))]
        editor.go("-exec-next")
    editor.go("-exec-step")
    assert editor.stack()[0][0] == "Square"

    editor.console(f"ascend break threads.asc:{line('square')} thread 33")
    editor.go("-exec-continue")
    assert (editor.variable("own")[0], editor.variable("$threadIdx.x")[0]) == ("133", "33")
    assert re.search(r"0..32 +ended\n\* +33 +running\n +34..39 +ready", editor.console("ascend info threads"))
    assert editor.go("-exec-continue")["reason"] == "exited-normally"


def test_an_operator_that_python_calls(editor):
    editor.ask(f"-file-exec-and-symbols {json.dumps(sys.executable)}")
    editor.ask("-exec-arguments call.py")
    editor.console("ascend break add_custom core aiv1")
    editor.console("ascend break CopyOut core aiv4")
    editor.go("-exec-run")
    assert "core aiv1]" in editor.said and [name for name, _ in editor.stack()] == ["add_custom"]
    editor.go("-exec-continue")
    editor.go("-exec-next")
    # The fifth tile of 2048 ends with the tensor, at 10,000.
    summary = editor.variable("z")[0]
    assert summary.startswith("LocalTensor<float> of 2048 at UB+") and "240 unwritten = {8193, 8194, " in summary
    assert editor.go("-exec-continue")["reason"] == "exited-normally"


def test_the_manuals_session_at_the_prompt(cli, gdb):
    docs = HERE.parents[1] / "docs"
    shown = re.search(r"```console\n(.*?)```", (docs / "debugger.md").read_text(encoding="utf-8"), re.DOTALL)[1]
    assert shown in (docs / "zh/debugger.md").read_text(encoding="utf-8")
    typed = [*re.findall(r"\(gdb\) (.*)", shown), "up", "down", "finish", "ascend break x core", "delete", "continue"]
    # g++ gives gdb less of a kernel's name than Clang does.
    arguments = ["run", "examples/add.asc", "--stop-at-launch", "--compiler", "gcc"]
    done = cli(*arguments, stdin="\n".join(typed) + "\n", cwd=docs.parent, env={"COLUMNS": "200"})
    parts = re.sub(r"\(gdb\) .*\n", "", shown).split("...\n")
    assert re.search(".*".join(map(re.escape, parts)), done.stdout.replace("(gdb) ", ""), re.DOTALL), done.stdout
    assert re.search(r"#1  VectorAdd::Process .*#0  VectorAdd::Compute ", done.stdout, re.DOTALL)
    assert "\nadd (x=" in done.stdout and "body_" not in done.stdout
    assert done.returncode == 0 and "write it as in `ascend break" in done.stderr
