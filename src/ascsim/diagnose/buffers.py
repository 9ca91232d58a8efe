"""Finds a buffer's variable name and its declaration, from the lines that set it up and use it."""

import re
from collections.abc import Iterable, Mapping

from ascsim.diagnose.model import Location
from ascsim.diagnose.sources import source_line, source_lines

_NAME = r"[A-Za-z_]\w*"
_VARIABLE = rf"{_NAME}(?:(?:\.|->){_NAME}|\[[^\]]*\])*"
_TYPE = r"\b(?:TBuf|TQue|TQueBind|TBufPool|TSCM)\s*(?:<[^;=]*>\s*|\s)"
_DECLARATION = rf"{_TYPE}({_NAME})\s*(?:\[[^\]]*\]\s*)*[;({{=]"
_SET_UP = (
    rf"\bInitBuf(?:fer|Pool)\s*(?:<[^;]*?>)?\s*\(\s*[*&]?({_VARIABLE})",
    rf"\b__(?:ubuf|cbuf|ca|cb|cc)__\b[^;\[]*?({_NAME})\s*\[[^,]*;",
    rf"\bLocalTensor\s*<[^;=]*?>\s*({_NAME})\s*[({{]",
    rf"({_VARIABLE})\s*=[^=;][^;]*?\b(?:Alloc|LocalTensor)\b",
)
_USE = (
    rf"({_VARIABLE})(?:\.|->)(?:template\s+)?(?:Get|GetWithOffset|AllocTensor|EnQue|DeQue|FreeTensor|InitBuf\w+)\s*[<(]"
)
_SHARED = rf"\bInitBufPool\s*\([^;]*,[^;]*,\s*({_VARIABLE})\s*\)"


def _code(line: str | None) -> str:
    return (line or "").partition("//")[0]


def _statement(location: Location) -> str:
    """A line's code, with the few lines that complete its statement."""
    text = _code(source_line(location))
    for line in range(location.line + 1, location.line + 4):
        if re.search("[;{}]", text):
            break
        text += " " + _code(source_line(Location(location.file, line)))
    return text


def _only(pattern: str, location: Location | None) -> str | None:
    names = set(re.findall(pattern, _statement(location))) if location else set()
    return str(names.pop()).removeprefix("this->") if len(names) == 1 else None


def buffer_name(places: Mapping[str, Location], uses: Iterable[Location] = ()) -> str | None:
    """The name, given the places with the roles `declared` and `set-up`, and lines that call its methods."""
    set_up = next(filter(None, (_only(pattern, places.get("set-up")) for pattern in _SET_UP)), None)
    declared = _only(_DECLARATION, places.get("declared"))
    # A helper function knows the buffer by another name, and only the call knows an array's index.
    if declared and not (set_up or "").startswith(f"{declared}["):
        return declared
    # A TPipe has InitBuffer too, but is never the buffer that is meant.
    used = (_only(pattern, use) for use in uses for pattern in (_USE, _SHARED))
    return set_up or next((name for name in used if name and not re.search("(?i)pipe_?$", name)), None)


def declaration(name: str, constructed: Location, others: Iterable[Location] = ()) -> Location | None:
    """The line that declares a buffer. A member is constructed at its class or its constructor, not at that line."""
    word = bare_name(name)
    if re.search(rf"\b{word}\b", _code(source_line(constructed))):
        return constructed
    declares = re.compile(rf"{_TYPE}(?:[^;()]*,\s*)?{word}\s*[;,\[{{]")
    for file in dict.fromkeys([constructed.file, *(each.file for each in others)]):
        lines = [number for number, line in enumerate(source_lines(file), 1) if declares.search(_code(line))]
        if lines:
            later = [line for line in lines if file == constructed.file and line >= constructed.line]
            return Location(file, later[0] if later else lines[-1])
    return None


def bare_name(name: str) -> str:
    """The last identifier of `a.b[i]`, which is what to underline."""
    return str(re.findall(_NAME, re.sub(r"\[[^\]]*\]", "", name))[-1])
