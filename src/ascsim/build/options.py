"""What a build is asked for."""

from dataclasses import dataclass, field

from ascsim.spec.chips import Chip, default_chip


@dataclass(frozen=True)
class BuildOptions:
    """Everything but the sources that decides what a build gives."""

    chip: Chip = field(default_factory=default_chip)
    compiler: str | None = None
    defines: tuple[str, ...] = ()  # NAME or NAME=VALUE
    include_dirs: tuple[str, ...] = ()
    library_dirs: tuple[str, ...] = ()
    libraries: tuple[str, ...] = ()
    optimisation: str = "0"
    standard: str = "c++17"
    auto_sync: bool = True
    debug: bool = False  # Variables as well as lines.
    shared: bool = False
    cube_side: bool = False  # Set by the driver, for the second compile of a unit with kernels for cube cores.
