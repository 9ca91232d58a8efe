"""Turns preprocessed Ascend C into C++, with every line where it was."""

from ascsim.build.arrays import MEMORIES, rewrite_arrays
from ascsim.build.functions import DEVICE_QUALIFIERS, DeviceFunction, bracketed_qualifier, device_functions
from ascsim.build.kernels import TASK_TYPE, rewrite_kernel, rewrite_launches
from ascsim.build.tokens import Tokens

QUALIFIERS = (*DEVICE_QUALIFIERS, *MEMORIES, "__gm__", "__host__", "__kfc_workspace__")
_INLINES = ("inline", "__inline__", "__inline")


def rewrite(tokens: Tokens, *, auto_sync: bool) -> list[DeviceFunction]:
    """Edits the tokens, and returns the functions that run on the device."""
    functions = device_functions(tokens)
    _erase_qualifiers(tokens)
    for index in tokens.find(TASK_TYPE):
        tokens.replace(index, "static_assert")
        tokens.replace(tokens.partner(index + 1), " < KERNEL_TYPE_MAX)")
    rewrite_arrays(tokens, functions)
    for function in functions:
        # Clang lets `inline` be repeated, as macros often do; g++ does not.
        for index in tokens.find(*_INLINES, within=function.head)[1:]:
            tokens.erase(range(index, index + 1))
        if tokens.find("__global__", within=function.head):
            rewrite_kernel(tokens, function, auto_sync=auto_sync)
    rewrite_launches(tokens)
    return functions


def _erase_qualifiers(tokens: Tokens) -> None:
    for index in tokens.find(*QUALIFIERS):
        last = tokens.partner(index + 1) if tokens[index] == "__mix__" else index
        tokens.erase(range(index, min(last + 1, len(tokens))))
    for index in tokens.find("["):
        tokens.erase(bracketed_qualifier(tokens, index) or range(0))
