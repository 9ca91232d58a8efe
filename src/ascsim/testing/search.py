"""Tries cases until the time is up, and shrinks each that fails."""

import os
import random
import time
from collections.abc import Callable, Hashable
from contextlib import suppress
from dataclasses import dataclass, field, replace
from typing import Any

import hypothesis
import numpy as np
from hypothesis.errors import Flaky, NoSuchExample

from ascsim.diagnose.model import Finding, Location
from ascsim.interop.errors import KernelError, RefusedError, UnsupportedError
from ascsim.interop.project import ENDS_SECONDS
from ascsim.interop.session import session
from ascsim.testing import failures, huge
from ascsim.testing.cases import FILLINGS, LAYOUTS, Case, cases, larger, smaller
from ascsim.testing.coverage import Coverage
from ascsim.testing.examining import examine, how_telling
from ascsim.testing.failures import Failure
from ascsim.testing.judging import Expectation, Tolerance, copied
from ascsim.testing.space import MOST_ELEMENTS, ReferenceFailedError
from ascsim.testing.subjects import OperatorSubject, Subject

MOST_FAILURES = 5
_SMALL_ELEMENTS = 1 << 13  # Up to here a case is quick, so it is run with every filling.
_FEW_ELEMENTS = 1 << 10
# Each round has a limit on an array's elements, a number of cases, and the axis that fills the limit. They repeat.
_ROUNDS = (
    (1 << 9, 40, None),
    (1 << 13, 60, None),
    (1 << 17, 40, None),
    (1 << 19, 4, 0),
    (1 << 17, 6, -1),
    (1 << 11, 100, None),
    (MOST_ELEMENTS, 3, 0),
    (1 << 20, 20, None),
    (1 << 15, 60, None),
)
_LEAST_SECONDS_TO_SHRINK = 3.0
# A compile is known by its child process. The total is bounded, since a reference may start such children too.
_LEAST_SECONDS_TO_COMPILE, _MOST_SECONDS_TO_COMPILE = 0.2, 300.0


@dataclass
class Outcome:
    subject: Subject
    seed: int
    cases: int = 0  # Those that ran to a verdict.
    refused: int = 0
    skipped: int = 0  # The reference raised.
    failures: list[Failure] = field(default_factory=list)
    warnings: list[Finding] = field(default_factory=list)
    refusal: str = ""  # The last of each kind.
    exception: BaseException | None = None
    unsupported: UnsupportedError | None = None
    unreached: list[Location] = field(default_factory=list)
    unreached_keys: list[int] = field(default_factory=list)
    huge: int = 0  # Cases of over 2^31 elements that were tried.
    beyond_sizes: Failure | None = None  # One of those, which the user has not asked for.


class _TimeUpError(BaseException):
    """Hypothesis lets only such exceptions through."""


class _Clock:
    """Stands still while a kernel is compiled, as each type and key is at its first call."""

    def __init__(self) -> None:
        self._still, self._wall, self._compiled = 0.0, time.monotonic(), os.times().children_user

    def now(self) -> float:
        wall, compiled = time.monotonic(), os.times().children_user
        if compiled - self._compiled > _LEAST_SECONDS_TO_COMPILE:
            self._still = min(self._still + wall - self._wall, _MOST_SECONDS_TO_COMPILE)
        self._wall, self._compiled = wall, compiled
        return wall - self._still


def search(subject: Subject, reference: Callable[..., Any], seconds: float, seed: int, tolerance: Tolerance) -> Outcome:
    """The same seed gives the same cases in the same order. The time decides only how many are tried."""
    return _Search(subject, reference, seconds, seed, tolerance).run()


