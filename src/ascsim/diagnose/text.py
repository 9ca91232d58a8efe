"""Findings as text, with their source quoted."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from ascsim.diagnose.model import (
    CompileError,
    Finding,
    Location,
    Mismatch,
    Operand,
    Related,
    Result,
    Step,
    Suspect,
    Unsupported,
)
from ascsim.diagnose.sources import source_line
from ascsim.language import counted, later, retold, say, translated
from ascsim.language.setting import display_width as display_width
from ascsim.language.setting import wrap

WIDTH = 100
LONGEST_QUOTE = 200
MOST_CALLERS = 6
MOST_FINDINGS = 50
_COLOURS = {"error": "1;31", "warning": "1;33", "frame": "1;34", "strong": "1"}
_ON_DEVICE = {
    "exception": later("the kernel stops with an exception"),
    "hang": later("the kernel hangs until it times out"),
    "wrong-data": later("no error is raised, and results can be wrong"),
    "harmless": later("this is probably harmless"),
}
_ACCESSES = {
    "read": later("reads {operand}"),
    "write": later("writes {operand}"),
    "update": later("updates {operand}"),
    "atomic": later("atomics {operand}"),
}


@dataclass(frozen=True)
class _Mark:
    location: Location
    label: str
    word: str
    is_primary: bool


def printable(text: str) -> str:
    """Text from a user's file, without what would steer a terminal."""
    return re.sub(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]", "\ufffd", text)


def _span(line: str, word: str) -> tuple[int, int]:
    """What to underline: the call of `word` if the line has one, else all its code."""
    code = re.split(r"//|/\*", line)[0].rstrip() or line.rstrip()
    found = re.search(rf"(?<!\w){re.escape(word)}(?!\w)", code) if word else None
    if found is None:
        return len(code) - len(code.lstrip()), len(code)
    depth = 0
    if not code[found.end() :].lstrip().startswith(("(", "<")):
        return found.span()
    for position in range(found.end(), len(code)):
        depth += (code[position] == "(") - (code[position] == ")")
        if code[position] == ")" and depth <= 0:
            return found.start(), position + 1 if depth == 0 else found.end()
    return found.start(), len(code) if depth else found.end()


def plural(count: int, noun: str) -> str:
    return f"{count} {noun}{'' if count == 1 else 's'}"


def listed(items: Iterable[str]) -> str:
    return say(", ").join(items)


