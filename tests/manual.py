"""Reads the manual's pages for the tests that run them."""

import re
from pathlib import Path
from typing import NamedTuple

ROOT = Path(__file__).parents[1]
DOCS = ROOT / "docs"
FENCE = re.compile(r'^```(\w*)(?: title="([^"\n]*)")?\n(.*?)^```', re.DOTALL | re.MULTILINE)


class Block(NamedTuple):
    kind: str
    title: str
    text: str


def blocks(page):
    return [Block(*each) for each in FENCE.findall(page.read_text(encoding="utf-8"))]


def commands_of(transcript):
    return "\n".join(re.findall(r"(?m)^\$ (.*)", transcript))


def shows(transcript, printed):
    """Whether the transcript's output is what was printed. `...` at a line's end stands for any text."""
    shown = re.sub(r"(?m)^\$ .*\n", "", transcript)
    return re.fullmatch(".*".join(map(re.escape, shown.split("...\n"))), printed, re.DOTALL) is not None
