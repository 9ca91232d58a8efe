"""Runs an adapter: the Python that a project generates for each operator, to name its kernel's file and options."""

import importlib.abc
import importlib.machinery
import inspect
import runpy
import sys
import traceback
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from types import ModuleType, SimpleNamespace
from typing import Any

from ascsim.build.errors import BuildError, Complaint, SourceError, UnsupportedError
from ascsim.operators.definition import unit_of
from ascsim.spec.chips import Chip

_PACKAGES = ("tbe", "te", "impl", "asc_op_compile_base")
# Each release has these in other places. Any other module of the packages is for kernels that are written in Python.
_MODULES = (
    *("common", "platform", "utils", "para_check", "buildcfg", "register", "tikcpp", "compile_op", "asc_op_compiler"),
    *("util", "platform_adapter", "tbe_register"),
)


@dataclass(frozen=True)
class Compilation:
    """What an adapter has asked compile_op for."""

    source: Path
    kernel: str
    options: list[str]
    has_computed_shapes: bool


def run_adapter(path: Path, function: str, values: Sequence[Any], chip: Chip, **named: str) -> Compilation:
    """`values` are the inputs, the outputs and the attributes. Raises BuildError."""
    asked: list[Compilation] = []

    def compile_op(source: str, kernel: str, info: SimpleNamespace, options: Sequence[str], *_: Any) -> None:
        if getattr(info, "mc2_ctx", None):
            raise UnsupportedError("operators that communicate (MC2)")
        has_computed_shapes = bool(getattr(info, "output_shape_depend_on_compute", None))
        asked.append(Compilation(Path(source), kernel, [*options], has_computed_shapes))

    finder = _Finder(_names(chip) | {"compile_op": compile_op})
    sys.meta_path.insert(0, finder)
    try:
        adapter = runpy.run_path(str(path)).get(function)
        if not callable(adapter):
            raise BuildError(f"{path} has no function `{function}`, which --main_func names")
        parameters = inspect.signature(adapter).parameters
        adapter(*map(_named, values, parameters), **{key: each for key, each in named.items() if key in parameters})
    except (BuildError, OSError):
        raise
    except Exception as error:
        frames = [each for each in traceback.extract_tb(error.__traceback__) if each.filename == str(path)]
        line = (frames[-1].lineno if frames else getattr(error, "lineno", None)) or 1
        raise SourceError(Complaint(f"{type(error).__name__}: {error}", str(path), line, "")) from error
    finally:
        sys.meta_path.remove(finder)
    if not asked:
        raise UnsupportedError("an operator whose kernel is not in Ascend C", str(path), 1)
    return asked[-1]


def _named(value: Any, parameter: str) -> Any:
    """Older adapters make a tensor's macros from this name."""
    if isinstance(value, list):
        return [_named(each, parameter) for each in value]
    return value | {"param_name": parameter} if isinstance(value, dict) else value


def _names(chip: Chip) -> dict[str, Any]:
    def unsupported(name: str) -> Callable[..., Any]:
        def refuse(*_: Any, **__: Any) -> None:
            raise UnsupportedError(f"the operator compiler's {name}")

        return refuse

    def get_soc_spec(key: str) -> Any:
        unit = unit_of(chip)
        known = {
            "SOC_VERSION": chip.name,
            "FULL_SOC_VERSION": chip.name,
            "SHORT_SOC_VERSION": f"A{unit[1:6]}{unit[6:].upper()}",
        }
        return known[key] if key in known else unsupported(f"get_soc_spec({key!r})")()

    decorators = ("register_operator", "register_param_generalization", "check_op_params")
    return {
        **dict.fromkeys(decorators, lambda *_, **__: lambda function: function),
        # Every setting of a build is off: prebuilding, determinism and debugging.
        **dict.fromkeys(("get_current_build_config", "get_default_build_config"), lambda *_: 0),
        **{name: unsupported(name) for name in ("replay_op", "check_op_cap", "generalize_op_params")},
        "get_soc_spec": get_soc_spec,
        "get_code_channel": lambda *_: -1,  # The kernel's own code decides its cores.
        "OpInfo": SimpleNamespace,
        "CommonUtility": SimpleNamespace(print_compile_log=lambda _kernel, text, _level: print(text)),
        "AscendCLogLevel": SimpleNamespace(LOG_DEBUG=0, LOG_INFO=1, LOG_WARNING=2, LOG_ERROR=3),
    }


class _Module(ModuleType):
    """It has the same names at every path, and keeps a function when a module of that name is imported."""

    def __setattr__(self, name: str, value: Any) -> None:
        if not isinstance(value, _Module):
            super().__setattr__(name, value)

    def __getattr__(self, name: str) -> Any:
        if name.startswith("__"):
            raise AttributeError(name)
        if name in _MODULES:
            return importlib.import_module(f"{self.__name__}.{name}")
        # These only tell check_op_params what kind each parameter is.
        if name.isupper() and self.__name__.endswith("para_check"):
            return name
        raise UnsupportedError(f"the Python name {self.__name__}.{name}")


class _Finder(importlib.abc.MetaPathFinder, importlib.abc.Loader):
    def __init__(self, names: Mapping[str, Any]) -> None:
        self._names = names

    def find_spec(self, fullname: str, *_: Any, **__: Any) -> importlib.machinery.ModuleSpec | None:
        package, *modules = fullname.split(".")
        if package not in _PACKAGES:
            return None
        if not all(each in _MODULES for each in modules):
            raise UnsupportedError(f"the Python module {fullname}")
        return importlib.machinery.ModuleSpec(fullname, self, is_package=True)

    def create_module(self, spec: importlib.machinery.ModuleSpec) -> ModuleType:
        return _Module(spec.name)

    def exec_module(self, module: ModuleType) -> None:
        vars(module).update(self._names)
