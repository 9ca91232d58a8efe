"""Builds operator projects into a library."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from ascsim.build import cache
from ascsim.build.options import BuildOptions
from ascsim.diagnose.model import Result
from ascsim.diagnose.sources import Names
from ascsim.diagnose.suppress import suppress
from ascsim.operators.package import Package, build_package
from ascsim.run.driving import Driving, note_loaded
from ascsim.run.sources import failed_build, refused
from ascsim.services.data import BuiltOperators
from ascsim.source.errors import BuildError
from ascsim.spec.chips import Chip


def _package(folders: Sequence[str], chip: Chip, chosen: Mapping[str, Any], names_chip: bool) -> Package:
    project, options = Driving.of_command().project([*map(Path, folders)], BuildOptions(chip=chip, **chosen))
    return build_package(project, options, names_chip=names_chip)


def tiling_keys(
    folders: Sequence[str], chip: Chip, chosen: Mapping[str, Any], name: str, rows: Sequence[int]
) -> list[int]:
    """Empty if they cannot be read, since the project has been built before."""
    try:
        return _package(folders, chip, chosen, True).tiling_keys(name, rows)
    except BuildError:
        return []


def build(folders: Sequence[str], chip: Chip, chosen: Mapping[str, Any], names_chip: bool) -> BuiltOperators:
    try:
        package = _package(folders, chip, chosen, names_chip)
        # Under a name of its own, so that a search for libcust_opapi.so still finds the installed one.
        path = package.library("libascsim_operators.so")
    except BuildError as error:
        return BuiltOperators(failed_build(error, Names()), chip)
    result = Result(findings=refused(package.refusals, Names()))
    suppress(result)
    # The library holds the host's code and the kernels' sources.
    fingerprint = cache.digest(path.read_bytes())
    note_loaded(fingerprint)
    return BuiltOperators(result, package.chip, str(path), package.operators, fingerprint)
