"""`msopst create`: cases to fill in, from an operator's definition."""

import re
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from ascsim.build.options import BuildOptions
from ascsim.operators.definition import Attribute, Definition, Port, definitions_of
from ascsim.operators.host import HostCompiler
from ascsim.operators.project import HostSource
from ascsim.source.errors import BuildError
from ascsim.spec.custom import element_types, formats
from ascsim.toolkit.msopst.cases import USUAL_RANGE


def cases_for(path: Path) -> dict[str, list[dict[str, Any]]]:
    """By the name of each operator that the file of host code defines. Raises BuildError."""
    folder = path.absolute().parent
    source = HostSource(path, (f"-I{folder}", f"-I{folder.parent / 'op_kernel'}"))
    host = HostCompiler(BuildOptions(), [source])
    operators = host.describe([host.compile(source), host.support()], [])["operators"]
    # Chips may differ in their types, so the one with most is taken.
    by_chip = filter(None, map(definitions_of, operators))
    definitions = [max(each, key=lambda definition: len(definition.compiled_rows)) for each in by_chip]
    if not definitions:
        raise BuildError(f"{path} defines no operator: it has no OpDef and OP_ADD for a chip that ascsim has")
    return {each.name: _cases(each) for each in definitions}


def _cases(definition: Definition) -> list[dict[str, Any]]:
    """A case combines each of its formats with each of its types, so rows with other formats get their own."""
    groups: dict[tuple[int, ...], list[int]] = defaultdict(list)
    for row in range(len(definition.compiled_rows)):
        groups[tuple(port.formats[row] for port in definition.ports)].append(row)
    drawn = {"data_distribute": ["uniform"], "value_range": [USUAL_RANGE]}
    return [
        {
            "case_name": f"Test_{definition.name}_{number:03}",
            "op": definition.name,
            "input_desc": [_tensor(port, rows) | drawn for port in definition.inputs],
            "output_desc": [_tensor(port, rows) for port in definition.outputs],
            **({"attr": [*map(_attribute, definition.attributes)]} if definition.attributes else {}),
        }
        for number, rows in enumerate(groups.values(), 1)
    ]


def _tensor(port: Port, rows: Sequence[int]) -> dict[str, Any]:
    names = (element_types()[port.types[row]].name.lower() for row in rows)
    return {
        "name": f"{port.name}0" if port.presence == "Dynamic" else port.name,
        "format": [formats()[port.formats[rows[0]]]],
        "type": ["bfloat16" if name == "bf16" else name for name in names],
        "shape": [],
    }


def _attribute(attribute: Attribute) -> dict[str, Any]:
    kind = re.sub(r"(?<=.)(?=[A-Z])", "_", attribute.kind).lower()
    return {"name": attribute.name, "type": kind, "value": None if attribute.is_required else attribute.default}
