"""Which cores a kernel runs on: as it declares, or else as the API that it reaches implies."""

from collections.abc import Collection, Sequence
from functools import cached_property

from ascsim.build.functions import DeviceFunction, device_functions
from ascsim.build.installation import is_our_header
from ascsim.build.options import BuildOptions
from ascsim.build.reach import Reach
from ascsim.source.tokens import Tokens, is_name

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
}
_MATMULS = ("Matmul", "MatmulImpl")
_MATMUL_METHODS = ("Iterate", "IterateAll", "IterateBatch", "IterateNBatch")
_CUBE_PLACES = ("A1", "B1", "L1", "__cbuf__")
_VECTOR_PLACES = ("VECIN", "VECOUT", "VECCALC", "UB", "__ubuf__")
_PLACE_TYPES = ("TPosition", "QuePosition", "Hardware")
_BEFORE_CALLS = ("return", "else", "do", "template")


def kernel_kinds(
    tokens: Tokens, functions: Sequence[DeviceFunction], options: BuildOptions, cube_text: str = ""
) -> dict[DeviceFunction, str]:
    """The name of each kernel's ascsim::KernelKind. `cube_text` is the unit as the cube side sees it, if it differs."""
    vector = _Side(tokens, functions)
    if options.chip.unified_core:
        return dict.fromkeys(vector.kernels, "Undeclared")
    kinds = {kernel: _declared(tokens, kernel) or options.default_kind for kernel in vector.kernels}
    undeclared = [kernel for kernel, kind in kinds.items() if kind == "Undeclared"]
    twins = {}
    if undeclared and cube_text:
        other = Tokens(cube_text)
        cube = _Side(other, device_functions(other))
        twins = {cube.identity(each): _Use(cube, each) for each in cube.kernels}
    for kernel in undeclared:
        kinds[kernel] = _inferred(_Use(vector, kernel), twins.get(vector.identity(kernel)))
    return kinds


def serves_matmul(tokens: Tokens, functions: Sequence[DeviceFunction], kernel: DeviceFunction) -> bool:
    """Whether the kernel reaches a REGIST_MATMUL_OBJ that makes its cube core a server."""
    side = _Side(tokens, functions)
    return _Use(side, kernel).reaches(side.registrations(_SERVED_MATMUL))


def _declared(tokens: Tokens, kernel: DeviceFunction) -> str | None:
    for index in kernel.head:
        if tokens[index] in ("__vector__", "__cube__"):
            return tokens[index].strip("_").title()
        if tokens[index] == "__mix__":
            return _MIXES.get("".join(tokens[each] for each in tokens.inside(index + 1)), "Mix1To2")
    declared = [tokens[tokens.partner(index + 1) - 1] for index in tokens.find(TASK_TYPE, within=kernel.body)]
    return KINDS.get(declared[0]) if declared else None


