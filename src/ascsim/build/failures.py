"""Reads a compiler's complaints, and tells a mistake from real API that ascsim lacks."""

import glob
import os
import re
import tomllib
from dataclasses import replace
from functools import cache
from pathlib import Path

import ascsim.spec
from ascsim.build.installation import header_words, is_users_file, native_dir
from ascsim.source.errors import BuildError, Complaint, SourceError, UnsupportedError
from ascsim.source.text import verbatim
from ascsim.spec import api
from ascsim.spec.chips import Chip

MOST_SHOWN = 5
MOST_NOTES = 3
MOST_LINES = 10
LONGEST_MESSAGE = 400

_DIAGNOSTIC = re.compile(r"(?P<file>.+?):(?P<line>\d+)(?::\d+)?: +(?:(?P<kind>(?:fatal )?error|note): )?(?P<text>.*)")
_UNDEFINED = re.compile(r"undefined (?:reference to|symbol:) [`']?(.*?)'?$")
# How a line with an unknown template or type is misread, before its name is reported.
_MISREAD = re.compile(r"does not refer to a value|for function-style cast|declared void")
_NO_HEADER = re.compile(r"'(.+)' file not found|(.+): No such file or directory")
# How Clang and then g++ say that a name is unknown. `scope` is where it was looked for.
_UNKNOWN_NAME = (
    r"(?:use of undeclared identifier|unknown type name|no template named) '(?P<name>\w+)'(?! in)",
    r"no \w+ named '(?P<name>\w+)' in (?:namespace )?'?(?P<scope>[^']+)",
    r"'(?P<name>\w+)' (?:is not a member of|in namespace|in) '(?P<scope>[^']+)'",
    r"'(?P<name>[\w:]+)' (?:(?:was not|has not been) declared|does not name a|is not a (?:namespace|templ|class))",
    r"there are no arguments to '(?P<name>\w+)'",
    r"'(?P<scope>[^']+)'(?: \{aka [^}]*\})? has no member named '(?P<name>\w+)'",
)


def explain_failure(output: bytes, chip: Chip) -> BuildError:
    """The error to raise for a failed compile or link."""
    text = os.fsdecode(output)
    complaints = _link_complaints(text) or compile_complaints(text)
    if not complaints:
        return BuildError("\n".join(["the compiler failed", *text.splitlines()[:10]]))
    advised = [_with_real_form(complaint) for complaint in complaints]
    if lacked := _lacked_api(complaints[0]):
        name, real = lacked
        # `dim3` is invented on one chip, and real on another.
        is_real_here = real.layer == "simt" or not any(complaint.help for complaint in advised)
        if real.is_on(chip) and is_real_here:
            return UnsupportedError(name, complaints[0].file, complaints[0].line)
        if not real.is_on(chip) and not advised[0].help:
            advised[0] = replace(advised[0], help=f"{name} exists on other chips, but not on {chip.name}; see --chip")
    # Later errors mostly follow from the first, except those that have advice of their own.
    shown: dict[object, Complaint] = {}
    for number, complaint in enumerate(advised):
        if number < MOST_SHOWN or complaint.help:
            shown.setdefault(complaint.help or (complaint.file, complaint.line or complaint.message), complaint)
    return SourceError(*shown.values())


def lacked_on_host(complaint: Complaint) -> str | None:
    """The real name or header that a project's own compiler wanted. It may not have been told where ours are."""
    lacked = _lacked_api(complaint)
    # Some names of these layers are also the C library's.
    if lacked is None or lacked[1].layer in ("simt", "utility"):
        return None
    # A project may lack its own utils.h.
    if "/" not in lacked[0] and lacked[0] != lacked[1].name:
        return None
    return None if any((native_dir() / "include").rglob(glob.escape(lacked[0]))) else lacked[0]


def _link_complaints(text: str) -> list[Complaint]:
    complaints = []
    for line in text.splitlines():
        if undefined := _UNDEFINED.search(line):
            symbol = undefined[1]
            advice = "add the file that has main(), or use `ascsim build --shared`" if symbol == "main" else ""
            word = symbol.partition("(")[0].rpartition("::")[2]
            complaints.append(Complaint(f"undefined reference to '{symbol}'", word=word, help=advice))
        elif re.search(r"multiple definition|duplicate symbol|cannot find -l|unable to find library", line):
            complaints.append(Complaint(re.sub(r"^.*?(?=multiple|duplicate|cannot|unable)", "", line)))
    return complaints


