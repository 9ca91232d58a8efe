"""`opc ADAPTER`: builds an operator's kernel for each row of types that a file of parameters lists."""

import hashlib
import json
import os
import re
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import Any

from ascsim.build.installation import is_users_file
from ascsim.diagnose.output import replace_file
from ascsim.operators.binaries import binary_of
from ascsim.operators.bundle import Bundle
from ascsim.operators.definition import ND, chip_of, place_of
from ascsim.operators.documents import Field, read_document
from ascsim.operators.host_library import NoTilingLibraryError, installed_description
from ascsim.operators.includes import reachable
from ascsim.operators.kernels import Interface, kernel_of
from ascsim.operators.origins import digests_of, originals_of
from ascsim.operators.variant import Row
from ascsim.source.errors import BuildError, UnsupportedError
from ascsim.source.text import bytes_of, verbatim
from ascsim.spec.chips import Chip, default_chip
from ascsim.toolkit import messages
from ascsim.toolkit.adapters import Compilation, run_adapter
from ascsim.toolkit.flags import read_flags

MOST_BINARIES = 10_000
MOST_PORTS = 1024
_USAGE = """usage: opc ADAPTER.py --main_func=NAME --input_param=FILE.json --soc_version=CHIP --output=DIR
           [--impl_mode=MODE] [--tiling_key=KEY,...] [--compile=when-called] (simulated by ascsim)"""
_NEEDED = ("main_func", "input_param", "soc_version", "output")
# These choose how a device finds the binary, or what is logged and kept.
_IDLE = (
    *("simplified_key_mode", "op_mode", "op_debug_config", "op_debug_level", "debug_dir", "log", "deterministic"),
    *("optional_input_mode", "optional_output_mode", "dynamic_param_mode", "core_type", "op_relocatable_kernel_binary"),
    *("op_super_kernel_options", "kernel-template-input", "kernel_template_input"),
)
_UNDEFINED = 28
# Projects' scripts look for these words, and go on when they find them.
_NO_KEY = "None of the given tiling keys are in the supported list"


def main(arguments: Sequence[str]) -> int:
    """Returns the exit status. Raises BuildError."""
    if not arguments or {"-h", "--help"}.intersection(arguments):
        print(_USAGE)
        return 0 if arguments else 2
    if arguments[0].startswith("-"):
        raise UnsupportedError("opc without an operator's Python file as its first argument")
    flags = [each for each in arguments[1:] if each != "--impl_mode="]
    given = read_flags(
        flags, {f"--{name}": name for name in (*_NEEDED, "impl_mode", "tiling_key", "compile", *_IDLE)}, _NEEDED
    )
    chip = chip_of(given["soc_version"])
    if chip is None:
        raise UnsupportedError(f"the chip {given['soc_version']}")
    document = read_document(Path(given["input_param"]))
    operator = document["op_type"].identifier()
    for item in document["op_list"].items(MOST_BINARIES):
        if status := _build(Path(arguments[0]), operator, item, chip, given):
            return status
    return 0


@cache
def _host_of(operator: str, kernel: Path) -> Mapping[str, Any]:
    try:
        return installed_description(operator)
    except NoTilingLibraryError:
        # A kernel that names its own tiling struct needs no host code to be built.
        if not any(b"REGISTER_TILING_DEFAULT" in text for text in reachable([str(kernel)], []).values()):
            raise
        return {"operators": [], "tilings": {}}


