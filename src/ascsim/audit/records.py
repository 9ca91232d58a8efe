"""Puts a gap into words: what the newcomer wanted, where they looked, and the remedy."""

import posixpath
import re
from collections import Counter
from collections.abc import Iterator

from ascsim.audit.code import whole_word
from ascsim.audit.definitions import Definition
from ascsim.audit.evidence import ApiEvidence, Sighting, Use
from ascsim.audit.gaps import Gap
from ascsim.audit.model import Blockpoint, Remedy, Searched
from ascsim.audit.navigation import is_index
from ascsim.audit.survey import ApiNeed, ConceptNeed, Survey
from ascsim.audit.words import Words, clipped

MOST_OF_A_KIND = 3
MOST_LINKS = 30


def place(found: Definition | Use | Sighting) -> str:
    return f"{found.file.path}:{found.call.line if isinstance(found, Use) else found.line}"


class Recorder:
    def __init__(self, survey: Survey, words: Words, *, strict_ownership: bool) -> None:
        self._survey, self._say, self._is_strict = survey, words, strict_ownership
        repository = survey.repository
        self._docs = [file for file in repository.pages if file.in_docs]
        self._docs_folder = next(iter(repository.docs_folders), "docs")
        self._example_folder = next(iter(repository.example_folders), "example")
        self._quick_start = [file for file in (*repository.pages, *repository.examples) if file.is_quick_start]

    def record(self, number: int, gap: Gap) -> Blockpoint:
        say, kind = self._say, gap.type(strict_ownership=self._is_strict)
        step = self._survey.path.steps[gap.steps[0] - 1]
        is_on_path = gap.need or gap.page
        aim = say("trying.goal", goal=say.of(step.goal)) if step.goal else say("trying.step", title=say.of(step.title))
        name = self._name(gap)
        looked = say(f"trying.{gap.kind if gap.kind in ('example', 'concept') or not gap.need else 'api'}", name=name)
        is_seam = gap.need and kind in ("seam-gap", "external-knowledge")
        docs, quick_start = self._covers(gap)
        owner = gap.owner if kind == "external-knowledge" else "seam" if kind == "seam-gap" else "runtime"
        module = say.of(self._survey.path.modules[gap.module].title)
        return Blockpoint(
            id=number,
            key=gap.key,
            items=gap.items,
            type=kind,
            impact=gap.impact,
            priority="P0" if gap.impact == "blocking" else "P1",
            step=gap.steps[0],
            steps=gap.steps,
            apis=[name] if isinstance(gap.need, ApiNeed) else [],
            title=say(f"title.{gap.kind}", name=name),
            trying=say.sentences([aim if is_on_path else "", looked]),
            searched=list(self._searched(gap)),
            docs_cover=docs,
            quick_start_covers=quick_start if self._quick_start else say("covers.none"),
            missing=say.sentences(self._faults(gap, "missing")),
            chain_breaks=(say.of(gap.need.spec.breaks) or say("breaks.general")) if gap.need and is_seam else None,
            guess=self._guess(gap) if gap.impact == "partial" else None,
            remedy=Remedy(list(self._actions(gap)), self._where(gap), owner, module),
        )

    def _name(self, gap: Gap) -> str:
        if gap.need:
            return self._say.of(gap.need.spec.title) if isinstance(gap.need, ConceptNeed) else gap.need.name
        others = self._say("name.some-pages", count=len(gap.items)) if gap.kind == "orphans" else None
        return gap.page or others or self._say("name.other-pages")

    def _searched(self, gap: Gap) -> Iterator[Searched]:
        say = self._say
        if isinstance(gap.need, ApiNeed):
            yield from self._searched_for_api(gap.need, gap)
        elif gap.need:
            yield from self._searched_for_concept(gap.need)
        for dead in gap.links[:MOST_LINKS]:
            yield Searched(dead.page, say(f"found.{dead.reason}", target=clipped(dead.target)), dead.link.line)
        if gap.kind == "orphans":
            yield from (Searched(page, say("found.orphan")) for page in gap.items[:MOST_LINKS])
        if not gap.need and len(gap.items) > MOST_LINKS:
            yield Searched(f"{self._docs_folder}/", say("found.more", count=len(gap.items) - MOST_LINKS))

    def _searched_for_api(self, need: ApiNeed, gap: Gap) -> Iterator[Searched]:
        say, own = self._say, need.own
        ranked = sorted(own.definitions, key=lambda each: (each is not own.best, not own.header_against(each)))
        for definition in ranked[:MOST_OF_A_KIND]:
            yield from self._definition(own, definition)
        if not any(each.file.in_docs for each in own.definitions):
            yield Searched(f"{self._docs_folder}/", say("found.no-definition", count=len(self._docs)))
        if gap.kind == "example":
            yield from (Searched(use.file.path, say("found.snippet"), use.call.line) for use in own.snippets[:1])
        elif gap.impact != "minor" or gap.kind == "page":
            uses = own.snippets[:1] + own.examples[:1]
            yield from map(self._call, uses)
            if len(own.uses) > len(uses):
                yield Searched("./", say("found.more-calls", count=len(own.uses) - len(uses)))
        if gap.kind == "page":
            yield from (Searched(each.file.path, say("found.mention"), each.line) for each in own.mentions)
        if not own.examples:
            count = len(self._survey.repository.examples)
            yield Searched(f"{self._example_folder}/", say("found.no-call", count=count))
        for reference, found in zip(self._survey.references, need.elsewhere, strict=False):
            if found.best:
                yield from self._definition(found, found.best)
            else:
                yield self._call(found.uses[0]) if found.uses else Searched(f"{reference.name}:", say("found.nothing"))

    def _call(self, use: Use) -> Searched:
        return Searched(use.file.path, self._say("found.call", count=len(use.call.arguments)), use.call.line)

    def _definition(self, evidence: ApiEvidence, definition: Definition) -> Iterator[Searched]:
        say, missing, against = self._say, evidence.missing_from(definition), evidence.header_against(definition)
        described = [name for name in evidence.parameters_of(definition) or () if name not in missing]
        sentences = [
            say("found.defined"),
            say("found.documented-as", signature=clipped(str(definition.signature))) if against else "",
            "" if definition.signature else say("found.no-signature"),
            say("found.described", names=say.listed(described)) if described else "",
            say("found.undescribed", names=say.listed(missing)) if missing else "",
            "" if definition.has_returns or evidence.returns_nothing else say("found.no-returns"),
        ]
        yield Searched(definition.file.path, say.sentences(sentences), definition.line)
        if against:
            header, declared = against
            yield Searched(header.path, say("found.declared-as", signature=clipped(str(declared))), declared.line)

    def _searched_for_concept(self, need: ConceptNeed) -> Iterator[Searched]:
        say = self._say

        def sighted(key: str, sighting: Sighting | None) -> Searched | None:
            if sighting is None:
                return None
            return Searched(sighting.file.path, say(key, text=clipped(sighting.text)), sighting.line)

        yield Searched(f"{self._docs_folder}/", say("found.no-concept", count=len(self._docs)))
        unshown = say("found.not-shown", count=len(self._survey.repository.examples))
        yield sighted("found.shown", need.own.shown) or Searched(f"{self._example_folder}/", unshown)
        for reference, found in zip(self._survey.references, need.elsewhere, strict=False):
            nothing = Searched(f"{reference.name}:", say("found.nothing"))
            yield sighted("found.explained", found.documented) or sighted("found.shown", found.shown) or nothing

    def _covers(self, gap: Gap) -> tuple[str, str]:
        """What the docs cover, and what the quick start does."""
        say, need = self._say, gap.need
        if isinstance(need, ApiNeed):
            docs, quick_start = ({file.path for file in files} for files in (self._docs, self._quick_start))
            return self._api_in(need.own, docs), self._api_in(need.own, quick_start)
        if need:
            sightings = (need.own.shown_in_docs, need.own.quick_start)
            docs_cover, quick = (say("covers.shows", place=place(s)) if s else say("covers.nothing") for s in sightings)
            return docs_cover, quick
        pages = {each.page for each in gap.links} if gap.links else set(gap.items)
        affected = next((file.path for file in self._quick_start if file.path in pages), None)
        return say("covers.pages"), say("covers.affected", place=affected) if affected else say("covers.unaffected")

    def _api_in(self, evidence: ApiEvidence, paths: set[str]) -> str:
        defined = sorted(evidence.definitions, key=lambda each: each is not evidence.best)
        for key, found in (("defines", defined), ("calls", evidence.uses)):
            if first := next((each for each in found if each.file.path in paths), None):
                return self._say(f"covers.{key}", place=place(first))
        word = re.compile(whole_word(evidence.name))
        pages = (file for file in self._survey.repository.pages if file.path in paths and evidence.name in file.text)
        naming = next((file.path for file in pages if word.search(file.text)), None)
        return self._say("covers.mentions", place=naming) if naming else self._say("covers.nothing")

    def _faults(self, gap: Gap, group: str) -> Iterator[str]:
        """A sentence for each thing that is wrong, from the messages for what is `missing` or for its `remedy`."""
        say, need, name = self._say, gap.need, self._name(gap)
        if not isinstance(need, ApiNeed) or gap.kind in ("page", "example"):
            yield say(f"{group}.{gap.kind}", name=name, count=len(gap.items))
            return
        if against := next(filter(None, map(need.own.header_against, need.own.definitions)), None):
            yield say(f"{group}.signature", name=name, place=f"{against[0].path}:{against[1].line}")
        if need.own.missing:
            yield say(f"{group}.parameters", name=name, names=say.listed(need.own.missing))
        if "parameters" in gap.items:
            yield say(f"{group}.any-parameters", name=name)
        if "return codes" in gap.items:
            yield say(f"{group}.returns", name=name)

    def _guess(self, gap: Gap) -> str:
        say, need = self._say, gap.need
        if isinstance(need, ApiNeed):
            for use in need.own.uses[:1] or need.best.uses[:1]:
                return say(
                    "guess.call", place=place(use), text=clipped(f"{need.name}({', '.join(use.call.arguments)})")
                )
            missing = need.best.missing
            return say("guess.names", names=say.listed(missing)) if missing else say("guess.compiler")
        return say("guess.shown", place=place(need.best.shown)) if need and need.best.shown else say("guess.trial")

    def _actions(self, gap: Gap) -> Iterator[str]:
        say, need = self._say, gap.need
        if need:
            yield from self._faults(gap, "remedy")
            there = need.best.best if isinstance(need, ApiNeed) else need.best.documented
            if there and need.best is not need.own and need.verdict == "yes":
                yield say("remedy.link", name=self._name(gap), place=there.file.path)
            return
        for dead in gap.links[:MOST_LINKS]:
            yield say("remedy.dead-link", place=f"{dead.page}:{dead.link.line}", target=clipped(dead.target))
        if gap.kind == "orphans":
            yield from (say("remedy.orphan", place=page) for page in gap.items[:MOST_LINKS])
        if len(gap.items) > MOST_LINKS:
            yield say("remedy.more", count=len(gap.items) - MOST_LINKS)

    def _where(self, gap: Gap) -> str:
        need = gap.need
        if gap.kind == "example":
            programs = (use.file.path for each in self._survey.apis.values() for use in each.own.examples)
            return next(iter(Counter(programs).most_common(1)), (f"{self._example_folder}/", 0))[0]
        if need is None:
            return (self._index_over(gap.page) if gap.kind == "orphans" else gap.page) or f"{self._docs_folder}/"
        if isinstance(need, ApiNeed) and need.own.best:
            wrong = filter(need.own.header_against, need.own.definitions)
            return next(wrong, need.own.best).file.path
        missing = (each.path for each in gap.links if each.reason == "missing")
        return next(missing, None) or self._page_for(gap.module)

    def _page_for(self, module: str) -> str:
        """The page that has most of a module's other needs, or else a new one beside the reference pages."""
        survey = self._survey
        defined = [(each, each.own.best.file) for each in survey.apis.values() if each.own.best]
        pages = [file for each, file in defined if each.spec.module == module and each.name not in file.name]
        topic = survey.path.modules[module].topic
        stated = (each.own.documented for each in survey.concepts.values() if each.spec.module == module)
        pages += [each.file for each in stated if each and topic and re.search(f"(?i:{topic})", each.file.name)]
        folders = Counter(posixpath.dirname(file.path) for _, file in defined if file.in_docs).most_common(1)
        new = f"{folders[0][0] if folders else self._docs_folder}/{module}.md"
        ranks = Counter(file.path for file in pages if file.in_docs)
        return max(
            ranks, key=lambda path: (ranks[path], posixpath.dirname(path) == posixpath.dirname(new)), default=new
        )

    def _index_over(self, page: str | None) -> str | None:
        indexes = [file.path for file in self._docs if is_index(file.path)]
        over = [each for each in indexes if page and page.startswith(f"{posixpath.dirname(each)}/")]
        return max(over, key=len, default=None)
