"""What this installation adds to every build of an operator."""

from functools import cache as remembered
from pathlib import Path

from ascsim.build import cache
from ascsim.build.installation import headers, native_dir
from ascsim.build.unit import driver_version


def toolkit_folders() -> list[str]:
    """The toolkit's folders that are on an operator's include path."""
    names = ("", "tiling", "op_common", "op_common/op_host", "exe_graph", "exe_graph/runtime", "adv_api", "utils")
    return [str(native_dir() / "include" / name) for name in names]


@remembered
def builder_version() -> str:
    """Changes with our headers, and with the code and tables that build operators."""
    package = Path(__file__).parents[1]
    files = [*sorted(package.glob("operators/*.py")), package / "spec/custom.toml"]
    return cache.digest(native_dir(), driver_version(), *headers().values(), *(path.read_bytes() for path in files))
