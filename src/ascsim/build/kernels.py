"""Rewrites kernels and launches into the C++ that ascsim/launch.h describes."""

import json
import os
import zlib
from collections.abc import Collection

from ascsim.build.functions import ANNOTATIONS, DeviceFunction, before_template_arguments
from ascsim.build.options import NO_FINAL_FLUSH, BuildOptions, workspace_parameter
from ascsim.build.vector_functions import runs_as_threads, thread_limit
from ascsim.source.tokens import Tokens, is_name

_NOT_TYPES = {"const", "volatile", "struct", "class", "enum", "typename", "__restrict", "__restrict__", "register"}
_BUILT_IN_TYPES = {"void", "bool", "char", "short", "int", "long", "float", "double", "signed", "unsigned", "_Float16"}
_BEFORE_EXPRESSIONS = {"return", "else", "do", "if", "while", "for", "switch", "constexpr", "void"}


def rewrite_kernel(tokens: Tokens, kernel: DeviceFunction, kind: str, options: BuildOptions) -> dict[str, str]:
    """Moves a kernel's body into a local function, and makes the kernel start it on the cores.

    Returns the declaration of each parameter, by its name.
    """
    declarations, arguments, setup = {}, [], ""
    # It is only a hint, and would become a part of the types that the launch copies.
    for index in tokens.find("__restrict", "__restrict__", within=kernel.parameters):
        tokens.erase(range(index, index + 1))
    parts = tokens.split(kernel.parameters) if tokens.spelling(kernel.parameters) != "void" else []
    for number, part in enumerate(parts):
        stop = next((index for index in tokens.outermost(part.start, part.stop) if tokens[index] == "="), part.stop)
        declaration = range(part.start, stop)
        if not declaration:
            return {}
        name = _name_parameter(tokens, declaration, f"ascsim_unnamed{number}")
        declarations[name] = tokens.spelling(declaration)
        arguments.append(f", {name}..." if tokens.find("...", within=declaration) else f", {name}")
        if tokens.find("__kfc_workspace__", within=declaration):
            setup = f" ::AscendC::SetSysWorkspaceForce((uint8_t*){name});"
    position = workspace_parameter(options)
    if position is not None and len(declarations) >= -position and not setup:
        setup = f" ::ascsim::splitWorkspace({list(declarations)[position]});"
    literal = json.dumps(kernel.name, ensure_ascii=False)
    for index in tokens.find("__func__", "__FUNCTION__", within=kernel.body):
        tokens.replace(index, literal)
    described = f"__builtin_return_address(0), {literal}, ::ascsim::KernelKind::{kind}, {json.dumps(options.auto_sync)}"
    described += f", ({_schedule_mode(tokens, kernel)}) == 1"
    has_threads = "has_registers" in options.chip.features and runs_as_threads(tokens, kernel.head)
    described += f", {thread_limit(tokens, kernel) if has_threads else 0}"
    described += f", {json.dumps(NO_FINAL_FLUSH not in options.defines)}"
    described += f", {sum(size for name, size in options.chip.kept_ub_bytes.items() if name in options.freed_ub)}"
    # The two sides find each other's bodies by this name, so static kernels of different files must not share it.
    body = f"Kernel{zlib.crc32(os.fsencode(tokens.place(kernel.body.start - 1)[0])):08x}"
    start = f"::ascsim::enter<{body}>({described}{''.join(arguments)});"
    # The kernel stays a real call, so that its return address is its caller's line.
    tokens.replace(tokens.find("__global__", within=kernel.head)[0], "/*global*/ __attribute__((noinline))")
    parameters = ", ".join(["bool ascsim_is_launched", *declarations.values()])
    # A kernel that another calls is given a workspace that the launch has already set up.
    setup = setup and f" if (ascsim_is_launched){setup}"
    tokens.replace(kernel.body.start - 1, f"{{ struct {body} {{ static void body_({parameters}) {{{setup}")
    tokens.replace(kernel.body.stop, f"}} }}; {start} }}")
    return declarations


