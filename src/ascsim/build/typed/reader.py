"""The process that reads a unit. Its input is a job and its output is what it finds, both as `marshal` has them."""

import marshal
import os
import sys

from ascsim.build.typed.arithmetic import Arithmetic
from ascsim.build.typed.code import Code
from ascsim.build.typed.refusals import Refusals
from ascsim.build.typed.sites import Sites
from ascsim.source import syntax

# A chain of `else if` takes two calls for each link.
_DEEPEST_CALLS = 10_000


def main(library: str) -> None:
    syntax.load(library)
    sys.setrecursionlimit(_DEEPEST_CALLS)
    job = marshal.loads(sys.stdin.buffer.read())
    parsed = syntax.Syntax(job["text"], job["arguments"], job["name"], is_header="header" in job)
    if "header" in job:
        parsed.save(job["header"])
    else:
        code = Code(parsed.root, job["text"].decode("latin-1"), job["regions"])
        is_host = job["is_host"]
        functions = code.reached_from(code.definitions) if is_host else code.on_device()
        refusals = Refusals(code, job["our_headers"], has_threads=job["has_threads"])
        found = {
            "refusals": [] if is_host else refusals.find(functions),
            "sites": Sites(code).find(functions),
            "blocks": [] if is_host else Arithmetic(code).count(functions),
            "misread": None if is_host else next((each for each in parsed.errors() if _matters(code, *each)), None),
        }
        sys.stdout.buffer.write(marshal.dumps(found))
        sys.stdout.flush()
    os._exit(0)  # Freeing the tree would take as long as reading it.


def _matters(code: Code, offset: int, message: str) -> bool:
    """Whether an error may hide device code. Host code that was preprocessed for g++ need not be good for Clang."""
    # Clang goes on as if the word were there, and older ones did not ask for it.
    if message.startswith(("use 'template' keyword", "missing 'typename'")):
        return False
    region = code.region(offset)
    hosts = (node.span for node in code.definitions if not code.is_for_device(node))
    return bool(region and region[3]) and not any(start <= offset < end for start, end in hosts)
