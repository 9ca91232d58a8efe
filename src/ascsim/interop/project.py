"""An operator project as `ascsim.load` gives it: each operator is a function that tiles, allocates and launches."""

import ctypes
import sys
from collections.abc import Sequence
from contextlib import ExitStack
from ctypes import byref, c_bool, c_char_p, c_double, c_int32, c_int64, c_uint32, c_uint64, c_void_p
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

import numpy as np

from ascsim.build import cache, errors
from ascsim.build.options import BuildOptions
from ascsim.diagnose.model import Result
from ascsim.diagnose.sources import Names
from ascsim.interop.aclnn import Handles, dtype_of
from ascsim.interop.building import accept
from ascsim.interop.errors import changed_since_load
from ascsim.interop.launching import Launching, launching, outcome
from ascsim.interop.memory import Staging, is_tensor
from ascsim.interop.native import Call, call_as, lib, named_call
from ascsim.interop.session import usual_chip
from ascsim.operators.definition import Attribute, Definition, Port, snake_case
from ascsim.operators.folders import project_of
from ascsim.operators.package import Package, build_package
from ascsim.run.sources import failed_build, refused
from ascsim.spec.chips import Chip, find_chip

__tracebackhide__ = True

_MOST_AXES = 25


class _Argument(ctypes.Structure):
    """ascsim::OperatorArgument."""

    _fields_ = (("handle", c_void_p), ("integer", c_int64), ("real", c_double), ("is_given", c_bool))


class _Inferred(ctypes.Structure):
    """ascsim::InferredTensor."""

    _fields_ = (("type", c_int32), ("rank", c_uint32), ("shape", c_int64 * _MOST_AXES))


lib.ascsim_infer_operator.argtypes = (c_void_p, c_char_p, c_void_p, c_void_p)
lib.ascsim_plan_operator.argtypes = (Call, c_void_p, c_char_p, c_void_p, c_bool, c_void_p, c_void_p)
lib.ascsim_execute_operator.argtypes = (Call, c_void_p, c_uint64, c_void_p, c_void_p)


@dataclass(frozen=True)
class _Loaded:
    package: Package
    table: int
    fingerprint: str


class Project:
    """Its operators are its attributes and its items, by their own names or in snake case."""

    def __init__(self, folders: list[Path], options: dict[str, Any], chip: Chip | None, timeout: float) -> None:
        self.__folders, self.__options, self.__chip, self.__timeout = folders, options, chip, timeout
        self.__loaded: dict[Chip, _Loaded] = {}
        self.__expected: dict[str, str] = {}  # Of a copy: the original's fingerprints, by chip.
        self.__load()

    def __getstate__(self) -> tuple[Any, ...]:
        """As for a Module, a copy loads the same code again at its first use."""
        built = self.__expected | {chip.name: loaded.fingerprint for chip, loaded in self.__loaded.items()}
        return self.__folders, self.__options, self.__chip and self.__chip.name, self.__timeout, built

    def __setstate__(self, state: tuple[Any, ...]) -> None:
        self.__folders, self.__options, chip, self.__timeout, self.__expected = state
        self.__chip, self.__loaded = chip and find_chip(chip), {}

    def __copy__(self) -> Self:
        return self

    def __deepcopy__(self, _: object) -> Self:
        return self

    def __load(self) -> _Loaded:
        chip = self.__chip or usual_chip()
        if chip not in self.__loaded:
            try:
                options = BuildOptions(chip=chip, **self.__options)
                package = build_package(project_of(self.__folders, chip), options, names_chip=self.__chip is not None)
                # Under a name of its own, so that a search for libcust_opapi.so still finds the installed one.
                path = package.library("libascsim_operators.so")
                result = Result(findings=refused(package.refusals, Names()))
            except errors.BuildError as error:
                result = failed_build(error, Names())
            accept(result)
            # The library holds the host's code and the kernels' sources.
            fingerprint = cache.digest(path.read_bytes())
            if self.__expected.get(chip.name, fingerprint) != fingerprint:
                raise changed_since_load(self.__folders[0])
            table = ctypes.addressof(c_int32.in_dll(ctypes.CDLL(str(path)), "ascsim_package"))
            self.__loaded[chip] = _Loaded(package, table, fingerprint)
        return self.__loaded[chip]

    def __getitem__(self, name: str) -> Any:
        known = next((each for each in dir(self) if name in (each, snake_case(each))), None)
        if known is None:
            raise KeyError(f"{self.__folders[0].name} has no operator {name}; it has {', '.join(dir(self))}")
        return Operator(self, known, _signature(self.__load().package.operators[known]))

    def __invoke__(self, name: str, values: Sequence[Any], named: dict[str, Any]) -> Any:
        loaded = self.__load()
        return _Invocation(loaded, loaded.package.operators[name], values, named).run(self.__timeout)

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_"):
            raise AttributeError(name)
        try:
            return self[name]
        except KeyError as error:
            raise AttributeError(*error.args) from None

    def __dir__(self) -> list[str]:
        return list(self.__load().package.operators)

    def __repr__(self) -> str:
        return f"<operators of {self.__folders[0].name}: {', '.join(dir(self))}>"


class Operator:
    def __init__(self, project: Project, name: str, signature: str) -> None:
        self._project, self.__name__, self.__qualname__, self.__doc__ = project, name, name, signature

    def __call__(self, /, *values: Any, **named: Any) -> Any:
        return self._project.__invoke__(self.__name__, values, named)

    def __repr__(self) -> str:
        return f"<operator {self.__doc__}>"


