"""`ascsim.why`. The oracle changes each input element in turn, and sees which outputs change."""

import gc
from pathlib import Path

import numpy as np
import pytest

import ascsim

EXAMPLES = Path(__file__).parents[2] / "examples"
N = 256


@pytest.fixture(scope="module")
def flows():
    return ascsim.load(Path(__file__).with_name("flows.asc"))


def run(kernel, x, *others):
    y = np.zeros_like(x)
    kernel[x.size // N](x, y, *others)
    return y


def oracle(function, x):
    """For each output, the inputs that it depends on. No sum or product hides a NaN."""
    rows = []
    for index in range(x.size):
        changed = x.copy()
        changed.flat[index] = np.nan
        rows.append(np.isnan(function(changed)).ravel())
    return [np.flatnonzero(column).tolist() for column in np.transpose(rows)]


def random_program(generator):
    starts = {name: (generator.integers(0, 12, 8) * 8).tolist() for name in ("to", "first", "second")}
    masks = (generator.integers(1, 1 << 63, 8) & generator.integers(1, 1 << 63, 8) | 1).tolist()
    calls, counts = generator.permutation(11)[:8].tolist(), generator.integers(2, 100, 8).tolist()
    return {"masks": masks, "calls": calls, "counts": counts, **starts}


@pytest.mark.parametrize("seed", range(8))
def test_the_inputs_of_a_random_program_are_the_oracles(flows, seed):
    generator = np.random.default_rng(seed)
    program, x = random_program(generator), generator.uniform(0.5, 1.5, N).astype(np.float32)
    expected = oracle(lambda changed: run(flows.interpret, changed, program), x)
    y = run(flows.interpret, x, program)
    widest = sorted(range(N), key=lambda index: -len(expected[index]))[:4]
    assert len(expected[widest[0]]) > 2
    for index in {*widest, *program["to"], *(each + 1 for each in program["to"])}:
        story = ascsim.why(y, index)
        assert (story.inputs.get("x", []), story.is_exact) == (expected[index], True), story
        assert story.steps[-1].values.tolist() == [y[index]]


@pytest.mark.parametrize("which", range(6), ids=["Transpose", "SoftMax", "CumSum", "Sigmoid", "Broadcast", "ReduceMax"])
def test_the_inputs_of_a_library_call_are_the_oracles(flows, which):
    x = np.random.default_rng(which).uniform(0.5, 1.5, N).astype(np.float16)
    expected = oracle(lambda changed: run(flows.call, changed, which), x)
    y = run(flows.call, x, which)
    assert [ascsim.why(y, index).inputs["x"] for index in (3, 37, 255)] == [expected[index] for index in (3, 37, 255)]


@pytest.fixture(scope="module")
def flows_950():
    return ascsim.load(Path(__file__).with_name("flows_950.asc"), chip="950")


@pytest.mark.parametrize("seed", range(4))
def test_the_inputs_of_a_register_function_are_the_oracles(flows_950, seed):
    generator = np.random.default_rng(seed)
    calls, count = int(generator.integers(1 << 18)), int(generator.integers(3, 60))
    x = generator.uniform(0.5, 1.5, N).astype(np.float32)
    expected = oracle(lambda changed: run(flows_950.registers, changed, calls, count), x)
    y = run(flows_950.registers, x, calls, count)
    for index in (row + lane for row in range(0, N, 64) for lane in (2, 61)):
        story = ascsim.why(y, index)
        assert (story.inputs.get("x", []), story.is_exact) == (expected[index], True), story
        assert story.steps[-1].values.tolist() == [y[index]]


def test_a_mask_and_a_scalar_of_a_register_function_are_followed(flows_950):
    x = np.random.default_rng(0).uniform(0.5, 1.5, 2 * N).astype(np.float32)
    story = ascsim.why(run(flows_950.registers, x, 0, 0), N + 5)
    assert (story.inputs, story.is_exact) == ({"x": [N + 5, N + 9, N + 197]}, True)
    (scaled,) = (step for step in story.steps if step.api == "Muls")
    assert scaled.values.tolist() == [max(x[N + 5], x[N + 197]) * x[N + 9]]


def test_a_register_call_with_the_wrong_operation_is_the_first_suspect(flows_950):
    x = np.random.default_rng(0).uniform(0.5, 1.5, N).astype(np.float32)
    rows = x.reshape(4, 64)
    with pytest.raises(AssertionError, match="this call is Adds"):
        ascsim.assert_close(run(flows_950.registers, x, 0, 0), np.maximum(rows, rows[::-1]).ravel() + x[9])


def test_the_inputs_of_threads_are_the_oracles(flows_950):
    x = np.random.default_rng(0).uniform(0.5, 1.5, N).astype(np.float32)
    expected = oracle(lambda changed: run(flows_950.threads, changed), x)
    y = run(flows_950.threads, x)
    for index in (6, 50, 100):
        story = ascsim.why(y, index)
        assert (story.inputs["x"], story.is_exact) == (expected[index], True), story


def test_a_product_on_the_cube_is_made_of_a_row_and_a_column():
    generator = np.random.default_rng(0)
    a, b = (generator.uniform(-1, 1, shape).astype(np.float16) for shape in ((256, 256), (256, 128)))
    c = np.zeros((256, 128), np.float32)
    ascsim.load(EXAMPLES / "matmul.asc").matmul[4](a, b, c)
    story = ascsim.why(c, (70, 33))
    assert story.inputs == {"a": list(range(70 * 256, 71 * 256)), "b": list(range(33, b.size, 128))}
    sums = [step.values[0] for step in story.steps if step.api == "Mmad"]
    np.testing.assert_allclose(sums, np.cumsum(a[70].astype(float) * b[:, 33])[63::64], atol=1e-4)


@pytest.mark.parametrize(
    ("which", "expected"),
    [(0, [69, 133]), (1, [69, 133, 197]), (2, [*range(128, 138)]), (3, [5, *range(128, 138)])],
    ids=["a mask", "the compare register", "a branch", "a result register"],
)
def test_what_chooses_a_value_is_among_its_inputs(flows, which, expected):
    x = np.r_[np.arange(128), -np.ones(64), np.ones(64)].astype(np.float32)
    assert ascsim.why(run(flows.choose, x, which), 5).inputs == {"x": expected}


def test_an_index_is_an_input_of_its_own_row_alone(flows):
    table, rows = np.arange(80, dtype=np.float32).reshape(10, 8), np.arange(40, dtype=np.int32) * 7 % 10
    y = np.zeros((40, 8), np.float32)
    flows.look_up[1](table, rows, y, 40)
    story = ascsim.why(y, (-9, 2))
    assert story.inputs == {"table": [rows[31] * 8 + 2], "rows": [31]}
    assert [step.api for step in story.steps] == ["GetValue", "DataCopy", "DataCopy"]


def test_a_scalar_loop_is_followed_and_a_very_long_one_says_that_it_is_not_exact(flows):
    x, y = np.random.default_rng(0).uniform(1, 2, 20_000).astype(np.float32), np.zeros(2, np.float32)
    flows.scalar_sum[1](x, y, 100, 200)
    story = ascsim.why(y, 1)
    assert (story.inputs, story.is_exact) == ({"x": list(range(100, 200))}, True)
    flows.scalar_sum[1](x, y, 10_000, 20_000)
    story = ascsim.why(y, 1)
    assert set(range(10_000, 20_000)) <= set(story.inputs["x"]) and min(story.inputs["x"]) > 9_000
    assert not story.is_exact and "too many loads" in str(story)


def test_a_sum_of_a_million_terms_is_short_to_read(flows):
    x, y = np.ones(1 << 20, np.float32), np.zeros(1, np.float32)
    flows.atomic_sum[8](x, y, 32)
    story = ascsim.why(y, 0)
    assert story.inputs == {"x": list(range(x.size)), "y": [0]}
    text = str(story)
    assert len(text.splitlines()) < 35 and "x[0] to x[1048575]" in text and "256 calls give" in text


def test_the_steps_have_their_lines_and_values_and_the_names_of_the_operator():
    x = np.random.default_rng(0).uniform(-2, 2, (50, 128)).astype(np.float16)
    y = ascsim.load(EXAMPLES / "rms_norm").RmsNormCustom(x, np.full(128, 2, np.float16), 0.25)
    story = ascsim.why(y, (45, 7))
    assert story.inputs == {"x": list(range(45 * 128, 46 * 128)), "gamma": [7]}
    lines = (EXAMPLES / "rms_norm/op_kernel/rms_norm_custom.cpp").read_text().splitlines()
    assert all(f"{step.api}(" in lines[step.location.line - 1] for step in story.steps)
    (total,) = [step.values for step in story.steps if step.api == "ReduceSum"]
    np.testing.assert_allclose(total, [(x[45].astype(float) ** 2).sum()], rtol=1e-6)
    assert str(story).startswith(f"why: y[45, 7] is {y[45, 7]:.6g}, made from 129 input elements")


def test_the_story_is_of_the_inputs_as_they_were(flows):
    x = np.random.default_rng(0).uniform(1, 2, 2 * N).astype(np.float16)
    before = x.copy()
    y = run(flows.call, x, 3)
    flows.call[2](x, x, 0)
    assert ascsim.why(x, N + 1).steps[0].values.tolist() == [before[N + 16]]
    del x
    gc.collect()
    assert ascsim.why(y[N:][::2], 1).steps[0].values.tolist() == [before[N + 2]]


def test_npu_tensors_and_their_copies_have_stories(flows):
    torch = pytest.importorskip("torch")
    pytest.importorskip("ascsim.torch")
    x = (torch.arange(N) / 64).half().npu()
    y = torch.empty_like(x)
    flows.call[1](x, y, 0)
    flows.call[1](y, y, 3)
    x.zero_()
    for each in (y, y.cpu()):
        story = ascsim.why(each, 1)
        assert (story.inputs, story.steps[0].values.tolist()) == ({"x": [1]}, [0.25])
    y.fill_(1)
    assert ascsim.why(y, 1).steps == []


def test_what_has_no_story_says_why(flows):
    x, y = np.ones(N, np.float16), np.zeros(2 * N, np.float16)
    flows.call[1](x, y, 3)
    assert "no kernel wrote it" in str(ascsim.why(y, N))
    with pytest.raises(IndexError, match=r"shape \(512,\)"):
        ascsim.why(y, (1, 2))
    with pytest.raises(ValueError, match="no recent launch has written"):
        ascsim.why(y + 1, 0)
    with pytest.raises(TypeError, match="not list"):
        ascsim.why([1], 0)
    y[0] = 5
    with pytest.raises(ValueError, match="has changed since"):
        ascsim.why(y, 0)
    for _ in range(32):
        flows.scalar_sum[1](None, np.zeros(2, np.float32), 0, 0)
    with pytest.raises(ValueError, match="no longer kept"):
        ascsim.why(y, 1)
