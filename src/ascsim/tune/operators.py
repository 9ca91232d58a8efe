"""A search over operator projects and the program that calls them."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from ascsim.build.driver import LINKED_SUFFIXES, check_source
from ascsim.build.errors import BuildError
from ascsim.build.options import BuildOptions
from ascsim.diagnose.model import Result
from ascsim.diagnose.sources import Names
from ascsim.operators.folders import project_of
from ascsim.operators.programs import build_with_project
from ascsim.operators.project import HostSource, Project
from ascsim.run.sources import failed_build, refusals_of, refused
from ascsim.tune.definitions import read_sources
from ascsim.tune.parameters import Parameter, Values
from ascsim.tune.target import Built, Copies, defines_for


class Operators:
    """A parameter may be in the host code, in a kernel or in the program."""

    def __init__(self, sources: Sequence[Path], options: BuildOptions) -> None:
        """Raises BuildError."""
        folders = [each for each in sources if each.is_dir()]
        self._callers = [each for each in sources if each not in folders]
        if not self._callers:
            raise BuildError(f"an operator needs a program that calls it, as in `ascsim tune {folders[0]} main.cpp`")
        for source in self._callers:
            check_source(source)
        self._options, self._project = options, project_of(folders, options.chip)
        self.names = Names(sources)
        hosts = [*self._project.host_sources, *self._project.spare_sources]
        kernels = [path for each in folders for path in sorted((each / "op_kernel").rglob("*")) if _is_kernel(path)]
        flags = [flag for each in hosts for flag in each.flags]
        flags += [flag for each in self._project.kernel_settings for flag in each.flags]
        own = [each for each in self._callers if each.suffix not in LINKED_SUFFIXES]
        include_dirs = [*options.include_dirs, *dict.fromkeys(flag[2:] for flag in flags if flag.startswith("-I"))]
        inner = [Path(self.names.location(str(path), 0).file) for path in (*(each.path for each in hosts), *kernels)]
        self.files = read_sources([*own, *inner], include_dirs)

    def build(self, parameters: Sequence[Parameter], values: Values) -> Built:
        project, callers = self._project, self._callers
        options = replace(self._options, defines=defines_for(parameters, values, self._options.defines))
        if any(parameter.definitions for parameter in parameters):
            copies = Copies(self.files, parameters)
            project = _copied(project, copies)
            callers = [each if each.suffix in LINKED_SUFFIXES else copies.of(each) for each in callers]
            folders = (*(str(copies.of(each)) for each in options.include_dirs), *options.include_dirs)
            options = replace(options, include_dirs=folders)
        try:
            program, refusals = build_with_project(project, callers, options)
        except BuildError as error:
            return Built(failed_build(error, self.names))
        result = Result(findings=refusals_of(program.units, self.names) + refused(refusals, self.names))
        return Built(result, [str(program.path)], program.path.parent.name)


def _is_kernel(path: Path) -> bool:
    return path.suffix in (".cpp", ".asc") and path.is_file()


def _copied(project: Project, copies: Copies) -> Project:
    def flags_of(flags: Sequence[str]) -> tuple[str, ...]:
        # The originals come last, for a header that a macro names and that therefore has no copy.
        return (*(f"-I{copies.of(flag[2:])}" for flag in flags if flag.startswith("-I")), *flags)

    def sources_of(sources: Sequence[HostSource]) -> list[HostSource]:
        return [HostSource(copies.of(each.path), flags_of(each.flags)) for each in sources]

    settings = [
        replace(each, folder=each.folder and copies.of(each.folder), flags=flags_of(each.flags))
        for each in project.kernel_settings
    ]
    hosts, spare = sources_of(project.host_sources), sources_of(project.spare_sources)
    return replace(project, host_sources=hosts, spare_sources=spare, kernel_settings=settings)
