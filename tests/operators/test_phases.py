from pathlib import Path

import pytest

PRODUCT = "5 12 21 32"


@pytest.fixture(scope="module")
def phases(build):
    return build(Path(__file__).with_name("phases.asc"))


@pytest.mark.parametrize(
    ("case", "output"),
    [
        ("after_kernel", "0 0 10 24 42 64"),
        ("repeatable", f"0 0 {PRODUCT} 0 0 0 25 36 49 64 0"),
        ("list", "0 0 1 2 3 4 0 0 0 0"),
        ("queries", "2 8 1 0"),
    ],
)
def test_right_use_has_no_finding(phases, case, output):
    ran = phases.run(case)
    assert (ran.stdout.strip(), ran.findings) == (output, [])


@pytest.mark.parametrize(
    ("case", "output", "words"),
    [
        ("spent", "0 161002 161002 161001", "executor that is spent"),
        ("setters", "161002 561103 561103", "`index` is 3"),
        ("workspace", f"1 161002 161001 0 {PRODUCT}", "`workspaceSize` is"),
        ("leak", "", "aclTensor"),
    ],
)
def test_misuse_returns_its_code_and_warns(phases, case, output, words):
    ran = phases.run(case)
    assert (ran.stdout.strip(), ran.status) == (output, "ok")
    assert words in ran.warnings[0].message


@pytest.mark.parametrize(
    ("case", "rule", "marker", "words"),
    [
        ("other_stream", "stream-race", "<- launch", "aclnnMul"),
        ("not_waited", "stream-race", "<- early", "aclnnMul"),
        ("short_workspace", "out-of-bounds", "<- short", "`workspace`"),
        ("freed", "use-after-free", "<- launch", "`self`"),
        ("host_memory", "invalid-argument", "<- launch", "`self`"),
    ],
)
def test_memory_that_is_not_the_callers_is_an_error(phases, case, rule, marker, words):
    error = phases.run(case).errors[0]
    assert (error.rule, error.location.line) == (rule, phases.line_of(marker))
    assert words in error.message


@pytest.mark.parametrize(("case", "name"), [("lacked", "aclnnConvolution"), ("complex", "aclnnMul of ACL_COMPLEX64")])
def test_what_is_lacking_is_named(phases, case, name):
    ran = phases.run(case)
    assert (ran.status, ran.unsupported) == ("unsupported", [name])


def test_a_header_of_another_library_is_unsupported(cli, tmp_path):
    (tmp_path / "main.cpp").write_text('#include "aclnnop/aclnn_flash_attention_score.h"\nint main() {}\n')
    assert cli("run", "main.cpp", result=True).result["unsupported"] == ["aclnnop/aclnn_flash_attention_score.h"]
