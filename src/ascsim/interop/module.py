"""`ascsim.load`: kernels as things that Python calls."""

from __future__ import annotations

import operator
import os
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Union

from ascsim.diagnose.model import Finding
from ascsim.interop.arguments import Packer
from ascsim.interop.building import Build, Entry, bare_name
from ascsim.interop.launching import launching
from ascsim.interop.loaded import Loaded, Shared
from ascsim.interop.memory import Staging
from ascsim.interop.native import lib
from ascsim.interop.session import chip_named
from ascsim.spec.chips import Chip

__tracebackhide__ = True

MOST_BLOCKS = 65535
PathName = Union[str, "os.PathLike[str]"]


def load(
    *sources: PathName,
    defines: Mapping[str, object] | None = None,
    include_dirs: Iterable[PathName] = (),
    chip: str | None = None,
    optimize: int = 0,
    auto_sync: bool = True,
    timeout: float | None = None,
) -> Any:
    """Builds kernel files, or operator projects, and returns an object that has each kernel or operator by name.

    `module.add[8](x, y, z, x.size)` launches `add` on 8 blocks, and `module["scale<half, 256>"]` is an instance of a
    template. `timeout` limits each launch, in seconds. Raises ascsim.BuildError.
    """
    if not sources:
        raise TypeError("load needs a source file")
    if optimize not in range(4):
        raise ValueError(f"optimize is from 0 to 3, not {optimize!r}")
    if timeout is not None and not timeout > 0:
        raise ValueError(f"timeout is a number of seconds above 0, not {timeout!r}")
    if defines is not None and not isinstance(defines, Mapping):
        raise TypeError('defines is a dict, such as {"TILE": 2048}')
    folders = [include_dirs] if isinstance(include_dirs, (str, os.PathLike)) else include_dirs
    options = {
        "defines": tuple(_define(name, value) for name, value in (defines or {}).items()),
        "include_dirs": tuple(os.path.abspath(folder) for folder in folders),
        "optimisation": str(int(optimize)),
        "auto_sync": auto_sync,
    }
    paths = [str(Path(source).absolute()) for source in sources]
    request = paths, options, chip_named(chip).name if chip else None, timeout or 0
    if os.path.isdir(paths[0]):
        from ascsim.interop.project import Project, load_operators

        return Project(Loaded(load_operators, *request))
    return Module(Loaded(_build, *request))


def _build(loaded: Loaded[Build], chip: Chip) -> Build:
    return Build(loaded.sources, chip, loaded.options)


def _define(name: str, value: object) -> str:
    return name if value is None else f"{name}={int(value) if isinstance(value, bool) else value}"


@dataclass(frozen=True)
class Launch:
    """A launch that has ended without an error. `findings` has its warnings, and `suppressed` what was set aside."""

    kernel: str
    blocks: int
    findings: list[Finding]
    suppressed: list[Finding]


class Module(Shared):
    """Its kernels are its attributes and its items."""

    def __init__(self, loaded: Loaded[Build]) -> None:
        self.__loaded, self.__name = loaded, os.path.basename(loaded.sources[0])
        loaded.current()

    def __build(self) -> Build:
        return self.__loaded.current()

    def __lacks(self, name: str) -> str:
        known = ", ".join(self.__build().names)
        return f"{self.__name} has no kernel {name}; " + (f"it has {known}" if known else "it has none")

    def __getattr__(self, name: str) -> Kernel:
        if name.startswith(("_Module__", "__")):
            raise AttributeError(name)
        build = self.__build()
        if name not in build.names and not build.mentions(name):
            raise AttributeError(self.__lacks(name))
        return Kernel(name, self)

    def __getitem__(self, spelling: str) -> Kernel:
        if not isinstance(spelling, str):
            raise TypeError("choose a kernel before its blocks, as in module.add[8](x, y, z)")
        spelling, build = " ".join(spelling.split()), self.__build()
        if bare_name(spelling) not in build.names and not build.mentions(bare_name(spelling)):
            raise KeyError(self.__lacks(bare_name(spelling)))
        if not build.is_template(spelling):
            build.entry(spelling)
        return Kernel(spelling, self)

    def __dir__(self) -> list[str]:
        return self.__build().names

    def __repr__(self) -> str:
        return f"<kernels of {self.__name}: {', '.join(self.__build().names)}>"

    def __launch__(self, name: str, blocks: int, values: tuple[Any, ...], named: dict[str, Any]) -> Launch:
        build = self.__build()
        if build.is_template(name):
            raise TypeError(f'{name} is a template; name an instance, as in module["{name}<float>"]')
        entry, staging = build.entry(name), Staging(name, takes_workspace=True)
        packed = _pack(name, entry, values, named, staging)
        with launching(staging, self.__loaded.chip, self.__loaded.timeout) as launch:
            staging.copy_in(launch.device)
            result = launch.run(
                name, lambda: lib.ascsim_launch_entry(entry.address, blocks, launch.device, bytes(packed))
            )
        return Launch(name, blocks, [*build.warnings, *result.findings], [*result.suppressed, *result.known])


class Kernel:
    """`kernel[blocks](arguments...)` launches it."""

    def __init__(self, name: str, module: Module, blocks: int | None = None) -> None:
        self._name, self._module, self._blocks = name, module, blocks

    def __getitem__(self, blocks: int) -> Kernel:
        if isinstance(blocks, bool) or not hasattr(blocks, "__index__"):
            raise TypeError(f"{self._name}: the number of blocks is an integer, not {blocks!r}")
        if not 1 <= blocks <= MOST_BLOCKS:
            raise ValueError(f"{self._name}: the number of blocks is from 1 to {MOST_BLOCKS}, not {blocks}")
        return Kernel(self._name, self._module, operator.index(blocks))

    def __call__(self, /, *values: Any, **named: Any) -> Launch:
        if self._blocks is None:
            raise TypeError(
                f"{self._name}: give the number of blocks first, as in module.{bare_name(self._name)}[8](...)"
            )
        return self._module.__launch__(self._name, self._blocks, values, named)

    def __repr__(self) -> str:
        return f"<kernel {self._name}{'' if self._blocks is None else [self._blocks]}>"


def _pack(name: str, entry: Entry, values: tuple[Any, ...], named: dict[str, Any], staging: Staging) -> bytearray:
    later = [each.name for each in entry.parameters[len(values) :]]
    if len(values) > len(entry.parameters) or set(named) != set(later):
        listed = ", ".join(f"{each.type.name} {each.name}" for each in entry.parameters)
        count = len(entry.parameters)
        faults = [
            f"`{each}` is {'given twice' if any(p.name == each for p in entry.parameters) else 'unknown'}"
            for each in named
            if each not in later
        ]
        faults += [f"`{each}` is missing" for each in later if each not in named]
        given = f"and is given {len(values) + len(named)}" + (f": {', '.join(faults)}" if faults else "")
        raise TypeError(f"{name}({listed}) takes {count} argument{'s' * (count != 1)}, {given}")
    packed, packer = bytearray(entry.size), Packer(name, staging)
    for parameter, value in zip(entry.parameters, (*values, *(named[each] for each in later))):
        packer.put(packed, parameter.offset, parameter.name, parameter.type, value)
    return packed


def as_defines(spellings: Iterable[str]) -> dict[str, str | None]:
    """Macros that are spelt as for -D, in the form that `load` takes."""
    return {name: value if sign else None for name, sign, value in (each.partition("=") for each in spellings)}
