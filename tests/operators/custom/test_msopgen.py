"""msopgen, and the op.json that it reads."""

import copy
import json
from contextlib import nullcontext, suppress

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from ascsim.operators.prototype import read_prototypes
from ascsim.operators.scaffold import project_files
from ascsim.source.errors import BuildError, UnsupportedError
from ascsim.toolkit import msopgen

OPERATOR = {
    "op": "Conv2DCustom",
    "input_desc": [
        {"name": "x", "param_type": "required", "format": ["ND", "NCHW"], "type": ["fp16", "float"]},
        {"name": "workspace", "param_type": "optional", "type": "int32, bfloat16"},
    ],
    "output_desc": [{"name": "int", "param_type": "dynamic", "format": "ND", "type": ["half", "fp32"]}],
    "attr": [
        {"name": "mode", "param_type": "optional", "type": "string", "default_value": '算子 "a"\\\n??/'},
        {"name": "slope", "param_type": "optional", "type": ["float"], "default_value": "0.25"},
        {"name": "pads", "param_type": "optional", "type": "listInt", "default_value": "{1, -2}"},
        {"name": "flag", "param_type": "optional", "type": "bool", "default_value": "True"},
        {"name": "axis", "type": "int"},
    ],
}
TEXT = json.dumps([OPERATOR], indent=1, ensure_ascii=False)


def changed(path, value):
    document = part = copy.deepcopy([OPERATOR])
    for key in path[:-1]:
        part = part[key]
    part[path[-1]] = value
    return document


def paths(value, above=()):
    for key in value if isinstance(value, dict) else range(len(value)) if isinstance(value, list) else ():
        yield (*above, key)
        yield from paths(value[key], (*above, key))


@pytest.fixture
def gen(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "op.json").write_text(TEXT)
    return lambda *more: msopgen.main(["gen", "-i", "op.json", "-c", "ai_core-Ascend910B3", "-out", "Op", *more])


def test_a_new_project_builds_and_has_the_definition(gen, package, tmp_path):
    assert gen() == 0
    assert (tmp_path / "Op/op_kernel/conv2_d_custom.cpp").is_file()
    definition = package(tmp_path / "Op").operators["Conv2DCustom"]
    assert [(each.name, each.presence, each.types, each.formats) for each in definition.ports] == [
        ("x", "Required", (1, 0), (2, 0)),
        ("workspace", "Optional", (3, 27), (2, 2)),
        ("int", "Dynamic", (1, 0), (2, 2)),
    ]
    defaults = {each.name: each.default for each in definition.attributes if not each.is_required}
    assert defaults == {"mode": '算子 "a"\\\n??/', "slope": 0.25, "pads": [1, -2], "flag": True}


def test_it_overwrites_nothing(gen, tmp_path):
    gen()
    (tmp_path / "Op/op_kernel/conv2_d_custom.cpp").write_text("mine")
    with pytest.raises(BuildError, match=r"conv2_d_custom.cpp is there already"):
        gen()
    assert (tmp_path / "Op/op_kernel/conv2_d_custom.cpp").read_text() == "mine"


@pytest.mark.parametrize(
    ("more", "error", "cause"),
    [
        (["-c", "ai_core-Ascend999"], BuildError, "-c takes ai_core- and a chip"),
        (["-c", "aicpu"], UnsupportedError, "aicpu"),
        (["-lan", "py"], UnsupportedError, "language py"),
        (["-op", "Other"], BuildError, "has no operator Other; it has Conv2DCustom"),
        (["-m", "1"], BuildError, "Op is not one"),
        (["-i", "none.json"], BuildError, "none.json: no such file"),
        (["-x"], BuildError, "unknown argument: '-x'"),
    ],
)
def test_a_wrong_command_line(gen, tmp_path, more, error, cause):
    with pytest.raises(error, match=cause):
        gen(*more)
    assert not (tmp_path / "Op").exists()


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "gbk", "utf-16"])
def test_however_it_is_saved(tmp_path, encoding):
    (tmp_path / "op.json").write_bytes(TEXT.replace("\n", "\r\n").encode(encoding))
    assert read_prototypes(tmp_path / "op.json")[0].attributes[0].default.startswith("算子")


