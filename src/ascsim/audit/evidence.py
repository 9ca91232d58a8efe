"""What one repository says of an API or a concept."""

import re
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import islice
from typing import Literal

from ascsim.audit.code import Call, Signature, whole_word
from ascsim.audit.definitions import Definition, in_page, in_source, might_define
from ascsim.audit.markdown import Block
from ascsim.audit.path import Concept
from ascsim.audit.repository import File, Sources, without_hash_comments

Verdict = Literal["yes", "guess", "no"]
VERDICTS: tuple[Verdict, ...] = ("yes", "guess", "no")
MOST_FROM_REFERENCE = 3
MOST_MENTIONS = 3


@dataclass(frozen=True)
class Use:
    file: File
    call: Call


@dataclass(frozen=True)
class Sighting:
    file: File
    line: int
    text: str


@dataclass
class ApiEvidence:
    """`snippets` are calls in pages, `examples` are calls in programs, and `declared` is what the headers have."""

    name: str
    usual_parameters: Sequence[str] | None
    definitions: list[Definition] = field(default_factory=list)
    snippets: list[Use] = field(default_factory=list)
    examples: list[Use] = field(default_factory=list)
    mentions: list[Sighting] = field(default_factory=list)
    declared: list[tuple[File, Signature]] = field(default_factory=list)

    @property
    def uses(self) -> list[Use]:
        return self.examples + self.snippets

    @cached_property
    def best(self) -> Definition | None:
        """C++ overloads do not make up for the plain function's page, nor an example's README for the docs."""

        def rank(each: Definition) -> tuple[bool, bool, int, bool, bool]:
            is_overload = bool(each.signature and each.signature.is_template)
            faults = len(self.missing_from(each)) + bool(self.header_against(each))
            return is_overload, not each.file.in_docs, faults, not each.has_returns, each.signature is None

        return min(self.definitions, key=rank, default=None)

    def header_against(self, definition: Definition) -> tuple[File, Signature] | None:
        """The declaration that a page's signature should match, if it matches none."""
        ours = definition.signature
        if ours is None or not self.declared or any(ours.agrees_with(theirs) for _, theirs in self.declared):
            return None
        alike = [each for each in self.declared if each[1].is_template == ours.is_template]
        return min(alike, key=lambda each: abs(len(each[1].parameters) - len(ours.parameters)), default=None)

    def parameters_of(self, definition: Definition | None) -> Sequence[str] | None:
        """From the page's signature, unless the header has more; else from the header; else from the path."""
        documented = definition and definition.signature
        declared = next((each for _, each in self.declared if not each.is_template), None)
        if definition and documented:
            against = self.header_against(definition)
            declared = against[1] if against and len(against[1].parameters) > len(documented.parameters) else None
        for signature in (declared, documented):
            if signature and all(each.name for each in signature.parameters if each.type != "..."):
                return [each.name for each in signature.parameters if each.name]
        if self.usual_parameters is None and self.uses:
            return [f"#{number}" for number, _ in enumerate(self.uses[0].call.arguments, 1)]
        return self.usual_parameters

    def missing_from(self, definition: Definition | None) -> list[str]:
        names = self.parameters_of(definition) or []
        described = {name.lower() for name in definition.described} if definition else set()
        if names and names[0] == "#1":
            return list(names[len(described) :])
        return [name for name in names if name.lower() not in described]

    @cached_property
    def missing(self) -> list[str]:
        return self.missing_from(self.best)

    @property
    def returns_nothing(self) -> bool:
        return bool(self.best and self.best.signature and self.best.signature.result == "void")

    @cached_property
    def verdict(self) -> Verdict:
        if self.best is None:
            return "guess" if self.uses else "no"
        is_known = self.parameters_of(self.best) is not None or bool(self.best.described)
        return "yes" if is_known and not self.missing and not self.header_against(self.best) else "guess"


def api_evidence(
    sources: Sources, name: str, parameters: Sequence[str] | None, other_apis: Collection[str], *, is_reference: bool
) -> ApiEvidence:
    """A reference may use an API thousands of times, so only its first few uses are read."""
    most = MOST_FROM_REFERENCE if is_reference else None
    pages = [file for file in sources.pages if name in file.text]
    found = ApiEvidence(name, parameters)
    for file in pages:
        if not is_reference or might_define(file, name):
            found.definitions += in_page(file, name, parameters or (), other_apis)
    word = re.compile(whole_word(name))
    calling: Iterable[File] = (file for file in sources.examples if name in file.text and word.search(file.text))
    if not is_reference:
        calling = list(calling)
        found.definitions += (each for file in calling for each in in_source(file, name))
        if sources.says_what_all_return:
            found.definitions = [
                replace(each, has_returns=True) if _gives_code(each) else each for each in found.definitions
            ]
    uses = (Use(file, calls[0]) for file in calling if (calls := file.code.calls(name)))
    found.examples = list(islice(uses, most))
    found.snippets = list(
        islice(filter(None, (_snippet(file, name) for file in pages if word.search(file.text))), most)
    )
    found.declared = [(file, each) for file in sources.headers for each in file.code.signatures(name)]
    if not is_reference:
        used = {each.file.path for each in found.definitions} | {each.file.path for each in found.uses}
        rest = (file for file in (*sources.pages, *sources.examples) if file.path not in used and name in file.text)
        sightings = (_sighting(file, file.text, each) for file in rest if (each := word.search(file.text)))
        found.mentions = list(islice(sightings, MOST_MENTIONS))
    return found


