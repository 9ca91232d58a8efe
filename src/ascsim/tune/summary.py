"""A search as text."""

import shlex
from collections.abc import Iterator

from ascsim.diagnose.text import plural, printable
from ascsim.tune.parameters import Parameter, Value
from ascsim.tune.samplers import size_of
from ascsim.tune.search import DIFFERENT_RESULTS, LESS_WORK, Search
from ascsim.tune.trial import Trial

MOST_RANKED = 10
MOST_VALUES_SHOWN = 12
_ENDINGS = {"trials": "--trials allows no more", "seconds": "the time was up", "interrupted": "it was interrupted"}


def spelt(trial: Trial) -> str:
    return " ".join(f"{name}={value}" for name, value in trial.params.items())


def outcome(trial: Trial) -> str:
    text = f"{trial.time_us:.2f} us" if trial.time_us is not None else f"rejected ({trial.status}): {trial.reason}"
    return printable(text)


def introduction(parameter: Parameter) -> str:
    values = [str(value) for value in parameter.values]
    if len(values) > MOST_VALUES_SHOWN:
        values = [*values[:3], "...", f"{values[-1]} ({len(values)} values)"]
    places = ", ".join(str(each.location) for each in parameter.definitions) or "-D"
    return printable(f"{parameter.name} ({places}): {', '.join(values)}")


def summary(search: Search) -> str:
    return printable("\n".join(_lines(search)))


def _lines(search: Search) -> Iterator[str]:
    ranked, trials = search.ranked, search.trials
    tried = f"{len(trials)} of {plural(size_of(search.parameters), 'variant')} tried on {search.chip}"
    ending = f"; the search stopped because {_ENDINGS[search.ended]}" if search.ended in _ENDINGS else ""
    yield f"{tried}, {len(trials) - len(ranked)} rejected{ending}. Times are predicted."
    yield ""
    ties = search.ties()
    for trial in ranked[:MOST_RANKED]:
        gain = search.gain(trial)
        mark = "  (tie)" if trial in ties else ""
        yield f"  {trial.time_us:10.2f} us  {f'{gain:.2f}x' if gain else '':>8}  {spelt(trial)}{mark}"
    yield from [""] if ranked else []
    yield from _rejections(trials)
    yield f"baseline: {outcome(search.baseline)}"
    if not ranked:
        yield "best:     none, since no variant was accepted"
        yield from (f"\nnote: {note}" for note in _ways_out(search))
        return
    best, gain = ranked[0], search.gain(ranked[0])
    yield f"best:     {outcome(best)} with {spelt(best)}" + (f", {gain:.2f} times as fast" if gain and gain > 1 else "")
    if gain and gain <= 1:
        yield "\nNo variant is faster than the source as it is."
    else:
        yield "\nTo apply it:"
        for parameter in search.parameters:
            yield from _changes(parameter, best.params[parameter.name])
    yield from (f"\nnote: {note}" for note in _notes(search, best))


def _rejections(trials: list[Trial]) -> Iterator[str]:
    """One example of each kind. The progress lines and the JSON have them all."""
    kinds: dict[tuple[str, str], list[Trial]] = {}
    for trial in trials:
        if trial.status != "ok":
            rule = (trial.reason or "").partition(" ")[0] if trial.status == "findings" else ""
            kinds.setdefault((trial.status, rule), []).append(trial)
    for first, *others in kinds.values():
        yield f"  {spelt(first)}{f' and {len(others)} more' if others else ''}: {outcome(first)}"
    yield from [""] if kinds else []


def _changes(parameter: Parameter, value: Value) -> Iterator[str]:
    if value == parameter.current:
        return
    if parameter.is_flag or not parameter.definitions:
        yield f"  build with {shlex.quote(f'-D{parameter.name}={value}')}"
        return
    for each in parameter.definitions:
        yield f"  {each.location}: set {parameter.name} to {value}" + (f" (now {each.value})" if each.value else "")


def _ways_out(search: Search) -> Iterator[str]:
    statuses = {trial.status for trial in search.trials}
    if LESS_WORK in statuses:
        yield "Variants that skip data were rejected. If they are meant to, pass `--compare nothing`."
    if DIFFERENT_RESULTS in statuses and search.compare == "numbers":
        yield (
            "Variants with other results were rejected. `--rtol` and `--atol` allow more rounding. If the program "
            "checks its own results, and they may differ, as with random inputs, pass `--compare work`."
        )


def _notes(search: Search, best: Trial) -> Iterator[str]:
    full = search.reference
    if ties := search.ties():
        verb = "ties" if len(ties) == 1 else "tie"
        yield f"{plural(len(ties), 'variant')} {verb} with the best, within the model's error."
    if search.blocks:
        yield f"The times are extrapolated from blocks {search.blocks}. No other block was checked, and no result."
    if search.baseline.status != "ok":
        yield "The baseline failed, so the variants were compared only with each other."
    elif best.work and full and best.work.results != full.results:
        yield (
            "The best variant's results are within the tolerance of the baseline's, but not the same bit for bit."
            if best.answer
            else "The best variant's results are not the baseline's bit for bit, and were not compared as numbers."
        )
    yield from _ways_out(search)
    for parameter in search.parameters:
        if search.inert(parameter, lambda trial: trial.time_us):
            yield f"{parameter.name} made no difference to the predicted time."
