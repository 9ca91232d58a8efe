"""`ascsim explain`."""

import difflib
import re

import click

from ascsim.diagnose.explain import error_text, index_text, rule_text
from ascsim.spec.errors import all_errors, find_error
from ascsim.spec.rules import rule_pages


def _unknown(topic: str, key: str) -> click.UsageError:
    known = [*rule_pages(), *(str(error.code) for error in all_errors())]
    close = [name for name in rule_pages() if key and key in name] or difflib.get_close_matches(key, known, cutoff=0.7)
    hint = f"did you mean {' or '.join(close[:3])}?" if close else "`ascsim explain` lists the rules"
    return click.UsageError(f"{topic[:80]!r} is not a rule or an ACL error code that ascsim knows; {hint}")


@click.command()
@click.argument("topic", metavar="[RULE_OR_CODE]", required=False)
@click.option("--example", type=click.Choice(["faulty", "fixed"]), help="Print a rule's example as a whole program.")
def command(topic: str | None, example: str | None) -> None:
    """Explain a rule, or an ACL error code such as 507035.

    With no argument, list the rules.
    """
    # People paste "error[pipe-race]" from a report, and a code in hexadecimal from a log.
    key = re.sub(r"^(?:error|warning)?\[(.*)\]:?$", r"\1", (topic or "").strip().lower())
    key = str(int(key, 16)) if re.fullmatch(r"0x[0-9a-f]{1,8}", key) else key
    if rule := rule_pages().get(key.replace("_", "-")):
        click.echo(rule.program(fixed=example == "fixed").rstrip() if example else rule_text(rule))
    elif example:
        raise click.UsageError("--example needs the name of a rule; `ascsim explain` lists them")
    elif topic is None:
        click.echo(index_text())
    elif error := find_error(key):
        click.echo(error_text(error))
    else:
        raise _unknown(topic, key)