class _Side:
    """One side's view of a unit, and the indices at which it uses the API. A user's own name is no such use."""

    def __init__(self, tokens: Tokens, functions: Sequence[DeviceFunction]) -> None:
        self.tokens, self._functions = tokens, functions
        self.kernels = [each for each in functions if tokens.find("__global__", within=each.head)]

    @cached_property
    def reach(self) -> Reach:
        return Reach(self.tokens, self._functions)

    def identity(self, kernel: DeviceFunction) -> tuple[str, int]:
        """The same on both sides, even if each has a definition of its own."""
        return kernel.name, [each for each in self.kernels if each.name == kernel.name].index(kernel)

    def _find(self, *names: str) -> list[int]:
        return [index for index in self.tokens.find(*names) if not is_our_header(self.tokens.place(index)[0])]

    def registrations(self, *names: str) -> list[int]:
        return [index for index in self._find(*names) if self.tokens[index - 2] == "ascsim"]

    @cached_property
    def _calls(self) -> tuple[list[int], list[int]]:
        """Those of the cube, and those that may as well be of a user's function with the same name."""
        tokens, named = self.tokens, self._find(*_CUBE_CALLS)
        declarations = [at for at in named if is_name(tokens[at - 1]) and tokens[at - 1] not in _BEFORE_CALLS]
        own = {*(tokens[index] for index in declarations), *(each.name for each in self._functions)}
        certain, doubtful = self.registrations(_SERVED_MATMUL, _DIRECT_MATMUL), list[int]()
        for index in set(named).difference(declarations):
            if tokens[index + 1] in ("(", "<") and not self._is_member(index):
                is_ours = tokens[index] not in own or (tokens[index - 2], tokens[index - 1]) == ("AscendC", "::")
                (certain if is_ours else doubtful).append(index)
        return certain, doubtful

    def _is_member(self, index: int) -> bool:
        return self.tokens[index - 1 - (self.tokens[index - 1] == "template")] in (".", "->")

    cube_calls = property(lambda self: self._calls[0])
    doubtful_calls = property(lambda self: self._calls[1])

    @cached_property
    def matmul_types(self) -> list[int]:
        tokens, found = self.tokens, self._find(*_MATMULS)
        own = {tokens[index] for index in found if tokens[index - 1] in ("struct", "class")}
        found = [at for at in found if tokens[at] not in own or tokens[at - 2] in ("AscendC", "matmul")]
        return [index for index in found if tokens[index + 1] == "<"]

    @cached_property
    def matmul_calls(self) -> list[int]:
        return [index for index in self._find(*_MATMUL_METHODS) if self._is_member(index)]

    @cached_property
    def cube_places(self) -> list[int]:
        return self._places(_CUBE_PLACES)

    @cached_property
    def vector_places(self) -> list[int]:
        return self._places(_VECTOR_PLACES)

    def _places(self, names: Collection[str]) -> list[int]:
        """Address spaces, and enumerators of the API's types under any alias."""
        tokens, types = self.tokens, set(_PLACE_TYPES)
        for keyword in tokens.find("using", "typedef"):
            end = next((each for each in range(keyword, keyword + 9) if tokens[each] == ";"), keyword)
            if tokens[keyword] == "using" and tokens[keyword + 2] == "=" and tokens[end - 1] in types:
                types.add(tokens[keyword + 1])
            elif tokens[keyword] == "typedef" and tokens[end - 2] in types:
                types.add(tokens[end - 1])
        own = {tokens[at + 1 + (tokens[at + 1] in ("class", "struct"))] for at in self._find("enum")}
        return [
            index
            for index in self._find(*names)
            if tokens[index][0] == "_"
            or tokens[index - 2] in (types if tokens[index - 4] == "AscendC" else types - own)
        ]


class _Use:
    """What one kernel does on one side."""

    def __init__(self, side: _Side, kernel: DeviceFunction) -> None:
        self.side, self.kernel = side, kernel

    @cached_property
    def _reached(self) -> set[int]:
        return self.side.reach.of(self.kernel)

    def reaches(self, indices: Sequence[int]) -> bool:
        return bool(indices) and not self._reached.isdisjoint(indices)

    @property
    def calls_cube(self) -> bool:
        side = self.side
        iterates = self.reaches(side.matmul_calls) and self.reaches(side.matmul_types)
        wraps = self.reaches(side.doubtful_calls) and self.reaches(side.cube_places)
        return self.reaches(side.cube_calls) or iterates or wraps

    @property
    def statements(self) -> set[tuple[str, int]]:
        """The lines of device code that assign or call."""
        tokens = self.side.tokens
        return {tokens.place(index) for index in tokens.find("=", "(") if index in self._reached}


def _inferred(vector: _Use, cube: _Use | None) -> str:
    if cube and (declared := _declared(cube.side.tokens, cube.kernel)):
        return declared
    uses = [vector, cube] if cube else [vector]
    if any(each.reaches(each.side.registrations(_SERVED_MATMUL)) for each in uses):
        return "Mix1To2"
    calls_cube = any(each.calls_cube for each in uses)
    if not calls_cube and not any(each.reaches(each.side.cube_places) for each in uses):
        return "Undeclared"
    uses_vector = vector.reaches(vector.side.vector_places)
    if cube:
        uses_vector = uses_vector or bool(vector.statements - cube.statements)
        # What only the cube side sees is there for a cube core to run.
        calls_cube = calls_cube or not vector.reaches(vector.side.cube_places)
    return "Cube" if not uses_vector else "Mix1To2" if calls_cube else "Undeclared"
