"""Follows each kind of statement, down all its paths at once."""

import re
from collections.abc import Callable

from tree_sitter import Node

from ascsim.lint.declarations import (
    CLASSES,
    declarators_of,
    is_const,
    read_declarator,
)
from ascsim.lint.interpreter.functions import RESULT
from ascsim.lint.interpreter.places import store
from ascsim.lint.interpreter.unread import give_away, skip_call
from ascsim.lint.interpreter.values import bind
from ascsim.lint.interpreter.walk import Argument, Walk
from ascsim.lint.source import part, parts, text_of
from ascsim.lint.state import Array, Cell, Pointer, Scope
from ascsim.lint.terms import (
    compare,
    conjoin,
    negate,
    truth,
    vague,
)

# A loop is followed pass by pass at first, and then once with what it changes forgotten.
_EXACT_PASSES = 3
_STEPS_WITH_EXACT_PASSES = 20_000
_EXACT_PASSES_WITH_SET_UPS = 128
_LOCAL_DECLARATIONS = ("alias_declaration", "type_definition", "enum_specifier", *CLASSES)
_COMPOUNDS = (
    "compound_statement",
    "if_statement",
    "for_statement",
    "while_statement",
    "do_statement",
    "switch_statement",
    "for_range_loop",
    "else_clause",
)


def execute(walk: Walk, node: Node | None, scope: Scope) -> None:
    if node is None or walk.path.is_dead:
        return
    walk.step()
    kind = node.type
    is_broken = node.has_error and (
        kind not in _COMPOUNDS or (any(each.is_error for each in node.children) and kind != "compound_statement")
    )
    if is_broken or kind == "goto_statement":
        _skip(walk, node, scope)
    elif kind in _LOCAL_DECLARATIONS:
        walk.index.add(node, scope.members, scope.namespace)
    elif kind in ("break_statement", "continue_statement"):
        walk.path.jump(kind.removesuffix("_statement"))
    elif kind == "throw_statement":
        walk.path.jump("stop")
    elif kind in _STATEMENTS:
        _STATEMENTS[kind](walk, node, scope)
    elif kind in ("else_clause", "labeled_statement", "attributed_statement", "init_statement"):
        execute(walk, node.named_children[-1] if node.named_children else None, scope)
    elif kind == "try_statement":
        execute(walk, part(node, "body"), scope)
    elif kind.endswith("_expression"):
        walk.evaluate(node, scope)


def _skip(walk: Walk, node: Node, scope: Scope) -> None:
    """A statement that cannot be read may do anything to what it names."""
    words = set(re.findall(r"\w+", text_of(node)))
    skip_call(walk, [each for each in walk.index.functions if each.name in words], [scope.this])
    walk.model.lose_track(walk.model.buffers if words & {"InitBuffer", "InitBufPool", "goto", "return"} else [])
    level: Scope | None = scope
    while level is not None:
        for name in words.intersection(level.names):
            give_away(walk, Pointer(level.names[name]))
        level = level.parent


def _run_compound_statement(walk: Walk, node: Node, scope: Scope) -> None:
    inner = scope.inner()
    for child in node.named_children:
        execute(walk, child, inner)


def _run_expression_statement(walk: Walk, node: Node, scope: Scope) -> None:
    for child in node.named_children:
        walk.evaluate(child, scope)


def _run_declaration(walk: Walk, node: Node, scope: Scope) -> None:
    specifier = part(node, "type")
    if specifier is not None and specifier.type in _LOCAL_DECLARATIONS:
        walk.index.add(specifier, scope.members, scope.namespace)
    type_ = walk.evaluate(specifier, scope)
    is_constant = is_const(node)
    for declarator in declarators_of(node):
        cell = scope.names[text_of(declarator.name)] = walk.create(type_, declarator, scope)
        if is_constant and not (declarator.is_pointer or declarator.is_reference):
            cell.is_constant = True


def _run_return_statement(walk: Walk, node: Node, scope: Scope) -> None:
    level = scope
    while RESULT not in level.names and level.parent is not None:
        level = level.parent
    if node.named_children:
        store(walk, level.names.get(RESULT), walk.evaluate(node.named_children[0], scope))
    walk.path.jump("return")


def _condition(walk: Walk, node: Node | None, scope: Scope) -> object:
    """The value of a condition, which may declare variables."""
    if node is None:
        return 1
    execute(walk, part(node, "initializer"), scope)
    value = part(node, "value") if node.type == "condition_clause" else node
    if value is None or value.type != "declaration":
        return walk.evaluate(value, scope)
    execute(walk, value, scope)
    return walk.path.read(scope.names.get(text_of(read_declarator(part(value, "declarator")).name), Cell()))


