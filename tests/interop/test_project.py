import shutil
from pathlib import Path

import numpy as np
import pytest
import torch

import ascsim
import ascsim.torch

EXAMPLE = Path(__file__).parents[2] / "examples/operator"
x, y = np.random.default_rng(0).standard_normal((2, 30, 101)).astype(np.float32)


@pytest.fixture(scope="module")
def axpy():
    return ascsim.load(EXAMPLE).AxpyCustom


@pytest.fixture(scope="module")
def probe():
    return ascsim.load(Path(__file__).with_name("project")).probe


def test_outputs_are_inferred_or_given(axpy):
    assert np.array_equal(axpy(x, y, alpha=0.5), 0.5 * x + y)
    out = np.zeros((101, 30), np.float32)
    axpy(x, y, 0.5, out.T)
    assert np.array_equal(out.T, 0.5 * x + y)
    z = axpy(x.astype(np.float16), y=y.astype(np.float16))
    assert np.array_equal(z, x.astype(np.float16) + y.astype(np.float16))
    assert z.dtype == np.float16


@pytest.mark.parametrize("device", ["cpu", "npu:0", "npu:1"])
def test_tensors_give_tensors_on_their_device(axpy, device):
    z = axpy(torch.tensor(x).to(device).T, torch.tensor(y).to(device).T, 0.5)
    assert str(z.device) == device
    assert np.array_equal(z.cpu(), (0.5 * x + y).T)


@pytest.mark.parametrize(
    ("values", "named", "error", "text"),
    [
        ([x], {}, TypeError, r"AxpyCustom\(x, y, alpha, z\): `y` is missing"),
        ([x, y], {"beta": 1}, TypeError, "`beta` is unknown"),
        ([x, y, 1, x, x], {}, TypeError, "at most 4"),
        ([x, y.astype(np.int32)], {}, TypeError, "`y` takes an array of float16 or float32, not an array of int32"),
        ([x, y, "1"], {}, TypeError, "`alpha` takes a real number"),
        ([x, y.astype(np.float16)], {}, RuntimeError, "AxpyCustom failed"),
        ([x, y[:3]], {}, RuntimeError, "tiling function"),
    ],
)
@pytest.mark.filterwarnings("ignore:warning")
def test_wrong_arguments(axpy, values, named, error, text):
    with pytest.raises(error, match=text):
        axpy(*values, **named)


def test_lists_strings_options_and_a_workspace(probe):
    parts = [np.array([1], np.int32), np.array([20], np.int32)]
    total, count = probe(parts, None, [300, 4000], "abcde", True)
    assert (total.tolist(), count.tolist(), count.dtype) == ([4321], [5], np.int64)
    assert probe(parts[:1], parts[1], steps=[])[0].tolist() == [21]


def test_a_fault_raises_and_changes_nothing(probe, line_of):
    total = torch.tensor([9], dtype=torch.int32).npu()
    line = line_of("assert", Path(__file__).with_name("project") / "op_kernel/probe.cpp")
    with pytest.raises(ascsim.KernelError, match=f"probe.cpp:{line}"):
        probe([total], steps=[], fine=False, total=total + 0)
    with pytest.raises(ascsim.KernelError, match=r"the tiling is .*isFine"):
        probe([total + 1], steps=[], fine=False, total=total)
    assert probe([total], steps=[1])[0].tolist() == [10]


def test_a_profile_has_the_tiling(axpy):
    with ascsim.Profile() as profile:
        axpy(x, y, 0.5)
    assert (profile.launches[0].tiling.key, profile.launches[0].tiling.values.total) == (2, x.size)


def test_a_variant_that_fails_at_its_first_call(tmp_path):
    kernel = shutil.copytree(EXAMPLE, tmp_path / "operator") / "op_kernel/axpy_custom.cpp"
    product = "*(__gm__ T*)z = *(__gm__ T*)x * *(__gm__ T*)y"
    fault = f"static_assert(sizeof(T) == 2); if constexpr (TILING_KEY_VAR == 2) {product};"
    kernel.write_text(kernel.read_text().replace("TPipe pipe;", f"TPipe pipe; {fault}"))
    axpy = ascsim.load(kernel.parents[1]).AxpyCustom
    with pytest.raises(ascsim.BuildError, match="static_assert"):
        axpy(x, y)
    with pytest.raises(ascsim.KernelError, match="not-on-device"):
        axpy(x.astype(np.float16), y.astype(np.float16), 0.5)


def test_a_folder_that_is_no_project(tmp_path):
    with pytest.raises(ascsim.BuildError, match="has no op_host"):
        ascsim.load(tmp_path)


def test_an_operator_becomes_a_torch_operator_with_a_gradient_and_fake_shapes(axpy):
    operator = ascsim.torch.custom_op(
        "project::axpy(Tensor x, Tensor y, float alpha) -> Tensor",
        axpy,
        backward=lambda gradient, x, y, alpha, z: (alpha * gradient, gradient),
    )
    left = torch.tensor(x).npu().requires_grad_()
    z = operator(left, torch.tensor(y).npu(), 0.5)
    z.sum().backward()
    assert np.array_equal(z.detach().cpu(), 0.5 * x + y)
    assert np.array_equal(left.grad.cpu(), np.full_like(x, 0.5))
    compiled = torch.compile(lambda a, b: operator(a, b, 2.0).sum(0), backend="aot_eager", fullgraph=True)
    np.testing.assert_allclose(compiled(left, left).detach().cpu(), 3 * x.sum(0), rtol=1e-4, atol=1e-4)
