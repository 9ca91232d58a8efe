"""`ascsim explain`."""

import difflib
import re

import click

from ascsim.diagnose.explain import error_text, index_text, rule_text, term_text
from ascsim.diagnose.terms import find_term
from ascsim.language import say
from ascsim.spec.errors import all_errors, find_error
from ascsim.spec.rules import rule_pages


def _unknown(topic: str, key: str) -> click.UsageError:
    known = [*rule_pages(), *(str(error.code) for error in all_errors())]
    close = [name for name in rule_pages() if key and key in name] or difflib.get_close_matches(key, known, cutoff=0.7)
    hint = (
        say("did you mean {names}?", names=say(" or ").join(close[:3]))
        if close
        else say("`ascsim explain` lists the rules")
    )
    unknown = say(
        "{topic} is not a rule or an ACL error code that ascsim knows; {hint}", topic=repr(topic[:80]), hint=hint
    )
    return click.UsageError(unknown)


@click.command()
@click.argument("topic", metavar="[TOPIC]", required=False)
@click.option("--example", type=click.Choice(["faulty", "fixed"]), help="Print a rule's example as a whole program.")
def command(topic: str | None, example: str | None) -> None:
    """Explain a rule, an ACL error code such as 507035, or a term such as UB.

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
    elif term := find_term(key):
        click.echo(term_text(term))
    else:
        raise _unknown(topic, key)
