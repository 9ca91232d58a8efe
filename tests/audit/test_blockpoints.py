"""A complete repository has no blockpoint, and taking one thing from it gives the one that matches."""

import pytest
from small_runtime import APIS, GUIDE, STYLES, files, write

LANGUAGES = ("en", "zh")
STEPS = {
    2: "aclInit",
    3: "aclrtSetDevice aclrtCreateStream",
    4: "aclrtMalloc aclrtMemcpy",
    5: "aclCreateTensor aclCreateScalar",
    6: "aclnnAddGetWorkspaceSize",
    8: "aclnnAdd",
    9: "aclrtSynchronizeStream",
    11: "aclDestroyTensor aclDestroyScalar aclrtFree",
    12: "aclrtDestroyStream aclrtResetDevice aclFinalize",
}


def step_of(name):
    return next(step for step, names in STEPS.items() if name in names.split())


def type_of(name):
    return "seam-gap" if APIS[name].page in ("tensor", "add") else "runtime-defect"


def only(result, *keys):
    (blockpoint,) = result["blockpoints"]
    return tuple(blockpoint[key] for key in keys)


@pytest.mark.parametrize("language", LANGUAGES)
@pytest.mark.parametrize("style", STYLES)
def test_each_style(audit, language, style):
    whole = audit(files(language, style))
    assert whole["faults"] == {}
    assert {each["can_write"] for each in whole["apis"].values()} == {"yes"}
    assert (whole["completion"]["done"], whole["completion"]["percent"]) == (12, 100)

    # Each of these parameters has a namesake in a neighbouring API.
    rows = {"aclrtSynchronizeStream": "stream", "aclnnAdd": "executor", "aclrtMalloc": "devPtr"}
    rows |= {"aclnnAddGetWorkspaceSize": "workspaceSize", "aclCreateScalar": "dataType"}
    without = [*(f"row {name} {parameter}" for name, parameter in rows.items()), "page aclrtSetDevice"]
    lacking = audit(files(language, style, without))
    assert set(lacking["faults"]) == {f"api:{name}" for name in (*rows, "aclrtSetDevice")}
    assert {name: lacking["apis"][name]["missing_parameters"] for name in rows} == {k: [v] for k, v in rows.items()}
    assert lacking["apis"]["aclrtSetDevice"]["docs"] == []


@pytest.mark.parametrize("language", LANGUAGES)
@pytest.mark.parametrize("name", APIS)
def test_each_api(audit, language, name):
    keys = ("apis", "step", "type", "impact", "priority")
    result = audit(files(language, without=[f"page {name}"]))
    assert only(result, *keys) == ([name], step_of(name), type_of(name), "partial", "P1")
    assert (result["apis"][name]["can_write"], result["apis"][name]["source"]) == ("guess", "example")

    result = audit(files(language, without=[f"call {name}"]))
    assert only(result, *keys) == ([name], step_of(name), "experience", "minor", "P1")
    assert (result["apis"][name]["can_write"], result["apis"][name]["examples"]) == ("yes", [])

    result = audit(files(language, without=[f"page {name}", f"call {name}"]))
    assert only(result, *keys) == ([name], step_of(name), type_of(name), "blocking", "P0")
    assert result["apis"][name]["can_write"] == "no"

    for parameter in APIS[name].parameters[-1:]:
        result = audit(files(language, without=[f"row {name} {parameter}"]))
        assert only(result, *keys) == ([name], step_of(name), type_of(name), "partial", "P1")
        assert result["apis"][name]["missing_parameters"] == [parameter]


@pytest.mark.parametrize("language", LANGUAGES)
def test_each_concept(audit, language):
    assert audit(files(language), path="kernel-launch")["faults"] == {}
    for name in GUIDE[language]:
        path = "kernel-launch" if name.startswith(("kernel", "launch")) else "aclnn"
        result = audit(files(language, without=[f"concept {name}"]), path=path)
        kind = "runtime-defect" if name in ("environment", "error-codes", "launch") else "seam-gap"
        assert only(result, "key", "type") == (f"concept:{name}", kind)
        assert bool(result["blockpoints"][0]["chain_breaks"]) == (kind == "seam-gap")


def test_a_deleted_file_explains_the_link_to_it(audit):
    texts = files()
    del texts["docs/api/device.md"]
    result = audit(texts)
    assert set(result["faults"]) == {"api:aclrtSetDevice", "api:aclrtResetDevice"}
    assert result["blockpoints"][0]["remedy"]["where"] == "docs/api/device.md"
    assert "docs/README.md" in [each["path"] for each in result["blockpoints"][0]["searched"]]


def test_a_guessed_step_is_not_done(audit):
    result = audit(files(without=["row aclrtMemcpy kind", "page aclCreateTensor", "call aclCreateTensor"]))
    assert {each["number"]: each["status"] for each in result["steps"] if each["status"] != "done"} == {
        4: "guessed",
        5: "blocked",
        10: "guessed",
    }
    assert result["completion"] == {
        "steps": 12,
        "done": 9,
        "guessed": 2,
        "blocked": 1,
        "percent": 75.0,
        "runtime": {"steps": 6, "done": 4, "guessed": 2, "blocked": 0, "percent": 66.7},
        "seam": {"steps": 6, "done": 5, "guessed": 0, "blocked": 1, "percent": 83.3},
    }
    guessed, blocked = result["blockpoints"]
    assert "example/hello/main.cpp" in guessed["guess"]
    assert blocked["guess"] is None
    assert blocked["trying"].startswith("I wanted to")


def test_ownership_and_references(audit, tmp_path):
    lacking = files(without=["page aclnnAdd", "call aclnnAdd", "row aclrtFree devPtr", "concept release-order"])
    library = write(tmp_path / "ops", {f"math/{path}": text for path, text in files().items()})

    def kinds(**options):
        return [(each["type"], each["impact"]) for each in audit(lacking, **options)["blockpoints"]]

    rest = [("runtime-defect", "partial"), ("seam-gap", "partial")]
    assert kinds() == [("seam-gap", "blocking"), *rest]
    assert kinds(strict_ownership=True) == [("external-knowledge", "blocking"), *rest]
    # Another repository does not make up for what the runtime owns.
    assert kinds(strict_ownership=True, references=[library]) == [
        ("external-knowledge", "minor"),
        ("runtime-defect", "partial"),
        ("seam-gap", "minor"),
    ]
    row = audit(lacking, references=[library])["apis"]["aclnnAdd"]
    assert (row["docs"], row["source"], row["can_write"]) == (["ops:math/docs/api/add.md"], "reference", "yes")


def test_an_operator_without_scalars(audit):
    result = audit(files(), op="matmul")
    assert result["apis"]["aclCreateScalar"]["can_write"] == "not-applicable"
    assert set(result["faults"]) == {"concept:operator-header", "api:aclnnMatmulGetWorkspaceSize", "api:aclnnMatmul"}
