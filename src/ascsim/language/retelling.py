"""Translates a text that arrives already filled in, by finding the template of `phrases` that it was made from.

The library and stored profiles hold English only, so they mean the same in any language. What fills a placeholder is
retold in turn if it has several words. A single word may be the user's name for something, so it is translated only
where the translation writes `{0!t}`. Where it writes `{0!s}` or has backquotes, the value is always kept.
"""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping, Sequence
from functools import cache, lru_cache
from itertools import islice
from string import Formatter
from typing import NamedTuple

from ascsim.language import entries
from ascsim.language.setting import fill

SENTENCE_END = r"(?<=\.) (?=[A-Z])"
LONGEST_TEXT = 600  # In a longer one, such as a compiler's output, the placeholders are not retold.
MOST_READINGS = 16
# A template with fewer letters, such as "{0} to {1}", may fit a text by chance. So it counts only if all else is known.
TELLING_LETTERS = 12


class _Template(NamedTuple):
    literals: Sequence[str]  # One more than its placeholders.
    names: Sequence[str]
    translation: str
    conversions: Mapping[str, str | None]

    @property
    def letters(self) -> int:
        return sum(map(len, self.literals))


def retell(text: str, language: str) -> str:
    """Each sentence that is known is translated."""
    told = [_told(each, language) or each for each in re.split(SENTENCE_END, text)]
    return "".join(each if each.endswith("。") else f"{each} " for each in told[:-1]) + told[-1]


def fill_retold(translation: str, facts: Mapping[str, object], language: str) -> str:
    """Fills a translation with facts that may be English."""
    conversions = _conversions(translation)

    def value_of(name: str, _: str | None, spec: str) -> str:
        value = format(facts[name], spec)
        return _value(value, conversions[name], language) or value

    return fill(translation, value_of)


def _conversions(translation: str) -> dict[str, str | None]:
    given = {name: conversion for _, name, _, conversion in Formatter().parse(translation) if name is not None}
    return given | dict.fromkeys(re.findall(r"`\{(\w+)\}`", translation), "s")


@cache
def _phrases(language: str) -> dict[str, str]:
    return entries("phrases", language)


@cache
def _templates(language: str) -> list[_Template]:
    """The most particular is first."""
    templates = []
    for source, translation in _phrases(language).items():
        parts = list(Formatter().parse(source))
        if names := [name for _, name, _, _ in parts if name is not None]:
            literals = [literal for literal, *_ in parts] + [""] * (len(parts) == len(names))
            templates.append(_Template(literals, names, translation, _conversions(translation)))
    return sorted(templates, key=lambda each: -each.letters)


def _value(value: str, conversion: str | None, language: str) -> str | None:
    """None for English that is not known."""
    prose = re.sub("`[^`]*`", "X", value)
    if conversion == "s" or (conversion != "t" and not re.search("[a-z] | [a-z]", prose)):
        return value
    if told := _told(value, language):
        return told
    return None if conversion == "t" or re.search(r"\b[a-z]+ [a-z]+\b", prose) else value


@lru_cache(maxsize=4096)
def _told(text: str, language: str) -> str | None:
    if whole := _phrases(language).get(text.replace("{", "{{").replace("}", "}}")):
        return whole.format()
    for template in _templates(language):
        if all(literal in text for literal in template.literals) and (told := _by(template, text, language)):
            return told
    return None


def _by(template: _Template, text: str, language: str) -> str | None:
    readings = [dict(zip(template.names, each)) for each in islice(_readings(text, template.literals), MOST_READINGS)]
    best: dict[str, str] | None = None
    for reading in readings:
        is_short = len(text) <= LONGEST_TEXT
        told = {
            name: _value(each, template.conversions.get(name), language) for name, each in reading.items() if is_short
        }
        values = {name: told.get(name) or each for name, each in reading.items()}
        if is_short and None not in told.values():
            best = values
            break
        if best is None and template.letters >= TELLING_LETTERS:
            best = values
    return fill(template.translation, lambda name, *_: best[name]) if best else None


def _readings(text: str, literals: Sequence[str]) -> Iterator[list[str]]:
    """Each way to fill the gaps between the literals that gives the text. What is in backquotes is never cut."""
    if not text.startswith(literals[0]):
        return
    rest = text[len(literals[0]) :]
    if len(literals) == 1:
        yield from [] if rest else [[]]
        return
    for found in re.finditer(f"(?={re.escape(literals[1])})", rest):
        if (value := rest[: found.start()]).count("`") % 2 == 0:
            yield from ([value, *others] for others in _readings(rest[found.start() :], literals[1:]))
