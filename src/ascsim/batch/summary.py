"""A batch's verdicts in words: a line for each, and the sums."""

from collections import Counter

from ascsim.batch.results import Verdict
from ascsim.diagnose.model import Status
from ascsim.diagnose.sources import readable
from ascsim.diagnose.text import plural, table

LONGEST_REASON = 160
MOST_NAMES = 10


def title(verdict: Verdict) -> str:
    return readable(verdict.name or verdict.source) + (f" [{verdict.chip}]" if verdict.chip else "")


def reasons(verdict: Verdict) -> list[str]:
    """Why it has its status, the chief reason first."""
    errors = [
        f"{each.location.file}:{each.location.line}: {each.message}" if each.location else each.message
        for each in verdict.compile_errors
    ]
    errors += [
        f"{each.location.file}:{each.location.line}: {each.rule}: {each.message}"
        for each in verdict.findings
        if each.severity == "error"
    ]
    errors += [f"ascsim does not implement {name}" for name in verdict.unsupported]
    return [readable(each) for each in errors or filter(None, [verdict.message])]


def suppressions(verdict: Verdict) -> list[str]:
    return [
        readable(f"{each.location.file}:{each.location.line}: {how} {each.rule}: {each.message}")
        for how, findings in (("suppressed", verdict.suppressed_findings), ("known", verdict.known_findings))
        for each in findings
    ]


def one_line(verdict: Verdict) -> str:
    predicted = "" if verdict.time_us is None else f"{verdict.time_us:g} us predicted"
    reason = next(iter(reasons(verdict)), predicted).removeprefix(f"{verdict.source}:").partition("\n")[0]
    reason = f"line {reason}" if reason[:1].isdigit() and reason != predicted else reason.strip()
    hidden = f"({plural(verdict.suppressed, 'finding')} suppressed)" if verdict.suppressed else ""
    known = f"({plural(len(verdict.known_findings), 'finding')} known)" if verdict.known_findings else ""
    details = " ".join(filter(None, [reason[:LONGEST_REASON].strip(), hidden, known]))
    return f"{verdict.status:<14} {title(verdict)}{f': {details}' if details else ''}".replace("\n", " ")


class Tally:
    """Counts jobs, not findings."""

    def __init__(self) -> None:
        self.statuses = Counter[Status]()
        self.wrong = 0
        self._rules = Counter[tuple[str, str]]()
        self._lacked = Counter[str]()
        self._suppressed = Counter[str]()
        self._suppressing = 0
        self._known = Counter[str]()
        self._knowing = 0

    def add(self, verdict: Verdict) -> None:
        self.statuses[verdict.status] += 1
        self.wrong += verdict.is_wrong
        self._rules.update({(each.severity, each.rule) for each in verdict.findings})
        self._lacked.update(set(verdict.unsupported))
        self._suppressed.update({each.rule for each in verdict.suppressed_findings})
        self._suppressing += verdict.suppressed > 0
        self._known.update({each.rule for each in verdict.known_findings})
        self._knowing += bool(verdict.known_findings)

    def text(self, total: int) -> str:
        counts, done = self.statuses, self.statuses.total()
        jobs = plural(total, "job") if done == total else f"{done} of {plural(total, 'job')}"
        unjudged = f", {counts[Status.UNSUPPORTED]} that ascsim cannot judge" if counts[Status.UNSUPPORTED] else ""
        rules = sorted(self._rules.items(), key=lambda each: (each[0][0], -each[1], each[0][1]))
        lacked = sorted(self._lacked.items(), key=lambda each: (-each[1], each[0]))[:MOST_NAMES]
        sections = {
            "Status": [(each.value, counts[each]) for each in Status if counts[each]],
            "Rule": [(rule if kind == "error" else f"{rule} ({kind})", count) for (kind, rule), count in rules],
            "Suppressed": sorted(self._suppressed.items(), key=lambda each: (-each[1], each[0])),
            "Known": sorted(self._known.items(), key=lambda each: (-each[1], each[0])),
            "Unsupported": lacked,
        }
        hidden = f"; {self._suppressing} with suppressed findings" if self._suppressing else ""
        hidden += f"; {self._knowing} with findings known from the baseline" if self._knowing else ""
        lines = [f"{jobs}: {counts[Status.OK]} right, {self.wrong} wrong{unjudged}{hidden}"]
        for heading, rows in sections.items():
            if rows:
                lines += ["", *table([[heading, "Jobs"], *([name, f"{count:>4}"] for name, count in rows)])]
        return "\n".join(lines)