def _gives_code(definition: Definition) -> bool:
    return definition.file.in_docs and not (definition.signature and "*" in definition.signature.result)


def _snippet(file: File, name: str) -> Use | None:
    calls = (call for block in file.page.blocks if name in block.text for call in block.code.calls(name))
    return next((Use(file, call) for call in calls), None)


def _sighting(file: File, text: str, found: re.Match[str], first_line: int = 1) -> Sighting:
    return Sighting(file, first_line + text.count("\n", 0, found.start()), found[0])


@dataclass(frozen=True)
class ConceptEvidence:
    """The first place in the docs, and the first in an example, which may be code in the docs."""

    concept: Concept
    documented: Sighting | None
    shown: Sighting | None
    shown_in_docs: Sighting | None = None
    quick_start: Sighting | None = None

    @property
    def verdict(self) -> Verdict:
        if self.documented or (self.shown and self.concept.example_is_enough):
            return "yes"
        return "guess" if self.shown else "no"


def concept_evidence(sources: Sources, concept: Concept, topic: str = "", *, is_reference: bool) -> ConceptEvidence:
    """Pages whose names match the `topic` are read first."""
    on_topic = re.compile(topic, re.IGNORECASE).search
    docs = [file for file in sources.pages if file.in_docs]
    docs.sort(key=lambda file: (file.is_troubleshooting, not on_topic(file.name)))
    rest = [*(file for file in sources.pages if not file.in_docs), *sources.examples]
    names = concept.named
    if concept.example_is_enough:
        # An example with the first name is better to cite than a page with the last.
        names = next(([each] for each in names if any(named(docs + rest, each))), names)

    def first(files: Sequence[File]) -> Sighting | None:
        if concept.named:
            return next((each for pattern in names for each in named(files, pattern)), None)
        return next(_shown(files, concept.shown), None) or next(_explained(files, concept.explained), None)

    documented = first(docs) if concept.named else next(_explained(docs, concept.explained), None)
    if is_reference:
        return ConceptEvidence(concept, documented, None if documented else first(rest))
    if documented and documented.file.is_troubleshooting and concept.example_is_enough and first(rest):
        documented = None
    in_docs = next(_shown(docs, concept.shown), None)
    quick_start = first([file for file in docs + rest if file.is_quick_start])
    return ConceptEvidence(concept, documented, first(rest) or in_docs, in_docs, quick_start)


def _live(block: Block) -> str:
    return (block.code.live or without_hash_comments(block.text)) if block.kind == "code" else block.text


def named(files: Iterable[File], pattern: str) -> Iterator[Sighting]:
    """Where each file first has a name, outside the comments of code."""
    quick = re.compile(pattern)
    whole = re.compile(rf"(?<![A-Za-z0-9_])(?:{_unflagged(pattern)})(?![A-Za-z0-9_])", quick.flags)
    for file in files:
        # Markdown may escape underscores.
        if quick.search(file.text) or ("\\_" in file.text and quick.search(file.text.replace("\\_", "_"))):
            parts = ((_live(block), block.line) for block in file.page.blocks) if file.is_page else [(file.live, 1)]
            found = (_sighting(file, text, each, line) for text, line in parts if (each := whole.search(text)))
            yield from islice(found, 1)


def _unflagged(pattern: str) -> str:
    return re.sub(r"^\(\?[a-z]+\)", "", pattern)


def _explained(files: Iterable[File], patterns: Sequence[str]) -> Iterator[Sighting]:
    compiled = [re.compile(pattern) for pattern in patterns]
    for file in files:
        if file.is_page and compiled[0].search(file.text):
            for line, text in file.page.passages:
                if all(each.search(text) for each in compiled):
                    yield Sighting(file, line, text)


def _shown(files: Iterable[File], patterns: Sequence[str]) -> Iterator[Sighting]:
    compiled = [re.compile(pattern) for pattern in patterns]
    for file in files if compiled else ():
        if all(each.search(file.text) for each in compiled):
            blocks = (block for block in file.page.blocks if block.kind == "code") if file.is_page else ()
            for text, line in [(_live(block), block.line) for block in blocks] if file.is_page else [(file.live, 1)]:
                if all(each.search(text) for each in compiled) and (found := compiled[0].search(text)):
                    seen = _sighting(file, text, found, line)
                    yield Sighting(file, seen.line, text.split("\n")[seen.line - line].strip())
