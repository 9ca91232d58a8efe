"""Gathers the evidence for each need of a path, from the repository and, for what others own, from references."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

from ascsim.audit.evidence import VERDICTS, ApiEvidence, ConceptEvidence, Verdict, api_evidence, concept_evidence
from ascsim.audit.navigation import follow_links
from ascsim.audit.path import Api, Concept, Op, PathFile
from ascsim.audit.repository import Reference, Repository


@dataclass(frozen=True)
class ApiNeed:
    """`steps` are numbered from 1. `elsewhere` has an entry for each reference, if they were searched."""

    spec: Api
    steps: list[int]
    own: ApiEvidence
    elsewhere: list[ApiEvidence]

    @property
    def name(self) -> str:
        return self.own.name

    @cached_property
    def best(self) -> ApiEvidence:
        return min([self.own, *self.elsewhere], key=lambda each: VERDICTS.index(each.verdict))

    @property
    def verdict(self) -> Verdict:
        return self.best.verdict


@dataclass(frozen=True)
class ConceptNeed:
    name: str
    spec: Concept
    steps: list[int]
    own: ConceptEvidence
    elsewhere: list[ConceptEvidence]

    @cached_property
    def best(self) -> ConceptEvidence:
        return min([self.own, *self.elsewhere], key=lambda each: VERDICTS.index(each.verdict))

    @property
    def verdict(self) -> Verdict:
        return self.best.verdict


Need = ApiNeed | ConceptNeed


class Survey:
    """`apis` and `concepts` are by the path's names. `unneeded` are the APIs that this operator can do without."""

    def __init__(self, path: PathFile, op: Op, repository: Repository, references: Sequence[Reference]) -> None:
        self.path, self.op, self.repository, self.references = path, op, repository, references
        api_steps: dict[str, list[int]] = {}
        concept_steps: dict[str, list[int]] = {}
        for number, step in enumerate(path.steps, 1):
            for name in dict.fromkeys(step.apis):
                api_steps.setdefault(name, []).append(number)
            for name in dict.fromkeys(step.concepts):
                concept_steps.setdefault(name, []).append(number)
        self._names = {*api_steps, *(other for name in api_steps for other in path.apis[name].alternatives)}
        self.apis = {name: self._api(name, steps) for name, steps in api_steps.items() if not path.apis[name].when}
        taken = " ".join(self._operator_types()).replace("*", " ").split()
        for name, steps in api_steps.items():
            if path.apis[name].when in taken:
                self.apis[name] = self._api(name, steps)
        self.unneeded = {name: steps for name, steps in api_steps.items() if name not in self.apis}
        self.apis = {name: self.apis[name] for name in api_steps if name in self.apis}
        self.concepts = {name: self._concept(name, steps) for name, steps in concept_steps.items()}
        self.navigation = follow_links(repository)

    @property
    def needs(self) -> list[Need]:
        return [*self.apis.values(), *self.concepts.values()]

    def api(self, name: str) -> ApiNeed:
        """An API of the path, or any other, which the verification of a user's path may call."""
        known = next((need for need in self.apis.values() if need.name == name), None)
        return known or self._api(name, [])

    def _operator_types(self) -> Iterator[str]:
        need = self.apis.get(f"aclnn{self.op.name}GetWorkspaceSize")
        if need and need.best.best and need.best.best.signature:
            yield from (each.type for each in need.best.best.signature.parameters)
        if self.op.known:
            yield from (each.c_type for each in self.op.known.declared)

    def _api(self, name: str, steps: list[int]) -> ApiNeed:
        spec = self.path.apis.get(name, Api())
        choices = [
            api_evidence(self.repository, each, spec.parameters, self._names, is_reference=False)
            for each in (name, *spec.alternatives)
        ]
        # Another call stands in only if the usual one cannot be written, or if it alone has an example.
        usual, best = choices[0], min(choices, key=lambda each: (VERDICTS.index(each.verdict), not each.examples))
        own = usual if usual.definitions and usual.verdict != "yes" else best
        looks_elsewhere = spec.owner != "runtime" and own.verdict != "yes"
        elsewhere = [
            api_evidence(each, own.name, spec.parameters, self._names, is_reference=True)
            for each in (self.references if looks_elsewhere else ())
        ]
        return ApiNeed(spec, steps, own, elsewhere)

    def _concept(self, name: str, steps: list[int]) -> ConceptNeed:
        spec = self.path.concepts[name]
        own = concept_evidence(self.repository, spec, self.path.modules[spec.module].topic, is_reference=False)
        references = self.references if spec.owner != "runtime" and own.verdict != "yes" else ()
        return ConceptNeed(
            name, spec, steps, own, [concept_evidence(each, spec, is_reference=True) for each in references]
        )
