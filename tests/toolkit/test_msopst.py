import json
import shutil
from pathlib import Path

import numpy as np
import pytest

from ascsim.toolkit.msopst import data
from ascsim.toolkit.msopst.cases import DISTRIBUTIONS, read_cases

EXAMPLE = Path(__file__).parents[2] / "examples/operator"
EXPECT = """
def right(x, y, z, alpha):
    assert z["shape"] == x["shape"] and x["value"].dtype == x["dtype"]
    return [alpha * x["value"] + y["value"]]

def summed(x, axes, y, keep_dims):
    return [x["value"].sum(tuple(axes["value"]), keepdims=keep_dims)]

def one_off(x, y, z, alpha):
    (values,) = right(x, y, z, alpha)
    values.flat[7] += 1
    return [values]
"""


def case(name="Test", function="right", **changes):
    tensors = [{"name": each, "format": "ND", "type": "float", "shape": [3, 100]} for each in "xyz"]
    return {
        "case_name": name,
        "op": "AxpyCustom",
        "calc_expect_func_file": f"./expect.py:{function}",
        "input_desc": [tensors[0] | changes.pop("x", {}), tensors[1] | changes.pop("y", {})],
        "output_desc": tensors[2:],
        "attr": [{"name": "alpha", "type": "float", "value": 0.5}],
    } | changes


def write(folder, *cases):
    (folder / "我的 st").mkdir(exist_ok=True)
    (folder / "我的 st/expect.py").write_text(EXPECT)
    (folder / "我的 st/cases.json").write_text(json.dumps(cases, indent=1), encoding="utf-8-sig")
    return folder / "我的 st/cases.json"


@pytest.fixture(scope="module")
def installed(toolkit):
    assert toolkit.shell(f'"$0" -m ascsim build "{EXAMPLE}"').returncode == 0


@pytest.fixture
def run(toolkit, tmp_path):
    def run(cases, *options):
        shutil.rmtree(tmp_path / "out", ignore_errors=True)
        words = ("-i", write(tmp_path, *cases), "-soc", "Ascend910B3", "-out", "out", *options)
        done = toolkit.exec("msopst", "run", *words, cwd=tmp_path)
        for path in tmp_path.glob("out/*/st_report.json"):
            done.report = json.loads(path.read_text())
            done.statuses = {each["case_name"]: each["status"] for each in done.report["report_list"]}
        return done

    return run


def test_cases_are_created_filled_in_and_run(toolkit, installed, run, tmp_path):
    made = toolkit.exec("msopst", "create", "-i", EXAMPLE / "op_host/axpy_custom.cpp", "-out", tmp_path, "-q")
    (path,) = tmp_path.glob("AxpyCustom_case_*.json")
    (created,) = json.loads(path.read_text())
    assert made.returncode == 0 and created["attr"] == [{"name": "alpha", "type": "float", "value": 1}]
    for tensor in (*created["input_desc"], *created["output_desc"]):
        assert (tensor["format"], tensor["type"]) == (["ND"], ["float16", "float"])
        tensor["shape"] = [[1000], [7, 9]]
    (tmp_path / "msopst.ini").write_text('[RUN]\nperformance_mode = False\nHOST_ARCH = "aarch64"\n')
    done = run([created | {"calc_expect_func_file": "expect.py:right"}], "-conf", "msopst.ini")
    assert done.returncode == 0 and done.result["findings"] == [] and len(done.result["launches"]) == 4, done.stderr
    assert done.report["summary"] == {"test case count": 4, "success count": 4, "failed count": 0}
    facts = done.report["report_list"][3]["trace_detail"]["st_case_info"]
    x, y, z = (np.fromfile(each, "f4") for each in (*facts["input_data_path"], *facts["planned_output_data_paths"]))
    assert facts["case_name"] == "Test_AxpyCustom_001_case_004" and x.size == 63 and (x != y).any()
    np.testing.assert_array_equal(z, x + y)