def _parameters(definition: Definition) -> list[Port | Attribute]:
    """In the order of its aclnn function."""
    return [*definition.inputs, *definition.attributes, *(port for port in definition.outputs if port.same_as < 0)]


def _signature(definition: Definition) -> str:
    return f"{definition.name}({', '.join(each.name for each in _parameters(definition))})"


def _members(value: Any) -> list[Any]:
    return list(value) if isinstance(value, (list, tuple)) else [] if value is None else [value]


class _Invocation:
    def __init__(self, loaded: _Loaded, definition: Definition, values: Sequence[Any], named: dict[str, Any]) -> None:
        self._loaded, self._definition, self._name = loaded, definition, definition.name
        names = [each.name for each in _parameters(definition)]
        if len(values) > len(names):
            raise TypeError(
                f"{_signature(definition)} takes at most {len(names)} arguments, and is given {len(values)}"
            )
        self._given = dict(zip(names, values, strict=False))
        for name in named:
            if name in self._given or name not in names:
                raise TypeError(
                    f"{_signature(definition)}: `{name}` is {'given twice' if name in names else 'unknown'}"
                )
        self._given |= named
        required = [port.name for port in definition.inputs if port.presence != "Optional"]
        required += [each.name for each in definition.attributes if each.is_required]
        required += [port.name for port in definition.outputs if port.presence == "Dynamic"]
        if missing := [name for name in required if self._given.get(name) is None]:
            raise TypeError(f"{_signature(definition)}: `{missing[0]}` is missing")
        self._staging = Staging(self._name, takes_workspace=False)
        self._handles = Handles(self._name, self._staging)

    def run(self, timeout: float) -> Any:
        definition, given = self._definition, self._given
        for port in definition.ports:
            self._handles.stage(port, given.get(port.name))
        with launching(self._staging, self._loaded.package.chip, timeout) as launch, self._handles:
            self._staging.copy_in(launch.device)
            arguments = [*map(self._argument, definition.inputs), *map(self._argument, definition.attributes)]
            if any(given.get(port.name) is None for port in definition.outputs):
                self._make_outputs(arguments)
                self._staging.copy_in(launch.device)
            arguments += [_Argument() if port.same_as >= 0 else self._argument(port) for port in definition.outputs]
            self._execute(launch, (_Argument * len(arguments))(*arguments))
        outputs = [given.get(port.name) for port in definition.outputs]
        return outputs[0] if len(outputs) == 1 else tuple(outputs)

    def _argument(self, defined: Port | Attribute) -> _Argument:
        value = self._given.get(defined.name)
        if value is None:
            return _Argument()
        made = (
            self._handles.port(defined, value) if isinstance(defined, Port) else self._handles.attribute(defined, value)
        )
        if isinstance(made, c_void_p):
            return _Argument(made, 0, 0, True)
        return _Argument(None, 0, made, True) if isinstance(made, float) else _Argument(None, made, 0, True)

    def _make_outputs(self, arguments: list[_Argument]) -> None:
        """Those that are not given, as the operator's InferShape says. None leaves out an optional one."""
        outputs, given = self._definition.outputs, self._given
        counts = [
            len(_members(given[port.name])) if port.name in given and port.presence != "Required" else 1
            for port in outputs
        ]
        listed = [*arguments, *(_Argument(None, count, 0, True) for count in counts)]
        inferred = (_Inferred * sum(counts))()
        call_as(self._name)
        code = lib.ascsim_infer_operator(
            self._loaded.table, self._name.encode(), (_Argument * len(listed))(*listed), inferred
        )
        outcome(self._name, code)
        tensor = next((each for value in given.values() for each in _members(value) if is_tensor(each)), None)
        for number, port in enumerate(outputs):
            if given.get(port.name) is None and counts[number]:
                found = inferred[sum(counts[:number])]
                shape = found.shape[: found.rank]
                if port.has_computed_shape or min(shape, default=0) < 0:
                    raise TypeError(f"{_signature(self._definition)}: the shape of `{port.name}` is not known; pass it")
                given[port.name] = _blank(shape, dtype_of(found.type), tensor)
                self._handles.stage(port, given[port.name], is_blank=True)

    def _execute(self, launch: Launching, arguments: Any) -> None:
        size, executor, workspace = c_uint64(), c_void_p(), c_void_p()
        first, second = named_call(f"aclnn{self._name}GetWorkspaceSize"), named_call(f"aclnn{self._name}")
        table, name = self._loaded.table, self._name.encode()
        outcome(
            self._name, lib.ascsim_plan_operator(first, table, name, arguments, False, byref(size), byref(executor))
        )
        stream = lib.ascsim_current_stream(launch.device)

        def start() -> int:
            code = lib.ascsim_execute_operator(second, workspace, size, executor, stream)
            return int(code or lib.aclrtSynchronizeStream(stream))

        with ExitStack() as stack:
            if size.value:
                call_as("the workspace")
                outcome(self._name, lib.aclrtMalloc(byref(workspace), size, 0))
                stack.callback(lib.aclrtFree, workspace)
            launch.run(self._name, start)


def _blank(shape: list[int], dtype: str, like: Any) -> Any:
    if like is not None:
        return like.new_empty(shape, dtype=getattr(sys.modules["torch"], dtype))
    if dtype == "bfloat16" or dtype.startswith("float8"):
        import ml_dtypes

        return np.zeros(shape, getattr(ml_dtypes, dtype))
    return np.zeros(shape, dtype)