def _run_if_statement(walk: Walk, node: Node, scope: Scope) -> None:
    inner = scope.inner()
    condition = walk.path.decide(_condition(walk, part(node, "condition"), inner))
    with walk.path.region():
        for field, taken in ("consequence", condition), ("alternative", negate(condition)):
            with walk.path.region():
                walk.path.assume(taken)
                execute(walk, part(node, field), inner)


def _run_switch_statement(walk: Walk, node: Node, scope: Scope) -> None:
    inner = scope.inner()
    value = _condition(walk, part(node, "condition"), inner)
    cases = [each for each in parts(node, "body") if each.type == "case_statement"]
    labels = [part(each, "value") for each in cases]
    tests = [label and compare("==", value, walk.evaluate(label, inner)) for label in labels]
    default = conjoin(negate(test) for test in tests if test is not None)
    with walk.path.region("break"):
        # A case is also reached from those above it that have not left.
        missed: object = 1
        for case, label, test in zip(cases, labels, tests, strict=True):
            missed = conjoin([missed, negate(default if test is None else test)])
            with walk.path.region():
                walk.path.assume(negate(missed))
                for statement in case.named_children[label is not None :]:
                    execute(walk, statement, inner)
                missed = 1 if walk.path.is_dead else missed


def _run_for_statement(walk: Walk, node: Node, scope: Scope) -> None:
    inner = scope.inner()
    execute(walk, part(node, "initializer"), inner)
    _loop(walk, node, inner, lambda: _condition(walk, part(node, "condition"), inner))


def _run_do_statement(walk: Walk, node: Node, scope: Scope) -> None:
    first = [1]
    _loop(walk, node, scope, lambda: first.pop() if first else _condition(walk, part(node, "condition"), scope))


def _run_for_range_loop(walk: Walk, node: Node, scope: Scope) -> None:
    inner = scope.inner()
    items, declarator = walk.evaluate(part(node, "right"), scope), read_declarator(part(node, "declarator"))
    if not isinstance(items, Array):
        inner.names[text_of(declarator.name)] = walk.path.cell()
        _loop(walk, node, inner, vague)
        return
    with walk.path.region("break"):
        for cell in items.elements:
            inner.names[text_of(declarator.name)] = bind(
                walk, None, declarator, Argument(walk.path.read(cell), cell, node)
            )
            with walk.path.region("continue"):
                execute(walk, part(node, "body"), inner)


def _one_pass(walk: Walk, node: Node, scope: Scope) -> list[Cell]:
    """One pass of a loop, and the variables that it changes."""
    with walk.path.watching() as changed:
        with walk.path.region("continue"):
            execute(walk, part(node, "body"), scope)
        walk.evaluate(part(node, "update"), scope)
    return changed


def _loop(walk: Walk, node: Node, scope: Scope, test: Callable[[], object]) -> None:
    changed: dict[Cell, None] = {}
    set_ups = walk.model.set_up_count
    with walk.path.region("break"):
        depth = len(walk.path.conditions)
        for passes in range(_EXACT_PASSES_WITH_SET_UPS):
            has_set_ups = walk.model.set_up_count > set_ups
            is_counted = len(walk.path.conditions) == depth
            with walk.path.watching() as tested:
                condition = walk.path.decide(test())
            changed |= dict.fromkeys(tested)
            if condition == 0 or walk.path.is_dead:
                return
            exact = _EXACT_PASSES if is_counted and walk.steps < _STEPS_WITH_EXACT_PASSES else 1
            if passes >= exact + has_set_ups and not (has_set_ups and is_counted):
                break
            walk.path.assume(condition)
            changed |= dict.fromkeys(_one_pass(walk, node, scope))
        walk.path.assume(condition)
        _later_passes(walk, node, scope, changed)


def _later_passes(walk: Walk, node: Node, scope: Scope, changed: dict[Cell, None]) -> None:
    _forget(walk, changed)
    known = len(walk.model.faults)
    with walk.path.region("break"):
        walk.path.assume(truth(vague()))
        more = [
            cell
            for cell in _one_pass(walk, node, scope)
            if cell not in changed and cell.born < len(walk.path.conditions)
        ]
    # What this pass was the first to change, it read too early to be trusted.
    if more:
        del walk.model.faults[known:]
    _forget(walk, changed | dict.fromkeys(more))


def _forget(walk: Walk, cells: dict[Cell, None]) -> None:
    for cell in cells:
        if not cell.only_grows:
            walk.path.write(cell, vague())


# By the grammar's name for a node.
_STATEMENTS: dict[str, Callable[[Walk, Node, Scope], None]] = {
    "compound_statement": _run_compound_statement,
    "expression_statement": _run_expression_statement,
    "declaration": _run_declaration,
    "return_statement": _run_return_statement,
    "if_statement": _run_if_statement,
    "switch_statement": _run_switch_statement,
    "for_statement": _run_for_statement,
    "do_statement": _run_do_statement,
    "for_range_loop": _run_for_range_loop,
    "while_statement": _run_for_statement,
}
