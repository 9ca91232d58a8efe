"""`ascsim lint` as users run it, and what ships with it."""

import json
import re
import shlex
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
FAULTY = """#include "kernel_operator.h"
#include "../../../not/here.h"
#include <vector>
// 注释
__global__ __vector__ void k() {
    AscendC::TBuf<> scratch;
    scratch.Get<float>();
}
"""
PROGRAM = """#include "kernel_operator.h"
#include "safe_tbuf.h"
#include "case.h"
__global__ __vector__ void Fill(GM_ADDR y, uint32_t count) {
    AscendC::TPipe pipe;
    %s
    AscendC::LocalTensor<float> values = %s;
    AscendC::GlobalTensor<float> out;
    out.SetGlobalBuffer((__gm__ float*)y);
    AscendC::Duplicate(values, 2.0f, count);
    for (uint32_t i = 0; i < count; ++i) out.SetValue(i, values.GetValue(i) * values.GetSize());
}
int main() {
    Case test;
    uint8_t* y = test.Output<float>(100);
    Fill<<<1, nullptr, test.stream>>>(y, 100);
    return test.Finish<float>(y, 100, [](int) { return 2 * 104; });
}
"""


def expanded(prefix):
    """A snippet with its defaults, and the text that the cursor starts on."""
    snippets = json.loads((ROOT / "editors/vscode/ascendc.code-snippets").read_text())
    (body,) = ["\n".join(each["body"]) for each in snippets.values() if each["prefix"] == prefix]
    defaults = dict(re.findall(r"\$\{(\d)[:|](\w+)", body)) | {"0": ""}
    return re.sub(r"\$(\d)|\$\{(\d)[^}]*\}", lambda match: defaults[match[1] or match[2]], body), defaults["1"]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "gbk"])
def test_files_as_people_save_them(cli, tmp_path, encoding):
    path = tmp_path / "算子 $a" / "my kernel.asc"
    path.parent.mkdir()
    path.write_bytes(FAULTY.replace("\n", "\r\n").encode(encoding))
    done = cli("lint", "算子 $a", "--sarif", "out.sarif", result=True)
    assert (done.returncode, done.result["status"], done.stdout) == (1, "findings", "")
    (finding,) = done.result["findings"]
    assert finding["rule"] == "uninitialized-buffer"
    assert finding["location"] == {"file": "算子 $a/my kernel.asc", "line": 7}
    assert "my kernel.asc:7" in done.stderr
    assert json.loads((tmp_path / "out.sarif").read_text())["runs"][0]["results"][0]["ruleId"] == finding["rule"]


def test_suppression(cli, tmp_path):
    (tmp_path / "a.asc").write_text(FAULTY, encoding="utf-8")
    marked = FAULTY.replace(">();", ">();  // ascsim: ignore[uninitialized-buffer]")
    (tmp_path / "b.asc").write_text(marked, encoding="utf-8")
    assert cli("lint", "a.asc", "--ignore", "uninitialized-buffer").returncode == 0
    assert cli("lint", "b.asc", result=True).result["suppressed"] == 1


def test_a_header_on_the_include_path_is_read_and_reported_once(cli, tmp_path):
    (tmp_path / "inc").mkdir()
    (tmp_path / "inc/op.h").write_text(FAULTY, encoding="utf-8")
    (tmp_path / "a.cpp").write_text("#include <op.h>\n")
    (tmp_path / "b.cpp").write_text('#include "op.h"\n')
    findings = cli("lint", "a.cpp", "b.cpp", "-I", "inc", result=True).result["findings"]
    assert [each["location"] for each in findings] == [{"file": "inc/op.h", "line": 7}]


@pytest.mark.parametrize(
    ("content", "words"),
    [
        (None, "does not exist"),
        (b"/* open", "cannot be preprocessed"),
        (b'#include "a.asc"\n', "cannot be preprocessed"),
        (b"namespace a {" * 20_000 + b"}" * 20_000, "nested too deeply"),
        (bytes(100), "not a text file"),
        ("int x;".encode("utf-16"), "save it as UTF-8"),
    ],
    ids=["missing", "open comment", "includes itself", "deep", "binary", "UTF-16"],
)
def test_bad_input_is_named(cli, tmp_path, content, words):
    if content is not None:
        (tmp_path / "a.asc").write_bytes(content)
    done = cli("lint", "a.asc", result=True)
    assert (done.returncode, done.result["status"]) == (2, "build-error")
    assert words in done.stderr


def test_a_file_without_kernels_passes(cli, tmp_path):
    (tmp_path / "empty.h").touch()
    (tmp_path / "noise.cpp").write_bytes(bytes(range(128, 256)) * 9)
    done = cli("lint", ".")
    assert (done.returncode, done.stderr) == (0, "note: no kernel was found\n")


def test_checklist(cli, tmp_path):
    (tmp_path / "a.asc").write_text("""#include "safe_tbuf.h"
constexpr int TILE = 1000;
__global__ void k(int n) {
    TPipe pipe; TQue<TPosition::VECIN, 1> in; TBuf<> spare, sized; TBuf<TPosition::A1> left;
    pipe.InitBuffer(in, 2, TILE * sizeof(half));
    if (n) pipe.InitBuffer(sized, n * 4);
    pipe.InitBuffer(left, 512);
    SafeTBuf<float> safe(pipe, 100);
}""")
    done = cli("lint", "--buffers", "a.asc")
    assert done.returncode == 0
    assert [re.split(r"\s{2,}", line.strip()) for line in done.stdout.splitlines()] == [
        ["k (a.asc:3)"],
        ["buffer", "type", "memory", "set up at", "size", "bytes"],
        ["[x]", "in", "TQue<VECIN>", "UB", "a.asc:5", "2 x (TILE * sizeof(half))", "4032"],
        ["[ ]", "spare", "TBuf<VECCALC>", "UB", "never (declared at a.asc:4)"],
        ["[x]", "sized", "TBuf<VECCALC>", "UB", "a.asc:6, on some paths", "n * 4", "at run time"],
        ["[x]", "left", "TBuf<A1>", "L1", "a.asc:7", "512", "512"],
        ["[x]", "safe", "SafeTBuf<VECCALC>", "UB", "a.asc:8", "elements, rounded up to 32 bytes", "416"],
        ["UB: 4448 of 196608 bytes on Ascend910B3 (2%), and 1 sized at run time"],
        ["L1: 512 of 524288 bytes on Ascend910B3 (0%)"],
    ]


@pytest.mark.parametrize(("prefix", "tensor"), [("tbuff", "scratch.Get<float>()"), ("safetbuf", "safe.Get()")])
def test_an_expanded_snippet_runs_and_lints_clean(build, cli, prefix, tensor):
    text, first_stop = expanded(prefix)
    assert first_stop == "count"
    program = build(PROGRAM % (text + expanded("tque")[0], tensor))
    ran = program.run()
    assert (ran.status, ran.findings) == ("ok", [])
    assert cli("lint", program.source, result=True).result["findings"] == []


def test_the_hook_rejects_a_faulty_kernel(cli, tmp_path):
    hook = dict(re.findall(r"(\w+): (.*)", (ROOT / ".pre-commit-hooks.yaml").read_text()))
    (tmp_path / "a.asc").write_text(FAULTY, encoding="utf-8")
    program, *arguments = shlex.split(hook["entry"])
    assert program == "ascsim"
    assert re.search(hook["files"], "a.asc")
    assert cli(*arguments, "a.asc").returncode == 1
