"""Finds the two arrays that a failed test has compared, so that the suspects of the kernel's can be shown."""

from __future__ import annotations

import ast
import linecache
import traceback
from collections.abc import Iterator
from types import FrameType
from typing import Any

import numpy as np

from ascsim.interop import writers
from ascsim.interop.comparison import assert_close
from ascsim.interop.memory import is_tensor

# NumPy's and PyTorch's, with their names for the two arrays.
_ASSERTIONS = {
    "assert_allclose": ("actual", "desired"),
    "assert_array_equal": ("actual", "desired"),
    "assert_array_compare": ("x", "y"),
    "assert_close": ("actual", "expected"),
}
_PREDICATES = ("allclose", "array_equal", "equal", "isclose")
# An argument is evaluated again only if that can have no effect.
_HARMLESS = (ast.Name, ast.Constant, ast.BinOp, ast.UnaryOp, ast.Subscript, ast.Slice, ast.Tuple, ast.Attribute)
_HARMLESS_METHODS = ("cpu", "numpy", "detach", "reshape", "ravel")

_Comparison = tuple[Any, Any, dict[str, Any]]


def account_of(error: AssertionError) -> str:
    """What `ascsim.assert_close` says of the same arrays, or nothing."""
    frames = list(traceback.walk_tb(error.__traceback__))
    if any(
        frame.f_globals.get("__name__", "").startswith("ascsim.") and frame.f_code.co_name.startswith("assert_")
        for frame, _ in frames
    ):
        return ""
    found = (each for frame, _ in frames for each in _of_assertion(frame))
    for one, other, tolerances in [*found, *_of_statement(*frames[-1])][:1]:
        for actual, expected in ((one, other), (other, one)):
            is_array = isinstance(actual, np.ndarray) or is_tensor(actual)
            if is_array and all(actual.shape) and writers.on_device(actual, np.zeros(1, int)) is not None:
                try:
                    assert_close(actual, expected, **tolerances)
                except AssertionError as account:
                    return str(account)
                except (TypeError, ValueError):
                    break
    return ""


def _of_assertion(frame: FrameType) -> Iterator[_Comparison]:
    names, given = _ASSERTIONS.get(frame.f_code.co_name, ()), frame.f_locals
    if (
        names
        and frame.f_globals.get("__name__", "").startswith(("numpy.", "torch."))
        and all(map(given.__contains__, names))
    ):
        yield given[names[0]], given[names[1]], {name: given[name] for name in ("rtol", "atol") if name in given}


def _is_harmless(expression: ast.expr) -> bool:
    return all(
        isinstance(node, _HARMLESS)
        or (isinstance(node, ast.Call) and getattr(node.func, "attr", "") in _HARMLESS_METHODS)
        for node in ast.walk(expression)
        if isinstance(node, ast.expr)
    )


def _of_statement(frame: FrameType, line: int) -> Iterator[_Comparison]:
    """For an `assert` of allclose or the like, or of `(a == b).all()`."""
    source = "".join(linecache.getlines(frame.f_code.co_filename))
    statements = (node for node in ast.walk(ast.parse(source)) if isinstance(node, ast.Assert))
    for node in (
        each for own in statements if own.lineno <= line <= (own.end_lineno or 0) for each in ast.walk(own.test)
    ):
        given: dict[Any, ast.expr] = {}
        if isinstance(node, ast.Call) and getattr(node.func, "attr", "") in _PREDICATES and len(node.args) >= 2:
            given = dict(zip((0, 1, "rtol", "atol"), node.args)) | {
                each.arg: each.value for each in node.keywords if each.arg in ("rtol", "atol")
            }
        elif isinstance(node, ast.Compare) and [*map(type, node.ops)] == [ast.Eq]:
            given = {0: node.left, 1: node.comparators[0]}
        if given and all(map(_is_harmless, given.values())):
            try:
                values = {
                    key: eval(compile(ast.Expression(each), "<assert>", "eval"), frame.f_globals, frame.f_locals)
                    for key, each in given.items()
                }
            except Exception:
                # It may lie in a part of the statement that was never reached.
                continue
            yield values.pop(0), values.pop(1), values
