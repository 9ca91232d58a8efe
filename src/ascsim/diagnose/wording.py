"""The words of findings: format strings in spec/rules, filled with a finding's facts."""

import re
from collections.abc import Mapping

from ascsim.language import chosen, retold, translated
from ascsim.spec.rules import find_rule


class Wording:
    """The texts of one finding. A program built by another version may report what has no template here."""

    def __init__(self, name: str, facts: Mapping[str, object]) -> None:
        self._name = name
        rule_name, _, variant = name.partition("/")
        rule = find_rule(rule_name)
        self._template = rule.findings.get(variant, {}) if rule else {}
        self._facts = facts

    def _in_english(self, text: str, **more: object) -> str | None:
        try:
            return " ".join(text.format_map({**self._facts, **more}).split())
        except (LookupError, ValueError, TypeError):
            return None

    def _fill(self, text: str, **more: object) -> str | None:
        english = self._in_english(text, **more)
        translation = translated(text, "tables")
        # One that is only placeholders needs no translation. Its facts do.
        if not english or chosen() == "en" or (translation == text and re.search("[a-z]", re.sub("{.*?}", "", text))):
            return english
        from ascsim.language.retelling import fill_retold

        return " ".join(fill_retold(translation, {**self._facts, **more}, chosen()).split())

    @property
    def english(self) -> str:
        """The message in English, by which a baseline knows it in any language."""
        facts = ", ".join(f"{key}={value}" for key, value in self._facts.items())
        return self._in_english(self._template.get("message", "")) or f"{self._name} ({facts})"

    @property
    def message(self) -> str:
        return self._fill(self._template.get("message", "")) or self.english

    @property
    def label(self) -> str:
        return self._fill(self._template.get("label", "")) or ""

    @property
    def help(self) -> str:
        return self._fill(self._template.get("help", "")) or ""

    def related(self, role: str, api: str = "", detail: str = "") -> str:
        text = self._template.get("related", {}).get(role, "")
        return self._fill(text, api=api, detail=detail) or retold(f"{role.replace('-', ' ')} here")
