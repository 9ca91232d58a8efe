"""Builds atvoss, the template library of the 950's operators, from a checkout of opbase that is given with -I."""

from dataclasses import replace
from pathlib import Path

from ascsim.operators.project import HostSource, KernelSetting, Project


def is_opbase(folder: Path) -> bool:
    """Whether it is the top of such a checkout."""
    return (folder / "pkg_inc/op_common/atvoss").is_dir()


def add_opbase(project: Project, checkout: Path) -> None:
    """Its headers become visible, and its tiling sources are compiled if an operator calls them."""
    headers = (f"-I{checkout / 'pkg_inc'}", f"-I{checkout / 'pkg_inc/op_common'}")
    for sources in (project.host_sources, project.optional_sources, project.spare_sources, project.api_sources):
        sources[:] = [replace(each, flags=(*each.flags, *headers)) for each in sources]
    project.shared_flags += headers
    tilings = sorted(checkout.glob("src/op_common/atvoss/*/*.cpp"))
    project.spare_sources += [HostSource(path, headers) for path in tilings]
    project.kernel_settings.append(KernelSetting(flags=headers))
