"""The pages of rules and error codes."""

import re
import textwrap

from ascsim.diagnose.text import WIDTH
from ascsim.spec.errors import AclError, all_errors
from ascsim.spec.rules import Rule, rule_pages

_SETTING = "In the examples, x and y are GlobalTensor<float> of N = 256 elements, and x holds zeros."


def _paragraph(text: str, first: str = "", rest: str = "") -> str:
    return textwrap.fill(text, WIDTH, initial_indent=first, subsequent_indent=rest, break_on_hyphens=False)


def _bullets(items: tuple[str, ...], indent: str) -> str:
    return "\n".join(_paragraph(item, f"{indent}- ", f"{indent}  ") for item in items)


def _faulty_title(rule: Rule) -> str:
    return "Faulty:" if rule.blocks == 1 else f"Faulty, on {rule.blocks} cores:"


def rule_text(rule: Rule) -> str:
    """A rule's page, for a terminal."""
    codes = [str(error.code) for error in all_errors() if rule.name in _rules_behind(error)]
    parts = [
        _paragraph(f"{rule.name} ({rule.severity}): {rule.summary}"),
        _paragraph(rule.about),
        _paragraph(f"On a device: {rule.device}"),
        f"To fix it:\n{_bullets(rule.fixes, '  ')}",
        f"{_faulty_title(rule)}\n\n{textwrap.indent(rule.excerpt(fixed=False), '    ')}",
        f"Fixed:\n\n{textwrap.indent(rule.excerpt(fixed=True), '    ')}",
        _SETTING,
        f"As a whole program: ascsim explain {rule.name} --example faulty\n"
        f"To suppress it: `// ascsim: ignore[{rule.name}]` on the line, or --ignore {rule.name}"
        + (f"\nRelated error codes: {', '.join(codes)}" if codes else ""),
    ]
    return "\n\n".join(parts)


def _rules_behind(error: AclError) -> list[str]:
    named = re.findall(r"\(([a-z-]+)\)\.$", "\n".join(error.causes), re.MULTILINE)
    return [name for name in dict.fromkeys(named) if name in rule_pages()]


def error_text(error: AclError) -> str:
    """An error code's page, for a terminal."""
    parts = [f"{error.code} {error.name}", _paragraph(error.meaning)]
    if error.causes:
        parts.append(f"Usual causes:\n{_bullets(error.causes, '  ')}")
    if rules := _rules_behind(error):
        advice = "To find which, run the program with `ascsim run`: it names the fault at its line."
        parts.append(f"{advice}\nThe names in brackets have pages too, such as `ascsim explain {rules[0]}`.")
    return "\n\n".join(parts)


def index_text() -> str:
    """Every rule on a line."""
    width = max(map(len, rule_pages())) + 2
    lines = [_paragraph(rule.summary, name.ljust(width), " " * width) for name, rule in rule_pages().items()]
    return "\n".join([*lines, "", "`ascsim explain` takes one of these rules, or an ACL error code such as 507035."])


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
