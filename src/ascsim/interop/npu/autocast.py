"""Mixed precision: `torch.autocast("npu")` and `torch.npu.amp`."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import torch

autocast = partial(torch.autocast, "npu")
GradScaler = partial(torch.amp.GradScaler, "npu")

# The common part of PyTorch's documented lists. Any other operator runs in its inputs' type.
_LOWER = """
    addbmm addmm addmv addr baddbmm bmm conv1d conv2d conv3d conv_transpose1d conv_transpose2d.input
    conv_transpose3d.input convolution einsum linear matmul mm mv prelu scaled_dot_product_attention"""
_SINGLE = """
    binary_cross_entropy_with_logits cdist cosine_similarity cross_entropy_loss cumprod cumsum dist erfinv exp expm1
    group_norm huber_loss kl_div l1_loss layer_norm log log10 log1p log2 log_softmax.int logsumexp mse_loss nll_loss
    pow.Tensor_Scalar pow.Tensor_Tensor prod reciprocal rsqrt smooth_l1_loss softmax.int softplus sum sum.dim_IntList"""
_KEYS = torch._C.DispatchKeySet(torch._C.DispatchKey.AutocastPrivateUse1)


def _cast(value: Any, dtype: Any) -> Any:
    if isinstance(value, list):
        return [_cast(item, dtype) for item in value]
    applies = isinstance(value, torch.Tensor) and value.is_npu and value.is_floating_point()
    return value.to(dtype) if applies and value.dtype != torch.float64 else value


def _call(name: str, dtype: Any, /, *values: Any, **named: Any) -> Any:
    packet, _, overload = name.partition(".")
    with torch._C._ExcludeDispatchKeyGuard(_KEYS):
        cast = _cast(list(values), dtype or torch.get_autocast_dtype("npu"))
        return getattr(getattr(torch.ops.aten, packet), overload or "default")(*cast, **named)


def kernels() -> Iterator[tuple[str, Callable[..., Any]]]:
    yield from ((name, partial(_call, name, None)) for name in _LOWER.split())
    yield from ((name, partial(_call, name, torch.float32)) for name in _SINGLE.split())
