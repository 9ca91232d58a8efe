"""The pages of rules, error codes and terms."""

import re
import textwrap

from ascsim.diagnose.text import WIDTH
from ascsim.language import later, say, translated
from ascsim.language.setting import display_width, wrap
from ascsim.spec.errors import AclError, all_errors
from ascsim.spec.rules import Rule, rule_pages
from ascsim.spec.terms import TERMS, Term

_SETTING = later("In the examples, x and y are GlobalTensor<float> of N = 256 elements, and x holds zeros.")
_SEVERITIES = {"error": later("error"), "warning": later("warning")}


def _paragraph(text: str, first: str = "", rest: str = "") -> str:
    return "\n".join(wrap(text, WIDTH, first, rest))


def _told(text: str) -> str:
    return translated(text, "tables")


def _bullets(items: tuple[str, ...], indent: str) -> str:
    return "\n".join(_paragraph(_told(item), f"{indent}- ", f"{indent}  ") for item in items)


def _faulty_title(rule: Rule) -> str:
    return say("Faulty:") if rule.blocks == 1 else say("Faulty, on {count} cores:", count=rule.blocks)


def rule_text(rule: Rule) -> str:
    """A rule's page, for a terminal."""
    codes = [str(error.code) for error in all_errors() if rule.name in _rules_behind(error)]
    commands = [
        say("As a whole program: ascsim explain {rule} --example faulty", rule=rule.name),
        say("To suppress it: `// ascsim: ignore[{rule}]` on the line, or --ignore {rule}", rule=rule.name),
        *([say("Related error codes: {codes}", codes=", ".join(codes))] if codes else []),
    ]
    parts = [
        _paragraph(f"{rule.name} ({translated(_SEVERITIES[rule.severity])}): {_told(rule.summary)}"),
        _paragraph(_told(rule.about)),
        _paragraph(say("On a device: {effect}", effect=_told(rule.device))),
        f"{say('To fix it:')}\n{_bullets(rule.fixes, '  ')}",
        f"{_faulty_title(rule)}\n\n{textwrap.indent(rule.excerpt(fixed=False), '    ')}",
        f"{say('Fixed:')}\n\n{textwrap.indent(rule.excerpt(fixed=True), '    ')}",
        translated(_SETTING),
        "\n".join(commands),
    ]
    return "\n\n".join(parts)


def _rules_behind(error: AclError) -> list[str]:
    named = re.findall(r"\(([a-z-]+)\)\.$", "\n".join(error.causes), re.MULTILINE)
    return [name for name in dict.fromkeys(named) if name in rule_pages()]


def error_text(error: AclError) -> str:
    """An error code's page, for a terminal."""
    parts = [f"{error.code} {error.name}", _paragraph(_told(error.meaning))]
    if error.causes:
        parts.append(f"{say('Usual causes:')}\n{_bullets(error.causes, '  ')}")
    if rules := _rules_behind(error):
        advice = say("To find which, run the program with `ascsim run`: it names the fault at its line.")
        pages = say("The names in brackets have pages too, such as `ascsim explain {rule}`.", rule=rules[0])
        parts.append(f"{advice}\n{pages}")
    return "\n\n".join(parts)


def term_text(term: Term) -> str:
    """A term's page, for a terminal."""
    name = _told(term.name)
    heading = _paragraph(_told(term.brief), f"{name}: ", " " * (display_width(name) + 2))
    return f"{heading}\n\n{_paragraph(_told(term.about))}"


def index_text() -> str:
    """Every rule on a line."""
    width = max(map(len, rule_pages())) + 2
    lines = [_paragraph(_told(rule.summary), name.ljust(width), " " * width) for name, rule in rule_pages().items()]
    terms = say("It also takes a term: {terms}.", terms=", ".join(_told(term.name) for term in TERMS))
    topics = say("`ascsim explain` takes one of these rules, or an ACL error code such as 507035.")
    return "\n".join([*lines, "", topics, _paragraph(terms)])


def _escaped(text: str) -> str:
    return text.replace("<", "&lt;")


def rules_markdown() -> str:
    """The manual's page of all rules."""
    rules = rule_pages().values()
    parts = [
        "# Rules",
        _paragraph(
            "`ascsim explain RULE` prints a rule's page, and with `--example faulty` or `--example fixed` a whole "
            "program. A rule that is listed as an error is a warning where the evidence is only a suspicion. "
            + _escaped(_SETTING)
        ),
        "\n".join(
            ["| Rule | Severity | Means |", "|---|---|---|"]
            + [f"| [{rule.name}](#{rule.name}) | {rule.severity} | {rule.summary} |" for rule in rules]
        ),
    ]
    for rule in rules:
        parts += [f"## {rule.name}", _paragraph(_escaped(f"{rule.summary} {rule.about}"))]
        parts += [_paragraph(f"**On a device:** {rule.device}"), _bullets(tuple(map(_escaped, rule.fixes)), "")]
        parts += [_faulty_title(rule), f"```cpp\n{rule.excerpt(fixed=False)}\n```"]
        parts += ["Fixed:", f"```cpp\n{rule.excerpt(fixed=True)}\n```"]
    return "\n\n".join(parts)
