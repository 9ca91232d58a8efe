"""What a command is given, to run with the toolkit."""

import os
from collections.abc import Sequence

from ascsim.toolkit.environment import variables
from ascsim.toolkit.layout import obtain_toolkit


def chosen_variables(ignored: Sequence[str], compiler: str | None) -> dict[str, str]:
    # A compiler must know what is ignored, or it would stop the build for it.
    rules = ",".join(filter(None, [os.environ.get("ASCSIM_IGNORE"), *ignored]))
    chosen = {"ASCSIM_IGNORE": rules, "ASCSIM_CXX": compiler}
    return {name: value for name, value in chosen.items() if value}


def command_variables(ignored: Sequence[str], compiler: str | None) -> dict[str, str]:
    """Raises BuildError."""
    return variables(obtain_toolkit(), os.environ) | chosen_variables(ignored, compiler)