class TextRenderer:
    """Renders with or without colour. The tags that start a heading stay English, because editors look for them."""

    def __init__(self, *, colour: bool = False) -> None:
        self._colour = colour

    def _paint(self, style: str, text: str) -> str:
        return f"\x1b[{_COLOURS[style]}m{text}\x1b[0m" if self._colour else text

    def _heading(self, severity: str, tag: str, message: str) -> str:
        return self._paint(severity, tag) + self._paint("strong", f": {printable(message)}")

    def result(self, result: Result, shown: Sequence[Finding] | None = None) -> str:
        """All that there is to say about a result: nothing, for a clean one."""
        blocks = self.findings(result.findings if shown is None else shown)
        blocks += [self._unsupported(each) for each in dict.fromkeys(result.unsupported)]
        blocks += [self._compile_error(each) for each in result.compile_errors]
        blocks += map(self._mismatch, result.mismatches)
        # A program that fails after a finding or an "unsupported" fails because of it.
        if message := result.build_error or (result.status == "program-failed" and result.failure):
            first, _, rest = message.partition("\n")
            blocks.append(f"{self._heading('error', 'error', retold(first))}\n{printable(rest)}".rstrip())
        blocks += filter(None, [terms_of(result.findings), self._summary(result)])
        return "\n\n".join(blocks) + "\n" if blocks else ""

    def findings(self, findings: Sequence[Finding]) -> list[str]:
        """A block for each, in order. Of a flood it keeps each rule's first, then errors, and counts the rest."""
        firsts = {(each.rule, each.severity): place for place, each in reversed(list(enumerate(findings)))}.values()
        ranked = sorted(range(len(findings)), key=lambda at: (at not in firsts, findings[at].severity != "error"))
        blocks = [self.finding(findings[at]) for at in sorted(ranked[:MOST_FINDINGS])]
        if left_out := Counter(findings[at].rule for at in ranked[MOST_FINDINGS:]):
            counts = ", ".join(f"{count} {rule}" for rule, count in left_out.most_common())
            blocks.append(say("Not shown: {counts}. `--json FILE` has every finding.", counts=counts))
        return blocks

    def _summary(self, result: Result) -> str:
        errors = [finding for finding in result.findings if finding.severity == "error"]
        warnings = len(result.findings) - len(errors)
        parts = [counted("{count} error", "{count} errors", len(errors))] if errors else []
        parts += [counted("{count} warning", "{count} warnings", warnings)] if warnings else []
        parts += [say("{count} suppressed", count=len(result.suppressed))] if result.suppressed else []
        parts += [say("{count} known from the baseline", count=len(result.known))] if result.known else []
        counts = listed(parts)
        if result.findings:
            rule = (errors or result.findings)[0].rule
            counts = say("{counts}; `ascsim explain {rule}` says more", counts=counts, rule=rule)
        return f"ascsim: {counts}" if parts else ""

    def _mismatch(self, mismatch: Mismatch) -> str:
        heading = self._heading("error", "wrong result", say("the program's differs from {file}", file=mismatch.file))
        return "\n  ".join([heading, *map(printable, mismatch.message.splitlines()), *suspect_lines(mismatch.suspects)])

    def _unsupported(self, unsupported: Unsupported) -> str:
        message = say("ascsim does not implement {name}", name=unsupported.name)
        notes = (say("this is a limit of ascsim, not a fault in the source"),)
        word = unsupported.name.split(" ")[0]
        return self._compile_error(CompileError(message, unsupported.location, word, notes=notes), "unsupported")

    def _compile_error(self, error: CompileError, tag: str = "error") -> str:
        lines = [self._heading("error", tag, error.message)]
        margin = len(str(error.location.line)) if error.location else 1
        lines += self._quote([_Mark(error.location, "", error.word, True)] if error.location else [], "error", margin)
        for note in error.notes:
            lines += self._note(margin, say("note"), note)
        return "\n".join(lines + (self._note(margin, say("help"), retold(error.help)) if error.help else []))

    def finding(self, finding: Finding) -> str:
        marks = [_Mark(finding.location, finding.label, finding.word, True)]
        marks += [_Mark(each.location, each.label, each.word, False) for each in finding.related]
        margin = max(len(str(mark.location.line)) for mark in marks)
        lines = [self._heading(finding.severity, f"{finding.severity}[{finding.rule}]", finding.message)]
        lines += self._quote(marks, finding.severity, margin)
        for title, text in self._notes(finding):
            lines += self._note(margin, title, text)
        if finding.trace:
            about = say("the last instructions of {core}, oldest first", core=finding.trace[-1].core)
            lines += self._note(margin, say("trace"), about)
            lines += [" " * (margin + 5) + line for line in _trace_table(finding.trace)]
        return "\n".join(lines)

    def account(self, tag: str, message: str, places: Sequence[Related], notes: Sequence[tuple[str, str]]) -> str:
        """Lines that belong together and are no fault, in their order."""
        margin = max((len(str(each.location.line)) for each in places), default=1)
        marks = [_Mark(each.location, each.label, each.word, False) for each in places]
        lines = [self._heading("frame", tag, message), *self._quote(marks, "frame", margin)]
        return "\n".join(lines + [line for title, text in notes for line in self._note(margin, title, text)])

    def _notes(self, finding: Finding) -> list[tuple[str, str]]:
        # The outermost is the user's own, however deep a library is.
        callers = (*finding.stack[: MOST_CALLERS - 1], *finding.stack[MOST_CALLERS - 1 :][-1:])
        notes = [(say("called from"), str(frame)) for frame in callers]
        if not finding.location.line:
            notes.append((say("note"), say("the code here has no line table; compile it with -g, and do not strip it")))
        where = [say("in kernel `{kernel}`", kernel=finding.kernel)] if finding.kernel else []
        where += [say("on core {core}", core=finding.core)] if finding.core else []
        where += [say("in thread {thread}", thread=finding.thread)] if finding.thread else []
        where += [say("{count} times in all", count=finding.count)] if finding.count > 1 else []
        notes += [(say("seen"), listed(where))] if where else []
        effect = translated(_ON_DEVICE.get(finding.on_device or "", ""))
        if finding.on_device == "hang" and finding.severity == "warning":
            effect = say("the kernel may hang")
        elif finding.rule == "unchecked" or (finding.rule == "timeout" and finding.severity == "warning"):
            effect = ""
        elif finding.rule == "not-on-device" and finding.on_device == "harmless":
            is_sure = finding.severity == "error"
            effect = say("the compiler refuses this") if is_sure else say("the compiler probably refuses this")
        elif finding.acl_error and finding.on_device in ("exception", "hang") and finding.kernel:
            effect = say("{effect}, and the next synchronisation returns {code}", effect=effect, code=finding.acl_error)
        elif finding.acl_error:
            effect = say("the call returns {code}", code=finding.acl_error)
        notes += [(say("on a device"), effect)] if effect else []
        return notes + ([(say("help"), finding.help)] if finding.help else [])

    def _note(self, margin: int, title: str, text: str) -> list[str]:
        indent = " " * (margin + display_width(title) + 5)
        room = display_width(text) + 1 if title == say("called from") else WIDTH - len(indent)
        first, *rest = wrap(printable(text), room)
        lead = f"{' ' * margin} {self._paint('frame', '=')} {self._paint('strong', title)}: "
        return [lead + first, *(indent + line for line in rest)]

    def _quote(self, marks: list[_Mark], severity: str, margin: int) -> list[str]:
        """Each place under its own FILE:LINE, so that an editor can jump to any of them."""
        bar = self._paint("frame", f"{' ' * margin} |")
        lines = []
        for location in dict.fromkeys(mark.location for mark in marks):
            here = [mark for mark in dict.fromkeys(marks) if mark.location == location]
            arrow = "-->" if here[0].is_primary else ":::"
            lines.append(f"{' ' * margin}{self._paint('frame', arrow)} {printable(str(location))}")
            text = source_line(location)
            if text is None:
                lines += [f"{bar} {printable(mark.label)}" for mark in here if mark.label]
                continue
            text = printable(text.expandtabs(4))[:LONGEST_QUOTE].rstrip()
            lines += [bar, f"{self._paint('frame', f'{location.line:>{margin}} |')} {text}"]
            for mark in here:
                start, end = _span(text, mark.word)
                stroke = ("^" if mark.is_primary else "-") * max(1, display_width(text[start:end]))
                underline = f"{stroke} {printable(mark.label)}".rstrip()
                style = severity if mark.is_primary else "frame"
                lines.append(f"{bar} {' ' * display_width(text[:start])}{self._paint(style, underline)}")
            lines.append(bar)
        return lines


