"""Makes the audit's result from a survey and a verification."""

from collections.abc import Iterator, Sequence

from ascsim.audit.gaps import find_gaps
from ascsim.audit.model import (
    ApiRow,
    Audit,
    Blockpoint,
    Completion,
    ConceptRow,
    Searched,
    Share,
    StepRow,
    StepStatus,
    Verification,
)
from ascsim.audit.records import Recorder, place
from ascsim.audit.survey import ApiNeed, ConceptNeed, Survey
from ascsim.audit.words import Words


def assemble(survey: Survey, verification: Verification, words: Words, *, strict_ownership: bool) -> Audit:
    recorder, repository = Recorder(survey, words, strict_ownership=strict_ownership), survey.repository
    blockpoints = [recorder.record(number, gap) for number, gap in enumerate(find_gaps(survey), 1)]
    steps = list(_steps(survey, blockpoints, words))
    whole, seam = _share(steps), _share([each for each in steps if each.seam])
    runtime = _share([each for each in steps if not each.seam])
    return Audit(
        repository=repository.name,
        path=survey.path.name,
        operator=survey.op.name if f"aclnn{survey.op.name}" in survey.apis else None,
        references=[each.name for each in survey.references],
        strict_ownership=strict_ownership,
        read={"pages": len(repository.pages), "examples": len(repository.examples), "headers": len(repository.headers)},
        skipped=[Searched(path, words(f"skipped.{why}")) for path, why in sorted(repository.tree.skipped.items())],
        steps=steps,
        apis=sorted([*map(_row, survey.apis.values()), *_unneeded(survey)], key=lambda row: row.steps[0]),
        concepts=[_concept_row(need, words) for need in survey.concepts.values()],
        blockpoints=blockpoints,
        completion=Completion(whole.steps, whole.done, whole.guessed, whole.blocked, whole.percent, runtime, seam),
        verification=verification,
    )


def _steps(survey: Survey, blockpoints: Sequence[Blockpoint], words: Words) -> Iterator[StepRow]:
    for number, step in enumerate(survey.path.steps, 1):
        here = [each for each in blockpoints if number in each.steps]
        impacts = {each.impact for each in here}
        status: StepStatus = "blocked" if "blocking" in impacts else "guessed" if "partial" in impacts else "done"
        is_seam = any(need.spec.owner != "runtime" for need in survey.needs if number in need.steps)
        yield StepRow(number, words.of(step.title), is_seam, status, [each.id for each in here])


def _share(steps: Sequence[StepRow]) -> Share:
    done, guessed, blocked = (sum(each.status == name for each in steps) for name in ("done", "guessed", "blocked"))
    return Share(len(steps), done, guessed, blocked, round(100 * done / len(steps), 1) if steps else None)


def _row(need: ApiNeed) -> ApiRow:
    evidence, page = need.best, need.best.best
    every = [need.own, *need.elsewhere] if evidence is not need.own else [need.own]
    pages = [*([page] if page else []), *(definition for each in every for definition in each.definitions)]
    is_in_docs = page is not None and page.file.in_docs
    return ApiRow(
        name=need.name,
        steps=need.steps,
        owner=need.spec.owner or "runtime",
        seam=need.spec.owner != "runtime",
        docs=list(dict.fromkeys(each.file.path for each in pages)),
        signature=str(page.signature) if page and page.signature else None,
        missing_parameters=evidence.missing,
        return_codes=bool(page and page.has_returns),
        examples=[use.file.path for each in every for use in each.examples],
        snippets=[use.file.path for each in every for use in each.snippets],
        source="none" if need.verdict == "no" else "reference" if every[1:] else "docs" if is_in_docs else "example",
        can_write=need.verdict,
    )


def _concept_row(need: ConceptNeed, words: Words) -> ConceptRow:
    seen, owner = need.best.documented or need.best.shown, need.spec.owner or "runtime"
    return ConceptRow(
        need.name, words.of(need.spec.title), need.steps, owner, place(seen) if seen else None, need.verdict
    )


def _unneeded(survey: Survey) -> Iterator[ApiRow]:
    for name, steps in survey.unneeded.items():
        if (spec := survey.path.apis[name]).listed_if_unneeded:
            owner = spec.owner or "runtime"
            yield ApiRow(name, steps, owner, owner != "runtime", [], None, [], False, [], [], "none", "not-applicable")
