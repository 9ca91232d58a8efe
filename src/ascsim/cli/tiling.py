"""`ascsim tiling`."""

import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import click

from ascsim.cli import options
from ascsim.diagnose import destination
from ascsim.diagnose.output import write_json
from ascsim.diagnose.text import plural
from ascsim.spec.chips import Chip
from ascsim.tune.tiling import Tiling, tiling


def _count(text: str) -> int:
    """A number, or a shape such as 8x2048."""
    total = 1
    for factor in text.lower().replace("*", "x").split("x"):
        if not factor.replace("_", "").strip().isdecimal() or text.lower().startswith("0x"):
            raise ValueError(f"expected a number or a shape such as 8x2048, not {text!r}")
        total *= int(factor)
    return total


def _tensors(text: str) -> int | list[str]:
    return int(text) if text.removeprefix("-").isdecimal() else text.split(",")


@click.command()
@click.argument("count", type=_count, required=False, metavar="ELEMENTS")
@click.option("--elements", type=_count, hidden=True)
@click.option("--dtype", "--type", default="float", metavar="TYPE", help="Such as half. The default is float.")
@click.option("--inputs", type=_tensors, default="2", metavar="N|TYPES", help="A number (2), or such as half,int8.")
@click.option("--outputs", type=_tensors, default="1", metavar="N|TYPES", help="Likewise. The default is 1.")
@click.option("--temporaries", type=_tensors, default="0", metavar="N|TYPES", help="Likewise. The default is 0.")
@click.option("--buffers", type=int, default=2, metavar="N", help="For each input and output. The default is 2.")
@click.option("--blocks", type=int, metavar="N", help="Use this many, not all the vector cores that have work.")
@click.option("--tile", type=_count, metavar="ELEMENTS", help="Check this tile size.")
@click.option("--reserve", type=int, default=0, metavar="BYTES", help="Leave this much of UB free.")
@options.chip
@options.json_output
def command(count: int | None, elements: int | None, chip: Chip | None, json_path: Path | None, **given: Any) -> None:
    """Calculate a tile size that fits UB, and each core's share of ELEMENTS."""
    total = elements if count is None else count
    if total is None or None not in (count, elements):
        raise click.UsageError("give the number of elements once, as in `ascsim tiling 1000000 --dtype half`")
    if json_path:
        destination.claim(json_path, destination.RESULT)
    try:
        plan = tiling(total, chip=chip.name if chip else None, **given)
    except ValueError as error:
        raise click.UsageError(str(error)) from None
    if json_path:
        write_json(json_path, plan.to_json())
    if str(json_path) != "-":
        click.echo("\n".join(_lines(plan)))
    sys.exit(0 if plan.ok else 1)


def _lines(plan: Tiling) -> Iterator[str]:
    fill = plan.ub_used_bytes / plan.ub_bytes
    reserved = f", and {plan.reserved_bytes} reserved" if plan.reserved_bytes else ""
    yield f"{plural(plan.elements, 'element')} on {plan.chip}"
    yield f"  tile     {plural(plan.tile, 'element')} (the largest aligned tile that fits is {plan.largest_tile})"
    yield f"  tiles    {plan.tiles} on the busiest core, " + (f"with a tail of {plan.tail}" if plan.tail else "no tail")
    yield f"  blocks   {plan.blocks}"
    yield f"  UB       {plan.ub_used_bytes} of {plan.ub_bytes} bytes ({fill:.0%}){reserved}"
    yield f"\n  {'blocks':<12}{'from element':>14}{'each takes':>14}{'full tiles':>12}{'tail':>8}"
    for share in plan.shares:
        blocks = f"{share.first_block}" + (f"-{share.first_block + share.blocks - 1}" if share.blocks > 1 else "")
        yield f"  {blocks:<12}{share.offset:>14}{share.elements:>14}{share.full_tiles:>12}{share.tail:>8}"
    yield f"\n  {'tensor':<12}{'type':>14}{'buffers':>14}{'bytes each':>12}"
    yield from (f"  {each.role:<12}{each.dtype:>14}{each.count:>14}{each.bytes:>12}" for each in plan.buffers)
    remarks = [*(f"error: {each}" for each in plan.problems), *(f"note: {each}" for each in plan.notes)]
    yield from ["", *remarks] if remarks else []
