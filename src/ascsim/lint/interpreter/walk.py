"""What the parts of the interpreter share while they follow one function."""

from collections.abc import Callable
from dataclasses import dataclass

from tree_sitter import Node

from ascsim.lint.buffers import Model
from ascsim.lint.declarations import Declaration, Declarator, Index
from ascsim.lint.state import Cell, Path, Scope
from ascsim.lint.terms import Term
from ascsim.spec.chips import Chip

MAX_STEPS = 300_000


class TooLongError(Exception):
    """The kernel takes more steps than the lint gives it."""


@dataclass(frozen=True)
class Argument:
    """A value, with its variable if it has one, and its source."""

    value: object
    cell: Cell | None
    node: Node


@dataclass(frozen=True)
class Launch:
    """A kernel with the template arguments and the constants that host code gives it. None is an unknown."""

    kernel: Declaration
    template_arguments: tuple[object, ...]
    arguments: tuple[object, ...]


@dataclass(frozen=True)
class Grammar:
    """C++ nests: a name may need an expression's value, and a call runs statements. These are the only ways back up."""

    evaluate: Callable[["Walk", Node | None, Scope], object]
    execute: Callable[["Walk", Node | None, Scope], None]
    create: Callable[["Walk", object, Declarator, Scope], Cell]


class Walk:
    """One pass through a kernel, or through host code as far as its launches."""

    def __init__(self, index: Index, chip: Chip, grammar: Grammar) -> None:
        self.index = index
        self.path = Path()
        self.model = Model(self.path, chip)
        self.file = Scope(members=index.members)
        self.launches: list[Launch] = []
        self.stored: dict[Term, Cell] = {}  # What has been stored through inputs, such as the fields of a tiling.
        self.steps = 0
        self._grammar = grammar

    def step(self) -> None:
        self.steps += 1
        if self.steps > MAX_STEPS:
            raise TooLongError

    def evaluate(self, node: Node | None, scope: Scope) -> object:
        return self._grammar.evaluate(self, node, scope)

    def execute(self, node: Node | None, scope: Scope) -> None:
        self._grammar.execute(self, node, scope)

    def create(self, type_: object, declarator: Declarator, scope: Scope) -> Cell:
        return self._grammar.create(self, type_, declarator, scope)
