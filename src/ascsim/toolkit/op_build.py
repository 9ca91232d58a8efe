"""`op_build LIBRARY FOLDER`: the sources and tables that a project's build makes from its operators' definitions."""

import os
import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

from ascsim.build.options import BuildOptions
from ascsim.diagnose.output import replace_file
from ascsim.operators.aclnn import detached_sources, headers_of
from ascsim.operators.definition import Definition, Settings, chip_of, definitions_by_unit, snake_case
from ascsim.operators.host import HostCompiler, host_options
from ascsim.operators.host_library import describe
from ascsim.operators.ops_info import section_of
from ascsim.operators.project import HostSource
from ascsim.source.errors import BuildError, UnsupportedError
from ascsim.spec.chips import Chip, default_chip
from ascsim.spec.custom import element_types

_USAGE = "usage: op_build LIBRARY FOLDER (simulated by ascsim)"
_PORT_MACROS = {"Required": "", "Optional": "OPTIONAL_", "Dynamic": "DYNAMIC_"}


def main(arguments: Sequence[str]) -> int:
    """Returns the exit status. Raises BuildError."""
    if {"-h", "--help"}.intersection(arguments):
        print(_USAGE)
        return 0
    # It names the chips that the rest of the build wants, and each has its table anyway.
    words = [each for each in arguments if not each.startswith("--compute_unit=")]
    if flag := next((each for each in words if each.startswith("--")), None):
        raise UnsupportedError(f"op_build {flag}")
    if len(words) != 2:
        raise BuildError(_USAGE)
    library, folder = map(Path, words)
    recipe = library.with_suffix(".sources")
    described = _described(recipe) if recipe.is_file() and not library.exists() else describe(library)
    operators = (described or {}).get("operators")
    if not operators:
        raise BuildError(f"{library} defines no operator: none of its files has an OpDef and OP_ADD")
    for name, text in _files(operators).items():
        replace_file(folder / name, os.fsencode(text))
    return 0


def _described(recipe: Path) -> dict[str, Any]:
    """npu_op_code_gen notes a line of options, and then a line for each source."""
    options, *paths = os.fsdecode(recipe.read_bytes()).split("\n")
    sources = [HostSource(Path(each), (*host_options(options),)) for each in paths]
    host = HostCompiler(BuildOptions(), sources)
    return host.describe([*host.compile_all(sources), host.support()], ["-Wl,--unresolved-symbols=ignore-all"])


def _files(operators: Sequence[Settings]) -> dict[str, str]:
    prefix = os.environ.get("OPS_PROJECT_NAME") or "aclnn"
    if not prefix.isidentifier():
        raise BuildError(f"OPS_PROJECT_NAME starts the names of functions, so it cannot be {prefix!r}")
    files: dict[str, str] = defaultdict(str)
    for settings in operators:
        by_unit = definitions_by_unit(settings)
        for unit, definition in by_unit.items():
            files[f"aic-{unit}-ops-info.ini"] += section_of(definition, settings["configs"][unit])
        if not by_unit:
            continue
        chip = _chip(by_unit)
        definitions = [*{each.family: each for each in by_unit.values()}.values()]
        exported = next((each for each in definitions if each.family == chip.family), definitions[0])
        stem = f"{snake_case(exported.name)}_proto" if os.environ.get("OPS_PROTO_SEPARATE") == "1" else "op_proto"
        files.setdefault(
            f"{stem}.h", '#pragma once\n\n#include "graph/operator_reg.h"\n#include "register/op_impl_registry.h"\n'
        )
        files[f"{stem}.h"] += _prototype(exported)
        files[f"{stem}.{'cc' if stem == 'op_proto' else 'cpp'}"] = f'#include "{stem}.h"\n'
        if os.environ.get("OPS_ACLNN_GEN") != "0":
            files |= headers_of(exported, prefix) | detached_sources(definitions, exported, prefix, chip)
    return files


def _chip(units: Iterable[str]) -> Chip:
    """The one that a program runs on if it names none: the usual chip, unless the kernels are built for others."""
    wanted = re.findall(r"\w+", os.environ.get("OPS_PRODUCT_NAME") or os.environ.get("ASCSIM_COMPUTE_UNIT", ""))
    chips = [*filter(None, map(chip_of, wanted or units))]
    return next(iter(chips)) if chips and default_chip() not in chips else default_chip()


def _prototype(definition: Definition) -> str:
    lines = [f"REG_OP({definition.name})"]
    for side, ports in (("INPUT", definition.inputs), ("OUTPUT", definition.outputs)):
        for port in ports:
            types = ", ".join(f"ge::DT_{element_types()[each].name}" for each in dict.fromkeys(port.types))
            macro = f"{_PORT_MACROS[port.presence]}{side}".replace("OPTIONAL_OUTPUT", "OUTPUT")
            lines.append(f"    .{macro}({port.name}, ge::TensorType({{{types}}}))")
    lines += [f"    .REQUIRED_ATTR({each.name}, {each.kind})" for each in definition.attributes if each.is_required]
    lines += [f"    .ATTR({each.name}, {each.kind}, {{}})" for each in definition.attributes if not each.is_required]
    return "\n".join(["", "namespace ge {", *lines, f"    .OP_END_FACTORY_REG({definition.name})", "}", ""])
