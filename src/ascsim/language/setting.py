"""Setting Chinese text: its width, the spaces around what is put into it, and where its lines may break."""

from __future__ import annotations

import re
import textwrap
import unicodedata
from collections.abc import Callable
from string import Formatter

_HAN = "\u3400-\u9fff"
_OPENING, _CLOSING = "（“《", "，。、；：！？）”》"
# These are left as text, because compiling them would slow a run in English.
_NEEDLESS_SPACE = f"[{_HAN}] [{_HAN}]|[{_OPENING}{_CLOSING}] .|. [{_OPENING}{_CLOSING}]"
_UNBREAKABLE = f"[{_OPENING}]*(?:[{_HAN}]|[^ {_HAN}{_OPENING}{_CLOSING}]+|.)[{_CLOSING}]* *"


def display_width(text: str) -> int:
    return sum(2 if unicodedata.east_asian_width(letter) in "WF" else 1 for letter in text)


def fill(translation: str, value_of: Callable[[str, str | None, str], str]) -> str:
    """`value_of` gets a placeholder's name, conversion and format.

    A translation has spaces around its placeholders, as Latin text needs. They go if the value is Chinese too.
    """
    text = ""
    for literal, name, spec, conversion in Formatter().parse(translation):
        if literal[:1] == " " and re.fullmatch(_NEEDLESS_SPACE, text[-1:] + literal[:2]):
            literal = literal[1:]
        value = "" if name is None else value_of(name, conversion, spec or "")
        if literal[-1:] == " " and re.fullmatch(_NEEDLESS_SPACE, (text + literal)[-2:] + value[:1]):
            literal = literal[:-1]
        text += literal + value
    return text


def wrap(text: str, width: int, first: str = "", rest: str = "") -> list[str]:
    """Lines of at most that many columns, after their indents. A word that is longer stays whole."""
    if text.isascii():
        return textwrap.wrap(
            text, width, initial_indent=first, subsequent_indent=rest, break_long_words=False, break_on_hyphens=False
        )
    lines: list[str] = []
    for word in re.findall(_UNBREAKABLE, re.sub(r"[\t\n]", " ", text).strip()):
        if lines and display_width(lines[-1] + word.rstrip()) <= width:
            lines[-1] += word
        else:
            lines.append((rest if lines else first) + word)
    return [line.rstrip() for line in lines]
