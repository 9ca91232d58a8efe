"""A search whose program is a Python script."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from ascsim.build import cache
from ascsim.build.driver import LINKED_SUFFIXES
from ascsim.build.options import BuildOptions
from ascsim.diagnose.model import Result
from ascsim.diagnose.sources import Names
from ascsim.operators.folders import project_of
from ascsim.run.drivers import prepare, script_among
from ascsim.run.driving import Driving
from ascsim.run.sources import failed_build
from ascsim.source.errors import BuildError
from ascsim.tune.definitions import read_sources
from ascsim.tune.operators import files_in
from ascsim.tune.parameters import Parameter, Values
from ascsim.tune.target import Built, copies_of, defines_for


class Driver:
    """A `// tunable` line may be in any file or project that is named beside the script."""

    def __init__(self, sources: Sequence[Path], options: BuildOptions, toolkit: Mapping[str, str]) -> None:
        """`toolkit` has the variables that lead to it. Raises BuildError."""
        self._script, self._named = script_among(sources)
        self._options, self._toolkit, self.names = options, toolkit, Names(sources)
        folders = [each for each in self._named if each.is_dir()]
        own = [each for each in self._named if each not in folders and each.suffix not in LINKED_SUFFIXES]
        if folders:
            self.files = files_in(
                folders, project_of(folders, options.chip, options.include_dirs), own, options, self.names
            )
        else:
            self.files = read_sources(own, options.include_dirs)

    def build(self, parameters: Sequence[Parameter], values: Values) -> Built:
        options = replace(self._options, defines=defines_for(parameters, values, self._options.defines))
        driving = Driving.of(self._named, options)
        if any(parameter.definitions for parameter in parameters):
            originals = [*dict.fromkeys(str(file.path.parent) for file in self.files)]
            driving = replace(driving, copies=str(copies_of(self.files, parameters).root), originals=originals)
        try:
            prepared = prepare(self._script, driving, options, {**os.environ, **self._toolkit})
        except BuildError as error:
            return Built(failed_build(error, self.names))
        identity = cache.digest(prepared.command, prepared.variables)
        variables = {**self._toolkit, **prepared.variables}
        return Built(Result(findings=prepared.findings), prepared.command, identity, variables, prepared.package)
