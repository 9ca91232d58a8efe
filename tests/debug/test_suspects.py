"""Suspects, wherever they appear. Each fault's line is marked in faults.asc."""

import re
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

import ascsim
from ascsim.debug.numbers import FORMULAS
from ascsim.spec.vector import all_vector_operations

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")
SOURCE = Path(__file__).with_name("faults.asc")
FAULTS = re.search(r"enum Fault {(.*?)}", SOURCE.read_text(), re.DOTALL)[1].replace(",", " ").split()


def line_of(fault):
    lines = enumerate(SOURCE.read_text().splitlines(), 1)
    (line,) = [number for number, text in lines if re.search(rf"<- .*\b{fault}\b", text)]
    return line


def reference(x, weight):
    return x * weight / np.sqrt((x * x).mean(axis=-1, keepdims=True) + 1)


@pytest.fixture(scope="module")
def norm():
    module = ascsim.load(SOURCE)

    def norm(values, scales, fault):
        y = np.zeros_like(values)
        module.norm[2](values, scales, y, FAULTS.index(fault))
        return y

    return norm


def first_suspect(text):
    line, reason = re.search(r"suspect: \S+:(\d+): .*\n((?: {2,}(?!suspect).*\n?)+)", text).groups()
    return int(line), " ".join(reason.split())


@pytest.mark.parametrize(
    ("fault", "words"),
    [
        ("Operation", "every result is right if this call is Mul"),
        ("Constant", "every result is right if its scalar is 0.01042, and not 0.02"),
        ("Count", "every result is right if it takes 96 elements, and not 95"),
        ("Tail", "it writes 88 of the 96 elements"),
        ("Offset", "are right if `src` lies 96 elements later"),
        ("Source", "every result is right if `src1` is what line"),
        ("Missing", "first goes through Sqrt"),
        ("Precision", "precision is lost here"),
        ("Range", "range is lost here: it gives inf in float16"),
        ("Loop", "it stores y[2, 95], and nothing stores y[3, 0]"),
        ("Scalar", "are right if its scalar is"),
        ("Swapped", "every result is right if its sources change places"),
        ("Unread", "is what line"),
        ("Relation", "every result is right if its mode is LT"),
        ("Threshold", "is right if this comparison comes out the other way"),
        ("Choice", "every result is right if `src0` is what line"),
    ],
)
def test_assert_close_names_the_line(norm, fault, words):
    generator = np.random.default_rng(0)
    x, weight = (generator.uniform(-4, 4, shape).astype(np.float32) for shape in ((8, 96), 96))
    x = np.rint(x * 100) if fault == "Range" else x
    expected = reference(x.astype(float), weight)
    ascsim.assert_close(norm(x, weight, "None"), expected)
    with pytest.raises(AssertionError) as raised:
        ascsim.assert_close(norm(x, weight, fault), expected, rtol=2e-3 if fault == "Range" else None)
    line, reason = first_suspect(str(raised.value))
    assert line == line_of(fault) and words in reason, raised.value


@pytest.mark.parametrize(
    ("fault", "words"),
    [
        ("Extra", "y[0, 0] should not depend on x[1, 7], which this call mixes in"),
        ("Offset", "y[1, 0] should depend on x[1, 0] and not on x[0, 0], which this call does not read"),
        ("Core", "Only core aiv1, the last, writes wrong elements"),
        ("Offset", "The first tile of each core is right"),
    ],
)
def test_a_search_compares_dependencies_and_stores(norm, fault, words):
    with pytest.raises(AssertionError) as raised:
        ascsim.assert_matches(
            lambda values, scales: norm(values, scales, fault),
            lambda values, scales: reference(values, scales),
            types={"values": np.float32, "scales": np.float32},
            shapes={"values": "8 96", "scales": "96"},
            seconds=0.01,
        )
    text = str(raised.value)
    assert first_suspect(text)[0] == line_of(fault) and words.replace("y[", "the output[") in " ".join(text.split()), (
        text
    )


def test_each_operation_on_reals_has_a_formula():
    assert {each.name for each in all_vector_operations() if each.reals or each.sources == 3} <= FORMULAS.keys()


def golden():
    x = (np.arange(8 * 96) ** 2 % 17 / 4 - 2).reshape(8, 96)
    return reference(x, x[-1])


def test_expect_compares_what_a_program_copies_back(cli, tmp_path):
    golden().astype(np.float32).tofile(tmp_path / "结 果.bin")
    np.save(tmp_path / "wide.npy", golden())
    files = ("--expect", "结 果.bin", "--expect", "wide.npy")
    assert cli("run", SOURCE, *files, "--", 0, result=True).result["status"] == "ok"
    done = cli("run", SOURCE, *files, "--", FAULTS.index("Operation"), result=True)
    assert (done.returncode, done.result["status"]) == (1, "wrong-result")
    raw, typed = done.result["mismatches"]
    assert (raw["file"], raw["suspects"][0]["line"]) == ("结 果.bin", line_of("Operation"))
    assert typed["suspects"][0]["line"] == line_of("Operation") and "float32 elements differ" in typed["message"]
    assert "[0, 0] is" in done.stderr and "this call is Mul" in done.stderr


def test_expect_works_under_exec_and_says_if_nothing_has_the_size(cli, build, tmp_path):
    program = build(SOURCE).path
    np.save(tmp_path / "y.npy", golden().astype(np.float32))
    done = cli("exec", "--expect", "y.npy", "--", "sh", "-c", '"$0" 4', program, result=True)
    assert done.result["mismatches"][0]["suspects"][0]["line"] == line_of("Tail")
    (tmp_path / "short.bin").write_bytes(bytes(12))
    done = cli("run", program, "--expect", "short.bin", "--", 0)
    assert done.returncode == 4 and "no result of 12 bytes" in done.stderr


@pytest.mark.parametrize(
    ("content", "words"), [(None, "cannot read"), (b"text", "is no .npy file"), (b"", "is no .npy")]
)
def test_a_bad_expected_file_is_named(cli, tmp_path, content, words):
    if content is not None:
        (tmp_path / "y.npy").write_bytes(content)
    done = cli("run", SOURCE, "--expect", "y.npy")
    assert done.returncode == 2 and words in done.stderr and "Traceback" not in done.stderr


def test_a_failed_pytest_shows_the_suspects(norm, tmp_path):
    (tmp_path / "test_norm.py").write_text(f"""
import numpy as np, pytest, ascsim
x = np.random.default_rng(0).uniform(-4, 4, (8, 96)).astype("f")
expected = x * x[0] / np.sqrt((x * x).mean(axis=-1, keepdims=True) + 1)
y = np.zeros_like(x)
ascsim.load({str(SOURCE)!r}).norm[2](x, x[0].copy(), y, {FAULTS.index("Operation")})
def test_numpy(): np.testing.assert_allclose(y, expected, rtol=1e-4)
def test_bare(): assert y.size and np.allclose(expected * 1, y, atol=1e-4)
def test_other(): assert np.allclose(x, expected)
def test_effects(): assert np.allclose(y, iter([x]).__next__())
""")
    done = subprocess.run([sys.executable, "-m", "pytest"], cwd=tmp_path, capture_output=True, text=True, timeout=300)
    reports = re.split(r"_+ test_\w+ _+", done.stdout)[1:]
    assert ["this call is Mul" in each for each in reports] == [True, True, False, False], done.stdout
