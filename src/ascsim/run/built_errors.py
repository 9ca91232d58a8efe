"""Puts a build's error findings into its program, so that every run of it reports them and fails."""

from collections.abc import Sequence
from pathlib import Path

from ascsim.build import cache
from ascsim.diagnose.handover import document_of
from ascsim.diagnose.model import Finding, Result

_SOURCE = """void ascsim_built_with_errors(const char* result);
static const char result[] = {{{numbers}}};
__attribute__((constructor)) static void start(void) {{ ascsim_built_with_errors(result); }}
"""


def source_reporting(errors: Sequence[Finding]) -> Path:
    """One more source to build the program with. Raises BuildError."""
    text = _SOURCE.format(numbers=",".join(map(str, [*document_of(Result(findings=[*errors])), 0])))

    def fill(folder: Path) -> None:
        (folder / "errors.c").write_text(text, encoding="ascii")

    return cache.obtain("errors", cache.digest(text), fill) / "errors.c"
