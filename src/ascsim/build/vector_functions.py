"""Rewrites what the 950 adds to the language: register functions, thread functions and the threads' variables."""

from collections.abc import Iterable, Iterator

from ascsim.build.functions import DeviceFunction, bracketed_qualifier, statement_start
from ascsim.source.errors import UnsupportedError
from ascsim.source.tokens import Tokens, is_name

LAUNCH_BOUNDS = "__launch_bounds__"
_PLACES = ("threadIdx", "blockDim", "blockIdx", "gridDim")
_ADDRESS_REGISTERS = [f"asc_{name}_reg_b{bits}" for name in ("update_addr", "create_iter") for bits in (8, 16, 32)]
_CORE_QUALIFIERS = ("__aicore__", "__vector__", "__cube__", "__mix__")


def runs_as_threads(tokens: Tokens, head: range) -> bool:
    """Whether a kernel says nothing of its cores, which on the 950 makes it a kernel of threads."""
    is_bracketed = any(bracketed_qualifier(tokens, index) for index in tokens.find("[", within=head))
    return bool(tokens.find("__global__", within=head)) and not (
        is_bracketed or tokens.find(*_CORE_QUALIFIERS, within=head)
    )


def thread_limit(tokens: Tokens, function: DeviceFunction) -> str:
    """What `__launch_bounds__` says, as an expression."""
    for index in tokens.find(LAUNCH_BOUNDS, within=range(function.head.start, function.body.start)):
        return " ".join(tokens[each] for each in tokens.split(tokens.inside(index + 1))[0])
    return "::ascsim::defaultThreadLimit"


def rewrite_vector_functions(tokens: Tokens, functions: Iterable[DeviceFunction]) -> None:
    for function in functions:
        opening = function.body.start - 1
        if tokens.find("__simd_vf__", within=function.head):
            tokens.replace(opening, f"{tokens.current(opening)} const ::ascsim::FunctionScope ascsim_function;")
        elif tokens.find("__simt_vf__", within=function.head):
            limit = thread_limit(tokens, function)
            tokens.replace(opening, f"{tokens.current(opening)} ::ascsim::limitThreads({limit});")
        _name_places(tokens, function)
        for index in tokens.find(*_ADDRESS_REGISTERS, within=function.body):
            counters = ", ".join(f"uint32_t({name})" for name in _loop_counters(tokens, function, index))
            tokens.replace(index + 1, f"(::ascsim::LoopCounters{{{{{counters}}}}}, ")


def _name_places(tokens: Tokens, function: DeviceFunction) -> None:
    """Kernels for other chips have numbers of these names, so only `name.x` and its like are the threads'."""
    for index in tokens.find(*_PLACES, within=function.body):
        if tokens[index + 1] == "." and tokens[index + 2] in ("x", "y", "z") and tokens[index - 1] not in (".", "->"):
            scope = range(function.parameters.start, index)
            if not any(tokens[each - 1] in ("dim3", "Dim3") for each in tokens.find(tokens[index], within=scope)):
                number = 3 * _PLACES.index(tokens[index]) + "xyz".index(tokens[index + 2])
                for offset, text in enumerate(("ascsim_place_of_thread", f"<{number}>", "()")):
                    tokens.replace(index + offset, text)


def _loop_counters(tokens: Tokens, function: DeviceFunction, index: int) -> Iterator[str]:
    """Of the loops around a token, the innermost first."""
    for loop in reversed(tokens.find("for", within=range(function.body.start, index))):
        body = tokens.partner(loop + 1) + 1
        if tokens.partner(body) > index if tokens[body] == "{" else statement_start(tokens, index) <= body:
            equals = next(iter(tokens.find("=", within=tokens.inside(loop + 1))), loop)
            if not is_name(tokens[equals - 1]) or equals == loop:
                raise UnsupportedError(f"{tokens[index]} in a loop that declares no counter", *tokens.place(index))
            yield tokens[equals - 1]
