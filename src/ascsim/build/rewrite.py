"""Turns preprocessed Ascend C into C++, with every line where it was."""

import re
from typing import NamedTuple

from ascsim.build.address_spaces import drop_specialisations, merge_overloads
from ascsim.build.arrays import MEMORIES, rewrite_arrays
from ascsim.build.block_locals import rewrite_block_locals
from ascsim.build.coverage import SWITCH, mark_branches
from ascsim.build.exports import Export, export_kernels
from ascsim.build.functions import (
    ANNOTATIONS,
    DEVICE_QUALIFIERS,
    VECTOR_QUALIFIERS,
    WITH_ARGUMENTS,
    DeviceFunction,
    bracketed_qualifier,
    device_functions,
    statement_start,
)
from ascsim.build.host_twins import separate_host_twins
from ascsim.build.kernels import rewrite_kernel, rewrite_launches
from ascsim.build.kinds import TASK_TYPE, kernel_kinds
from ascsim.build.offsets import SSBUFFER, rewrite_offsets
from ascsim.build.options import BuildOptions
from ascsim.build.vector_functions import LAUNCH_BOUNDS, rewrite_vector_functions
from ascsim.source.errors import Complaint, SourceError, UnsupportedError
from ascsim.source.tokens import Tokens
from ascsim.spec.chips import Chip

QUALIFIERS = (
    *DEVICE_QUALIFIERS,
    *MEMORIES,
    SSBUFFER,
    "__gm__",
    "__host__",
    "__kfc_workspace__",
    "__schedmode__",
    LAUNCH_BOUNDS,
)
_UNSUPPORTED = ("__aicpu__",)
_TAKE_INC_OR_DEC = (
    *(f"load_cbuf_to_{to}{form}" for to in ("ca", "cb") for form in ("", "_s4", "_transpose", "_transpose_s4")),
    *("load_gm_to_ca", "load_gm_to_cb", "load_gm_to_cbuf"),
)
# The device's own names. A macro would also reach the system's headers.
_OWN_TYPES = {"__bf16": "bfloat16_t", "__fp16": "half"}
_SHORT_VECTOR = re.compile("(u?(char|short|int|long|longlong)|float)[234]")
_BUILT_INS = ("min", "max", "abs", "sqrt")
_INLINES = ("inline", "__inline__", "__inline")


class Rewritten(NamedTuple):
    """The functions that run on the device, and the kernels that were given entry points."""

    functions: list[DeviceFunction]
    exports: list[Export]
    kinds: set[str]


def rewrite(tokens: Tokens, options: BuildOptions, cube_text: str = "") -> Rewritten:
    """Edits the tokens. `cube_text` is the unit as the cube side sees it, if that differs."""
    functions = device_functions(tokens)
    _check_qualifiers(tokens, options.chip)
    for index in tokens.find(*_OWN_TYPES):
        tokens.replace(index, _OWN_TYPES[tokens[index]])
    drop_specialisations(tokens)
    _erase_qualifiers(tokens)
    for index in tokens.find(TASK_TYPE):
        tokens.replace(index, "static_assert")
        tokens.replace(tokens.partner(index + 1), " < KERNEL_TYPE_MAX)")
    for index in tokens.find("__noinline__"):
        if tokens[index - 1] not in ("(", ",", "[", "::"):
            tokens.replace(index, "__attribute__((noinline))")
    for index in tokens.find('"trap"'):
        # The one instruction of the device that kernels spell in assembly.
        start = index - (3 if tokens[index - 2] in ("volatile", "__volatile__") else 2)
        if tokens[start] in ("asm", "__asm__") and tokens[index + 1] == ")":
            tokens.erase(range(start + 1, index + 2))
            tokens.replace(start, "__builtin_trap()")
    _end_statements_at_assertions(tokens)
    _name_extended_vectors(tokens, options.chip)
    separate_host_twins(tokens, functions)
    rewrite_arrays(tokens, functions)
    rewrite_block_locals(tokens)
    rewrite_offsets(tokens, functions)
    functions = merge_overloads(tokens, functions)
    if "has_registers" in options.chip.features:
        rewrite_vector_functions(tokens, functions)
    if SWITCH in options.defines:
        mark_branches(tokens, [each.body for each in functions])
    kinds, kernels = kernel_kinds(tokens, functions, options, cube_text), []
    for function in functions:
        # Clang lets `inline` be repeated, as macros often do; g++ does not.
        for index in tokens.find(*_INLINES, within=function.head)[1:]:
            tokens.erase(range(index, index + 1))
        if function in kinds:
            kernels.append((function, rewrite_kernel(tokens, function, kinds[function], options)))
        if _needs_built_ins(tokens, function):
            opening = function.body.start - 1
            tokens.replace(opening, f"{tokens.current(opening)} using namespace ::ascsim::builtins;")
    exports = export_kernels(tokens, kernels, options) if options.exports else []
    rewrite_launches(tokens, [each.name for each in exports if not each.deduces], has_host=options.standard_headers)
    return Rewritten(functions, exports, set(kinds.values()))


