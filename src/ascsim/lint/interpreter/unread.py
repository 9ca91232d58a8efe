"""What the lint forgets when a value reaches code that it does not follow. Such code is assumed to be right."""

from collections.abc import Sequence

from ascsim.lint.buffers import Address, Buffer
from ascsim.lint.declarations import (
    Declaration,
    is_const,
)
from ascsim.lint.interpreter.values import cells_in
from ascsim.lint.interpreter.walk import Argument, Walk
from ascsim.lint.source import text_of
from ascsim.lint.state import Closure, Pointer
from ascsim.lint.terms import (
    Term,
    arms,
    vague,
)

_SETS_UP = {"InitBuffer", "InitBufPool"}
_CHANGES_COUNTS = {
    *_SETS_UP,
    "AllocTensor",
    "EnQue",
    "DeQue",
    "FreeTensor",
    "SetFlag",
    "set_flag",
    "asc_sync_notify",
    "Reset",
}


def give_away(walk: Walk, value: object, *, may_set_up: bool = True, forget: bool = True) -> None:
    """A value reaches code that is not followed."""
    cells = list(cells_in(value))
    values = [one for each in (value, *(cell.value for cell in cells)) for one in arms(each)]
    walk.model.touch(*values)
    if any(isinstance(each, Closure) for each in values):
        values = list(walk.model.buffers)
    if buffers := [each for each in values if isinstance(each, Buffer)]:
        walk.model.lose_track(buffers, may_set_up=may_set_up)
    for cell in cells if forget else ():
        if isinstance(cell.value, int | float | Term | Address) and not cell.is_constant:
            walk.path.write(cell, vague())


def skip_call(walk: Walk, functions: Sequence[Declaration], given: Sequence[object]) -> object:
    """Stands for a call of one of these that is not followed."""
    words = walk.index.words_reached(list(functions))
    is_unread = any(each.body is None for each in functions)
    if is_unread or words & _CHANGES_COUNTS:
        walk.model.is_complete = False
    for value in given:
        give_away(walk, value, may_set_up=is_unread or bool(words & _SETS_UP))
    return vague()


def forget_arguments(walk: Walk, functions: Sequence[Declaration], arguments: Sequence[Argument]) -> None:
    """What is passed by reference to a function that is not followed may change."""
    for function in functions:
        for parameter, argument in zip(function.parameters, arguments, strict=False):
            if argument.cell and "&" in text_of(parameter) and not is_const(parameter):
                give_away(walk, Pointer(argument.cell), may_set_up=False)


def or_unknown(walk: Walk, result: object, given: Sequence[object], arguments: Sequence[Argument]) -> object:
    """With no result, the call is of code that the lint has not read."""
    if result is not None:
        return result
    walk.model.is_complete = False
    for value in (*given, *(Pointer(each.cell) if each.cell else each.value for each in arguments)):
        give_away(walk, value)
    return vague()
