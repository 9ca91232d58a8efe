"""What the lint knows at a point of a kernel: the conditions of the path, and what each variable holds on each path."""

from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field

from tree_sitter import Node

from ascsim.lint.declarations import Declaration, Members
from ascsim.lint.terms import Term, choose, conjoin, conjuncts, negate, truth, vague


@dataclass(eq=False)
class Cell:
    """A variable. Its value is None until it is first written."""

    value: object = None
    born: int = 0  # How many of the path's conditions held when it was made.
    kind: str = ""  # "bool", "int" or "float", if what is stored is converted.
    is_constant: bool = False
    only_grows: bool = False  # Then a loop's later passes cannot undo what its first pass did.


@dataclass(eq=False)
class Scope:
    """A block, a function, an instantiated class or the file."""

    parent: "Scope | None" = None
    members: Members = field(default_factory=lambda: defaultdict(list))
    names: dict[str, Cell] = field(default_factory=dict)
    statics: dict[object, Cell] = field(default_factory=dict)
    namespace: tuple[str, ...] = ()
    this: "Instance | None" = None
    definition: Declaration | None = None
    bases: list["Type"] = field(default_factory=list)

    def inner(self) -> "Scope":
        return Scope(self, namespace=self.namespace, this=self.this)


@dataclass(frozen=True)
class Type:
    """`scope` is that of a class which the file defines."""

    name: str
    arguments: tuple[object, ...] = ()
    scope: Scope | None = None


@dataclass(eq=False)
class Instance:
    """An object of a class which the file defines."""

    scope: Scope
    name: str
    fields: dict[Declaration, Cell] = field(default_factory=dict)


@dataclass(eq=False)
class Array:
    elements: list[Cell]


@dataclass(frozen=True)
class Pointer:
    cell: Cell


@dataclass(frozen=True)
class Named:
    """Functions or templates of one name, with the scope that declares them and the object they are called on."""

    declarations: tuple[Declaration, ...]
    scope: Scope
    this: Instance | None = None
    arguments: tuple[object, ...] = ()  # Template arguments.


@dataclass(frozen=True)
class Closure:
    node: Node
    scope: Scope


class Path:
    """All paths are followed at once. A write under conditions leaves a choice between the new value and the old."""

    def __init__(self) -> None:
        self.conditions: dict[Term, None] = {}
        self.is_dead = False
        self._jumps: list[tuple[str, tuple[Term, ...]]] = []
        self._logs: list[dict[Cell, object]] = []

    def cell(self, value: object = None, kind: str = "") -> Cell:
        return Cell(value, len(self.conditions), kind)

    def decide(self, condition: object) -> int | Term:
        """A condition, without what the path already settles."""
        whole = truth(condition)
        if isinstance(whole, int):
            return whole
        if whole in self.conditions or negate(whole) in self.conditions:
            return int(whole in self.conditions)
        if whole.op == "&&":
            return conjoin(map(self.decide, whole.operands))
        if whole.op == "!" and whole.operands[0].op == "&&":
            return negate(self.decide(whole.operands[0]))
        return whole

    def assume(self, condition: object) -> None:
        rest = self.decide(condition)
        if isinstance(rest, Term):
            self.conditions |= dict.fromkeys(conjuncts(rest))
        elif not rest:
            self.is_dead = True

    def read(self, cell: Cell) -> object:
        value = cell.value
        while isinstance(value, Term) and value.op == "?" and isinstance(taken := self.decide(value.operands[0]), int):
            value = value.operands[1 if taken else 2]
        return vague() if value is None else value

    def write(self, cell: Cell, value: object) -> None:
        if self.is_dead:
            return
        if self._logs:
            self._logs[-1].setdefault(cell, cell.value)
        if cell.value is None and not isinstance(value, int | float | Term):
            cell.value = value
        else:
            guard = conjoin(list(self.conditions)[cell.born :])
            cell.value = choose(guard, value, vague() if cell.value is None else cell.value)

    def jump(self, kind: str) -> None:
        """Leaves by `return`, `break`, `continue`, or `stop` for a trap."""
        if not self.is_dead:
            self._jumps.append((kind, tuple(self.conditions)))
        self.is_dead = True

    @contextmanager
    def region(self, *catches: str) -> Iterator[None]:
        """A part after which its assumptions end. Paths that jumped out stay excluded, unless it catches the jump."""
        conditions, was_dead, first = dict(self.conditions), self.is_dead, len(self._jumps)
        yield
        self._jumps[first:] = [each for each in self._jumps[first:] if each[0] not in catches]
        self.conditions, self.is_dead = conditions, was_dead
        for _, taken in self._jumps[first:]:
            self.assume(negate(conjoin(taken)))

    @contextmanager
    def watching(self) -> Iterator[list[Cell]]:
        """Gives, at its end, the cells that have changed."""
        changed: list[Cell] = []
        self._logs.append({})
        yield changed
        for cell, before in self._logs.pop().items():
            if self._logs:
                self._logs[-1].setdefault(cell, before)
            if self.read(cell) != self.read(Cell(before)):
                changed.append(cell)
