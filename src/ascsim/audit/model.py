"""An audit's result, as audit.json has it. Its sentences are in one language."""

from typing import Literal

from msgspec import Struct

from ascsim.audit.path import Impact, Owner

SCHEMA = 1

Type = Literal["runtime-defect", "seam-gap", "experience", "external-knowledge"]
Priority = Literal["P0", "P1"]
StepStatus = Literal["done", "guessed", "blocked"]


class ApiRow(Struct):
    name: str
    steps: list[int]
    owner: Owner
    seam: bool
    docs: list[str]  # The best page first.
    signature: str | None
    missing_parameters: list[str]
    return_codes: bool
    examples: list[str]
    snippets: list[str]  # Pages whose code calls it.
    source: Literal["docs", "example", "reference", "none"]
    can_write: Literal["yes", "guess", "no", "not-applicable"]


class ConceptRow(Struct):
    name: str
    title: str
    steps: list[int]
    owner: Owner
    found: str | None  # As FILE:LINE.
    known: Literal["yes", "guess", "no"]


class Searched(Struct):
    path: str
    found: str
    line: int | None = None


class Remedy(Struct):
    what: list[str]
    where: str
    owner: Owner
    module: str


class Blockpoint(Struct, kw_only=True):
    """`key` and `items` say what is wrong in words that stay the same from one audit to the next."""

    id: int
    key: str
    items: list[str]
    type: Type
    impact: Impact
    priority: Priority
    step: int
    steps: list[int]
    apis: list[str]
    title: str
    trying: str
    searched: list[Searched]
    docs_cover: str
    quick_start_covers: str
    missing: str
    chain_breaks: str | None
    guess: str | None
    remedy: Remedy


class StepRow(Struct):
    number: int
    title: str
    seam: bool
    status: StepStatus
    blockpoints: list[int]


class Share(Struct):
    steps: int
    done: int
    guessed: int
    blocked: int
    percent: float | None


class Completion(Share):
    runtime: Share
    seam: Share


class Symbol(Struct):
    """`confirmed_in` is None for one that is unknown."""

    name: str
    confirmed_in: str | None


class Verification(Struct):
    passed: bool
    status: Literal["passed", "failed", "unknown-symbols", "not-run", "no-program"]
    reason: str
    symbols: list[Symbol] = []
    unknown: list[str] = []
    output: list[str] = []


class Fixed(Struct):
    key: str
    title: str
    priority: Priority


class Changes(Struct):
    """Against a baseline. `new` are the ids of blockpoints that are new or worse."""

    new: list[int]
    fixed: list[Fixed]


class Audit(Struct, kw_only=True):
    schema: int = SCHEMA
    repository: str
    path: str
    operator: str | None
    references: list[str]
    strict_ownership: bool
    read: dict[str, int]
    skipped: list[Searched]
    steps: list[StepRow]
    apis: list[ApiRow]
    concepts: list[ConceptRow]
    blockpoints: list[Blockpoint]
    completion: Completion
    verification: Verification
    baseline: Changes | None = None

    @property
    def reported(self) -> list[Blockpoint]:
        return [each for each in self.blockpoints if self.baseline is None or each.id in self.baseline.new]
