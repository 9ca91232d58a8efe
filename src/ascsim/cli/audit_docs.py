"""`ascsim audit-docs`."""

import os
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import click

from ascsim.audit.audit import Request, run_audit
from ascsim.audit.files import AuditError
from ascsim.audit.model import Audit
from ascsim.diagnose.model import Result
from ascsim.diagnose.output import deliver
from ascsim.diagnose.text import plural, printable
from ascsim.language import chosen


@click.command()
@click.argument("repository", type=Path, metavar="REPO")
@click.option("--path", default="aclnn", metavar="NAME", help="aclnn (the default), kernel-launch, or a TOML file.")
@click.option("-o", "--output", required=True, type=Path, metavar="DIR", help="The folder for the reports.")
@click.option("--op", default="Add", metavar="NAME", help="The operator to call. The default is Add.")
@click.option(
    "--reference", "references", multiple=True, type=Path, metavar="DIR", help="Look here for what others own."
)
@click.option("--strict-ownership", is_flag=True, help="List what others own as external knowledge.")
@click.option("--docs", multiple=True, metavar="FOLDER", help="REPO's docs, if they are not in docs/.")
@click.option("--examples", multiple=True, metavar="FOLDER", help="REPO's examples, if they are not in example/.")
@click.option("--baseline", type=Path, metavar="FILE", help="Report only what is new or fixed since this audit.json.")
@click.option(
    "--fail-on",
    type=click.Choice(["P0", "P1"], case_sensitive=False),
    help="Exit with 1 for a blockpoint of this priority or higher.",
)
@click.option("--no-run", is_flag=True, help="Write the verification package, but do not build it.")
def command(fail_on: str | None, no_run: bool, **given: Any) -> None:
    """Find where a newcomer gets stuck in a runtime's docs and examples."""
    if os.path.exists(given["output"]) and not os.path.isdir(given["output"]):
        raise click.UsageError(f"the output {given['output']} is a file; an audit is a folder")
    try:
        audit = run_audit(Request(runs=not no_run, language=chosen(), **given))
    except AuditError as error:
        sys.exit(deliver(Result(build_error=str(error))))
    for line in _summary(audit, given["output"]):
        click.echo(printable(" ".join(line.split("\n"))).encode(errors="replace").decode())
    counted = (each.priority for each in audit.reported if each.type != "external-knowledge")
    sys.exit(1 if fail_on and any(priority <= fail_on for priority in counted) else 0)


def _summary(audit: Audit, output: Path) -> Iterator[str]:
    done = audit.completion
    yield f"{done.done} of {done.steps} steps done ({done.percent}%), {done.guessed} guessed, {done.blocked} blocked"
    yield plural(len(audit.reported), "new blockpoint" if audit.baseline else "blockpoint")
    for each in audit.reported:
        yield f"  B{each.id} {each.priority} step {each.step}, {each.type}, {each.impact}: {each.title}"
    yield from (f"  fixed: {each.title}" for each in (audit.baseline.fixed if audit.baseline else ()))
    if audit.skipped:
        first = audit.skipped[0]
        yield f"{plural(len(audit.skipped), 'file')} skipped, such as {first.path}. {first.found}"
    yield f"Verification {'passed' if audit.verification.passed else 'did not pass'}. {audit.verification.reason}"
    yield f"The report is {output / 'report.md'}"
