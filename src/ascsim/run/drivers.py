"""Runs a Python script with the kernel files and operator projects that stand beside it on the command line."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from ascsim.build import cache
from ascsim.build.driver import check_source
from ascsim.build.options import BuildOptions
from ascsim.diagnose.model import Finding, Result
from ascsim.diagnose.sources import Names
from ascsim.run.command import run_command
from ascsim.run.driving import Driving, interpreter, is_driver
from ascsim.run.program import RunOptions, run_program
from ascsim.run.sources import failed_build, is_script, refused
from ascsim.source.errors import BuildError


@dataclass(frozen=True)
class Prepared:
    """`variables` go on top of the toolkit's. `package` is the cache's entry for the projects, if there are any."""

    command: list[str]
    variables: dict[str, str]
    findings: list[Finding]
    package: str = ""


def script_among(sources: Sequence[Path]) -> tuple[Path, list[Path]]:
    """The script, and the rest. Raises BuildError."""
    script, *more = filter(is_driver, sources)
    if more:
        raise BuildError(f"only one script can be the driver; put {more[0]} after -- if it is an argument of {script}")
    check_source(script, any_name=True)
    others = [each for each in sources if each != script]
    for file in (each for each in others if not each.is_dir()):
        check_source(file)
    return script, others


def prepare(script: Path, driving: Driving, options: BuildOptions, inherited: Mapping[str, str]) -> Prepared:
    """Projects are also installed, for a script that calls them through an extension. Raises BuildError."""
    has_own_python = os.access(script, os.X_OK) and is_script(script) and not options.debug
    command = [*([] if has_own_python else [interpreter()]), str(script.absolute())]
    folders = [Path(each) for each in driving.named if os.path.isdir(each)]
    if not folders:
        return Prepared(command, driving.variables(), [])
    from ascsim.operators.install import files_of
    from ascsim.operators.installed import LIBRARY
    from ascsim.operators.package import build_package

    package = build_package(*driving.project(folders, BuildOptions(chip=options.chip)))
    files = files_of(package)

    def fill(folder: Path) -> None:
        for name, content in files.items():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            (folder / name).write_bytes(content)

    vendor = cache.obtain("vendor", cache.digest(list(files), *files.values()), fill)
    paths = {"ASCEND_CUSTOM_OPP_PATH": vendor, "LD_LIBRARY_PATH": (vendor / LIBRARY).parent}
    variables = {name: ":".join(filter(None, [str(path), inherited.get(name)])) for name, path in paths.items()}
    return Prepared(command, driving.variables() | variables, refused(package.refusals, Names()), vendor.name)


def run_driver(sources: Sequence[Path], build_options: BuildOptions, run_options: RunOptions) -> Result:
    try:
        script, others = script_among(sources)
        inherited = {**os.environ, **run_options.environment}
        prepared = prepare(script, Driving.of(others, build_options), build_options, inherited)
    except BuildError as error:
        return failed_build(error, Names(sources))
    words = [*prepared.command, *run_options.arguments]
    options = replace(run_options, environment={**run_options.environment, **prepared.variables})
    if options.gdb:
        result = run_program(Path(words[0]), replace(options, arguments=words[1:]), Names(sources))
    else:
        result = run_command(words, options, noun="script")
    result.findings[:0] = [each for each in prepared.findings if each not in result.findings]
    return result
