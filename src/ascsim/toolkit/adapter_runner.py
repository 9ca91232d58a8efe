"""Runs an adapter with stand-ins for the modules of the vendor's compiler, and writes what it asks for.

The project's own Python runs this file, with the packages that its adapters import. So it uses nothing of ascsim's,
and only what Python 3.7 has. Its argument is a JSON file with the request, which the answer replaces.
"""

from __future__ import annotations

import importlib.abc
import importlib.machinery
import inspect
import json
import runpy
import sys
import traceback
from pathlib import Path
from types import ModuleType, SimpleNamespace
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from collections.abc import Callable, Mapping, Sequence

_PACKAGES = ("tbe", "te", "impl", "asc_op_compile_base")
# Each release has these in other places. Any other module of the packages is for kernels that are written in Python.
_MODULES = (
    *("common", "platform", "utils", "para_check", "buildcfg", "register", "tikcpp", "compile_op", "asc_op_compiler"),
    *("util", "platform_adapter", "tbe_register"),
)


class _Lacked(BaseException):
    """No handler of the adapter's own takes it for an error that it expects."""


def _answer(request: Mapping[str, Any]) -> dict[str, Any]:
    answer: dict[str, Any] = {"unsupported": "an operator whose kernel is not in Ascend C"}

    def compile_op(source: str, kernel: str, info: SimpleNamespace, options: Sequence[str], *_: Any) -> None:
        if getattr(info, "mc2_ctx", None):
            raise _Lacked("operators that communicate (MC2)")
        has_computed_shapes = bool(getattr(info, "output_shape_depend_on_compute", None))
        answer["compilation"] = [str(source), kernel, [*map(str, options)], has_computed_shapes]

    sys.meta_path.insert(0, _Finder({**_names(request["chip"]), "compile_op": compile_op}))
    try:
        adapter = runpy.run_path(request["path"]).get(request["function"])
        if not callable(adapter):
            return {"error": f"the file has no function `{request['function']}`, which --main_func names", "line": 1}
        parameters = inspect.signature(adapter).parameters
        named = {name: value for name, value in request["named"].items() if name in parameters}
        adapter(*map(_named, request["values"], parameters), **named)
    except _Lacked as lacked:
        return {"unsupported": str(lacked)}
    except Exception as error:
        frames = [each for each in traceback.extract_tb(error.__traceback__) if each.filename == request["path"]]
        line = frames[-1].lineno if frames else getattr(error, "lineno", None)
        return {"error": f"{type(error).__name__}: {error}", "line": line or 1}
    return answer


def _named(value: Any, parameter: str) -> Any:
    """Older adapters make a tensor's macros from this name."""
    if isinstance(value, list):
        return [_named(each, parameter) for each in value]
    return {**value, "param_name": parameter} if isinstance(value, dict) else value


def _names(chip: Mapping[str, str]) -> dict[str, Any]:
    def lacked(name: str) -> Callable[..., Any]:
        def refuse(*_: Any, **__: Any) -> None:
            raise _Lacked(f"the operator compiler's {name}")

        return refuse

    decorators = ("register_operator", "register_param_generalization", "check_op_params")
    return {
        **dict.fromkeys(decorators, lambda *_, **__: lambda function: function),
        # Every setting of a build is off: prebuilding, determinism and debugging.
        **dict.fromkeys(("get_current_build_config", "get_default_build_config"), lambda *_: 0),
        **{name: lacked(name) for name in ("replay_op", "check_op_cap", "generalize_op_params")},
        "get_soc_spec": lambda key: chip.get(key) or lacked(f"get_soc_spec({key!r})")(),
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
        raise _Lacked(f"the Python name {self.__name__}.{name}")


class _Finder(importlib.abc.MetaPathFinder, importlib.abc.Loader):
    def __init__(self, names: Mapping[str, Any]) -> None:
        self._names = names

    def find_spec(self, fullname: str, *_: Any, **__: Any) -> importlib.machinery.ModuleSpec | None:
        package, *modules = fullname.split(".")
        if package not in _PACKAGES:
            return None
        if not all(each in _MODULES for each in modules):
            raise _Lacked(f"the Python module {fullname}")
        return importlib.machinery.ModuleSpec(fullname, self, is_package=True)

    def create_module(self, spec: importlib.machinery.ModuleSpec) -> ModuleType:
        return _Module(spec.name)

    def exec_module(self, module: ModuleType) -> None:
        vars(module).update(self._names)


if __name__ == "__main__":
    # The folder of this file has modules of ours, whose names an adapter may use for others.
    sys.path[:] = [each for each in sys.path if each != str(Path(__file__).resolve().parent)]
    exchange = Path(sys.argv[1])
    exchange.write_bytes(json.dumps(_answer(json.loads(exchange.read_bytes()))).encode())
