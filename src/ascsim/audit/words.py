"""The audit's sentences, which are in data/messages.toml, in the language of its reports."""

import tomllib
from collections.abc import Iterable
from functools import cache

from ascsim.audit.path import DATA, Language, Text, said
from ascsim.language import catalog

LONGEST_QUOTE = 240


@cache
def _messages() -> dict[str, dict[str, str]]:
    return tomllib.loads((DATA / "messages.toml").read_text(encoding="utf-8"))


class Words:
    def __init__(self, language: Language) -> None:
        self.language = language

    def __call__(self, key: str, /, **facts: object) -> str:
        group, name = key.split(".")
        return catalog("tables", self.language).pgettext(key, _messages()[group][name]).format(**facts)

    def of(self, text: Text) -> str:
        return said(text, self.language)

    def listed(self, items: Iterable[object]) -> str:
        return self("mark.comma").join(map(str, items))

    def sentences(self, sentences: Iterable[str]) -> str:
        return ("" if self.language == "zh" else " ").join(filter(None, sentences))


def clipped(text: str) -> str:
    text = " ".join(text.split())
    return text if len(text) <= LONGEST_QUOTE else f"{text[:LONGEST_QUOTE]}…"
