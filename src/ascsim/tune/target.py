"""What a search builds. The user's files are never touched: variants come from copies, which keep their lines."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Protocol

from ascsim.build import cache
from ascsim.build.copies import Copies
from ascsim.build.driver import LINKED_SUFFIXES, check_source
from ascsim.build.options import BuildOptions
from ascsim.diagnose.model import Result
from ascsim.diagnose.sources import Names
from ascsim.run.sources import build_sources
from ascsim.source.text import bytes_of
from ascsim.source.tokens import quoted
from ascsim.tune.definitions import SourceFile, read_sources
from ascsim.tune.parameters import Parameter, Values

_PREFIX = "ASCSIM_TUNED_"


@dataclass(frozen=True)
class Built:
    """A variant. It has no command if its build failed. Equal programs have equal `identity`."""

    result: Result
    command: Sequence[str] = ()
    identity: str = ""
    environment: Mapping[str, str] = field(default_factory=dict)
    # A script loads its kernels as it runs. This is equal for those that are given equal operators to call by name.
    installed: str | None = None


class Target(Protocol):
    """Something that can be built with other values for its parameters."""

    @property
    def files(self) -> Sequence[SourceFile]: ...

    @property
    def names(self) -> Names: ...

    def build(self, parameters: Sequence[Parameter], values: Values) -> Built:
        """With no parameters, the source as it was given."""


def copies_of(files: Sequence[SourceFile], parameters: Sequence[Parameter]) -> Copies:
    """The files under a folder of the cache, with a macro in the place of each parameter's value."""
    texts = {file.path: _opened(file, parameters) for file in files}

    def fill(folder: Path) -> None:
        for path, text in texts.items():
            copy = folder / path.relative_to(path.anchor)
            copy.parent.mkdir(parents=True, exist_ok=True)
            copy.write_bytes(bytes_of(text))

    return Copies(cache.obtain("tunable", cache.digest(texts), fill))


def _opened(file: SourceFile, parameters: Sequence[Parameter]) -> str:
    text = file.text
    definitions = [each for parameter in parameters for each in parameter.definitions if each.file == file]
    for each in sorted(definitions, key=lambda each: -each.start):
        breaks = text.count("\n", each.start, each.end) * (" \\\n" if each.is_macro else "\n")
        text = f"{text[: each.start]} {_PREFIX}{each.name}{breaks}{text[each.end :]}"
    # A header that is named from the root would be the original, and not its copy.
    text = re.sub(r'(?m)^([ \t]*#[ \t]*include[ \t]*")(?=/)', lambda found: _up_to_root(found[1], file.path), text)
    return f"#line 1 {quoted(file.path)}\n{text}"


def _up_to_root(start: str, path: Path) -> str:
    return start + "/".join([".", *[".."] * (len(path.parents) - 1)])


def defines_for(parameters: Sequence[Parameter], values: Values, given: Sequence[str]) -> tuple[str, ...]:
    """The -D flags that make a variant of the copies."""
    direct = [each.name for each in parameters if each.is_flag or not each.definitions]
    defines = [each for each in given if each.partition("=")[0] not in direct]
    defines += [f"{name}={values[name]}" for name in direct]
    return (*defines, *(f"{_PREFIX}{each.name}={values[each.name]}" for each in parameters if each.definitions))


class Sources:
    """Source files that make one program, as for `ascsim run`."""

    def __init__(self, sources: Sequence[Path], options: BuildOptions) -> None:
        """Raises BuildError."""
        for source in sources:
            check_source(source)
        self._sources, self._options = sources, options
        self.names = Names(sources)
        self.files = read_sources(
            [each for each in sources if each.suffix not in LINKED_SUFFIXES], options.include_dirs
        )

    def build(self, parameters: Sequence[Parameter], values: Values) -> Built:
        sources = self._sources
        options = replace(self._options, defines=defines_for(parameters, values, self._options.defines))
        if any(parameter.definitions for parameter in parameters):
            copies = copies_of(self.files, parameters)
            sources = [each if each.suffix in LINKED_SUFFIXES else copies.of(each) for each in sources]
            options = copies.options_for(options, dict.fromkeys(str(file.path.parent) for file in self.files))
        program, result = build_sources(sources, options)
        return Built(result) if program is None else Built(result, [str(program)], program.parent.name)