@pytest.mark.parametrize(
    ("path", "value", "message"),
    [
        ((0, "op"), "Add Custom", "`[0].op` must be a name"),
        ((0, "op"), None, "`[0].op` is missing"),
        ((0, "input_desc"), {"a": 1}, "`[0].input_desc` must be a list"),
        ((0, "input_desc", 0, "type", 1), "flaot", "`[0].input_desc[0].type[1]` must be a type such as float16"),
        ((0, "input_desc", 0, "format", 0), 77, "`[0].input_desc[0].format[0]` must be a format"),
        ((0, "input_desc", 0, "format"), "ND,ND,ND", "`[0].input_desc[0].format` lists 3 formats for 2 types"),
        ((0, "input_desc", 1, "type"), "int8", "`[0].input_desc[1].type` lists 1 types, and `x` lists 2"),
        ((0, "input_desc", 1, "param_type"), "maybe", "`[0].input_desc[1].param_type` must be one of required,"),
        ((0, "attr", 1, "name"), "axis", "`[0].attr[4].name` repeats `axis`"),
        ((0, "attr", 1, "default_value"), 1e39, "`[0].attr[1].default_value` must be a number that a float can hold"),
        ((0, "attr", 4, "type"), "tensor", "`[0].attr[4].type` must be one of bool, int"),
        ((0, "output_desc"), [], "`[0].output_desc` is empty"),
    ],
)
def test_a_malformed_field_is_named_at_its_line(tmp_path, path, value, message):
    text = json.dumps(changed(path, value), indent=1)
    (tmp_path / "op.json").write_text(text)
    with pytest.raises(BuildError) as raised:
        read_prototypes(tmp_path / "op.json")
    (complaint,) = raised.value.complaints
    assert complaint.message.startswith(message)
    assert json.dumps(value, indent=1).splitlines()[0] in text.splitlines()[complaint.line - 1]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "the file is empty"),
        ("[]", "describes no operator"),
        ('[{"op": "A",\n"attr": [1,]}]', r"not JSON: .*near `\[0\]\.attr\[0\]`"),
        ("[" * 100_000, "nests deeper than the limit of 32"),
        ("9" * 100_000, "must be a list"),
        (" " * (17 << 20), "larger than the limit of 16 MiB"),
    ],
    ids=range(6),
)
def test_a_file_that_is_no_description(tmp_path, text, cause):
    (tmp_path / "op.json").write_text(text)
    with pytest.raises(BuildError, match=cause):
        read_prototypes(tmp_path / "op.json")


def test_the_tool_reports_it_as_a_build_error(shell):
    (shell.home / "bad.json").write_text(json.dumps(changed((0, "input_desc", 0, "name"), 5)))
    done = shell("ascsim exec -- msopgen gen -i bad.json -c ai_core-Ascend910B3 -out Op", check=False)
    assert done.returncode == 2
    assert "`[0].input_desc[0].name` must be a name" in done.stderr


VALUES = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.text(st.characters()) | st.just("[[1]]"),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.sampled_from(["name", "type", "op"]), inner),
    max_leaves=5,
)


@settings(derandomize=True, max_examples=300, deadline=None, database=None)
@given(st.sampled_from([*paths([OPERATOR])]), VALUES)
@example((0, "op"), "AnotherName")
def test_any_value_anywhere_is_taken_or_refused(tmp_path_factory, path, value):
    file = tmp_path_factory.getbasetemp() / "any.json"
    file.write_text(json.dumps(changed(path, value)))
    with nullcontext() if value == "AnotherName" else suppress(BuildError):
        assert all(text.isascii() for text in project_files(read_prototypes(file), ["ascend910b"])[1].values())
