"""Computes a built-in operator on the CPU, in place in the device's memory, as a task of the current stream."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from typing import Any

import torch

from ascsim.interop.memory import announce, words_of
from ascsim.interop.npu.tensors import CPU, CPU_KEYS, Tensor, alias, index_of, like, place

__tracebackhide__ = True

# These take their indices from either device.
_CPU_ARGUMENTS = {
    "indices": ("index", "index_put_", "_index_put_impl_", "index_put", "_unsafe_index", "_unsafe_index_put")
}
# These read only some elements, so the others may well hold no value.
_SELECTING = ("embedding", "gather", "index", "index_select", "masked_select", "take", "tril", "triu", "where")


@dataclass(frozen=True)
class _Facts:
    name: str
    arguments: tuple[str, ...]
    written: frozenset[str]
    outs: frozenset[str]
    on_either: frozenset[str]
    is_view: bool
    needs_tensors: frozenset[str]  # A number that stood for one of these tensors arrives as the number again.


@cache
def _facts(operator: Any) -> _Facts:
    arguments, name = operator._schema.arguments, operator._schema.name.partition("::")[2]
    written = frozenset(each.name for each in arguments if each.alias_info and each.alias_info.is_write)
    outs = written.intersection(each.name for each in arguments if each.kwarg_only)
    on_either = frozenset(argument for argument, names in _CPU_ARGUMENTS.items() if name in names)
    tensors = frozenset(each.name for each in arguments if str(each.type) == "Tensor")
    strict = frozenset() if torch._C._should_allow_numbers_as_tensors(name) else tensors
    return _Facts(name, tuple(each.name for each in arguments), written, outs, on_either, operator.is_view, strict)


def mixed_devices(name: str, first: object, second: object) -> RuntimeError:
    found = f"found at least two devices, {first} and {second}! (when calling {name})"
    return RuntimeError(f"Expected all tensors to be on the same device, but {found}")


class _Call:
    """One call's tensors, on their way to the CPU and back."""

    def __init__(self, facts: _Facts) -> None:
        self.facts = facts
        self.index: int | None = None
        self.writes: list[int] = []
        self.pairs: dict[int, tuple[Tensor, Tensor]] = {}  # By the id of the one on the device.
        self.written: list[tuple[Tensor, Tensor]] = []
        self.has_host_tensor = False

    def down(self, name: str, value: Any) -> Any:
        if isinstance(value, torch.Tensor):
            return self._tensor_down(name, value)
        if isinstance(value, (list, tuple)):
            return [self.down(name, item) for item in value]
        if isinstance(value, torch.device) and value.type == "npu":
            self._use(index_of(value))
            return CPU
        if name in self.facts.needs_tensors and isinstance(value, (int, float, complex)):
            other = next((host for _, host in self.pairs.values()), value)
            return torch.tensor(value, dtype=torch.result_type(other, value), device=CPU)
        return value

    def _use(self, index: int) -> None:
        if self.index not in (None, index):
            raise mixed_devices(self.facts.name, f"npu:{self.index}", f"npu:{index}")
        self.index = index

    def _tensor_down(self, name: str, tensor: Tensor) -> Tensor:
        is_written = name in self.facts.written
        if tensor.is_cpu or tensor.is_meta:
            self.has_host_tensor |= is_written or (tensor.dim() != 0 and name not in self.facts.on_either)
            return tensor
        self._use(tensor.device.index)
        if id(tensor) not in self.pairs:
            # The operator may resize an empty output, which an alias cannot be.
            can_grow = is_written and tensor.numel() == 0
            self.pairs[id(tensor)] = tensor, torch.empty_like(tensor, device=CPU) if can_grow else alias(tensor)
        pair = self.pairs[id(tensor)]
        if is_written:
            self.written.append(pair)
        return pair[1]

    def reads(self) -> list[int]:
        """An operator may not look at what it overwrites, so only the rest counts."""
        if self.facts.name in _SELECTING:
            return []
        written = {id(tensor) for tensor, _ in self.written}
        read = (tensor for tensor, _ in self.pairs.values() if id(tensor) not in written)
        return [word for tensor in read for word in words_of(tensor, writes=False)]

    def take_back(self) -> None:
        for tensor, host in self.written:
            if host.data_ptr() != tensor.data_ptr() or host.shape != tensor.shape or host.stride() != tensor.stride():
                result = host.clone()
                place(tensor, tensor.untyped_storage(), tensor.storage_offset(), result.shape, result.stride())
                alias(tensor).copy_(result)
            self.writes += words_of(tensor, writes=True)

    def up(self, value: Any) -> Any:
        if isinstance(value, (list, tuple)):
            return (list if isinstance(value, list) else tuple)(map(self.up, value))
        if not isinstance(value, torch.Tensor):
            return value
        for tensor, host in self.pairs.values():
            if host is value:
                return tensor
        if value.layout != torch.strided or value.is_quantized:
            raise NotImplementedError(f"{self.facts.name}: ascsim's npu device has no sparse or quantised tensors")
        # As torch_npu's operators do, whatever the layout of their inputs.
        result = like(torch.empty(value.shape, dtype=value.dtype, device="meta"), index_of(self.index))
        alias(result).copy_(value)
        self.writes += words_of(result, writes=True)
        return result


def compute(operator: Any, function: Callable[..., Any], values: tuple[Any, ...], named: dict[str, Any]) -> Any:
    """Calls `function` on the CPU with the arguments of `operator`."""
    facts = _facts(operator)
    call = _Call(facts)
    host_values = [call.down(name, value) for name, value in zip(facts.arguments, values, strict=False)]
    host_named = {name: call.down(name, value) for name, value in named.items()}
    index = index_of(call.index)
    if call.has_host_tensor:
        raise mixed_devices(facts.name, f"npu:{index}", "cpu")
    # Before it computes, so that a kernel's fault is raised first and nothing is half done.
    announce(facts.name, index, call.reads())
    try:
        result = function(*host_values, **host_named)
    except RuntimeError as error:
        outs = [name for name in facts.outs if isinstance(named.get(name), torch.Tensor)]
        if "not resizable" not in str(error) or not outs:
            raise
        host_named |= {name: torch.empty(0, dtype=named[name].dtype, device=CPU) for name in outs}
        call.written = [(named[name], host_named[name]) for name in outs]
        call.pairs |= {id(pair[0]): pair for pair in call.written}
        result = function(*host_values, **host_named)
    call.take_back()
    result = call.up(result)
    announce(facts.name, index, call.writes)
    return result


def fallback(operator: Any, *values: Any, **named: Any) -> Any:
    if _facts(operator).is_view:
        return operator.redispatch(CPU_KEYS, *values, **named)
    return compute(operator, operator, values, named)
