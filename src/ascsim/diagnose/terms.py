"""Explains the hardware's terms that findings use."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence

from ascsim.diagnose.model import Finding
from ascsim.language import LANGUAGES, catalog, say, translated
from ascsim.language.setting import display_width, wrap
from ascsim.spec.terms import TERMS, Term


def find_term(word: str) -> Term | None:
    """By any of its names, in any language and letter case."""
    for term in TERMS:
        names = [*term.also, *(catalog("tables", language).gettext(term.name) for language in LANGUAGES)]
        if word.lower() in map(str.lower, names) or re.fullmatch(term.pattern or term.name, word, re.IGNORECASE):
            return term
    return None


def _uses(finding: Finding) -> Iterator[tuple[Term, str]]:
    """Each term, as the finding spells it. What is in backquotes is the user's own name for something."""
    texts = [finding.message, finding.label, *(each.label for each in finding.related), finding.core or ""]
    text = re.sub("`[^`]*`", "", "\n".join([*texts, finding.help, *(step.pipe for step in finding.trace)]))
    for term in TERMS:
        if not term.is_common and (not term.rules or finding.rule in term.rules):
            name = translated(term.name, "tables")
            if found := re.search(rf"(?<![A-Za-z0-9])(?:{term.pattern or term.name})(?![A-Za-z0-9])", text):
                yield term, found[0] if term.name in ("aiv", "aic") else name
            elif name != term.name and name in text:
                yield term, name


def glossary(findings: Sequence[Finding], width: int) -> str:
    """A line for each term, or nothing if they use none."""
    spellings: dict[str, str] = {}
    for term, spelling in (use for finding in findings for use in _uses(finding)):
        spellings.setdefault(term.name, spelling)
        spellings.update({name: translated(name, "tables") for name in term.needs})
    if not spellings:
        return ""
    rows = [(spellings[term.name], translated(term.brief, "tables")) for term in TERMS if term.name in spellings]
    column = max(display_width(name) for name, _ in rows) + 2
    lines = [say("Terms (`ascsim explain {term}` says more):", term=rows[0][0])]
    for name, brief in rows:
        lines += wrap(brief, width, f"  {name}{' ' * (column - display_width(name))}", " " * (column + 2))
    return "\n".join(lines)