def terms_of(findings: Sequence[Finding]) -> str:
    """What the hardware's terms in them mean. It comes once, after them all."""
    if not findings:
        return ""
    from ascsim.diagnose.terms import glossary

    return glossary(findings[:MOST_FINDINGS], WIDTH)


def bytes_counted(count: int) -> str:
    return counted("{count} byte", "{count} bytes", count)


def suspect_lines(suspects: Sequence[Suspect]) -> list[str]:
    lines = []
    for each in suspects:
        lines += [f"suspect: {each.location}: {(source_line(each.location) or '').strip()[:LONGEST_QUOTE]}"]
        lines += wrap(each.reason, WIDTH, "  ", "  ")
    return [*map(printable, lines)]


def table(rows: list[list[str]]) -> list[str]:
    """Rows with their columns lined up."""
    widths = [max(map(display_width, column)) for column in zip(*rows)]
    padded = ([cell + " " * (width - display_width(cell)) for cell, width in zip(row, widths)] for row in rows)
    return [printable("  ".join(row).rstrip()) for row in padded]


def _trace_table(steps: tuple[Step, ...]) -> list[str]:
    rows = []
    for step in steps:
        details = filter(None, [retold(step.detail), *map(_operand, step.operands)])
        rows.append([str(step.location), step.pipe, retold(step.api), listed(details)])
    return table(rows)


def _operand(operand: Operand) -> str:
    size = bytes_counted(operand.bytes)
    size = say("{size} in {count} runs", size=size, count=operand.runs) if operand.runs > 1 else size
    what = f"{operand.name} {operand.memory}+{operand.offset} ({size})"
    return translated(_ACCESSES.get(operand.access, "{operand}")).format(operand=what)
