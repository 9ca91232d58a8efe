"""The commands that compile an operator's files one by one, for editors and other tools that read C++."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from ascsim.build.options import BuildOptions
from ascsim.diagnose.output import replace_file
from ascsim.operators.definition import Definition
from ascsim.operators.package import HostSide
from ascsim.operators.project import Project
from ascsim.operators.variant import Row
from ascsim.operators.version import toolkit_folders
from ascsim.source.errors import BuildError
from ascsim.source.text import bytes_of


@dataclass(frozen=True)
class OperatorCommands:
    """The flags of each file. `problem` says why the host code gave no definitions, and so no kernel's flags."""

    hosts: dict[Path, list[str]]  # For a C++ compiler.
    kernels: dict[Path, list[str]]  # For bisheng.
    definitions: list[Definition]
    problem: BuildError | None = None


def operator_commands(
    project: Project, options: BuildOptions, generated: Path, *, names_chip: bool = False
) -> OperatorCommands:
    """A kernel has its first row of types and its first tiling key. The headers of a build go into `generated`."""
    shared = [
        *(f"-D{each}" for each in options.defines),
        *(f"-I{Path(each).absolute()}" for each in options.include_dirs),
    ]
    shared += [f"-I{each}" for each in (generated, *toolkit_folders())]
    hosts: dict[Path, list[str]] = {}
    for prelude, sources in (
        ("prelude.h", (*project.host_sources, *project.optional_sources, *project.spare_sources)),
        ("api_prelude.h", project.api_sources),
    ):
        first = ["-std=gnu++17", "-include", f"{toolkit_folders()[0]}/ascsim/host/{prelude}"]
        hosts |= {each.path: [*first, *each.flags, *shared] for each in sources}
    try:
        side = HostSide(project, options, names_chip=names_chip)
        for name, text in side.callable_headers().items():
            _update(generated / name, text)
        return OperatorCommands(hosts, dict(_kernels(side, generated)), side.exported)
    except BuildError as error:
        return OperatorCommands(hosts, {}, [], error)


def _kernels(side: HostSide, generated: Path) -> Iterator[tuple[Path, list[str]]]:
    for kernel in (each for each in side.bundle.kernels if each.family == side.chip.family):
        options, preamble = Row(side.bundle, kernel, side.chip, 0).first_compile()
        header = generated / f"{kernel.operator}_preamble.h"
        _update(header, bytes_of(f"// Written by ascsim: what a build puts before this kernel.\n{preamble}"))
        flags = [f"--npu-soc={options.chip.name}", f"-std={options.standard}"]
        flags += [*(f"-D{each}" for each in options.defines), *(f"-U{each}" for each in options.undefines)]
        flags += [f"-I{each}" for each in (*options.include_dirs, *options.late_include_dirs)]
        yield Path(kernel.file), [*flags, "-include", str(header)]


def _update(path: Path, content: bytes) -> None:
    """An editor reads a kernel again whenever one of its headers is newer."""
    if not path.is_file() or path.read_bytes() != content:
        replace_file(path, content)
