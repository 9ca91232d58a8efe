"""The words of findings: format strings in spec/findings, filled with a finding's facts."""

import tomllib
from collections.abc import Mapping
from functools import cache
from pathlib import Path
from typing import Any

import ascsim.spec


@cache
def all_templates() -> dict[str, dict[str, Any]]:
    """Every template, by "rule/variant"."""
    templates: dict[str, dict[str, Any]] = {}
    for path in sorted(Path(ascsim.spec.__file__).with_name("findings").glob("*.toml")):
        templates |= tomllib.loads(path.read_text(encoding="utf-8"))
    return templates


def all_rules() -> set[str]:
    """Every rule that has a template."""
    return {name.partition("/")[0] for name in all_templates()}


class Wording:
    """The texts of one finding. A program built by another version may report what has no template here."""

    def __init__(self, name: str, facts: Mapping[str, object]) -> None:
        self._name = name
        self._template = all_templates().get(name, {})
        self._facts = facts

    def _fill(self, text: str, **more: object) -> str | None:
        try:
            return " ".join(text.format_map({**self._facts, **more}).split())
        except (LookupError, ValueError, TypeError):
            return None

    @property
    def message(self) -> str:
        facts = ", ".join(f"{key}={value}" for key, value in self._facts.items())
        return self._fill(self._template.get("message", "")) or f"{self._name} ({facts})"

    @property
    def label(self) -> str:
        return self._fill(self._template.get("label", "")) or ""

    @property
    def help(self) -> str:
        return self._fill(self._template.get("help", "")) or ""

    def related(self, role: str, api: str = "", detail: str = "") -> str:
        text = self._template.get("related", {}).get(role, "")
        return self._fill(text, api=api, detail=detail) or f"{role.replace('-', ' ')} here"
