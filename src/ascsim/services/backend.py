"""Builds the compiled part of the npu device, once for each installation of PyTorch."""

import os
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from ascsim.build import cache
from ascsim.build.compiler import Compiler, find_compiler
from ascsim.build.dependencies import stamp_of
from ascsim.build.installation import native_dir
from ascsim.build.link import runtime_flags
from ascsim.source.errors import BuildError

_SOURCES = Path(__file__).parents[1] / "interop/npu/backend"


def build(root: str, prefix: str, release: Sequence[int], has_new_abi: bool) -> str:
    """`root` is the package's folder. conda and Debian put its headers under the `prefix`. Raises ImportError."""
    ours = native_dir() / "include"
    libraries = [Path(root, "lib", name) for name in ("libc10.so", "libtorch_cpu.so")]
    flags: list[str | Path] = ["-std=c++20", "-shared", "-fPIC", "-w", "-fvisibility=hidden", f"-I{root}/include"]
    flags += [f"-I{ours}", f"-idirafter{prefix}/include", f"-D_GLIBCXX_USE_CXX11_ABI={int(has_new_abi)}"]
    flags += [f"-DASCSIM_TORCH={release[0] * 100 + release[1]}", _SOURCES / "backend.cpp", *libraries, *runtime_flags()]

    def fill(folder: Path) -> None:
        compiler = _compiler()
        if (done := compiler.run([*flags, "-o", folder / "backend.so"])).returncode != 0:
            raise BuildError(f"{compiler.path} cannot compile PyTorch's headers:\n{os.fsdecode(done.stderr).rstrip()}")

    read = [*sorted(_SOURCES.iterdir()), ours / "ascsim/embedding.h", ours / "torch_npu/csrc/core/NPUStorageImpl.h"]
    key = cache.digest(*(each.read_bytes() for each in read), flags, [stamp_of(str(each))[:3] for each in libraries])
    try:
        return str(cache.obtain("backend", key, fill) / "backend.so")
    except BuildError as error:
        raise ImportError(f"ascsim's npu device cannot be set up: {error}") from None


def _compiler() -> Compiler:
    """PyTorch is built with g++, and newer releases of Clang name some of its templates otherwise."""
    with suppress(BuildError):
        return find_compiler("gcc")
    return find_compiler()
