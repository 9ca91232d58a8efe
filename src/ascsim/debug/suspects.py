"""Gathers the signs of what has made an output wrong, and ranks the lines that they point at."""

from __future__ import annotations

import warnings
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice

import numpy as np

from ascsim.debug import dependence
from ascsim.debug.dependence import Reference
from ascsim.debug.evidence import Output, Sign, Weight
from ascsim.debug.exchanges import exchanges
from ascsim.debug.gaps import gaps
from ascsim.debug.numbers import Array, from_word, spelled
from ascsim.debug.patterns import pattern_of_stores, stores_of
from ascsim.debug.precision import losses
from ascsim.debug.repairs import Judge, repairs
from ascsim.debug.replays import NoStoryError, Replays, UnrepeatableError
from ascsim.debug.slices import Slice
from ascsim.diagnose.model import Location, Suspect

MOST_SUSPECTS = 5
_UNREPEATABLE = "The kernel gives another result when it runs again. One of its variables may have no initial value."
_CLEARLY = 10  # Times the error that is allowed.


@dataclass(frozen=True)
class Diagnosis:
    suspects: list[Suspect]  # The likeliest comes first.
    pattern: str  # What the stores of the wrong elements have in common, if anything.
    doubt: tuple[Weight, int]  # The weight of the strongest sign, and how many lines have one as strong.

    @property
    def is_conclusive(self) -> bool:
        return self.doubt == (Weight.PROVED, 1) or Weight.PROVED < self.doubt[0] <= Weight.INSERTED


def diagnose(replays: Replays, output: Output, earliest: int | None, reference: Reference | None = None) -> Diagnosis:
    """`earliest` is as for a `Slice`. A launch that cannot be run again leaves what was found until then."""
    examination, signs = _Examination(replays, output, earliest, reference), list[Sign]()
    try:
        signs += examination.signs()
    except UnrepeatableError:
        # Only a search knows that the host has not changed the output since.
        examination.pattern = _UNREPEATABLE if reference is not None else examination.pattern
    except NoStoryError:
        pass
    except Exception as error:
        # The user is waiting for their own failure, which ours must not hide.
        warnings.warn(f"ascsim's search for suspects has failed: {error!r}", RuntimeWarning, stacklevel=1)
    suspects: dict[Location, Suspect] = {}
    for sign in sorted(signs, key=lambda each: each.weight):
        if (location := replays.location(sign.site)).line:
            suspects.setdefault(location, Suspect(location, sign.reason))
    strongest = min((each.weight for each in signs), default=Weight.ON_THE_WAY)
    doubt = strongest, len({each.site for each in signs if each.weight == strongest}) or MOST_SUSPECTS
    return Diagnosis(list(suspects.values())[:MOST_SUSPECTS], examination.pattern, doubt)


