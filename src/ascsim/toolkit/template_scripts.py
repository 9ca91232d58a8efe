"""The scripts of the toolkit's project template, which some libraries call there instead of carrying copies."""

import argparse
import hashlib
import json
import os
import shlex
from collections.abc import Callable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

from ascsim.diagnose.output import replace_file
from ascsim.operators.definition import chip_of
from ascsim.source.errors import BuildError, UnsupportedError
from ascsim.toolkit.tools import TOOLKIT_VERSION

# An operator's entries in the table of op_build, as in entry["input0"]["dtype"].
_Entry = dict[str, dict[str, str]]

_ADAPTER = """\
# Generated from the definition of {name}.
import os
from tbe.common.platform import get_soc_spec
from tbe.tikcpp import OpInfo, compile_op


def {kernel}({parameters}, kernel_name="", impl_mode=""):
    here = os.path.dirname(os.path.realpath(__file__))
    folders = [here, here + "/../ascendc/{file}", {sources!r}]
    paths = [each + inner + "/{file}.cpp" for each in folders for inner in ("", "/op_kernel")]
    source = next((each for each in paths if os.path.exists(each)), paths[0])
    unit = get_soc_spec("SHORT_SOC_VERSION").lower()
    options = [option for units, given in {options!r} if not units or unit in units for option in given]
    info = OpInfo(output_shape_depend_on_compute={has_computed_shapes})
    compile_op(source, "{kernel}", info, ["-I" + here + "/../ascendc/common", *options])
"""


def run_script(name: str, arguments: Sequence[str]) -> int:
    """Returns the exit status. Raises BuildError."""
    parser = argparse.ArgumentParser(prog=name, exit_on_error=False)
    parser.add_argument("words", nargs="*")
    for flag in ("--tiling-keys", "--op-debug-config", "--opc-config-file", "--ops", "-p", "-s"):
        parser.add_argument(flag, nargs="?")
    parser.add_argument("--opsinfo-dir", nargs="*", default=[])
    given, unknown = parser.parse_known_args(arguments)
    if unknown:
        raise UnsupportedError(f"{name} {unknown[0]}")
    script, least = SCRIPTS[name]
    if len(given.words) < least:
        raise BuildError(f"{name} needs {least} arguments, and has {len(given.words)}")
    script(given)
    return 0


def _table(*paths: str | Path) -> dict[str, _Entry]:
    """A table that op_build has not written has no operators."""
    table: dict[str, _Entry] = {}
    for path in filter(os.path.isfile, paths):
        entry: _Entry = {}
        for line in os.fsdecode(Path(path).read_bytes()).splitlines():
            key, equals, value = line.partition("=")
            if line.startswith("["):
                entry = table[line.strip("[] ")] = {}
            elif equals:
                group, _, field = key.partition(".")
                entry.setdefault(group, {})[field] = value
    return table


def _ports(entry: _Entry, side: str) -> list[dict[str, str]]:
    return [port for name, port in entry.items() if name.removeprefix(side).isdecimal()]


def _attribute_names(entry: _Entry) -> list[str]:
    return [*filter(None, entry.get("attr", {}).get("list", "").split(","))]


def _settings(path: str | None, operator: str) -> Iterator[tuple[list[str], list[str]]]:
    """The units and the values of each line OPERATOR,UNIT;UNIT,VALUE;VALUE that is for this operator."""
    for line in os.fsdecode(Path(path).read_bytes()).splitlines() if path and os.path.isfile(path) else ():
        name, units, values = [*line.split(",", 2), "", ""][:3]
        if name == operator or name.upper() == "ALL":
            yield [*filter(None, units.lower().split(";"))], [*filter(None, values.split(";"))]


def _write_json(path: Path, value: Any) -> None:
    replace_file(path, json.dumps(value, indent=2).encode())


def _table_as_json(given: argparse.Namespace) -> None:
    """TABLE... OUTPUT"""
    _write_json(Path(given.words[-1]), _table(*given.words[:-1]))


