"""Host and device functions of one name. The device's compiler tells them apart by where they run, and ours cannot."""

from collections.abc import Iterator, Sequence

from ascsim.build.functions import DEVICE_QUALIFIERS, DeviceFunction, device_declarations, statement_start
from ascsim.build.installation import is_our_header
from ascsim.source.tokens import Tokens, is_name

# The kernel API has these, and host code often has its own.
_HELPERS = ("Align", "AlignDown", "AlignUp", "Ceil", "CeilAlign", "CeilDiv", "DivCeil")
_BUILT_INS = ("get_block_idx", "get_block_num", "get_subblockid", "get_subblockdim", "get_coreid")


def separate_host_twins(tokens: Tokens, functions: Sequence[DeviceFunction]) -> None:
    """Renames one of each pair, so that a call finds only the functions of its own side."""
    _drop_twins_of_built_ins(tokens)
    of_device = [each for each in functions if not tokens.find("__global__", "__host__", within=each.head)]
    linked = _of_c_interfaces(tokens, {each.name for each in of_device})
    local: set[str] = set()
    for index in _defined_for_host(tokens, of_device):
        name, parameters = tokens[index], [tokens[each] for each in tokens.inside(index + 1)]
        twins = [each for each in of_device if each.name == name and _is_free(tokens, each.parameters.start - 2)]
        if tokens.find("inline", "static", "template", within=range(statement_start(tokens, index), index)):
            local.update([name] * (bool(twins) or name in _HELPERS))
        elif any([tokens[at] for at in each.parameters] == parameters for each in twins):
            linked.add(name)
    if not linked and not local:
        return
    spans = [range(each.head.start, each.body.stop) for each in functions]
    spans += (head for _, head in device_declarations(tokens))
    on_device = {index for span in spans for index in tokens.find(*linked, *local, within=span)}
    # Other files link to these, so the host's keep their names.
    for index in on_device:
        if tokens[index] in linked and _is_own(tokens, index):
            tokens.replace(index, f"{tokens[index]}_on_device")
    for name in local - linked:
        uses = [at for at in tokens.find(name) if at not in on_device and not is_our_header(tokens.place(at)[0])]
        if not any(_is_shared(tokens, index) for index in uses):
            for index in (each for each in uses if _is_own(tokens, each)):
                tokens.replace(index, f"{name}_on_host")
            for function in functions:
                if function.name == name and tokens.find("__host__", within=function.head):
                    _repeat_for_host(tokens, function)


def _is_own(tokens: Tokens, index: int) -> bool:
    return tokens[index - 1] not in (".", "->") and tokens[index - 2] not in ("AscendC", "std")


def _is_shared(tokens: Tokens, index: int) -> bool:
    """Whether the name is also a member's, or is used where the compiler may choose the device's function."""
    statement = range(statement_start(tokens, index), index)
    return tokens[index - 1] in (".", "->") or bool(tokens.find("constexpr", "using", within=statement))


def _repeat_for_host(tokens: Tokens, function: DeviceFunction) -> None:
    """A function of both sides is among the overloads of each. As a template, it loses a tie with the device's."""
    words = (tokens[index] for index in range(function.head.start, function.body.stop + 1))
    kept = (word for word in words if word not in ("__host__", *DEVICE_QUALIFIERS))
    copy = " ".join(f"{word}_on_host" if word == function.name else word for word in kept)
    tokens.replace(function.body.stop, f"{tokens.current(function.body.stop)} {copy}")
    if tokens[start := function.head.start] != "template":
        tokens.replace(start, f"template <int = 0> {tokens.current(start)}")


def _of_c_interfaces(tokens: Tokens, names: set[str]) -> set[str]:
    twins = set()
    for linkage in tokens.find('"C"'):
        for index in tokens.outermost(linkage + 2, tokens.partner(linkage + 1)):
            if tokens[index] in names and tokens[index + 1] == "(" and is_name(tokens[index]):
                head = range(statement_start(tokens, index), index)
                if not tokens.find("[", *DEVICE_QUALIFIERS, within=head):
                    twins.add(tokens[index])
    return twins


def _defined_for_host(tokens: Tokens, functions: Sequence[DeviceFunction]) -> Iterator[int]:
    """The name of each free function that is defined with no qualifier, and is named as a device function is."""
    places = {each.parameters.start - 2 for each in functions}
    for index in tokens.find(*_HELPERS, *{each.name for each in functions}):
        if index not in places and tokens[index + 1] == "(" and tokens[tokens.partner(index + 1) + 1] == "{":
            head = range(statement_start(tokens, index), index)
            if not tokens.find("[", "constexpr", *DEVICE_QUALIFIERS, within=head) and _is_free(tokens, index):
                yield from [index] * (not is_our_header(tokens.place(index)[0]))


def _is_free(tokens: Tokens, name: int) -> bool:
    """Whether no braces but those of namespaces are around it."""
    if tokens[name - 1] == "::":
        return False
    start = 0
    while braces := [at for at in tokens.outermost(start, name) if tokens[at] == "{" and tokens.partner(at) > name]:
        if not tokens.find("namespace", within=range(statement_start(tokens, braces[0]), braces[0])):
            return False
        start = braces[0] + 1
    return True


def _drop_twins_of_built_ins(tokens: Tokens) -> None:
    """Such as `uint32_t get_block_idx();`, which no host code can link to."""
    for index in tokens.find(*_BUILT_INS):
        is_typed = tokens[index - 1].endswith(("_t", "int", "long", "unsigned"))
        if is_typed and tokens[index + 1] == "(" and tokens[(end := tokens.partner(index + 1) + 1)] == ";":
            tokens.erase(range(statement_start(tokens, index), end))