class _Examination:
    def __init__(self, replays: Replays, output: Output, earliest: int | None, reference: Reference | None) -> None:
        self._replays, self._output, self._earliest, self._reference = replays, output, earliest, reference
        self.pattern = ""

    def _slice(self, index: int) -> Slice:
        output = self._output
        content = None if output.contents is None else output.contents[index].tobytes()
        return Slice(self._replays, int(output.addresses[index]), output.dtype, content, self._earliest)

    def signs(self) -> Iterator[Sign]:
        output, wrong = self._output, np.flatnonzero(self._output.wrong)
        launch = self._replays.last_writer_of(int(output.addresses[wrong[0]]))
        if launch is None:
            return
        outline = self._replays.outline(launch)
        stores = stores_of(outline, output.addresses)
        self.pattern = pattern_of_stores(launch, outline, stores, output)
        if (missed := wrong[stores[wrong] < 0]).size and not self._slice(int(missed[0])).nodes:
            yield from self._of_unwritten(int(missed[0]), stores)
            wrong = wrong[stores[wrong] >= 0]
        if not wrong.size:
            return
        # An element that only just fails tells little.
        with np.errstate(all="ignore"):
            excess = np.nan_to_num(
                abs(output.actual[wrong] - output.expected[wrong]) / output.allowed[wrong], nan=np.inf
            )
            clear = wrong[excess >= min(np.median(excess), _CLEARLY)]
        first, last = int(clear[0]), int(clear[-1])
        history = self._slice(first)
        if not history.nodes:
            return
        yield from self._of_element(history, first, tries_repairs=True)
        yield from self._on_the_way(history, first)
        if last != first and (other := self._slice(last)).nodes:
            yield from self._of_element(other, last, tries_repairs=False)
        right = np.flatnonzero(~output.wrong & (stores >= 0))
        if right.size:
            yield from self._contrast(history, first, int(right[abs(right - first).argmin()]))

    def _contrast(self, history: Slice, wrong: int, right: int) -> Iterator[Sign]:
        own, other = ([node.step.site for node in each.nodes] for each in (history, self._slice(right)))
        names = f"{self._output.element(right)}, which is right,", self._output.element(wrong)
        for site in [each for each in dict.fromkeys(other) if each not in set(own)][-2:]:
            yield Sign(Weight.LIKELY, site, "{} passes through it, and {} does not".format(*names))
        for site in [each for each in dict.fromkeys(own) if each not in set(other)]:
            yield Sign(Weight.POSSIBLE, site, "{1} passes through it, and {0} does not".format(*names))

    def _of_element(self, history: Slice, index: int, *, tries_repairs: bool) -> Iterator[Sign]:
        yield from gaps(history)
        shifts: list[int] = []
        if self._reference is not None:
            differences = dependence.compare(history, self._output, index, self._reference)
            shifts = differences.shifts
            yield from differences.signs
        if tries_repairs:
            lost = list(losses(history, self._output, index))
            yield from lost
            if not any(each.weight == Weight.PROVED for each in lost):
                judge = Judge(history, self._output)
                yield from repairs(history, judge, index, [*shifts, *self._shifts_of_values(index)])
                yield from exchanges(history, judge)

    def _shifts_of_values(self, index: int) -> list[int]:
        """From where the element's value belongs to where it is, if its neighbours agree."""
        output = self._output
        run = output.actual[index : index + 4]
        count = output.actual.size - run.size + 1
        fits = np.logical_and.reduce([output.is_right(np.arange(at, at + count), each) for at, each in enumerate(run)])
        return (index - np.flatnonzero(fits)).tolist() if fits.sum() <= 2 else []

    def _of_unwritten(self, index: int, stores: Array) -> Iterator[Sign]:
        written = np.flatnonzero(stores >= 0)
        if not written.size:
            return
        nearest, missed = int(written[abs(written - index + 0.5).argmin()]), self._output.element(index)
        history = self._slice(nearest)
        if not history.nodes:
            return
        reason = f"it stores {self._output.element(nearest)}, and nothing stores {missed}"
        yield Sign(Weight.GAP, history.nodes[-1].step.site, reason)
        # What is read once for all tiles has no part in a loop that ends too soon.
        readers = sorted({node for node, _ in history.origins}, key=lambda each: each.index)
        earlier = np.flatnonzero(
            history.log.tables.steps["site"][: history.nodes[-1].index] == history.nodes[-1].step.site
        )
        for node in [each for each in readers if each.index > earlier.max(initial=-1)][:2]:
            reason = (
                f"it reads for {self._output.element(nearest)}; look at the loop or the sizes that leave out {missed}"
            )
            yield Sign(Weight.LIKELY, node.step.site, reason)

    def _on_the_way(self, history: Slice, index: int) -> Iterator[Sign]:
        name = self._output.element(index)
        actual = self._output.actual[index]
        is_spoilt, what = (np.isnan, "NaN") if np.isnan(actual) else (np.isinf, "infinity")
        spoilt = (node for node in history.nodes if node.sources and is_spoilt(actual) and is_spoilt(node.values).any())
        for node in islice(spoilt, 1):
            yield Sign(Weight.LIKELY, node.step.site, f"it gives the first {what} on the way to {name}")
            for source in [*node.loads[-2:], *(each.producer for each in node.sources if each.producer)][:2]:
                reason = f"it gives {spelled(source.values[0])}, from which that {what} is computed"
                yield Sign(Weight.LIKELY, source.step.site, reason)
        for node in (each for each in history.nodes if each.loads):
            lines = dict.fromkeys(str(self._replays.location(each.step.site).line) for each in node.loads)
            has_number = node.step.takes_scalar or node.step.operation == "ScalarStore"
            what = (
                f"the scalar {spelled(from_word(node.step.scalar, node.step.source_dtype or node.dtype))}"
                if has_number
                else "an argument"
            )
            reason = (
                f"for {name}, it gets {what} from the kernel's own code, after the load at line {' and '.join(lines)}"
            )
            yield Sign(Weight.POSSIBLE, node.step.site, reason)
        yield Sign(Weight.ON_THE_WAY, history.nodes[-1].step.site, f"it stores {name}")