def _adapters(given: argparse.Namespace) -> None:
    """TABLE BATCH ITERATE SOURCES OUTPUT AUTOGEN"""
    table, _, _, sources, output, generated = given.words[:6]
    tables = [path for each in given.opsinfo_dir for path in sorted(Path(each).glob("aic-*-ops-info.ini"))]
    folder = Path(output) if Path(output).name == "dynamic" else Path(output, "dynamic")
    for name, entry in _table(table, *tables).items():
        outputs = _ports(entry, "output")
        count = len(_ports(entry, "input")) + len(outputs) + len(_attribute_names(entry))
        text = _ADAPTER.format(
            name=name,
            kernel=entry["opInterface"]["value"],
            file=entry["opFile"]["value"],
            parameters=", ".join(f"value{index}" for index in range(count)),
            sources=sources,
            options=[*_settings(f"{generated}/custom_compile_options.ini", name)],
            has_computed_shapes=any("outputShapeDependOnCompute" in each for each in outputs),
        )
        replace_file(folder / f"{entry['opFile']['value']}.py", os.fsencode(text))


def _rows(entry: _Entry) -> list[dict[str, Any]]:
    """What opc is told of each distinct row of types and formats."""

    def tensor(port: Mapping[str, str], index: int, row: int) -> Any:
        column = {key: port[key].split(",")[row] for key in ("dtype", "format")}
        described = {"name": port["name"], "index": index, "paramType": port["paramType"], "shape": [-2], **column}
        return [described] if port["paramType"] == "dynamic" else described

    attributes = [{"name": name, "dtype": entry[f"attr_{name}"]["type"]} for name in _attribute_names(entry)]
    rows = (
        {
            f"{side}s": [tensor(port, index, row) for index, port in enumerate(_ports(entry, side))]
            for side in ("input", "output")
        }
        | {"attrs": [each | {"value": None} for each in attributes]}
        for row in range(len(entry["output0"]["dtype"].split(",")))
    )
    return [*{json.dumps(each): each for each in rows}.values()]


def _compile_scripts(given: argparse.Namespace) -> None:
    """TABLE OUTPUT UNIT. Each script takes the adapter and a folder."""
    table, output, unit = given.words[:3]
    if (chip := chip_of(unit)) is None:
        raise UnsupportedError(f"the chip {unit}")
    for name, entry in _table(table).items():
        if given.ops and name not in given.ops.split(","):
            continue
        keys = [key for units, own in _settings(given.tiling_keys, name) if unit in (units or [unit]) for key in own]
        for number, row in enumerate(_rows(entry)):
            binary = f"{name}_{hashlib.sha256(json.dumps(row).encode()).hexdigest()[:32]}"
            parameters = Path(output, f"{binary}_param.json").absolute()
            _write_json(parameters, {"op_type": name, "op_list": [{"bin_filename": binary, **row}]})
            flags = [f"--main_func={entry['opInterface']['value']}", f"--input_param={parameters}"]
            flags += [f"--soc_version={chip.name}", *([f"--tiling_key={','.join(keys)}"] if keys else [])]
            # As with `ascsim build`, one row shows that the kernel compiles, and the others wait for their calls.
            flags += ["--compile=when-called"] * bool(number)
            script = f'#!/bin/bash\nexec opc "$1" --output="$2" {shlex.join(flags)}\n'
            replace_file(Path(output, f"{name}-{entry['opFile']['value']}-{number}.sh"), os.fsencode(script), 0o777)


def _lists_of_binaries(given: argparse.Namespace) -> None:
    """-p FOLDER -s UNIT"""
    if not given.p or not given.s:
        raise BuildError("-p FOLDER and -s UNIT are needed")
    everything = {}
    for folder in sorted(each for each in Path(given.p).iterdir() if each.is_dir()):
        paths = [f"{given.s}/{folder.name}/{each.name}" for each in sorted(folder.glob("*.json"))]
        everything[folder.name] = {"binList": [{"binInfo": {"jsonFilePath": path}} for path in paths]}
        _write_json(folder.with_name(f"{folder.name}.json"), everything[folder.name])
    _write_json(Path(given.p, "binary_info_config.json"), everything)


def _version(given: argparse.Namespace) -> None:
    """TOOLKIT OUTPUT"""
    replace_file(Path(given.words[1], "version.info"), f"custom_opp_compiler_version={TOOLKIT_VERSION}\n".encode())


# Each with the number of words that it needs.
SCRIPTS: dict[str, tuple[Callable[[argparse.Namespace], None], int]] = {
    "parse_ini_to_json.py": (_table_as_json, 2),
    "ascendc_impl_build.py": (_adapters, 6),
    "ascendc_bin_param_build.py": (_compile_scripts, 3),
    "ascendc_ops_config.py": (_lists_of_binaries, 0),
    "gen_version_info.sh": (_version, 2),
}
