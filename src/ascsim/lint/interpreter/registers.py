"""The 950's register functions and thread functions, which reach a tensor through its address."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from tree_sitter import Node

from ascsim.lint.buffers import Address
from ascsim.lint.interpreter.functions import call_own
from ascsim.lint.interpreter.walk import Argument, Walk
from ascsim.lint.state import Named, Type
from ascsim.lint.terms import NAMED, TYPE_BYTES, term, vague

REGISTER_BYTES = 256
STARTS = ("asc_vf_call", "VF_CALL")
_LOADS = ("LoadAlign", "DataCopy", "asc_loadalign")
_STORES = ("StoreAlign", "DataCopy", "asc_storealign")


@dataclass(frozen=True)
class _Mask:
    """A mask whose first lanes are on."""

    bytes: int


def start_function(walk: Walk, api: str, function: object, arguments: Sequence[Argument], node: Node) -> None:
    """`asc_vf_call`. Threads use no queue and no flag, so only a register function is followed."""
    for address in (each.value for each in arguments if isinstance(each.value, Address)):
        walk.model.access(replace(address.tensor, offset=0), None, node, api)
    if not isinstance(function, Named):
        return
    if any(each.is_thread_function for each in function.declarations):
        walk.model.start_threads(node)
    else:
        call_own(walk, function, arguments, node)


def register_call(walk: Walk, api: str, types: Sequence[object], arguments: Sequence[Argument], node: Node) -> object:
    """The mask that a call makes, or else None. Only a load or a store with the usual distribution is checked."""
    values = [each.value for each in arguments]
    width = TYPE_BYTES.get(types[0].name) if types and isinstance(types[0], Type) else None
    if api == "UpdateMask" and len(arguments) == 1:
        return _update_mask(walk, arguments[0], width if len(types) == 1 else None)
    if api == "CreateMask" and [*types[1:]] in ([], [term(NAMED, "ALL")]):
        return _Mask(REGISTER_BYTES)
    match values if all(isinstance(each, Type) for each in types) else []:
        case [_, Address(tensor)] if api in _LOADS:
            walk.model.access(tensor, None, node, api)
        case [Address(tensor), _, _Mask(size)] if api in _STORES and tensor.width:
            walk.model.access(tensor, size // tensor.width, node, api)
        case [Address(tensor), _, _] if api in _STORES:
            walk.model.access(tensor, None, node, api)
        case _:
            _forget_changed(walk, arguments)
    return None


def _update_mask(walk: Walk, count: Argument, width: int | None) -> object:
    """It takes a register's lanes off the count."""
    left: object = vague()
    mask: object = vague()
    if width and isinstance(count.value, int):
        left, mask = max(count.value - REGISTER_BYTES // width, 0), _Mask(min(count.value * width, REGISTER_BYTES))
    if count.cell is not None:
        walk.path.write(count.cell, left)
    return mask


def _forget_changed(walk: Walk, arguments: Sequence[Argument]) -> None:
    """Other calls may move an address on, and their results, which come first, may be masks."""
    for index, each in enumerate(arguments):
        if each.cell is not None and isinstance(each.value, Address):
            walk.path.write(each.cell, Address(replace(each.value.tensor, offset=vague())))
        elif each.cell is not None and isinstance(each.value, _Mask) and index < 2:
            walk.path.write(each.cell, vague())
