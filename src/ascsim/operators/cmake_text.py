"""Reads the calls that a CMakeLists.txt makes, without CMake: an older project's files cannot be configured here.

Variables and simple conditions are followed. Loops, functions and includes are not.
"""

import os
import re
from collections.abc import Iterator, MutableMapping, Sequence
from contextlib import suppress
from itertools import pairwise
from pathlib import Path

LARGEST_FILE = 1 << 20
LONGEST_VALUE = 1 << 16
_WORD = re.compile(r'#\[(=*)\[.*?\]\1\]|#[^\n]*|"(?:[^"\\]|\\.)*"|[()]|(?:[^\s()#"\\]|\\.|"[^"\n]*")+', re.DOTALL)
_FALSE = ("", "0", "OFF", "NO", "FALSE", "N", "IGNORE", "NOTFOUND")
_BLOCKS = ("function", "macro", "foreach", "while")

Variables = MutableMapping[str, str]


def calls_in(path: Path, variables: Variables) -> Iterator[tuple[str, list[str]]]:
    """Each command that is reached, with its arguments. A file that is not there has none."""
    variables.update(dict.fromkeys(("CMAKE_CURRENT_SOURCE_DIR", "CMAKE_CURRENT_LIST_DIR"), str(path.parent)))
    # For each open block: whether its present branch is taken, and whether one has been.
    blocks: list[tuple[bool, bool]] = []
    for name, words in _commands(path):
        arguments = [each for word in words for each in _expanded(word, variables)]
        if name == "if" or name in _BLOCKS:
            holds = name == "if" and _holds(arguments, variables)
            blocks.append((holds, holds))
        elif name in ("elseif", "else") and blocks:
            holds = not blocks[-1][1] and (name == "else" or _holds(arguments, variables))
            blocks[-1] = (holds, holds or blocks[-1][1])
        elif name.removeprefix("end") in ("if", *_BLOCKS):
            del blocks[-1:]
        elif all(is_taken for is_taken, _ in blocks):
            _assign(name, arguments, variables)
            yield name, arguments


def sections(arguments: Sequence[str], *keywords: str) -> dict[str, list[str]]:
    """The arguments after each keyword. Those before the first are under an empty one."""
    found: dict[str, list[str]] = {keyword: [] for keyword in ("", *keywords)}
    current = ""
    for argument in arguments:
        if argument in keywords:
            current = argument
        else:
            found[current].append(argument)
    return found


def _commands(path: Path) -> Iterator[tuple[str, list[str]]]:
    text = ""
    with suppress(OSError):
        if path.is_file() and path.stat().st_size <= LARGEST_FILE:
            text = os.fsdecode(path.read_bytes().removeprefix(b"\xef\xbb\xbf"))
    name, depth = "", 0
    words: list[str] = []
    for word in (found[0] for found in _WORD.finditer(text) if found[0][0] != "#"):
        if word in ("(", ")"):
            depth = max(0, depth + (1 if word == "(" else -1))
            if word == ")" and depth == 0:
                yield name, words
        elif depth == 0:
            name, words = word.lower(), []
        else:
            words.append(word)


def _expanded(word: str, variables: Variables) -> list[str]:
    def value(found: re.Match[str]) -> str:
        return (os.environ if found[1] else variables).get(found[2], "")

    text = re.sub(r"\$(ENV)?\{([\w./+-]*)\}", value, word)[:LONGEST_VALUE]
    return [text[1:-1].replace('\\"', '"')] if word[0] == '"' else [*filter(None, text.split(";"))]


def _assign(name: str, arguments: Sequence[str], variables: Variables) -> None:
    if name == "set" and arguments and not ("CACHE" in arguments and arguments[0] in variables):
        variables[arguments[0]] = ";".join(sections(arguments[1:], "CACHE", "PARENT_SCOPE")[""])
    elif name == "list" and len(arguments) > 1 and arguments[0] == "APPEND":
        variables[arguments[1]] = ";".join(filter(None, [variables.get(arguments[1]), *arguments[2:]]))


def _holds(words: Sequence[str], variables: Variables) -> bool:
    """A condition of any other form is false."""
    for joiner, combine in (("OR", any), ("AND", all)):
        if joiner in words:
            edges = [-1, *(index for index, word in enumerate(words) if word == joiner), len(words)]
            return combine(_holds(words[start + 1 : stop], variables) for start, stop in pairwise(edges))
    match words:
        case ["NOT", *rest] if len(rest) < 4:
            return not _holds(rest, variables)
        case ["EXISTS", path]:
            return os.path.exists(path)
        case ["DEFINED", name]:
            return name in variables
        case [left, "STREQUAL", right]:
            return variables.get(left, left) == variables.get(right, right)
        case [item, "IN_LIST", name]:
            return variables.get(item, item) in variables.get(name, "").split(";")
        case [word]:
            is_constant = word.isdecimal() or word.upper() in ("ON", "YES", "TRUE", "Y")
            return (word if is_constant else variables.get(word, "")).upper() not in _FALSE
    return False
