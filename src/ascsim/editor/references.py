"""The first text of a reference.py, for `ascsim test`."""

import keyword
from collections.abc import Sequence

from ascsim.operators.definition import Definition

_HEAD = '''\
"""The right results, computed with NumPy. `ascsim test . --reference reference.py` compares the operator with them."""

import numpy as np

# All inputs have one shape, unless you name their axes here. Equal names have equal lengths.
# shapes = {"x": "rows columns", "gamma": "columns"}
# sizes = {"columns": (1, 2048)}
# values = {"x": (-10, 10)}
'''
_EXAMPLE = """
# Write a function for each operator, with the operator's name. It takes the inputs and the attributes by their
# names, and returns the outputs:
#
# def AddCustom(x, y):
#     return np.add(x, y)
"""


def reference_of_sum(name: str) -> str:
    return f"{_HEAD}\n\ndef {name}(x, y):\n    return np.add(x, y)\n"


def reference_of(definitions: Sequence[Definition]) -> str:
    return _HEAD + ("".join(map(_function, definitions)) or _EXAMPLE)


def _function(definition: Definition) -> str:
    given = [(each.name, each.presence == "Optional") for each in definition.inputs]
    given += [(each.name, False) for each in definition.attributes]
    usable = sorted(
        (each for each in given if each[0].isidentifier() and not keyword.iskeyword(each[0])), key=lambda each: each[1]
    )
    parameters = [f"{name}=None" if is_optional else name for name, is_optional in usable]
    parameters += ["**others"] if len(usable) < len(given) else []
    todo = (
        f"write the reference of {definition.name}, which returns {', '.join(each.name for each in definition.outputs)}"
    )
    return f"\n\ndef {definition.name}({', '.join(parameters)}):\n    raise NotImplementedError({todo!r})\n"