def _end_statements_at_assertions(tokens: Tokens) -> None:
    """On the device ASSERT expands to nothing, so real kernels get away with one semicolon for it and its neighbour."""
    for call in tokens.find("failDebugAssertion"):
        start = next(
            (each for each in range(call, 0, -1) if tokens[each] == "do" and tokens.partner(each + 1) > call), 0
        )
        before = start - 1
        opens_body = tokens[before] == ")" and tokens[tokens.partner(before) - 1] in ("if", "for", "while", "constexpr")
        if start and not opens_body and tokens[before] not in (";", "{", "}", ":", "else", "do"):
            tokens.replace(start, "; do")
        end = tokens.partner(tokens.partner(start + 1) + 2)
        if start and tokens[end + 1] != ";":
            tokens.replace(end, ");")


def _name_extended_vectors(tokens: Tokens, chip: Chip) -> None:
    """`typedef int int4 __attribute__((ext_vector_type(4)))` declares again a type that the 950's compiler has."""
    for word in tokens.find("ext_vector_type"):
        attribute = word - 3
        start, name = statement_start(tokens, attribute), attribute - 1
        if tokens[start] != "typedef" or tokens[attribute] != "__attribute__":
            continue
        if "has_registers" in chip.features and _SHORT_VECTOR.fullmatch(tokens[name]):
            meant = f"::{tokens[name]}"
        else:
            element, count = tokens.spelling(range(start + 1, name)), tokens.spelling(tokens.inside(word + 1))
            meant = f"typename ::ascsim::ExtendedVector<{element}, ({count})>::Type"
        tokens.erase(range(start + 1, name))
        tokens.erase(range(attribute, tokens.partner(attribute + 1) + 1))
        tokens.replace(start, f"typedef {meant}")


def _check_qualifiers(tokens: Tokens, chip: Chip) -> None:
    """Refuses the misuses that would compile once the qualifiers are gone."""
    has_registers = "has_registers" in chip.features
    for index in tokens.find("__global__", "__vector__", "__cube__", *_UNSUPPORTED, *VECTOR_QUALIFIERS):
        word = tokens[index]
        if word in VECTOR_QUALIFIERS and not has_registers:
            advice = f"{chip.name} has no vector functions; build for the 950 with `--chip 950`"
            raise SourceError(Complaint(f"{word} is only for the 950", *tokens.place(index), word, advice))
        if word in _UNSUPPORTED:
            raise UnsupportedError(word, *tokens.place(index))
        ends = (each for each in tokens.outermost(index) if tokens[each] in ("(", ";", "=", "{", ")"))
        end = next((each for each in ends if tokens[each - 1] not in ANNOTATIONS), index)
        head = range(statement_start(tokens, index), end)
        if tokens[end] != "(" and word not in VECTOR_QUALIFIERS:
            advice = f"{word} marks a kernel, as in `__global__ __vector__ void add(...)`; hold data in a LocalTensor"
            raise SourceError(Complaint(f"{word} cannot qualify a variable", *tokens.place(index), word, advice))
        if word == "__global__" and not tokens.find(
            "[", "__attribute__", *DEVICE_QUALIFIERS[1:], *_UNSUPPORTED, within=head
        ):
            if has_registers:
                continue
            advice = "say where it runs: `__global__ __vector__ void` or `__global__ __aicore__ void`"
            raise SourceError(Complaint("__global__ alone does not make a kernel", *tokens.place(index), word, advice))


def _erase_qualifiers(tokens: Tokens) -> None:
    """Each leaves a comment of its own length, such as /*gm*/, for the typed pass."""
    for index in tokens.find(*QUALIFIERS):
        last = tokens.partner(index + 1) if tokens[index] in WITH_ARGUMENTS else index
        tokens.erase(range(index, min(last + 1, len(tokens))))
        tokens.replace(index, f"/*{tokens[index][2:-2]}*/")
    for index in tokens.find("["):
        if qualifier := bracketed_qualifier(tokens, index):
            tokens.erase(qualifier)
            for word in tokens.find("aicore", within=qualifier):
                tokens.replace(word, "/*aicore*/")


def _needs_built_ins(tokens: Tokens, function: DeviceFunction) -> bool:
    calls = tokens.find(*_BUILT_INS, *_TAKE_INC_OR_DEC, within=function.body)
    loads = tokens.find("LoadData2DParams", "LoadData2dParams", "addrMode", within=function.body)
    return any(tokens[index + 1] == "(" for index in calls) or bool(
        loads and tokens.find("inc", "dec", within=function.body)
    )