def compile_complaints(text: str) -> list[Complaint]:
    """The errors in the output of g++ or Clang."""
    complaints: list[Complaint] = []
    instantiated_at = None  # g++ names the user's line before an error in a template, and Clang after it.
    for found in filter(None, map(_DIAGNOSTIC.fullmatch, text.splitlines())):
        file, line, message = found["file"], int(found["line"]), found["text"][:LONGEST_MESSAGE]
        if found["kind"] is None:
            instantiated_at = instantiated_at or (
                (file, line) if "required from" in message and is_users_file(file) else None
            )
        elif found["kind"] != "note":
            if not is_users_file(file) and instantiated_at:
                file, line = instantiated_at
            instantiated_at = None
            unknown = _unknown_name(message)
            called = re.search(r"(?:call to|call of overloaded) '(?:[^'(]*::)?(\w+)", message)
            complaints.append(Complaint(message, file, line, unknown[0] if unknown else called[1] if called else ""))
        elif complaints:
            complaints[-1] = _with_note(complaints[-1], file, line, message)
    return complaints


def _with_note(complaint: Complaint, file: str, line: int, note: str) -> Complaint:
    if is_users_file(file) and not is_users_file(complaint.file):
        return replace(complaint, file=file, line=line)
    if len(complaint.notes) >= MOST_NOTES or note.endswith("failed:"):
        return complaint
    return replace(complaint, notes=(*complaint.notes, f"{os.path.basename(file)}:{line}: {note}"))


def _unknown_name(message: str) -> tuple[str, str] | None:
    """The name that an error says is unknown, and its scope."""
    for pattern in _UNKNOWN_NAME:
        if found := re.search(pattern, message):
            scope, _, name = found["name"].rpartition("::")
            return name, found.groupdict().get("scope") or scope
    return None


def _lacked_api(complaint: Complaint) -> tuple[str, api.Api] | None:
    if header := _NO_HEADER.fullmatch(complaint.message):
        spelling = header[1] or header[2]
        real = api.find_header(spelling)
        return (spelling, real) if real else None
    if _MISREAD.search(complaint.message):
        words = re.findall(r"\b(?:[A-Z]|acl)\w+", _source_line(complaint))
        lacked = (api.find_name(word) for word in words if word not in header_words())
        return next(((real.name, real) for real in lacked if real), None)
    unknown = _unknown_name(complaint.message)
    is_in_a_class = unknown is not None and "::" in unknown[1]
    real = api.find_name(complaint.word) or (api.find_method(complaint.word) if is_in_a_class else None)
    if real is None:
        return None
    if not complaint.file:
        return complaint.word, real
    ours = header_words()
    # A name that our headers have is being misused, and a member of the user's own class is not API.
    if unknown is None or complaint.word in ours:
        return None
    owner = re.findall(r"\w+", unknown[1].partition("<")[0])
    return (complaint.word, real) if not owner or owner[-1] in ours or "AscendC" in owner else None


@cache
def _spellings() -> list[dict[str, str]]:
    table = Path(ascsim.spec.__file__).with_name("spellings.toml")
    return list(tomllib.loads(table.read_text(encoding="utf-8"))["spellings"])


def _source_line(complaint: Complaint) -> str:
    """The line without its comment, and with the lines that its open parentheses run on to."""
    try:
        lines = Path(complaint.file).read_bytes().splitlines()[complaint.line - 1 :][:MOST_LINES]
    except OSError:
        return ""
    text = ""
    for line in lines:
        text += verbatim(line).partition("//")[0]
        if text.count("(") <= text.count(")"):
            break
    return text


def _with_real_form(complaint: Complaint) -> Complaint:
    source = _source_line(complaint)
    for spelling in _spellings():
        found = re.search(spelling.get("source", ""), source)
        if found and re.search(spelling.get("error", ""), complaint.message):
            return replace(complaint, help=spelling["help"], word=complaint.word or found[0], notes=())
    return complaint
