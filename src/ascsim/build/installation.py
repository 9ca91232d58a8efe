"""Where the compiled half of ascsim is installed."""

import os
import re
import sys
from functools import cache
from pathlib import Path

import ascsim
from ascsim.build.cache import cache_dir, can_write, digest, in_home, own_name
from ascsim.source.errors import MachineError

# A header of libstdc++, of libc++, and of each compiler's own folder.
_OF_COMPILERS = ("bits/stl_vector.h", "__config", "stdint-gcc.h", "__stddef_max_align_t.h")


@cache
def native_dir() -> Path:
    """The folder with include/, lib/ and examples/. An editable installation keeps it apart from the sources."""
    for package in ascsim.__path__:
        if Path(package, "_native/lib/libascsim.so").is_file():
            return Path(package, "_native")
    raise MachineError("libascsim.so is missing from this installation; install ascsim again with pip")


def toolkit_places() -> list[Path]:
    """Where this installation's toolkit directory is made: in the first that can be written."""
    name = f"toolkit-{digest(sys.prefix, Path(__file__).parents[1] / 'toolkit')[:8]}"
    usual = in_home("data")
    # A folder that the user chose may hold another's installation, to be read only.
    is_usable = usual and (os.environ.get("XDG_DATA_HOME") or can_write(usual / name))
    return [each / "latest" for each in (*([usual / name] if usual and is_usable else []), own_name(cache_dir(), name))]


@cache
def headers() -> dict[str, bytes]:
    """The text of each header by its path under include/, but for the generated hundreds and PyTorch's."""
    root = f"{native_dir()}/include/"
    names = ["lib/matmul_intf.h"]
    for folder, folders, files in os.walk(root):
        if folder == root:
            folders[:] = {*folders} - {"aclnnop", "adv_api", "lib", "torch_npu", "third_party"}
        names += (os.path.join(folder, file).removeprefix(root) for file in files)
    return {name: Path(root + name).read_bytes() for name in sorted(names)}


@cache
def header_words() -> frozenset[str]:
    """Every name in the code of our headers."""
    return frozenset(re.findall(r"\w+", re.sub(r"//.*", "", b"".join(headers().values()).decode())))


@cache
def is_our_header(path: str) -> bool:
    # The toolkit directory reaches them through a link.
    return Path(os.path.realpath(path)).is_relative_to(os.path.realpath(native_dir() / "include"))


@cache
def is_users_file(path: str) -> bool:
    """Whether a file is neither one of our headers nor the system's. A standard library is known by what it holds."""
    is_system = _is_systems_folder(Path(os.path.realpath(path)).parent)
    return not (path.startswith("<") or is_system or is_our_header(path))


@cache
def _is_systems_folder(folder: Path) -> bool:
    if folder == Path("/usr/include") or any(os.path.isfile(f"{folder}/{header}") for header in _OF_COMPILERS):
        return True
    return folder != folder.parent and _is_systems_folder(folder.parent)
