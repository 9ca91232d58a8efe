"""Reads a compiler's complaints."""

import os

from ascsim.build.errors import BuildError
from ascsim.spec.chips import Chip


def explain_failure(output: bytes, chip: Chip) -> BuildError:
    """The error to raise for a failed compile or link."""
    return BuildError(f"the source does not compile\n{os.fsdecode(output).rstrip()}")
