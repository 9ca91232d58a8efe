"""The user's file of references."""

import runpy
import sys
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

from ascsim.operators.definition import snake_case
from ascsim.testing.judging import check_tolerance
from ascsim.testing.report import described
from ascsim.testing.space import Description, SpaceError


class References:
    """Everything here raises SpaceError."""

    def __init__(self, path: Path) -> None:
        if not path.is_file():
            raise SpaceError(f"cannot read the reference {path}")
        self._path = path
        sys.path.insert(0, str(path.absolute().parent))
        try:
            self._names = runpy.run_path(str(path))
        except (Exception, SystemExit) as error:
            raise SpaceError(f"the reference {path} fails: {described(error)}") from None
        self.description = Description(*map(self._names.get, ("shapes", "sizes", "values")))
        try:
            self.tolerance = check_tolerance(self._names.get("tolerance"))
        except ValueError as error:
            raise SpaceError(f"{path}: {error}") from None

    def of(self, operators: Sequence[str]) -> dict[str, Callable[..., Any]]:
        """Those of the operators that have one, by the operator's own name or in snake case."""
        found = {name: self._names.get(name, self._names.get(snake_case(name))) for name in operators}
        if not any(map(callable, found.values())):
            raise SpaceError(f"{self._path} has no function named {' or '.join(operators)}")
        return {name: each for name, each in found.items() if each is not None and callable(each)}
