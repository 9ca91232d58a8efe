"""atc, and single operators through ACL."""

import itertools
import json
import re
from pathlib import Path

import numpy as np
import pytest
from operators.custom.calling import EXAMPLE

from ascsim.operators.install import files_of, install
from ascsim.operators.single import models_of
from ascsim.source.errors import BuildError, UnsupportedError
from ascsim.spec.chips import default_chip
from ascsim.toolkit import atc

X = np.arange(5.0)
Y = X - 1


def item(operator, inputs, shape=(5,), kind="float", ranges=(), **attributes):
    tensor = {"format": "ND", "shape": shape, "type": kind, "shape_range": ranges}
    listed = [{"name": name, "type": type(value).__name__, "value": value} for name, value in attributes.items()]
    return {"op": operator, "input_desc": [tensor] * inputs, "output_desc": [tensor], "attr": listed}


@pytest.fixture(scope="module")
def convert(package, tmp_path_factory):
    vendor = install(files_of(package(EXAMPLE)), "customize", tmp_path_factory.mktemp("installed"))

    def convert(*items, chip="Ascend910B3"):
        folder = tmp_path_factory.mktemp("models")
        (folder / "op.json").write_text(json.dumps(items))
        with pytest.MonkeyPatch.context() as patch:
            patch.setenv("ASCEND_CUSTOM_OPP_PATH", str(vendor))
            atc.main([f"--singleop={folder}/op.json", "--output", str(folder), f"--soc_version={chip}", "--log=info"])
        return folder

    return convert


@pytest.fixture(scope="module")
def single(build, convert):
    models = convert(
        item("AxpyCustom", 2, [-1], ranges=[[1, 100]], alpha=3.0),
        *(item("Mul", 2), item("Tanh", 1, [-2]), item("LeakyRelu", 1, negative_slope=0.5), item("SoftmaxV2", 1)),
    )
    program = build(Path(__file__).with_name("single.cpp"))
    return lambda *arguments, models=models: program.run(models, *arguments, env={"ASCEND_CUSTOM_OPP_PATH": "/no/such"})


@pytest.mark.parametrize(
    ("arguments", "expected"),
    [
        *(([mode, "AxpyCustom", 2, 5, "alpha", 3], 3 * X + Y) for mode in ("v2", "old", "handle", "infer")),
        *(([mode, "Mul", 2, 5], X * Y) for mode in ("v2", "old", "handle")),
        (["v2", "Tanh", 1, 5], np.tanh(X)),
        (["v2", "LeakyRelu", 1, 5, "negative_slope", 0.5], X),
        (["v2", "SoftmaxV2", 1, 5], np.exp(X) / np.exp(X).sum()),
        (["compile", "Sub", 2, 5], X - Y),
    ],
    ids=lambda value: "-".join(value[:2]) if isinstance(value, list) else "",
)
def test_a_call_is_right(single, arguments, expected):
    ran = single(*arguments)
    code, *values = map(float, ran.stdout.split())
    assert (code, ran.findings) == (0, []), ran
    np.testing.assert_allclose(values, expected, rtol=1e-6)


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["v2", "Missing", 1, 5], "Missing is not installed, and is not among ascsim's built-in ones; searched the"),
        (["compile", "AxpyCustom", 2, 5], "ASCEND_CUSTOM_OPP_PATH (/no/such)"),
        (["v2", "Sub", 2, 5], "there is no model of Sub in"),
        (["v2", "Mul", 2, 6], "has input 0 as ACL_FLOAT [5], and the call as ACL_FLOAT [6]"),
        (["v2", "AxpyCustom", 2, 101, "alpha", 3], "within its shape_range"),
        (["v2", "AxpyCustom", 2, 5, "alpha", 4], "another value or type of the attribute `alpha`"),
    ],
)
def test_a_call_that_nothing_serves(single, arguments, cause):
    ran = single(*arguments)
    (finding,) = ran.findings
    assert (ran.stdout, finding.rule, finding.acl_error) == ("100024", "invalid-argument", 100024)
    assert cause in finding.message


def test_a_damaged_model(single, convert):
    (model,) = convert(item("Mul", 2)).glob("*.om")
    assert model.name == "0_Mul_0_2_5_0_2_5_0_2_5.om"
    model.write_bytes(model.read_bytes()[:-9])
    assert "is damaged; run atc again" in single("v2", "Mul", 2, 5, models=model.parent).text


@pytest.mark.parametrize(
    ("described", "cause"),
    [
        (item("Missing", 1), r"Missing is not installed; searched ASCEND_CUSTOM_OPP_PATH \(.*vendors/customize\)"),
        (item("AxpyCustom", 2, kind="int8"), r"input_desc\[0\].type` must be a type that AxpyCustom has for `x`"),
        (item("AxpyCustom", 1), "input_desc` lacks `y`"),
        (item("AxpyCustom", 2, beta=1.0), r"attr\[0\].name` must be an attribute of AxpyCustom, which has alpha"),
        (item("AxpyCustom", 2, alpha=1), r"attr\[0\].type` must be Float"),
        (item("Mul", 2, [4, "5"]), r"shape\[1\]` must be an integer"),
        (item("Mul", 2) | {"name": "../x"}, "name` must be a file's name"),
    ],
)
def test_atc_names_the_field(convert, described, cause):
    with pytest.raises(BuildError, match=cause):
        convert(described)


def test_atc_refuses_another_chip_and_a_network(convert):
    with pytest.raises(BuildError, match="not built for the chip of --soc_version"):
        convert(item("AxpyCustom", 2), chip="Ascend310P3")
    with pytest.raises(UnsupportedError, match="atc --model"):
        atc.main(["--model=net.onnx"])


def test_a_damaged_description_is_taken_or_refused(tmp_path):
    good = json.dumps([item("Mul", 2, [-1, 4], ranges=[[1, 9]], axis=1, mode="x") | {"name": "n"}])
    words = re.findall(r'"[^"]*"|-?\d+|.', good)
    others = ["null", "true", "1e999", "-3", "9" * 30, '"\\ud800"', '""', "[]", "[[1]]", "{}", '"list_list_int"']
    taken = refused = 0
    for index, other in itertools.product(range(len(words)), others):
        if words[index][-1] not in "[]{},: ":
            (tmp_path / "op.json").write_text("".join([*words[:index], other, *words[index + 1 :]]))
            try:
                assert all(text.isascii() for text in models_of(tmp_path / "op.json", default_chip()).values())
                taken += 1
            except BuildError:
                refused += 1
    assert refused > len(words) and taken > 0
