"""What a package of operators is built from."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from ascsim.build.copies import Copies
    from ascsim.operators.libraries import Library


@dataclass(frozen=True)
class HostSource:
    """A file of host code, with its -D, -U, -I and -include flags."""

    path: Path
    flags: tuple[str, ...] = ()


@dataclass(frozen=True)
class KernelSetting:
    """Says where kernels are, or how they are compiled. An empty `operator` or `units` means all."""

    operator: str = ""
    units: tuple[str, ...] = ()
    folder: Path | None = None
    file: str = ""
    flags: tuple[str, ...] = ()  # As for bisheng.
    scope: Path | None = None  # It is only for the operators that are defined under this folder.


@dataclass
class Project:
    """The sources of one package."""

    vendor: str = "customize"
    units: Sequence[str] = ()  # Such as ascend910b. With none, each chip that a definition names.
    host_sources: list[HostSource] = field(default_factory=list)
    optional_sources: list[HostSource] = field(default_factory=list)  # Left out if they do not compile.
    spare_sources: list[HostSource] = field(default_factory=list)  # Compiled only if the others need them.
    api_sources: list[HostSource] = field(default_factory=list)  # They may call the generated aclnn functions.
    libraries: "list[Library]" = field(default_factory=list)  # That of each operator which is in one.
    shared_flags: list[str] = field(default_factory=list)  # For the sources that a library supplies.
    link_flags: list[str] = field(default_factory=list)
    kernel_settings: list[KernelSetting] = field(default_factory=list)

    def copied(self, copies: "Copies") -> "Project":
        """The same project, built from copies of its files."""

        def flags_of(flags: Sequence[str]) -> tuple[str, ...]:
            # The originals come last, for a header that a macro names and that therefore has no copy.
            return (*(f"-I{copies.of(flag[2:])}" for flag in flags if flag.startswith("-I")), *flags)

        def sources_of(sources: Sequence[HostSource]) -> list[HostSource]:
            return [HostSource(copies.of(each.path), flags_of(each.flags)) for each in sources]

        settings = [
            replace(each, folder=each.folder and copies.of(each.folder), flags=flags_of(each.flags))
            for each in self.kernel_settings
        ]
        hosts, spare = sources_of(self.host_sources), sources_of(self.spare_sources)
        return replace(self, host_sources=hosts, spare_sources=spare, kernel_settings=settings)
