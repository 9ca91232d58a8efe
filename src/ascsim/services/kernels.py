"""Builds kernel files into libraries, and finds their kernels."""

import os
import re
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from ascsim.build import cache, driver
from ascsim.build.compiler import find_compiler
from ascsim.build.options import BuildOptions
from ascsim.diagnose.model import Result
from ascsim.diagnose.sources import Names
from ascsim.diagnose.suppress import suppress
from ascsim.run.driving import Driving, note_loaded
from ascsim.run.sources import failed_build, refusals_of
from ascsim.services.data import BuiltKernels
from ascsim.services.signatures import signatures
from ascsim.source.errors import BuildError
from ascsim.source.text import bytes_of
from ascsim.spec.chips import Chip

CHOSEN = "chosen"
_INSTANCE = f"""\
#include "ascsim/entry_points.h"
#line 1 "<kernel>"
__attribute__((used)) static const auto ascsim_typed_{CHOSEN} = KERNEL;
extern "C" __attribute__((visibility("default"))) void ascsim_entry_{CHOSEN}() {{
    ::ascsim::callWithZeros(ascsim_typed_{CHOSEN});
}}
"""


def build(given: Sequence[str], chip: Chip, chosen: Mapping[str, Any], instance: Sequence[str] = ()) -> BuiltKernels:
    """`instance` has a kernel's bare name, and C++ that names one instance of it. Only that can then be launched."""
    sources = [*map(Path, given)]
    names = Names(sources)
    try:
        sources, options = Driving.of_command().kernels(sources, BuildOptions(chip=chip, **chosen))
        program = _build(sources, options)
        exports = {each["name"]: each for unit in program.units for each in unit.facts.get("exports", ())}
        if instance:
            program = _build(_with_instance(sources, program, *instance), options)
    except BuildError as error:
        return BuiltKernels(failed_build(error, names))
    result, text = Result(findings=refusals_of(program.units, names)), "".join(unit.text for unit in program.units)
    suppress(result)
    fingerprint = cache.digest([line for line in text.split("\n") if line and not line.startswith("# ")])
    note_loaded(fingerprint)
    launchable = [CHOSEN] if instance else [name for name, each in exports.items() if not each["template"]]
    heads = "\n".join(re.findall(r"__global__[^;{}]*", text))
    declared = frozenset(re.findall(r"\b(\w+)\s*[(<]", heads))
    return BuiltKernels(result, str(program.path), exports, signatures(program.path, launchable), declared, fingerprint)


def _build(sources: Sequence[Path], options: BuildOptions) -> driver.Program:
    # Hidden, so that a kernel's name cannot stand for a function of the C library or of another module.
    flags = ("-fvisibility=hidden", *(["-fstandalone-debug"] if find_compiler(options.compiler).is_clang else []))
    return driver.build(sources, replace(options, shared=True, exports=True, debug=True, flags=flags))


def _with_instance(sources: Sequence[Path], program: driver.Program, name: str, spelling: str) -> list[Path]:
    """The kernel's file goes inside one that names the kernel."""
    definition = re.compile(rf"__global__[^;{{}}]*\b{re.escape(name)}\s*\([^;{{}}]*\{{")
    starts = [bytes_of(unit.text.partition("\n")[0]) for unit in program.units if definition.search(unit.text)]
    source = next((each for start in starts for each in sources if os.fsencode(each) + b'"' in start), sources[0])
    included = f"<{source}>" if '"' in str(source) else f'"{source}"'
    text = os.fsencode(f"#include {included}\n{_INSTANCE.replace('KERNEL', spelling)}")

    def fill(folder: Path) -> None:
        (folder / f"{source.stem}.asc").write_bytes(text)

    wrapper = cache.obtain("instance", cache.digest(text), fill) / f"{source.stem}.asc"
    return [wrapper if each == source else each for each in sources]
