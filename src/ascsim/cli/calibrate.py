"""`ascsim calibrate`."""

import shlex
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from statistics import median
from typing import Any

import click

from ascsim.cli import options
from ascsim.cli.run import run_sources_or_program
from ascsim.diagnose import destination
from ascsim.diagnose.model import Status
from ascsim.diagnose.output import print_result
from ascsim.diagnose.text import printable
from ascsim.profile.calibration import card, fitting
from ascsim.profile.calibration.measured import Measured, MeasurementError, read_measured
from ascsim.profile.reports import layout, words
from ascsim.run.profiling import Profiling
from ascsim.spec.chips import Chip
from ascsim.spec.costs import WARM_L2, costs_of, inherited_costs

MOST_ROWS = 40
Pairs = list[tuple[fitting.Replayable, Measured]]


@click.command()
@click.option(
    "--measured",
    nargs=2,
    multiple=True,
    required=True,
    type=(Path, str),
    metavar="FILES PROGRAM",
    help="A folder or CSV file that msprof wrote, and the source or program that it timed, with its arguments.",
)
@click.option("-o", "--output", type=Path, metavar="FILE.json", help="Keep the fitted chip here, for --chip.")
@options.building
@options.running
def command(measured: Sequence[tuple[Path, str]], output: Path | None, **given: Any) -> None:
    """Compare predicted times with those from a device's msprof, and fit the chip's quantities to them."""
    chip = given["chip"]
    if chip is None:
        raise click.UsageError("name the device's chip with --chip, as in --chip Ascend910B3")
    if output is not None and output.suffix != card.SUFFIX:
        raise click.UsageError(f"the output's name must end in {card.SUFFIX}, by which --chip knows it")
    if output is not None:
        destination.check(output, destination.CARD)
    try:
        read = [(read_measured(files), program) for files, program in measured]
        pairs = [pair for rows, program in read for pair in _run(rows, program, chip, given)]
    except MeasurementError as error:
        raise click.UsageError(printable(str(error))) from error
    clocks = [each.megahertz for _, each in pairs if each.megahertz]
    known = inherited_costs() | ({"clock_ratio": round(median(clocks) / chip.megahertz, 4)} if clocks else {})
    before = costs_of(chip) | inherited_costs()
    times = [(launch, each.time_us) for launch, each in pairs]
    quantities = known | fitting.fit(times, before | known, fitting.OF_A_CARD)
    click.echo(printable("\n".join(_report(pairs, before, before | quantities))))
    if output is not None:
        card.save(card.Card(calibrated_chip=chip.name, quantities=quantities, launches=len(pairs)), output)
        click.echo(printable(f"\nUse it with --chip {shlex.quote(str(output))}."))


def _run(rows: list[Measured], program: str, chip: Chip, given: dict[str, Any]) -> Pairs:
    try:
        first, *arguments = shlex.split(program)
    except ValueError as error:
        raise click.UsageError(f"{program!r} is not a program with its arguments") from error
    profiling = Profiling(keeps_traces=True, costs=WARM_L2 if rows[0].is_warm else {})
    run_options = replace(options.run_options(given, arguments), profiling=profiling)
    result = run_sources_or_program([Path(first)], given | {"ignore": ()}, run_options)
    if result.status != Status.OK:
        print_result(result)
    launches = fitting.launches_of(result, chip)
    pairs = fitting.paired(rows, launches)
    if not pairs:
        ran = ", ".join(dict.fromkeys(each.kernel for each in launches)) or "no kernel to its end"
        raise MeasurementError(f"{first} runs {ran}, and the device's first kernel is {rows[0].names[0]}")
    if len(pairs) < len(rows):
        click.echo(
            printable(f"ascsim: {first} does not make {len(rows) - len(pairs)} of the measured launches"), err=True
        )
    return pairs


def _report(pairs: Pairs, before: Mapping[str, float], after: Mapping[str, float]) -> Iterator[str]:
    distinct = {id(launch): launch for launch, _ in pairs}
    predicted = {key: (launch.time_us(before), launch.time_us(after)) for key, launch in distinct.items()}
    errors = [[time / each.time_us - 1 for time in predicted[id(launch)]] for launch, each in pairs]
    rows = [["kernel", "blocks", "measured", "predicted", "error", "fitted", "error"]]
    for (launch, each), (was, now) in zip(pairs[:MOST_ROWS], errors, strict=False):
        old, new = (f"{time:.2f} us" for time in predicted[id(launch)])
        rows.append(
            [launch.kernel[:50], f"{launch.blocks}", f"{each.time_us:.2f} us", old, f"{was:+.1%}", new, f"{now:+.1%}"]
        )
    yield from layout.table(rows, "<>>>>>>", 0)
    was, now = (median(abs(each[side]) for each in errors) for side in (0, 1))
    yield f"\nThe median error of {words.launches(len(pairs))} was {was:.1%}, and is {now:.1%} after the fit."
    yield "Other kernels will have a larger one.\n"
    changed = [
        [name, f"{before[name]:g}", f"{after[name]:g}"]
        for name in after
        if abs(after[name] / (before[name] or 1) - 1) > 0.005 and after[name]
    ]
    yield from layout.table([["quantity", "was", "is"], *changed], "<>>", 0) if changed else ["No quantity changes."]
