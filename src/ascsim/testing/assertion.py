"""`ascsim.assert_matches`."""

from collections.abc import Callable, Mapping
from typing import Any

from ascsim.interop.project import Operator
from ascsim.testing.judging import Tolerance, check_tolerance
from ascsim.testing.report import status_of, text_of
from ascsim.testing.search import search
from ascsim.testing.space import Description
from ascsim.testing.subjects import FunctionSubject, OperatorSubject, Subject

__tracebackhide__ = True


def assert_matches(
    subject: Callable[..., Any],
    reference: Callable[..., Any],
    *,
    types: Mapping[str, Any] | None = None,
    shapes: Mapping[str, str] | None = None,
    sizes: Mapping[str, tuple[int, int]] | None = None,
    values: Mapping[str, Any] | None = None,
    tolerance: Tolerance = None,
    seconds: float = 5,
    seed: int = 0,
) -> None:
    """Searches for arguments on which the subject differs from the reference, and raises AssertionError with the least.

    The subject is an operator of a loaded project, or a function that launches kernels and returns their outputs. Such
    a function needs `types`, as in `{"x": np.float16}`.
    """
    description = Description(shapes, sizes, values)
    tested: Subject
    if isinstance(subject, Operator):
        tested = OperatorSubject(subject, description, reference)
    else:
        tested = FunctionSubject(subject, types or {}, description)
    outcome = search(tested, reference, seconds, seed, check_tolerance(tolerance))
    if not outcome.failures and outcome.unsupported is not None:
        raise outcome.unsupported
    if status_of([outcome]) != "ok":
        raise AssertionError(text_of(outcome))
