"""The operators that cannot simply fall back to the CPU: those that copy, resize, or exist only for accelerators."""

from collections.abc import Callable
from typing import Any

import torch

from ascsim.interop import writers
from ascsim.interop.capture import capture_on
from ascsim.interop.memory import elements_of
from ascsim.interop.native import DEVICE_TO_DEVICE, lib
from ascsim.interop.npu import layouts, storage
from ascsim.interop.npu.fallback import compute
from ascsim.interop.npu.streams import call_on, finish_current_stream
from ascsim.interop.npu.tasks import OnHost, declare, perform
from ascsim.interop.npu.tensors import CPU_KEYS, Tensor, aten, place, resize

__tracebackhide__ = True


def _is_plain_copy(source: Tensor, target: Tensor) -> bool:
    source_form, target_form = (
        (each.device, each.dtype, each.shape, each.is_conj(), each.is_neg()) for each in (source, target)
    )
    is_dense = source.is_contiguous() and target.is_contiguous()
    if source_form != target_form or not is_dense or storage.is_nz(source) or storage.is_nz(target):
        return False
    return bool(abs(source.data_ptr() - target.data_ptr()) >= source.nbytes > 0)


def _copy_values(source: Tensor, target: Tensor) -> None:
    into = OnHost(target) if target.is_npu else None
    (target if into is None else into.host).copy_(OnHost(source).host if source.is_npu else source)
    if into is not None:
        into.put_back()


def _capture_copy(source: Tensor, target: Tensor, index: int, non_blocking: bool) -> None:
    if source.device != target.device and not (non_blocking and (source if source.is_cpu else target).is_pinned()):
        raise RuntimeError("a graph can copy to or from another device only with pinned memory and non_blocking=True")
    source, target = source.detach(), target.detach()
    reads, writes = ([each] if each.is_npu else [] for each in (source, target))
    perform("copy_", index, reads, writes, lambda: _copy_values(source, target))


def _copy_from(source: Tensor, target: Tensor, non_blocking: bool = False) -> Tensor:
    if _is_plain_copy(source, target):
        # The runtime's copy carries along which bytes hold no value, where an operator would count as reading them.
        index, size = target.device.index, target.nbytes
        ends = (target.data_ptr(), size, source.data_ptr(), size)
        call_on(index, "aclrtMemcpyAsync", *ends, DEVICE_TO_DEVICE, lib.ascsim_current_stream(index))
        return target
    sides = [(tensor, tensor is target) for tensor in (source, target) if tensor.is_npu]
    if capture_on(sides[0][0].device.index) is not None:
        _capture_copy(source, target, sides[0][0].device.index, non_blocking)
        return target
    for tensor, writes in sides:
        declare("copy_", tensor.device.index, [tensor], writes=writes)
        if source.device != target.device and not (non_blocking and source.is_cpu):
            finish_current_stream(tensor.device.index)
    _copy_values(source, target)
    is_plain = source.shape == target.shape and source.is_contiguous()
    if target.is_cpu and is_plain and source.numel() != 0 and not storage.is_nz(source):
        found = writers.of_device_memory(source.data_ptr(), source.nbytes)
        original = writers.Original(source.data_ptr(), source.dtype, source.itemsize, found)
        writers.note(target, elements_of(target), original, is_converted=source.dtype != target.dtype)
    return target


def _scalar(tensor: Tensor) -> Any:
    if capture_on(tensor.device.index) is not None:
        raise RuntimeError("a tensor's value cannot be read while a graph is captured")
    value = compute(aten._local_scalar_dense.default, torch.Tensor.item, (tensor,), {})
    finish_current_stream(tensor.device.index)
    return value


def _set_tensor(tensor: Tensor, source: Tensor) -> Tensor:
    return place(tensor, source.untyped_storage(), source.storage_offset(), source.shape, source.stride())


def _is_set_to(tensor: Tensor, other: Tensor) -> Any:
    return aten.is_set_to.default.redispatch(CPU_KEYS, tensor, other)


def _convolution(*values: Any) -> Any:
    return compute(aten.convolution_overrideable.default, torch.convolution, values, {})


def _convolution_backward(*values: Any) -> Any:
    def on_cpu(gradient: Tensor, image: Tensor, weight: Tensor, *rest: Any) -> Any:
        return aten.convolution_backward(gradient, image, weight, [gradient.shape[1]], *rest)

    return compute(aten.convolution_backward_overrideable.default, on_cpu, values, {})


def _biased(gates: Tensor, bias: Tensor) -> Tensor:
    return gates if bias is None else gates + bias


def _lstm_cell(
    inputs: Tensor, hidden: Tensor, cell: Tensor, input_bias: Tensor = None, hidden_bias: Tensor = None
) -> Any:
    gates = _biased(inputs, input_bias) + _biased(hidden, hidden_bias)
    admit, forget, candidate, output = gates.chunk(4, 1)
    cell = forget.sigmoid() * cell + admit.sigmoid() * candidate.tanh()
    return output.sigmoid() * cell.tanh(), cell, gates


def _gru_cell(
    inputs: Tensor, hidden: Tensor, state: Tensor, input_bias: Tensor = None, hidden_bias: Tensor = None
) -> Any:
    ours, theirs = _biased(inputs, input_bias).chunk(3, 1), _biased(hidden, hidden_bias).chunk(3, 1)
    reset, update = (ours[0] + theirs[0]).sigmoid(), (ours[1] + theirs[1]).sigmoid()
    candidate = (ours[2] + reset * theirs[2]).tanh()
    return (state - candidate) * update + candidate, candidate


ON_DEVICE: dict[str, Callable[..., Any]] = {
    "_copy_from": _copy_from,
    "_to_copy": layouts.to_copy,
    "empty_like": layouts.empty_like,
    "clone": layouts.clone,
    "_local_scalar_dense": _scalar,
    "resize_": resize,
    "set_": lambda tensor: place(tensor, tensor.new_empty(0).untyped_storage(), 0, [0]),
    "set_.source_Storage": lambda tensor, storage: place(tensor, storage, 0, [storage.nbytes() // tensor.itemsize]),
    "set_.source_Storage_storage_offset": place,
    "set_.source_Tensor": _set_tensor,
    # Memory is not reused while any stream could need it, so there is nothing to record.
    "record_stream": lambda tensor, stream: None,
    "is_set_to": _is_set_to,
    "convolution_overrideable": _convolution,
    "convolution_backward_overrideable": _convolution_backward,
}
# Made of other operators, which autograd then sees.
COMPOSITE: dict[str, Callable[..., Any]] = {"_thnn_fused_lstm_cell": _lstm_cell, "_thnn_fused_gru_cell": _gru_cell}
