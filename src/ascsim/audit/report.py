"""report.md and todo.md. Every string passes through `text` or stands in a box, so none becomes markup."""

import re
from collections.abc import Iterable, Iterator, Sequence

from ascsim.audit.model import Audit, Blockpoint, Searched
from ascsim.audit.words import Words
from ascsim.language.setting import wrap

BOX_WIDTH = 100
_ENTITIES = {"&": "&amp;", "<": "&lt;", ">": "&gt;"}
# Underscores inside a word are safe. Hosts turn addresses and @names into links.
_MARKUP = re.compile(r"[\\`*\[\]|~$@&<>]|(?<![^\W_])_|_(?![^\W_])|:(?=//)|(?<=www)\.|^[#+=-]|#$", re.I)


def _one_line(plain: object) -> str:
    return re.sub(r"[\x00-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]", "\ufffd", " ".join(str(plain).split()))


def text(plain: object) -> str:
    line = _MARKUP.sub(lambda found: _ENTITIES.get(found[0], f"\\{found[0]}"), _one_line(plain))
    return re.sub(r"^(\d+)([.)])(?!\S)", r"\1\\\2", line)


def _table(columns: str, rows: Iterable[Sequence[object]]) -> list[str]:
    titles = columns.split("|")
    return [f"| {' | '.join(each)} |" for each in (titles, ["---"] * len(titles), *(list(map(text, r)) for r in rows))]


def _section(title: str, *parts: Sequence[str], level: int = 2) -> list[str]:
    return [f"{'#' * level} {text(title)}", "", *(line for part in parts if part for line in (*part, ""))]


def _field(say: Words, key: str, value: object = "") -> str:
    return f"- **{text(say(key))}**{say('mark.colon')}{text(value)}".rstrip()


def _numbers(say: Words, ids: Iterable[int]) -> str:
    return say.listed(f"B{each}" for each in ids)


def render_report(audit: Audit, say: Words) -> str:
    path = f"{audit.path} (aclnn{audit.operator})" if audit.operator else audit.path
    about = [say("report.about", path=path, **audit.read)]
    about += [say("report.references", names=say.listed(audit.references))] if audit.references else []
    lines = _section(say("report.title", repository=audit.repository), [text(say.sentences(about))], level=1)
    lines += _completion(audit, say) + _break_map(audit, say) + _apis(audit, say)
    nothing = [text(say("report.none"))]
    lines += _section(say("report.new" if audit.baseline else "report.blockpoints"), [] if audit.reported else nothing)
    for blockpoint in audit.reported:
        title = f"B{blockpoint.id} ({blockpoint.priority}) {blockpoint.title}"
        lines += _section(title, _boxed(audit, blockpoint, say), level=3)
    if audit.baseline:
        fixed = [f"- {each.priority} {text(each.title)}" for each in audit.baseline.fixed]
        lines += _section(say("report.fixed"), fixed or nothing)
    lines += _verification(audit, say)
    if audit.skipped:
        lines += _section(say("report.skipped"), [f"- {text(_searched(each))}" for each in audit.skipped])
    return "\n".join(lines)


def _completion(audit: Audit, say: Words) -> list[str]:
    shares = {"all": audit.completion, "runtime": audit.completion.runtime, "seam": audit.completion.seam}
    rows = [
        [say(f"report.{name}"), each.steps, each.done, each.guessed, each.blocked, f"{each.percent}%"]
        for name, each in shares.items()
        if each.steps
    ]
    table = _table(say("report.completion-columns"), rows)
    return _section(say("report.completion"), table, [text(say("report.not-done"))])


def _break_map(audit: Audit, say: Words) -> list[str]:
    marks = {"done": "✓", "guessed": "?", "blocked": "✗"}
    chain = " → ".join(f"{each.number} {marks[each.status]}" for each in audit.steps)
    reported = {each.id for each in audit.reported}
    rows = [
        [
            each.number,
            each.title,
            say("report.seam" if each.seam else "report.runtime"),
            f"{marks[each.status]} {say(f'label.{each.status}')}",
            _numbers(say, (number for number in each.blockpoints if number in reported)),
        ]
        for each in audit.steps
    ]
    return _section(say("report.map"), [chain], _table(say("report.map-columns"), rows))


def _apis(audit: Audit, say: Words) -> list[str]:
    def first_of(paths: Sequence[str]) -> str:
        return say("report.and-more", first=paths[0], count=len(paths) - 1) if paths[1:] else "".join(paths)

    rows = [
        [
            each.name,
            "●" if each.seam else "",
            first_of(each.docs),
            say.listed(each.missing_parameters),
            first_of(each.examples + each.snippets),
            say(f"label.{each.source}"),
            say(f"label.{each.can_write}"),
        ]
        for each in audit.apis
    ]
    concepts = [
        [each.title, "" if each.owner == "runtime" else "●", each.found or "", say(f"label.{each.known}")]
        for each in audit.concepts
    ]
    tables = [
        _table(say(f"report.{name}-columns"), each) for name, each in (("api", rows), ("concept", concepts)) if each
    ]
    return _section(say("report.apis"), *tables)


