"""Follows C++ with unknown inputs.

Each module is a set of functions over a `Walk`, and imports only those before it here: walk, values, unread, names,
places, functions, registers, api, objects, calls, expressions, statements.
"""

from ascsim.lint.declarations import Index
from ascsim.lint.interpreter.expressions import evaluate
from ascsim.lint.interpreter.objects import create
from ascsim.lint.interpreter.statements import execute
from ascsim.lint.interpreter.walk import Grammar, Walk
from ascsim.spec.chips import Chip


def new_walk(index: Index, chip: Chip) -> Walk:
    return Walk(index, chip, Grammar(evaluate, execute, create))
