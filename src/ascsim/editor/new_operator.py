"""A whole operator project that works, as a start for the user's own."""

import re
from pathlib import Path

from ascsim.editor.references import reference_of_sum
from ascsim.operators.definition import snake_case, unit_of
from ascsim.operators.members import KEYWORDS
from ascsim.operators.prototype import Prototype, Tensor
from ascsim.operators.scaffold import project_files
from ascsim.source.errors import BuildError
from ascsim.spec.api import find_name
from ascsim.spec.chips import Chip

_TEMPLATE = Path(__file__).with_name("template")


def operator_files(name: str, chip: Chip) -> dict[str, str]:
    """The text of each file of an operator that adds two tensors, by its path. Raises BuildError."""
    file = snake_case(name)
    if not re.fullmatch(r"[A-Z][A-Za-z0-9]{0,99}", name):
        raise BuildError(f"an operator's name has letters and digits, and a capital first, as AddCustom; not {name!r}")
    if file in KEYWORDS or find_name(name) or find_name(f"aclnn{name}"):
        raise BuildError(f"the name {name} is taken by C++ or by the toolkit; try {name}Custom")
    if (copy := find_name("DataCopyPad")) and not copy.is_on(chip):
        raise BuildError(f"the new kernel uses DataCopyPad, which {chip.name} lacks; `msopgen gen` writes an empty one")
    x, y, z = (Tensor(each, "REQUIRED", ["FLOAT16", "FLOAT"], ["ND", "ND"]) for each in "xyz")
    frame, sources = project_files([Prototype(name, [x, y], [z], [])], [unit_of(chip)])
    paths = {f"op_kernel/{file}.cpp": "kernel.cpp", f"op_kernel/{file}_tiling.h": "tiling.h", "call.py": "call.py"}
    for path, template in paths.items():
        text = (_TEMPLATE / f"{template}.in").read_text(encoding="utf-8")
        sources[path] = text.replace("@name@", name).replace("@file@", file)
    return frame | sources | {"reference.py": reference_of_sum(name)}