def test_each_way_to_fail(installed, run, tmp_path):
    cases = [
        case("Given", x={"value": list(range(300))}),
        case("Allowed", "one_off"),
        case("Strict", "one_off", error_threshold="[0.01,0]"),
        case("Refused", y={"shape": [5]}, expect="failed"),
        case("Broken", "absent"),
        case("Absent", op="NoSuchOperator"),
    ]
    done = run(cases, "-err_report", "true")
    assert list(done.statuses.values()) == ["success"] * 2 + ["failed"] * 4
    assert (done.returncode, done.report["summary"]["failed count"]) == (4, 3)
    assert "Allowed_case_001: 1 of 300 values of output 0 are wrong: element 7" in done.stdout
    assert "no such function" in done.stdout and "NoSuchOperator" in done.stderr
    (errors,) = tmp_path.glob("out/*/AxpyCustom/run/out/test_data/data/st_error_reports/*")
    assert errors.name == "Strict_case_001_error_report.csv" and errors.read_text().splitlines()[1].startswith("0,7,")
    assert run(cases, "-c", "Strict", "-err_thr", "[0.01,0.5]").statuses == {"Strict_case_001": "success"}


def test_a_built_in_operator_with_a_constant_input(run):
    x, axes, y = ({"format": "ND", "type": "float", "shape": shape} for shape in ([3, 6, 4], [2], [1, 6, 1]))
    inputs = [x, axes | {"type": "int32", "value": [0, 2], "is_const": True}]
    attributes = [{"name": "keep_dims", "type": "bool", "value": True}]
    done = run([case(function="summed", op="ReduceSum", input_desc=inputs, output_desc=[y], attr=attributes)])
    assert (done.returncode, done.statuses) == (0, {"Test_case_001": "success"}) and "WARN" not in done.stdout


def test_a_finding_fails_its_case(toolkit, installed, run, tmp_path):
    short = case(calc_expect_func_file="")
    short["output_desc"][0]["shape"] = [8]
    done = run([short])
    assert (done.returncode, done.statuses) == (1, {"Test_case_001": "failed"})
    assert [(rule, Path(file).name) for rule, file, _ in done.places] == [("out-of-bounds", "axpy_custom.cpp")]


@pytest.mark.parametrize(
    ("given", "status", "message"),
    [
        (
            case(x={"type": ["float", "float16"]}, y={"type": ["float"] * 3}),
            2,
            "has 2 items, and another tensor's has 3",
        ),
        (case(x={"shape": [-1]}), 2, "typical_shape` is missing"),
        (case(x={"value": [1, 2]}), 2, "must be 300 values of float32"),
        (case(x={"value_range": [2, 1]}), 2, "the least and the greatest"),
        (case(calc_expect_func_file="lost.py:f"), 2, "no such file"),
        (case(x={"shape": "fuzz"}), 3, "msopst's `fuzz`"),
        (case(x={"type": "int4"}), 3, "the type int4"),
        (case(x={"ori_format": "NCHW"}), 3, "ori_format"),
    ],
)
def test_what_is_lacked_or_wrong_is_named(run, given, status, message):
    done = run([given])
    assert done.returncode == status and message in done.stderr


def test_inputs_keep_to_their_range(tmp_path):
    given = case(x={"data_distribute": DISTRIBUTIONS, "value_range": [-2, 3]})
    made = {
        each.inputs[0].distribution: data.input_of(each.inputs[0], np.random.default_rng(1))
        for each in read_cases(write(tmp_path, given))
    }
    uniform = made["uniform"].astype("f8")
    assert all(values.min() >= -2 and values.max() <= 3 and values.std() > 0 for values in made.values())
    activated = {"relu": uniform.clip(0), "tanh": np.tanh(uniform), "sigmoid": 1 / (1 + np.exp(-uniform))}
    for name, values in (activated | {"softmax": np.exp(uniform) / np.exp(uniform).sum()}).items():
        np.testing.assert_allclose(made[name], values, rtol=1e-5)


def test_which_values_are_wrong():
    inf, nan = np.inf, np.nan
    right = [(0, 0.009), (1000, 1009), (inf, inf), (nan, nan)]
    wrong = [(0, 0.02), (1000, 1020), (inf, -inf), (inf, 1), (1, nan)]
    assert data.wrong_places(*np.array(right + wrong, "f4").T, 0.01).tolist() == [4, 5, 6, 7, 8]
    assert data.wrong_places(np.array([2**62 + 1, 5]), np.array([2**62, 5]), 0).tolist() == [0]