def _build(
    adapter: Path,
    operator: str,
    item: Field,
    chip: Chip,
    given: Mapping[str, str],
) -> int:
    name = item["bin_filename"].string()
    if not re.fullmatch(r"\w[\w.-]{0,199}", name):
        raise item["bin_filename"].expected("a file's name")
    mode = given.get("impl_mode", "").partition(",")[0]
    stem = f"{given['output']}/{name}{f'_{mode}' if mode and 'optional' not in given['impl_mode'] else ''}"
    # What an earlier build made must not pass for this one's.
    for suffix in (".o", ".json"):
        Path(stem + suffix).unlink(missing_ok=True)
    inputs, outputs, attributes = (item[key].otherwise([]).items(MOST_PORTS) for key in ("inputs", "outputs", "attrs"))
    values = [*(each.value for each in (*inputs, *outputs)), *(each["value"].value for each in attributes)]
    asked = run_adapter(adapter, given["main_func"], values, chip, kernel_name=name, impl_mode=mode)
    host = _host_of(operator, asked.source)
    columns = [*map(_column, (*inputs, *outputs))]
    interface = Interface(operator, chip.family, asked.kernel, columns, len(inputs), [0], asked.has_computed_shapes)
    definition = next((each for each in host["operators"] if each["name"] == operator), None)
    bundle = _bundle(interface, asked, host["tilings"], given.get("tiling_key"))
    # As for any package, kernels are compiled now for one family of chips, and for the others when they are called.
    configs = definition["configs"] if definition else ()
    is_usual = chip.family == default_chip().family or default_chip() not in map(chip_of, configs)
    if is_usual and given.get("compile") != "when-called":
        row = Row(bundle, bundle.kernels[0], chip, 0)
        if not (keys := row.keys()) and "tiling_key" in given:
            print(_NO_KEY)
            return 1
        refusals = row.variant(keys[0]).facts.get("refusals", ()) if keys else ()
        if status := messages.refuse("opc", (), refusals):
            return status
    sources = {bundle.originals.get(path, path): bytes_of(text) for path, text in bundle.files.items()}
    sources |= reachable([place_of(definition)[0]], []) if definition else {}
    dumped = replace(bundle, origins={operator: digests_of(sources)}).dump()
    binary = binary_of(operator, [(types[0], layouts[0]) for _, types, layouts in columns], dumped)
    replace_file(Path(f"{stem}.o"), binary)
    replace_file(Path(f"{stem}.json"), _description(Path(stem).name, item, binary, mode))
    return 0


def _column(port: Field) -> tuple[str, list[int], list[int]]:
    """A list of tensors has the type of its first, and an absent tensor has none."""
    tensor = next(iter(port.items(MOST_PORTS)), port.holding(None)) if isinstance(port.value, list) else port
    if tensor.value is None:
        return "absent", [_UNDEFINED], [ND]
    layout = tensor["format"].otherwise("ND").format()
    return tensor["name"].otherwise("unnamed").string(), [tensor["dtype"].element_type().number], [layout]


def _bundle(interface: Interface, asked: Compilation, tilings: Mapping[str, Any], keys: str | None) -> Bundle:
    if not asked.source.is_file():
        raise BuildError(f"the kernel of {interface.operator} is not at {asked.source}")
    flags = [*asked.options, *([f"--tiling_key={keys}"] if keys else [])]
    kernel = kernel_of(interface, asked.source, flags, tilings)
    folders = [each for each in kernel.include_dirs if os.path.isdir(each) and is_users_file(f"{each}/")]
    has_type_macros = any(each.startswith("DTYPE_") for each in kernel.defines)
    kernel = replace(kernel, include_dirs=folders, has_type_macros=has_type_macros)
    files = reachable([kernel.file, *kernel.forced_includes], folders)
    return Bundle([kernel], {path: verbatim(content) for path, content in files.items()}, originals_of(files))


def _description(name: str, item: Field, binary: bytes, mode: str) -> bytes:
    """What the project's scripts make their lists of binaries from. One of them needs a line for each key."""
    digest = hashlib.sha256(binary).hexdigest()
    ports = {key: item.value[key] for key in ("inputs", "outputs", "attrs") if key in item.value}
    support = {"implMode": mode, "int64Mode": False, "simplifiedKeyMode": 0, "staticKey": digest, "opMode": "dynamic"}
    names = {"binFileName": name, "binFileSuffix": ".o", "kernelName": name, "sha256": digest}
    described = names | {"coreType": "AiCore", "simulatedBy": "ascsim", "supportInfo": support | ports}
    return json.dumps(described, indent=2).encode()
