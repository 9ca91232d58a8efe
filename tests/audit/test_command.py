"""The command, the manual's use of it, and the verification package."""

import json
import os
import re
import subprocess
import sys
from pathlib import Path

import pytest
from small_runtime import files, write

from ascsim.audit.verify.cases import case_of
from ascsim.audit.verify.run import run_package
from ascsim.spec.operators import all_operators

MANUAL = (Path(__file__).parents[2] / "docs/audit.md").read_text(encoding="utf-8")


def fenced(language):
    return re.findall(rf"```{language}\n(.*?)```", MANUAL, re.DOTALL)


def contents(folder):
    return {str(path.relative_to(folder)): path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def result_in(folder):
    return json.loads((folder / "audit.json").read_text(encoding="utf-8"))


@pytest.fixture(scope="module")
def manual(tmp_path_factory):
    """The folder in which the manual's commands have run."""
    folder = tmp_path_factory.mktemp("manual")
    write(folder / "runtime", files(without=["row aclrtMalloc policy"]))
    (folder / "events.toml").write_text(fenced("toml")[0], encoding="utf-8")
    script = 'ascsim() { "$PYTHON" -m ascsim "$@"; }\n' + "".join(fenced("sh"))
    environment = os.environ | {"PYTHON": sys.executable, "PYTHONHASHSEED": "1"}
    done = subprocess.run(["bash", "-ec", script], cwd=folder, env=environment, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    (folder / "printed.txt").write_text(done.stdout)
    return folder


def test_it_prints_what_the_manual_shows(manual):
    printed = (manual / "printed.txt").read_text()
    assert printed.startswith(fenced("text")[0])
    assert "\nSample run successfully\n" in printed
    assert "\n0 new blockpoints\n" in printed


def test_both_packages_pass(manual):
    add, kernel = (result_in(manual / name)["verification"] for name in ("audit", "audit-kernel"))
    assert add["passed"] and kernel["passed"]
    assert add["output"][0] == f"out[0] = {-2.5 + 0.5 * 0.5} (expected: -2.25)"
    assert kernel["output"][0] == f"z[0] = {1 + 0.5} (expected: 1.5)"
    assert all(each["confirmed_in"] for each in add["symbols"] + kernel["symbols"])


def test_reports_in_chinese(manual):
    for name in ("report.md", "todo.md"):
        text = (manual / "audit-kernel" / name).read_text(encoding="utf-8")
        assert "补充 aclrtMalloc 的参数说明" in text
        assert not re.search(r"\b(the|of|is)\b", text)


def test_a_blockpoint_is_a_box_with_its_fields_in_order(manual):
    assert fenced("text")[1] in (manual / "audit/report.md").read_text(encoding="utf-8")
    report = (manual / "audit-kernel/report.md").read_text(encoding="utf-8")
    box = re.search(r"(?ms)^┌─+\n(.*?)^└─+$", report)[1]
    assert re.findall(r"(?m)^│ ([^ ].*?)(?:：|$)", box) == [
        *("断点 #1", "问题类型", "发生步骤", "问题描述", "查找过程", "Runtime 文档中的相关内容"),
        *("quickstart 示例中的相关内容", "缺失资料", "影响程度", "[推测]", "期望补充"),
    ]


def test_a_path_of_ones_own(manual):
    result = result_in(manual / "audit-events")
    assert [(each["key"], each["impact"]) for each in result["blockpoints"]] == [
        ("api:aclrtCreateEvent", "blocking"),
        ("api:aclrtRecordEvent", "blocking"),
        ("concept:unit", "partial"),
    ]
    assert (result["completion"]["percent"], result["verification"]["status"]) == (50, "no-program")


def test_the_manual_names_every_key(manual):
    result = result_in(manual / "audit")
    keys = {key for name in ("apis", "concepts", "blockpoints", "steps") for key in result[name][0]}
    assert {key for key in (*keys, *result["verification"]) if f"`{key}`" not in MANUAL} == set()


def test_two_runs_give_identical_files(manual, cli, tmp_path):
    before = contents(manual / "runtime")
    cli("audit-docs", manual / "runtime", "--output", "again", env={"PYTHONHASHSEED": "2"})
    assert contents(tmp_path / "again") == contents(manual / "audit")
    assert contents(manual / "runtime") == before


@pytest.mark.parametrize(
    ("without", "file", "named"),
    [
        (["page aclCreateTensor", "call aclCreateTensor"], "main.cpp", "aclCreateTensor"),
        (["concept operator-header"], "main.cpp", "aclnnop/aclnn_add.h"),
        (["concept error-codes"], "main.cpp", "ACL_SUCCESS"),
        (["concept tensor-library"], "CMakeLists.txt", "nnopbase"),
    ],
)
def test_an_unconfirmed_symbol(audit, without, file, named):
    result = audit(files(without=without), runs=True)
    assert (result["verification"]["passed"], result["verification"]["status"]) == (False, "unknown-symbols")
    assert re.search(rf"\[UNKNOWN: [^\]]*{named}", (result["output"] / "verify" / file).read_text())


def test_a_wrong_result_does_not_pass(manual):
    package = {name: text.decode() for name, text in contents(manual / "audit/verify").items()}
    package["main.cpp"] = package["main.cpp"].replace("alphaValue = 0.5", "alphaValue = 1")
    assert run_package(package).failure == "out[0] = -2 (expected: -2.25) MISMATCH"


def test_another_operator_from_a_reference(audit, tmp_path):
    page = (
        "# aclnnMatmul\n\n```cpp\n#include <aclnnop/aclnn_matmul.h>\n"
        "ret = aclnnMatmulGetWorkspaceSize(x, y, out, 1, &bytes, &executor);\n"
        "ret = aclnnMatmul(workspace, bytes, executor, stream);\n```\n"
    )
    library = write(tmp_path / "ops", {"matmul/README.md": page})
    verification = audit(files(), op="Matmul", references=[library], runs=True)["verification"]
    assert verification["passed"], verification["reason"]
    assert verification["output"][0] == f"out[0] = {1 * 2 - 2 * 1 - 3 * 0.5} (expected: -1.5)"


def test_every_operator_has_a_case():
    assert [op.name for op in all_operators() if len(case_of(op) or ()) != len(op.declared)] == []


def test_failing_a_build(cli, tmp_path):
    def run(without, *options):
        write(tmp_path / "runtime", files(without=without))
        return cli("audit-docs", "runtime", "--no-run", "--output", "out", *options)

    blocked = ["page aclnnAdd", "call aclnnAdd"]
    assert run(blocked, "--fail-on", "P0").returncode == 1
    assert run(blocked, "--fail-on", "P1", "--strict-ownership").returncode == 0
    assert run(["row aclrtMalloc size", "page aclInit"], "--fail-on", "P0").returncode == 0
    (tmp_path / "out/audit.json").rename(tmp_path / "baseline.json")

    done = run(["row aclrtMalloc size", "row aclrtFree devPtr"], "--fail-on", "P1", "--baseline", "baseline.json")
    assert done.returncode == 1
    for text in (done.stdout, (tmp_path / "out/report.md").read_text(encoding="utf-8")):
        assert "Parameters of aclrtFree" in text and "aclInit has no reference page" in text
        assert "Parameters of aclrtMalloc" not in text


def test_a_blockpoint_is_new_only_if_it_grew(audit):
    size, policy = "row aclrtMalloc size", "row aclrtMalloc policy"
    one, two = (audit(files(without=each))["output"] for each in ([size], [size, policy]))
    assert audit(files(without=[size, policy]), baseline=one)["baseline"] == {"new": [1], "fixed": []}
    assert audit(files(without=[size]), baseline=two)["baseline"] == {"new": [], "fixed": []}


def test_a_stored_baseline_opens(audit):
    changes = audit(files(without=["page aclInit"]), baseline=Path(__file__).with_name("stored-1.json"))["baseline"]
    assert (changes["new"], [each["key"] for each in changes["fixed"]]) == ([1], ["api:aclrtMalloc"])
