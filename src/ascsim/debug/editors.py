"""Stands between gdb and an editor, which speak gdb's machine interface (MI), a record to a line.

Our scripts carry a step on when it ends in our code, and give plain names through a frame filter.
Editors expect neither.
"""

import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from typing import IO

_ARGUMENTS = re.compile(rb"^\d*-stack-list-arguments(?: --(?:thread|frame) \d+)*(?!.*--no-frame-filters)")
_FILE = re.compile(rb',file=("(?:[^"\\]|\\.)*")(?!,fullname=)')
# gdb numbers the breakpoints of scripts from -1 down.
_OURS = re.compile(rb'^\*stopped,reason="breakpoint-hit",disp="\w+",bkptno="-\d+"(?:,locno="\d+")?')
_REASON = re.compile(rb'\*stopped,reason="breakpoint-hit",disp="\w+",bkptno="\d+"')


def is_for_an_editor(arguments: Sequence[str]) -> bool:
    own = arguments[: arguments.index("--args")] if "--args" in arguments else arguments
    return re.search(r"(^| )--?i(nterpreter)?[= ]mi", " ".join(own)) is not None


def requests(lines: Iterable[bytes]) -> Iterator[bytes]:
    """With a filter, gdb would list other frames' arguments than those asked for, in a form that VS Code hangs on."""
    return (_ARGUMENTS.sub(rb"\g<0> --no-frame-filters", line) for line in lines)


def answers(lines: Iterable[bytes]) -> Iterator[bytes]:
    """A stop is told at the next prompt, unless the program has gone on by then."""
    held, reason = b"", b""
    for line in lines:
        if line.startswith(b"*stopped"):
            held = _OURS.sub(reason or b'*stopped,reason="end-stepping-range"', line)
        elif held and line.startswith(b"*running"):
            found = _REASON.match(held)
            held, reason = b"", found[0] if found else b""
        elif held and re.match(rb"\(gdb\)|\d*\^", line):
            yield held + line
            held = reason = b""
        else:
            # A filtered frame has only one name for its file, which is then the full one.
            yield _FILE.sub(rb"\g<0>,fullname=\1", line) if re.match(rb"\d*\^done,stack=", line) else line
    yield held


def pass_on(lines: Iterable[bytes], to: IO[bytes]) -> None:
    with suppress(BrokenPipeError), to:
        for line in lines:
            to.write(line)
            to.flush()
