"""Build, run and check Ascend C kernels on the CPU."""

TYPE_CHECKING = False  # Importing `typing` for it would slow every command.
if TYPE_CHECKING:
    from ascsim.interop.aclnn import Strided as Strided
    from ascsim.interop.comparison import assert_close as assert_close
    from ascsim.interop.errors import BuildError as BuildError
    from ascsim.interop.errors import KernelError as KernelError
    from ascsim.interop.module import load as load
    from ascsim.interop.profiles import Profile as Profile
    from ascsim.interop.why import why as why
    from ascsim.testing.assertion import assert_matches as assert_matches
    from ascsim.tune.tiling import Tiling as Tiling
    from ascsim.tune.tiling import tiling as tiling

# Each public name, and the module that is imported when it is first used.
_HOMES = {
    "BuildError": "interop.errors",
    "KernelError": "interop.errors",
    "Profile": "interop.profiles",
    "assert_close": "interop.comparison",
    "assert_matches": "testing.assertion",
    "load": "interop.module",
    "Strided": "interop.aclnn",
    "Tiling": "tune.tiling",
    "tiling": "tune.tiling",
    "why": "interop.why",
}
__all__ = list(_HOMES)
# In a project's own Python, the toolkit directory sets this to the path of the one that ascsim is installed in.
_own_python = ""


def _hold_signals() -> None:
    """A program's first step. Ctrl-C and `kill` then wait until it can end cleanly, as in `process.owner`."""
    import _signal  # type: ignore[import-not-found]  # `signal` takes milliseconds to import.

    _signal.pthread_sigmask(_signal.SIG_BLOCK, (_signal.SIGINT, _signal.SIGTERM, _signal.SIGHUP))


def __getattr__(name: str) -> object:
    if name not in _HOMES:
        raise AttributeError(f"module 'ascsim' has no attribute {name!r}")
    if _own_python and not _HOMES[name].startswith("interop."):
        raise AttributeError(f"ascsim.{name} works only in the Python that ascsim is installed in, {_own_python}")
    from importlib import import_module

    return getattr(import_module(f"ascsim.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return sorted({*globals(), *_HOMES})