class _Search:
    def __init__(
        self, subject: Subject, reference: Callable[..., Any], seconds: float, seed: int, tolerance: Tolerance
    ) -> None:
        self._subject, self._reference, self._seconds, self._tolerance = subject, reference, seconds, tolerance
        self._outcome, self._coverage, self._random = Outcome(subject, seed), Coverage(), random.Random(seed)
        self._clock = _Clock()
        self._began = self._clock.now()
        self._deadline = self._began + seconds
        self._known: set[Hashable] = set()
        self._smallest: Failure | None = None
        self._passed: Case | None = None
        self._telling: list[tuple[tuple[int, ...], int, Case]] = []
        self._warnings: dict[tuple[str, Location], Finding] = {}

    def run(self) -> Outcome:
        outcome, end, number = self._outcome, self._deadline, 0
        while len(outcome.failures) < MOST_FAILURES and (number == 0 or self._clock.now() < end):
            self._deadline, self._smallest = end, None
            self._round(*_ROUNDS[number % len(_ROUNDS)])
            number += 1
            if (failure := self._shrunk()) is not None:
                self._examine(failure)
                if not any(failure.has_one_suspect_with(each) for each in outcome.failures):
                    outcome.failures.append(failure)
                self._known.add(failure.cause)
                # Whoever has a failure wants to see it, so other causes get only as long again.
                now = self._clock.now()
                end = min(end, now + max(now - self._began, 1))
            # Those that are not asked for wait until every kind of round has had its turn.
            if number in (1, len(_ROUNDS)) and not outcome.failures:
                self._try_huge(is_asked_for=number == 1)
        outcome.warnings = list(self._warnings.values())
        outcome.unreached = self._coverage.unreached()
        reached = self._coverage.keys()
        handled = self._subject.keys() if reached else []
        outcome.unreached_keys = [key for key in handled if key not in reached and len(handled) > 1]
        return outcome

    def _round(self, most_elements: int, count: int, filled: int | None) -> None:
        phases = (hypothesis.Phase.generate, hypothesis.Phase.target, hypothesis.Phase.shrink)
        settings = hypothesis.settings(
            max_examples=count, deadline=None, database=None, phases=phases, verbosity=hypothesis.Verbosity.quiet
        )
        with suppress(NoSuchExample, Flaky, _TimeUpError):
            hypothesis.find(
                cases(self._subject.space, most_elements, filled=filled),
                self._fails_in_any_filling,
                settings=settings,
                random=random.Random(self._random.random()),
            )

    def _fails_in_any_filling(self, case: Case) -> bool:
        if self._smallest is not None:
            return self._fails(replace(case, filling=self._smallest.case.filling))
        is_small = case.elements(self._subject.space) <= _SMALL_ELEMENTS
        for filling in FILLINGS if is_small else [FILLINGS[case.seed % len(FILLINGS)]]:
            ran = self._outcome.cases
            if self._fails(replace(case, filling=filling)):
                return True
            if self._outcome.cases == ran:
                break
        hypothesis.target(self._coverage.rarity())
        return False

    def _fails(self, case: Case) -> bool:
        """Whether it fails by the cause that is being shrunk, or by a new one if there is none."""
        if self._clock.now() > self._deadline and (self._outcome.cases or self._smallest or self._has_waited()):
            raise _TimeUpError
        failure, space = self._try(case), self._subject.space
        if failure is None or failure.cause in self._known:
            return False
        if self._smallest is None:
            self._smallest = failure
            self._deadline = self._clock.now() + self._seconds_to_shrink
        elif failure.cause != self._smallest.cause:
            return False
        elif case.weight(space) < self._smallest.case.weight(space):
            self._smallest = failure
        self._telling.append((how_telling(failure), -case.elements(space), case))
        return True

    def _try_huge(self, *, is_asked_for: bool) -> None:
        subject, outcome, space = self._subject, self._outcome, self._subject.space
        if not isinstance(subject, OperatorSubject) or self._passed is None:
            return
        for case, name in huge.huge_cases(replace(self._passed, layout=LAYOUTS[0]), space):
            is_wanted = huge.is_asked_for(case, space) == is_asked_for
            if not is_wanted or (not is_asked_for and self._clock.now() + ENDS_SECONDS > self._began + self._seconds):
                continue
            if (expected := huge.outputs_of(case, name, space, self._reference)) is None:
                continue
            findings = []
            try:
                arguments = case.arguments(space, are_stand_ins=True)
                with session.keeping_warnings():
                    subject.try_sizes(case, arguments, expected)
            except (ReferenceFailedError, RefusedError, UnsupportedError, MemoryError):
                continue
            except KernelError as error:
                findings = [each for each in error.findings if each.severity == "error" and each.rule in huge.RULES]
            outcome.huge += 1
            if findings:
                failure = replace(failures.of_findings((case, arguments, expected), findings), is_huge=True)
                outcome.failures += [failure] * is_asked_for
                outcome.beyond_sizes = None if is_asked_for else failure
                return

    def _examine(self, failure: Failure) -> None:
        """The cases that this takes are not counted."""
        space, counted = self._subject.space, self._outcome
        self._outcome = replace(counted)
        telling = [case for *_, case in sorted(self._telling, key=lambda each: each[:2])[-1:]]
        others = sorted([*telling, *larger(failure.case, space)], key=lambda case: case.weight(space))
        examine(failure, others, self._try, self._reference)
        self._outcome, self._telling = counted, []

    def _has_waited(self) -> bool:
        """However short the time, a few cases are tried."""
        return self._outcome.refused + self._outcome.skipped > 10 or self._outcome.unsupported is not None

    @property
    def _seconds_to_shrink(self) -> float:
        return max(self._seconds / 6, _LEAST_SECONDS_TO_SHRINK)

    def _shrunk(self) -> Failure | None:
        self._deadline = self._clock.now() + self._seconds_to_shrink
        with suppress(_TimeUpError):
            while (before := self._smallest) is not None:
                space = self._subject.space
                any(self._fails(each) for case in smaller(before.case, space) for each in self._refilled(case))
                if self._smallest is before:
                    break
        return self._smallest

    def _refilled(self, case: Case) -> list[Case]:
        """Whether a slight fault shows depends on the values, so a quick case gets several chances."""
        if case.elements(self._subject.space) > _FEW_ELEMENTS:
            return [case]
        return [case, *(replace(case, filling=each, seed=case.seed + 1) for each in FILLINGS)]

    def _try(self, case: Case) -> Failure | None:
        outcome = self._outcome
        try:
            arguments = case.arguments(self._subject.space)
            expectation = Expectation(self._reference, arguments)
        except ReferenceFailedError as error:
            outcome.skipped, outcome.exception = outcome.skipped + 1, error.__cause__
            return None
        call = (case, arguments, expectation.outputs)
        try:
            with session.keeping_warnings() as warnings:
                outputs = self._subject.run(case, copied(arguments), expectation.outputs)
        except RefusedError as error:
            outcome.refused, outcome.refusal = outcome.refused + 1, str(error)
            return None
        except UnsupportedError as error:
            outcome.unsupported = error
            return None
        except KernelError as error:
            outcome.cases += 1
            return failures.of_findings(call, error.findings)
        outcome.cases += 1
        for each in warnings:
            self._warnings.setdefault((each.rule, each.location), each)
        for number, ((name, value), expected) in enumerate(zip(outputs, expectation.outputs, strict=True)):
            if expected is None:
                continue
            actual = np.asarray(value)
            if actual.shape != expected.shape:
                return failures.of_shape(call, name, number, actual.shape)
            if mismatch := expectation.mismatch(number, actual, self._tolerance):
                return failures.of_mismatch(call, name, number, mismatch)
        self._passed = case
        return None
