"""A search over operator projects and the program that calls them."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from ascsim.build.driver import LINKED_SUFFIXES, check_source
from ascsim.build.options import BuildOptions
from ascsim.diagnose.model import Result
from ascsim.diagnose.sources import Names
from ascsim.operators.folders import project_of
from ascsim.operators.programs import build_with_project
from ascsim.operators.project import Project
from ascsim.run.sources import failed_build, refusals_of, refused
from ascsim.source.errors import BuildError
from ascsim.tune.definitions import SourceFile, read_sources
from ascsim.tune.parameters import Parameter, Values
from ascsim.tune.target import Built, copies_of, defines_for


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
        self._options, self._project = options, project_of(folders, options.chip, options.include_dirs)
        self.names = Names(sources)
        own = [each for each in self._callers if each.suffix not in LINKED_SUFFIXES]
        self.files = files_in(folders, self._project, own, options, self.names)

    def build(self, parameters: Sequence[Parameter], values: Values) -> Built:
        project, callers = self._project, self._callers
        options = replace(self._options, defines=defines_for(parameters, values, self._options.defines))
        if any(parameter.definitions for parameter in parameters):
            copies = copies_of(self.files, parameters)
            project, options = project.copied(copies), copies.with_folders(options)
            callers = [each if each.suffix in LINKED_SUFFIXES else copies.of(each) for each in callers]
        try:
            program, refusals = build_with_project(project, callers, options)
        except BuildError as error:
            return Built(failed_build(error, self.names))
        result = Result(findings=refusals_of(program.units, self.names) + refused(refusals, self.names))
        return Built(result, [str(program.path)], program.path.parent.name)


def _is_kernel(path: Path) -> bool:
    return path.suffix in (".cpp", ".asc") and path.is_file()


def files_in(
    folders: Sequence[Path], project: Project, others: Sequence[Path], options: BuildOptions, names: Names
) -> Sequence[SourceFile]:
    """Those of the project, after the `others`."""
    hosts = [*project.host_sources, *project.spare_sources]
    kernels = [path for each in folders for path in sorted((each / "op_kernel").rglob("*")) if _is_kernel(path)]
    flags = [flag for each in hosts for flag in each.flags]
    flags += [flag for each in project.kernel_settings for flag in each.flags]
    include_dirs = [*options.include_dirs, *dict.fromkeys(flag[2:] for flag in flags if flag.startswith("-I"))]
    inner = [Path(names.location(str(path), 0).file) for path in (*(each.path for each in hosts), *kernels)]
    return read_sources([*others, *inner], include_dirs)
