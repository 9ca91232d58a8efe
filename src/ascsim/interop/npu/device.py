"""The module `torch.npu`."""

from collections.abc import Iterator
from contextlib import contextmanager
from ctypes import byref, c_size_t
from types import SimpleNamespace
from typing import Any

import torch

from ascsim.interop.native import lib
from ascsim.interop.npu import autocast as amp
from ascsim.interop.npu.streams import (
    Event,
    Stream,
    call_on,
    current_stream,
    default_stream,
    set_stream,
    stream,
)
from ascsim.interop.npu.tensors import device_count, index_of
from ascsim.interop.session import session

__tracebackhide__ = True
__all__ = ["Event", "Stream", "amp", "current_stream", "default_stream", "device_count", "set_stream", "stream"]

# Tensors here are always in their plain format, and nothing is compiled at run time, whatever these say.
config = SimpleNamespace(allow_internal_format=False)
matmul = SimpleNamespace(allow_hf32=False)
conv = SimpleNamespace(allow_hf32=False)
_options = {"jit_compile": False}


def is_available() -> bool:
    return device_count() > 0


def is_initialized() -> bool:
    return True


def init() -> None:
    lib.ascsim_current_device()


_lazy_init = init


def _is_in_bad_fork() -> bool:
    return False


def current_device() -> int:
    return index_of(None)


def set_device(device: Any) -> None:
    if isinstance(device, int) and device < 0:
        return
    lib.ascsim_exchange_device(index_of(device))


@contextmanager
def device(device: Any) -> Iterator[None]:
    previous = current_device()
    set_device(device)
    try:
        yield
    finally:
        set_device(previous)


def device_of(tensor: Any) -> Any:
    return device(tensor.device if tensor.is_npu else -1)


def synchronize(device: Any = None) -> None:
    """Raises KernelError for what kernels have done wrong since the last call."""
    call_on(index_of(device), "aclrtSynchronizeDevice")


def get_device_name(device: Any = None) -> str:
    index_of(device)
    return session.chip.soc_name


def get_device_properties(device: Any = None) -> SimpleNamespace:
    chip = session.chip
    return SimpleNamespace(
        name=get_device_name(device),
        total_memory=chip.memory_bytes["GM"],
        cube_core_num=chip.cube_cores,
        vector_core_num=chip.vector_cores,
        multi_processor_count=chip.vector_cores,
        L2_cache_size=chip.l2_bytes,
    )


def is_bf16_supported() -> bool:
    return not session.chip.unified_core


def get_amp_supported_dtype() -> list[Any]:
    return [torch.float16, torch.bfloat16]


def set_compile_mode(jit_compile: bool = False) -> None:
    _options["jit_compile"] = jit_compile


def is_jit_compile_false() -> bool:
    return not _options["jit_compile"]


def empty_cache() -> None:
    lib.ascsim_storage_collect()


def memory_allocated(device: Any = None) -> int:
    return int(lib.ascsim_storage_bytes(index_of(device), False))


def max_memory_allocated(device: Any = None) -> int:
    return int(lib.ascsim_storage_bytes(index_of(device), True))


def reset_peak_memory_stats(device: Any = None) -> None:
    lib.ascsim_storage_reset_peak(index_of(device))


# Nothing is cached.
memory_reserved, max_memory_reserved = memory_allocated, max_memory_allocated
reset_max_memory_allocated = reset_peak_memory_stats


def mem_get_info(device: Any = None) -> tuple[int, int]:
    free, total = c_size_t(), c_size_t()
    call_on(index_of(device), "aclrtGetMemInfo", 0, byref(free), byref(total))
    return free.value, total.value


# Random numbers come from the CPU's generator, so a seed gives the same ones on either device.
def manual_seed(seed: int) -> None:
    torch.default_generator.manual_seed(int(seed))


def seed() -> None:
    torch.default_generator.seed()


def initial_seed() -> int:
    return int(torch.initial_seed())


def get_rng_state(device: Any = "npu") -> Any:
    return torch.get_rng_state()


def set_rng_state(new_state: Any, device: Any = "npu") -> None:
    torch.set_rng_state(new_state)


manual_seed_all, seed_all = manual_seed, seed


def __getattr__(name: str) -> Any:
    raise AttributeError(f"ascsim does not implement torch.npu.{name}")
