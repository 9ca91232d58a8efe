"""Decides what the blockpoints are. records.py puts them into words."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Literal

from ascsim.audit.code import whole_word
from ascsim.audit.evidence import Verdict
from ascsim.audit.model import Type
from ascsim.audit.navigation import DeadLink
from ascsim.audit.path import Impact, Owner
from ascsim.audit.survey import ApiNeed, ConceptNeed, Need, Survey

Kind = Literal["page", "parameters", "signature", "returns", "example", "concept", "dead-links", "orphans"]
IMPACTS: tuple[Impact, ...] = ("blocking", "partial", "minor")
_IMPACT_OF: dict[Verdict, Impact] = {"no": "blocking", "guess": "partial", "yes": "minor"}


@dataclass
class Gap:
    """`links` are dead ones that are this gap, or that its cause explains. `page` is for one of navigation."""

    kind: Kind
    key: str
    items: list[str]
    impact: Impact
    steps: list[int]
    need: Need | None = None
    page: str | None = None
    links: list[DeadLink] = field(default_factory=list)

    @property
    def owner(self) -> Owner:
        return (self.need and self.need.spec.owner) or "runtime"

    @property
    def module(self) -> str:
        return self.need.spec.module if self.need else "navigation"

    def type(self, *, strict_ownership: bool) -> Type:
        if self.need is None:
            return "experience"
        if strict_ownership and self.owner in ("operator-library", "compiler"):
            return "external-knowledge"
        if self.kind == "example":
            return "experience"
        return "runtime-defect" if self.owner == "runtime" else "seam-gap"


def find_gaps(survey: Survey) -> list[Gap]:
    """In the path's order. Those that are on no step come last."""
    gaps = [gap for need in survey.apis.values() for gap in _of_api(need)]
    gaps += [gap for need in survey.concepts.values() for gap in _of_concept(need)]
    dead = [link for link in survey.navigation.dead if not _is_explained(survey, link, gaps)]
    on_path: dict[str, list[int]] = {}
    for need in survey.apis.values():
        if need.own.best:
            on_path.setdefault(need.own.best.file.path, need.steps)
    for page, steps in on_path.items():
        gaps += _dead_links([each for each in dead if each.page == page], page, steps[:1])
        gaps += _orphans([page] if page in survey.navigation.orphans else [], page, steps[:1])
    gaps.sort(key=lambda gap: gap.steps[0])
    gaps += _dead_links([each for each in dead if each.page not in on_path], None, [1])
    return gaps + _orphans([each for each in survey.navigation.orphans if each not in on_path], None, [1])


def _of_api(need: ApiNeed) -> Iterator[Gap]:
    own, best = need.own, need.own.best
    faults: dict[Kind, list[str]] = {
        "page": [] if best else ["page"],
        "signature": ["signature"] if any(map(own.header_against, own.definitions)) else [],
        "parameters": [f"parameter {name}" for name in own.missing],
        "returns": [] if best and (best.has_returns or own.returns_nothing) else ["return codes"],
    }
    if best and own.verdict != "yes" and not faults["signature"] + faults["parameters"]:
        faults["parameters"] = ["parameters"]
    if kind := next((kind for kind, items in faults.items() if items), None):
        items = [item for each in faults.values() for item in each]
        yield Gap(kind, f"api:{need.name}", items, _IMPACT_OF[need.verdict], need.steps, need)
    if best and not own.examples:
        yield Gap("example", f"example:{need.name}", ["example"], "minor", need.steps, need)


def _of_concept(need: ConceptNeed) -> Iterator[Gap]:
    if need.own.verdict != "yes":
        impact = max(_IMPACT_OF[need.verdict], need.spec.impact, key=IMPACTS.index)
        yield Gap("concept", f"concept:{need.name}", ["docs"], impact, need.steps, need)


def _is_explained(survey: Survey, dead: DeadLink, gaps: list[Gap]) -> bool:
    """A link to a page or an example that is missing belongs to the blockpoint for what is missing."""
    words = f"{dead.link.text} {dead.target}"
    is_example = any(f"{dead.path}/".startswith(f"{folder}/") for folder in survey.repository.example_folders)
    if is_example:
        causes = [gap for gap in gaps if gap.kind == "example" and dead.reason == "missing"]
    else:
        lacking = [gap for gap in gaps if gap.kind in ("page", "concept")]
        causes = [gap for gap in lacking if gap.need and re.search(whole_word(gap.need.name), words)]
        if not causes and dead.reason == "missing":
            topics = [(gap, survey.path.modules[gap.module].topic) for gap in lacking]
            causes = [gap for gap, topic in topics if topic and re.search(f"(?i:{topic})", words)]
    for gap in causes:
        gap.links.append(dead)
    return bool(causes)


def _dead_links(links: list[DeadLink], page: str | None, steps: list[int]) -> list[Gap]:
    items = list(dict.fromkeys(f"{each.page} -> {each.target}" for each in links))
    return [Gap("dead-links", f"dead-links:{page or ''}", items, "minor", steps, None, page, links)] if links else []


def _orphans(pages: list[str], page: str | None, steps: list[int]) -> list[Gap]:
    return [Gap("orphans", f"orphans:{page or ''}", pages, "minor", steps, None, page)] if pages else []
