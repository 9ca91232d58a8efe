"""The language of text for people.

English stands in the code and in the tables. Chinese is in the gettext catalogs of `zh/`, under its English text.
`python scripts/translations.py` finds the first arguments of the functions here, so those must be plain strings.
"""

from __future__ import annotations

import os
from functools import cache

TYPE_CHECKING = False
if TYPE_CHECKING:
    from gettext import NullTranslations
    from typing import Literal

    # The code's texts, the tables' texts, those that arrive already written in English, and the HTML report's.
    Domain = Literal["text", "tables", "phrases", "page"]

VARIABLE = "ASCSIM_LANG"
LANGUAGES = ("en", "zh")


def chosen() -> Literal["en", "zh"]:
    """The variable decides, and otherwise the locale does, by the rules of GNU gettext."""
    wanted = [os.environ.get(VARIABLE, "")]
    locale = next(filter(None, map(os.environ.get, ("LC_ALL", "LC_MESSAGES", "LANG"))), "C")
    if locale.partition(".")[0] not in ("C", "POSIX"):
        wanted += [*os.environ.get("LANGUAGE", "").split(":"), locale]
    return "zh" if next((code for each in wanted if (code := each[:2].lower()) in LANGUAGES), "") == "zh" else "en"


@cache
def catalog(domain: Domain, language: str) -> NullTranslations:
    import gettext

    if language == "en":
        return gettext.NullTranslations()
    with open(os.path.join(os.path.dirname(__file__), language, f"{domain}.mo"), "rb") as file:
        return gettext.GNUTranslations(file)


def entries(domain: Domain, language: str) -> dict[str, str]:
    """Each translation, under its English text. That of a counted text is under the singular."""
    found = getattr(catalog(domain, language), "_catalog", {})
    return {key if isinstance(key, str) else key[0]: text for key, text in found.items() if key}


def translated(text: str, domain: Domain = "text") -> str:
    """For a text of a table, or one that `later` has marked."""
    language = chosen()
    return catalog(domain, language).gettext(text) if text and language != "en" else text


def later(text: str) -> str:
    """Marks a constant, which goes through `translated` where it is shown."""
    return text


def say(template: str, /, **facts: object) -> str:
    """A format string, translated and filled."""
    return _filled(template, translated(template), facts)


def counted(one: str, many: str, count: float, /, **facts: object) -> str:
    """The same for a text about `{count}` things. Chinese has one form."""
    template, language = one if count == 1 else many, chosen()
    found = template if language == "en" else catalog("text", language).ngettext(one, many, 1 if count == 1 else 2)
    return _filled(template, found, {"count": count, **facts})


def english(template: str, /, **facts: object) -> str:
    """For text that is stored, as advice is. It stays English until it is shown through `retold`."""
    return template.format_map(facts)


def retold(text: str) -> str:
    """Translates a text that was written in English, by the library or by `english`. One that is not known stays."""
    language = chosen()
    if language == "en":
        return text
    from ascsim.language.retelling import retell

    return retell(text, language)


def _filled(template: str, translation: str, facts: dict[str, object]) -> str:
    if translation == template:
        return template.format_map(facts)
    from ascsim.language.setting import fill

    return fill(translation, lambda name, _, spec: format(facts[name], spec))