def _searched(each: Searched) -> str:
    return f"{each.path}{f':{each.line}' if each.line else ''} — {each.found}"


def _step(audit: Audit, number: int) -> str:
    return f"{number} ({audit.steps[number - 1].title})"


def _record(audit: Audit, blockpoint: Blockpoint, say: Words) -> dict[str, str | list[str]]:
    """Every field, in order. A list has a line for each item."""
    remedy = blockpoint.remedy
    breaks = say("record.breaks", how=blockpoint.chain_breaks) if blockpoint.chain_breaks else ""
    where = say("record.where", where=remedy.where, owner=say(f"label.{remedy.owner}"))
    return {
        "type": say(f"label.{blockpoint.type}"),
        "step": say.listed(_step(audit, number) for number in blockpoint.steps),
        "description": say.sentences([say("record.problem", title=blockpoint.title), blockpoint.trying, breaks]),
        "searched": [*map(_searched, blockpoint.searched)],
        "docs": blockpoint.docs_cover,
        "quick-start": blockpoint.quick_start_covers,
        "missing": blockpoint.missing,
        "impact": say(f"label.{blockpoint.impact}"),
        "guess": [blockpoint.guess, say("record.not-counted")] if blockpoint.guess else say("report.none"),
        "remedy": [*remedy.what[:3], *(["…"] if remedy.what[3:] else []), where],
    }


def _boxed(audit: Audit, blockpoint: Blockpoint, say: Words) -> list[str]:
    """Each line starts with the box's edge, so nothing in it can end the fence. The right side is open."""
    rule = "─" * (BOX_WIDTH - 1)
    lines = [f"┌{rule}", f"│ {say('record.title', number=blockpoint.id)}", f"├{rule}"]
    for key, value in _record(audit, blockpoint, say).items():
        label = say(f"record.{key}") + say("mark.colon")
        lines += wrap(label + (_one_line(value) if isinstance(value, str) else ""), BOX_WIDTH, "│ ", "│   ")
        for item in () if isinstance(value, str) else value:
            lines += wrap(_one_line(item), BOX_WIDTH, "│   - ", "│     ")
    return ["```text", *lines, f"└{rule}", "```"]


def _verification(audit: Audit, say: Words) -> list[str]:
    result = audit.verification
    verdict = text(say.sentences([say("report.passed" if result.passed else "report.not-passed"), result.reason]))
    rows = [[each.name, each.confirmed_in or "UNKNOWN"] for each in result.symbols]
    return _section(
        say("report.verification"),
        [verdict],
        [f"    {' '.join(line.split())}" for line in result.output],
        _table(say("report.symbol-columns"), rows) if rows else [],
        [f"- {text(reason)}" for reason in result.unknown],
    )


def render_todo(audit: Audit, say: Words) -> str:
    """A task is all the work at one place, and the most urgent is first."""
    tasks: dict[tuple[bool, str, str], list[Blockpoint]] = {}
    for each in sorted(audit.reported, key=lambda each: ("blocking", "partial", "minor").index(each.impact)):
        tasks.setdefault((each.type == "external-knowledge", each.remedy.where, each.remedy.module), []).append(each)
    parts: dict[bool, list[str]] = {False: [], True: []}
    for number, (key, blockpoints) in enumerate(sorted(tasks.items(), key=lambda task: task[0][0]), 1):
        title = f"T{number} ({blockpoints[0].priority}) {blockpoints[0].remedy.module}"
        parts[key[0]] += _section(title, list(_task(audit, blockpoints, say)), level=3)
    lines = _section(say("todo.title", repository=audit.repository), level=1)
    lines += _section(say("todo.own"), [] if parts[False] else [text(say("report.none"))]) + parts[False]
    return "\n".join(lines + (_section(say("todo.external")) + parts[True] if parts[True] else []))


def _task(audit: Audit, blockpoints: Sequence[Blockpoint], say: Words) -> Iterator[str]:
    remedy = blockpoints[0].remedy
    steps = say.listed(_step(audit, number) for number in sorted({n for each in blockpoints for n in each.steps}))
    is_navigation = blockpoints[0].key.startswith(("dead-links:", "orphans:"))
    yield _field(say, "todo.place", remedy.where)
    yield _field(say, "todo.goal", say("todo.goal-navigation" if is_navigation else "todo.goal-text", steps=steps))
    yield _field(say, "todo.actions")
    yield from (f"  - [ ] {text(action)}" for each in blockpoints for action in each.remedy.what)
    yield _field(say, "todo.module", remedy.module)
    yield _field(say, "report.owner", say.listed(dict.fromkeys(say(f"label.{b.remedy.owner}") for b in blockpoints)))
    yield _field(say, "todo.blockpoints", _numbers(say, sorted(each.id for each in blockpoints)))
