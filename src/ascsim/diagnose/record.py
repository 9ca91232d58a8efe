"""Reads the record that a run leaves: one file of JSON lines for each process."""

import io
import json
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

from ascsim.diagnose.buffers import bare_name, buffer_name, declaration
from ascsim.diagnose.model import Finding, Location, Operand, Related, Result, Step, Unsupported
from ascsim.diagnose.sources import Names
from ascsim.diagnose.symbols import UNKNOWN, Place, Symbols
from ascsim.diagnose.tiling import attach_tilings
from ascsim.diagnose.wording import Wording
from ascsim.language import english
from ascsim.source.text import HEADER_SUFFIXES

VERSION = 1
# Of one process. A host loop that never ends would otherwise fill the memory with them.
MOST_LAUNCHES = 250_000
_OF_EACH_LAUNCH = ('{"type":"launch"', '{"type":"tiling"')
_REFUSED_LAUNCH = "invalid-argument/refused-launch"
Entry = dict[str, Any]


class RecordError(Exception):
    """The record was written by a version of ascsim that this one cannot read."""


class DamagedRecordError(RecordError):
    """The program has written over what the library was about to record."""

    def __init__(self, reason: object) -> None:
        super().__init__(
            f"the program has damaged the record of its run ({reason}); look for a stray store in host code"
        )


def read_record(folder: Path, names: Names, relayed: Mapping[str, bytearray] = {}) -> Result:
    """The findings, launches and memory maps of every process, in the order in which the processes started.

    `relayed` has, by a file's name, the rest that could not be written to it.
    """
    result = Result()
    paths = {path.name: path for path in folder.glob("*.jsonl")}
    for name in sorted({*paths, *relayed}, key=lambda name: (len(name), name)):
        with paths[name].open("rb") if name in paths else io.BytesIO() as file:
            whole = io.BytesIO(file.read() + relayed[name]) if name in relayed else file
            _read_process(parse_entries(line.decode(errors="surrogateescape") for line in whole), names, result)
    result.findings = _merged(result.findings)
    return result


def read_entries(entries: dict[str, list[Entry]], names: Names) -> Result:
    """The same for a part of one process's record, which lists its modules."""
    result = Result()
    _read_process(entries, names, result)
    result.findings = _merged(result.findings)
    return result


def parse_entries(lines: Iterable[str]) -> dict[str, list[Entry]]:
    """A record's lines by their type."""
    entries: dict[str, list[Entry]] = defaultdict(list)
    for line in lines:
        if len(entries["launch"]) >= MOST_LAUNCHES and line.startswith(_OF_EACH_LAUNCH):
            continue
        # A process that was killed, or whose disk filled, may have left half a line.
        with suppress(ValueError, RecursionError):
            entry = json.loads(line, strict=False)
            if not isinstance(entry, dict) or not isinstance(entry.get("type"), str):
                raise DamagedRecordError("a line has no type")
            entries[entry.pop("type")].append(entry)
    for begin in entries["begin"]:
        if begin.get("version") != VERSION:
            raise RecordError(f"the program writes records of version {begin.get('version')}; build it again")
    # A clean run is spared the import.
    if any(found for kind, found in entries.items() if kind not in ("begin", "launch")):
        from ascsim.diagnose.entries import check

        try:
            check(entries)
        except ValueError as error:
            raise DamagedRecordError(error) from None
    return entries


def _is_in_header(frame: Location) -> bool:
    return frame.file.endswith(HEADER_SUFFIXES)


def _places(value: object) -> Iterator[Place]:
    if isinstance(value, list):
        for item in value:
            yield from _places(item)
    elif isinstance(value, dict):
        yield from (value[key] for key in ("at", "declared") if value.get(key))
        yield from (*value.get("stack", ()), *value.get("launched_from", ()))
        for key in ("related", "instructions", "pools", "buffers", "events", "calls", "regions", "maps"):
            yield from _places(value.get(key))


def _read_process(entries: dict[str, list[Entry]], names: Names, result: Result) -> None:
    modules = {entry["id"]: entry["path"] for entry in entries["module"]}
    symbols = Symbols(
        modules,
        _places([entries[kind] for kind in ("finding", "unsupported", "trace", "memory", "timing", "tiling")]),
        names,
    )
    known_names: dict[tuple[int, ...], str] = {}
    findings = {entry["id"]: _finding(entry, symbols, known_names) for entry in entries["finding"]}
    if {each["id"] for each in entries["count"]}.union(each["finding"] for each in entries["trace"]) - findings.keys():
        raise DamagedRecordError("a finding is missing")
    for entry in entries["count"]:
        findings[entry["id"]].count = entry["count"]
        findings[entry["id"]].core = entry.get("core")
    for entry in entries["trace"]:
        findings[entry["finding"]].trace = tuple(_step(each, symbols) for each in entry["instructions"])
    for entry in entries["finding"]:
        if entry["name"] == _REFUSED_LAUNCH and _is_noticed(entry, findings[entry["id"]], entries["noticed"], modules):
            del findings[entry["id"]]
    # A program that ascsim itself stopped had no chance to free its memory.
    was_stopped = bool(entries["unsupported"])
    result.findings += [
        each for each in findings.values() if not (was_stopped and each.rule == "leak" and not each.kernel)
    ]
    for entry in entries["unsupported"]:
        location = symbols.innermost(entry["at"], *entry.get("stack", ()))
        result.unsupported.append(Unsupported(entry["name"], None if location == UNKNOWN else location))
    attach_tilings(entries, findings, symbols)
    result.launches += entries["launch"]
    if entries["memory"]:
        from ascsim.diagnose.memory import resolve_maps

        result.memory += resolve_maps(entries["memory"], symbols, known_names)
    if entries["timing"]:
        launches = [_timing(entry, symbols, known_names) for entry in entries["timing"]]
        result.timings.append({"chip": entries["begin"][0]["chip"], "launches": launches})


