"""Which cores a kernel runs on: as it declares, or else as the API that it reaches implies."""

from collections import defaultdict
from collections.abc import Sequence

from ascsim.build.functions import DeviceFunction
from ascsim.build.options import BuildOptions
from ascsim.build.tokens import Tokens, is_name

TASK_TYPE = "__ascsim_task_type__"
KINDS = {
    "KERNEL_TYPE_AIV_ONLY": "Vector",
    "KERNEL_TYPE_AIC_ONLY": "Cube",
    "KERNEL_TYPE_MIX_AIV_1_0": "MixVector",
    "KERNEL_TYPE_MIX_AIC_1_0": "MixCube",
    "KERNEL_TYPE_MIX_AIC_1_1": "Mix1To1",
    "KERNEL_TYPE_MIX_AIC_1_2": "Mix1To2",
    "KERNEL_TYPE_VECTORCORE": "Vector",
}
_MIXES = {"0,1": "MixVector", "1,0": "MixCube", "1,1": "Mix1To1", "1,2": "Mix1To2"}
CUBE_KINDS = ("Cube", "MixCube", "Mix1To1", "Mix1To2")
# What REGIST_MATMUL_OBJ expands to, without and with ASCENDC_CUBE_ONLY.
_SERVED_MATMUL, _DIRECT_MATMUL = "serveMatmuls", "setUpMatmuls"
_CUBE_CALLS = {
    *("Mmad", "MmadWithSparse", "LoadData", "LoadDataWithTranspose", "Fixpipe"),
    *("mad", "mad_s4", "load_cbuf_to_ca", "load_cbuf_to_cb", "copy_matrix_cc_to_gm", "copy_gm_to_cbuf"),
    *("copy_cbuf_to_gm", *(f"copy_gm_to_cbuf_multi_nd2nz_{width}" for width in ("b8", "b16", "b32s"))),
    *(
        f"asc_{call}{suffix}"
        for call in ("mmad", "mmad_s4", "mmad_sparse", "copy_gm2l1", "copy_gm2l1_nd2nz", "copy_l12gm", "copy_l0c2gm")
        for suffix in ("", "_sync")
    ),
    *("Iterate", "IterateAll", "IterateBatch", _SERVED_MATMUL, _DIRECT_MATMUL),
}
_CUBE_PLACES = {"A1", "B1", "L1", "__cbuf__"}
_VECTOR_PLACES = ("VECIN", "VECOUT", "VECCALC", "UB", "__ubuf__")


def kernel_kinds(
    tokens: Tokens, functions: Sequence[DeviceFunction], options: BuildOptions
) -> dict[DeviceFunction, str]:
    """The name of each kernel's ascsim::KernelKind."""
    kernels = [each for each in functions if tokens.find("__global__", within=each.head)]
    if options.chip.unified_core:
        return dict.fromkeys(kernels, "Undeclared")
    kinds = {kernel: _declared(tokens, kernel) or options.default_kind for kernel in kernels}
    return kinds | {kernel: _inferred(tokens, kernel, functions) for kernel in kernels if kinds[kernel] == "Undeclared"}


def _declared(tokens: Tokens, kernel: DeviceFunction) -> str | None:
    for index in kernel.head:
        if tokens[index] in ("__vector__", "__cube__"):
            return tokens[index].strip("_").title()
        if tokens[index] == "__mix__":
            return _MIXES.get("".join(tokens[each] for each in tokens.inside(index + 1)), "Mix1To2")
    declared = [tokens[tokens.partner(index + 1) - 1] for index in tokens.find(TASK_TYPE, within=kernel.body)]
    return KINDS.get(declared[0]) if declared else None


def _inferred(tokens: Tokens, kernel: DeviceFunction, functions: Sequence[DeviceFunction]) -> str:
    if not tokens.find(*_CUBE_CALLS, *_CUBE_PLACES):
        return "Undeclared"
    words = _words_reached(tokens, kernel, functions)
    if _SERVED_MATMUL in words:
        return "Mix1To2"
    # Queues are members, so positions may lie outside every function.
    uses_vector = any(
        (tokens[index - 1] == "::" and tokens[index - 2] != "Memory") or tokens[index][0] == "_"
        for index in tokens.find(*_VECTOR_PLACES)
    )
    own = {each.name for each in functions}
    if not (words - own) & _CUBE_CALLS:
        uses_l1 = any(
            tokens[index - 2] in ("TPosition", "QuePosition", "Hardware") for index in tokens.find(*_CUBE_PLACES)
        )
        return "Cube" if uses_l1 and not uses_vector else "Undeclared"
    return "Mix1To2" if uses_vector else "Cube"


def _words_reached(tokens: Tokens, kernel: DeviceFunction, functions: Sequence[DeviceFunction]) -> set[str]:
    """The words of the kernel and of every function that it may call, going by names alone."""
    by_name = defaultdict(list)
    for function in functions:
        by_name[function.name].append(function)
    words: set[str] = set()
    pending = [kernel]
    while pending:
        body = pending.pop().body
        new = ({tokens[index] for index in body} | ({"operator"} if _calls_an_object(tokens, body) else set())) - words
        words |= new
        pending += [function for word in new for function in by_name.get(word, ())]
    return words


def _calls_an_object(tokens: Tokens, body: range) -> bool:
    """Whether a body has `Type name; name(...)`, which may reach any operator()."""
    objects = {
        tokens[index]
        for index in body
        if tokens[index + 1] in (";", "{") and (tokens[index - 1] == ">" or is_name(tokens[index - 1]))
    }
    return any(tokens[index] in objects and is_name(tokens[index]) and tokens[index + 1] == "(" for index in body)
