"""The interpreter's last layer: statements."""

import re
from collections.abc import Callable

from tree_sitter import Node

from ascsim.lint.declarations import CLASSES, Index, declarators_of, is_const, read_declarator
from ascsim.lint.expressions import Expressions
from ascsim.lint.objects import RESULT, Argument
from ascsim.lint.source import part, parts, text_of
from ascsim.lint.state import Array, Cell, Pointer, Scope
from ascsim.lint.terms import compare, conjoin, negate, truth, vague
from ascsim.spec.chips import Chip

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


class Interpreter(Expressions):
    """Follows one kernel, or host code as far as its launches."""

    def __init__(self, index: Index, chip: Chip) -> None:
        super().__init__(index, chip)
        self.launches = []
        self._memory = {}

    def execute(self, node: Node | None, scope: Scope) -> None:
        if node is None or self.path.is_dead:
            return
        self.step()
        kind = node.type
        is_broken = node.has_error and (
            kind not in _COMPOUNDS or (any(each.is_error for each in node.children) and kind != "compound_statement")
        )
        if is_broken or kind == "goto_statement":
            self._skip(node, scope)
        elif kind in _LOCAL_DECLARATIONS:
            self.index.add(node, scope.members, scope.namespace)
        elif kind in ("break_statement", "continue_statement"):
            self.path.jump(kind.removesuffix("_statement"))
        elif kind == "throw_statement":
            self.path.jump("stop")
        elif handler := getattr(self, f"_run_{kind}", None):
            handler(node, scope)
        elif kind in ("else_clause", "labeled_statement", "attributed_statement", "init_statement"):
            self.execute(node.named_children[-1] if node.named_children else None, scope)
        elif kind == "try_statement":
            self.execute(part(node, "body"), scope)
        elif kind.endswith("_expression"):
            self.evaluate(node, scope)

    def _skip(self, node: Node, scope: Scope) -> None:
        """A statement that cannot be read may do anything to what it names."""
        words = set(re.findall(r"\w+", text_of(node)))
        self.skip_call([each for each in self.index.functions if each.name in words], [scope.this])
        self.model.lose_track(self.model.buffers if words & {"InitBuffer", "InitBufPool", "goto", "return"} else [])
        level: Scope | None = scope
        while level is not None:
            for name in words.intersection(level.names):
                self.give_away(Pointer(level.names[name]))
            level = level.parent

    def _run_compound_statement(self, node: Node, scope: Scope) -> None:
        inner = scope.inner()
        for child in node.named_children:
            self.execute(child, inner)

    def _run_expression_statement(self, node: Node, scope: Scope) -> None:
        for child in node.named_children:
            self.evaluate(child, scope)

    def _run_declaration(self, node: Node, scope: Scope) -> None:
        specifier = part(node, "type")
        if specifier is not None and specifier.type in _LOCAL_DECLARATIONS:
            self.index.add(specifier, scope.members, scope.namespace)
        type_ = self.evaluate(specifier, scope)
        is_constant = is_const(node)
        for declarator in declarators_of(node):
            cell = scope.names[text_of(declarator.name)] = self.create(type_, declarator, scope)
            if is_constant and not (declarator.is_pointer or declarator.is_reference):
                cell.is_constant = True

    def _run_return_statement(self, node: Node, scope: Scope) -> None:
        level = scope
        while RESULT not in level.names and level.parent is not None:
            level = level.parent
        if node.named_children:
            self.store(level.names.get(RESULT), self.evaluate(node.named_children[0], scope))
        self.path.jump("return")

    def _condition(self, node: Node | None, scope: Scope) -> object:
        """The value of a condition, which may declare variables."""
        if node is None:
            return 1
        self.execute(part(node, "initializer"), scope)
        value = part(node, "value") if node.type == "condition_clause" else node
        if value is None or value.type != "declaration":
            return self.evaluate(value, scope)
        self.execute(value, scope)
        return self.path.read(scope.names.get(text_of(read_declarator(part(value, "declarator")).name), Cell()))

    def _run_if_statement(self, node: Node, scope: Scope) -> None:
        inner = scope.inner()
        condition = self.path.decide(self._condition(part(node, "condition"), inner))
        with self.path.region():
            for field, taken in ("consequence", condition), ("alternative", negate(condition)):
                with self.path.region():
                    self.path.assume(taken)
                    self.execute(part(node, field), inner)

    def _run_switch_statement(self, node: Node, scope: Scope) -> None:
        inner = scope.inner()
        value = self._condition(part(node, "condition"), inner)
        cases = [each for each in parts(node, "body") if each.type == "case_statement"]
        labels = [part(each, "value") for each in cases]
        tests = [label and compare("==", value, self.evaluate(label, inner)) for label in labels]
        default = conjoin(negate(test) for test in tests if test is not None)
        with self.path.region("break"):
            # A case is also reached from those above it that have not left.
            missed: object = 1
            for case, label, test in zip(cases, labels, tests, strict=True):
                missed = conjoin([missed, negate(default if test is None else test)])
                with self.path.region():
                    self.path.assume(negate(missed))
                    for statement in case.named_children[label is not None :]:
                        self.execute(statement, inner)
                    missed = 1 if self.path.is_dead else missed

    def _run_for_statement(self, node: Node, scope: Scope) -> None:
        inner = scope.inner()
        self.execute(part(node, "initializer"), inner)
        self._loop(node, inner, lambda: self._condition(part(node, "condition"), inner))

    _run_while_statement = _run_for_statement

    def _run_do_statement(self, node: Node, scope: Scope) -> None:
        first = [1]
        self._loop(node, scope, lambda: first.pop() if first else self._condition(part(node, "condition"), scope))

    def _run_for_range_loop(self, node: Node, scope: Scope) -> None:
        inner = scope.inner()
        items, declarator = self.evaluate(part(node, "right"), scope), read_declarator(part(node, "declarator"))
        if not isinstance(items, Array):
            inner.names[text_of(declarator.name)] = self.path.cell()
            self._loop(node, inner, vague)
            return
        with self.path.region("break"):
            for cell in items.elements:
                inner.names[text_of(declarator.name)] = self.bind(
                    None, declarator, Argument(self.path.read(cell), cell, node)
                )
                with self.path.region("continue"):
                    self.execute(part(node, "body"), inner)

    def _pass(self, node: Node, scope: Scope) -> list[Cell]:
        """One pass of a loop, and the variables that it changes."""
        with self.path.watching() as changed:
            with self.path.region("continue"):
                self.execute(part(node, "body"), scope)
            self.evaluate(part(node, "update"), scope)
        return changed

    def _loop(self, node: Node, scope: Scope, test: Callable[[], object]) -> None:
        changed: dict[Cell, None] = {}
        set_ups = self.model.set_up_count
        with self.path.region("break"):
            depth = len(self.path.conditions)
            for passes in range(_EXACT_PASSES_WITH_SET_UPS):
                has_set_ups = self.model.set_up_count > set_ups
                is_counted = len(self.path.conditions) == depth
                with self.path.watching() as tested:
                    condition = self.path.decide(test())
                changed |= dict.fromkeys(tested)
                if condition == 0 or self.path.is_dead:
                    return
                exact = _EXACT_PASSES if is_counted and self.steps < _STEPS_WITH_EXACT_PASSES else 1
                if passes >= exact + has_set_ups and not (has_set_ups and is_counted):
                    break
                self.path.assume(condition)
                changed |= dict.fromkeys(self._pass(node, scope))
            self.path.assume(condition)
            self._later_passes(node, scope, changed)

    def _later_passes(self, node: Node, scope: Scope, changed: dict[Cell, None]) -> None:
        self._forget(changed)
        known = len(self.model.faults)
        with self.path.region("break"):
            self.path.assume(truth(vague()))
            more = [
                cell
                for cell in self._pass(node, scope)
                if cell not in changed and cell.born < len(self.path.conditions)
            ]
        # What this pass was the first to change, it read too early to be trusted.
        if more:
            del self.model.faults[known:]
        self._forget(changed | dict.fromkeys(more))

    def _forget(self, cells: dict[Cell, None]) -> None:
        for cell in cells:
            if not cell.only_grows:
                self.path.write(cell, vague())
