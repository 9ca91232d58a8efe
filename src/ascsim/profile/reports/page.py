"""A profile as one HTML page that needs nothing else."""

import base64
import hashlib
import html
from importlib import resources
from string import Template

import msgspec

from ascsim.language import chosen, say
from ascsim.profile.reports import text, words
from ascsim.profile.reports.comparison import Comparison
from ascsim.profile.reports.groups import Selection
from ascsim.profile.reports.page_data import Budget, gather

LARGEST_DATA = 9_000_000
LONGEST_SUMMARY = 50_000
_SCRIPTS = ("elements", "summary", "lanes", "pipeline", "source", "charts", "flows", "comparison", "main")


def _asset(name: str) -> str:
    return resources.files(__package__).joinpath("assets", name).read_text(encoding="utf-8")


def _data(selection: Selection, comparison: Comparison | None) -> str:
    budget = Budget()
    while True:
        # With no `<` in it, nothing in the data can end its element.
        data = msgspec.json.encode(gather(selection, comparison, budget)).replace(b"<", rb"\u003c")
        if len(data) <= LARGEST_DATA or budget == budget.halved():
            return data.decode()
        budget = budget.halved()


def render(selection: Selection, comparison: Comparison | None = None) -> bytes:
    script = '"use strict";\n' + "\n".join(_asset(f"{name}.js") for name in _SCRIPTS)
    page = Template(_asset("page.html")).substitute(
        language={"en": "en", "zh": "zh-CN"}[chosen()],
        title=html.escape(say("{program}: predicted profile", program=words.one_line(selection.profile.program))),
        style=_asset("page.css"),
        summary=html.escape(text.render_selection(selection)[:LONGEST_SUMMARY]),
        data=_data(selection, comparison),
        script=script,
        script_hash=base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
    )
    return page.encode()
