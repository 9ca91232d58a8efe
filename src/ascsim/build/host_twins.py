"""Host and device functions of one name. The device's compiler tells them apart by where they run, and ours cannot."""

from collections.abc import Sequence

from ascsim.build.functions import DEVICE_QUALIFIERS, DeviceFunction, device_declarations, statement_start
from ascsim.source.tokens import Tokens, is_name

_BUILT_INS = ("get_block_idx", "get_block_num", "get_subblockid", "get_subblockdim", "get_coreid")


def separate_host_twins(tokens: Tokens, functions: Sequence[DeviceFunction]) -> None:
    """Renames each device function that a C interface also declares for the host."""
    _drop_twins_of_built_ins(tokens)
    names = {each.name for each in functions if not tokens.find("__global__", "__host__", within=each.head)}
    twins = set()
    for linkage in tokens.find('"C"'):
        for index in tokens.outermost(linkage + 2, tokens.partner(linkage + 1)):
            if tokens[index] in names and tokens[index + 1] == "(" and is_name(tokens[index]):
                head = range(statement_start(tokens, index), index)
                if not tokens.find("[", *DEVICE_QUALIFIERS, within=head):
                    twins.add(tokens[index])
    if twins:
        spans = [range(each.head.start, each.body.stop) for each in functions]
        for span in (*spans, *(head for _, head in device_declarations(tokens))):
            for index in tokens.find(*twins, within=span):
                if tokens[index - 1] not in (".", "->"):
                    tokens.replace(index, f"{tokens[index]}_on_device")


def _drop_twins_of_built_ins(tokens: Tokens) -> None:
    """Such as `uint32_t get_block_idx();`, which no host code can link to."""
    for index in tokens.find(*_BUILT_INS):
        is_typed = tokens[index - 1].endswith(("_t", "int", "long", "unsigned"))
        if is_typed and tokens[index + 1] == "(" and tokens[(end := tokens.partner(index + 1) + 1)] == ";":
            tokens.erase(range(statement_start(tokens, index), end))
