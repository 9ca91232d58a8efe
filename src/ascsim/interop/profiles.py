"""`ascsim.Profile`."""

import html
import json
import os
import sys
from itertools import groupby
from pathlib import Path
from types import SimpleNamespace
from typing import Any, Self

from ascsim.diagnose.model import Result
from ascsim.diagnose.record import Entry
from ascsim.interop.session import session
from ascsim.profile import model, store
from ascsim.profile.assemble import profile_of
from ascsim.profile.reports import document, page, text
from ascsim.profile.reports.groups import Selection

__tracebackhide__ = True

_EMPTY = "No kernel ran to its end, so there is nothing to profile."


class Profile:
    """The predicted times of the launches in a `with` block. It prints as `ascsim prof` does; a notebook draws it."""

    __module__ = "ascsim"

    def __init__(self) -> None:
        self._profile: model.Profile | None = None

    def __enter__(self) -> Self:
        if session.timings is not None:
            raise RuntimeError("another Profile is open, and they do not nest")
        session.poll()
        session.timings = []
        session.count_timers(0)
        return self

    def __exit__(self, kind: object, *_details: object) -> None:
        session.poll()
        timings, session.timings = session.timings or [], None
        session.count_timers(0)
        result = Result()
        for chip, group in groupby(timings, lambda each: each[0]):
            entries: dict[str, list[Entry]] = {"begin": [{"chip": chip.name}], "timing": [], "tiling": []}
            for _, of_kind, entry in group:
                entries[of_kind].append(entry)
            first = min((entry["number"] for entry in entries["timing"]), default=0)
            for entry in entries["timing"]:
                entry["number"] -= first
            result.timings += session.resolve(entries).timings
        self._profile = profile_of(result, os.path.basename(sys.argv[0]) or "python")
        if kind is None:
            session.check()

    @property
    def _whole(self) -> model.Profile:
        if self._profile is None:
            raise RuntimeError("a Profile is ready after its `with` block")
        return self._profile

    @property
    def time_us(self) -> float:
        """Of all the launches together."""
        return self._whole.time_us

    @property
    def launches(self) -> list[Any]:
        """Each has the attributes of its JSON form, and its `pipes` is a dict."""
        found = json.loads(document.render(Selection.whole(self._whole)), object_hook=lambda d: SimpleNamespace(**d))
        for launch in found.launches:
            launch.pipes = vars(launch.pipes)
        return list(found.launches)

    def save(self, folder: str | os.PathLike[str]) -> None:
        """Keeps it for `ascsim report --input FOLDER`."""
        if not self._whole.order:
            raise ValueError(_EMPTY)
        store.save(self._whole, Path(folder))

    def __repr__(self) -> str:
        if self._profile is None:
            return "<Profile, not yet ended>"
        return text.render(self._profile).rstrip() if self._profile.order else _EMPTY

    def _repr_html_(self) -> str | None:
        if self._profile is None or not self._profile.order:
            return None
        # Without a base of its own, the page's links would lead to the notebook's address.
        start, meta, rest = page.render(Selection.whole(self._profile)).decode().partition("<meta")
        content = html.escape(f'{start}<base href="about:srcdoc">{meta}{rest}')
        # A frame keeps the page's styles and script apart from the notebook's.
        style = "width: 100%; height: 720px; border: 0; resize: vertical"
        return f'<iframe title="Profile" sandbox="allow-scripts" style="{style}" srcdoc="{content}"></iframe>'
