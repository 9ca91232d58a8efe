"""What a build is asked for."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from ascsim.spec.chips import Chip, default_chip

# Among the macros, it says that kernels end without writing the scalar unit's cache back.
NO_FINAL_FLUSH = "ASCSIM_NO_FINAL_FLUSH"


@dataclass(frozen=True)
class BuildOptions:
    """Everything but the sources that decides what a build gives."""

    chip: Chip = field(default_factory=default_chip)
    compiler: str | None = None
    defines: tuple[str, ...] = ()  # NAME or NAME=VALUE
    include_dirs: tuple[str, ...] = ()
    late_include_dirs: tuple[str, ...] = ()
    undefines: tuple[str, ...] = ()
    library_dirs: tuple[str, ...] = ()
    libraries: tuple[str, ...] = ()
    optimisation: str = "0"
    standard: str = "c++17"
    auto_sync: bool = True
    watches_integers: bool = True  # For `integer-wrap`. A run with no checks is quicker without.
    freed_ub: tuple[str, ...] = ()  # Which of the chip's `kept_ub_bytes` the kernel may use.
    debug: bool = False  # Variables as well as lines.
    shared: bool = False
    language: str | None = None  # "asc", "c++" or "c", whatever the file's name.
    flags: tuple[str, ...] = ()  # For every step of the machine's compiler.
    host_flags: tuple[str, ...] = ()  # Only for a unit with no Ascend C.
    preprocessor_flags: tuple[str, ...] = ()
    default_kind: str = "Undeclared"  # The ascsim::KernelKind of a kernel that names none.
    exports: bool = False  # Gives each kernel the entry points of an ascendc_library.
    relocatable: bool = False  # Other units may call this one's device functions.
    standard_headers: bool = True  # The usual ones are precompiled. A unit with no host code has no use for them.
    cube_side: bool = False  # Set by the driver, for the second compile of a unit with kernels for cube cores.
    cube_only: bool = False  # The unit is built for cube cores alone, so its host code has their macros too.

    @property
    def side_macros(self) -> Mapping[str, int]:
        return self.chip.cube_macros if self.cube_side or self.cube_only else self.chip.vector_macros


def workspace_parameter(options: BuildOptions) -> int | None:
    """The index, from the end, of the kernel parameter that HAVE_WORKSPACE makes the workspace."""
    names = {define.partition("=")[0] for define in options.defines}
    if "HAVE_WORKSPACE" not in names:
        return None
    return -2 if "HAVE_TILING" in names else -1
