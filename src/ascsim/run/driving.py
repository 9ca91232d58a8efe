"""A Python script as the driver: a command's options and variants reach the script's `ascsim.load` in a variable."""

import json
import os
import sys
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from ascsim.build import cache
from ascsim.build.copies import Copies
from ascsim.build.options import BuildOptions

if TYPE_CHECKING:
    from ascsim.operators.project import Project

_VARIABLE = "ASCSIM_DRIVING"
_LOADED = "loaded"
_ADDED = ("defines", "include_dirs", "library_dirs", "libraries")
_REPLACED = ("optimisation", "standard", "auto_sync", "debug", "compiler")


@dataclass(frozen=True)
class Driving:
    """What a command asks of all that its script loads."""

    options: dict[str, Any] = field(default_factory=dict)  # Those that differ from the defaults.
    named: Sequence[str] = ()  # The files and folders that stand beside the script on the command line.
    copies: str = ""  # The folder in which those have a copy with other values for their parameters,
    originals: Sequence[str] = ()  # and the folders of the files that were copied.

    @classmethod
    def of(cls, sources: Sequence[Path], options: BuildOptions) -> "Driving":
        folders = {name: tuple(map(os.path.abspath, getattr(options, name))) for name in _ADDED if "dirs" in name}
        given, usual = vars(options) | folders, vars(BuildOptions())
        changed = {name: given[name] for name in (*_ADDED, *_REPLACED) if given[name] != usual[name]}
        return cls(changed, [*map(os.path.abspath, sources)])

    @classmethod
    def of_command(cls) -> "Driving":
        return cls(**json.loads(os.environ.get(_VARIABLE) or "{}"))

    def variables(self) -> dict[str, str]:
        return {_VARIABLE: json.dumps(asdict(self))}

    def kernels(self, sources: Sequence[Path], options: BuildOptions) -> tuple[list[Path], BuildOptions]:
        """What to build in the place of what the script asks for."""
        options, named = self._over(options), [self._as_named(each) for each in sources]
        if not (self.copies and any(named)):
            return list(sources), options
        copies = Copies(Path(self.copies))
        varied = [copies.of(name) if name else source for name, source in zip(named, sources, strict=True)]
        return varied, copies.options_for(options, self.originals)

    def project(self, folders: Sequence[Path], options: BuildOptions) -> tuple["Project", BuildOptions]:
        """Likewise. Raises BuildError."""
        from ascsim.operators.folders import project_of

        options, named = self._over(options), [self._as_named(each) for each in folders]
        if not (self.copies and all(named)):
            return project_of(folders, options.chip, options.include_dirs), options
        copies = Copies(Path(self.copies))
        return project_of([*map(Path, named)], options.chip, options.include_dirs).copied(copies), copies.with_folders(
            options
        )

    def _as_named(self, path: Path) -> str:
        return next((each for each in self.named if os.path.realpath(each) == os.path.realpath(path)), "")

    def _over(self, options: BuildOptions) -> BuildOptions:
        macros = {each.partition("=")[0] for each in self.options.get("defines", ())}
        options = replace(options, defines=tuple(d for d in options.defines if d.partition("=")[0] not in macros))
        added: dict[str, Any] = {name: (*getattr(options, name), *self.options.get(name, ())) for name in _ADDED}
        return replace(options, **self.options | added)


def is_driver(path: Path) -> bool:
    return path.suffix == ".py"


def interpreter() -> str:
    """The Python for a script: that of ASCSIM_PYTHON, or of the active environment, or else ascsim's own."""
    active = [f"{prefix}/bin/python" for prefix in map(os.environ.get, ("VIRTUAL_ENV", "CONDA_PREFIX")) if prefix]
    return os.environ.get("ASCSIM_PYTHON") or next(filter(os.path.isfile, active), sys.executable)


def note_loaded(fingerprint: str) -> None:
    """Lets a search tell whether two variants ran the same code."""
    if _VARIABLE in os.environ:
        with suppress(KeyError, OSError), open(Path(os.environ["ASCSIM_RECORD_DIR"], _LOADED), "a") as file:
            file.write(f"{fingerprint}\n")


def loaded_in(record: Path) -> str:
    """A digest of the code that a run has loaded."""
    path = record / _LOADED
    return cache.digest(sorted(set(path.read_bytes().split())) if path.exists() else [])