def _is_noticed(refusal: Entry, finding: Finding, noticed: list[Entry], modules: dict[int, str]) -> bool:
    """Whether the program has asked for the last error after each such refusal, or takes the code that it gets."""
    if sum(each["count"] for each in noticed if each["at"] == refusal["at"]) >= finding.count:
        return True
    from ascsim.diagnose.returned import is_discarded

    return refusal["api"] != "<<<>>>" and not is_discarded([refusal["at"], *refusal.get("stack", ())], modules)


def _timing(entry: Entry, symbols: Symbols, known_names: dict[tuple[int, ...], str]) -> Entry:
    """A launch's predicted times, with a line for each address."""
    for each in (entry, *entry["calls"], *entry["regions"]) if "calls" in entry else ():
        each["location"] = symbols.innermost(each.pop("at"))
    if entry.get("maps"):
        from ascsim.diagnose.memory import resolve_maps

        entry["maps"] = resolve_maps(entry["maps"], symbols, known_names)
    return entry


def _finding(entry: Entry, symbols: Symbols, known_names: dict[tuple[int, ...], str]) -> Finding:
    """Also notes its buffer's name in `known_names`, by the place that constructs the buffer."""
    frames = symbols.frames(entry["at"], *entry.get("stack", ())) or [UNKNOWN]
    if frames != [UNKNOWN] and all(map(_is_in_header, frames)):
        launchers = symbols.frames(*entry.get("launched_from", ()))[1:]  # The first is the kernel's own.
        frames += launchers[: next((n for n, each in enumerate(launchers, 1) if not _is_in_header(each)), 0)]
    others = [(other, symbols.innermost(other["at"], *other.get("stack", ()))) for other in entry.get("related", ())]
    places = {other["role"]: place for other, place in reversed(others)}
    name = buffer_name(places, [places.get("taken", frames[0])]) if places.keys() & {"set-up", "declared"} else None
    facts = {"api": entry["api"], "code": entry["acl_error"], "buffer": f"`{name}`" if name else english("the buffer")}
    facts["pool"] = english("the pool `{name}`", name=name) if name else english("the pool")
    wording = Wording(entry["name"], facts | entry["facts"])
    related = []
    for other, place in others:
        word = other["api"] or ""
        if other["role"] == "declared" and name:
            known_names[tuple(other["at"])] = name
            place, word = declaration(name, place, [*places.values(), *frames]) or place, bare_name(name)
        if place != UNKNOWN:
            related.append(
                Related(place, wording.related(other["role"], other["api"], other["detail"]), word, other["role"])
            )
    return Finding(
        rule=entry["name"].partition("/")[0],
        severity="error" if entry["error"] else "warning",
        message=wording.message,
        location=frames[0],
        help=wording.help,
        label=wording.label,
        word=entry["api"] or "",
        related=tuple(related),
        stack=tuple(frames[1:]),
        kernel=entry["kernel"],
        core=entry["core"],
        thread=entry.get("thread"),
        on_device=entry["on_device"],
        acl_error=entry["acl_error"],
        english=wording.english,
    )


def _step(entry: Entry, symbols: Symbols) -> Step:
    operands = tuple(Operand(**operand) for operand in entry["operands"])
    return Step(entry["core"], entry["pipe"], entry["api"], symbols.innermost(entry["at"]), entry["detail"], operands)


def _core_order(core: str | None) -> tuple[str, int]:
    parts = re.fullmatch(r"(\D*)(\d+)", core or "")
    return (parts[1], int(parts[2])) if parts else ("~", 0)


def _merged(findings: list[Finding]) -> list[Finding]:
    """One line can be many addresses: templates, inlining and unrolling copy it."""
    unique: dict[object, Finding] = {}
    for finding in findings:
        places = frozenset(each.location for each in finding.related)
        key = (finding.rule, finding.severity, finding.location, places)
        if first := unique.get(key):
            core = min(first.core, finding.core, key=_core_order)
            finding = replace(first, count=first.count + finding.count, core=core)
        unique[key] = finding
    return list(unique.values())