def _schedule_mode(tokens: Tokens, kernel: DeviceFunction) -> str:
    """What `__schedmode__` says, on the kernel's definition or on a declaration."""
    for index in tokens.find("__schedmode__"):
        openings = (at for at in tokens.outermost(index) if tokens[at] == "(" and tokens[at - 1] not in ANNOTATIONS)
        if tokens[before_template_arguments(tokens, next(openings, index) - 1)] == kernel.name:
            return " ".join(tokens[at] for at in tokens.inside(index + 1))
    return "0"


def _name_parameter(tokens: Tokens, declaration: range, fallback: str) -> str:
    """A parameter's name. One that has none is given the fallback."""
    words, angles, last = [], 0, declaration.stop - 1
    for index in tokens.outermost(declaration.start, declaration.stop):
        token = tokens[index]
        angles += (token == "<") - (token == ">")
        if token == "[" and tokens[index + 1] != "[" and angles == 0:
            last = index - 1
            break
        is_kept = is_name(tokens.current(index)) and token not in _NOT_TYPES and token not in ANNOTATIONS
        if angles == 0 and is_name(token) and is_kept:
            words.append(index)
    if len(words) > 1 and tokens[words[-1] - 1] != "::" and tokens[words[-1]] not in _BUILT_IN_TYPES:
        return tokens[words[-1]]
    tokens.replace(last, f"{tokens.current(last)} {fallback}")
    return fallback


def launches(tokens: Tokens) -> list[int]:
    """Where each `<<<` starts."""
    return [at for at in tokens.find("<") if tokens[at + 1] == tokens[at + 2] == "<" and tokens[at - 1] != "operator"]


def rewrite_launches(tokens: Tokens, loose: Collection[str] = (), *, has_host: bool = True) -> None:
    """`kernel<<<blocks>>>(x)` becomes `(Launch(blocks), kernel(x))`. A malformed one is left to the compiler.

    The `loose` kernels take their arguments as their aclrtlaunch functions do. An operator's kernel file is built
    for the device alone, so a launch that was left in it need not even compile.
    """
    for index in launches(tokens):
        close = _configuration_end(tokens, index + 3)
        callee = range(_callee_start(tokens, index - 1), index)
        if close is None or not callee:
            continue
        if not has_host:
            tokens.erase(range(callee.start, tokens.partner(close + 3) + 1))
            tokens.replace(callee.start, "(void)0")
            continue
        spelling = tokens.spelling(callee)
        if tokens[before_template_arguments(tokens, index - 1)] in loose:
            spelling = f"::ascsim::loosely({spelling})"
        tokens.erase(range(callee.start, index + 3))
        tokens.replace(callee.start, "(::ascsim::Launch(")
        tokens.erase(range(close, close + 3))
        tokens.replace(close + 2, f"), {spelling}")
        tokens.replace(tokens.partner(close + 3), "))")


def _configuration_end(tokens: Tokens, start: int) -> int | None:
    for index in tokens.outermost(start):
        if tokens[index] == ";":
            break
        if tokens[index] == ">" and [tokens[index + step] for step in (1, 2, 3)] == [">", ">", "("]:
            return index
    return None


def _callee_start(tokens: Tokens, last: int) -> int:
    """The first token of a name such as `::ns::kernel<T>`, `table[i].kernel` or `(*pointer)`."""
    while True:
        if tokens[last] == "]" and tokens.partner(last) < last:
            last = tokens.partner(last) - 1
            continue
        first = tokens.partner(last) if tokens[last] == ")" else before_template_arguments(tokens, last)
        first -= tokens[first - 1] == "template"
        if tokens[first - 1] not in ("::", ".", "->"):
            return max(first, 0)
        outer = tokens[first - 2]
        if tokens[first - 1] == "::" and outer != ">" and (not is_name(outer) or outer in _BEFORE_EXPRESSIONS):
            return first - 1
        last = first - 2
