"""Which branches and tiling keys the cases have reached. build/coverage.py puts the marks into the user's code."""

import os
import re
from collections import Counter
from ctypes import c_char_p

from ascsim.diagnose.model import Location
from ascsim.diagnose.sources import Names, source_line
from ascsim.interop.native import lib

lib.ascsim_take_branches.restype = c_char_p


class Coverage:
    def __init__(self) -> None:
        self._hits = Counter[bytes]()
        lib.ascsim_take_branches()

    def rarity(self) -> float:
        """Of what has run since the last call. A case that goes where few have gone scores high."""
        taken = lib.ascsim_take_branches().splitlines()
        self._hits.update(taken)
        return sum(1 / self._hits[each] for each in taken)

    def keys(self) -> set[int]:
        return {int(each[1:]) for each in self._hits if each.startswith(b"K")}

    def unreached(self) -> list[Location]:
        """The first line of each branch that was passed by and never taken."""
        names, passed, taken = Names(()), set(), set()
        for each in (os.fsdecode(each) for each in self._hits if not each.startswith(b"K")):
            outcome, condition, first, second, file = each.split(" ", 4)
            # A condition that a macro has brought, such as an assertion's, is not the user's branch.
            if re.search(r"\b(if|for)\b", source_line(names.location(file, int(condition))) or ""):
                lines = [(file, int(condition), int(line)) for line in (first, second)]
                passed.update(lines)
                taken.add(lines[outcome == "F"])
        return [names.location(file, line) for file, line in sorted({(a, b) for a, _, b in passed - taken if b})]
